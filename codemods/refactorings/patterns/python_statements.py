"""Puts the statements of a Python replacement, or none, in the position of the matched code."""

import ast
import re
from collections import Counter
from collections.abc import Sequence

from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns.python_code import PythonCode
from codemods.refactorings.patterns.terms import Code, StatementFit, Term, TermRole

_SEMICOLON = re.compile(rb"[ \t]*;[ \t]*")
_DEFAULT_INDENTATION = b"    "


class StatementFitter:
    def __init__(self, code: PythonCode) -> None:
        self._code, self._source = code, code.source
        self._deleted_counts: Counter[ast.stmt] = Counter()
        """The number of deleted statements of each block, by its first statement."""

    def fit_statements(self, matched: Sequence[Term], template: Code) -> StatementFit | Conflict:
        """Return how the statements of the replacement `template` fit in the position of `matched`."""
        statements = [self._find_statement(term) for term in matched]
        first, last = statements[0], statements[-1]
        if first is None or last is None:
            return create_conflict(PatternConflict.STATEMENT_IN_EXPRESSION)
        if not template.source.content:
            return self._delete_statements(first, last, len(statements))
        roots = template.list_roots()
        is_compound = any(hasattr(root.node, "body") for root in roots if root.role is TermRole.STATEMENT)
        is_alone = self._source.starts_line(first.start) and not self._is_followed_by_statement(last)
        if is_alone or (len(roots) == 1 and not is_compound):
            return StatementFit(first.start, last.end)
        return self._fit_in_shared_line(first, last, template, is_compound=is_compound)

    def _find_statement(self, term: Term) -> Term | None:
        """Return `term` if it is a statement, or the statement that consists of it."""
        if term.role is TermRole.STATEMENT:
            return term
        terms = self._code.terms
        parent = terms.parents[term.node]
        return terms.create_term(parent, terms.parents[parent]) if isinstance(parent, ast.Expr) else None

    def _fit_in_shared_line(
        self, first: Term, last: Term, template: Code, *, is_compound: bool
    ) -> StatementFit | Conflict:
        """The body of a one-line `if` becomes a block. Between semicolons, the statements get semicolons."""
        source = self._source
        header_end = self._find_previous_token_end(first.start)
        if source.content.endswith(b":", 0, header_end) and not self._is_followed_by_statement(last):
            line_break = source.newline + find_block_indentation(self._code, first)
            return StatementFit(header_end, last.end, prefix=line_break, line_break=line_break)
        text = template.source.content
        if is_compound or b"#" in text or text.count(b"\n") >= len(template.list_roots()):
            return create_conflict(PatternConflict.BLOCK_IN_LINE)
        return StatementFit(first.start, last.end, line_break=b"; ")

    def _delete_statements(self, first: Term, last: Term, count: int) -> StatementFit:
        source = self._source
        block, _ = self._code.terms.locate_statement(first.node)
        self._deleted_counts[block[0]] += count
        is_nested = not isinstance(self._code.terms.parents[first.node], ast.Module)
        if is_nested and self._deleted_counts[block[0]] == len(block):
            return StatementFit(first.start, last.end, prefix=b"pass")
        semicolon = _SEMICOLON.match(source.content, last.end)
        if semicolon and self._is_followed_by_statement(last):
            return StatementFit(first.start, semicolon.end())
        if not self._source.starts_line(first.start):
            return StatementFit(first.start, last.end, prefix=b"pass")
        return StatementFit(first.start, last.end)

    def _find_previous_token_end(self, offset: int) -> int:
        line_start, _ = self._source.get_line_range(offset)
        return line_start + len(self._source.content[line_start:offset].rstrip())

    def _is_followed_by_statement(self, statement: Term) -> bool:
        _, line_end = self._source.get_line_range(statement.end)
        return bool(self._source.masked_code[statement.end : line_end].strip(b" \t\r;"))


def find_block_indentation(code: PythonCode, term: Term) -> bytes:
    """Return the indentation of the statement of `term`, or that which it gets when a one-line `if` becomes a block."""
    source, parents = code.source, code.terms.parents
    statement = term.node if term.role is TermRole.STATEMENT else parents[term.node]
    start, _ = code.module.tree.get_range(statement)
    line_start, _ = source.get_line_range(start)
    if not source.content[line_start:start].rstrip().endswith(b":"):
        return source.get_indentation(start)
    indentation = source.get_indentation(code.module.tree.get_range(parents[statement])[0])
    return indentation + (b"\t" if b"\t" in indentation else _DEFAULT_INDENTATION)
