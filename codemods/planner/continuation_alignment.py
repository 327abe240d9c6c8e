"""Keep the backslashes of a multi-line macro in one column."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from codemods.base.edits import TextEdit, apply_edits, apply_edits_in_range
from codemods.base.encoding import decode
from codemods.base.enums import Language, LexicalContext
from codemods.syntax.cpp.lexer import find_directive_at
from codemods.syntax.source_file import SourceFile

_CONTINUATION = re.compile(rb"\\\r?\n")
_TAB_WIDTH = 8
_MAX_ALIGNED_LINE_BYTES = 500


class _ContinuedLine(NamedTuple):
    padding_start: int
    padding: bytes
    """The white space before the backslash."""
    new_width: int
    """The width of the text before the padding, after the edits."""


def align_line_continuations(source: SourceFile, edits: Sequence[TextEdit]) -> tuple[TextEdit, ...]:
    """Return `edits` together with the padding edits that keep aligned backslashes aligned."""
    content = source.content
    if source.language is not Language.CPP:
        return tuple(edits)
    if not any(_touches_continued_line(content, edit) for edit in edits):
        return tuple(edits)
    edits = _realign_restructured_macros(source, edits)
    padding_edits: list[TextEdit] = []
    block_end = 0
    for edit in edits:
        if edit.start >= block_end:
            block_start, block_end = _find_continued_block(content, edit.start)
            if content.count(b"\n", block_start, block_end) > 1:
                for column, lines in _group_lines_by_column(content, block_start, block_end, edits).items():
                    if _are_aligned(lines):
                        padding_edits += _compute_padding_edits(column, lines, uses_tabs=_uses_tabs(lines))
    return tuple(sorted([*edits, *padding_edits], key=lambda edit: (edit.start, edit.end)))


def _touches_continued_line(content: bytes, edit: TextEdit) -> bool:
    line_end = content.find(b"\n", edit.end, edit.end + _MAX_ALIGNED_LINE_BYTES) + 1
    return _is_continued(content, line_end) or _changes_line_breaks(content, edit)


def _changes_line_breaks(content: bytes, edit: TextEdit) -> bool:
    """Return whether the old or the new text of `edit` has a line continuation."""
    return bool(_CONTINUATION.search(edit.replacement) or _CONTINUATION.search(content, edit.start, edit.end))


def _realign_restructured_macros(source: SourceFile, edits: Sequence[TextEdit]) -> Sequence[TextEdit]:
    """Return `edits`, with one edit for those of each aligned macro in which they add, move or remove a line break."""
    content = source.content
    realigned_edits: list[TextEdit] = []
    next_index = macro_end = 0
    for edit in edits:
        if edit.start < macro_end or not _changes_line_breaks(content, edit):
            continue
        directive = find_directive_at(source, edit.start)
        if directive is None:
            continue
        start, macro_end = source.get_line_range(directive.start())[0], directive.end()
        first_index, end_index = bisect_left(edits, (start,)), bisect_left(edits, (macro_end + 1,))
        is_entered_by_edit = first_index > 0 and edits[first_index - 1].end > start
        if is_entered_by_edit or edits[end_index - 1].end > macro_end:
            continue
        new_text = apply_edits_in_range(content, start, macro_end, edits[first_index:end_index])
        if aligned_text := _align_like(content[start:macro_end], new_text):
            realigned_edits += *edits[next_index:first_index], TextEdit(start, macro_end, aligned_text)
            next_index = end_index
    return [*realigned_edits, *edits[next_index:]]


def _align_like(old_text: bytes, new_text: bytes) -> bytes | None:
    """Return the macro `new_text` with its backslashes aligned as in `old_text`, or None if that is unaligned."""
    old_lines_by_column = _group_lines_by_column(old_text + b"\n", 0, old_text.rfind(b"\n") + 1, ())
    column = max(old_lines_by_column, key=lambda candidate: len(old_lines_by_column[candidate]), default=0)
    old_lines = old_lines_by_column.get(column, ())
    if not _are_aligned(old_lines):
        return None
    macro = SourceFile("", new_text, language=Language.CPP)
    lines_by_column = _group_lines_by_column(new_text, 0, new_text.rfind(b"\n") + 1, ())
    lines = sorted(
        line
        for line in chain.from_iterable(lines_by_column.values())
        if macro.get_lexical_context(line.padding_start) is not LexicalContext.STRINGS
    )
    return apply_edits(new_text, _compute_padding_edits(column, lines, uses_tabs=_uses_tabs(old_lines)))


def _find_continued_block(content: bytes, offset: int) -> tuple[int, int]:
    """Return the range of the consecutive continued lines around `offset`, or of its line if that is not continued."""
    start = content.rfind(b"\n", 0, offset) + 1
    end = content.find(b"\n", offset) + 1 or len(content)
    if _is_continued(content, end):
        while _is_continued(content, start):
            start = content.rfind(b"\n", 0, start - 1) + 1
        while _is_continued(content, next_end := content.find(b"\n", end) + 1):
            end = next_end
    return start, end


def _is_continued(content: bytes, line_end: int) -> bool:
    return content.endswith((b"\\\n", b"\\\r\n"), 0, line_end)


def _measure_width(text: bytes) -> int:
    return len(decode(text).expandtabs(_TAB_WIDTH))


def _group_lines_by_column(
    content: bytes, start: int, end: int, edits: Sequence[TextEdit]
) -> dict[int, list[_ContinuedLine]]:
    """Return the padded lines by the column of their backslash; nothing if an edit changes the line structure."""
    lines_by_column = defaultdict(list)
    for line in content[start:end].split(b"\n")[:-1]:
        padded_text = line.rpartition(b"\\")[0]
        text = padded_text.rstrip(b" \t")
        line_edits = edits[bisect_left(edits, (start,)) : bisect_left(edits, (start + len(line) + 1,))]
        if any(edit.end > start + len(text) or b"\n" in edit.replacement for edit in line_edits):
            return {}
        if padding := padded_text[len(text) :]:
            new_width = _measure_width(apply_edits_in_range(content, start, start + len(text), line_edits))
            lines_by_column[_measure_width(padded_text)].append(_ContinuedLine(start + len(text), padding, new_width))
        start += len(line) + 1
    return lines_by_column


def _are_aligned(lines: Sequence[_ContinuedLine]) -> bool:
    # Lines of equal length that each end in a single space are aligned only by chance.
    return len(lines) > 1 and any(line.padding != b" " for line in lines)


def _uses_tabs(lines: Sequence[_ContinuedLine]) -> bool:
    return any(b"\t" in line.padding for line in lines)


def _compute_padding_edits(column: int, lines: Sequence[_ContinuedLine], *, uses_tabs: bool) -> Iterator[TextEdit]:
    step = _TAB_WIDTH if uses_tabs else 1
    new_column = max([column, *((line.new_width // step + 1) * step for line in lines)])
    for line in lines:
        tab_count = new_column // _TAB_WIDTH - line.new_width // _TAB_WIDTH
        if uses_tabs and tab_count:
            padding = b"\t" * tab_count + b" " * (new_column % _TAB_WIDTH)
        else:
            padding = b" " * (new_column - line.new_width)
        if padding != line.padding:
            yield TextEdit(line.padding_start, line.padding_start + len(line.padding), padding)
