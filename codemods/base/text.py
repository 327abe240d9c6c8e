"""Byte ranges, lines and columns."""

from bisect import bisect_right
from collections.abc import Iterable
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

from codemods.base.encoding import BOM


class TextRange(NamedTuple):
    start: int
    end: int
    """Exclusive."""


def find_line_starts(content: bytes | bytearray) -> list[int]:
    """Return the offset of each line of `content`, followed by the offset at which a further line would start."""
    return [0, *accumulate(map(len, BytesIO(content + b"\n")))]


class RangeSet:
    """Byte ranges, which may overlap."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._max_ends: list[int] = []
        max_end = 0
        for start, end in sorted(ranges):
            max_end = max(max_end, end)
            self._starts.append(start)
            self._max_ends.append(max_end)

    def overlaps(self, start: int, end: int) -> bool:
        """Return whether a range shares a byte with `start:end`, or contains `start` if that range is empty."""
        index = bisect_right(self._starts, max(start, end - 1)) - 1
        return index >= 0 and self._max_ends[index] > start


class LineIndex:
    """Converts offsets to lines and columns. Ascending queries take linear time in total, even on one long line."""

    def __init__(self, content: bytes) -> None:
        """`content` has LF in each line ending."""
        self._content = content
        self._first_offset = len(BOM) if content.startswith(BOM) else 0
        self.line_start = self._first_offset
        """The offset of the line of the last query."""
        self._offset = self._first_offset
        self._line = 1
        self._column = 1

    def get_position(self, offset: int) -> tuple[int, int]:
        """Return the line and the column of `offset`. Both start at 1, and the column counts characters."""
        if offset < self._offset:
            self._rewind()
            offset = max(offset, self._offset)
        content = self._content
        if newline_count := content.count(b"\n", self._offset, offset):
            self._line += newline_count
            self._column = 1
            self.line_start = self._offset = content.rfind(b"\n", self._offset, offset) + 1
        self._column += len(content[self._offset : offset].decode("utf-8", "replace"))
        self._offset = offset
        return self._line, self._column

    def _rewind(self) -> None:
        self.line_start = self._offset = self._first_offset
        self._line = self._column = 1
