"""Holds the renames after which two different entities would have the same name."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult
from codemods.changes.remediations import KeepText, SetOption
from codemods.checks.context import CheckContext
from codemods.checks.cpp_bindings.check import find_binding_conflict
from codemods.checks.name_occurrences import (
    Collision,
    NameOccurrence,
    NameOccurrences,
    find_collision,
    may_be_global_definition,
)
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.syntax.identifiers import IDENTIFIER_BYTES, find_identifier_range
from codemods.syntax.reference_roles import Namespace
from codemods.syntax.source_file import SourceFile, detect_language

# A file takes about 30 microseconds, and a fork makes the caller copy each memory page that it writes afterwards.
_MIN_PARALLEL_FILES = 1500


class _Rename(NamedTuple):
    old_name: str
    new_name: str
    occurrences: NameOccurrences
    rule: Rule


RenamesByOldName = Mapping[str, _Rename]


def check_name_collisions(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each renamed identifier that collides with an existing name, or with another one of the same target."""
    renames = _collect_renames(context.active_results)
    renames_by_target: dict[str, dict[str, _Rename]] = defaultdict(dict)
    for rename in renames:
        if not rename.rule.merge:
            renames_by_target[rename.new_name][rename.old_name] = rename
    existing_names = _find_existing_names(renames_by_target, context)
    for new_name, target_renames in renames_by_target.items():
        for old_name, other_name, collision in _iter_shared_target_collisions(target_renames):
            _hold_collision(target_renames[old_name], other_name, collision, conflicts)
        if new_name in existing_names:
            _hold_existing_name_collisions(new_name, existing_names[new_name], target_renames, conflicts)
            _hold_changed_bindings(new_name, existing_names[new_name], target_renames, context, conflicts)
    _hold_rename_chains(renames, renames_by_target, conflicts)


def _collect_renames(results: Sequence[FileResult]) -> list[_Rename]:
    name_occurrences = defaultdict(list)
    rules = {}
    for source, occurrences in results:
        if source.is_path:
            continue
        for occurrence in occurrences:
            if occurrence.new and occurrence.rule.spec.replaces_identifier:
                names = occurrence.old, occurrence.new
                name_occurrences[names].append(NameOccurrence(source, occurrence.start, occurrence.end))
                rules[names] = occurrence.rule
    return [
        _Rename(old_name, new_name, NameOccurrences(group), rules[old_name, new_name])
        for (old_name, new_name), group in name_occurrences.items()
    ]


def _find_existing_names(
    renames_by_target: Mapping[str, RenamesByOldName], context: CheckContext
) -> dict[str, NameOccurrences]:
    """Return the occurrences of each new name that are not renamed themselves, and that can cause a collision.

    Those are in a file that contains the old name, or may be global definitions.
    """
    project = context.database.project
    results_by_path = context.index_active_content_results()
    # Compiling a pattern costs more than ruling it out.
    candidate_paths = set(context.paths_with_new_names)
    new_names = [
        new_name
        for new_name, renames in renames_by_target.items()
        if any(rename.occurrences.may_collide_in(candidate_paths) for rename in renames.values())
    ]
    lengths = [len(encode(name)) for name in new_names]
    old_name_paths = [
        {path for rename in renames_by_target[name].values() for path in rename.occurrences.by_path}
        for name in new_names
    ]

    def filter_matches(
        path: str, text: bytes, matches: list[SearchMatch]
    ) -> tuple[SourceFile | str, list[SearchMatch]] | None:
        # Most matches are a short name inside a longer one.
        matches = [match for match in matches if match[1] == len(text) or text[match[1]] not in IDENTIFIER_BYTES]
        if not matches:
            return None
        result = results_by_path.get(path)
        source = result.source if result else project.open_match(path, text)
        renamed_offsets = {occurrence.start for occurrence in result.occurrences if occurrence.new} if result else ()
        relevant_matches = []
        for pattern_index, end in matches:
            start = end - lengths[pattern_index]
            can_collide = source.path in old_name_paths[pattern_index] or may_be_global_definition(source, start, end)
            if (
                can_collide
                and start not in renamed_offsets
                and find_identifier_range(source, start, end) == (start, end)
            ):
                relevant_matches.append((pattern_index, end))
        # A worker does not send back a file that the caller already has.
        return (source.path if result else source, relevant_matches) if relevant_matches else None

    paths = [
        path
        for path in context.paths_with_new_names
        if path in results_by_path or detect_language(path) in (Language.CPP, Language.CMAKE)
    ]
    patterns = [create_literal_pattern(name) for name in new_names]
    occurrences_by_name = defaultdict(list)
    for file, matches in project.search_texts(patterns, paths, filter_matches, min_parallel_paths=_MIN_PARALLEL_FILES):
        source = results_by_path[file].source if isinstance(file, str) else file
        for pattern_index, end in matches:
            occurrence = NameOccurrence(source, end - lengths[pattern_index], end)
            occurrences_by_name[new_names[pattern_index]].append(occurrence)
    return {name: NameOccurrences(occurrences) for name, occurrences in occurrences_by_name.items()}


def _iter_shared_target_collisions(renames: RenamesByOldName) -> Iterator[tuple[str, str, Collision]]:
    """Yield each old name of one target with the first other name that it collides with."""
    if len(renames) < 2:
        return
    domains_by_name: dict[str, list[str | Namespace]] = {
        name: [*occurrences.by_path, *occurrences.global_definitions] for name, _, occurrences, _ in renames.values()
    }
    names_by_domain = defaultdict(list)
    for name, domains in domains_by_name.items():
        for domain in domains:
            names_by_domain[domain].append(name)
    for name, domains in domains_by_name.items():
        candidates = (other_name for domain in domains for other_name in names_by_domain[domain] if other_name != name)
        for other_name in candidates:
            first_name, second_name = sorted((name, other_name))
            if collision := find_collision(
                renames[first_name].occurrences, renames[second_name].occurrences, is_other_renamed=True
            ):
                yield name, other_name, collision
                break


def _hold_existing_name_collisions(
    new_name: str, existing: NameOccurrences, renames: RenamesByOldName, conflicts: ConflictSet
) -> list[str]:
    """Hold and return the old names in `renames` that collide with the `existing` occurrences of `new_name`."""
    held_names = []
    for old_name, _, occurrences, _ in renames.values():
        if collision := find_collision(occurrences, existing, is_other_renamed=False):
            _hold_collision(renames[old_name], new_name, collision, conflicts)
            held_names.append(old_name)
    return held_names


def _hold_changed_bindings(
    new_name: str,
    existing: NameOccurrences,
    renames: RenamesByOldName,
    context: CheckContext,
    conflicts: ConflictSet,
) -> None:
    """Hold the old names in `renames` that would capture, override or be replaced by an `existing` C++ name."""
    if not any(existing.iter_cpp_code()):
        return
    for old_name, _, occurrences, _ in renames.values():
        if old_name in conflicts.held_keys:
            continue
        if result := find_binding_conflict(context.database, old_name, new_name, occurrences, existing):
            conflicts.hold_rename(old_name, result.conflict, result.locations)


def _hold_rename_chains(
    renames: Sequence[_Rename], renames_by_target: Mapping[str, RenamesByOldName], conflicts: ConflictSet
) -> None:
    """Hold `a` in a chain from `a` to `b` to `c` if `b` is held, and therefore still exists."""
    occurrences_by_old_name = defaultdict(list)
    for rename in renames:
        occurrences_by_old_name[rename.old_name].append(rename.occurrences)
    pending_names = list(conflicts.held_keys)
    while pending_names:
        held_name = pending_names.pop()
        for existing in occurrences_by_old_name[held_name]:
            predecessors = renames_by_target.get(held_name, {})
            accepted = {name: predecessors[name] for name in predecessors if name not in conflicts.held_keys}
            pending_names += _hold_existing_name_collisions(held_name, existing, accepted, conflicts)


def _hold_collision(rename: _Rename, other_name: str, collision: Collision, conflicts: ConflictSet) -> None:
    old_name, new_name, _, rule = rename
    namespace = collision.namespace
    if other_name == new_name:
        kind = CheckConflict.NEW_NAME_IN_SAME_NAMESPACE if namespace else CheckConflict.NEW_NAME_IN_SAME_FILE
    else:
        kind = CheckConflict.SHARED_TARGET_IN_SAME_NAMESPACE if namespace else CheckConflict.SHARED_TARGET_IN_SAME_FILE
    conflict = create_conflict(
        kind,
        SetOption.merge_name(rule, old_name, new_name),
        KeepText(old_name),
        new_name=new_name,
        other_name=other_name,
        namespace=namespace.name if namespace else "",
    )
    conflicts.hold_rename(old_name, conflict, collision.locations)
