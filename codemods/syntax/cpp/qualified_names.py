"""Qualified names as values, and as they are written in text that is not parsed: comments, strings and documents."""

from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.syntax.cpp.keywords import KEYWORDS
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward

QualifiedName = tuple[str, ...]
"""The components of a name, outermost scope first."""


class WrittenName(NamedTuple):
    parts: QualifiedName
    is_global: bool = False
    start: int = 0
    """The offset of the first component, or of the leading `::`."""

    @property
    def is_qualified(self) -> bool:
        """Whether the name contains `::`."""
        return self.is_global or len(self.parts) > 1


def split_qualified_name(text: str) -> QualifiedName:
    """Return the components of `text`, without whitespace or a leading `::`."""
    return tuple(filter(None, map(str.strip, text.split("::"))))


def format_qualified_name(name: QualifiedName) -> str:
    """Return `name` as C++ source text."""
    return "::".join(name)


def read_name_ending_at(text: bytes, start: int, unqualified_name: str) -> WrittenName:
    """Return `unqualified_name`, which is at `start`, with the qualifiers that precede it without white space."""
    parts = [unqualified_name]
    while text.endswith(b"::", 0, start):
        qualifier_end = _skip_template_arguments(text, start - 2)
        qualifier_start = scan_backward(text, qualifier_end, IDENTIFIER_BYTES)
        qualifier = decode(text[qualifier_start:qualifier_end])
        if not qualifier or qualifier[0].isdigit() or qualifier in KEYWORDS:
            return WrittenName(tuple(reversed(parts)), is_global=True, start=start - 2)
        parts.append(qualifier)
        start = qualifier_start
    return WrittenName(tuple(reversed(parts)), start=start)


def _skip_template_arguments(text: bytes, end: int) -> int:
    """Return the offset of the `<` that matches a `>` before `end` on the same line, or else `end`."""
    depth = 0
    for offset in range(end - 1, -1, -1):
        if text[offset] == ord(">"):
            depth += 1
        elif depth == 0 or text[offset] in b"\n;":
            break
        elif text[offset] == ord("<"):
            depth -= 1
            if depth == 0:
                return offset
    return end
