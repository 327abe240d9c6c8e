"""Retire flags in the whole repository. One usage that cannot be decided holds its flag in every file."""

from collections.abc import Iterator, Mapping, Sequence

from codemods.base.encoding import encode
from codemods.changes.applicability import rule_applies_at
from codemods.changes.conflicts import Conflict, ConflictExtent, create_conflict
from codemods.changes.data_files import classify_data_file
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_filter import SkipFilter
from codemods.project.project import Project
from codemods.refactorings.flags.retirement.file_rewriter import FileRetirement, retire_in_file
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile

_Conflicts = dict[tuple[str, int], Conflict]
"""By path and offset."""


def retire_flags(rules: Sequence[Rule], project: Project, paths: Sequence[str]) -> dict[str, list[Occurrence]]:
    """Return the occurrences of the flags of `rules` in `paths`, by path. Those of a held flag have no edits."""
    held_flags: set[str] = set()
    conflicts: _Conflicts = {}
    while True:
        results = _analyze_files(project, rules, paths, held_flags)
        new_conflicts = list(_iter_conflicts(results))
        if not new_conflicts:
            break
        # The other flags are analysed again, because they share edits with the held ones.
        held_flags.update(occurrence.old for _, occurrence, _ in new_conflicts)
        conflicts.update(((path, occurrence.start), conflict) for path, occurrence, conflict in new_conflicts)
        paths = list(results)
    if not conflicts:
        return {path: result.occurrences for path, result in results.items()}
    return {
        path: [
            occurrence._replace(conflict=conflicts.get((path, occurrence.start), occurrence.conflict))
            for occurrence in occurrences
        ]
        for path, (occurrences, _, _) in results.items()
    }


def _analyze_files(
    project: Project, rules: Sequence[Rule], paths: Sequence[str], held_flags: set[str]
) -> dict[str, FileRetirement]:
    def analyze_file(source: SourceFile, matches: list[SearchMatch]) -> tuple[str, FileRetirement]:
        skip_filter = SkipFilter(source)
        is_data_file = classify_data_file(project.tree, source.path, source.content) is not None
        active_occurrences, unedited_occurrences = [], []
        for occurrence in _iter_occurrences(source, matches, rules):
            rule = occurrence.rule
            is_skipped = not rule_applies_at(rule, source, occurrence.start) or skip_filter.find_skip_reason(occurrence)
            if is_skipped or (is_data_file and not rule.is_force_included(source.path)):
                unedited_occurrences.append(occurrence)
            else:
                active_occurrences.append(occurrence)
        result = retire_in_file(source, active_occurrences)
        if any(occurrence.old in held_flags for occurrence in active_occurrences):
            unedited_occurrences += (
                occurrence._replace(shared_edits=None, conflict=None)
                for occurrence in result.occurrences
                if occurrence.old in held_flags
            )
            result = retire_in_file(
                source, [occurrence for occurrence in active_occurrences if occurrence.old not in held_flags]
            )
        result.occurrences.extend(unedited_occurrences)
        return source.path, result

    return dict(project.search([create_literal_pattern(rule.old) for rule in rules], paths, analyze_file))


def _iter_occurrences(source: SourceFile, matches: list[SearchMatch], rules: Sequence[Rule]) -> Iterator[Occurrence]:
    for rule_index, end in matches:
        rule = rules[rule_index]
        start = end - len(encode(rule.old))
        is_msvc_option = (
            source.content.endswith(b"/D", 0, start) and find_identifier_range(source, start, end)[1] == end
        )
        if is_msvc_option or find_identifier_range(source, start, end) == (start, end):
            yield Occurrence(start, end, rule, rule.old, rule.new)


def _iter_conflicts(results: Mapping[str, FileRetirement]) -> Iterator[tuple[str, Occurrence, Conflict]]:
    """Yield the conflicts that hold a whole flag."""
    activated_conflicts = {pair for result in results.values() for pair in result.activated_conflicts}
    for path, result in results.items():
        for occurrence in result.occurrences:
            latent_conflict = result.latent_conflicts.get(occurrence.start)
            if occurrence.conflict and occurrence.conflict.extent is ConflictExtent.RENAME:
                yield path, occurrence, occurrence.conflict
            elif latent_conflict and (occurrence.old, latent_conflict) in activated_conflicts:
                yield path, occurrence, create_conflict(latent_conflict)
