"""The parameters of a function, and how the arguments of a call bind to them."""

import ast
from collections.abc import Set
from typing import NamedTuple

from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import list_decorator_names, list_positional_parameters, map_default_values
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS


class Signature(NamedTuple):
    positional_names: tuple[str, ...]
    keyword_names: frozenset[str]
    """The parameters that a keyword argument can bind."""
    kwargs_name: str | None
    """The name of the `**` parameter."""
    receiver_name: str | None
    has_variadic_positionals: bool

    def accepts_positionals(self, count: int) -> bool:
        """Return whether a call of the function, or of the unbound method, may pass `count` positional arguments."""
        return self.has_variadic_positionals or count <= len(self.positional_names)

    def binds_by_position(self, name: str, count: int) -> bool:
        """Return whether `count` positional arguments, the receiver included, bind the parameter `name`."""
        return name in self.positional_names[:count] and name in self.keyword_names

    def accepts_keywords(self, keywords: Set[str]) -> bool:
        """Return whether a call may pass all of `keywords`."""
        return self.kwargs_name is not None or keywords <= self.keyword_names

    def bind_arguments(self, call: ast.Call) -> dict[str, ast.expr]:
        """Return the argument of each parameter, as far as `call` determines it without unpacking."""
        names = self.positional_names
        passes_receiver = bool(call.args) and getattr(call.args[0], "id", "") == self.receiver_name
        if self.receiver_name and not passes_receiver:
            names = names[1:]
        arguments = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg in self.keyword_names}
        for name, argument in zip(names, call.args, strict=False):
            if isinstance(argument, ast.Starred):
                break
            arguments[name] = argument
        return arguments


def read_signature(scope: Scope) -> Signature:
    """Return the signature of the function or lambda that opens `scope`."""
    assert isinstance(scope.node, (*FUNCTIONS, ast.Lambda))
    arguments, receiver = scope.node.args, get_receiver_parameter(scope)
    return Signature(
        tuple(parameter.arg for parameter in list_positional_parameters(arguments)),
        frozenset(parameter.arg for parameter in (*arguments.args, *arguments.kwonlyargs)),
        arguments.kwarg.arg if arguments.kwarg else None,
        receiver.arg if receiver else None,
        arguments.vararg is not None,
    )


def find_default_value(scope: Scope, name: str) -> ast.expr | None:
    """Return the default value of the parameter `name` of the function that opens `scope`."""
    assert isinstance(scope.node, (*FUNCTIONS, ast.Lambda))
    return map_default_values(scope.node.args).get(name)


def has_unpacking(call: ast.Call) -> bool:
    """Return whether `call` has a `*` or `**` argument."""
    has_starred_argument = any(isinstance(argument, ast.Starred) for argument in call.args)
    return has_starred_argument or any(keyword.arg is None for keyword in call.keywords)


def get_receiver_parameter(scope: Scope) -> ast.arg | None:
    """Return the `self` or `cls` parameter if `scope` is that of a method."""
    function, declaring_scope = scope.node, scope.declaring_scope
    if not (isinstance(function, FUNCTIONS) and declaring_scope and declaring_scope.kind is ScopeKind.CLASS):
        return None
    positional_parameters = list_positional_parameters(function.args)
    if not positional_parameters or "staticmethod" in list_decorator_names(function):
        return None
    return positional_parameters[0]
