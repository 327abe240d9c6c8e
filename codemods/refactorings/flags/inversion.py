"""Find the usages of each flag, check its preconditions, and turn the usages into occurrences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from codemods.base.encoding import encode
from codemods.changes.applicability import rule_applies_at
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_filter import SkipFilter
from codemods.project.project import Project
from codemods.refactorings.flags.model import FlagInversion, get_new_name
from codemods.refactorings.flags.preconditions import check_flag_preconditions
from codemods.refactorings.flags.usage_rewriter import rewrite_usages
from codemods.rules.model import Rule
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.build_flags.classifier import classify_usage
from codemods.semantic.build_flags.usages import FlagUsage
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile

_NameOffsets = Mapping[str, Mapping[str, Sequence[int]]]
"""Offsets by name, then by path."""


def invert_flags(rules: Sequence[Rule], database: SemanticDatabase) -> dict[str, list[Occurrence]]:
    """Return the occurrences of the old names of `rules`, by path. Those of a flag with a conflict have no edits."""
    occurrences: dict[str, list[Occurrence]] = defaultdict(list)
    accepted_usages: dict[SourceFile, dict[FlagUsage, FlagInversion]] = defaultdict(dict)
    project = database.project
    offsets = _search_names(project, [name for rule in rules for name in (rule.old, get_new_name(rule)) if name])
    for rule in rules:
        usages, skipped_usages = _classify_usages(project, rule, rule.old, offsets)
        new_usages: list[FlagUsage] = []
        if usages:
            new_usages, _ = _classify_usages(project, rule, get_new_name(rule), offsets)
        inversion = FlagInversion(rule, usages, new_usages)
        conflicts = check_flag_preconditions(inversion, database) if rule.new else {}
        unedited_usages = skipped_usages
        if rule.new and not conflicts:
            for usage in usages:
                accepted_usages[usage.source][usage] = inversion
        else:
            unedited_usages = skipped_usages + usages
        for usage in unedited_usages:
            occurrence = _create_occurrence(usage, rule)._replace(conflict=conflicts.get(usage))
            occurrences[usage.source.path].append(occurrence)
    for source, inversions in accepted_usages.items():
        occurrences[source.path] += _iter_edited_occurrences(source, inversions)
    return dict(occurrences)


def _search_names(project: Project, names: Iterable[str]) -> _NameOffsets:
    """Return the start offsets of the text of each of `names`. A name with no match is omitted."""
    unique_names = list(dict.fromkeys(names))
    patterns = [create_literal_pattern(name) for name in unique_names]
    offsets: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for path, matches in project.search(patterns, project.tree.paths, lambda source, matches: (source.path, matches)):
        for pattern_index, end in matches:
            name = unique_names[pattern_index]
            offsets[name][path].append(end - len(encode(name)))
    return dict(offsets)


def _classify_usages(
    project: Project, rule: Rule, name: str, offsets: _NameOffsets
) -> tuple[list[FlagUsage], list[FlagUsage]]:
    """Return the classified usages of `name` that `rule` applies to, and the unclassified usages that it skips."""
    usages, skipped_usages = [], []
    offsets_by_path = offsets.get(name, {})
    for source in filter(None, map(project.get_file, offsets_by_path)):
        skip_filter = SkipFilter(source)
        for start in offsets_by_path[source.path]:
            end = start + len(encode(name))
            if find_identifier_range(source, start, end) != (start, end):
                continue
            usage = FlagUsage(source, start, end)
            occurrence = _create_occurrence(usage, rule)
            if rule_applies_at(rule, source, start) and not skip_filter.find_skip_reason(occurrence):
                usages.append(classify_usage(source, start, end))
            else:
                skipped_usages.append(usage)
    return usages, skipped_usages


def _iter_edited_occurrences(source: SourceFile, inversions: Mapping[FlagUsage, FlagInversion]) -> Iterator[Occurrence]:
    edit_groups = rewrite_usages(source, inversions)
    usage_counts = Counter(edit_groups.values())
    for usage, edit_group in edit_groups.items():
        occurrence = _create_occurrence(usage, inversions[usage].rule)
        if usage_counts[edit_group] > 1:
            yield occurrence._replace(shared_edits=edit_group)
        else:
            yield occurrence._replace(edits=edit_group.edits)


def _create_occurrence(usage: FlagUsage, rule: Rule) -> Occurrence:
    return Occurrence(usage.start, usage.end, rule, rule.old, rule.new, needs_review=usage.has_description)
