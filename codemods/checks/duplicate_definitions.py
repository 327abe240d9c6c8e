"""Holds a rule with `merge = true` whose edits would leave two definitions of one name in one scope."""

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from codemods.base.copying_edits import flatten_edits
from codemods.base.edits import apply_edits
from codemods.base.encoding import decode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import merge_edits
from codemods.changes.occurrences import FileResult, Location, Occurrence, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.sites import find_cpp_site
from codemods.syntax.identifiers import IDENTIFIER_PATTERN, find_identifier_range, find_whole_identifiers
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.sites import Site, SiteRole
from codemods.syntax.python.variables import find_site, find_variable_scope, is_definition, is_import_binding
from codemods.syntax.source_file import SourceFile

Range = tuple[int, int]


def check_duplicate_definitions(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each merging rename that gives a definition the name of another one in its scope."""
    for result in context.active_results:
        source = result.source
        if source.is_path or source.language not in _DEFINITION_GROUPERS:
            continue
        if not any(occurrence.rule.merge for occurrence in result.occurrences):
            continue
        for occurrence, new_name in _iter_duplicates(conflicts.filter_accepted(result)):
            conflict = create_conflict(CheckConflict.DUPLICATE_DEFINITION, KeepText(occurrence.old), new_name=new_name)
            conflicts.hold_rename(
                get_rename_key(occurrence), conflict, [Location.from_offset(source, occurrence.start)]
            )


def _iter_duplicates(result: FileResult) -> Iterator[tuple[Occurrence, str]]:
    """Yield each merging occurrence that becomes a second definition, with the name that it gets."""
    edited, occurrences_by_new_name = _apply_occurrences(result)
    for name, occurrence_by_offset in occurrences_by_new_name.items():
        ranges = find_whole_identifiers(edited, name)
        old_names = {
            start: occurrence_by_offset[start].old if start in occurrence_by_offset else name for start, _ in ranges
        }
        # Most files have only one of the names, and are not parsed.
        if len(set(old_names.values())) < 2:
            continue
        code_ranges = [
            (start, end) for start, end in ranges if edited.get_lexical_context(start) is LexicalContext.CODE
        ]
        for starts in _DEFINITION_GROUPERS[edited.language](edited, code_ranges):
            # Definitions that already had the same name are overloads or alternatives.
            if len({old_names[start] for start in starts}) > 1:
                yield from (
                    (occurrence_by_offset[start], name)
                    for start in starts
                    if start in occurrence_by_offset and occurrence_by_offset[start].rule.merge
                )


def _apply_occurrences(result: FileResult) -> tuple[SourceFile, dict[str, dict[int, Occurrence]]]:
    """Return the edited file, and the occurrence that writes each new identifier, by its name and its new offset."""
    source, occurrences = result
    edits = sorted(merge_edits(occurrences))
    edited = SourceFile(source.path, apply_edits(source.content, edits), language=source.language)
    occurrence_by_start = {
        edit.start: occurrence for occurrence in occurrences for edit in flatten_edits(occurrence.edits)
    }
    occurrences_by_new_name: dict[str, dict[int, Occurrence]] = defaultdict(dict)
    shift = 0
    for edit in edits:
        start, end = find_identifier_range(edited, edit.start + shift, edit.start + shift + len(edit.replacement))
        shift += len(edit.replacement) - (edit.end - edit.start)
        old_names = IDENTIFIER_PATTERN.findall(source.content, *find_identifier_range(source, edit.start, edit.end))
        for identifier in IDENTIFIER_PATTERN.finditer(edited.content, start, end):
            if identifier[0] not in old_names and edit.start in occurrence_by_start:
                occurrences_by_new_name[decode(identifier[0])][identifier.start()] = occurrence_by_start[edit.start]
    return edited, occurrences_by_new_name


def _group_python_definitions(source: SourceFile, ranges: list[Range]) -> list[list[int]]:
    """Return the offsets of the definitions in `ranges` that exclude each other, in groups."""
    groups: dict[Hashable, list[Site]] = defaultdict(list)
    for site in filter(None, (find_site(source, start, end) for start, end in ranges)):
        if site.role is SiteRole.KEYWORD_ARGUMENT:
            groups[site.get_ancestor(1)].append(site)
        elif site.role is SiteRole.PARAMETER:
            groups[site.scope.node].append(site)
        elif _is_python_binding(site):
            groups[find_variable_scope(site)].append(site)
    return [[site.start for site in sites] for sites in groups.values() if not all(map(_is_reassignable, sites))]


def _is_python_binding(site: Site) -> bool:
    """Return whether `site` binds a variable. `name = name`, which a merged alias becomes, changes nothing."""
    statement = site.get_ancestor(1)
    is_self_assignment = isinstance(statement, ast.Assign) and getattr(statement.value, "id", None) == site.name
    is_variable_definition = site.role is not SiteRole.ATTRIBUTE and is_definition(site)
    return (is_variable_definition and not is_self_assignment) or is_import_binding(site)


def _is_reassignable(site: Site) -> bool:
    """Return whether `site` only assigns a variable. In a class, an assignment defines a field or an enumerator."""
    return site.role in (SiteRole.VARIABLE, SiteRole.IMPORT) and site.scope.kind is not ScopeKind.CLASS


def _group_cpp_definitions(source: SourceFile, ranges: list[Range]) -> list[list[int]]:
    """Return the offsets of the definitions in `ranges` by their scope, and for functions by their signature."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for start, end in ranges:
        site = find_cpp_site(source, start)
        if site.kind in (DeclarationKind.FUNCTION, DeclarationKind.CLASS, DeclarationKind.ENUM) and site.body:
            groups[site.scope_name, *source.masked_code[end : site.body.start].split()].append(start)
        elif site.kind in (DeclarationKind.PARAMETER, DeclarationKind.VARIABLE, DeclarationKind.ENUMERATOR):
            groups[site.owner].append(start)
    return list(groups.values())


_DEFINITION_GROUPERS: dict[Language, Callable[[SourceFile, list[Range]], list[list[int]]]] = {
    Language.PYTHON: _group_python_definitions,
    Language.CPP: _group_cpp_definitions,
}
