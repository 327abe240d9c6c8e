"""The entry point of usage classification."""

from codemods.base.enums import Language
from codemods.semantic.build_flags.cmake import classify_cmake_usage
from codemods.semantic.build_flags.cpp import classify_cpp_usage
from codemods.semantic.build_flags.scripts import classify_script_usage
from codemods.semantic.build_flags.usages import FlagUsage
from codemods.syntax.source_file import SourceFile

_CLASSIFIERS = {Language.CPP: classify_cpp_usage, Language.CMAKE: classify_cmake_usage}


def classify_usage(source: SourceFile, start: int, end: int) -> FlagUsage:
    """Return the usage of the flag whose name is `source.content[start:end]`."""
    classify = _CLASSIFIERS.get(source.language, classify_script_usage)
    return classify(FlagUsage(source, start, end))
