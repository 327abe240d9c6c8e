"""Holds a name together with the names that a tool derives from it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult, Location, Occurrence, filter_results, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.semantic.derived_names import DerivedName, DerivedNameResolver
from codemods.syntax.cmake.component_variables import iter_component_variables
from codemods.syntax.derived_names import find_phrase_range, has_derived_affix, iter_stems
from codemods.syntax.identifiers import has_adjacent_hyphen
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile


class _Derivation(NamedTuple):
    source: SourceFile
    occurrence: Occurrence
    name: DerivedName


def check_derived_names(context: CheckContext, conflicts: ConflictSet, kept_names: set[str]) -> None:
    """Hold the derived names of a name that is held or in `kept_names`, and the original of a held derived name."""
    _hold_name_rules(context.active_results, conflicts)
    results = filter_results(
        context.active_results, lambda _, occurrence: bool(occurrence.new) and occurrence.rule.spec.renames_each_variant
    )
    renamed_names = {occurrence.old for _, occurrences in results for occurrence in occurrences}
    resolver = context.database.get_model(DerivedNameResolver)
    checked_names: set[str] = set()
    while unchanged_names := ((conflicts.held_keys & renamed_names) | kept_names) - checked_names:
        checked_names |= unchanged_names
        for derivation in _iter_derivations(results, unchanged_names, resolver):
            original_name = derivation.name.original_name
            original_keys = {original_name, *original_name.split("-")}
            if blocking_names := original_keys & (conflicts.held_keys | kept_names):
                _hold_derived_name(derivation, min(blocking_names), conflicts)
            elif derivation.occurrence.old in conflicts.held_keys and _is_required(derivation):
                for key in original_keys & renamed_names:
                    _hold_original_name(derivation.source, derivation.occurrence, key, conflicts)


def _hold_name_rules(results: Sequence[FileResult], conflicts: ConflictSet) -> None:
    """Hold each [names] rule of which another check has held a derived name, which is not a rename key."""
    for source, occurrences in results:
        for occurrence in occurrences:
            if occurrence.old in conflicts.held_keys and occurrence.rule.spec.replaces_identifier:
                key = get_rename_key(occurrence)
                if key not in conflicts.held_keys:
                    _hold_original_name(source, occurrence, key, conflicts)


def _iter_derivations(
    results: Sequence[FileResult], names: set[str], resolver: DerivedNameResolver
) -> Iterator[_Derivation]:
    """Yield the derived names that are among `names`, or whose original can be."""
    lower_case_names = {name.lower() for name in names}
    has_affix = cache(lambda name: has_derived_affix(encode(name)))
    for source, occurrences in results:
        for occurrence in occurrences:
            if not (
                source.language is Language.CMAKE or has_affix(occurrence.old) or _is_hyphenated(source, occurrence)
            ):
                continue
            start, end = occurrence.start, occurrence.end
            stems = [decode(source.content[stem.start : stem.end]).lower() for stem in iter_stems(source, start, end)]
            if source.language is Language.CMAKE:
                ranges = (text_range for variable in iter_component_variables(source, start) for text_range in variable)
                stems += (decode(source.content[slice(*text_range)]).lower() for text_range in ranges)
                stems.append(occurrence.old.lower())
            variants = (variant for stem in stems for variant in _list_name_variants(stem))
            is_affected = occurrence.old in names or not lower_case_names.isdisjoint(variants)
            if is_affected:
                for name in resolver.resolve_identifier(source, start, end):
                    yield _Derivation(source, occurrence, name)


def _list_name_variants(stem: str) -> list[str]:
    """Return the rename keys that the original name of `stem` can have."""
    return [stem, stem.replace("-", "_"), stem.replace("_", "-"), *stem.split("-")]


def _is_hyphenated(source: SourceFile, occurrence: Occurrence) -> bool:
    return has_adjacent_hyphen(source.content, occurrence.start, occurrence.end)


def _is_required(derivation: _Derivation) -> bool:
    """Return False for a derived name that is only mentioned."""
    source = derivation.source
    is_comment = source.get_lexical_context(derivation.occurrence.start) is LexicalContext.COMMENTS
    return not (is_comment or is_documentation_file(source))


def _hold_derived_name(derivation: _Derivation, original_name: str, conflicts: ConflictSet) -> None:
    source, occurrence, name = derivation
    if occurrence.old in conflicts.held_keys:
        return
    start, end = find_phrase_range(source, occurrence.start, occurrence.end)
    text = decode(source.content[start:end])
    conflict = create_conflict(CheckConflict.ORIGINAL_NAME_UNCHANGED, KeepText(text), original_name=original_name)
    # A word of a hyphenated name shares its rename key with other names.
    if not _is_hyphenated(source, occurrence):
        conflicts.hold_rename(occurrence.old, conflict, [Location.from_offset(name.declaring_source, name.offset)])
    else:
        conflicts.hold_occurrence(source, occurrence, text, conflict)


def _hold_original_name(source: SourceFile, occurrence: Occurrence, key: str, conflicts: ConflictSet) -> None:
    conflict = create_conflict(CheckConflict.DERIVED_NAME_HELD, KeepText(key), derived_name=occurrence.old)
    conflicts.hold_rename(key, conflict, [Location.from_offset(source, occurrence.start)])
