"""The grouping of byte edits into the hunks of a unified diff."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from codemods.base.edits import TextEdit

CONTEXT_LINES = 3


class ChangedLines(NamedTuple):
    """The byte range of consecutive changed lines, and the edits in it."""

    start: int
    end: int
    edits: list[TextEdit]


class Hunk(NamedTuple):
    """The byte range of `blocks` and their context lines."""

    start: int
    end: int
    blocks: list[ChangedLines]


def build_hunks(content: bytes, edits: Sequence[TextEdit]) -> list[Hunk]:
    """Return the hunks for `edits`, which are sorted and do not overlap."""
    groups: list[list[ChangedLines]] = []
    previous_end = 0
    for block in _group_by_line(content, edits):
        if groups and content.count(b"\n", previous_end, block.start) <= 2 * CONTEXT_LINES:
            groups[-1].append(block)
        else:
            groups.append([block])
        previous_end = block.end
    return [
        Hunk(_find_context_start(content, blocks[0].start), _skip_lines(content, blocks[-1].end, CONTEXT_LINES), blocks)
        for blocks in groups
    ]


def _group_by_line(content: bytes, edits: Sequence[TextEdit]) -> list[ChangedLines]:
    blocks: list[ChangedLines] = []
    for edit, next_edit in zip_longest(edits, edits[1:]):
        if edit.start == edit.end:
            edit = _align_inserted_lines(content, edit, next_edit)
        lower_bound = blocks[-1].end if blocks else 0
        if edit.end < lower_bound:
            blocks[-1].edits.append(edit)
            continue
        start = max(lower_bound, content.rfind(b"\n", lower_bound, edit.start) + 1)
        replaces_complete_lines = edit.start == start and _ends_at_line_boundary(content, edit)
        end = edit.end if replaces_complete_lines else _skip_lines(content, edit.end, 1)
        if blocks and start == lower_bound:
            blocks[-1] = blocks[-1]._replace(end=end)
            blocks[-1].edits.append(edit)
        else:
            blocks.append(ChangedLines(start, end, [edit]))
    return blocks


def _align_inserted_lines(content: bytes, insertion: TextEdit, next_edit: TextEdit | None) -> TextEdit:
    """Return an equivalent of `insertion` that starts on the next line, if it appends lines at the end of a line."""
    appends_lines = insertion.replacement.startswith(b"\n") and content.startswith(b"\n", insertion.end)
    touches_next_edit = next_edit is not None and next_edit.start <= insertion.end
    if appends_lines and not touches_next_edit:
        return TextEdit(insertion.end + 1, insertion.end + 1, insertion.replacement[1:] + b"\n")
    return insertion


def _ends_at_line_boundary(content: bytes, edit: TextEdit) -> bool:
    return all(not text or text.endswith(b"\n") for text in (content[edit.start : edit.end], edit.replacement))


def _find_context_start(content: bytes, offset: int) -> int:
    for _ in range(CONTEXT_LINES):
        offset = content.rfind(b"\n", 0, max(0, offset - 1)) + 1
    return offset


def _skip_lines(content: bytes, offset: int, line_count: int) -> int:
    """Return the offset that follows `line_count` newlines after `offset`, or the end of `content`."""
    for _ in range(line_count):
        offset = content.find(b"\n", offset) + 1 or len(content)
    return offset
