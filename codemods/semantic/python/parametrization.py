"""The names and values that `pytest.mark.parametrize` gives to the parameters of a test."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.syntax.python.nodes import get_unqualified_name

_SEQUENCES = (ast.List, ast.Tuple)


class Parametrization(NamedTuple):
    names: list[str]
    names_node: ast.expr
    rows_node: ast.expr
    decorator: ast.Call

    @property
    def has_indirect_option(self) -> bool:
        """Whether the values may go to fixtures, and not to the test."""
        return any(keyword.arg == "indirect" for keyword in self.decorator.keywords)

    def list_values(self, name: str) -> list[ast.expr] | None:
        """Return the value of the parameter `name` in each row, or None unless all rows are literals."""
        if not isinstance(self.rows_node, _SEQUENCES):
            return None
        rows = [self._split_row(row) for row in self.rows_node.elts]
        is_literal = all(len(row) == len(self.names) for row in rows)
        return [row[self.names.index(name)] for row in rows] if is_literal else None

    def _split_row(self, row: ast.expr) -> list[ast.expr]:
        if isinstance(row, ast.Call) and get_unqualified_name(row.func) == "param":
            return row.args
        has_bare_values = len(self.names) == 1 and not isinstance(self.names_node, _SEQUENCES)
        return row.elts if isinstance(row, _SEQUENCES) and not has_bare_values else [row]


def iter_parametrizations(definition: ast.AST) -> Iterator[Parametrization]:
    """Yield the `parametrize` decorators of a function or class."""
    for decorator in getattr(definition, "decorator_list", ()):
        if not (isinstance(decorator, ast.Call) and get_unqualified_name(decorator.func) == "parametrize"):
            continue
        arguments = dict(zip(("argnames", "argvalues"), decorator.args, strict=False))
        arguments |= {keyword.arg: keyword.value for keyword in decorator.keywords if keyword.arg}
        if "argnames" in arguments and "argvalues" in arguments:
            strings = (node.value for node in ast.walk(arguments["argnames"]) if isinstance(node, ast.Constant))
            names = re.findall(r"\w+", " ".join(map(str, strings)))
            yield Parametrization(names, arguments["argnames"], arguments["argvalues"], decorator)
