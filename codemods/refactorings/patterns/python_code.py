"""The structure of Python code, as the matcher and the template engine see it."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from codemods.base.text import TextRange
from codemods.refactorings.patterns.python_precedence import (
    Precedence,
    accepts_named_expression,
    get_operator_precedence,
    get_required_precedence,
)
from codemods.refactorings.patterns.python_terms import Part, TermBuilder
from codemods.refactorings.patterns.terms import Code, Term
from codemods.syntax.python.parser import PythonSyntaxError, parse_python
from codemods.syntax.python.symbol_table import ModuleSyntax, get_module_syntax

_NODES_WITH_SIDE_EFFECTS = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr, ast.GeneratorExp)
_DECIMAL_INTEGER = re.compile(rb"[\d_]+")
_BRACKET = re.compile(rb"[][(){}]")


class PythonCode(Code):
    """The terms of a module. One that does not parse has none."""

    @cached_property
    def module(self) -> ModuleSyntax:
        """The tree and the scopes. The body of a function is parsed when a term in it is first needed."""
        try:
            return get_module_syntax(self.source)
        except PythonSyntaxError:
            return ModuleSyntax(self.source, parse_python(b""))

    @cached_property
    def terms(self) -> TermBuilder:
        """The factory of the terms of `module`."""
        return TermBuilder(self.module)

    def list_roots(self) -> Sequence[Term]:
        """Return the statements of the module."""
        root = self.module.tree.root
        return [self.terms.create_term(statement, root) for statement in root.body]

    def list_children(self, term: Term) -> Sequence[Term]:
        """Return the children of `term` in the order of the source."""
        return self.terms.list_children(term)

    def iter_enclosing_terms(self, offset: int) -> Iterator[Term]:
        """Yield the expressions and statements that contain `offset`, innermost first."""
        nodes = self.terms.insert_left_operands(self.module.tree.find_enclosing_nodes(offset), offset)
        pairs = list(pairwise(node for node in nodes if not isinstance(node, ast.arguments | ast.arg)))
        self.terms.parents.update((node, parent) for parent, node in pairs)
        for parent, node in reversed(pairs):
            if isinstance(node, ast.expr | ast.stmt):
                yield self.terms.create_term(node, parent)

    def iter_all_terms(self) -> Iterator[Term]:
        """Yield every expression and statement."""
        pending = list(self.list_roots())
        while pending:
            term = pending.pop()
            pending += self.list_children(term)
            if isinstance(term.node, ast.expr | ast.stmt):
                yield term

    def iter_following_statements(self, statement: Term) -> Iterator[Term]:
        """Yield the statements after `statement` in its block."""
        parent = self.terms.parents[statement.node]
        block, index = self.terms.locate_statement(statement.node)
        for following_index in range(index + 1, len(block)):
            yield self.terms.create_term(block[following_index], parent)

    def get_precedence(self, term: Term) -> int:
        """Return how tightly the expression `term` binds."""
        if isinstance(term.node, ast.GeneratorExp) and self.terms.is_bare_generator(term.node):
            return Precedence.GENERATOR
        if isinstance(term.node, ast.Tuple) and not self._has_own_parentheses(term):
            return Precedence.TUPLE
        return get_operator_precedence(term.node)

    def get_required_precedence(self, term: Term) -> int:
        """Return the lowest precedence that an expression in the position of `term` may have without parentheses."""
        if not isinstance(term.node, ast.expr):
            return Precedence.YIELD
        parent = self.terms.parents[term.node]
        return Precedence.GENERATOR if self.is_parenthesized(term) else get_required_precedence(parent, term.node)

    def needs_parentheses(self, term: Term, slot_code: Code, slot: Term) -> bool:
        """Return whether `term` needs parentheses in the position of `slot`. Not all of Python's rules are an order."""
        assert isinstance(slot_code, PythonCode)
        required = slot_code.get_required_precedence(slot)
        parent = slot_code.terms.parents.get(slot.node) if isinstance(slot.node, ast.expr) else None
        precedence = self.get_precedence(term)
        if precedence == Precedence.NAMED_EXPRESSION and isinstance(slot.node, ast.stmt):
            return True
        if parent is None or required == Precedence.GENERATOR:
            return precedence < required
        if precedence == Precedence.NAMED_EXPRESSION:
            return not accepts_named_expression(parent, slot.node)
        if precedence == Precedence.GENERATOR:
            return not (isinstance(parent, ast.Call) and [*parent.args, *parent.keywords] == [slot.node])
        if isinstance(parent, ast.Attribute) and _DECIMAL_INTEGER.fullmatch(self.source.content, term.start, term.end):
            return True
        return precedence < required

    def include_parentheses(self, term: Term) -> Term | None:
        """Return `term` with the range of its grouping parentheses, unless they enclose a line break."""
        if not (isinstance(term.node, ast.expr) and self.is_parenthesized(term)):
            return None
        start, end = self.get_parenthesized_range(term)
        return term._replace(start=start, end=end) if self.source.lf_content.find(b"\n", start, end) < 0 else None

    def get_parenthesized_range(self, term: Term) -> TextRange:
        """Return the range of `term`, with its grouping parentheses if it has any."""
        if not self.is_parenthesized(term):
            return TextRange(term.start, term.end)
        code = self.source.masked_code
        return TextRange(_skip_whitespace_backward(code, term.start) - 1, _skip_whitespace(code, term.end) + 1)

    def has_side_effects(self, term: Term) -> bool:
        """Return whether `term` has a call, or anything else whose second evaluation differs from the first."""
        if isinstance(term.node, Part):
            return any(map(self.has_side_effects, term.node.children))
        return any(isinstance(node, _NODES_WITH_SIDE_EFFECTS) for node in ast.walk(term.node))

    def may_be_positional(self, argument: Term) -> bool:
        """Return whether the keyword or unpacked `argument` is in a call."""
        return isinstance(argument.node, ast.AST) and isinstance(self.terms.parents[argument.node], ast.Call)

    def is_tuple(self, term: Term) -> bool:
        """Return whether `term` is a tuple display."""
        return isinstance(term.node, ast.Tuple)

    def find_statement_start(self, term: Term) -> int:
        """Return the offset of the first token of the line on which the statement of `term` starts."""
        if term.start not in self._statement_starts:
            enclosing_terms = self.iter_enclosing_terms(term.start)
            start = next(outer.start for outer in enclosing_terms if isinstance(outer.node, ast.stmt))
            line_start = self.source.get_line_range(start)[0]
            self._statement_starts[term.start] = _skip_whitespace(self.source.masked_code, line_start)
        return self._statement_starts[term.start]

    @cached_property
    def _statement_starts(self) -> dict[int, int]:
        """By the offset of a term. All operations of a left-associative chain start at one offset."""
        return {}

    def find_enclosing_fstring(self, term: Term) -> ast.JoinedStr | None:
        """Return the innermost f-string that contains `term`."""
        visited_nodes = []
        node = term.node
        while isinstance(node, ast.AST) and not (isinstance(node, ast.stmt) or node in self._nodes_outside_fstrings):
            visited_nodes.append(node)
            node = self.terms.parents[node]
            if isinstance(node, ast.JoinedStr):
                return node
        self._nodes_outside_fstrings.update(visited_nodes)
        return None

    @cached_property
    def _nodes_outside_fstrings(self) -> set[ast.AST]:
        """Those known so far, so that nested matches do not each visit the same ancestors."""
        return set()

    def _has_own_parentheses(self, term: Term) -> bool:
        """Return whether the first and the last byte of `term` are one pair of parentheses."""
        depth = 0
        for bracket in _BRACKET.finditer(self.source.masked_code, term.start, term.end):
            depth += 1 if bracket[0] in b"([{" else -1
            if depth == 0:
                return bracket.end() == term.end and self.source.content.startswith(b"(", term.start)
        return False

    def is_parenthesized(self, term: Term) -> bool:
        """Return whether redundant or grouping parentheses, and not those of a call or a class, enclose `term`."""
        code, parent = self.source.masked_code, self.terms.parents[term.node]
        opening, closing = _skip_whitespace_backward(code, term.start), _skip_whitespace(code, term.end)
        if not (code.endswith(b"(", 0, opening) and code.startswith(b")", closing)):
            return False
        if isinstance(parent, ast.Call):
            return closing + 1 < self.module.tree.get_range(parent)[1]
        return not isinstance(parent, ast.ClassDef | ast.withitem)


def _skip_whitespace(code: bytes, offset: int) -> int:
    """Return the offset of the first token at or after `offset` in the masked `code`."""
    while code[offset : offset + 1].isspace():
        offset += 1
    return offset


def _skip_whitespace_backward(code: bytes, offset: int) -> int:
    """Return the end of the last token before `offset` in the masked `code`."""
    while code[offset - 1 : offset].isspace():
        offset -= 1
    return offset
