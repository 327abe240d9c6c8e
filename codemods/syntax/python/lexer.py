"""Comments and strings of Python 2 and 3. The replacement fields of an f-string or a t-string are code."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.base.enums import LexicalContext
from codemods.base.limits import MAX_NESTING
from codemods.syntax.registry import NonCodeRange
from codemods.syntax.source_file import normalize_lone_cr

TRIPLE_QUOTES = (b'"""', b"'''")
STRING_PATTERN = rb"""
      \"\"\"[^"\\]*+(?:(?:\\.|"(?!""))[^"\\]*+)*+(?:\"\"\")?
    | '''[^'\\]*+(?:(?:\\.|'(?!''))[^'\\]*+)*+(?:''')?
    | "[^"\\\n]*+(?:\\(?:\r\n|.)[^"\\\n]*+)*+"?
    | '[^'\\\n]*+(?:\\(?:\r\n|.)[^'\\\n]*+)*+'?
"""
_COMMENT_OR_STRING = re.compile(rb"\#[^\r\n]*+|" + STRING_PATTERN, re.VERBOSE | re.DOTALL)
_FSTRING_PREFIX = re.compile(rb"(?<!\w)(?:r?[ft]|[ft]r)\Z", re.IGNORECASE)
_RAW_LITERAL_DELIMITER = re.compile(rb"\\\r\n|\\[^{}]|\{\{|[{\n'\"]")
_LITERAL_DELIMITER = re.compile(rb"\\N\{[\w -]+\}|" + _RAW_LITERAL_DELIMITER.pattern)
_STRING_PREFIX = re.compile(rb"(?<!\w)[rbu]{1,2}\Z", re.IGNORECASE)
_FIELD_DELIMITER = re.compile(rb"[][(){}:'\"#]|![rsa](?=\s*[:}#])")
_COMMENT_START = ord("#")


class FString(NamedTuple):
    """An f-string or a t-string."""

    end: int
    expression_ranges: list[tuple[int, int]]
    is_terminated: bool


class Token(NamedTuple):
    """A comment, or a string with its prefix."""

    start: int
    end: int
    is_comment: bool = False
    is_formatted: bool = False
    is_terminated: bool = True
    expression_ranges: Sequence[tuple[int, int]] = ()


def lex(content: bytes) -> list[NonCodeRange]:
    """Return the sorted ranges of the comments and of the literal text of strings."""
    return _Lexer(normalize_lone_cr(content)).scan_file()


def iter_tokens(content: bytes, start: int, end: int) -> Iterator[Token]:
    """Yield the comments and strings that start between `start` and `end`, except those inside an f-string."""
    return _Lexer(content).iter_tokens(start, end)


class _Lexer:
    """Each `_scan_*` method records what it reads, and returns the offset at which to continue."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._ranges: list[NonCodeRange] = []

    def scan_file(self) -> list[NonCodeRange]:
        offset = 0
        while token := _COMMENT_OR_STRING.search(self._content, offset):
            offset = self._scan_token(token, 0)
        return self._ranges

    def iter_tokens(self, offset: int, end: int) -> Iterator[Token]:
        content = self._content
        while token := _COMMENT_OR_STRING.search(content, offset, end):
            start, offset = token.span()
            prefix_start = max(0, start - 2)
            if content[start] == _COMMENT_START:
                yield Token(start, offset, is_comment=True)
            elif prefix := _FSTRING_PREFIX.search(content, prefix_start, start):
                offset, expression_ranges, is_terminated = self._parse_fstring(prefix, 0)
                yield Token(prefix.start(), offset, False, True, is_terminated, expression_ranges)
            else:
                prefix = _STRING_PREFIX.search(content, prefix_start, start)
                is_terminated = offset - start > 1 and content[offset - 1] == content[start]
                yield Token(prefix.start() if prefix else start, offset, is_terminated=is_terminated)

    def _scan_token(self, token: re.Match[bytes], depth: int) -> int:
        content = self._content
        start, end = token.span()
        if content[start] == _COMMENT_START:
            self._ranges.append((start, end, LexicalContext.COMMENTS))
        elif content[start - 1] in b"ftrFTR" and (prefix := _FSTRING_PREFIX.search(content, max(0, start - 2), start)):
            return self._parse_fstring(prefix, depth).end if depth < MAX_NESTING else end
        else:
            self._ranges.append((start, end, LexicalContext.STRINGS))
        return end

    def _parse_fstring(self, prefix: re.Match[bytes], depth: int) -> FString:
        content, quote_start = self._content, prefix.end()
        delimiter_pattern = _RAW_LITERAL_DELIMITER if b"r" in prefix[0].lower() else _LITERAL_DELIMITER
        is_terminated = False
        quote_length = 3 if content.startswith(TRIPLE_QUOTES, quote_start) else 1
        quote = content[quote_start : quote_start + quote_length]
        expression_ranges = []
        literal_start, offset = quote_start, quote_start + quote_length
        while delimiter := delimiter_pattern.search(content, offset):
            offset = delimiter.end()
            if delimiter[0] == b"{":
                self._add_literal_text(literal_start, delimiter.start())
                literal_start = offset = self._scan_expression(offset, depth)
                expression_ranges.append((delimiter.end(), offset))
            elif content.startswith(quote, delimiter.start()):
                offset = delimiter.start() + quote_length
                is_terminated = True
                break
            elif delimiter[0] == b"\n" and quote_length == 1:
                break
        else:
            offset = len(content)
        self._add_literal_text(literal_start, offset)
        return FString(offset, expression_ranges, is_terminated)

    def _add_literal_text(self, start: int, end: int) -> None:
        if start < end:
            self._ranges.append((start, end, LexicalContext.STRINGS))

    def _scan_expression(self, offset: int, depth: int) -> int:
        """Stop at the format specification: it is literal text, which may contain further fields."""
        bracket_depth = 0
        while delimiter := _FIELD_DELIMITER.search(self._content, offset):
            offset = delimiter.end()
            if token := _COMMENT_OR_STRING.match(self._content, delimiter.start()):
                offset = self._scan_token(token, depth + 1)
            elif delimiter[0] in b"([{":
                bracket_depth += 1
            elif bracket_depth == 0:
                return delimiter.start()
            elif delimiter[0] in b")]}":
                bracket_depth -= 1
        return len(self._content)
