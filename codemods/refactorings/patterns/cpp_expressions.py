"""The precedence and the side effects of C++ expressions."""

from collections.abc import Collection

from codemods.refactorings.patterns.terms import HIGHEST_PRECEDENCE, LOWEST_PRECEDENCE
from codemods.syntax.cpp.expression_parser import ASSIGNMENT_PRECEDENCE, BINARY_PRECEDENCE
from codemods.syntax.cpp.keywords import BUILTIN_TYPES
from codemods.syntax.cpp.macros import parse_macro_arguments
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.tokens import is_macro_style

_UNARY_PRECEDENCE = max(BINARY_PRECEDENCE.values()) + 1
_ASSIGNMENT_LEVEL_KEYWORDS = ("throw", "co_yield")
_POSTFIX_KINDS = (NodeKind.CALL, NodeKind.MEMBER, NodeKind.SUBSCRIPT, NodeKind.POSTFIX)
_FULL_EXPRESSION_PARENTS = (NodeKind.PARENTHESIZED, NodeKind.EXPRESSION_STATEMENT, NodeKind.CONTROL, NodeKind.JUMP)
_SIDE_EFFECT_OPERATORS = ("++", "--", "delete", "throw", "co_await", "co_yield")
_PURE_CALLEES = BUILTIN_TYPES | {"sizeof", "alignof", "noexcept"}


def get_precedence(node: Node) -> int:
    """Return the precedence of the outermost operator of `node`."""
    if node.kind is NodeKind.BINARY:
        return BINARY_PRECEDENCE.get(node.text, ASSIGNMENT_PRECEDENCE)
    if node.kind in (NodeKind.CONDITIONAL, NodeKind.ERROR) or node.text in _ASSIGNMENT_LEVEL_KEYWORDS:
        return ASSIGNMENT_PRECEDENCE
    is_c_style_cast = node.kind is NodeKind.CAST and not node.text
    return _UNARY_PRECEDENCE if is_c_style_cast or node.kind in (NodeKind.UNARY, NodeKind.NEW) else HIGHEST_PRECEDENCE


def get_required_precedence(node: Node) -> int:
    """Return the precedence that the operator around `node` demands of that operand."""
    parent = node.parent
    if parent is None or parent.kind in _FULL_EXPRESSION_PARENTS:
        return LOWEST_PRECEDENCE
    is_first = parent.start == node.start
    if parent.kind is NodeKind.BINARY:
        precedence = get_precedence(parent)
        is_right_associative = precedence == ASSIGNMENT_PRECEDENCE
        return precedence if is_first != is_right_associative else precedence + 1
    if parent.kind is NodeKind.CONDITIONAL and is_first:
        return ASSIGNMENT_PRECEDENCE + 1
    if parent.kind in (NodeKind.UNARY, NodeKind.CAST):
        return get_precedence(parent)
    if parent.kind in (NodeKind.SPECIFIERS, NodeKind.TEMPLATE_ARGUMENTS):
        # A `>` or a `>>` would end the template arguments.
        return BINARY_PRECEDENCE["+"]
    return HIGHEST_PRECEDENCE if parent.kind in _POSTFIX_KINDS and is_first else ASSIGNMENT_PRECEDENCE


def would_split_macro_argument(expression: Node, slot: Node, code: bytes) -> bool:
    """Return whether `slot` makes `expression` a macro's argument, which its comma, as in `f<a, b>()`, would split."""
    if code.find(b",", expression.start, expression.end) < 0:
        return False
    is_type = (
        expression.kind in (NodeKind.TYPE_ID, NodeKind.SPECIFIERS) or expression.parent_kind is NodeKind.SPECIFIERS
    )
    if is_type or not _is_in_macro_argument(slot) or _is_in_macro_argument(expression):
        return False
    return len(parse_macro_arguments(b"(%s)" % code[expression.start : expression.end], 0)) > 1


def _is_in_macro_argument(node: Node) -> bool:
    """Return whether the innermost parentheses around `node` are those of a call in the style of a macro."""
    groups = (
        ancestor for ancestor in node.iter_ancestors() if ancestor.kind in (NodeKind.ARGUMENTS, NodeKind.PARENTHESIZED)
    )
    group = next(groups, None)
    if group is None or group.parent is None or group.parent.kind is not NodeKind.CALL:
        return False
    callee = group.parent.children[0]
    return callee.kind is NodeKind.NAME and is_macro_style(callee.children[-1].text)


def has_side_effects(expression: Node, macro_parameters: Collection[str]) -> bool:
    """Return whether `expression` has a call, an allocation, an assignment or one of `macro_parameters`."""
    nodes = expression.enclosing_block.tree.iter_nodes(expression)
    return any(_is_side_effect(node) or node.text in macro_parameters for node in nodes)


def _is_side_effect(node: Node) -> bool:
    if node.kind is NodeKind.CALL:
        return node.children[0].text not in _PURE_CALLEES
    if node.kind is NodeKind.BINARY:
        return get_precedence(node) == ASSIGNMENT_PRECEDENCE
    return node.kind in (NodeKind.NEW, NodeKind.CONSTRUCTION, NodeKind.ERROR) or node.text in _SIDE_EFFECT_OPERATORS
