"""Finds a position for each comment of a match that is outside the code which the replacement copies."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.enums import LexicalContext
from codemods.base.text import TextRange
from codemods.refactorings.patterns.replacement import LAYOUT_BYTES, Replacement
from codemods.syntax.source_file import SourceFile

STARTS_WITH_LINE_BREAK = re.compile(rb"[ \t]*+(?:[\r\n]|\Z)")


class CommentPositions(NamedTuple):
    leading_starts: dict[int, int]
    """By slot index, the start of the comments that directly precede the slot."""
    trailing_comments: dict[int, list[TextRange]]
    """By slot index, the comments that follow the slot on its line."""
    detached_comments: list[TextRange]


class CommentInsertion(TextEdit):
    """Compared by identity, since two matches in one statement may have equal comments."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__


def iter_comments(source: SourceFile, start: int, end: int) -> Iterator[TextRange]:
    """Yield the comments that start from `start` to `end`, without trailing white space."""
    ranges = source.non_code_ranges
    for comment_start, comment_end, context in ranges[bisect_left(ranges, (start,)) : bisect_left(ranges, (end,))]:
        if context is LexicalContext.COMMENTS:
            yield TextRange(comment_start, comment_start + len(source.content[comment_start:comment_end].rstrip()))


def is_line_comment(source: SourceFile, comment: TextRange) -> bool:
    """Return whether a line break must follow `comment`."""
    return not source.content.startswith(b"/*", comment.start)


def assign_comments(
    source: SourceFile, replaced: TextRange, replacement: Replacement, unchanged_gaps: Collection[TextRange]
) -> CommentPositions:
    """Return the position of each comment in `replaced` that is in no slot and in none of `unchanged_gaps`."""
    positions = CommentPositions({}, {}, [])
    if not any(iter_comments(source, *replaced)):
        return positions
    index_by_range: dict[TextRange, int | None] = {}
    for index, slot in enumerate(replacement.slots):
        index_by_range.setdefault(TextRange(slot.start, slot.end), index)
    gap_start, previous_index = replaced.start, None
    for slot_range, next_index in [*sorted(index_by_range.items()), (TextRange(replaced.end, replaced.end), None)]:
        gap = TextRange(gap_start, slot_range.start)
        if gap not in unchanged_gaps:
            _assign_gap_comments(source, gap, replacement, (previous_index, next_index), positions)
        gap_start, previous_index = slot_range.end, next_index
    return positions


def _assign_gap_comments(
    source: SourceFile,
    gap: TextRange,
    replacement: Replacement,
    slot_indexes: tuple[int | None, int | None],
    positions: CommentPositions,
) -> None:
    previous_index, next_index = slot_indexes
    code_end = gap.start + len(source.masked_code[gap.start : gap.end].rstrip(LAYOUT_BYTES))
    for comment in iter_comments(source, *gap):
        is_inline = not is_line_comment(source, comment)
        precedes_slot_on_line = comment.start >= code_end and source.lf_content.find(b"\n", comment.end, gap.end) < 0
        is_trailing = source.lf_content.find(b"\n", gap.start, comment.start) < 0 and not precedes_slot_on_line
        if previous_index is not None and is_trailing and (is_inline or _may_end_line(replacement, previous_index)):
            positions.trailing_comments.setdefault(previous_index, []).append(comment)
        elif next_index is not None and comment.start >= code_end and _may_precede(replacement, next_index, is_inline):
            positions.leading_starts[next_index] = comment.start
            return
        else:
            positions.detached_comments.append(comment)


def _may_end_line(replacement: Replacement, index: int) -> bool:
    return replacement.slots[index].is_in_brackets or replacement.texts[index + 1].startswith((b"\n", b"\r"))


def _may_precede(replacement: Replacement, index: int, is_inline: bool) -> bool:
    text = replacement.texts[index]
    starts_argument = replacement.slots[index].is_in_brackets and not text.endswith(b"=")
    return is_inline or starts_argument or text.rstrip(b" \t").endswith(b"\n")


def build_comment_insertion(source: SourceFile, statement_start: int, comments: list[TextRange]) -> TextEdit | None:
    """Return the insertion of `comments` above the line of a statement, or None if that line continues another."""
    line_start, _ = source.get_line_range(statement_start)
    non_code_range = source.find_non_code_range(line_start)
    starts_in_token = non_code_range is not None and non_code_range[0] < line_start
    if starts_in_token or source.content.endswith((b"\\\n", b"\\\r\n"), 0, line_start):
        return None
    indentation = source.get_indentation(statement_start)
    offset = line_start + len(indentation)
    lines = (source.content[start:end] + source.newline + indentation for start, end in comments)
    return CommentInsertion(offset, offset, b"".join(lines))
