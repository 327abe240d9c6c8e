"""Parses a C++ template as an expression, a type or statements."""

import re
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.refactorings.patterns.cpp_type_parts import find_typed_name, split_typed_node
from codemods.refactorings.patterns.terms import TemplateSyntaxError
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.parser import Parser
from codemods.syntax.cpp.syntax_tree import SyntaxTree
from codemods.syntax.cpp.tokens import END_TOKEN, Tokens
from codemods.syntax.source_file import SourceFile

# The placeholder of a `$$$` metavariable that stands for statements. Group 2 is the space after it.
_STATEMENTS_PLACEHOLDER = re.compile(rb"(?:\A|[;{}])\s*+(zzz\w*+)(?:(\s)(?=\s*+[\w{*:(])|\Z)")

_CONSTRUCTOR = re.compile(rb"(?:\A|[;:{}~]|\bexplicit\b)\s*+(\w++)\(")
# In a function, a copy constructor would be a call, and a default constructor a macro with a block.
_SPECIAL_CONSTRUCTOR = re.compile(rb"(\w++)\((?:const\s++)?\1\s*+&|(?![A-Z_\d]++\()\w++\(\)\s*+\{")
# `T* name` and `T &name` are declarations, unlike `a * b` and `a&b`.
_SPACED_DECLARATOR = re.compile(rb"[\w>](?:[*&]++ | [*&]++)\w++\Z")


class ParsedTemplate(NamedTuple):
    code: bytes
    """The masked text, with the semicolons that a template may omit."""
    roots: list[Node]
    lacks_semicolon: bool
    """Whether the text needs a final semicolon to be a statement."""
    has_statement_list: bool = False
    """Whether a `$$$` metavariable is among `roots`."""


def parse_template(source: SourceFile) -> ParsedTemplate:
    """Return the nodes of the template `source`. Raises TemplateSyntaxError."""
    code = source.masked_code
    placeholders = list(_STATEMENTS_PLACEHOLDER.finditer(code))
    starts_with_statements = bool(placeholders) and placeholders[0].start() == 0
    if not starts_with_statements and (root := _parse_expression_or_type(source)):
        return ParsedTemplate(code, [root], lacks_semicolon=True)
    terminated_code = bytearray(code)
    for placeholder in placeholders:
        terminated_code[placeholder.end(1) : placeholder.end(1) + 1] = b";"
    lacks_semicolon = not terminated_code.rstrip().endswith((b";", b"}"))
    code = bytes(terminated_code) + (b";" if lacks_semicolon else b"")
    tree = _parse_statements(source, code)
    placeholder_ends = {placeholder.start(1): placeholder.end(1) for placeholder in placeholders}
    for node in tree.iter_nodes():
        if node.kind is NodeKind.EXPRESSION_STATEMENT:
            node.end = placeholder_ends.get(node.start, node.end)
    roots = list(tree.iter_statements(tree.root))
    if not roots:
        raise TemplateSyntaxError(0)
    return ParsedTemplate(code, roots, lacks_semicolon, any(root.start in placeholder_ends for root in roots))


def _parse_statements(source: SourceFile, code: bytes) -> SyntaxTree:
    """Return the tree of `code` as the body of a function, or else as that of a class. Raises TemplateSyntaxError."""
    tree = SyntaxTree(source, {}, None, NodeKind.COMPOUND, (code, 0, len(code)))
    may_be_members = _find_error(tree) or _SPECIAL_CONSTRUCTOR.match(code)
    if may_be_members and (constructor := _CONSTRUCTOR.search(code)):
        # The parser recognizes a constructor by the name of the enclosing class.
        identifier = Node(NodeKind.IDENTIFIER, 0, 0, (), decode(constructor[1]))
        class_node = Node(NodeKind.CLASS, 0, 0, [Node(NodeKind.NAME, 0, 0, [identifier])])
        members = SyntaxTree(source, {}, class_node, NodeKind.CLASS_BODY, (code, 0, len(code)))
        if not _find_error(members):
            tree = members
    _validate_tree(tree)
    return tree


def _find_error(tree: SyntaxTree) -> Node | None:
    return next((node for node in tree.iter_nodes() if node.kind is NodeKind.ERROR), None)


def _parse_expression_or_type(source: SourceFile) -> Node | None:
    if _SPACED_DECLARATOR.search(source.masked_code):
        return _parse_type(source) or _parse_expression(source)
    return _parse_expression(source) or _parse_type(source)


def _parse_type(source: SourceFile) -> Node | None:
    """Return the type that is all of `source`, with a declared name if that ends it."""
    code = source.masked_code
    if b"{" in code:
        return None
    tree = SyntaxTree(source, {}, None, NodeKind.BRACED_LIST, (code, 0, len(code)))
    parser = Parser(Tokens(code, [(0, len(code))]), tree.root)
    node = parser.attempt(parser.parse_parameter)
    if node is None or parser.peek() != END_TOKEN or parser.has_errors:
        return None
    node.parent = tree.root
    parts = split_typed_node(node)
    if len(parts) == 1:
        return node
    typed_name = find_typed_name(node)
    return node if typed_name and (typed_name.start, typed_name.end) == (node.start, node.end) else None


def _parse_expression(source: SourceFile) -> Node | None:
    """Return the expression that is all of `source`. As a statement, `a * b` would be a declaration."""
    code = source.masked_code
    tree = SyntaxTree(source, {}, None, NodeKind.BRACED_LIST, (code, 0, len(code)))
    elements = list(tree.iter_statements(tree.root))
    if len(elements) != 1 or elements[0].kind in (NodeKind.STATEMENTS, NodeKind.ERROR, NodeKind.DESIGNATED):
        return None
    if code[elements[0].end :].strip() or code[: elements[0].start].strip():
        return None
    _validate_tree(tree)
    return elements[0]


def _validate_tree(tree: SyntaxTree) -> None:
    if error := _find_error(tree):
        raise TemplateSyntaxError(error.start)
    if not tree.is_balanced:
        raise TemplateSyntaxError(len(tree.source.content))
