"""The tokens of one chunk of masked C++ code. A nested block is one token."""

import re
from collections.abc import Iterable
from enum import auto

from codemods.base.key_enum import KeyEnum
from codemods.base.limits import MAX_NESTING
from codemods.syntax.cpp.blocks import Block, NestingError
from codemods.syntax.cpp.keywords import KEYWORDS

BLOCK_TOKEN = "{}"
END_TOKEN = ""
# `>>` is two tokens, because it may close two template argument lists. `@` delimits the variables of a template file.
# A match includes the preceding white space, which is faster than failing at each byte of a masked comment.
_TOKEN = re.compile(
    rb"""
    [\s\\]*+ (?:
      ((?:u8|[LuU])?R?"[ \r\n]*+"\w*+ | (?<!\#)\#[ \t]*+\w++)
    | (\.?\d(?:[eEpP][+-]|['.\w])*+)
    | ([\w$@\x80-\xff]++(?:[\s\\]*+\#\#[\s\\]*+\w++)*+)
    | (<<< | <<= | <=> | ->\* | \.\.\. | :: | -> | \+\+ | -- | << | && | \|\| | \.\* | [-+*/%&|^!=<>]= | [^\s\\\#])
    | \# | \Z )
    """,
    re.VERBOSE,
)
_OPENERS = {")": "(", "]": "["}
_BRACKETS = frozenset("()[]<>;")
_LOOKAHEAD = 4


class TokenKind(KeyEnum):
    STRING = auto()
    """Also a character literal, and a stringified macro parameter."""
    NUMBER = auto()
    IDENTIFIER = auto()
    PUNCTUATION = auto()
    KEYWORD = auto()


_KIND_BY_GROUP = dict(enumerate(TokenKind, 1))
_KIND_BY_TEXT = dict.fromkeys(KEYWORDS, TokenKind.KEYWORD)


class Tokens:
    """Parallel lists, which end with enough `END_TOKEN`s that the parser need not check an index."""

    def __init__(self, code: bytes, segments: Iterable[tuple[int, int] | Block]) -> None:
        """`segments` are the ranges of `code` to tokenize, and the blocks between them."""
        self.texts: list[str] = []
        self.kinds: list[TokenKind] = []
        self.spans: list[tuple[int, int]] = []
        self.blocks: dict[int, Block] = {}
        for segment in segments:
            if isinstance(segment, Block):
                self.blocks[len(self.texts)] = segment
                self._append_punctuation(BLOCK_TOKEN, segment.start, segment.end)
                continue
            for match in _TOKEN.finditer(code, *segment):
                group = match.lastindex
                if group is None:
                    continue
                text = match[group].decode("utf-8", "surrogateescape")
                self.texts.append(text)
                self.kinds.append(_KIND_BY_TEXT.get(text) or _KIND_BY_GROUP[group])
                self.spans.append(match.span(group))
        self.closing_indexes: dict[int, int] = {}
        """The index of the `)` or `]` for the index of each matched `(` or `[`."""
        self.angle_indexes: set[int] = set()
        """The index of each `<` that a `>` follows within the same brackets."""
        self._match_brackets()
        end = self.spans[-1][1] if self.spans else 0
        for _ in range(_LOOKAHEAD):
            self._append_punctuation(END_TOKEN, end, end)

    def _append_punctuation(self, text: str, start: int, end: int) -> None:
        self.texts.append(text)
        self.kinds.append(TokenKind.PUNCTUATION)
        self.spans.append((start, end))

    def _match_brackets(self) -> None:
        open_indexes: list[int] = []
        pending_angles: list[list[int]] = [[]]
        for index, text in enumerate(self.texts):
            if text not in _BRACKETS:
                continue
            if text in ("(", "["):
                if len(open_indexes) >= MAX_NESTING:
                    raise NestingError(self.spans[index][0])
                open_indexes.append(index)
                pending_angles.append([])
            elif text == "<":
                pending_angles[-1].append(index)
            elif text == ">":
                self.angle_indexes.update(pending_angles[-1])
                pending_angles[-1].clear()
            elif text == ";":
                pending_angles[-1].clear()
            elif open_indexes and self.texts[open_indexes[-1]] == _OPENERS[text]:
                self.closing_indexes[open_indexes.pop()] = index
                pending_angles.pop()


def is_macro_style(identifier: str) -> bool:
    """Return whether `identifier` is spelled as macros and compiler extensions conventionally are."""
    return identifier.isupper() or identifier.startswith(("__", "@"))
