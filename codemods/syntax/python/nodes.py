"""Queries on `ast` nodes that need neither a scope nor the source text."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

SEQUENCE_LITERALS = (ast.List, ast.Tuple, ast.Set)
_KEY_METHODS = frozenset({"get", "pop", "setdefault", "__getitem__", "__contains__"})


class CallArgument(NamedTuple):
    call: ast.Call
    key: int | str | None
    """The index of a positional argument, or the keyword. None for `**mapping`."""


def find_call_argument(nodes: Sequence[ast.AST]) -> CallArgument | None:
    """Return the call of which the last of the nested `nodes` is an argument."""
    match nodes[-3:]:
        case [ast.Call() as call, ast.keyword(arg=keyword), _]:
            return CallArgument(call, keyword)
        case [*_, ast.Call() as call, ast.expr() as node] if node in call.args:
            return CallArgument(call, call.args.index(node))
    return None


def get_argument(call: ast.Call, index: int | None, keyword: str | None = None) -> ast.expr | None:
    """Return the argument of `call` at `index`, or else the one named `keyword`."""
    if index is not None and index < len(call.args):
        return call.args[index]
    return next((argument.value for argument in call.keywords if keyword and argument.arg == keyword), None)


def get_string(node: ast.AST | None) -> str | None:
    """Return the value of `node` if it is a string literal."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def get_unqualified_name(node: ast.AST | None) -> str:
    """Return the identifier of a variable or the last one of an attribute, and otherwise the empty string."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def find_indexed_mapping(nodes: Sequence[ast.AST]) -> ast.expr | None:
    """Return the container in which the last of the nested `nodes` is looked up or stored as a key."""
    key = nodes[-1]
    match nodes[-2]:
        case ast.Subscript(value=mapping, slice=index) if index is key:
            return mapping
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[mapping]) if left is key:
            return mapping
        case ast.Call(func=ast.Attribute(value=mapping, attr=method), args=[first, *_]) if first is key:
            return mapping if method in _KEY_METHODS else None
    return None


def strip_sequence_literals(nodes: Sequence[ast.AST]) -> Sequence[ast.AST]:
    """Return the nested `nodes` up to the outermost sequence literal or concatenation that contains the last one."""
    length = len(nodes)
    while length > 1 and isinstance(nodes[length - 2], (*SEQUENCE_LITERALS, ast.BinOp, ast.Starred, ast.IfExp)):
        length -= 1
    return nodes[:length]


def find_assigned_name(nodes: Sequence[ast.AST]) -> str | None:
    """Return the variable to which the last of the nested `nodes` is assigned or added."""
    match nodes[-2:]:
        case [ast.Assign(targets=[ast.Name(id=name), *_]) as statement, value] if statement.value is value:
            return name
        case [ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)) as statement, value]:
            return name if statement.value is value else None
    return None


def list_decorator_names(node: ast.AST) -> list[str]:
    """Return the unqualified name of each decorator of `node`, whether or not it is called."""
    callees = (getattr(decorator, "func", decorator) for decorator in getattr(node, "decorator_list", ()))
    return list(map(get_unqualified_name, callees))


def is_property(node: ast.AST) -> bool:
    """Return whether `node` has a decorator such as `property` or `cached_property`."""
    return any("property" in name for name in list_decorator_names(node))


def list_parameters(arguments: ast.arguments) -> list[ast.arg]:
    """Return every parameter, in the order of the signature."""
    parameters = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
    return [parameter for parameter in parameters if parameter]


def list_positional_parameters(arguments: ast.arguments) -> list[ast.arg]:
    """Return the parameters that a positional argument can bind, in order."""
    return [*arguments.posonlyargs, *arguments.args]


def map_default_values(arguments: ast.arguments) -> dict[str, ast.expr]:
    """Return the default value of each parameter that has one, by the parameter's name."""
    positional = zip(reversed(list_positional_parameters(arguments)), reversed(arguments.defaults), strict=False)
    pairs = (*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
    return {parameter.arg: default for parameter, default in pairs if default}
