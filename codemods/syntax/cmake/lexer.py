"""The lexical grammar of CMake. A `${variable}` inside a quoted argument is code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.enums import LexicalContext
from codemods.syntax.registry import NonCodeRange

_ESCAPE = rb"\\."
_COMMENT = rb"(?P<comment>#\[(?P<comment_level>=*+)\[.*?(?:\](?P=comment_level)\]|\Z)|#[^\r\n]*+)"
_BRACKET_ARGUMENT = rb"\[(?<![^\s(]\[)(?P<level>=*+)\[.*?(?:\](?P=level)\]|\Z)"
_QUOTED_ARGUMENT = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_UNQUOTED_ARGUMENT = rb'(?:[^\s()"\\#]++|%s|%s)++' % (_ESCAPE, _QUOTED_ARGUMENT)

_TOKEN = re.compile(b"|".join((_COMMENT, _BRACKET_ARGUMENT, _QUOTED_ARGUMENT, rb"[()]", _UNQUOTED_ARGUMENT)), re.DOTALL)
# The same grammar without the tokens that are code, which `lex` does not need to visit.
_NON_CODE_TOKEN = re.compile(b"|".join((_ESCAPE, _COMMENT, _BRACKET_ARGUMENT, _QUOTED_ARGUMENT)), re.DOTALL)
_REFERENCE_DELIMITER = re.compile(_ESCAPE + rb"|\$(?:ENV|CACHE)?\{|\}", re.DOTALL)


class Token(NamedTuple):
    start: int
    end: int
    text: bytes
    """The source text, including any quotes."""

    @property
    def is_quoted(self) -> bool:
        """Whether the token is a quoted argument."""
        return self.text.startswith(b'"')

    @property
    def value(self) -> bytes:
        """The text without the enclosing quotes."""
        return self.text[1:-1] if self.is_quoted else self.text

    @property
    def value_range(self) -> tuple[int, int]:
        """The byte range of `value`."""
        return (self.start + 1, self.end - 1) if self.is_quoted else (self.start, self.end)


def iter_tokens(content: bytes, start: int, end: int) -> Iterator[Token]:
    """Yield the command names, arguments and parentheses in `content[start:end]`. Comments are omitted."""
    for match in _TOKEN.finditer(content, start, end):
        if match.lastgroup != "comment":
            yield tuple.__new__(Token, (*match.span(), match[0]))


def lex(content: bytes) -> list[NonCodeRange]:
    """Return the comments and strings of `content`, in order."""
    ranges: list[NonCodeRange] = []
    for match in _NON_CODE_TOKEN.finditer(content):
        start, end = match.span()
        if content[start] == ord("#"):
            ranges.append((start, end, LexicalContext.COMMENTS))
        elif content[start] == ord("["):
            ranges.append((start, end, LexicalContext.STRINGS))
        elif content[start] == ord('"'):
            ranges += _split_at_variable_references(content, start, end)
    return ranges


def _split_at_variable_references(content: bytes, start: int, end: int) -> list[NonCodeRange]:
    """Return the parts of the quoted argument `content[start:end]` that are outside variable references."""
    ranges: list[NonCodeRange] = []
    depth = 0
    for delimiter in _REFERENCE_DELIMITER.finditer(content, start, end):
        if delimiter[0].startswith(b"$"):
            if depth == 0 and start < delimiter.start():
                ranges.append((start, delimiter.start(), LexicalContext.STRINGS))
            depth += 1
            start = delimiter.end()
        elif delimiter[0] == b"}" and depth > 0:
            depth -= 1
            start = delimiter.end()
    if start < end:
        ranges.append((start, end, LexicalContext.STRINGS))
    return ranges
