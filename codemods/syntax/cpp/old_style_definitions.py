"""K&R function definitions, whose parameter declarations end with semicolons before the body."""

import re
from bisect import bisect_right

from codemods.syntax.cpp.blocks import Block

_SEMICOLON_BEFORE_BODY = re.compile(rb";\s*+\{")


def merge_old_style_heads(code: bytes, root: Block, boundaries: list[int]) -> list[int]:
    """Return the chunk `boundaries` of a C file, without those that would separate a K&R head from its body."""
    body_starts = {match.end() - 1 for match in _SEMICOLON_BEFORE_BODY.finditer(code)}
    removed_boundaries: set[int] = set()
    previous_end = root.body_start
    for block in (item for item in root.items if isinstance(item, Block)):
        if block.start in body_starts:
            first_index, end_index = bisect_right(boundaries, previous_end), bisect_right(boundaries, block.start)
            removed_boundaries.update(boundaries[first_index:end_index])
        previous_end = block.end
    return [boundary for boundary in boundaries if boundary not in removed_boundaries]
