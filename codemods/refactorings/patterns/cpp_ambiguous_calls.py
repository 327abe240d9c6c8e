"""Finds the calls that the parser, which has no symbol table, reads as declarations or types."""

import re

from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.parser import Parser
from codemods.syntax.cpp.tokens import Tokens

_BRACE_OR_DIRECTIVE = re.compile(rb"[{#]")
_SIGNATURE_TEMPLATE = re.compile(r"func|invo[ck]|callback|signal|result_of|task", re.IGNORECASE)
_CALL_START = re.compile(rb"[\s\\]*+\((?![*&][^()]*+\)\s*+[(\[])")
"""An opening parenthesis, other than that of a pointer to a function or an array."""
_AMBIGUOUS_KINDS = (NodeKind.DECLARATOR, NodeKind.PARAMETER, NodeKind.TYPE_ID)
_NON_EXPRESSION_KINDS = (NodeKind.TYPE_ID, NodeKind.PARAMETER, NodeKind.STATEMENTS, NodeKind.ERROR)


def reparse_macro_call(statement: Node) -> Node:
    """Return `statement`, as a call if the parser read a macro outside a function as the declaration of one."""
    if statement.kind is not NodeKind.DECLARATION or statement.children[0].children:
        return statement
    block, parts = statement.enclosing_block, statement.children[-1].children
    if [part.kind for part in parts] != [NodeKind.NAME, NodeKind.PARAMETERS]:
        return statement
    class_name = block.parent.find_child(NodeKind.NAME) if block.parent else None
    is_constructor = class_name is not None and class_name.children[-1].text == parts[0].children[-1].text
    return statement if is_constructor else _reparse_statement(statement, block) or statement


def _reparse_statement(node: Node, parent: Node) -> Node | None:
    """Return the text of `node` as an expression statement of `parent`, or None if it is not one."""
    block = node.enclosing_block
    if _BRACE_OR_DIRECTIVE.search(block.tree.code, node.start, node.end):
        return None
    tokens = Tokens(block.tree.code, [(node.start, node.end)])
    statement = Parser(tokens, BlockNode(NodeKind.COMPOUND, block.block, block.tree)).parse_chunk()[0]
    statement.parent = parent
    return statement if statement.kind is NodeKind.EXPRESSION_STATEMENT else None


def reparse_call(node: Node) -> Node | None:
    """Return the expression that `node` may be: `f(y)` in `Foo x(f(y));`, `A<1, f(y)>` and `MACRO(x) f(y);`."""
    if node.kind not in _AMBIGUOUS_KINDS or node.parent is None:
        return None
    if not (is_after_macro(node) or _is_unnamed_function_type(node)):
        return None
    statement = _reparse_statement(node, node.parent)
    if statement is None:
        return None
    expression = statement.children[0]
    if any(argument.kind in _NON_EXPRESSION_KINDS for argument in expression.children[-1].children):
        return None
    expression.parent = node.parent
    return expression


def is_after_macro(node: Node) -> bool:
    """Return whether `node` is the `f(y)` of a local `MACRO(x) f(y);`, which is a call unless the macro is a type."""
    declaration = node.parent
    if node.kind is not NodeKind.DECLARATOR or declaration is None or declaration.kind is not NodeKind.DECLARATION:
        return False
    specifiers = declaration.children[0].children
    if len(specifiers) != 1 or specifiers[0].kind is not NodeKind.ATTRIBUTE or specifiers[0].text:
        return False
    block = declaration.enclosing_block
    is_named = node.children[0].kind is NodeKind.NAME
    return is_named and block.grammar is NodeKind.COMPOUND and block.tree.code.startswith(b"(", node.children[0].end)


def _is_unnamed_function_type(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.kind not in (NodeKind.PARAMETERS, NodeKind.TEMPLATE_ARGUMENTS):
        return False
    if node.kind not in (NodeKind.PARAMETER, NodeKind.TYPE_ID) or node.children[-1].kind is not NodeKind.DECLARATOR:
        return False
    specifiers, declarator = node.children
    if [specifier.kind for specifier in specifiers.children] != [NodeKind.NAME]:
        return False
    if not _CALL_START.match(node.enclosing_block.tree.code, specifiers.end, declarator.end):
        return False
    template_name = parent.parent.text if parent.parent else ""
    return not _SIGNATURE_TEMPLATE.search(template_name)


def may_be_declaration(call: Node) -> bool:
    """Return whether the result `call` of `reparse_call` is as likely to be a declarator or a function type."""
    parent = call.parent
    if parent is None or call.kind is not NodeKind.CALL or call in parent.children:
        return False
    is_first_template_argument = parent.kind is NodeKind.TEMPLATE_ARGUMENTS and parent.children[0].start == call.start
    return is_first_template_argument or parent.kind is NodeKind.DECLARATION
