"""From C++ nodes to terms. Code that the parser may read in several ways gets the same term for each."""

import re
from collections.abc import Hashable, Sequence

from codemods.refactorings.patterns.cpp_ambiguous_calls import reparse_call
from codemods.refactorings.patterns.cpp_type_parts import TYPED_KINDS, merge_builtin_types, split_typed_node
from codemods.refactorings.patterns.replacement import LAYOUT_BYTES
from codemods.refactorings.patterns.terms import Term, TermRole
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.cpp.macros import VARIADIC_PARAMETER
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind

STATEMENT_KINDS = frozenset(
    {
        NodeKind.EXPRESSION_STATEMENT,
        NodeKind.MACRO_STATEMENT,
        NodeKind.DECLARATION,
        NodeKind.CONTROL,
        NodeKind.JUMP,
        NodeKind.ALIAS,
        NodeKind.USING_DECLARATION,
        NodeKind.USING_DIRECTIVE,
    }
)
_LIST_KINDS = frozenset(
    {
        NodeKind.ARGUMENTS,
        NodeKind.TEMPLATE_ARGUMENTS,
        NodeKind.PARAMETERS,
        NodeKind.BRACED_LIST,
        NodeKind.COMPOUND,
        NodeKind.FRAGMENT,
        NodeKind.CLASS_BODY,
        NodeKind.CAPTURES,
    }
)
# These have no token that their kind, their text and their children do not imply.
_FULLY_DESCRIBED_KINDS = _LIST_KINDS | {
    NodeKind.CALL,
    NodeKind.BINARY,
    NodeKind.MEMBER,
    NodeKind.KEYWORD,
    NodeKind.NAMESPACE_BODY,
    NodeKind.ENUM_BODY,
}
_WRAPPER_KINDS = frozenset({NodeKind.TYPE_ID, NodeKind.SPECIFIERS, NodeKind.PARAMETER})
_DECLARING_KINDS = frozenset(
    {NodeKind.DECLARATOR, NodeKind.DESIGNATED, NodeKind.ENUMERATOR, NodeKind.NAMESPACE, NodeKind.MEMBER_INITIALIZER}
)
_COMPOUND_LITERAL_LABEL = "compound literal"
VARIADIC_NAME = VARIADIC_PARAMETER.decode()
_ELSE_IF = re.compile(rb"else[\s\\]++(if)\b")


def create_term(node: Node, code: bytes, content: bytes) -> Term:
    """Return the term of `node`. `code` is the masked `content`."""
    node = unwrap_node(node)
    kind = node.kind
    if kind is NodeKind.NAME:
        return _create_name_term(node, code)
    label: Hashable
    if kind is NodeKind.LITERAL or kind is NodeKind.ERROR:
        label = kind, content[node.start : node.end]
    elif kind in TYPED_KINDS:
        label = kind, code.endswith(b";", 0, node.end)
    elif kind is NodeKind.CAST and node.children[-1].kind is NodeKind.BRACED_LIST:
        label = _COMPOUND_LITERAL_LABEL
    elif kind in _FULLY_DESCRIBED_KINDS:
        label = kind, node.text
    else:
        label = kind, node.text, _list_own_tokens(node, code)
    # As a list, the declarator `$NAME` is its name alone, and does not capture `*p` or `a = 1`.
    if kind in _LIST_KINDS or kind is NodeKind.DECLARATOR:
        return Term(label, node.start, node.end, node, TermRole.LIST)
    return Term(label, node.start, node.end, node, TermRole.STATEMENT if kind in STATEMENT_KINDS else TermRole.OTHER)


def unwrap_node(node: Node) -> Node:
    """Return the name, the keyword or the call that is all of the type `node`, or else `node`."""
    while node.kind in _WRAPPER_KINDS:
        if call := reparse_call(node):
            return call
        children = list_child_nodes(node, b"")
        if len(children) != 1 or (children[0].start, children[0].end) != (node.start, node.end):
            break
        node = children[0]
    return node


def list_child_nodes(node: Node, code: bytes) -> Sequence[Node]:
    """Return the children of the term of `node`. Some are synthetic, so that a metavariable can capture them."""
    if isinstance(node, BlockNode):
        return list(node.tree.iter_statements(node))
    if node.kind is NodeKind.NAME:
        return _split_name(node)
    if node.kind is NodeKind.CONTROL:
        return _nest_else_if(node, code)
    if node.kind is NodeKind.SPECIFIERS:
        return merge_builtin_types(node)
    if node.kind in TYPED_KINDS:
        return split_typed_node(node)
    return [child for child in node.children if child.start < child.end]


def find_template_arguments(name: Node) -> Node | None:
    """Return the template arguments with which the NAME node `name` ends."""
    last = name.children[-1]
    return last.find_child(NodeKind.TEMPLATE_ARGUMENTS) if last.children and last.end == name.end else None


def _create_name_term(name: Node, code: bytes) -> Term:
    last = name.children[-1]
    if last.text == VARIADIC_NAME:
        # The `##` that removes the comma before empty arguments belongs to the capture.
        previous_end = find_previous_token_end(code, name.start)
        start = previous_end - len(b"##") if code.endswith(b"##", 0, previous_end) else name.start
        return Term(VARIADIC_NAME, start, name.end, name)
    if find_template_arguments(name):
        return Term(NodeKind.TEMPLATE_ARGUMENTS, name.start, name.end, name)
    if len(name.children) == 1 and last.kind is NodeKind.DESTRUCTOR_NAME:
        return Term(last.kind, name.start, name.end, name)
    label = (NodeKind.NAME, name.text, last.kind, last.text) if len(name.children) == 1 else NodeKind.NAME
    return Term(label, name.start, name.end, name, TermRole.NAME if is_reference(name) else TermRole.OTHER)


def is_reference(name: Node) -> bool:
    """Return whether the NAME node `name` is looked up in its scope, unlike a member's name or a declared one."""
    parent = name.parent
    if parent is None:
        return True
    if parent.kind is NodeKind.NAME:
        return name.start == parent.start and is_reference(parent)
    if parent.kind is NodeKind.MEMBER:
        return name.start == parent.start
    return parent.kind not in _DECLARING_KINDS


def _split_name(name: Node) -> Sequence[Node]:
    """Return a template's name and its arguments, a destructor's class, or the qualifier and the last component."""
    components = name.children
    last = components[-1]
    if arguments := find_template_arguments(name):
        end = min(last.start + len(last.text.encode(errors="surrogateescape")), arguments.start)
        return [_create_synthetic_node(name, name.start, end, components, name.text), arguments]
    if len(components) == 1 and last.kind is NodeKind.DESTRUCTOR_NAME:
        class_name = Node(NodeKind.IDENTIFIER, last.start, last.end, (), last.text)
        return [_create_synthetic_node(name, last.start, last.end, [class_name])]
    if len(components) == 1:
        return last.children if last.end == name.end else ()
    qualifier = _create_synthetic_node(name, name.start, components[-2].end, components[:-1], name.text)
    last_start = last.start - len("~") if last.kind is NodeKind.DESTRUCTOR_NAME else last.start
    return [qualifier, _create_synthetic_node(name, last_start, name.end, [last])]


def _nest_else_if(control: Node, code: bytes) -> Sequence[Node]:
    """Return the children of `control`, with the rest of an `else if` chain as one statement."""
    children = control.children
    for index in range(1, len(children)):
        if keyword := _ELSE_IF.search(code, children[index - 1].end, children[index].start):
            nested = _create_synthetic_node(control, keyword.start(1), control.end, children[index:], "if")
            return [*children[:index], nested]
    return children


def _create_synthetic_node(parent: Node, start: int, end: int, children: Sequence[Node], text: str = "") -> Node:
    """Return a part of `parent`, of the same kind. Its `children` keep their parent, since the tree is shared."""
    node = Node(parent.kind, start, end, (), text)
    node.children, node.parent = children, parent
    return node


def _list_own_tokens(node: Node, code: bytes) -> tuple[bytes, ...]:
    """Return the code between the children of `node`, such as `else` or the `[]` of `delete[]`, without layout."""
    gaps, offset = [], node.start
    for child in list_child_nodes(node, code):
        gaps.append(code[offset : child.start].translate(None, LAYOUT_BYTES))
        offset = child.end
    return (*gaps, code[offset : node.end].translate(None, LAYOUT_BYTES))
