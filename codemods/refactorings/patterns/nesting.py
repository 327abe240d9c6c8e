"""Finds the matches whose replacement would nest brackets deeper than CPython and the C++ parser accept."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from codemods.base.copying_edits import flatten_edits
from codemods.base.edits import apply_edits_in_range
from codemods.base.limits import MAX_NESTING
from codemods.changes.occurrences import Occurrence, deduplicate_edits
from codemods.syntax.source_file import SourceFile

_OPENING_BRACKETS, _CLOSING_BRACKETS = b"([{", b")]}"
_OTHER_BYTES = bytes(range(256)).translate(None, _OPENING_BRACKETS + _CLOSING_BRACKETS)
# As a signed byte, 0xff is -1.
_DEPTH_CHANGES = bytes.maketrans(_OPENING_BRACKETS + _CLOSING_BRACKETS, b"\x01\x01\x01\xff\xff\xff")


def find_excessive_nesting(source: SourceFile, occurrences: Sequence[Occurrence]) -> set[tuple[int, int]]:
    """Return the ranges of those `occurrences` whose combined result nests deeper than `MAX_NESTING`.

    `occurrences` are sorted, outermost first. A match and all the matches inside it are returned together.
    """
    if not occurrences:
        return set()
    source_depth = _compute_max_depth(source.masked_code)
    return {
        (occurrence.start, occurrence.end)
        for group in _group_nested_occurrences(occurrences)
        if _exceeds_limit(source, source_depth, group)
        for occurrence in group
    }


def _group_nested_occurrences(occurrences: Sequence[Occurrence]) -> Iterator[list[Occurrence]]:
    group: list[Occurrence] = []
    for occurrence in occurrences:
        if group and occurrence.start >= group[0].end:
            yield group
            group = []
        group.append(occurrence)
    yield group


def _exceeds_limit(source: SourceFile, source_depth: int, group: Sequence[Occurrence]) -> bool:
    limit = max(MAX_NESTING, source_depth)
    # A byte adds at most one level, so most results need no lexer.
    if source_depth + sum(len(edit.replacement) for match in group for edit in match.edits) <= limit:
        return False
    edits = flatten_edits(deduplicate_edits(group))
    start, end = edits[0].start, edits[-1].end
    result = apply_edits_in_range(source.content, start, end, edits)
    if source_depth + sum(map(result.count, _OPENING_BRACKETS)) <= limit:
        return False
    masked_result = SourceFile(source.path, result, language=source.language).masked_code
    return sum(_list_depth_changes(source.masked_code[:start])) + _compute_max_depth(masked_result) > limit


def _compute_max_depth(masked_code: bytes) -> int:
    return max(accumulate(_list_depth_changes(masked_code), initial=0))


def _list_depth_changes(masked_code: bytes) -> Sequence[int]:
    """Return 1 for each opening bracket, and -1 for each closing bracket."""
    return memoryview(masked_code.translate(_DEPTH_CHANGES, _OTHER_BYTES)).cast("b")
