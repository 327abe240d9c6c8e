"""Finds a statement by the braces around it, so that the heads of its function and its class need no parsing."""

import re
from bisect import bisect_right

from codemods.syntax.cpp.blocks import Block, find_chunk_boundaries
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.syntax_tree import SyntaxTree

# The text before the brace of a class can end with `)` too, as in `struct A : decltype(b) {`.
_COMPOUND_HEAD_ENDS = (b")", b" else", b" const", b" override", b" do", b" try")
_TYPE_HEAD = re.compile(rb"\b(?:class|struct|union|enum|namespace)\b[^;{}]*+\Z")
_MAX_HEAD_BYTES = 200


class StatementFinder:
    def __init__(self, tree: SyntaxTree) -> None:
        self._tree = tree
        self._compounds: dict[Block, BlockNode | None] = {}
        self._boundaries: dict[Block, list[int]] = {}

    def find_statement_range(self, offset: int) -> tuple[int, int]:
        """Return a range that contains the statement at `offset`, without parsing."""
        if directive := self._tree.find_directive(offset):
            return directive.start, directive.end
        block = self._find_block(offset)
        if block not in self._boundaries:
            self._boundaries[block] = find_chunk_boundaries(self._tree.code, block)
        boundaries = self._boundaries[block]
        index = bisect_right(boundaries, offset)
        return boundaries[index - 1], boundaries[min(index, len(boundaries) - 1)]

    def find_node(self, offset: int) -> Node | None:
        """Return the innermost node at `offset`, whose ancestors end at its block, or None if that is no compound."""
        block = self._find_block(offset)
        if block not in self._compounds:
            self._compounds[block] = (
                BlockNode(NodeKind.COMPOUND, block, self._tree) if self._is_compound(block) else None
            )
        compound = self._compounds[block]
        return compound and self._tree.find_node(offset, compound)

    def _find_block(self, offset: int) -> Block:
        block = self._tree.root.block
        while nested_block := block.find_nested_block(offset):
            block = nested_block
        return block

    def _is_compound(self, block: Block) -> bool:
        code = self._tree.code
        head_end = find_previous_token_end(code, block.start)
        if not code.endswith(_COMPOUND_HEAD_ENDS, 0, head_end) or code.find(b";", block.start, block.end) < 0:
            return False
        head_start = max(code.rfind(b";", 0, head_end), head_end - _MAX_HEAD_BYTES, 0)
        return not _TYPE_HEAD.search(code, head_start, head_end)
