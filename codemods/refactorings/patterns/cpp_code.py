"""The structure of C++ code, as the matcher and the template engine see it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING

from codemods.refactorings.patterns import cpp_expressions
from codemods.refactorings.patterns.cpp_ambiguous_calls import reparse_call, reparse_macro_call
from codemods.refactorings.patterns.cpp_template import ParsedTemplate, parse_template
from codemods.refactorings.patterns.cpp_terms import (
    create_term,
    is_reference,
    list_child_nodes,
)
from codemods.refactorings.patterns.cpp_type_parts import TYPED_KINDS, find_typed_name
from codemods.refactorings.patterns.terms import Code, Term
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind

if TYPE_CHECKING:
    pass

TYPE_KINDS = (NodeKind.TYPE_ID, NodeKind.SPECIFIERS, NodeKind.KEYWORD)


class CppCode(Code):
    """What needs no other file. By itself, this is the code of a template."""

    _has_type_patterns = True
    """Whether a pattern may match a type that is not only a name."""

    @cached_property
    def template(self) -> ParsedTemplate:
        """The nodes of `source` as a template."""
        return parse_template(self.source)

    @cached_property
    def _masked_code(self) -> bytes:
        return self.template.code

    def _create_term(self, node: Node) -> Term:
        return create_term(node, self._masked_code, self.source.content)

    def list_roots(self) -> Sequence[Term]:
        """Return the one expression, if the template has no semicolon after it, or else the statements."""
        return list(map(self._create_term, self.template.roots))

    def list_children(self, term: Term) -> Sequence[Term]:
        """Return the children of `term`, or the statements of a block."""
        return list(map(self._create_term, list_child_nodes(term.node, self._masked_code)))

    def iter_enclosing_terms(self, offset: int) -> Iterator[Term]:
        """Yield the terms at `offset`."""
        return self._iter_terms_around(self.template.roots[0].enclosing_block.tree.find_node(offset), offset)

    def _iter_terms_around(self, innermost: Node, offset: int) -> Iterator[Term]:
        """Yield each term once, including those of the synthetic nodes in a name, a type or an `else if` chain."""
        visited_terms = set()
        for node in (innermost, *innermost.iter_ancestors()):
            if node.kind is NodeKind.IDENTIFIER or (isinstance(node, BlockNode) and node.parent is None):
                continue
            for part in self._list_parts(node, offset):
                term = self._create_term(part)
                if (key := (term.start, term.end, term.label)) not in visited_terms and _may_be_match(term.node):
                    visited_terms.add(key)
                    yield term

    def _list_parts(self, node: Node, offset: int) -> list[Node]:
        """Return the synthetic nodes at `offset` in `node`, innermost first, and then `node`."""
        if expression := reparse_call(node):
            innermost = node.enclosing_block.tree.find_node(offset, expression)
            nodes = takewhile(lambda ancestor: ancestor is not node.parent, (innermost, *innermost.iter_ancestors()))
            return [descendant for descendant in nodes if descendant.kind is not NodeKind.IDENTIFIER]
        is_type_keyword = node.kind is NodeKind.KEYWORD and node.parent_kind is NodeKind.SPECIFIERS
        if node.kind is NodeKind.SPECIFIERS or is_type_keyword:
            # The declaration has the whole type, of which `long` may be only one word.
            return []
        if node.kind in TYPED_KINDS:
            return self._list_type_parts(node, offset)
        parts = [node]
        while node.kind in (NodeKind.NAME, NodeKind.CONTROL):
            children = list_child_nodes(parts[0], self._masked_code)
            part = next((child for child in children if child.start <= offset < child.end), None)
            if part is None or part.kind is not node.kind or part in parts[0].children:
                break
            parts.insert(0, part)
        return parts

    def _list_type_parts(self, node: Node, offset: int) -> list[Node]:
        """Return the types at `offset` in the declaration or the type `node`, innermost first, and then `node`."""
        if not self._has_type_patterns:
            return [node]
        parts = [node]
        while parts[0].kind in (*TYPED_KINDS, NodeKind.SPECIFIERS):
            children = list_child_nodes(parts[0], self._masked_code)
            part = next((child for child in children if child.start <= offset < child.end), None)
            if part is None or part.kind not in TYPE_KINDS:
                break
            parts.insert(0, part)
        if typed_name := find_typed_name(node):
            parts.insert(-1, typed_name)
        return parts

    def iter_all_terms(self) -> Iterator[Term]:
        """Yield every term."""
        return self._iter_descendant_terms(self.template.roots)

    def _iter_descendant_terms(self, roots: Iterable[Node]) -> Iterator[Term]:
        pending = list(map(self._create_term, roots))
        while pending:
            term = pending.pop()
            if _may_be_match(term.node):
                yield term
            pending += self.list_children(term)

    def iter_following_statements(self, statement: Term) -> Iterator[Term]:
        """Yield the statements after `statement`."""
        block = statement.node.parent
        statements = block.tree.iter_statements(block) if isinstance(block, BlockNode) else ()
        following = dropwhile(lambda node: node.start < statement.end, statements)
        return (self._create_term(reparse_macro_call(node)) for node in following)

    def get_precedence(self, term: Term) -> int:
        """Return the precedence of the operator of `term`."""
        return cpp_expressions.get_precedence(term.node)

    def get_required_precedence(self, term: Term) -> int:
        """Return the precedence that the operator around `term` demands of that operand."""
        return cpp_expressions.get_required_precedence(term.node)

    def has_side_effects(self, term: Term) -> bool:
        """Return whether `term` has a call, an allocation, an increment or an assignment."""
        return cpp_expressions.has_side_effects(term.node, ())

    def find_statement_start(self, term: Term) -> int:
        """Return the start of the statement of a block that contains `term`."""
        nodes: Sequence[Node] = (term.node, *term.node.iter_ancestors())
        return next(node.start for node in nodes if isinstance(node.parent, BlockNode))


def _may_be_match(node: Node) -> bool:
    """Return False for a member's name, a declared name, and parentheses that belong to a cast."""
    if node.kind is NodeKind.NAME:
        return is_reference(node)
    parent = node.parent
    if node.kind is NodeKind.PARENTHESIZED and parent and parent.kind is NodeKind.CAST:
        return not parent.text and node.start != parent.start
    return True
