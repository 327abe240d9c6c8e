"""An index of the identifiers in long C++ code that is searched for many names."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache

_MIN_INDEXED_BYTES = 32 << 10
_MAX_CACHED_INDEXES = 8
_SEARCHES_PER_INDEX = 200  # Building an index takes as long as this many searches of the whole code.
_IDENTIFIER = re.compile(rb"\w+")


class _IdentifierIndex:
    def __init__(self, code: bytes) -> None:
        self._code = code
        self.searched_bytes = 0

    @cached_property
    def offsets_by_word(self) -> dict[bytes, list[int]]:
        offsets: dict[bytes, list[int]] = {}
        for identifier in _IDENTIFIER.finditer(self._code):
            offsets.setdefault(identifier[0], []).append(identifier.start())
        return offsets


_get_index = lru_cache(_MAX_CACHED_INDEXES)(_IdentifierIndex)


def find_indexed_offsets(code: bytes, word: bytes, start: int, end: int) -> list[int] | None:
    """Return the offsets of the identifier `word` from `start` to `end`, or None if searching `code` is cheaper."""
    if end - start < _MIN_INDEXED_BYTES or not _IDENTIFIER.fullmatch(word):
        return None
    index = _get_index(code)
    index.searched_bytes += end - start
    if index.searched_bytes <= _SEARCHES_PER_INDEX * len(code):
        return None
    offsets = index.offsets_by_word.get(word, [])
    return offsets[bisect_left(offsets, start) : bisect_right(offsets, end - len(word))]
