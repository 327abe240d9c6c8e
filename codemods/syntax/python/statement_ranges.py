"""The whole lines that a module-level definition occupies."""

import ast
import re
from itertools import pairwise

from codemods.base.encoding import BOM
from codemods.syntax.python.definitions import DefinitionKind
from codemods.syntax.python.nodes import get_string
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.python.syntax_tree import FUNCTIONS

_FILE_HEADER = re.compile(rb"(?i)\A#!|coding[:=]|copyright|licen[cs]e|spdx-|# *(?:ruff|flake8|mypy|pyright):")


def is_string_statement(statement: ast.stmt) -> bool:
    """Return whether `statement` has the form of a docstring."""
    return isinstance(statement, ast.Expr) and get_string(statement.value) is not None


def is_function_or_class(node: ast.AST | None) -> bool:
    """Return whether `node` is a `def` or a `class` statement."""
    return isinstance(node, (*FUNCTIONS, ast.ClassDef))


def find_defining_statements(module: ModuleSyntax, name: str) -> list[ast.stmt]:
    """Return the module-level statements that define the global `name`, with its attribute docstring."""
    nodes = {
        module.tree.find_enclosing_nodes(definition.name_start)[1]
        for definition in module.scope.bindings.definitions.get(name, ())
        if definition.kind is not DefinitionKind.IMPORT
    }
    body = module.tree.root.body
    docstrings = {
        statement
        for previous, statement in pairwise(body)
        if previous in nodes and isinstance(previous, ast.Assign | ast.AnnAssign) and is_string_statement(statement)
    }
    return [statement for statement in body if statement in nodes or statement in docstrings]


def find_decorated_start(module: ModuleSyntax, statement: ast.AST) -> int:
    """Return the offset of the first `@` of `statement`, or its start if it has no decorator."""
    if decorators := getattr(statement, "decorator_list", None):
        return module.source.masked_code.rfind(b"@", 0, module.tree.get_range(decorators[0])[0])
    return module.tree.get_range(statement)[0]


def get_statement_lines(module: ModuleSyntax, statement: ast.AST) -> tuple[int, int]:
    """Return the lines of the module-level `statement`, with its decorators and the comments attached to it."""
    source = module.source
    start, end = find_decorated_start(module, statement), module.tree.get_range(statement)[1]
    start, end = source.get_line_range(start)[0], source.get_line_range(end)[1] + 1
    if start == 0 and source.content.startswith(BOM):
        start = len(BOM)
    return _find_leading_comments(module, start), min(_skip_indented_comments(module, end), len(source.content))


def _find_leading_comments(module: ModuleSyntax, line_start: int) -> int:
    """Return the start of the comment lines directly above `line_start`, unless they are the file's header."""
    source = module.source
    start = line_start
    while start > len(BOM):
        previous_start, previous_end = source.get_line_range(start - 1)
        is_comment = not source.masked_code[previous_start:previous_end].strip()
        if not (is_comment and source.content.startswith(b"#", previous_start)):
            break
        start = previous_start
    is_header = not source.masked_code[:start].strip() and _FILE_HEADER.search(source.content[start:line_start])
    return line_start if is_header else start


def _skip_indented_comments(module: ModuleSyntax, end: int) -> int:
    """Return the end of the comments that continue the block which ends at `end`."""
    comments = re.compile(rb"(?:\s*[ \t]#[^\n]*\n?)*").match(module.source.lf_content, end)
    return comments.end() if comments else end
