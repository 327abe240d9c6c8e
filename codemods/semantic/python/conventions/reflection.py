"""Functions that take an attribute's name: `getattr`, `attrgetter`, `patch.object`, `monkeypatch.setattr` and so on."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from codemods.semantic.python.conventions.expressions import create_attribute_usage, is_call_of, resolve_library_name
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.usages import AttributeUsage, Usage
from codemods.syntax.python.nodes import find_call_argument, get_argument, get_string
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope

ATTRIBUTE_HOOKS = ("__getattr__", "__getattribute__", "__setattr__", "__delattr__")
_FUNCTIONS = frozenset({"getattr", "setattr", "hasattr", "delattr", "inspect.getattr_static"})
# Their receivers are fixtures, so only the end of the name is known.
_METHOD_SUFFIXES = (".patch.object", ".setattr", ".delattr", "mocker.spy")
_SPECIAL_METHOD_ARGUMENT_COUNTS = {"__getattribute__": 1, "__getattr__": 1, "__delattr__": 1, "__setattr__": 2}


class AttributeLookup(NamedTuple):
    receiver: ast.expr | None
    """None if the receiver is supplied later, as for `attrgetter`."""
    names: Sequence[ast.expr]


def explain_attribute_path(model: PythonModel, site: Site) -> Usage | None:
    """Explain a component of the string in `attrgetter("first.second")`."""
    is_component = get_string(site.node) is not None and not site.is_whole_string
    if is_component and is_call_of(model, site.scope, site.get_ancestor(1), ("operator.attrgetter",)):
        return AttributeUsage(None)
    return None


def find_attribute_name_usage(model: PythonModel, scope: Scope, nodes: Sequence[ast.AST]) -> AttributeUsage | None:
    """Return the attribute that the last of the nested `nodes` names as the argument of a reflective call."""
    argument = find_call_argument(nodes)
    lookup = find_attribute_lookup(model, scope, argument.call) if argument else None
    if lookup is None or nodes[-1] not in lookup.names:
        return None
    return create_attribute_usage(model, scope, lookup.receiver) if lookup.receiver else AttributeUsage(None)


def find_attribute_lookup(model: PythonModel, scope: Scope, call: ast.Call) -> AttributeLookup | None:
    """Return the receiver and the name arguments of `call` if it accesses an attribute by name."""
    if isinstance(call.func, ast.Attribute) and call.func.attr in _SPECIAL_METHOD_ARGUMENT_COUNTS:
        is_unbound = len(call.args) > _SPECIAL_METHOD_ARGUMENT_COUNTS[call.func.attr]
        if is_unbound:
            return AttributeLookup(call.args[0], call.args[1:2])
        return AttributeLookup(call.func.value, call.args[:1])
    callee = resolve_library_name(model, scope, call.func)
    if callee == "operator.attrgetter":
        return AttributeLookup(None, call.args)
    if callee == "operator.methodcaller":
        return AttributeLookup(None, call.args[:1])
    if callee not in _FUNCTIONS and not callee.endswith(_METHOD_SUFFIXES):
        return None
    receiver = get_argument(call, 0, "target")
    name = get_argument(call, 1, "attribute") or get_argument(call, None, "name")
    has_dotted_target = callee not in _FUNCTIONS and get_string(receiver) is not None
    return AttributeLookup(receiver, [name]) if name and not has_dotted_target else None
