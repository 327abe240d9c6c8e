"""The syntactic role of an identifier, which distinguishes a name collision from a coincidence."""

import re
from enum import StrEnum
from typing import NamedTuple

from codemods.base.enums import Language, LexicalContext
from codemods.syntax.cmake.parser import Command, find_command_at
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.directives import find_include_at
from codemods.syntax.cpp.sites import find_cpp_site
from codemods.syntax.python.variables import find_site, is_definition, is_import_binding
from codemods.syntax.source_file import DOCUMENTATION_SUFFIXES, SourceFile

_CONTEXT_BYTES = 300
_SHARED_CPP_KINDS = (
    DeclarationKind.FUNCTION,
    DeclarationKind.CLASS,
    DeclarationKind.ENUM,
    DeclarationKind.VARIABLE,
    DeclarationKind.ENUMERATOR,
    DeclarationKind.ALIAS,
)
_CMAKE_DEFINING_COMMANDS = ("set", "foreach", "add_library", "add_executable", "add_custom_target")
_CMAKE_OUTPUT_COMMANDS = ("file", "list", "string", "math", "get_", "check_", "try_", "execute_process", "cmake_path")


class RoleKind(StrEnum):
    PROSE = "prose"
    PATH = "path"
    STRING = "string"
    """The identifier is the whole content of a string literal."""
    USE = "use"
    IMPORT = "import"
    DEFINITION = "definition"


class NamespaceKind(StrEnum):
    MACRO = "macro"
    CMAKE_OPTION = "CMake option"
    CPP_SCOPE = "C++"


class Namespace(NamedTuple):
    """A set of names that several files share, and in which each name has one meaning."""

    kind: NamespaceKind
    scope_name: tuple[str, ...] = ()
    """The qualified name of the C++ namespace or class."""

    @property
    def name(self) -> str:
        """The name by which messages identify the namespace."""
        if self.kind is NamespaceKind.CPP_SCOPE:
            return "::".join(self.scope_name) or "global"
        return str(self.kind)


class ReferenceRole(NamedTuple):
    kind: RoleKind
    namespace: Namespace | None = None
    """Set for a definition that is visible outside its file."""


PROSE = ReferenceRole(RoleKind.PROSE)
PATH = ReferenceRole(RoleKind.PATH)
STRING = ReferenceRole(RoleKind.STRING)
USE = ReferenceRole(RoleKind.USE)
IMPORT = ReferenceRole(RoleKind.IMPORT)
DEFINITION = ReferenceRole(RoleKind.DEFINITION)
MACRO_DEFINITION = ReferenceRole(RoleKind.DEFINITION, Namespace(NamespaceKind.MACRO))
CMAKE_OPTION_DEFINITION = ReferenceRole(RoleKind.DEFINITION, Namespace(NamespaceKind.CMAKE_OPTION))


def classify_reference(source: SourceFile, start: int, end: int) -> ReferenceRole:
    """Return the role of the identifier from `start` to `end`."""
    content = source.content
    before, after = content[start - 1 : start], content[end : end + 1]
    lexical_context = source.get_lexical_context(start)
    if lexical_context == LexicalContext.PATHS or find_include_at(source, start):
        return PATH
    if lexical_context == LexicalContext.COMMENTS or is_documentation_file(source):
        return PROSE
    if not source.is_python_or_cpp_code(start):
        if content.endswith(b"-D", 0, start):
            return DEFINITION
        if before == b"/" or (after == b"/" and before != b"$"):
            return PATH
    if lexical_context == LexicalContext.STRINGS:
        is_quoted = before == after and before in (b'"', b"'")
        literal_range = source.find_non_code_range(start)
        is_whole_literal = literal_range is not None and literal_range[1] - literal_range[0] == end - start + 2
        return STRING if is_quoted and is_whole_literal else PROSE
    return _CLASSIFIERS[source.language](source, start, end)


def is_documentation_file(source: SourceFile) -> bool:
    """Return whether the path of `source` identifies it as documentation text."""
    return source.language == Language.OTHER and source.path.lower().endswith(DOCUMENTATION_SUFFIXES)


def _split_line(source: SourceFile, start: int, end: int) -> tuple[bytes, bytes]:
    """Return the masked code of the line before `start` and after `end`."""
    line_start, line_end = source.get_line_range(start)
    code = source.masked_code
    return code[max(line_start, start - _CONTEXT_BYTES) : start], code[end : min(line_end, end + _CONTEXT_BYTES)]


def _classify_python_reference(source: SourceFile, start: int, end: int) -> ReferenceRole:
    # These keywords decide the role, so the file need not be parsed.
    if source.content.endswith((b"\ndef ", b" def ", b"\nclass ", b" class "), 0, start):
        return DEFINITION
    site = find_site(source, start, end)
    if site is None:
        return _classify_text_reference(source, start, end)
    if is_definition(site):
        return DEFINITION
    return IMPORT if is_import_binding(site) else USE


def _classify_cpp_reference(source: SourceFile, start: int, end: int) -> ReferenceRole:
    site = find_cpp_site(source, start)
    if site.is_macro_name:
        return MACRO_DEFINITION
    if site.kind in _SHARED_CPP_KINDS and site.has_external_name:
        return ReferenceRole(RoleKind.DEFINITION, Namespace(NamespaceKind.CPP_SCOPE, site.scope_name))
    is_declaration = site.kind not in (None, DeclarationKind.USING_DECLARATION)
    return DEFINITION if is_declaration or site.is_defined_by_macro else USE


def _classify_cmake_reference(source: SourceFile, start: int, end: int) -> ReferenceRole:
    command = find_command_at(source, start)
    if not command or (index := command.find_argument_index(start)) < 0:
        return USE
    argument = command.arguments[index]
    if command.name.endswith("compile_definitions") and argument.start == start:
        return DEFINITION
    return _classify_cmake_argument(command, index) if (argument.start, argument.end) == (start, end) else USE


def _classify_cmake_argument(command: Command, index: int) -> ReferenceRole:
    name = command.name
    if name in ("function", "macro") or (index == 0 and name in _CMAKE_DEFINING_COMMANDS):
        is_cached = any(argument.text == b"CACHE" for argument in command.arguments)
        return CMAKE_OPTION_DEFINITION if is_cached else DEFINITION
    if name.startswith(_CMAKE_OUTPUT_COMMANDS) or (index == 1 and command.arguments[0].text == b"NAME"):
        return DEFINITION
    if index > 0:
        return USE
    if re.search(r"_(?:test|tests|library|binary)(?:_|\Z)", name) and not name.startswith(("set", "get")):
        return DEFINITION
    if name.endswith("option"):
        return CMAKE_OPTION_DEFINITION
    return DEFINITION if name.startswith("find_") and name != "find_package" else USE


def _classify_text_reference(source: SourceFile, start: int, end: int) -> ReferenceRole:
    before, after = _split_line(source, start, end)
    if re.search(rb"(?:^|\s)(?:#|//)|^\s*(?:::|rem\s|/?\*)", before, re.IGNORECASE):
        return PROSE
    if before.endswith((b"$", b"${", b"$(", b"%")):
        return USE
    if before.count(b'"') % 2 and not (before.endswith(b'"') and after.startswith(b'"')):
        return PROSE
    if re.search(rb"\b(?:func(?: \([^)]*\))?|function|fn|def|class|struct|enum|message)\s+\Z", before):
        return DEFINITION
    return DEFINITION if re.match(rb"[\"']?\s*(?:[:?+]?=(?!=)|:(?!:)|\(\)\s*\{)", after) else USE


_CLASSIFIERS = {
    Language.PYTHON: _classify_python_reference,
    Language.CPP: _classify_cpp_reference,
    Language.CMAKE: _classify_cmake_reference,
    Language.OTHER: _classify_text_reference,
}
