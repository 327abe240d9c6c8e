"""The occurrences of one identifier, and whether two identifiers collide if they get the same name."""

import re
from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.changes.occurrences import Location
from codemods.checks.python_collisions import find_colliding_sites
from codemods.syntax.cpp.declarations import may_be_declared
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.local_variables import are_local_variables, is_member_access
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import get_site
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.reference_roles import MACRO_DEFINITION, Namespace, ReferenceRole, RoleKind, classify_reference
from codemods.syntax.source_file import SourceFile, detect_language

_REFERENCE_PREFIXES = (b"/", b".", b"->", b"::", b'"')
_CMAKE_COMMANDS = (b"option", b"OPTION", b"Option", b"set", b"SET", b"Set")
_DECLARATOR_END = re.compile(rb"\s*+(?:[({;\[]|:(?!:)|=(?!=)|final)")
_CODE_ROLES = (RoleKind.USE, RoleKind.IMPORT, RoleKind.DEFINITION)
_CODE_AND_STRING_ROLES = (*_CODE_ROLES, RoleKind.STRING)


class NameOccurrence(NamedTuple):
    source: SourceFile
    start: int
    end: int

    @property
    def location(self) -> Location:
        """The path and line of the occurrence."""
        return Location.from_offset(self.source, self.start)


class Collision(NamedTuple):
    locations: list[Location]
    namespace: Namespace | None = None
    """The namespace that defines both names, or None if they occur in one file."""


class NameOccurrences:
    """The occurrences of one identifier. Each is classified on demand, because that requires lexing its file."""

    def __init__(self, occurrences: Iterable[NameOccurrence]) -> None:
        self.by_path: dict[str, list[NameOccurrence]] = {}
        for occurrence in occurrences:
            self.by_path.setdefault(occurrence.source.path, []).append(occurrence)
        self._roles: dict[NameOccurrence, ReferenceRole] = {}

    def _get_role(self, occurrence: NameOccurrence) -> ReferenceRole:
        if occurrence not in self._roles:
            self._roles[occurrence] = classify_reference(*occurrence)
        return self._roles[occurrence]

    def iter_by_role(self, path: str, kinds: Collection[RoleKind]) -> Iterator[NameOccurrence]:
        """Yield the occurrences in `path` whose role is among `kinds`."""
        return (occurrence for occurrence in self.by_path[path] if self._get_role(occurrence).kind in kinds)

    def find_by_role(self, path: str, kinds: Collection[RoleKind]) -> NameOccurrence | None:
        """Return the first occurrence in `path` whose role is among `kinds`."""
        return next(self.iter_by_role(path, kinds), None)

    def iter_cpp_code(self) -> Iterator[NameOccurrence]:
        """Yield the occurrences in C++ code."""
        return (
            occurrence
            for occurrence in self._iter_cpp_occurrences()
            if occurrence.source.is_python_or_cpp_code(occurrence.start)
        )

    def iter_cpp_declarations(self) -> Iterator[NameOccurrence]:
        """Yield the C++ declarations, other than macro definitions."""
        for occurrence in self._iter_cpp_occurrences():
            if may_be_declared(occurrence.source.content, occurrence.start, occurrence.end):
                role = self._get_role(occurrence)
                if role.kind is RoleKind.DEFINITION and role != MACRO_DEFINITION:
                    yield occurrence

    def _iter_cpp_occurrences(self) -> Iterator[NameOccurrence]:
        return chain.from_iterable(group for group in self.by_path.values() if group[0].source.language is Language.CPP)

    def has_disjoint_scope(self, other: "NameOccurrences", path: str) -> bool:
        """Return whether, in `path`, this name is only a local variable and `other` only a member or a string."""
        if not all(is_member_access(source, start) for source, start, _ in other.iter_by_role(path, _CODE_ROLES)):
            return False
        occurrences = list(self.iter_by_role(path, _CODE_AND_STRING_ROLES))
        source = occurrences[0].source
        ranges = sorted((occurrence.start, occurrence.end) for occurrence in occurrences)
        return all(source.is_python_or_cpp_code(start) for start, _ in ranges) and are_local_variables(source, ranges)

    def may_collide_in(self, paths: Set[str]) -> bool:
        """Return False if the name cannot collide with one that occurs only in `paths`. It lexes no file."""
        if not paths.isdisjoint(self.by_path):
            return True
        return any(may_be_global_definition(*occurrence) for group in self.by_path.values() for occurrence in group)

    @cached_property
    def global_definitions(self) -> dict[Namespace, NameOccurrence]:
        """One definition in each namespace that is visible outside its file."""
        return {
            namespace: occurrence
            for occurrences in self.by_path.values()
            for occurrence in occurrences
            if may_be_global_definition(*occurrence) and (namespace := self._get_role(occurrence).namespace)
        }

    @cached_property
    def is_undefined(self) -> bool:
        """Whether code refers to the name and no file defines it, as after an incomplete rename."""
        # Small files are lexed first, because one definition decides the result.
        paths = sorted(self.by_path, key=lambda path: len(self.by_path[path][0].source.content))
        candidates = (
            occurrence for path in paths for occurrence in self.by_path[path] if not _is_quoted_in_python(occurrence)
        )
        if any(self._get_role(occurrence).kind is RoleKind.DEFINITION for occurrence in candidates):
            return False
        return any(self.find_by_role(path, _CODE_ROLES) for path in paths)


def _is_quoted_in_python(occurrence: NameOccurrence) -> bool:
    """Return whether `occurrence` is between two equal quotes in a Python file, where it cannot be a definition."""
    source, start, end = occurrence
    quote = source.content[end : end + 1]
    return source.language is Language.PYTHON and quote in (b'"', b"'") and source.content.endswith(quote, 0, start)


def may_be_global_definition(source: SourceFile, start: int, end: int) -> bool:
    """Return False if the adjacent bytes rule out a definition that other files see. It does not lex `source`."""
    content = source.content
    if source.language not in (Language.CPP, Language.CMAKE) or content.endswith(_REFERENCE_PREFIXES, 0, start):
        return False
    previous_end = find_previous_token_end(content, start)
    if source.language is Language.CMAKE:
        command_end = find_previous_token_end(content, previous_end - 1) if previous_end else 0
        return content.endswith(b"(", 0, previous_end) and content.endswith(_CMAKE_COMMANDS, 0, command_end)
    return content.endswith(b"define", 0, previous_end) or bool(_DECLARATOR_END.match(content, end))


def find_collision(renamed: NameOccurrences, other: NameOccurrences, *, is_other_renamed: bool) -> Collision | None:
    """Return the evidence that `renamed` and `other` denote different entities which must not share a name."""
    # An undefined name is a stale reference to the other one, and renaming it completes the migration.
    is_stale_reference = False
    for path in sorted(renamed.by_path.keys() & other.by_path.keys()):
        if is_stale_reference and not _shadows_import(renamed, other, path):
            continue
        if collision := _find_collision_in_file(renamed, other, path):
            if _shadows_import(renamed, other, path):
                return collision
            is_stale_reference = renamed.is_undefined or (is_other_renamed and other.is_undefined)
            if not is_stale_reference:
                return collision
    return _find_collision_in_namespace(renamed, other)


def _shadows_import(renamed: NameOccurrences, other: NameOccurrences, path: str) -> bool:
    return bool(renamed.find_by_role(path, [RoleKind.IMPORT]) and other.find_by_role(path, [RoleKind.DEFINITION]))


def _find_collision_in_file(renamed: NameOccurrences, other: NameOccurrences, path: str) -> Collision | None:
    if renamed.by_path[path][0].source.language is Language.PYTHON:
        # A file that does not parse has no scopes, and is checked like any other text.
        with suppress(PythonSyntaxError):
            return _find_python_collision(renamed.by_path[path], other.by_path[path])
    # In C++, a string cannot name a variable.
    is_cpp = detect_language(path) == Language.CPP
    role_groups = [_CODE_ROLES, (RoleKind.STRING,)] if is_cpp else [_CODE_AND_STRING_ROLES]
    for kinds in role_groups:
        if (occurrence := renamed.find_by_role(path, kinds)) and (other_occurrence := other.find_by_role(path, kinds)):
            if renamed.has_disjoint_scope(other, path) or other.has_disjoint_scope(renamed, path):
                return None
            return Collision([occurrence.location, other_occurrence.location])
    return None


def _find_python_collision(renamed: list[NameOccurrence], other: list[NameOccurrence]) -> Collision | None:
    renamed, other = list(filter(_is_code_or_whole_string, renamed)), list(filter(_is_code_or_whole_string, other))
    if not renamed or not other:
        return None
    source = renamed[0].source
    module = get_module_syntax(source)
    sites = find_colliding_sites(
        [get_site(module, start, end) for _, start, end in renamed],
        [get_site(module, start, end) for _, start, end in other],
    )
    return Collision([Location.from_offset(source, site.start) for site in sites]) if sites else None


def _is_code_or_whole_string(occurrence: NameOccurrence) -> bool:
    """Return whether `occurrence` is code or a whole string literal, without parsing the file."""
    is_code = occurrence.source.is_python_or_cpp_code(occurrence.start)
    return is_code or classify_reference(*occurrence).kind is RoleKind.STRING


def _find_collision_in_namespace(renamed: NameOccurrences, other: NameOccurrences) -> Collision | None:
    # The frequent name need not be classified if the rare one has no global definition.
    rare, frequent = sorted((renamed, other), key=lambda occurrences: len(occurrences.by_path))
    if not rare.global_definitions:
        return None
    for namespace, definition in frequent.global_definitions.items():
        if namespace in rare.global_definitions:
            return Collision(sorted([rare.global_definitions[namespace].location, definition.location]), namespace)
    return None
