"""The syntax of a namespace block: its head, its braces and its closing comment."""

import re

from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind

_CLOSER = re.compile(rb"\};?([ \t]*(?://[^\r\n]*|/\*[^\n]*?\*/))?")


def get_head(body: Node) -> Node:
    """Return the NAMESPACE node that has `body`."""
    assert body.parent
    return body.parent


def count_components(body: BlockNode) -> int:
    """Return the number of components in the name that opens `body`."""
    name = get_head(body).find_child(NodeKind.NAME)
    return len(name.children) if name else 0


def has_written_braces(body: BlockNode) -> bool:
    """Return whether `body` is a namespace or linkage block that braces, and not macros, open and close."""
    is_closed = body.block.body_end < body.end
    return body.kind is NodeKind.NAMESPACE_BODY and body.tree.is_file and is_closed and not body.block.opening_effect


def is_first_in_block(body: BlockNode, start: int) -> bool:
    """Return whether only white space precedes `start` in `body`."""
    return not body.tree.source.content[body.start + 1 : start].strip()


def is_last_in_block(body: BlockNode, end: int) -> bool:
    """Return whether only white space follows `end` in `body`."""
    return not body.tree.source.content[end : body.block.body_end].strip()


def match_closer(body: BlockNode) -> re.Match[bytes]:
    """Return the match of the closing brace of `body`. Group 1 is the comment that follows it."""
    closer = _CLOSER.match(body.tree.source.content, body.block.body_end)
    assert closer
    return closer
