"""The parentheses of C++ code that a replacement may make redundant."""

from collections.abc import Sequence

from codemods.refactorings.patterns.cpp_expressions import get_precedence, get_required_precedence
from codemods.syntax.cpp.expression_parser import ASSIGNMENT_PRECEDENCE
from codemods.syntax.cpp.nodes import Node, NodeKind

# `-Wparentheses` reports another binary operator in an operand of these.
_WARNING_OPERATORS = ("||", "|", "^", "&", "<<", ">>")


def is_grouping(node: Node) -> bool:
    """Return whether `node` is parentheses around one expression, which are not part of a cast's syntax."""
    if node.kind is not NodeKind.PARENTHESIZED or len(node.children) != 1:
        return False
    parent = node.parent
    is_cast_syntax = parent is not None and parent.kind is NodeKind.CAST and (parent.text or parent.start == node.start)
    return not is_cast_syntax and node.children[0].kind not in (NodeKind.COMPOUND, NodeKind.TYPE_ID, NodeKind.ERROR)


def should_unwrap_capture(capture: Node, slots: Sequence[Node], *, is_in_macro: bool) -> bool:
    """Return whether to drop the parentheses of `capture`, so that each of `slots` gets them only if it needs them."""
    old_requirement = get_required_precedence(capture)
    if not (slots and is_grouping(capture)) or old_requirement <= ASSIGNMENT_PRECEDENCE:
        return False
    if all(slot.parent_kind is NodeKind.PARENTHESIZED for slot in slots):
        return True
    new_requirement = max(map(get_required_precedence, slots))
    was_needed = get_precedence(capture.children[0]) < old_requirement
    if new_requirement > old_requirement:
        return was_needed
    # The precedence of a macro's argument is unknown.
    if is_in_macro or any(slot.parent and slot.parent.text in _WARNING_OPERATORS for slot in slots):
        return False
    return new_requirement <= ASSIGNMENT_PRECEDENCE or (was_needed and new_requirement < old_requirement)
