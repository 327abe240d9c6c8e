"""The names that the commands of one CMake file declare."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise, takewhile
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.source_file import SourceFile, cache_per_file


class DeclarationKind(Enum):
    COMMAND = auto()
    """A function or a macro."""
    VARIABLE = auto()
    OPTION = auto()
    PROJECT = auto()
    LIBRARY = auto()
    TARGET = auto()
    """An executable or a custom target."""
    IMPORTED_TARGET = auto()
    OUTPUT_NAME = auto()
    """The base name of a target's file."""
    EXPORT_NAMESPACE = auto()
    EXPORT_HEADER = auto()
    """The base name of `generate_export_header`."""
    PACKAGE = auto()
    """The package that a find module or a configuration file reports as found."""
    REQUIRED_PACKAGE = auto()
    """The package of `find_package`, which may belong to a dependency."""
    COMPONENT = auto()
    """A component that `find_package` requests."""
    CONTENT = auto()
    """A dependency of `FetchContent`."""
    ARGUMENT_PREFIX = auto()
    """The prefix of `cmake_parse_arguments`."""
    ARGUMENT_KEYWORD = auto()


TARGET_KINDS = (DeclarationKind.LIBRARY, DeclarationKind.TARGET, DeclarationKind.IMPORTED_TARGET)


class Declaration(NamedTuple):
    kind: DeclarationKind
    name: str
    """As written, so it can contain variable references."""
    source: SourceFile
    start: int
    command: Command


_KINDS_BY_COMMAND = {
    "function": DeclarationKind.COMMAND,
    "macro": DeclarationKind.COMMAND,
    "option": DeclarationKind.OPTION,
    "cmake_dependent_option": DeclarationKind.OPTION,
    "project": DeclarationKind.PROJECT,
    "add_executable": DeclarationKind.TARGET,
    "add_custom_target": DeclarationKind.TARGET,
    "generate_export_header": DeclarationKind.EXPORT_HEADER,
    "find_package_handle_standard_args": DeclarationKind.PACKAGE,
    "check_required_components": DeclarationKind.PACKAGE,
    "find_package": DeclarationKind.REQUIRED_PACKAGE,
    "find_dependency": DeclarationKind.REQUIRED_PACKAGE,
    "fetchcontent_declare": DeclarationKind.CONTENT,
    **dict.fromkeys(("pybind11_add_module", "nanobind_add_module"), DeclarationKind.LIBRARY),
    **dict.fromkeys(
        ("set", "foreach", "find_file", "find_library", "find_path", "find_program", "get_filename_component"),
        DeclarationKind.VARIABLE,
    ),
    **dict.fromkeys(("get_property", "get_target_property", "get_directory_property"), DeclarationKind.VARIABLE),
}
"""The commands whose first argument is a declaration."""
_KINDS_BY_KEYWORD = {
    "set_target_properties": {b"OUTPUT_NAME": DeclarationKind.OUTPUT_NAME},
    "set_property": {b"OUTPUT_NAME": DeclarationKind.OUTPUT_NAME},
    "generate_export_header": {b"BASE_NAME": DeclarationKind.EXPORT_HEADER},
    "install": {b"NAMESPACE": DeclarationKind.EXPORT_NAMESPACE},
    "export": {b"NAMESPACE": DeclarationKind.EXPORT_NAMESPACE},
    "list": dict.fromkeys((b"APPEND", b"PREPEND"), DeclarationKind.VARIABLE),
    "string": dict.fromkeys((b"APPEND", b"CONCAT"), DeclarationKind.VARIABLE),
    "file": dict.fromkeys((b"GLOB", b"GLOB_RECURSE"), DeclarationKind.VARIABLE),
    "execute_process": dict.fromkeys((b"OUTPUT_VARIABLE", b"RESULT_VARIABLE"), DeclarationKind.VARIABLE),
}
"""For each command, the keywords whose next argument is a declaration."""
_COMPONENT_KEYWORDS = (b"REQUIRED", b"COMPONENTS", b"OPTIONAL_COMPONENTS")
_SEARCH_KEYWORDS = (b"NAMES", b"CONFIGS", b"HINTS", b"PATHS", b"PATH_SUFFIXES", b"REGISTRY_VIEW")
_KEYWORD_LIST_COUNT = 3
_IMPLICIT_KEYWORDS = ("UNPARSED_ARGUMENTS", "KEYWORDS_MISSING_VALUES")


@cache_per_file
def list_declarations(source: SourceFile) -> list[Declaration]:
    """Return the declarations of the CMake file `source`, in the order of its commands."""
    commands = parse_commands(source)
    return [
        Declaration(kind, decode(name), source, token.value_range[0], command)
        for command in commands
        for kind, token in _iter_declaring_arguments(command, commands)
        for name in token.value.split(b";")
        if name
    ]


def find_parsed_argument(source: SourceFile, name: str) -> tuple[str, str] | None:
    """Return the prefix and the keyword of the `cmake_parse_arguments` call in `source` that sets `name`."""
    declarations = list_declarations(source) if _may_parse_arguments(source) else []
    for prefix in declarations:
        if prefix.kind is DeclarationKind.ARGUMENT_PREFIX and name.startswith(f"{prefix.name}_"):
            keyword = name[len(prefix.name) + 1 :]
            is_declared = any(
                declaration.command is prefix.command and declaration.name == keyword for declaration in declarations
            )
            if is_declared or keyword in _IMPLICIT_KEYWORDS:
                return prefix.name, keyword
    return None


def split_parser_arguments(command: Command) -> tuple[Token | None, tuple[Token, ...]]:
    """Return the prefix, if there is one, and the keyword lists of the `cmake_parse_arguments` call `command`."""
    arguments = command.arguments
    if arguments and arguments[0].text == b"PARSE_ARGV":
        arguments = arguments[2:]
    return arguments[0] if arguments else None, arguments[1 : 1 + _KEYWORD_LIST_COUNT]


@cache_per_file
def _may_parse_arguments(source: SourceFile) -> bool:
    return b"cmake_parse_arguments" in source.content.lower()


def _iter_declaring_arguments(command: Command, commands: list[Command]) -> Iterator[tuple[DeclarationKind, Token]]:
    arguments = command.arguments
    # A project's own wrapper of `add_library` has a name such as `cc_library`.
    default_kind = DeclarationKind.LIBRARY if command.name.endswith("_library") else None
    if arguments and (kind := _KINDS_BY_COMMAND.get(command.name, default_kind)):
        is_target = kind in (DeclarationKind.LIBRARY, DeclarationKind.TARGET)
        is_imported = is_target and any(argument.text == b"IMPORTED" for argument in arguments)
        yield DeclarationKind.IMPORTED_TARGET if is_imported else kind, arguments[0]
    if kinds_by_keyword := _KINDS_BY_KEYWORD.get(command.name):
        for keyword, argument in pairwise(arguments):
            if keyword.text in kinds_by_keyword:
                yield kinds_by_keyword[keyword.text], argument
    if command.name == "cmake_parse_arguments":
        yield from _iter_parsed_arguments(command, commands)
    if command.name in ("find_package", "find_dependency"):
        yield from ((DeclarationKind.COMPONENT, argument) for argument in _iter_components(command))


def _iter_components(command: Command) -> Iterator[Token]:
    """Yield the components that the `find_package` call `command` requests, and any options among them."""
    is_component = False
    for argument in command.arguments:
        if argument.text in (*_COMPONENT_KEYWORDS, *_SEARCH_KEYWORDS):
            is_component = argument.text in _COMPONENT_KEYWORDS
        elif is_component:
            yield argument


def _iter_parsed_arguments(command: Command, commands: list[Command]) -> Iterator[tuple[DeclarationKind, Token]]:
    """Yield the prefix and the keywords of the `cmake_parse_arguments` call `command`."""
    prefix, keyword_lists = split_parser_arguments(command)
    if prefix:
        yield DeclarationKind.ARGUMENT_PREFIX, prefix
    for keyword_list in keyword_lists:
        is_variable = keyword_list.value.startswith(b"${")
        keywords = _find_assigned_values(keyword_list.value[2:-1], command, commands) if is_variable else [keyword_list]
        for keyword in keywords:
            yield DeclarationKind.ARGUMENT_KEYWORD, keyword


def _find_assigned_values(variable: bytes, reader: Command, commands: list[Command]) -> list[Token]:
    """Return the values of the last `set(variable ...)` before the command `reader`."""
    values: list[Token] = []
    for command in takewhile(lambda command: command is not reader, commands):
        if command.name == "set" and command.arguments and command.arguments[0].value == variable:
            values = list(command.arguments[1:])
    return values
