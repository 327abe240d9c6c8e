"""The functions that a call invokes: through aliases, wrappers, constructors and `super()`."""

import ast
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple, TypeGuard

from codemods.base.encoding import encode
from codemods.base.recursion import RecursionGuard
from codemods.base.sets import union_sets
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.classes import UNKNOWN_BASE, get_declaring_class
from codemods.semantic.python.flow.fixtures import find_fixture_parameters
from codemods.semantic.python.flow.value_flow import ValueFlow
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_variable_symbol
from codemods.semantic.python.signatures import Signature, get_receiver_parameter, read_signature
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind
from codemods.syntax.python.definitions import Definition, DefinitionKind, ScopeKind
from codemods.syntax.python.nodes import get_unqualified_name, is_property, list_decorator_names
from codemods.syntax.python.symbol_table import Scope

CONSTRUCTOR_NAMES = ("__new__", "__init__")
_NO_SYMBOL = Symbol(SymbolKind.EXTERNAL, "", ("",))
_FIELD_CLASS_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable", "attrs", "s"})
_MAX_DEPTH = 16


class CalleeKind(Enum):
    FUNCTION = auto()
    """A function of the project."""
    EXTERNAL = auto()
    """A builtin, a part of a dependency, or a generated constructor."""
    MEMBER = auto()
    """An attribute of a receiver whose type is unknown. The symbol has only the attribute's name."""
    CALLBACK = auto()
    """The value of a parameter."""
    DYNAMIC = auto()
    """Any other computed value."""
    NONE = auto()
    """There is no call."""


class Callee(NamedTuple):
    kind: CalleeKind
    symbol: Symbol = _NO_SYMBOL
    name_location: tuple[str, int] | None = None
    """For a member, the path and the offset at which a language server can resolve it."""
    is_constructor: bool = False


Callees = frozenset[Callee]
_DYNAMIC = frozenset({Callee(CalleeKind.DYNAMIC)})


class CallResolver:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._subclasses = database.get_model(SubclassIndex)
        self._value_flow = ValueFlow(self._model)
        self._signatures: dict[Symbol, list[Signature]] = {}
        self._constructors: dict[Symbol, Callees] = {}
        self._guard = RecursionGuard[Callees](max_depth=_MAX_DEPTH, cycle_result=frozenset(), overflow_result=_DYNAMIC)

    def find_function_scopes(self, function: Symbol) -> list[Scope]:
        """Return the scope of each definition of `function`: several for overloads and alternatives."""
        return [scope for scope in self._model.names.find_scopes(function) if scope.kind is ScopeKind.FUNCTION]

    def get_signatures(self, function: Symbol) -> list[Signature]:
        """Return the signature of each definition of `function`."""
        if function not in self._signatures:
            self._signatures[function] = list(map(read_signature, self.find_function_scopes(function)))
        return self._signatures[function]

    def declares_keyword(self, function: Symbol, keyword: str) -> bool:
        """Return whether `function` has a parameter that `keyword` binds."""
        return any(keyword in signature.keyword_names for signature in self.get_signatures(function))

    def resolve_expression(self, scope: Scope, node: ast.expr) -> Callees:
        """Return what a call of the expression `node` invokes."""
        return self._guard.run_query(node, lambda: self._resolve_expression(scope, node))

    def resolve_symbol(self, symbol: Symbol) -> Callees:
        """Return what a call of the function, class or variable `symbol` invokes."""
        if symbol.kind is SymbolKind.EXTERNAL:
            return frozenset({Callee(CalleeKind.EXTERNAL, symbol)})
        if symbol.kind is SymbolKind.MODULE:
            return frozenset()
        definitions = self._model.names.find_definitions(symbol)
        callees = (self._resolve_definition(scope, symbol.name[-1], definition) for scope, definition in definitions)
        if definitions:
            return union_sets(callees)
        is_attribute = symbol.kind is SymbolKind.VARIABLE and len(symbol.name) > 1
        return (is_attribute and self._resolve_instance_attribute(symbol)) or _DYNAMIC

    def resolve_constructor(self, class_symbol: Symbol) -> Callees:
        """Return the `__new__` and `__init__` that a call of the class invokes."""
        if class_symbol not in self._constructors:
            ancestors = self._model.classes.get_ancestors(class_symbol)
            allocators = self._resolve_in_order(ancestors, "__new__")
            callees = {callee for callee in allocators if callee.kind is CalleeKind.FUNCTION}
            initializers = self._resolve_in_order(ancestors, "__init__")
            callees |= {callee for callee in initializers if not callees or callee.kind is CalleeKind.FUNCTION}
            self._constructors[class_symbol] = frozenset(callee._replace(is_constructor=True) for callee in callees)
        return self._constructors[class_symbol]

    def resolve_class_keywords(self, class_scope: Scope, class_symbol: Symbol) -> Callees:
        """Return what receives the keywords of a `class` statement: `__init_subclass__` and the metaclass."""
        ancestors = self._model.classes.get_ancestors(class_symbol)
        inherited_scopes = (scope for ancestor in ancestors[1:] for scope in self._model.names.find_scopes(ancestor))
        callees = set(self._resolve_in_order(ancestors[1:], "__init_subclass__"))
        for scope in (class_scope, *inherited_scopes):
            for keyword in getattr(scope.node, "keywords", ()):
                if keyword.arg == "metaclass" and scope.parent:
                    callees |= self.resolve_expression(scope.parent, keyword.value)
        return frozenset(callee for callee in callees if callee.kind is CalleeKind.FUNCTION)

    def resolve_attribute(self, scope: Scope, receiver: ast.expr, name: str, offset: int | None = None) -> Callees:
        """Return what a call of `receiver.name` invokes. `offset` is that of the name."""
        # An offset in a doctest or a notebook is not one of the file.
        location = (scope.module.source.path, offset) if offset and not scope.module.scope_name else None
        member = create_member_callee(name, location)
        receivers = self._model.evaluate_node(scope, receiver) or ()
        callees = [self._resolve_member(value, name) or frozenset({member}) for value in receivers]
        return union_sets(callees) or frozenset({member})

    def _resolve_expression(self, scope: Scope, node: ast.expr) -> Callees:
        start, end = scope.module.tree.get_range(node)
        match node:
            case ast.Name():
                if binding_scope := scope.find_binding_scope(node.id, start):
                    definitions = binding_scope.get_definitions(node.id)
                    return union_sets(
                        self._resolve_definition(binding_scope, node.id, definition) for definition in definitions
                    )
                symbols = self._model.names.resolve_variable(scope, node.id, start)
                return union_sets(map(self.resolve_symbol, symbols)) or _create_member(node.id)
            case ast.Attribute(attr="__class__"):
                return self._resolve_class_of(scope, node.value)
            case ast.Attribute(value=ast.Name(id="request"), attr="param"):
                return self._resolve_fixture_parameter(scope, node)
            case ast.Attribute():
                return self.resolve_attribute(scope, node.value, node.attr, end - len(encode(node.attr)))
            case ast.Call():
                return self._resolve_call_result(scope, node)
            case ast.IfExp() | ast.BoolOp():
                branches = node.values if isinstance(node, ast.BoolOp) else (node.body, node.orelse)
                return union_sets(self.resolve_expression(scope, branch) for branch in branches)
            case ast.Subscript():
                generic_classes = self.resolve_expression(scope, node.value)
                is_generic_class = generic_classes and all(callee.is_constructor for callee in generic_classes)
                return generic_classes if is_generic_class else _DYNAMIC
            case ast.Constant():
                return frozenset()
        return _DYNAMIC

    def _resolve_definition(self, scope: Scope, name: str, definition: Definition) -> Callees:
        symbol = get_variable_symbol(scope, name)
        match definition.kind:
            case DefinitionKind.FUNCTION:
                return _DYNAMIC if is_property(definition.node) else frozenset({Callee(CalleeKind.FUNCTION, symbol)})
            case DefinitionKind.CLASS:
                return self.resolve_constructor(symbol)
            case DefinitionKind.IMPORT:
                symbols = self._model.names.resolve_definitions(scope, name, [definition]) - {symbol}
                return union_sets(map(self.resolve_symbol, symbols)) or _create_member(name)
            case DefinitionKind.PARAMETER:
                return self._resolve_parameter(scope, symbol, definition)
        if patch := _find_entered_patch(scope, definition):
            return self._resolve_patch_target(scope, patch) or _DYNAMIC
        # An instance or a subclass can replace the value of a class attribute.
        callees = self.resolve_expression(scope, definition.value) if definition.value else _DYNAMIC
        return callees or (_DYNAMIC if scope.kind is ScopeKind.CLASS else callees)

    def _resolve_parameter(self, scope: Scope, parameter: Symbol, definition: Definition) -> Callees:
        if definition.node is not get_receiver_parameter(scope):
            patch = _find_injecting_patch(scope, parameter.name[-1])
            if patch and scope.parent and (callees := self._resolve_patch_target(scope.parent, patch)):
                return callees
            values = self._model.evaluator.evaluate_parameter(scope, definition) or ()
            return self._resolve_call_operators(values) or frozenset({Callee(CalleeKind.CALLBACK, parameter)})
        receivers = self._model.evaluator.evaluate_symbol(parameter) or ()
        alternatives = (
            self._resolve_virtual_constructor(value.symbol)
            if value.kind is ValueKind.OBJECT
            else self._resolve_member(value, "__call__")
            for value in receivers
        )
        return union_sets(alternatives) or _DYNAMIC

    def _resolve_call_operators(self, values: Iterable[Value]) -> Callees:
        """Return the `__call__` of `values`, or nothing unless all are instances of classes that declare one."""
        classes, operators = self._model.classes, set[Callee]()
        for value in values:
            is_instance = value.kind is ValueKind.INSTANCE and value.symbol.kind is SymbolKind.CLASS
            # A plain function satisfies a callback protocol.
            is_nominal = is_instance and not classes.is_protocol(value.symbol)
            operator = classes.find_member(value.symbol, "__call__") if is_nominal else None
            if operator is None or operator.kind is not SymbolKind.FUNCTION:
                return frozenset()
            operators.add(Callee(CalleeKind.FUNCTION, operator))
        return frozenset(operators)

    def _resolve_instance_attribute(self, attribute: Symbol) -> Callees:
        types = self._value_flow.infer_member(get_declaring_class(attribute), attribute.name[-1])
        return self._resolve_call_operators(Value(type_.symbol, type_.kind) for type_ in types)

    def _resolve_fixture_parameter(self, scope: Scope, node: ast.Attribute) -> Callees:
        values = find_fixture_parameters(scope, node) or ()
        return union_sets(self.resolve_expression(scope.parent or scope, value) for value in values) or _DYNAMIC

    def _resolve_patch_target(self, scope: Scope, patch: ast.Call) -> Callees:
        """Return what the mock replaces that a call of `patch` or `patch.object` creates."""
        match patch.args:
            case [ast.Constant(value=str(name))]:
                return union_sets(map(self.resolve_symbol, self._model.resolve_qualified_name(tuple(name.split(".")))))
            case [receiver, ast.Constant(value=str(name))]:
                return self.resolve_attribute(scope, receiver, name)
        return frozenset()

    def _resolve_call_result(self, scope: Scope, call: ast.Call) -> Callees:
        match get_unqualified_name(call.func), call.args:
            case "type", [instance]:
                return self._resolve_class_of(scope, instance)
            case "getattr", [receiver, ast.Constant(value=str(name)), *_]:
                return self.resolve_attribute(scope, receiver, name)
            case "getattr", _:
                return _DYNAMIC
            case "cast", [_, value]:
                return self.resolve_expression(scope, value)
        if _creates_mock(call):
            return self._resolve_patch_target(scope, call) or _DYNAMIC
        instances = [
            value for value in self._model.evaluate_node(scope, call) or () if value.kind is ValueKind.INSTANCE
        ]
        operators = union_sets(self._resolve_member(instance, "__call__") for instance in instances)
        if operators and not any(self._has_kwargs(callee.symbol) for callee in operators):
            return operators
        # `wrap(function)` is a decorator or a partial application, and takes the keywords of the function.
        wrapped = self.resolve_expression(scope, call.args[0]) if call.args else frozenset()
        is_partial = get_unqualified_name(call.func) in ("partial", "partialmethod")
        if wrapped and (is_partial or all(callee.kind is CalleeKind.FUNCTION for callee in wrapped)):
            return wrapped
        return operators or _DYNAMIC

    def _has_kwargs(self, function: Symbol) -> bool:
        return any(signature.kwargs_name for signature in self.get_signatures(function))

    def _resolve_class_of(self, scope: Scope, instance: ast.expr) -> Callees:
        instances = self._model.evaluate_node(scope, instance) or ()
        constructors = union_sets(self._resolve_virtual_constructor(value.symbol) for value in instances)
        return constructors or _create_member("__init__")

    def _resolve_virtual_constructor(self, class_symbol: Symbol) -> Callees:
        if class_symbol.kind is not SymbolKind.CLASS:
            return self.resolve_symbol(class_symbol)
        return union_sets(
            map(self.resolve_constructor, (class_symbol, *self._subclasses.find_descendants(class_symbol)))
        )

    def _resolve_member(self, receiver: Value, name: str) -> Callees:
        """Return what `receiver.name` invokes, or nothing if that is unknown."""
        receiver_symbol, classes = receiver.symbol, self._model.classes
        if receiver_symbol.kind is not SymbolKind.CLASS:
            return union_sets(map(self.resolve_symbol, self._model.resolve_attribute(receiver_symbol, name)))
        if receiver.kind is not ValueKind.SUPER:
            callees = self._resolve_in_order(classes.get_ancestors(receiver_symbol), name)
            # Without a declaration in the project's ancestors, a subclass may supply the member.
            is_declared = classes.find_member(receiver_symbol, name) is not None
            return callees if is_declared else self._exclude_if_overridable(receiver_symbol, callees)
        # The class that follows a mixin depends on the subclass. An override set covers that for other methods.
        subclasses = self._subclasses.find_joining_subclasses(receiver_symbol) if name in CONSTRUCTOR_NAMES else ()
        orders = map(classes.get_ancestors, (receiver_symbol, *subclasses))
        callees = union_sets(
            self._resolve_in_order(order[order.index(receiver_symbol) + 1 :], name) for order in orders
        )
        return callees or frozenset({Callee(CalleeKind.EXTERNAL)})

    def _exclude_if_overridable(self, receiver_symbol: Symbol, callees: Callees) -> Callees:
        names = {callee.symbol.name[-1] for callee in callees}
        descendants = self._subclasses.find_descendants(receiver_symbol) if names else ()
        is_overridden = any(self._model.classes.find_member(child, name) for child in descendants for name in names)
        return frozenset() if is_overridden else callees

    def _resolve_in_order(self, ancestors: Iterable[Symbol], name: str) -> Callees:
        """Return the first member `name` among `ancestors`, or else that of each external one."""
        external_members: set[Callee] = set()
        for ancestor in ancestors:
            if ancestor == UNKNOWN_BASE:
                external_members |= _create_member(name)
            elif ancestor.kind is SymbolKind.EXTERNAL:
                external_members.add(Callee(CalleeKind.EXTERNAL, ancestor._replace(name=(*ancestor.name, name))))
            elif member := self._model.classes.find_own_member(ancestor, name):
                return self.resolve_symbol(member)
            elif name == "__init__" and self._has_generated_constructor(ancestor):
                return frozenset({Callee(CalleeKind.EXTERNAL, ancestor)})
        return frozenset(external_members)

    def _has_generated_constructor(self, class_symbol: Symbol) -> bool:
        for scope in self._model.names.find_scopes(class_symbol):
            decorators = getattr(scope.node, "decorator_list", ())
            is_disabled = any("init=False" in ast.unparse(decorator) for decorator in decorators)
            if not is_disabled and not _FIELD_CLASS_DECORATORS.isdisjoint(list_decorator_names(scope.node)):
                return True
        return False


def _creates_mock(node: ast.AST) -> TypeGuard[ast.Call]:
    """Return whether `node` calls `patch` or `patch.object` without a replacement."""
    if not isinstance(node, ast.Call) or any(keyword.arg == "new" for keyword in node.keywords):
        return False
    match node.func, node.args:
        case ast.Attribute(value=receiver, attr="object"), [_, _]:
            return get_unqualified_name(receiver) == "patch"
    return get_unqualified_name(node.func) == "patch" and len(node.args) == 1


def _find_entered_patch(scope: Scope, definition: Definition) -> ast.Call | None:
    """Return the call if `definition` is the variable in `with patch(...) as variable`."""
    if definition.kind is not DefinitionKind.OTHER:
        return None
    match scope.module.tree.find_enclosing_nodes(definition.name_start)[-2:]:
        case [ast.withitem(context_expr=manager), _] if _creates_mock(manager):
            return manager
    return None


def _find_injecting_patch(scope: Scope, parameter_name: str) -> ast.Call | None:
    """Return the `patch` decorator that passes its mock as a parameter. The innermost one passes the first."""
    decorators = getattr(scope.node, "decorator_list", ())
    patches = list(filter(_creates_mock, reversed(decorators)))
    # Another decorator may pass positional arguments too.
    if not patches or len(patches) < len(decorators):
        return None
    signature = read_signature(scope)
    names = [name for name in signature.positional_names if name != signature.receiver_name]
    return dict(zip(names, patches, strict=False)).get(parameter_name)


def create_member_callee(name: str, name_location: tuple[str, int] | None = None) -> Callee:
    """Return the callee that is the attribute `name` of a receiver of unknown type."""
    return Callee(CalleeKind.MEMBER, _NO_SYMBOL._replace(name=(name,)), name_location)


def _create_member(name: str) -> Callees:
    return frozenset({create_member_callee(name)})
