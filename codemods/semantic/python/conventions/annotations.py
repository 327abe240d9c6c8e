"""Quoted types: in annotations, `cast`, `TypeVar` bounds, type aliases and the arguments of generic types."""

import ast
import re
from collections.abc import Sequence

from codemods.semantic.python.conventions.expressions import evaluate_symbols, get_text_around, resolve_library_name
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import SymbolKind, ValueKind
from codemods.semantic.python.usages import AttributeUsage, OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.nodes import find_call_argument, get_string, get_unqualified_name
from codemods.syntax.python.sites import Site

_QUALIFIER = re.compile(r"(?:\w+\.)*$")
_OPEN_LITERAL = re.compile(r"Literal\[[^\]]*$")
_BUILTIN_GENERICS = frozenset({"list", "dict", "set", "frozenset", "tuple", "type"})
_GENERIC_MODULES = ("typing.", "collections.", "weakref.", "queue.", "asyncio.")
_TYPE_ARGUMENT_KEYS = {
    "typing.cast": (0, "typ"),
    "typing.ForwardRef": (0,),
    "typing.assert_type": (1,),
    "typing.NewType": (1,),
    "typing.TypeAliasType": (1, "value"),
    "typing.TypeVar": (*range(1, 10), "bound", "default"),
}


def explain_quoted_type(model: PythonModel, site: Site) -> Usage | None:
    """Explain a name in a string that a type checker evaluates as a type."""
    if get_string(site.node) is None or not _is_type_expression(model, site, site.nodes):
        return None
    before, _ = get_text_around(site)
    if _is_literal_value(site.nodes) or _OPEN_LITERAL.search(before):
        # A literal type lists the values that its variable may have, like a comparison.
        return OpaqueUsage.DATA if site.is_whole_string else None
    qualifier = _QUALIFIER.search(before)
    first_name, *attribute_names = (*filter(None, qualifier[0].split(".") if qualifier else ()), site.name)
    symbols = model.names.resolve_variable(site.scope, first_name, site.start)
    symbols = symbols or model.names.resolve_variable(site.scope, first_name)
    for name in attribute_names:
        receivers, symbols = symbols, model.resolve_attribute_path(symbols, [name])
        if not symbols:
            return AttributeUsage(evaluate_symbols(model, receivers))
    return SymbolUsage(symbols) if symbols else None


def is_in_quoted_type(model: PythonModel, site: Site) -> bool:
    """Return whether `site` is a name in a quoted type, whether or not it resolves."""
    if get_string(site.node) is None or not _is_type_expression(model, site, site.nodes):
        return False
    return not (_is_literal_value(site.nodes) or _OPEN_LITERAL.search(get_text_around(site)[0]))


def _is_type_expression(model: PythonModel, site: Site, nodes: Sequence[ast.AST]) -> bool:
    """Return whether the last of the nested `nodes` is, or is a part of, a type."""
    node, parent = nodes[-1], nodes[-2]
    if node in (getattr(parent, field, None) for field in ("annotation", "returns", "bound")):
        return True
    match parent:
        case ast.AnnAssign(annotation=annotation):
            return (get_string(annotation) or get_unqualified_name(annotation)).endswith("TypeAlias")
        case ast.Subscript(value=generic, slice=index) if index is node:
            return _is_type_expression(model, site, nodes[:-1]) or _is_generic_type(model, site, generic)
        case ast.Tuple() | ast.List() | ast.BinOp(op=ast.BitOr()):
            return _is_type_expression(model, site, nodes[:-1])
        case ast.ClassDef(bases=bases):
            return node in bases
    if argument := find_call_argument(nodes):
        return argument.key in _TYPE_ARGUMENT_KEYS.get(resolve_library_name(model, site.scope, argument.call.func), ())
    return type(parent).__name__ == "TypeAlias"


def _is_generic_type(model: PythonModel, site: Site, node: ast.expr) -> bool:
    name = resolve_library_name(model, site.scope, node)
    if name in _BUILTIN_GENERICS or name.startswith(_GENERIC_MODULES):
        return True
    return any(
        value.symbol.kind is SymbolKind.CLASS
        and value.kind is ValueKind.OBJECT
        and any(ancestor.name[-1] in ("Generic", "Protocol") for ancestor in model.classes.get_ancestors(value.symbol))
        for value in model.evaluate_node(site.scope, node) or ()
    )


def _is_literal_value(nodes: Sequence[ast.AST]) -> bool:
    """Return whether the string is an argument of `Literal`, or the metadata of `Annotated`."""
    match nodes[-3:]:
        case [ast.Subscript(value=generic), ast.Tuple(elts=[first, *_]), node]:
            name = get_unqualified_name(generic)
            return name == "Literal" or (name == "Annotated" and node is not first)
        case [_, ast.Subscript(value=generic), _]:
            return get_unqualified_name(generic) == "Literal"
    return False
