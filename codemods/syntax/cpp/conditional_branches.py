"""The code of a chunk without its directives, with every `#if` branch or with one branch of each conditional."""

from collections.abc import Sequence

from codemods.syntax.cpp.blocks import Block, Directive

Segment = tuple[int, int] | Block
"""A range of code between blocks and directives, or a block."""
_Branch = list[Segment]


def select_branches(
    items: Sequence[Block | Directive], start: int, end: int, offset: int | None
) -> tuple[Segment, ...]:
    """Return the segments from `start` to `end`, between which are `items`.

    With `offset`, a conditional contributes only the branch that contains it, or else its last branch.
    """
    # The chunk may start inside a conditional, so the outermost level has branches too.
    conditionals: list[list[_Branch]] = [[[]]]
    for item in items:
        conditionals[-1][-1].append((start, item.start))
        start = item.end
        if isinstance(item, Block):
            conditionals[-1][-1].append(item)
        elif offset is not None:
            _apply_directive(conditionals, item.keyword, offset)
    conditionals[-1][-1].append((start, end))
    while len(conditionals) > 1:
        _apply_directive(conditionals, b"endif", offset or 0)
    return tuple(_select_branch(conditionals[0], offset or 0))


def _apply_directive(conditionals: list[list[_Branch]], keyword: bytes, offset: int) -> None:
    if keyword.startswith(b"if"):
        conditionals.append([[]])
    elif keyword.startswith(b"el"):
        conditionals[-1].append([])
    elif keyword == b"endif":
        branch = _select_branch(conditionals.pop(), offset)
        if conditionals:
            conditionals[-1][-1] += branch
        else:
            conditionals.append([branch])


def _select_branch(branches: list[_Branch], offset: int) -> _Branch:
    for branch in branches[:-1]:
        for segment in branch:
            start, end = (segment.start, segment.end) if isinstance(segment, Block) else segment
            if start <= offset < end:
                return branch
    return branches[-1]


def has_balanced_conditionals(directives: Sequence[Directive]) -> bool:
    """Return whether the consecutive `directives` have the whole of each conditional of which they have a part."""
    depth = 0
    for directive in directives:
        if directive.keyword.startswith((b"el", b"endif")) and not depth:
            return False
        if directive.keyword.startswith(b"if"):
            depth += 1
        elif directive.keyword == b"endif":
            depth -= 1
    return depth == 0
