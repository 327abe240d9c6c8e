"""One Hyperscan pass for any number of patterns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import hyperscan

from codemods.base.encoding import encode
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_MATCHES_PER_FILE

SearchMatch = tuple[int, int]
"""The index of a pattern, and the offset at which its match ends. A plain tuple, because there are very many."""


_SHORT_INPUT_BYTES = 128
_HIGH_BYTE_ESCAPE = re.compile(rb"\\x[89a-f]")


class SearchPattern(NamedTuple):
    pattern: bytes
    ignore_case: bool = False
    first_match_only: bool = False
    """With this, match the end of a line as `(?m)$`: a match that consumes the scanner's padding is dropped."""


NON_EMPTY_CONTENT_PATTERN = SearchPattern(rb"[\x00-\xff]", first_match_only=True)


def create_literal_pattern(
    text: str | bytes, *, ignore_case: bool = False, first_match_only: bool = False
) -> SearchPattern:
    """Return the pattern that matches `text` literally."""
    pattern = encode(text) if isinstance(text, str) else text
    if not pattern.replace(b"_", b"").isalnum():
        pattern = re.sub(rb"\W", lambda match: b"\\x%02x" % match[0][0], pattern)
    return SearchPattern(pattern, ignore_case, first_match_only)


class Scanner:
    def __init__(self, patterns: Sequence[SearchPattern]) -> None:
        self._matches: list[SearchMatch] = []
        self._max_match_count = MAX_MATCHES_PER_FILE
        self.is_ascii = all(
            pattern.pattern.isascii() and not _HIGH_BYTE_ESCAPE.search(pattern.pattern) for pattern in patterns
        )
        """Whether the patterns name only ASCII bytes."""
        self._database = hyperscan.Database()
        self._database.compile(
            expressions=[pattern.pattern for pattern in patterns],
            ids=list(range(len(patterns))),
            flags=[_get_flags(pattern) for pattern in patterns],
        )

    def scan(self, content: bytes, path: str, *, stop_after: int = 0) -> list[SearchMatch]:
        """Return every match in `content`, overlapping ones included, or about `stop_after` of them if it is set."""
        self._matches = []
        self._max_match_count = stop_after or MAX_MATCHES_PER_FILE
        # Vectorscan 5.4.12 can miss a match that ends with the last byte of its input.
        needs_padding = len(content) < _SHORT_INPUT_BYTES or not content.endswith(b"\n")
        try:
            self._database.scan(content + b"\n" if needs_padding else content, self._record_match)
        except hyperscan.ScanTerminated:
            if not stop_after:
                limit = f"more than {MAX_MATCHES_PER_FILE:,} matches, the limit for one file"
                raise CodemodsError(f"{path}: {limit}. List it under `exclude`.") from None
        if needs_padding:
            return [match for match in self._matches if match[1] <= len(content)]
        return self._matches

    def _record_match(self, pattern_index: int, start: int, end: int, flags: int, context: object) -> bool:
        self._matches.append((pattern_index, end))
        return len(self._matches) > self._max_match_count


def _get_flags(pattern: SearchPattern) -> int:
    flags: int = hyperscan.HS_FLAG_CASELESS if pattern.ignore_case else 0
    if pattern.first_match_only:
        flags |= hyperscan.HS_FLAG_SINGLEMATCH
    return flags
