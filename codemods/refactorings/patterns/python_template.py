"""The terms of a Python pattern or replacement."""

import ast
import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from codemods.refactorings.patterns.python_code import PythonCode
from codemods.refactorings.patterns.python_precedence import Precedence
from codemods.refactorings.patterns.python_terms import TermBuilder
from codemods.refactorings.patterns.terms import TemplateSyntaxError, Term, TermRole
from codemods.syntax.python.parser import PythonSyntaxError, parse_python
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.python.syntax_tree import FUNCTIONS
from codemods.syntax.source_file import SourceFile

# `Template` writes a metavariable in lower case, with `z` for each `$`.
_VARIADIC_METAVARIABLE = re.compile(rb"\bzzz")
_MAX_UNPACKED_METAVARIABLES = 3
_SCOPE_TYPES_BY_NODE_TYPE: dict[type[ast.AST], frozenset[type[ast.AST]]] = {
    # A notebook allows `await` at the top level.
    **dict.fromkeys((ast.Await, ast.AsyncFor, ast.AsyncWith), frozenset({ast.AsyncFunctionDef, ast.Module})),
    ast.YieldFrom: frozenset({ast.FunctionDef, ast.Lambda}),
    ast.Yield: frozenset({*FUNCTIONS, ast.Lambda}),
    ast.Return: frozenset(FUNCTIONS),
}


class _TemplateTermBuilder(TermBuilder):
    def get_role(self, node: ast.AST) -> TermRole:
        """Return the role of `node`. An unpacked argument matches only in its position."""
        is_unpacked = isinstance(node, ast.Starred) or (isinstance(node, ast.keyword) and node.arg is None)
        return TermRole.OTHER if is_unpacked else super().get_role(node)


class PythonTemplateCode(PythonCode):
    @cached_property
    def module(self) -> ModuleSyntax:
        """The tree of the template. Raises TemplateSyntaxError."""
        for content in _iter_parsable_forms(self.source.content):
            try:
                return ModuleSyntax(SourceFile(self.source.path, content), parse_python(content))
            except PythonSyntaxError:
                continue
        raise TemplateSyntaxError(_find_error_offset(self.source.content))

    @cached_property
    def terms(self) -> TermBuilder:
        """The factory of the terms of `module`."""
        return _TemplateTermBuilder(self.module)

    @cached_property
    def bound_variables(self) -> frozenset[str]:
        """The variables that the template assigns or defines, and its parameters."""
        variables = set(self.module.scope.bindings.definitions)
        for node in ast.walk(self.module.tree.root):
            if isinstance(node, ast.arg):
                variables.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                variables.add(node.id)
        return frozenset(variables)

    @cached_property
    def allowed_scope_types(self) -> frozenset[type[ast.AST]] | None:
        """The kinds of scope that allow the template's `await`, `yield` and `return`, or None if it has none."""
        restrictions = []
        pending: list[ast.AST] = [self.module.tree.root]
        while pending:
            node = pending.pop()
            if type(node) in _SCOPE_TYPES_BY_NODE_TYPE:
                restrictions.append(_SCOPE_TYPES_BY_NODE_TYPE[type(node)])
            if not isinstance(node, (*FUNCTIONS, ast.Lambda)):
                pending += ast.iter_child_nodes(node)
        return frozenset.intersection(*restrictions) if restrictions else None

    def get_precedence(self, term: Term) -> int:
        """Return how tightly `term` binds. Parentheses around the whole template are part of its text."""
        is_root = isinstance(self.terms.parents.get(term.node), ast.Expr)
        return Precedence.PRIMARY if is_root and self.is_parenthesized(term) else super().get_precedence(term)

    def is_valid_import(self, text: str) -> bool:
        """Return whether `text` consists of import statements."""
        try:
            statements = ast.parse(text.strip()).body
        except (SyntaxError, ValueError):
            return False
        return bool(statements) and all(isinstance(node, ast.Import | ast.ImportFrom) for node in statements)

    def list_roots(self) -> Sequence[Term]:
        """Return the one expression or the statements. Raises TemplateSyntaxError."""
        statements = super().list_roots()
        if not statements:
            raise TemplateSyntaxError(0)
        is_expression = len(statements) == 1 and isinstance(statements[0].node, ast.Expr)
        return self.list_children(statements[0]) if is_expression else statements


def _iter_parsable_forms(content: bytes) -> Iterator[bytes]:
    """Yield `content`, then its forms with `**` in `$$$` metavariables, as after a keyword argument or in a dict."""
    offsets = [match.start() for match in _VARIADIC_METAVARIABLE.finditer(content)]
    for count in range(_MAX_UNPACKED_METAVARIABLES + 1):
        for selected_offsets in combinations(offsets, count):
            form = bytearray(content)
            for offset in selected_offsets:
                form[offset : offset + 2] = b"**"
            yield bytes(form)


def _find_error_offset(content: bytes) -> int:
    text = content.decode(errors="replace")
    try:
        ast.parse(text)
    except SyntaxError as error:
        *previous_lines, line = io.StringIO(text, newline="").readlines()[: error.lineno or 1]
        return len("".join([*previous_lines, line[: max(0, (error.offset or 1) - 1)]]).encode())
    return 0
