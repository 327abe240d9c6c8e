"""What the preprocessor and the spacing of declarators demand of the pieces of a replacement."""

import re
from collections.abc import Sequence
from itertools import pairwise

from codemods.base.text import TextRange
from codemods.refactorings.patterns.replacement import Piece
from codemods.syntax.cpp.blocks import Directive
from codemods.syntax.cpp.conditional_branches import has_balanced_conditionals
from codemods.syntax.cpp.nodes import Node

_OPERATOR_BEFORE_NAME = re.compile(rb"[*&]\w")


def space_declarators(pieces: list[Piece], code: bytes, match: Node) -> list[Piece]:
    """Return `pieces` with the spaces that suit code in the style of `T *name`, whose type ends at the name."""
    spaced_pieces = list(pieces)
    for index, (previous, piece) in enumerate(pairwise(pieces), 1):
        if piece == b" " and isinstance(previous, TextRange) and _OPERATOR_BEFORE_NAME.match(code, previous.end - 1):
            spaced_pieces[index] = b""
    last_piece = pieces[-1]
    ends_with_operator = isinstance(last_piece, bytes) and last_piece.endswith((b"*", b"&"))
    if _OPERATOR_BEFORE_NAME.match(code, match.end - 1) and not ends_with_operator:
        spaced_pieces.append(b" ")
    return spaced_pieces


def preserves_directives(pieces: Sequence[Piece], directives: Sequence[Directive]) -> bool:
    """Return whether each of `directives` is in a capture that `pieces` have, together with its whole conditional."""
    preserved = set()
    for piece in pieces:
        if isinstance(piece, TextRange):
            contained = [directive for directive in directives if piece.start <= directive.start < piece.end]
            if not has_balanced_conditionals(contained):
                return False
            preserved.update(contained)
    return len(preserved) == len(directives)
