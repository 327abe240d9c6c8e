"""The braces and directives of C++ code. They divide it into chunks, each of which is parsed only on demand."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import NamedTuple

from codemods.base.limits import MAX_NESTING

_CALL_ARGUMENTS = rb"(?:[ \t]*+\((?:[^()]|\([^()]*+\))*+\))?"
_DIRECTIVE_KEYWORD = re.compile(rb"#[ \t]*+(\w*+)([ \t]++0\s*+\Z)?")
_STATEMENT_END = re.compile(rb";(?!\s*+(?:else|while)\b)")
# A chunk may have several statements, so this has to match only where the brace certainly ends one.
_STARTS_NEXT_STATEMENT = re.compile(rb"[ \t\r]*+\n\s*+(?!(?:else|while|catch)\b)\w++(?!\s*+[;,\[=])")
_CONTINUES_EXPRESSION = re.compile(rb"\s*+(?:[.,]|->|<<)")


class NestingError(Exception):
    """Braces or brackets at `offset` nest deeper than `MAX_NESTING`."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


class BraceEffect(NamedTuple):
    """The unbalanced braces in the expansion of a macro."""

    closing_count: int
    opening_count: int
    opens_declarations: bool
    """Whether it opens a namespace, a class or a linkage specification, and not a compound statement."""


class Directive(NamedTuple):
    start: int
    end: int
    keyword: bytes


class Block:
    """A pair of braces. A brace that a macro produces has no width, and is adjacent to the macro call."""

    __slots__ = ("body_end", "body_start", "end", "includes", "items", "opening_effect", "start")

    def __init__(self, start: int, body_start: int, end: int, opening_effect: BraceEffect | None = None) -> None:
        self.start = start
        self.body_start = body_start
        self.body_end = end
        self.end = end
        self.opening_effect = opening_effect
        """The effect of the macro that opens the block, if one does."""
        self.items: list[Block | Directive] = []
        """The nested blocks and the directives, sorted by offset."""
        self.includes: list[Directive] = []
        """The `#include` directives among `items`."""

    def find_nested_block(self, offset: int) -> "Block | None":
        """Return the directly nested block that contains `offset`."""
        index = bisect_right(self.items, offset, key=attrgetter("start")) - 1
        item = self.items[index] if index >= 0 else None
        return item if isinstance(item, Block) and offset < item.end else None


class _Conditional(NamedTuple):
    open_blocks: list[Block]
    """The blocks that are open at the `#if`."""
    is_disabled: bool
    """Whether this is the first branch of an `#if 0`."""


class BlockBuilder:
    """Matches braces in every `#if` branch. Of alternative unbalanced braces, each counts once."""

    def __init__(self, code: bytes, start: int, end: int) -> None:
        self._code = code
        self.root = Block(start, start, end)
        self.directives: list[Directive] = []
        self.is_balanced = True
        self.open_blocks = [self.root]
        """The root, and the blocks that are still open, outermost first."""
        self._conditionals: list[_Conditional] = []
        self._ignored_closing_count = 0

    def add_blocks(
        self, brace_macros: Mapping[bytes, BraceEffect], find_directive_end: Callable[[int], int] | None
    ) -> None:
        """Fill `root`. Without `find_directive_end`, the code is from a macro, where `#` is an operator."""
        pattern = rb"[{}#]" if find_directive_end else rb"[{}]"
        if brace_macros:
            pattern += rb"|\b(%s)\b%s" % (b"|".join(brace_macros), _CALL_ARGUMENTS)
        search, offset = re.compile(pattern).search, self.root.start
        while match := search(self._code, offset, self.root.end):
            start, offset = match.span()
            if match[0] == b"{":
                self._open_block(Block(start, offset, self.root.end))
            elif match[0] == b"}":
                self._close_block(start, offset)
            elif find_directive_end and match[0] == b"#":
                offset = find_directive_end(start)
                self._add_directive(start, offset)
            else:
                self._apply_effect(brace_macros[match[1]], start, offset)
        self.is_balanced &= len(self.open_blocks) == 1

    def _open_block(self, block: Block) -> None:
        if len(self.open_blocks) > MAX_NESTING:
            raise NestingError(block.start)
        self.open_blocks[-1].items.append(block)
        self.open_blocks.append(block)

    def _close_block(self, start: int, end: int) -> None:
        if self._ignored_closing_count and self._is_at_conditional_depth():
            self._ignored_closing_count -= 1
            # An earlier branch has closed this block. As a null directive, the brace produces no token.
            self.open_blocks[-1].items.append(Directive(start, end, b""))
        elif len(self.open_blocks) > 1:
            block = self.open_blocks.pop()
            block.body_end, block.end = start, end
        else:
            self.is_balanced = False

    def _is_at_conditional_depth(self) -> bool:
        return bool(self._conditionals) and self.open_blocks[-1] in self._conditionals[-1].open_blocks

    def _apply_effect(self, effect: BraceEffect, start: int, end: int) -> None:
        for _ in range(effect.closing_count):
            self._close_block(start, start)
        for _ in range(effect.opening_count):
            self._open_block(Block(end, end, self.root.end, effect))

    def _add_directive(self, start: int, end: int) -> None:
        head = _DIRECTIVE_KEYWORD.match(self._code, start, end)
        assert head
        keyword = head[1]
        if keyword.startswith(b"if"):
            self._conditionals.append(_Conditional(list(self.open_blocks), is_disabled=bool(head[2])))
        elif keyword.startswith(b"el") and self._conditionals:
            self._end_branch(start)
            self._conditionals[-1] = self._conditionals[-1]._replace(is_disabled=False)
        elif keyword == b"endif" and self._conditionals:
            if self._conditionals[-1].is_disabled:
                self._end_branch(start)
            self._conditionals.pop()
            self._ignored_closing_count = 0
        directive = Directive(start, end, keyword)
        self.directives.append(directive)
        self.open_blocks[-1].items.append(directive)
        if keyword.startswith((b"include", b"import")):
            self.open_blocks[-1].includes.append(directive)

    def _end_branch(self, offset: int) -> None:
        """Close the blocks that the branch opened. Those that it closed stay closed, so the next branch must not."""
        initial_blocks = self._conditionals[-1].open_blocks
        while self.open_blocks[-1] not in initial_blocks:
            block = self.open_blocks.pop()
            block.body_end = block.end = offset
        self._ignored_closing_count = len(initial_blocks) - len(self.open_blocks)
        if self._ignored_closing_count:
            self._insert_conditional_start(initial_blocks[len(self.open_blocks)])

    def _insert_conditional_start(self, closed_block: Block) -> None:
        """Insert an empty `#if` after `closed_block`, which has the real one, so that its parent has every branch."""
        items, directive = self.open_blocks[-1].items, Directive(closed_block.end, closed_block.end, b"if")
        index = bisect_right(items, closed_block.start, key=attrgetter("start"))
        if items[index : index + 1] != [directive]:
            items.insert(index, directive)


class _ConditionalStart(NamedTuple):
    """The state of `find_chunk_boundaries` at an `#if`."""

    boundary_count: int
    parenthesis_depth: int


def find_chunk_boundaries(code: bytes, block: Block) -> list[int]:
    """Return the offsets in the body of `block` at which a statement certainly starts, and then the body's end."""
    boundaries, offset, depth = [block.body_start], block.body_start, 0
    conditionals: list[_ConditionalStart] = []
    for item in (*block.items, Directive(block.body_end, block.body_end, b"")):
        for semicolon in _STATEMENT_END.finditer(code, offset, item.start):
            end = semicolon.end()
            depth = max(0, depth + code.count(b"(", offset, end) - code.count(b")", offset, end))
            offset = end
            if not depth:
                boundaries.append(end)
        depth = max(0, depth + code.count(b"(", offset, item.start) - code.count(b")", offset, item.start))
        offset = item.end
        if isinstance(item, Block):
            if not depth and _STARTS_NEXT_STATEMENT.match(code, offset, block.body_end):
                boundaries.append(offset)
        elif item.keyword.startswith(b"if"):
            conditionals.append(_ConditionalStart(len(boundaries), depth))
        elif conditionals and item.keyword == b"endif":
            conditionals.pop()
        elif conditionals and item.keyword.startswith(b"el"):
            boundary_count, depth = conditionals[-1]
            if depth or _CONTINUES_EXPRESSION.match(code, offset):
                # This branch continues the statement at the `#if`, although the previous branch ended it.
                del boundaries[boundary_count:]
    return [*boundaries, block.body_end]
