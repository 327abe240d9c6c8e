"""The parameters that receive an argument of a call."""

import ast
from typing import NamedTuple

from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.signatures import get_receiver_parameter
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.syntax.python.nodes import list_decorator_names, list_positional_parameters
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS


class Parameter(NamedTuple):
    scope: Scope
    node: ast.arg
    is_variadic: bool = False


def find_parameters(model: PythonModel, scope: Scope, call: ast.AST, key: int | str | None) -> list[Parameter]:
    """Return the parameter for the argument `key` of `call` in each callee, or none if a callee is unknown."""
    if not isinstance(call, ast.Call) or key is None:
        return []
    if isinstance(key, int) and any(isinstance(argument, ast.Starred) for argument in call.args[:key]):
        return []
    parameters = []
    for callee in model.evaluate_node(scope, call.func) or ():
        functions = [callee.symbol]
        if callee.symbol.kind is SymbolKind.CLASS:
            method_name = "__init__" if callee.kind is ValueKind.OBJECT else "__call__"
            functions = list(model.resolve_attribute(callee.symbol, method_name))
        function_scopes = [
            function_scope for function in functions for function_scope in _find_function_scopes(model, function)
        ]
        if not function_scopes:
            return []
        is_bound = callee.symbol.kind is SymbolKind.CLASS or not _is_called_on_class(model, scope, call)
        parameters += [_select_parameter(function_scope, key, is_bound) for function_scope in function_scopes]
    return [parameter for parameter in parameters if parameter]


def _find_function_scopes(model: PythonModel, symbol: Symbol) -> list[Scope]:
    return model.names.find_scopes(symbol) if symbol.kind is SymbolKind.FUNCTION else []


def _is_called_on_class(model: PythonModel, scope: Scope, call: ast.Call) -> bool:
    receivers = model.evaluate_node(scope, call.func.value) if isinstance(call.func, ast.Attribute) else None
    return any(value.kind is ValueKind.OBJECT for value in receivers or ())


def _select_parameter(function_scope: Scope, key: int | str, is_bound: bool) -> Parameter | None:
    function = function_scope.node
    if not isinstance(function, FUNCTIONS):
        return None
    arguments = function.args
    if isinstance(key, str):
        candidates = [parameter for parameter in (*arguments.args, *arguments.kwonlyargs) if parameter.arg == key]
        variadic = arguments.kwarg
    else:
        has_receiver = get_receiver_parameter(function_scope) and (
            is_bound or "classmethod" in list_decorator_names(function)
        )
        candidates = list_positional_parameters(arguments)[key + 1 if has_receiver else key :]
        variadic = arguments.vararg
    if candidates:
        return Parameter(function_scope, candidates[0])
    return Parameter(function_scope, variadic, is_variadic=True) if variadic else None
