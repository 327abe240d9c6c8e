"""Constant folding of string expressions, such as `"NAME".lower()` or `PREFIX + "total"`."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import find_assigned_value

TRANSFORM_METHODS = (
    *("lower", "upper", "casefold", "title", "capitalize", "swapcase"),
    *("strip", "lstrip", "rstrip", "replace", "removeprefix", "removesuffix"),
)
_FOLDED_METHODS = (*TRANSFORM_METHODS, "join", "format")
_MAX_VARIABLE_DEPTH = 3
_MAX_STRING_LENGTH = 200
_UNSUPPORTED_FORMAT = re.compile(r"\{[^}]*[:.\[]|%[^sd]")
"""A field with a width, whose result is unbounded, or with an attribute or an index."""


def fold_string(scope: Scope, node: ast.expr) -> str | None:
    """Return the value of the string expression `node`, or None if it is not constant."""
    try:
        value = _fold_expression(scope, node, 0)
    except (ValueError, TypeError, LookupError, RecursionError):
        return None
    return value if isinstance(value, str) else None


def _fold_expression(scope: Scope, node: ast.expr, depth: int) -> Any:
    """Return the value of `node`, which is reached through `depth` variables. Raise `ValueError` if it is unknown."""
    if isinstance(node, ast.Name) and depth < _MAX_VARIABLE_DEPTH:
        return _fold_expression(*find_assigned_value(scope, node), depth + 1)
    value = _fold_operation(scope, node, depth)
    if isinstance(value, str) and len(value) > _MAX_STRING_LENGTH:
        raise ValueError(f"string is longer than {_MAX_STRING_LENGTH} characters")
    return value


def _fold_operation(scope: Scope, node: ast.expr, depth: int) -> Any:
    def fold_operands(*operands: ast.expr | None) -> tuple[Any, ...]:
        return tuple(operand and _fold_expression(scope, operand, depth) for operand in operands)

    match node:
        case ast.Tuple(elts=elements) | ast.List(elts=elements):
            return fold_operands(*elements)
        case ast.JoinedStr(values=parts):
            return "".join(map(str, fold_operands(*parts)))
        case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
            return fold_operands(value)[0]
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return "".join(fold_operands(left, right))
        case ast.BinOp(left=left, op=ast.Mod(), right=right):
            return _call_string_method("__mod__", fold_operands(left, right))
        case ast.Subscript(value=value, slice=ast.Slice(lower=lower, upper=upper, step=step)):
            text, *bounds = fold_operands(value, lower, upper, step)
            return text[slice(*bounds)]
        case ast.Call(func=ast.Attribute(value=value, attr=method), args=arguments, keywords=[]):
            if method in _FOLDED_METHODS:
                return _call_string_method(method, fold_operands(value, *arguments))
    return ast.literal_eval(node)


def _call_string_method(method: str, operands: Iterable[Any]) -> Any:
    text, *arguments = operands
    if _UNSUPPORTED_FORMAT.search(text):
        raise ValueError(f"unsupported format field in {text!r}")
    return getattr(str, method)(text, *arguments)
