"""The types of an expression, given those of variables, members and the results of functions."""

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codemods.base.sets import union_sets
from codemods.semantic.python.flow.annotations import AnnotationReader
from codemods.semantic.python.flow.control_flow import find_tested_classes, list_local_nodes
from codemods.semantic.python.flow.fixtures import find_fixture_parameters
from codemods.semantic.python.flow.library import infer_library_call, infer_library_method_call
from codemods.semantic.python.flow.types import (
    CALLABLE,
    CLIENT_TYPE,
    CONTEXT_MANAGER,
    DICT,
    LIST,
    MAX_LITERAL_ELEMENTS,
    NOTHING,
    TUPLE,
    UNKNOWN,
    UNKNOWN_TYPE,
    Type,
    Types,
    assume_types,
    convert_values,
    create_builtin,
    create_container,
    get_iterated_types,
)
from codemods.semantic.python.symbols import SymbolKind, ValueKind
from codemods.syntax.python.symbol_table import Scope

if TYPE_CHECKING:
    from codemods.semantic.python.flow.value_flow import ValueFlow

_MAX_DEPTH = 150


class ExpressionInference:
    def __init__(self, flow: "ValueFlow") -> None:
        self._flow = flow
        self._model = flow.model
        self._depth = 0

    def infer_types(self, scope: Scope, node: ast.expr) -> Types:
        """Return the types of `node` in `scope`. None is not among them."""
        if self._depth > _MAX_DEPTH:
            return UNKNOWN
        self._depth += 1
        try:
            if isinstance(node, ast.Name | ast.Attribute):
                return self._infer_reference(scope, node)
            return self._infer_operation(scope, node)
        finally:
            self._depth -= 1

    def infer_iteration(self, containers: Types) -> Types:
        """Return the types that iteration over `containers` yields."""
        return union_sets(map(self._iterate_type, containers))

    def call_method(self, receivers: Types, name: str) -> Types:
        """Return the result of the special method `name` of `receivers`."""
        methods = union_sets(self._infer_attribute(receiver, name) for receiver in receivers)
        return union_sets(
            self._flow.infer_result(method.symbol) if method.symbol.kind is SymbolKind.FUNCTION else UNKNOWN
            for method in methods
        )

    def select_item(self, containers: Types, index: int | None) -> Types:
        """Return the types of `container[index]`. `index` is None unless it is a constant integer."""
        return union_sets(self._select_item(container, index) for container in containers)

    def _infer_reference(self, scope: Scope, node: ast.Name | ast.Attribute) -> Types:
        nodes = list_local_nodes(scope, node)
        reader = AnnotationReader(self._model, scope)
        tested = union_sets(map(reader.read_types, find_tested_classes(scope, nodes)))
        if tested and tested.isdisjoint(UNKNOWN):
            return tested
        if isinstance(node, ast.Name):
            return self._flow.infer_variable(scope, node, nodes)
        if parameters := find_fixture_parameters(scope, node):
            return self._infer_union(scope.parent or scope, parameters)
        return union_sets(
            self._infer_attribute(receiver, node.attr) for receiver in self.infer_types(scope, node.value)
        )

    def _infer_operation(self, scope: Scope, node: ast.expr) -> Types:
        match node:
            case ast.Call():
                return self._infer_call(scope, node)
            case ast.Subscript(slice=ast.Slice()):
                return create_container(LIST, self.infer_iteration(self.infer_types(scope, node.value)))
            case ast.Subscript(slice=index):
                is_position = isinstance(index, ast.Constant) and isinstance(index.value, int)
                return self.select_item(
                    self.infer_types(scope, node.value), ast.literal_eval(index) if is_position else None
                )
            case ast.IfExp():
                return self.infer_types(scope, node.body) | self.infer_types(scope, node.orelse)
            case ast.BoolOp():
                return self._infer_union(scope, node.values)
            case ast.Await() | ast.NamedExpr():
                return self.infer_types(scope, node.value)
            case ast.BinOp():
                left = self.infer_types(scope, node.left)
                return left if left == create_builtin("str") else UNKNOWN
        return self._infer_literal(scope, node)

    def _infer_literal(self, scope: Scope, node: ast.expr) -> Types:
        match node:
            case ast.Constant(value=None):
                return NOTHING
            case ast.JoinedStr():
                return create_builtin("str")
            case ast.Tuple(elts=items) if not any(isinstance(item, ast.Starred) for item in items):
                return create_container(TUPLE, *(self.infer_types(scope, item) for item in items)) if items else NOTHING
            case ast.List(elts=items) | ast.Set(elts=items):
                return create_container(LIST, self._infer_mutable_elements(scope, items))
            case ast.Dict(values=items):
                return create_container(DICT, UNKNOWN, self._infer_mutable_elements(scope, items))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return create_container(
                    LIST, assume_types(self.infer_types(scope.module.get_scope(node, scope), node.elt))
                )
        return convert_values(self._model.evaluate_node(scope, node))

    def _infer_union(self, scope: Scope, nodes: Sequence[ast.expr]) -> Types:
        return union_sets(self.infer_types(scope, node) for node in nodes)

    def _infer_mutable_elements(self, scope: Scope, items: Sequence[ast.expr]) -> Types:
        """Return the elements of a literal, to which any other code may add."""
        return self._infer_union(scope, items[:MAX_LITERAL_ELEMENTS]) | UNKNOWN

    def _infer_attribute(self, receiver: Type, name: str) -> Types:
        symbol = receiver.symbol
        if receiver == CLIENT_TYPE:
            return frozenset({CLIENT_TYPE})
        if symbol.kind is SymbolKind.CLASS:
            if name == "__class__":
                return frozenset({receiver._replace(kind=ValueKind.OBJECT)})
            return self._flow.infer_member(symbol, name, skip_own=receiver.kind is ValueKind.SUPER)
        if symbol.kind in (SymbolKind.MODULE, SymbolKind.EXTERNAL) and receiver.kind is ValueKind.OBJECT:
            attributes = self._model.names.resolve_module_attribute(symbol, name)
            return union_sets(map(self._flow.infer_symbol, attributes)) if attributes else UNKNOWN
        return UNKNOWN

    def _infer_call(self, scope: Scope, call: ast.Call) -> Types:
        if isinstance(call.func, ast.Name) and call.func.id == "super":
            return convert_values(self._model.evaluate_node(scope, call))
        if not isinstance(call.func, ast.Attribute) or find_fixture_parameters(scope, call.func):
            return union_sets(self._call_type(scope, call, callee) for callee in self.infer_types(scope, call.func))
        if call.func.attr == "__new__" and call.args:
            return frozenset(map(_create_instance, self.infer_types(scope, call.args[0])))
        results = []
        for receiver in self.infer_types(scope, call.func.value):
            if receiver.symbol.kind is SymbolKind.EXTERNAL and receiver.kind is ValueKind.INSTANCE:
                results.append(
                    infer_library_method_call(receiver, call.func.attr, lambda: self._infer_arguments(scope, call))
                )
            else:
                callees = self._infer_attribute(receiver, call.func.attr)
                results += [self._call_type(scope, call, callee) for callee in callees]
        return union_sets(results)

    def _infer_arguments(self, scope: Scope, call: ast.Call) -> list[Types]:
        return [self.infer_types(scope, argument) for argument in call.args]

    def _call_type(self, scope: Scope, call: ast.Call, callee: Type) -> Types:
        symbol, is_object = callee.symbol, callee.kind is ValueKind.OBJECT
        if symbol.kind is SymbolKind.FUNCTION:
            return self._flow.infer_result(symbol)
        if symbol.kind is SymbolKind.CLASS:
            instance = frozenset({callee._replace(kind=ValueKind.INSTANCE)})
            return instance if is_object else self.call_method(instance, "__call__")
        if symbol == CALLABLE and callee.arguments:
            return callee.arguments[0]
        if symbol.kind is not SymbolKind.EXTERNAL or not is_object:
            return frozenset({CLIENT_TYPE}) if callee == CLIENT_TYPE else UNKNOWN
        if symbol.name[-1] == "cast" and symbol.name[0].startswith("typing") and call.args:
            return assume_types(AnnotationReader(self._model, scope).read_types(call.args[0]))
        if symbol.name == ("functools", "partial") and call.args:
            # Its arguments are not those of the wrapped call, so the result must not depend on them.
            bare_call = ast.Call(call.args[0], [], [])
            wrapped = self.infer_types(scope, call.args[0])
            results = union_sets(self._call_type(scope, bare_call, function) for function in wrapped)
            return create_container(CALLABLE, results)
        if symbol.name in (("pytest", "raises"), ("pytest", "warns")):
            return create_container(CONTEXT_MANAGER, frozenset({Type(symbol)}))
        return infer_library_call(symbol, lambda: self._infer_arguments(scope, call), self.infer_iteration)

    def _iterate_type(self, container: Type) -> Types:
        if container.symbol.kind is not SymbolKind.CLASS:
            return get_iterated_types(container)
        instances = frozenset({container._replace(kind=ValueKind.INSTANCE)})
        if container.kind is ValueKind.OBJECT:
            return instances
        return union_sets(
            self.call_method(frozenset({iterator}), "__next__")
            if iterator.symbol.kind is SymbolKind.CLASS
            else get_iterated_types(iterator)
            for iterator in self.call_method(instances, "__iter__")
        )

    def _select_item(self, container: Type, index: int | None) -> Types:
        if container.kind is ValueKind.OBJECT:
            # A generic class with arguments, or the member of an enumeration.
            return frozenset({container})
        if container.symbol.kind is SymbolKind.CLASS:
            return self.call_method(frozenset({container}), "__getitem__")
        if container.symbol == TUPLE and index is not None and container.arguments:
            return container.arguments[index] if index < len(container.arguments) else NOTHING
        is_mapping = container.symbol != TUPLE and len(container.arguments) > 1
        return container.arguments[-1] if is_mapping else get_iterated_types(container)


def _create_instance(class_type: Type) -> Type:
    is_class = class_type.symbol.kind is SymbolKind.CLASS and class_type.kind is ValueKind.OBJECT
    return class_type._replace(kind=ValueKind.INSTANCE) if is_class else UNKNOWN_TYPE
