"""The keys of a `TypedDict` in a dictionary literal, whose type follows from its context."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from codemods.semantic.python.conventions.arguments import Parameter, find_parameters
from codemods.semantic.python.conventions.expressions import is_call_of
from codemods.semantic.python.conventions.records import is_typed_dict
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Value, ValueKind, Values
from codemods.semantic.python.usages import AttributeUsage, Usage
from codemods.syntax.python.nodes import SEQUENCE_LITERALS, find_call_argument, get_string, get_unqualified_name
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS
from codemods.syntax.python.variables import find_assigned_value

_WRAPPERS = ("Optional", "Required", "NotRequired", "ReadOnly", "Final", "ClassVar", "Unpack")


class _Annotation(NamedTuple):
    scope: Scope
    node: ast.expr


def explain_literal_key(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `{"name": value}` where a `TypedDict` is expected."""
    is_key = site.is_whole_string and site.node in getattr(site.get_ancestor(1), "keys", ())
    return _find_key_usage(model, site, site.nodes[:-1]) if is_key else None


def explain_dict_keyword(model: PythonModel, site: Site) -> Usage | None:
    """Explain `name` in `dict(name=value)` where a `TypedDict` is expected, and in a call that unpacks one."""
    call = site.get_ancestor(1)
    if is_call_of(model, site.scope, call, ("dict",)):
        return _find_key_usage(model, site, site.nodes[:-1])
    parameters = find_parameters(model, site.scope, site.nodes[-2], site.name)
    annotations = _list_annotations(parameters)
    is_unpacked = any(parameter.is_variadic for parameter in parameters)
    return _create_usage(model, annotations, site.name) if is_unpacked else None


def evaluate_returned_mapping(model: PythonModel, scope: Scope, node: ast.expr) -> Values:
    """Return the `TypedDict` that `node` is if it calls a function with that return annotation."""
    scope, node = find_assigned_value(scope, node)
    callees = model.evaluate_node(scope, node.func) if isinstance(node, ast.Call) else None
    annotations = [
        _Annotation(function.parent, function.node.returns)
        for callee in callees or ()
        for function in model.names.find_scopes(callee.symbol)
        if isinstance(function.node, FUNCTIONS) and function.node.returns and function.parent
    ]
    return frozenset(_evaluate_typed_dicts(model, annotations)) or None


def _find_key_usage(model: PythonModel, site: Site, nodes: Sequence[ast.AST]) -> Usage | None:
    return _create_usage(model, _find_expected_types(model, site.scope, nodes), site.name)


def _create_usage(model: PythonModel, annotations: list[_Annotation], name: str) -> Usage | None:
    classes = [
        value for value in _evaluate_typed_dicts(model, annotations) if model.resolve_attribute(value.symbol, name)
    ]
    return AttributeUsage(frozenset(classes)) if classes else None


def _evaluate_typed_dicts(model: PythonModel, annotations: list[_Annotation]) -> list[Value]:
    return [
        Value(value.symbol, ValueKind.INSTANCE)
        for scope, annotation in annotations
        for node in _list_alternatives(annotation)
        for value in model.evaluator.evaluate_annotation(scope, node) or ()
        if is_typed_dict(model, value.symbol)
    ]


def _list_alternatives(annotation: ast.expr) -> list[ast.expr]:
    match annotation:
        case ast.BinOp(left=left, right=right):
            return [*_list_alternatives(left), *_list_alternatives(right)]
        case ast.Subscript(value=generic, slice=argument) if get_unqualified_name(generic) in _WRAPPERS:
            return _list_alternatives(argument)
    return [annotation]


def _find_expected_types(model: PythonModel, scope: Scope, nodes: Sequence[ast.AST]) -> list[_Annotation]:
    """Return the annotations that the last of the nested `nodes` must satisfy."""
    node, parent = nodes[-1], nodes[-2]
    match parent:
        case ast.AnnAssign(annotation=annotation):
            return [_Annotation(scope, annotation)]
        case ast.Assign(targets=[ast.Name() as variable]):
            return _find_declared_types(scope, variable.id)
        case ast.Return() if isinstance(scope.node, FUNCTIONS) and scope.node.returns and scope.parent:
            return [_Annotation(scope.parent, scope.node.returns)]
        case ast.IfExp() | ast.BoolOp():
            return _find_expected_types(model, scope, nodes[:-1])
        case ast.Dict(keys=keys, values=values) if node in values:
            annotations = _find_expected_types(model, scope, nodes[:-1])
            key = get_string(keys[values.index(node)])
            return [*_find_element_types(annotations), *_find_field_types(model, annotations, key or "")]
        case _ if isinstance(parent, (*SEQUENCE_LITERALS, ast.ListComp)):
            return _find_element_types(_find_expected_types(model, scope, nodes[:-1]))
    return _find_argument_types(model, scope, nodes)


def _find_argument_types(model: PythonModel, scope: Scope, nodes: Sequence[ast.AST]) -> list[_Annotation]:
    argument = find_call_argument(nodes)
    if argument is None:
        return []
    call = argument.call
    if is_call_of(model, scope, call, ("typing.cast",)):
        return [_Annotation(scope, call.args[0])] if call.args else []
    if isinstance(call.func, ast.Attribute) and call.func.attr == "append" and isinstance(call.func.value, ast.Name):
        return _find_element_types(_find_declared_types(scope, call.func.value.id))
    parameters = find_parameters(model, scope, call, argument.key)
    annotations = _list_annotations(parameters)
    # The argument may be that of the `TypedDict` itself.
    return annotations or [_Annotation(scope, call.func)]


def _find_declared_types(scope: Scope, name: str) -> list[_Annotation]:
    binding_scope = scope.find_binding_scope(name) or scope
    definitions = binding_scope.get_definitions(name)
    return [_Annotation(binding_scope, definition.annotation) for definition in definitions if definition.annotation]


def _find_element_types(annotations: list[_Annotation]) -> list[_Annotation]:
    return [
        _Annotation(scope, argument)
        for scope, annotation in annotations
        for node in _list_alternatives(annotation)
        if isinstance(node, ast.Subscript)
        for argument in getattr(node.slice, "elts", [node.slice])
    ]


def _find_field_types(model: PythonModel, annotations: list[_Annotation], name: str) -> list[_Annotation]:
    return [
        _Annotation(scope, definition.annotation)
        for value in _evaluate_typed_dicts(model, annotations)
        for field in model.resolve_attribute(value.symbol, name)
        for scope, definition in model.names.find_definitions(field)
        if definition.annotation
    ]


def _list_annotations(parameters: Sequence[Parameter]) -> list[_Annotation]:
    return [_Annotation(scope, node.annotation) for scope, node, _ in parameters if node.annotation]
