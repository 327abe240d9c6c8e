"""Special variables that list names: `__all__`, `__slots__` and `__match_args__`."""

import ast

from codemods.semantic.python.conventions.expressions import evaluate_module
from codemods.semantic.python.conventions.lazy_exports import find_lazy_export
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.symbols import Symbol, Value, ValueKind
from codemods.semantic.python.usages import AttributeUsage, OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import (
    SEQUENCE_LITERALS,
    find_assigned_name,
    find_call_argument,
    get_string,
    get_unqualified_name,
    strip_sequence_literals,
)
from codemods.syntax.python.sites import Site

_ATTRIBUTE_LISTS = ("__slots__", "__match_args__")
_CONVERSIONS = ("list", "tuple", "sorted", "set", "frozenset")


def explain_export(model: PythonModel, site: Site) -> Usage | None:
    """Explain an element of `__all__`."""
    if _find_list_name(site) != "__all__":
        return None
    module = model.names.get_module_symbol(site.module.source.path)
    symbols = model.names.resolve_module_attribute(module, site.name)
    if symbols:
        return SymbolUsage(symbols)
    is_lazy = bool(site.module.scope.get_definitions("__getattr__"))
    return OpaqueUsage.UNKNOWN if is_lazy else AttributeUsage(evaluate_module(model, site.scope))


def explain_lazy_export(model: PythonModel, site: Site) -> Usage | None:
    """Explain a name in the table, or in a condition, by which a module's `__getattr__` imports a definition."""
    if not site.is_whole_string or site.scope.name not in ((), ("__getattr__",)):
        return None
    symbols = find_lazy_export(model.names, model.names.get_module_symbol(site.module.source.path), site.name)
    return SymbolUsage(symbols) if symbols else None


def explain_attribute_list(model: PythonModel, site: Site) -> Usage | None:
    """Explain an element of `__slots__`, of `__match_args__`, or of another list of the class's own attributes."""
    list_name = _find_list_name(site) if site.scope.kind is ScopeKind.CLASS else None
    if list_name is None:
        return None
    class_symbol = get_scope_symbol(site.scope)
    if list_name in _ATTRIBUTE_LISTS or _lists_own_attributes(model, class_symbol, site.nodes[-2]):
        return AttributeUsage(frozenset({Value(class_symbol, ValueKind.INSTANCE)}))
    return None


def _lists_own_attributes(model: PythonModel, class_symbol: Symbol, node: ast.AST) -> bool:
    """Return whether each element of `node` names a member of a class that looks up its attributes by name."""
    if not isinstance(node, SEQUENCE_LITERALS):
        return False
    are_members = all(
        model.resolve_attribute(class_symbol, get_string(element) or "") for element in node.elts if get_string(element)
    )
    return are_members and model.database.get_model(DynamicAccess).has_own_lookup(class_symbol)


def _find_list_name(site: Site) -> str | None:
    """Return the variable of the list to which the string at `site` is added, or from which it is removed."""
    if get_unqualified_name(site.get_ancestor(1)) == "split" and isinstance(site.get_ancestor(2), ast.Call):
        nodes = site.nodes[:-2]
    elif site.is_whole_string:
        is_key = site.node in getattr(site.get_ancestor(1), "keys", ())
        nodes = site.nodes[:-1] if is_key else site.nodes
    else:
        return None
    nodes = strip_sequence_literals(nodes)
    while argument := find_call_argument(nodes):
        match argument.call.func:
            case ast.Attribute(value=ast.Name(id=name), attr="append" | "extend" | "insert" | "remove"):
                return name
            case ast.Name(id=name) if name in _CONVERSIONS:
                nodes = strip_sequence_literals(nodes[: nodes.index(argument.call) + 1])
            case _:
                return None
    return find_assigned_name(nodes)
