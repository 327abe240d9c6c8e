"""Edits that delete code together with its white space, and that dedent the remaining code."""

import re
from collections.abc import Iterable, Iterator, Sequence

from codemods.base.edits import DeadCodeEdit, TextEdit
from codemods.base.enums import Language, LexicalContext
from codemods.syntax.cpp.lexer import find_directive_end
from codemods.syntax.source_file import SourceFile

Part = bytes | tuple[int, int]
"""New text, or the range of text that is retained."""

_INDENTATION = re.compile(rb"[ \t]*")
_REST_OF_CMAKE_LINE = re.compile(rb"[ \t]*(?:#(?!\[=*\[)[^\n]*)?\r?(?:\n|\Z)")
_BLANK_LINE = re.compile(rb"[ \t]*\r?\n")
_CONTINUATION = rb"(?:\\|[`^])"
_REST_OF_ARGUMENT_LINE = re.compile(rb"[ \t]*(?P<continuation>%s)?\r?(?:\n|\Z)" % _CONTINUATION)
_TRAILING_CONTINUATION = re.compile(rb"[ \t]*(?:\\|(?<=[ \t])[`^])\r?\n\Z")


def iter_gap_edits(start: int, end: int, parts: Iterable[Part]) -> Iterator[TextEdit]:
    """Yield the edits that turn the range from `start` to `end` into `parts`, whose ranges are in ascending order."""
    replacement = b""
    for part in (*parts, (end, end)):
        if isinstance(part, bytes):
            replacement += part
            continue
        if replacement or start < part[0]:
            yield DeadCodeEdit(start, part[0], replacement)
        start, replacement = part[1], b""


def skip_indentation_backward(source: SourceFile, offset: int) -> int:
    """Return the start of the line if only indentation precedes `offset`, and `offset` otherwise."""
    line_start, _ = source.get_line_range(offset)
    return line_start if _skip_indentation(source, line_start) >= offset else offset


def delete_statements(source: SourceFile, start: int, end: int) -> TextEdit:
    """Return the deletion of the commands or directives from `start` to `end`, with their lines and final comment."""
    if source.language is Language.CPP:
        end = min(find_directive_end(source, end) + 1, len(source.content))
    elif rest_of_line := _REST_OF_CMAKE_LINE.match(source.lf_content, end):
        end = rest_of_line.end()
    return DeadCodeEdit(skip_indentation_backward(source, start), end, b"")


def delete_argument(source: SourceFile, start: int, end: int) -> TextEdit:
    """Return the deletion of the argument from `start` to `end`, with its separator or its otherwise empty line."""
    content = source.lf_content
    line_start, _ = source.get_line_range(start)
    starts_line = _skip_indentation(source, line_start) == start
    rest_of_line = _REST_OF_ARGUMENT_LINE.match(content, end)
    if starts_line and rest_of_line and rest_of_line["continuation"]:
        return DeadCodeEdit(line_start, rest_of_line.end(), b"")
    if starts_line and rest_of_line:
        continuation_start = find_preceding_continuation(source, line_start)
        if continuation_start is None:
            return DeadCodeEdit(line_start, rest_of_line.end(), b"")
        return DeadCodeEdit(continuation_start, end, b"")
    if starts_line and line_start and content.startswith(b")", end):
        previous_line_start, _ = source.get_line_range(line_start - 1)
        previous_line = content[previous_line_start:line_start]
        if b"#" not in previous_line:
            return DeadCodeEdit(previous_line_start + len(previous_line.rstrip()), end, b"")
    if starts_line or content[start - 1] not in b" \t":
        return DeadCodeEdit(start, _skip_indentation(source, end), b"")
    return DeadCodeEdit(line_start + len(content[line_start:start].rstrip()), end, b"")


def find_preceding_continuation(source: SourceFile, offset: int) -> int | None:
    """Return the start of the line continuation, and of the spaces before it, that ends at `offset`, or None."""
    line_start, _ = source.get_line_range(max(0, offset - 1))
    continuation = _TRAILING_CONTINUATION.search(source.lf_content, line_start, offset)
    return continuation.start() if continuation else None


def iter_dedent_edits(source: SourceFile, offsets: Sequence[int], old_width: int, new_width: int) -> Iterator[TextEdit]:
    """Yield the deletion of the columns from `new_width` to `old_width` of the white space at each of `offsets`.

    Nested blocks delete different columns, so their edits do not overlap.
    """
    for offset in offsets:
        width = min(measure_indentation(source, offset), old_width)
        is_in_string = source.get_lexical_context(offset - 1) is LexicalContext.STRINGS
        if width > new_width and not is_in_string:
            yield TextEdit(offset + new_width, offset + width, b"")


def measure_indentation(source: SourceFile, offset: int) -> int:
    """Return the number of spaces and tabs at `offset`."""
    return _skip_indentation(source, offset) - offset


def merge_overlapping_edits(edits: Iterable[TextEdit]) -> list[TextEdit]:
    """Return sorted, disjoint edits. An edit inside another is dropped, and edits that touch are joined."""
    merged_edits: list[TextEdit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.start < edit.end, -edit.end)):
        if not merged_edits or edit.start > merged_edits[-1].end:
            merged_edits.append(edit)
            continue
        previous = merged_edits[-1]
        if edit.end > previous.end or edit.start == previous.end:
            merged_edits[-1] = DeadCodeEdit(previous.start, edit.end, previous.replacement + edit.replacement)
    return merged_edits


def absorb_blank_line(source: SourceFile, edit: TextEdit) -> TextEdit:
    """Return `edit`, extended by one blank line if it deletes the lines between two, or next to an end of the file."""
    content = source.lf_content
    if edit.replacement or not content.endswith(b"\n", 0, edit.end):
        return edit
    previous_line_start = source.get_line_range(edit.start - 1)[0] if edit.start else 0
    if edit.start and not _BLANK_LINE.fullmatch(content, previous_line_start, edit.start):
        return edit
    if blank_line := _BLANK_LINE.match(content, edit.end):
        return DeadCodeEdit(edit.start, blank_line.end(), b"")
    return DeadCodeEdit(previous_line_start, edit.end, b"") if edit.end == len(content) else edit


def _skip_indentation(source: SourceFile, offset: int) -> int:
    indentation = _INDENTATION.match(source.content, offset)
    assert indentation
    return indentation.end()
