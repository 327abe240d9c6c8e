"""The syntax tree of a C++ file, a macro's body or a macro's expansion. A statement is parsed when it is needed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_NESTING
from codemods.base.recursion import raise_recursion_limit
from codemods.syntax.cpp.blocks import Block, BlockBuilder, BraceEffect, Directive, NestingError, find_chunk_boundaries
from codemods.syntax.cpp.conditional_branches import Segment, select_branches
from codemods.syntax.cpp.lexer import find_directive_end
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.old_style_definitions import merge_old_style_heads
from codemods.syntax.cpp.parser import Parser
from codemods.syntax.cpp.parser_base import BacktrackingLimitError
from codemods.syntax.cpp.tokens import Tokens
from codemods.syntax.source_file import SourceFile, cache_per_file

BraceMacros = Mapping[bytes, BraceEffect]
_get_start = attrgetter("start")


class SyntaxTree:
    def __init__(
        self,
        source: SourceFile,
        brace_macros: BraceMacros,
        context: Node | None = None,
        grammar: NodeKind = NodeKind.NAMESPACE_BODY,
        macro_code: tuple[bytes, int, int] | None = None,
    ) -> None:
        """Match the braces of `source`, or of `macro_code`: masked code and a range in it.

        `context` is the node at which the code is included, defined or expanded.
        """
        raise_recursion_limit()
        self.source = source
        self.is_file = macro_code is None
        self.code, start, end = macro_code or (source.masked_code, 0, len(source.content))
        builder = BlockBuilder(self.code, start, end)
        try:
            builder.add_blocks(brace_macros, self._find_directive_end if self.is_file else None)
        except NestingError as error:
            raise self._create_nesting_error(error) from None
        self.directives = builder.directives
        self.is_balanced = builder.is_balanced
        self.unclosed_blocks = builder.open_blocks[1:]
        self.root = BlockNode(NodeKind.FRAGMENT, builder.root, self, grammar)
        self.root.parent = context
        self.analyses: dict[object, Any] = {}
        """Results of semantic queries about the nodes, which live as long as the tree."""
        self._boundaries: dict[BlockNode, list[int]] = {}
        self._chunks: dict[tuple[BlockNode, object], tuple[list[Node], bool]] = {}

    def _find_directive_end(self, start: int) -> int:
        return find_directive_end(self.source, start)

    def _create_nesting_error(self, error: NestingError) -> CodemodsError:
        line = f":{self.source.get_line_number(error.offset)}" if self.code is self.source.masked_code else ""
        limit = f"braces or brackets nest deeper than the limit of {MAX_NESTING}"
        return CodemodsError(f"{self.source.path}{line}: {limit}. List the file under `exclude`.")

    def find_directive(self, offset: int) -> Directive | None:
        """Return the directive that contains `offset`."""
        index = bisect_right(self.directives, offset, key=_get_start) - 1
        return self.directives[index] if index >= 0 and offset < self.directives[index].end else None

    def list_directives(self, start: int, end: int) -> list[Directive]:
        """Return the directives that start from `start` to `end`."""
        directives = self.directives
        return directives[bisect_left(directives, start, key=_get_start) : bisect_left(directives, end, key=_get_start)]

    def find_node(self, offset: int, ancestor: Node | None = None) -> Node:
        """Return the innermost node that contains `offset`. The search starts at `ancestor`, or at the root."""
        node = ancestor or self.root
        while True:
            children = self._parse_chunk_at(node, offset) if isinstance(node, BlockNode) else node.children
            index = bisect_right(children, offset, key=_get_start) - 1
            if index < 0 or offset >= children[index].end:
                return node
            node = children[index]

    def find_block_node(self, block: Block) -> BlockNode | None:
        """Return the node of `block`, or None if the parser skipped it."""
        node = self.find_node(block.start)
        block_nodes = (ancestor for ancestor in (node, *node.iter_ancestors()) if isinstance(ancestor, BlockNode))
        return next((block_node for block_node in block_nodes if block_node.block is block), None)

    def iter_statements(self, block_node: BlockNode) -> Iterator[Node]:
        """Yield the statements or elements of `block_node`, in every `#if` branch."""
        for start, end in pairwise(self._get_boundaries(block_node)):
            branch_starts = [item.end for item in _slice_items(block_node.block, start, end) if _starts_branch(item)]
            chunks = [self._parse_chunk_at(block_node, offset) for offset in (start, *branch_starts)]
            yield from dict.fromkeys(statement for chunk in chunks for statement in chunk)

    def iter_nodes(self, ancestor: Node | None = None) -> Iterator[Node]:
        """Yield `ancestor`, or the root, and all nodes in it. This parses every nested block."""
        pending = [ancestor or self.root]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(list(self.iter_statements(node)) if isinstance(node, BlockNode) else node.children)

    def _get_boundaries(self, block_node: BlockNode) -> list[int]:
        if block_node not in self._boundaries:
            block = block_node.block
            is_list = block_node.grammar in (NodeKind.BRACED_LIST, NodeKind.ENUM_BODY)
            boundaries = [block.body_start, block.body_end] if is_list else find_chunk_boundaries(self.code, block)
            if self.is_file and block_node is self.root and self.source.path.endswith(".c"):
                boundaries = merge_old_style_heads(self.code, block, boundaries)
            self._boundaries[block_node] = boundaries
        return self._boundaries[block_node]

    def _parse_chunk_at(self, block_node: BlockNode, offset: int) -> list[Node]:
        """Return the statements of the chunk at `offset`: with all `#if` branches, or else with that of `offset`."""
        boundaries = self._get_boundaries(block_node)
        index = bisect_right(boundaries, offset) - 1
        if not 0 <= index < len(boundaries) - 1:
            return []
        start, end = boundaries[index : index + 2]
        if (block_node, start) not in self._chunks:
            items = _slice_items(block_node.block, start, end)
            statements, has_errors = self._parse_segments(block_node, select_branches(items, start, end, None))
            self._chunks[block_node, start] = statements, has_errors and any(map(_starts_branch, items))
        statements, needs_selection = self._chunks[block_node, start]
        if not needs_selection:
            return statements
        segments = select_branches(_slice_items(block_node.block, start, end), start, end, offset)
        if (block_node, segments) not in self._chunks:
            self._chunks[block_node, segments] = self._parse_segments(block_node, segments)
        return self._chunks[block_node, segments][0]

    def _parse_segments(self, block_node: BlockNode, segments: Sequence[Segment]) -> tuple[list[Node], bool]:
        """Return the statements in `segments`, and whether any attempt to parse them skipped tokens."""
        try:
            parser = Parser(Tokens(self.code, segments), block_node)
        except NestingError as error:
            raise self._create_nesting_error(error) from None
        try:
            statements = parser.parse_chunk()
        except (RecursionError, BacktrackingLimitError):
            parser.index = len(parser.texts) - 1
            statements = [parser.create_error(0)]
        for statement in statements:
            statement.parent = block_node
        return statements, parser.has_errors


def _slice_items(block: Block, start: int, end: int) -> list[Block | Directive]:
    items = block.items
    return items[bisect_left(items, start, key=_get_start) : bisect_left(items, end, key=_get_start)]


def _starts_branch(item: Block | Directive) -> bool:
    return isinstance(item, Directive) and item.keyword.startswith(b"el")


@cache_per_file
def get_syntax_tree(source: SourceFile) -> SyntaxTree:
    """Return the tree of `source` by itself, without the macros and the includers that other files have."""
    return SyntaxTree(source, {})
