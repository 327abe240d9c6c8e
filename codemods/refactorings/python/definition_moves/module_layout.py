"""Insert and remove whole lines of a module, with PEP 8 blank lines."""

import re
from collections.abc import Iterable, Sequence

from codemods.base.edits import TextEdit, apply_edits
from codemods.base.encoding import BOM
from codemods.syntax.python.symbol_table import ModuleSyntax, get_module_syntax
from codemods.syntax.source_file import SourceFile

_LICENSE_WORD = re.compile(rb"(?i)copyright|licen[cs]e|spdx-")
_LEADING_COMMENTS = re.compile(rb"(?:#![^\n]*\n)?\s*((?:#[^\n]*\n|[ \t]*\r?\n)*)")
_BLANK_LINES = re.compile(rb"(?:[ \t]*(?:\r\n|\n|\r))*")


def parse_content(module: ModuleSyntax, content: bytes) -> ModuleSyntax:
    """Return the syntax of `content`, which is a new version of `module`."""
    return get_module_syntax(SourceFile(module.source.path, content))


def extract_license_header(source: SourceFile) -> bytes:
    """Return the leading comments of `source` up to the last paragraph about its licence, without a shebang."""
    match = _LEADING_COMMENTS.match(source.content.removeprefix(BOM))
    paragraphs = (match[1] if match else b"").rstrip().split(source.newline * 2)
    while paragraphs and not _LICENSE_WORD.search(paragraphs[-1]):
        paragraphs.pop()
    return (source.newline * 2).join(paragraphs) + source.newline if paragraphs else b""


def insert_lines(source: SourceFile, offset: int, lines: bytes, blank_counts: tuple[int, int]) -> bytes:
    """Return `source` with `lines` at the line start `offset`, and at least `blank_counts` blank lines around them."""
    content, newline = source.content, source.newline
    start, end = _find_blank_lines(content, offset, offset)
    existing_count = len(content[start:end].splitlines())
    before, after = content[:start], content[end:]
    if before.removeprefix(BOM):
        before = before.rstrip(b"\r\n") + newline * (1 + blank_counts[0])
    if after:
        after = newline * max(blank_counts[1], existing_count) + after
    return before + b"".join(line + newline for line in lines.splitlines()) + after


def apply_line_edits(content: bytes, edits: Iterable[TextEdit]) -> bytes:
    """Return `content` after `edits`. Of the blank lines before and after deleted lines, the longer run remains."""
    for edit in sorted(edits, reverse=True):
        is_line_start = not content[: edit.start].removeprefix(BOM) or content[edit.start - 1] in b"\r\n"
        is_line_end = edit.end >= len(content) or content[edit.end - 1] in b"\r\n"
        if is_line_start and is_line_end and not edit.replacement:
            content = _delete_lines(content, edit.start, edit.end)
        else:
            content = apply_edits(content, [edit])
    return content


def join_ranges(
    content: bytes, ranges: Sequence[tuple[int, int]], block_starts: set[int], edits: Sequence[TextEdit]
) -> bytes:
    """Return the lines of `ranges` after `edits`.

    Adjacent ranges keep their spacing, and those at `block_starts` get two blank lines.
    """
    pieces = []
    for index, (start, end) in enumerate(ranges):
        if index:
            previous_start, previous_end = ranges[index - 1]
            if not content[previous_end:start].strip():
                pieces.append(content[previous_end:start])
            elif start in block_starts or previous_start in block_starts:
                pieces.append(b"\n\n")
        own_edits = (edit for edit in edits if start <= edit.start < end)
        shifted_edits = [TextEdit(edit.start - start, edit.end - start, edit.replacement) for edit in own_edits]
        pieces.append(apply_edits(content[start:end], sorted(shifted_edits)))
    return b"".join(pieces)


def _delete_lines(content: bytes, start: int, end: int) -> bytes:
    blank_start, blank_end = _find_blank_lines(content, start, end)
    before, after = content[:blank_start], content[blank_end:]
    if not (after and before.removeprefix(BOM)):
        return before + after
    return before + max(content[blank_start:start], content[end:blank_end], key=len) + after


def _find_blank_lines(content: bytes, start: int, end: int) -> tuple[int, int]:
    """Return `start:end`, which are line starts, extended over the blank lines on both sides."""
    text_end = len(content[:start].rstrip())
    line_end = re.compile(rb"\r\n|\n|\r").search(content, text_end, start)
    blank_lines = _BLANK_LINES.match(content, end)
    blank_start = line_end.end() if line_end else start
    return blank_start if text_end else 0, blank_lines.end() if blank_lines else end
