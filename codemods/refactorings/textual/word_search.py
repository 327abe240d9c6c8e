"""The search pattern of each word, and the range of the word at a match of it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from codemods.search.scanner import SearchPattern
from codemods.syntax.case_styles import WordPattern, build_word_regex

# Hyperscan compiles a literal 20 to 50 times faster than a pattern with optional separators, but it matches more often.
_MAX_WORDS_WITHOUT_PREFILTER = 100
_MIN_PREFILTER_LENGTH = 3
_MAX_WORDS_PER_PREFILTER = 8


class WordSearch:
    """Searches for a word, or only for its subword at `prefilter_index`."""

    def __init__(self, word: WordPattern, prefilter_index: int | None) -> None:
        subwords = word.old_subwords
        searched_subwords = subwords if prefilter_index is None else [subwords[prefilter_index]]
        self.pattern = SearchPattern(build_word_regex(searched_subwords).encode(), ignore_case=True)
        self.fixed_length = word.max_length if len(subwords) == 1 else None
        """The length of every match, if the word has no optional separator."""
        self._word = word
        self._head_count = len(subwords) if prefilter_index is None else prefilter_index + 1

    def find_range(self, content: bytes, match_end: int) -> tuple[int, int] | None:
        """Return the range of the word for a match of `pattern` that ends at `match_end`, if the word is there."""
        head = self._head_regex.search(content, max(0, match_end - self._word.max_length), match_end)
        tail = self._tail_regex.match(content, match_end)
        return (head.start(), tail.end()) if head and tail else None

    @cached_property
    def _head_regex(self) -> re.Pattern[bytes]:
        pattern = build_word_regex(self._word.old_subwords[: self._head_count])
        return re.compile(pattern.encode() + rb"\Z", re.IGNORECASE)

    @cached_property
    def _tail_regex(self) -> re.Pattern[bytes]:
        return re.compile(build_word_regex(["", *self._word.old_subwords[self._head_count :]]).encode(), re.IGNORECASE)


def create_word_searches(words: Sequence[WordPattern]) -> list[WordSearch]:
    """Return one search for each of `words`. Among many words, each is prefiltered by its rarest subword."""
    if len(words) <= _MAX_WORDS_WITHOUT_PREFILTER:
        return [WordSearch(word, None) for word in words]
    counts = Counter(subword for word in words for subword in word.old_subwords)
    return [WordSearch(word, _select_prefilter_index(word.old_subwords, counts)) for word in words]


def _select_prefilter_index(subwords: list[str], counts: Counter[str]) -> int | None:
    indexes = [
        index
        for index, subword in enumerate(subwords)
        if len(subword) >= _MIN_PREFILTER_LENGTH and counts[subword] <= _MAX_WORDS_PER_PREFILTER
    ]
    return min(indexes, key=lambda index: (counts[subwords[index]], -len(subwords[index])), default=None)
