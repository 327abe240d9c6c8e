"""Python inside other text, assembled into one module with a source map back to the document."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.syntax.python.parser import PythonSyntaxError, parse_python
from codemods.syntax.source_file import MASKING_TABLE

_MAX_MASKED_LINES = 4
"""A block with more syntax errors is probably not Python."""
_PYTHON_MAGIC_NAMES = rb"(?:timeit|time|prun|lprun|mprun|memit|debug|capture)\b"
_FOREIGN_CELL_MAGIC = re.compile(rb"\s*%%(?!" + _PYTHON_MAGIC_NAMES + rb")")
_IPYTHON_MAGIC = re.compile(
    rb"(?m)^(?P<prefix>[ \t]*(?:\w[\w., ]*=[ \t]*)?)"
    rb"(?:(?P<python_magic>%" + _PYTHON_MAGIC_NAMES + rb"(?: +-[nrplsf] ?[\w.]+| +-\w+)*+ +)(?P<statement>[^\r\n]+)"
    rb"|(?:%%?[a-zA-Z]|!(?!=))[^\r\n]*)"
)
_IMPORT_STATEMENT = re.compile(
    rb"(?m)^(?:from [\w.]+ )?import (?:\([\w\s,]+\)|[\w.]+(?: as \w+)?(?:, ?\w+)*)(?=[ \t]*(?:#|\r?$))"
)


class SourceMapSegment(NamedTuple):
    """A piece of code, and its range in the document."""

    text: bytes
    start: int
    end: int
    line_break: bytes
    """The document text that begins a new line of code at this segment."""
    prefix_width: int = 0
    """For a whole line: the length of the indentation and prompt that precede it."""


CodeBlock = list[SourceMapSegment]


@dataclass
class EmbeddedCode:
    """The code blocks of one document as one module, so that an import in one block applies to the following ones."""

    content: bytes
    parsable_content: bytes
    """`content`, with IPython magics and the lines that do not parse masked."""
    has_syntax_errors: bool
    is_json: bool
    segments: list[SourceMapSegment] = field(repr=False)
    segment_offsets: list[int] = field(repr=False)
    """In `content`."""

    def map_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the document range that corresponds to a range of `content`."""
        end_segment, final_index = self._find_segment(max(0, end - 1))
        reaches_segment_end = final_index + 1 >= len(end_segment.text)
        document_end = end_segment.end if reaches_segment_end else end_segment.start + final_index + 1
        if start == end:
            return document_end, document_end
        start_segment, start_index = self._find_segment(start)
        return min(start_segment.start + start_index, start_segment.end), document_end

    def map_edit(self, edit: TextEdit) -> TextEdit:
        """Return the edit of the document that corresponds to an `edit` of `content`."""
        start, end = self.map_range(edit.start, edit.end)
        is_insertion = edit.start == edit.end
        if is_insertion and edit.start == 0:
            segment = self.segments[0]
            return TextEdit(
                segment.start, segment.start, self._format_replacement(edit.replacement, segment.line_break)
            )
        if is_insertion and edit.start < len(self.content) and b"\n" not in edit.replacement:
            # A prefix of a name belongs after the indentation and the prompt.
            following_segment, following_index = self._find_segment(edit.start)
            if following_index == 0 and self.content.endswith(b"\n", 0, edit.start):
                start = end = following_segment.start
        segment, index = self._find_segment(edit.start - 1 if is_insertion else edit.start)
        deletes_whole_lines = not edit.replacement and index == 0 and self.content.endswith(b"\n", 0, edit.end)
        if deletes_whole_lines:
            return TextEdit(start - segment.prefix_width, end, b"")
        return TextEdit(start, end, self._format_replacement(edit.replacement, segment.line_break))

    def _find_segment(self, offset: int) -> tuple[SourceMapSegment, int]:
        """Return the segment at `offset` in `content`, and the index of that byte in its text."""
        index = bisect_right(self.segment_offsets, offset) - 1
        return self.segments[index], offset - self.segment_offsets[index]

    def _format_replacement(self, code: bytes, line_break: bytes) -> bytes:
        lines = code.replace(b"\r\n", b"\n").split(b"\n")
        if self.is_json:
            lines = [json.dumps(line.decode(), ensure_ascii=False)[1:-1].encode() for line in lines]
        text = lines[0]
        for line in lines[1:]:
            is_continuation = line.startswith((b" ", b"\t", b")"))
            text += line_break.replace(b">>>", b"...") if is_continuation else line_break.replace(b"...", b">>>")
            text += line
        return text


def build_embedded_code(blocks: list[CodeBlock], *, is_json: bool = False) -> EmbeddedCode:
    """Return the module that consists of `blocks`. With `is_json`, their segments are inside JSON strings."""
    content, parsable_content = bytearray(), bytearray()
    segments, segment_offsets = [], []
    has_syntax_errors = False
    for block in blocks:
        block_start = len(content)
        for segment in block:
            segments.append(segment)
            segment_offsets.append(len(content))
            content += segment.text
        content += b"\n"
        code = _mask_magics(bytes(content[block_start:]))
        if _find_error_line(code) is not None:
            has_syntax_errors = True
            code = _mask_invalid_lines(code)
        parsable_content += code
    return EmbeddedCode(bytes(content), bytes(parsable_content), has_syntax_errors, is_json, segments, segment_offsets)


def _mask_magics(code: bytes) -> bytes:
    if _FOREIGN_CELL_MAGIC.match(code):
        return _mask_all_except_imports(code)
    masked_code = _IPYTHON_MAGIC.sub(_mask_magic, code)
    # `%x` may continue an expression, so magics are masked only if the code does not parse with them.
    return masked_code if masked_code == code or _find_error_line(code) is not None else code


def _mask_invalid_lines(code: bytes) -> bytes:
    """Return `code` without the lines that do not parse or, if they are too many, with only its imports."""
    lines = code.splitlines(keepends=True)
    for _ in range(_MAX_MASKED_LINES + 1):
        masked_code = b"".join(lines)
        error_line = _find_error_line(masked_code)
        if error_line is None:
            return masked_code
        index = min(error_line, len(lines)) - 1
        lines[index] = lines[index].translate(MASKING_TABLE)
    return _mask_all_except_imports(code)


def _find_error_line(code: bytes) -> int | None:
    try:
        parse_python(code)
    except PythonSyntaxError as error:
        return error.line
    return None


def _mask_magic(magic: re.Match[bytes]) -> bytes:
    """`%timeit -n 9 f()` becomes `0;           f()`, and a magic whose argument is not Python becomes `0`."""
    if magic["statement"]:
        return magic["prefix"] + b"0;".ljust(len(magic["python_magic"])) + magic["statement"]
    return magic["prefix"] + b"0".ljust(magic.end() - magic.end("prefix"))


def _mask_all_except_imports(code: bytes) -> bytes:
    masked_code = bytearray(code.translate(MASKING_TABLE))
    for statement in _IMPORT_STATEMENT.finditer(code):
        masked_code[statement.start() : statement.end()] = statement[0]
    return bytes(masked_code)
