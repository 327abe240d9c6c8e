"""The paths that a CMake build searches or generates: include directories, globs and generated files."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.paths import collect_directories
from codemods.semantic.cmake.values import (
    BINARY_ROOT,
    CMakeEvaluator,
    Fragment,
    FragmentKind,
    Value,
    format_value,
    resolve_value,
)
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.path_index import join_path
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import VISIBILITY_KEYWORDS, Command, parse_commands
from codemods.syntax.path_references import LIST_FILE
from codemods.syntax.source_file import SourceFile, cache_per_file

COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm")
_INCLUDE_KEYWORDS = frozenset({b"SYSTEM", b"BEFORE", b"AFTER", *VISIBILITY_KEYWORDS})
_NON_LOCAL_GLOB = re.compile(
    rb"(?:GLOB|(?i:aux_source_directory)|\(\s*(?:DIRECTORY|COPY))[^)]*(?:\.\.|\$\{(?!CMAKE_CURRENT_(?:SOURCE|LIST)_DIR))"
)
_KEYWORD = re.compile(rb"[A-Z_]+")
_INCLUDE_OPTION = re.compile(rb"(?<![\w-])-(?:I|isystem)\s*(?:\$[({]\w+[)}]/?)?([\w./+-]*)")
_MAKEFILE_NAMES = ("Makefile", "GNUmakefile", "Makefile.am", "Makefile.in", "compile_flags.txt")


class Glob(NamedTuple):
    """A pattern by which `command` selects files."""

    source: SourceFile
    command: Command
    pattern: Value
    is_recursive: bool
    consumers: tuple[str, ...]
    """Identifies the commands that receive the files. Globs with the same consumers are interchangeable."""

    @property
    def is_copy(self) -> bool:
        """Whether `command` installs or copies the files, as opposed to listing them."""
        return self.command.arguments[0].text in (b"DIRECTORY", b"COPY")


class BuildPaths:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._evaluator = database.get_model(CMakeEvaluator)

    @cached_property
    def include_directory_groups(self) -> list[list[str]]:
        """For each command that adds include directories, those that are in the repository."""
        groups = ([*map(resolve_value, values)] for values in self._include_values)
        return [[directory for directory in group if directory is not None] for group in groups]

    @cached_property
    def include_directories(self) -> set[str]:
        """The directories of the repository that CMake or a makefile adds to the include path."""
        directories = {directory for group in self.include_directory_groups for directory in group}
        for name in _MAKEFILE_NAMES:
            for path in self._project.paths_by_basename.get(name, ()):
                options = _INCLUDE_OPTION.findall(self._project.read_text(path))
                directories.update(join_path(path.removesuffix(name), decode(option)) for option in options)
        for source in self._evaluator.find_files(rb"CMAKE_INCLUDE_CURRENT_DIR\s+(?i:ON|TRUE|YES|1)"):
            prefix = source.path.removesuffix(LIST_FILE)
            list_files = (
                path for path in self._project.paths_by_basename.get(LIST_FILE, ()) if path.startswith(prefix)
            )
            directories.update(path.rpartition("/")[0] for path in list_files)
        return directories

    @cached_property
    def has_complete_include_path(self) -> bool:
        """Whether CMake builds the repository, and every include directory that it adds could be evaluated."""
        values = (value for group in self._include_values for value in group)
        return LIST_FILE in self._project.files and all(format_value(value) is not None for value in values)

    @cached_property
    def _include_values(self) -> list[list[Value]]:
        groups = []
        for source, command in self._evaluator.find_commands("include_directories", "target_include_directories"):
            arguments = command.arguments[1:] if command.name.startswith("target") else command.arguments
            directories = [
                argument
                for argument in arguments
                if argument.text not in _INCLUDE_KEYWORDS and not argument.value.startswith(b"$<INSTALL_INTERFACE:")
            ]
            groups.append(self._evaluator.evaluate_paths(source, command, directories))
        return groups

    def find_template_outputs(self, template_paths: Sequence[str]) -> list[str]:
        """Return what `configure_file` generates from `template_paths`, relative to the build or the source root."""
        outputs = []
        for source, command in self._evaluator.find_commands("configure_file"):
            templates = self._evaluator.evaluate_paths(source, command, command.arguments[:1])
            if any(resolve_value(template) in template_paths for template in templates):
                for value in self.evaluate_outputs(source, command):
                    outputs.append(resolve_value(value, BINARY_ROOT) or resolve_value(value))
        return list(filter(None, outputs))

    def evaluate_outputs(self, source: SourceFile, command: Command) -> list[Value]:
        """Return the absolute paths that `command` generates, if it is a known generator of headers."""
        if command.name == "configure_file":
            arguments = list(command.arguments[1:2])
        elif command.name == "generate_export_header":
            arguments = command.list_keyword_values(b"EXPORT_FILE_NAME")
        else:
            return []
        values = self._evaluator.evaluate_arguments(source, command, arguments)
        return [self._evaluator.make_absolute(value, source, BINARY_ROOT) for value in values]

    def iter_globs(self, paths: Sequence[str]) -> Iterator[Glob]:
        """Yield each pattern that may match `paths`: of a glob, or of a directory that is installed or copied."""
        list_files = list_enclosing_list_files(paths)
        components = {component for path in paths for component in path.split("/")}
        for source in self._evaluator.find_files(rb"GLOB|aux_source_dir|AUX_SOURCE_DIR|\(\s*(?:DIRECTORY|COPY)"):
            is_unrelated_directory = source.path.endswith(LIST_FILE) and source.path not in list_files
            if is_unrelated_directory and not _NON_LOCAL_GLOB.search(source.content):
                continue
            for command in parse_commands(source):
                if len(command.arguments) > 1:
                    yield from self._iter_command_globs(source, command, components)

    def _iter_command_globs(self, source: SourceFile, command: Command, components: set[str]) -> Iterator[Glob]:
        first, second, *remaining = command.arguments
        suffixes = [""]
        if command.name == "file" and first.text in (b"GLOB", b"GLOB_RECURSE"):
            option_values = command.list_keyword_values(b"RELATIVE")
            arguments = [argument for argument in remaining if argument not in option_values]
            is_recursive, consumers = first.text == b"GLOB_RECURSE", _list_consumers(source, second)
        elif command.name == "aux_source_directory":
            arguments, suffixes = [first], [f"/*{suffix}" for suffix in COMPILED_SUFFIXES]
            is_recursive, consumers = False, _list_consumers(source, second)
        elif (command.name, first.text) in (("install", b"DIRECTORY"), ("file", b"COPY")):
            arguments = list(takewhile(lambda argument: not _KEYWORD.fullmatch(argument.text), command.arguments[1:]))
            is_recursive, consumers, suffixes = True, (command.name,), ["/*"]
            if any(argument.text == b"FILES_MATCHING" for argument in remaining):
                suffixes = [f"/{decode(pattern.value)}" for pattern in command.list_keyword_values(b"PATTERN")]
        else:
            return
        arguments = [argument for argument in arguments if _may_match_components(argument, components)]
        for value in self._evaluator.evaluate_paths(source, command, arguments):
            for suffix in suffixes:
                yield Glob(source, command, (*value, Fragment(FragmentKind.CONSTANT, suffix)), is_recursive, consumers)


def list_enclosing_list_files(paths: Iterable[str]) -> set[str]:
    """Return the path of the CMakeLists.txt in each directory above `paths`. It need not exist."""
    return {LIST_FILE} | {f"{directory}/{LIST_FILE}" for directory in collect_directories(paths)}


def list_glob_filters(glob: Glob) -> list[Command]:
    """Return the `list(FILTER)` commands that apply a regular expression to the files of `glob`."""
    filters = _index_list_filters(glob.source).get(glob.command.arguments[1].text, ())
    return [command for command in filters if command.start > glob.command.start]


@cache_per_file
def _index_list_filters(source: SourceFile) -> dict[bytes, list[Command]]:
    """Return the `list(FILTER)` commands of `source` by their variable."""
    filters: dict[bytes, list[Command]] = {}
    for command in parse_commands(source):
        match command.name, command.arguments:
            case "list", [Token(text=b"FILTER"), variable, *_]:
                filters.setdefault(variable.text, []).append(command)
    return filters


def matches_glob(path: str, pattern: str, *, is_recursive: bool) -> bool:
    """Return whether CMake's `pattern` selects `path`. If `is_recursive`, its last component matches at any depth."""
    *directories, basename = path.split("/")
    *directory_patterns, basename_pattern = pattern.split("/")
    extra_depth = len(directories) - len(directory_patterns)
    if extra_depth < 0 or (extra_depth > 0 and not is_recursive):
        return False
    return fnmatch.fnmatchcase(basename, basename_pattern) and all(
        map(fnmatch.fnmatchcase, directories, directory_patterns)
    )


def _may_match_components(argument: Token, components: set[str]) -> bool:
    """Return whether each literal component at the end of `argument` matches one of `components`.

    This avoids the evaluation of the variables in most unrelated patterns.
    """
    text = decode(argument.value)
    if ";" in text:
        return True
    patterns = takewhile(lambda pattern: pattern != ".." and "}" not in pattern, reversed(text.split("/")))
    return all(pattern in ("", ".") or fnmatch.filter(components, pattern) for pattern in patterns)


def _list_consumers(source: SourceFile, variable: Token) -> tuple[str, ...]:
    reference = b"${%s}" % variable.value
    offsets = [
        str(command.start)
        for command in parse_commands(source)
        if source.content.find(reference, command.start, command.end) >= 0
    ]
    return source.path, *(offsets or [decode(variable.value)])
