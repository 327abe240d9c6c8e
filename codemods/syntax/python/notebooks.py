"""Finds the code cells of a Jupyter notebook, with their byte offsets in the JSON."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest

from codemods.syntax.python.embedded_code import EmbeddedCode, SourceMapSegment, build_embedded_code
from codemods.syntax.python.parser import PythonSyntaxError

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_TOKEN = re.compile(rb'"source"\s*:\s*(?P<source>\[(?:\s*%s\s*,?)*\s*\]|%s)|%s|[{}]' % ((_STRING.pattern,) * 3))
_ARRAY_START = re.compile(rb"\[(?P<whitespace>\s*)")
_ESCAPE_OR_TEXT = re.compile(rb"\\u\w{4}|\\.|[^\\]+")
_CELL_OBJECT_DEPTH = 2


def extract_notebook_cells(content: bytes) -> EmbeddedCode:
    """Return the code cells of `content`, or raise `PythonSyntaxError` if it is not a notebook."""
    try:
        cells = json.loads(content)["cells"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise PythonSyntaxError(1) from None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise PythonSyntaxError(1)
    blocks = []
    for cell, (start, end) in zip(cells, _iter_source_ranges(content), strict=False):
        if cell.get("cell_type") == "code" and (block := list(_iter_cell_segments(content, start, end))):
            blocks.append(block)
    return build_embedded_code(blocks, is_json=True)


def _iter_source_ranges(content: bytes) -> Iterator[tuple[int, int]]:
    """Yield the range of the `source` value of each cell, which is empty if the cell has none."""
    depth, is_in_cells, source_range = 0, False, (0, 0)
    for token in _TOKEN.finditer(content):
        if token[0] == b"{":
            depth += 1
        elif token[0] == b"}":
            if is_in_cells and depth == _CELL_OBJECT_DEPTH:
                yield source_range
                source_range = 0, 0
            depth -= 1
        elif depth == 1:
            is_in_cells = token[0] == b'"cells"'
        elif is_in_cells and token["source"] and depth == _CELL_OBJECT_DEPTH:
            source_range = token.span("source")


def _iter_cell_segments(content: bytes, start: int, end: int) -> Iterator[SourceMapSegment]:
    array_start = _ARRAY_START.match(content, start)
    line_break = b'\\n",' + array_start["whitespace"] + b'"' if array_start else b"\\n"
    strings = list(_STRING.finditer(content, start, end))
    for string, next_string in zip_longest(strings, strings[1:]):
        closing_quote = string.end() - 1
        for part in _ESCAPE_OR_TEXT.finditer(content, string.start() + 1, closing_quote):
            is_escape = part[0].startswith(b"\\")
            text = json.loads(b'"%s"' % part[0]).encode(errors="replace") if is_escape else part[0]
            # The segment of a line break includes the JSON punctuation before the next line.
            separates_strings = next_string is not None and text == b"\n" and part.end() == closing_quote
            segment_end = next_string.start() + 1 if separates_strings else part.end()
            yield SourceMapSegment(text, part.start(), segment_end, line_break)
