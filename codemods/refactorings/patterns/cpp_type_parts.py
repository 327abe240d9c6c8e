"""Gives each type one node. In the syntax tree, `const T&` is divided between the specifiers and a declarator."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from codemods.syntax.cpp.keywords import BUILTIN_TYPES
from codemods.syntax.cpp.nodes import Node, NodeKind

TYPED_KINDS = frozenset({NodeKind.DECLARATION, NodeKind.PARAMETER, NodeKind.TYPE_ID})
_QUALIFIERS = ("const", "volatile")
_NAMED_TYPE_KINDS = (NodeKind.NAME, NodeKind.CLASS, NodeKind.ENUM)


def create_synthetic_node(kind: NodeKind, parent: Node, children: Sequence[Node]) -> Node:
    """Return a part of `parent` that spans `children`. They keep their parent, since the tree is shared."""
    node = Node(kind, children[0].start, children[-1].end)
    node.children, node.parent = children, parent
    return node


def split_typed_node(node: Node) -> Sequence[Node]:
    """Return the specifiers such as `static`, the type, and the remaining declarators of `node`.

    A pointer or a reference is a synthetic TYPE_ID of the type that it refers to and the operator.
    """
    if len(node.children) < 2 or node.children[1].kind is not NodeKind.DECLARATOR:
        return node.children
    specifiers, declarator, *other_declarators = node.children
    if specifiers.kind is NodeKind.TYPE_ID:
        return node.children
    merged_specifiers = merge_builtin_types(specifiers)
    type_index = _find_type_index(merged_specifiers)
    if type_index is None:
        return [child for child in node.children if child.start < child.end]
    type_node = create_synthetic_node(NodeKind.SPECIFIERS, node, merged_specifiers[type_index:])
    operators = list(takewhile(_is_pointer_operator, declarator.children))
    for operator in operators:
        type_node = create_synthetic_node(NodeKind.TYPE_ID, node, [type_node, operator])
    parts = [*merged_specifiers[:type_index], type_node]
    if remaining_children := declarator.children[len(operators) :]:
        remainder = create_synthetic_node(NodeKind.DECLARATOR, node, remaining_children)
        if remaining_children[0].kind is NodeKind.DECLARATOR:
            # The parentheses of `int (*p)[2]` are outside the children.
            remainder.start = node.enclosing_block.tree.code.rindex(b"(", 0, remainder.start)
        remainder.end = declarator.end
        parts.append(remainder)
    return [*parts, *other_declarators]


def _is_pointer_operator(node: Node) -> bool:
    return node.kind is NodeKind.POINTER or (node.kind is NodeKind.KEYWORD and node.text in _QUALIFIERS)


def _find_type_index(specifiers: Sequence[Node]) -> int | None:
    """Return the index from which `specifiers` are one type with all its qualifiers, or None if there is none."""
    index, has_type = len(specifiers), False
    for specifier in reversed(specifiers):
        is_type = specifier.kind in _NAMED_TYPE_KINDS or specifier.text.partition(" ")[0] in BUILTIN_TYPES
        is_qualifier = specifier.text in (*_QUALIFIERS, "typename")
        if not is_qualifier and (has_type or not is_type):
            break
        index, has_type = index - 1, has_type or is_type
    has_detached_qualifier = any(specifier.text in _QUALIFIERS for specifier in specifiers[:index])
    return index if has_type and not has_detached_qualifier else None


def merge_builtin_types(specifiers: Node) -> Sequence[Node]:
    """Return the children of `specifiers`, with a type such as `unsigned int` as one keyword."""
    children: list[Node] = []
    for is_builtin, group in groupby(specifiers.children, lambda child: child.text in BUILTIN_TYPES):
        nodes = list(group)
        if is_builtin and len(nodes) > 1:
            keyword = Node(NodeKind.KEYWORD, nodes[0].start, nodes[-1].end, (), " ".join(node.text for node in nodes))
            keyword.parent = specifiers
            nodes = [keyword]
        children += nodes
    return children


def find_typed_name(node: Node) -> Node | None:
    """Return the type and the name of the variable or the parameter `node`, without its initializer, as a PARAMETER."""
    parts = split_typed_node(node)
    if node.kind is NodeKind.TYPE_ID or len(node.children) != 2 or len(parts) < 2 or parts[-2] is node.children[0]:
        return None
    name, *suffixes = parts[-1].children
    if name.kind is not NodeKind.NAME or any(suffix.kind is not NodeKind.INITIALIZER for suffix in suffixes):
        return None
    declarator = create_synthetic_node(NodeKind.DECLARATOR, node, [name])
    return create_synthetic_node(NodeKind.PARAMETER, node, [parts[-2], declarator])


def changes_adjacent_types(old: Node, new: Node) -> bool:
    """Return whether the type `new`, in the position of `old`, would be invalid or give the code other types."""
    parent = old.parent
    is_new_pointer = new.kind is NodeKind.TYPE_ID
    if parent is None:
        return False
    if parent.kind in (NodeKind.CALL, NodeKind.CONSTRUCTION, NodeKind.NAME):
        # `long(x)` and `T::x` need a type of one token.
        has_many_tokens = is_new_pointer or new.kind is NodeKind.SPECIFIERS or " " in new.text
        return parent.start == old.start and has_many_tokens and new.kind is not NodeKind.LITERAL
    is_old_pointer = old.kind is NodeKind.TYPE_ID
    if parent.kind is NodeKind.SPECIFIERS:
        # `const T` is a constant pointer, and `const U*` is not.
        if is_new_pointer and any(child.text in _QUALIFIERS and child.end < old.start for child in parent.children):
            return True
        parent = parent.parent or parent
    while parent.kind is not NodeKind.DECLARATION and parent.parent and parent.parent.kind in TYPED_KINDS:
        parent = parent.parent
    has_many_declarators = parent.kind is NodeKind.DECLARATION and len(parent.children) > 2
    return has_many_declarators and (is_old_pointer or is_new_pointer)
