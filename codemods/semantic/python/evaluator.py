"""The values of expressions, as far as scopes and declarations determine them. ty infers the rest."""

import ast
from collections.abc import Iterable
from typing import TYPE_CHECKING

from codemods.base.recursion import RecursionGuard
from codemods.base.sets import merge_known_sets
from codemods.semantic.python.name_resolver import NameResolver, get_scope_symbol
from codemods.semantic.python.signatures import get_receiver_parameter
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind, Values
from codemods.syntax.python.definitions import Definition, DefinitionKind
from codemods.syntax.python.nodes import is_property, list_decorator_names
from codemods.syntax.python.symbol_table import Scope, find_enclosing_class
from codemods.syntax.python.syntax_tree import FUNCTIONS

if TYPE_CHECKING:
    from codemods.semantic.python.classes import ClassHierarchy


_MAX_DEPTH = 24
_BUILTIN_TYPE_BY_NODE_TYPE: dict[type, str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.Tuple: "tuple",
    ast.JoinedStr: "str",
}
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_TYPING_MODULES = ("typing", "typing_extensions")


class Evaluator:
    def __init__(self, names: NameResolver, classes: "ClassHierarchy") -> None:
        self._names = names
        self._classes = classes
        self._guard = RecursionGuard[Values](max_depth=_MAX_DEPTH, cycle_result=None, overflow_result=None)

    def evaluate_node(self, scope: Scope, node: ast.expr) -> Values:
        """Return the values of the expression `node` in `scope`."""
        attribute_names = []
        while isinstance(node, ast.Attribute):
            attribute_names.append(node.attr)
            node = node.value
        values = self._evaluate_primary(scope, node)
        for name in reversed(attribute_names):
            values = None if values is None else merge_values(self.evaluate_attribute(value, name) for value in values)
        return values

    def evaluate_attribute(self, receiver: Value, name: str) -> Values:
        """Return the values of `receiver.name`."""
        symbol = receiver.symbol
        if symbol.kind is SymbolKind.CLASS:
            member = self._classes.find_member(symbol, name, skip_own=receiver.kind is ValueKind.SUPER)
            is_definition = member is not None and self._is_class_or_plain_method(member)
            return frozenset({Value(member)}) if member and is_definition else None
        if symbol.kind in (SymbolKind.MODULE, SymbolKind.EXTERNAL) and receiver.kind is ValueKind.OBJECT:
            return merge_values(map(self.evaluate_symbol, self._names.resolve_module_attribute(symbol, name)))
        return None

    def evaluate_symbol(self, symbol: Symbol) -> Values:
        """Return the values of the variable, or the definition, that `symbol` identifies."""
        if symbol.kind not in (SymbolKind.VARIABLE, SymbolKind.PARAMETER):
            return frozenset({Value(symbol)})
        scopes = dict.fromkeys(scope for scope, _ in self._names.find_definitions(symbol))
        return merge_values(self._evaluate_variable(scope, symbol.name[-1]) for scope in scopes)

    def evaluate_annotation(self, scope: Scope, node: ast.expr) -> Values:
        """Return the instances that an annotation of classes allows. None is not among them."""
        match node:
            case ast.Constant(value=None):
                return frozenset()
            case ast.BinOp(op=ast.BitOr()):
                return merge_values(self.evaluate_annotation(scope, side) for side in (node.left, node.right))
            case ast.Subscript():
                return self.evaluate_annotation(scope, node.value)
        classes = self.evaluate_node(scope, node) if isinstance(node, ast.Name | ast.Attribute) else None
        if classes is None or not all(map(_is_nominal_type, classes)):
            return None
        return frozenset(value._replace(kind=ValueKind.INSTANCE) for value in classes)

    def _evaluate_primary(self, scope: Scope, node: ast.expr) -> Values:
        match node:
            case ast.Name():
                offset, _ = scope.module.tree.get_range(node)
                if binding_scope := scope.find_binding_scope(node.id, offset):
                    return self._evaluate_variable(binding_scope, node.id)
                return merge_values(map(self.evaluate_symbol, self._names.resolve_variable(scope, node.id, offset)))
            case ast.Call():
                return self._evaluate_call(scope, node)
            case ast.Constant():
                return _create_builtin_instance(type(node.value).__name__)
            case ast.IfExp():
                return merge_values(self.evaluate_node(scope, branch) for branch in (node.body, node.orelse))
        builtin_type = _BUILTIN_TYPE_BY_NODE_TYPE.get(type(node))
        return _create_builtin_instance(builtin_type) if builtin_type else None

    def _evaluate_call(self, scope: Scope, node: ast.Call) -> Values:
        is_chained_call = isinstance(getattr(node.func, "value", node.func), ast.Call)
        callees = None if is_chained_call else self.evaluate_node(scope, node.func)
        if callees == frozenset({Value(Symbol.create_builtin("super"))}):
            class_scope = find_enclosing_class(scope)
            return frozenset({Value(get_scope_symbol(class_scope), ValueKind.SUPER)}) if class_scope else None
        if callees is None or not all(
            callee.symbol.kind is SymbolKind.CLASS and callee.kind is ValueKind.OBJECT for callee in callees
        ):
            return None
        return frozenset(callee._replace(kind=ValueKind.INSTANCE) for callee in callees)

    def _evaluate_variable(self, scope: Scope, name: str) -> Values:
        alternatives = (
            self._evaluate_definition(scope, name, definition) for definition in scope.get_definitions(name)
        )
        return self._guard.run_query((scope, name), lambda: merge_values(alternatives))

    def _evaluate_definition(self, scope: Scope, name: str, definition: Definition) -> Values:
        if definition.kind is DefinitionKind.PARAMETER:
            return self.evaluate_parameter(scope, definition)
        if definition.kind is DefinitionKind.ASSIGNMENT:
            # A `global` assignment is evaluated in another scope than that of its variable.
            is_own_statement = definition in scope.bindings.definitions.get(name, ())
            if definition.annotation and (declared := self.evaluate_annotation(scope, definition.annotation)):
                return declared
            return self.evaluate_node(scope, definition.value) if definition.value and is_own_statement else None
        if definition.kind is DefinitionKind.OTHER:
            return None
        symbols = self._names.resolve_definitions(scope, name, [definition])
        return merge_values(map(self.evaluate_symbol, symbols))

    def evaluate_parameter(self, scope: Scope, definition: Definition) -> Values:
        """Return the values of the parameter that `definition` binds in `scope`."""
        function = scope.node
        assert isinstance(function, (*FUNCTIONS, ast.Lambda)) and scope.parent
        if definition.node in (function.args.vararg, function.args.kwarg):
            return _create_builtin_instance("tuple" if definition.node is function.args.vararg else "dict")
        if definition.node is get_receiver_parameter(scope) and (class_scope := scope.declaring_scope):
            is_class_method = (
                "classmethod" in list_decorator_names(function) or scope.name[-1] in _IMPLICIT_CLASS_METHODS
            )
            kind = ValueKind.OBJECT if is_class_method else ValueKind.INSTANCE
            return frozenset({Value(get_scope_symbol(class_scope), kind)})
        return self.evaluate_annotation(scope.parent, definition.annotation) if definition.annotation else None

    def _is_class_or_plain_method(self, member: Symbol) -> bool:
        if member.kind is not SymbolKind.FUNCTION:
            return member.kind is SymbolKind.CLASS
        return not any(is_property(scope.node) for scope in self._names.find_scopes(member))


def merge_values(alternatives: Iterable[Values]) -> Values:
    """Return the union of `alternatives`, or None if one is unknown or there is none."""
    return merge_known_sets(alternatives) or None


def _create_builtin_instance(type_name: str) -> Values:
    return frozenset({Value(Symbol.create_builtin(type_name), ValueKind.INSTANCE)})


def _is_nominal_type(value: Value) -> bool:
    """Return False for `Any`, `Optional`, `type`, `object` and the like, which do not name the receiver's class."""
    symbol = value.symbol
    if symbol.kind is SymbolKind.EXTERNAL:
        return symbol.name[0] not in _TYPING_MODULES and symbol.name[-1] not in ("object", "type")
    return symbol.kind is SymbolKind.CLASS and value.kind is ValueKind.OBJECT
