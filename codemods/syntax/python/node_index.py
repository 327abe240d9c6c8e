"""Find the `ast` nodes at a byte offset."""

import ast
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

_Child = tuple[int, int, tuple[ast.AST, ...]]
"""The start and end of a child, and the child after its parents that have no position, such as `arguments`."""

_get_start = itemgetter(0)


class NodeIndex:
    """The children of a node are sorted when a lookup first enters it, so each further lookup only bisects them."""

    def __init__(self, root: ast.Module, line_starts: list[int]) -> None:
        self.root = root
        self._line_starts = line_starts
        self._children: dict[ast.AST, list[_Child]] = {}

    def get_range(self, node: Any) -> tuple[int, int]:
        """Return the byte range of `node`, which has a position. That of a definition excludes its decorators."""
        line_starts = self._line_starts
        return line_starts[node.lineno - 1] + node.col_offset, line_starts[node.end_lineno - 1] + node.end_col_offset

    def set_range(self, node: Any, start: int, end: int) -> None:
        """Give `node` the position of the byte range from `start` to `end`."""
        node.lineno, node.end_lineno = bisect_right(self._line_starts, start), bisect_right(self._line_starts, end)
        node.col_offset = start - self._line_starts[node.lineno - 1]
        node.end_col_offset = end - self._line_starts[node.end_lineno - 1]

    def copy_ranges(self, subtree: ast.AST, origin: "NodeIndex") -> None:
        """Give each node of `subtree` the position of the byte range that it has in `origin`, whose lines differ."""
        for node in ast.walk(subtree):
            if hasattr(node, "lineno"):
                self.set_range(node, *origin.get_range(node))

    def find_enclosing_nodes(self, offset: int) -> list[ast.AST]:
        """Return the nodes that contain `offset`, from the module to the innermost."""
        nodes: list[ast.AST] = [self.root]
        search_key = (offset + 1,)
        while True:
            children = self._children.get(nodes[-1])
            if children is None:
                children = self._children[nodes[-1]] = sorted(self._list_children(nodes[-1], ()), key=_get_start)
            index = bisect_right(children, search_key)
            if index == 0:
                return nodes
            _, end, path = children[index - 1]
            if offset >= end:
                return nodes
            nodes += path

    def _list_children(self, node: ast.AST, parents: tuple[ast.AST, ...]) -> list[_Child]:
        children: list[_Child] = []
        for field in node._fields:
            value: Any = getattr(node, field, None)
            for child in value if isinstance(value, list) else [value]:
                if hasattr(child, "end_lineno"):
                    start, end = self.get_range(child)
                    if decorators := getattr(child, "decorator_list", None):
                        start = self._line_starts[decorators[0].lineno - 1]
                    children.append((start, end, (*parents, child)))
                elif isinstance(child, ast.AST) and child._fields:
                    children += self._list_children(child, (*parents, child))
        return children


def find_innermost_statement(nodes: Sequence[ast.AST]) -> ast.AST:
    """Return the last statement among `nodes`, or the first node if there is none."""
    return next((node for node in reversed(nodes) if isinstance(node, ast.stmt)), nodes[0])
