"""The CMake target or output name that gives an extension module its file name."""

import re
from collections.abc import Iterator

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.project.project import Project
from codemods.search.scanner import create_literal_pattern
from codemods.syntax.cmake.parser import parse_commands
from codemods.syntax.source_file import SourceFile

_MODULE_COMMAND = re.compile(r"(?:pybind11|nanobind)_add_module|(?:python\d?_)?add_library")
_TARGET_COMMAND = re.compile(r"target_\w+|add_dependencies|[gs]et_target_propert\w+|(?:pybind11|nanobind)_\w+")
_TARGET_KEYWORDS = (b"TARGET", b"TARGETS", b"DEPENDS", b"MODULE")
_OUTPUT_NAME_PROPERTIES = (b"OUTPUT_NAME", b"LIBRARY_OUTPUT_NAME")


class ModuleBuild:
    """How the project's build files name the extension module `name`."""

    def __init__(self, project: Project, name: str) -> None:
        self._name = encode(name)
        cmake_paths = project.list_paths_by_language(Language.CMAKE)
        paths = project.find_matching_paths([create_literal_pattern(name, first_match_only=True)], cmake_paths)
        self._sources = list(filter(None, map(project.get_file, paths)))
        self._has_output_name = any(any(self._iter_output_names(source)) for source in self._sources)
        self._has_target = any(
            _MODULE_COMMAND.fullmatch(command.name) and command.arguments[0].value == self._name
            for source in self._sources
            for command in parse_commands(source)
            if command.arguments
        )

    @property
    def is_named_in_cmake(self) -> bool:
        """Whether a target or an output name is literally the name of the module."""
        return self._has_output_name or self._has_target

    def list_offsets(self, source: SourceFile) -> list[int]:
        """Return the offsets in the CMake file `source` at which the name must change with the module."""
        if self._has_output_name:
            return list(self._iter_output_names(source))
        return list(self._iter_target_references(source)) if self._has_target else []

    def _iter_output_names(self, source: SourceFile) -> Iterator[int]:
        for command in parse_commands(source):
            for keyword, argument in zip(command.arguments, command.arguments[1:], strict=False):
                if keyword.value in _OUTPUT_NAME_PROPERTIES and argument.value == self._name:
                    yield argument.value_range[0]

    def _iter_target_references(self, source: SourceFile) -> Iterator[int]:
        for command in parse_commands(source):
            is_target_command = bool(_MODULE_COMMAND.fullmatch(command.name) or _TARGET_COMMAND.fullmatch(command.name))
            keyword = b""
            for argument in command.arguments:
                is_target = keyword in _TARGET_KEYWORDS or (is_target_command and not keyword)
                is_stub_file = argument.value == self._name + b".pyi"
                if (argument.value == self._name and is_target) or (is_stub_file and keyword == b"OUTPUT"):
                    yield argument.value_range[0]
                elif argument.value.isupper() and argument.value.replace(b"_", b"").isalpha():
                    keyword = argument.value
                for expression in re.finditer(rb"\$<TARGET_\w+:(%s)[,>]" % self._name, argument.text):
                    yield argument.start + expression.start(1)
