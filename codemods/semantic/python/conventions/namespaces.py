"""Dictionaries whose keys are attribute names: `globals()`, `vars(x)`, `x.__dict__` and `asdict(x)`."""

import ast

from codemods.semantic.python.conventions.expressions import (
    create_attribute_usage,
    evaluate_module,
    resolve_library_name,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.symbols import Value, ValueKind
from codemods.semantic.python.usages import AttributeUsage, Usage
from codemods.syntax.python.nodes import list_positional_parameters
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS
from codemods.syntax.python.variables import find_assigned_value

NAMESPACE_FUNCTIONS = frozenset(
    {
        "vars",
        "dir",
        "inspect.getmembers",
        "dataclasses.asdict",
        "attr.asdict",
        "dataclasses.fields",
        "attr.fields",
        "attr.fields_dict",
    }
)
NAMESPACE_ATTRIBUTES = frozenset(
    {"__dict__", "__members__", "__annotations__", "__dataclass_fields__", "_fields", "_field_defaults", "model_fields"}
)
_COPY_FUNCTIONS = ("dict", "list", "set", "sorted", "tuple")
_STANDARD_METACLASSES = ("type", "ABCMeta", "EnumMeta", "EnumType")
_NAMESPACE_PARAMETER_INDEX = 3
NAMESPACE_METHODS = frozenset({"_asdict", "model_dump"})


def explain_namespace_keyword(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `x.__dict__.update(name=value)`."""
    match site.get_ancestor(1):
        case ast.Call(func=ast.Attribute(value=mapping, attr="update")):
            return find_namespace_usage(model, site.scope, mapping)
    return None


def find_namespace_usage(model: PythonModel, scope: Scope, mapping: ast.expr) -> AttributeUsage | None:
    """Return the object whose attributes are the keys of `mapping`, if there is one."""
    if usage := _find_class_namespace_usage(model, scope, mapping):
        return usage
    scope, mapping = find_assigned_value(scope, mapping)
    match mapping:
        case ast.Attribute(value=receiver, attr=name) if name in NAMESPACE_ATTRIBUTES:
            return create_attribute_usage(model, scope, receiver)
        case ast.Call(func=ast.Attribute(value=receiver, attr=name)) if name in NAMESPACE_METHODS:
            return create_attribute_usage(model, scope, receiver)
        case ast.Call(func=ast.Attribute(value=ast.Attribute() | ast.Call() as original, attr="copy" | "keys")):
            return find_namespace_usage(model, scope, original)
        case ast.Call(func=function, args=arguments):
            callee = resolve_library_name(model, scope, function)
            if arguments and callee in _COPY_FUNCTIONS:
                return _find_copied_namespace_usage(model, scope, arguments[0])
            if arguments:
                return create_attribute_usage(model, scope, arguments[0]) if callee in NAMESPACE_FUNCTIONS else None
            if callee == "globals" or (callee in ("locals", "vars", "dir") and scope.parent is None):
                return AttributeUsage(evaluate_module(model, scope))
    return None


def _find_copied_namespace_usage(model: PythonModel, scope: Scope, original: ast.expr) -> AttributeUsage | None:
    # The value of a variable is not followed, because `names = list(names)` would not terminate.
    if isinstance(original, ast.Call | ast.Attribute):
        return find_namespace_usage(model, scope, original)
    return _find_class_namespace_usage(model, scope, original)


def _find_class_namespace_usage(model: PythonModel, scope: Scope, mapping: ast.expr) -> AttributeUsage | None:
    """Return the classes of a metaclass if `mapping` is the namespace parameter of its `__new__` or `__init__`."""
    if not isinstance(mapping, ast.Name) or not (method_scope := scope.find_binding_scope(mapping.id)):
        return None
    method, class_scope = method_scope.node, method_scope.declaring_scope
    if not (class_scope and isinstance(method, FUNCTIONS) and method.name in ("__new__", "__init__")):
        return None
    parameter_names = [parameter.arg for parameter in list_positional_parameters(method.args)]
    if mapping.id not in parameter_names or parameter_names.index(mapping.id) != _NAMESPACE_PARAMETER_INDEX:
        return None
    metaclass = get_scope_symbol(class_scope)
    is_metaclass = any(base.name[-1] in _STANDARD_METACLASSES for base in model.classes.get_ancestors(metaclass))
    return AttributeUsage(frozenset({Value(metaclass, ValueKind.INSTANCE)})) if is_metaclass else None
