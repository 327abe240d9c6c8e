"""Rejects an occurrence of a pattern's word by the text around it, before any parsing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from codemods.refactorings.patterns.template import Template
from codemods.syntax.cpp.keywords import BUILTIN_TYPES

_TOKEN = re.compile(rb"\w+|\S")
# Matching code may differ from the template after these: by a qualifier, a trailing comma or an empty capture.
_VARIABLE_PUNCTUATION = (b",", b";", b":", b"{", b"}", b'"')
_QUALIFIED_NAME = re.compile(rb"(?:\w*+::)*+(\w++)")
_MAX_CACHED_PREFILTERS = 1024
_MAX_TOKENS = 16
_MAX_ARGUMENT_DEPTH = 4
# A comment, a directive, a character literal or a raw string needs the lexer.
_ARGUMENT_TEXT = rb"""[^()"'/#]++|(?<!R)"(?:[^"\\\n]++|\\.)*+"|/(?![/*])"""


def _compile_argument_list() -> re.Pattern[bytes]:
    expression = rb"\((?:%s)*+\)" % _ARGUMENT_TEXT
    for _ in range(_MAX_ARGUMENT_DEPTH - 1):
        expression = rb"\((?:%s|%s)*+\)" % (_ARGUMENT_TEXT, expression)
    return re.compile(rb"\s*+" + expression)


_ARGUMENT_LIST = _compile_argument_list()


class Prefilter(NamedTuple):
    following_text: re.Pattern[bytes]
    """Matches the unmasked content after the word."""
    statement_words: frozenset[bytes]
    """The other words that the statement has."""
    argument_words: frozenset[bytes]
    """The words in the parentheses that directly follow the word."""

    def find_verified_words(self, content: bytes, word_end: int) -> frozenset[bytes] | None:
        """Return the other words that the unmasked `content` has after `word_end`, or None if it cannot match there."""
        if not self.following_text.match(content, word_end):
            return None
        arguments = _ARGUMENT_LIST.match(content, word_end) if self.argument_words else None
        if arguments is None:
            return frozenset()
        return self.argument_words if all(word in arguments[0] for word in self.argument_words) else None


@lru_cache(maxsize=_MAX_CACHED_PREFILTERS)
def build_prefilter(template: Template, word: bytes) -> Prefilter | None:
    """Return what a match of `template` has around its first `word`, or None if `template` does not require `word`."""
    words = template.list_required_words()
    offset = next((offset for required_word, offset in words if required_word == word), None)
    if offset is None:
        return None
    code = template.code.source.masked_code
    is_one_statement = len(template.roots) == 1 and b"{" not in code
    other_words = frozenset(other for other, _ in words if other != word and is_one_statement)
    word_end = offset + len(word)
    arguments = _ARGUMENT_LIST.match(code, word_end)
    arguments_end = arguments.end() if arguments else word_end
    argument_words = frozenset(other for other, start in words if word_end <= start < arguments_end)
    return Prefilter(_compile_following_text(code, word_end, words), other_words, argument_words)


def _compile_following_text(code: bytes, offset: int, required_words: Sequence[tuple[bytes, int]]) -> re.Pattern[bytes]:
    """Return the expression for the fixed tokens at `offset` of `code`. A comment or a directive ends the test."""
    tokens = []
    expression = b""
    for token in islice(_TOKEN.finditer(code, offset), _MAX_TOKENS):
        text = token[0]
        is_name = text.decode(errors="replace") not in BUILTIN_TYPES and re.match(rb"[^\W\d]|[\x80-\xff]", text)
        if is_name or text in _VARIABLE_PUNCTUATION:
            expression = _build_name_expression(code, token.start(), required_words)
            break
        tokens.append(text)
    for text in reversed(tokens):
        expression = rb"[\s\\]*+(?:[/#]|%s%s)" % (re.escape(text), expression)
    return re.compile(expression)


def _build_name_expression(code: bytes, offset: int, required_words: Sequence[tuple[bytes, int]]) -> bytes:
    """Return the expression that rejects another name than the one at `offset` of `code`, whatever its qualifiers."""
    name = _QUALIFIED_NAME.match(code, offset)
    if name is None or (name[1], name.start(1)) not in required_words:
        return b""
    return rb"(?:[\w\s:]*?%s|(?![\w\s:]*+[>),*&]))" % name[1]
