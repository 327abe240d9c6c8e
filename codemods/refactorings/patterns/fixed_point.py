"""Rewrites a result that matches again, so that a second run changes nothing."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence

from codemods.base.copying_edits import flatten_edits
from codemods.base.edits import TextEdit, apply_edits, apply_edits_in_range
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import EditGroup, Occurrence, deduplicate_edits
from codemods.refactorings.patterns.file_rewriter import is_applied
from codemods.refactorings.patterns.match_edits import convert_to_copying_edit
from codemods.rules.model import Rule
from codemods.syntax.source_file import SourceFile

_MAX_PASSES = 16

OccurrenceFinder = Callable[[SourceFile, Mapping[Rule, Conflict]], list[Occurrence]]
"""Returns the occurrences in a file, of which those of the given rules are held."""


def rewrite_to_fixed_point(
    source: SourceFile, occurrences: list[Occurrence], find_occurrences: OccurrenceFinder
) -> list[Occurrence]:
    """Return `occurrences`, whose edits give code without a match. Those of a rule that does not converge are held."""
    edits: list[TextEdit] = []
    applied = list(filter(is_applied, occurrences))
    rules_by_pass: list[set[Rule]] = []
    result = source
    while applied and len(rules_by_pass) < _MAX_PASSES:
        rules_by_pass.append({occurrence.rule for occurrence in applied})
        edits = _compose_edits(edits, result.content, flatten_edits(deduplicate_edits(applied)))
        result = SourceFile(source.path, apply_edits(source.content, edits), language=source.language)
        applied = list(filter(is_applied, find_occurrences(result, {})))
    if applied:
        # The rules of a cycle are those that still apply in the later passes.
        cyclic_rules = set().union(*rules_by_pass[_MAX_PASSES // 2 :])
        held_rules = cyclic_rules if rules_by_pass[0] & cyclic_rules else rules_by_pass[0]
        conflicts = dict.fromkeys(held_rules, create_conflict(PatternConflict.NO_FIXED_POINT))

        def find_remaining_occurrences(file: SourceFile, other_conflicts: Mapping[Rule, Conflict]) -> list[Occurrence]:
            return find_occurrences(file, {**conflicts, **other_conflicts})

        return rewrite_to_fixed_point(source, find_remaining_occurrences(source, {}), find_remaining_occurrences)
    if len(rules_by_pass) <= 1:
        return occurrences
    # One edit covers each whole match, so that other rules apply to the words that move within it.
    match_ranges = ((occurrence.start, occurrence.end) for occurrence in filter(is_applied, occurrences))
    identity_edits = [TextEdit(start, end, source.content[start:end]) for start, end in match_ranges]
    edits = _compose_edits(identity_edits, source.content, edits)
    # A later pass edits text that the file does not have yet, so the edits belong to no single match.
    group = EditGroup(convert_to_copying_edit(source, edit) for edit in edits)
    return [
        occurrence._replace(edits=(), shared_edits=group) if is_applied(occurrence) else occurrence
        for occurrence in occurrences
    ]


def _compose_edits(first_edits: Sequence[TextEdit], content: bytes, second_edits: Sequence[TextEdit]) -> list[TextEdit]:
    """Return the edits of the original file that equal `first_edits`, which gave `content`, and then `second_edits`."""
    # Each range of `content` that is edited, with the number of bytes by which `first_edits` lengthened it.
    ranges = [(edit.start, edit.end, 0) for edit in second_edits]
    shift = 0
    for start, end, replacement in first_edits:
        growth = len(replacement) - (end - start)
        ranges.append((start + shift, start + shift + len(replacement), growth))
        shift += growth
    merged_ranges: list[tuple[int, int, int]] = []
    for start, end, growth in sorted(ranges):
        if merged_ranges and start <= merged_ranges[-1][1]:
            previous_start, previous_end, previous_growth = merged_ranges[-1]
            merged_ranges[-1] = previous_start, max(previous_end, end), previous_growth + growth
        else:
            merged_ranges.append((start, end, growth))
    edits = []
    shift = 0
    for start, end, growth in merged_ranges:
        inner_edits = second_edits[bisect_left(second_edits, (start,)) : bisect_left(second_edits, (end + 1,))]
        replacement = apply_edits_in_range(content, start, end, inner_edits)
        edits.append(TextEdit(start - shift, end - shift - growth, replacement))
        shift += growth
    return edits
