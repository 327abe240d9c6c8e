"""Comments, strings and directives of the C family. No preprocessing: every #if branch is read."""

import re

from codemods.base.enums import LexicalContext
from codemods.syntax.registry import NonCodeRange
from codemods.syntax.source_file import SourceFile, normalize_lone_cr

# Each alternative starts with a literal, which lets `re` skip to the next candidate.
_TOKEN = re.compile(
    rb"""
      //[^\n]*+(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*+)*+
    | /\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?
    | "(?:(?<=\bR")|(?<=\b[LuU]R")|(?<=\bu8R"))([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)
    | "[^"\\\n]*+(?:\\(?:\r\n|.)[^"\\\n]*+)*+"?
    | '(?:(?<![0-9A-Fa-f]')|(?<=u8')|(?<=case'))(?:[^'\\\n]|\\[^\n]){1,10}+'
    """,
    re.VERBOSE | re.DOTALL,
)
REST_OF_DIRECTIVE = rb"[^\n]*+(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*+)*+"
_REST_OF_DIRECTIVE = re.compile(REST_OF_DIRECTIVE)
_DIRECTIVE = re.compile(rb"[ \t]*#[ \t]*(\w*)" + REST_OF_DIRECTIVE)
TOKEN_START = re.compile(rb"[^\s\\]")
"""Matches a byte that is neither white space nor the backslash of a line continuation."""


def lex(content: bytes) -> list[NonCodeRange]:
    """Return the ranges of the comments and the string and character literals in `content`."""
    return [
        (start, end, LexicalContext.COMMENTS if content[start] == ord("/") else LexicalContext.STRINGS)
        for start, end in map(re.Match.span, _TOKEN.finditer(normalize_lone_cr(content)))
    ]


def find_previous_token_end(content: bytes, offset: int) -> int:
    """Return the start of the white space and the line continuations that precede `offset`."""
    while offset and content[offset - 1] in b" \t\r\n\\":
        offset -= 1
    return offset


def find_directive_end(source: SourceFile, start: int) -> int:
    """Return the end of the directive whose `#` is at `start`. A comment in it may span lines."""
    content = source.lf_content
    end = start
    while line := _REST_OF_DIRECTIVE.match(content, end):
        end = line.end()
        comment = source.find_non_code_range(end) if content.find(b"/*", line.start(), end) >= 0 else None
        if comment is None:
            break
        end = comment[1]
    return end


def find_directive_at(source: SourceFile, offset: int) -> re.Match[bytes] | None:
    """Return the directive that contains `offset`, with its continuation lines. Group 1 is its keyword."""
    start = source.get_line_range(offset)[0]
    while source.lf_content.endswith((b"\\\n", b"\\\r\n"), 0, start):
        start = source.get_line_range(start - 1)[0]
    return _DIRECTIVE.match(source.masked_code, start)
