"""The data flow of one keyword argument: through calls, `**kwargs` and mappings, to the parameters that it binds."""

import ast
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.sets import union_sets
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.calls import Callee, CalleeKind, CallResolver
from codemods.semantic.python.mappings import (
    COPYING_FUNCTIONS,
    KEY_METHODS,
    MappingIndex,
    MappingVariable,
    find_filtered_mapping,
    find_paired_element,
)
from codemods.semantic.python.name_resolver import get_function_symbol, get_scope_symbol, get_variable_symbol
from codemods.semantic.python.parametrization import iter_parametrizations
from codemods.semantic.python.signatures import find_default_value, has_unpacking, read_signature
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

_FORWARDED_ARGUMENT_INDEXES = {
    **dict.fromkeys(("partial", "partialmethod", "curry", "submit", "to_thread", "invoke", "forward", "run_sync"), 0),
    **dict.fromkeys(("callback", "addCleanup", "add_task", "register", "runcall", "deprecated_call", "benchmark"), 0),
    **dict.fromkeys(("raises", "warns", "assertRaises", "assertWarns", "assert_raises", "finalize", "getcallargs"), 1),
    **dict.fromkeys(("assertRaisesRegex", "assertWarnsRegex"), 2),
}
"""Library functions that pass their keywords to the function in the positional argument at that index."""
_MOCK_ASSERTION_PREFIXES = ("assert_called", "assert_any_", "assert_awaited")
_INSPECTING_FUNCTIONS = frozenset({"len", "bool", "isinstance", "print", "repr", "str", "id", "type"})
_INSPECTING_NODES = (
    *(ast.Subscript, ast.UnaryOp, ast.If, ast.While, ast.Assert, ast.For, ast.comprehension, ast.Expr),
    *(ast.JoinedStr, ast.Delete),
)
_MAX_DEPTH = 24


class DestinationKind(Enum):
    PARAMETER = auto()
    """A function of the project declares the keyword, or reads it from its `**` parameter."""
    UNDECLARED = auto()
    """A function of the project receives the keyword and does not declare it. It may forward it."""
    CALL = auto()
    """The callee is not a known function of the project, so the flow ends there."""
    KEY_ACCESS = auto()
    """Code uses the key in a mapping that it passes to no function."""
    ESCAPE = auto()
    """The mapping is stored, returned or passed where it is not followed."""


class StoragePolicy(Enum):
    """How a mapping in a global or an attribute is followed."""

    FOLLOW_IN_PROJECT = auto()
    """Into other files if any code passes it to a function. Otherwise it escapes."""
    FOLLOW_IF_PASSED = auto()
    """Into other files if its own file passes it to a function. Otherwise it is unused."""
    FOLLOW_IN_FILE = auto()
    """Within its own file. It also escapes."""


class Destination(NamedTuple):
    kind: DestinationKind
    callee: Callee = Callee(CalleeKind.NONE)
    keywords: frozenset[str] = frozenset()
    """For a call, the keywords that the callee must accept."""
    positional_count: int = 0
    """For a call, the number of positional arguments that the callee must accept."""


Destinations = frozenset[Destination]
ESCAPE = frozenset({Destination(DestinationKind.ESCAPE)})
DYNAMIC_CALL = Destination(DestinationKind.CALL, Callee(CalleeKind.DYNAMIC))
_NO_DESTINATIONS: Destinations = frozenset()
_UNCALLED_KINDS = (DestinationKind.UNDECLARED, DestinationKind.KEY_ACCESS, DestinationKind.ESCAPE)


class KeywordFlow:
    """The flow of the keyword `keyword`. Its results contain no syntax nodes."""

    def __init__(
        self, database: SemanticDatabase, keyword: str, storage_policy: StoragePolicy = StoragePolicy.FOLLOW_IN_PROJECT
    ) -> None:
        self.keyword = keyword
        self._storage_policy = storage_policy
        self._calls = database.get_model(CallResolver)
        self._mappings = database.get_model(MappingIndex)
        self._results: dict[Hashable, Destinations] = {}
        self._active_keys: set[Hashable] = set()
        self._cycle_count = 0

    def follow_argument(self, scope: Scope, nodes: Sequence[ast.AST]) -> Destinations:
        """Return the keyword's destinations if it is passed in the call or class statement that is last in `nodes`."""
        call = nodes[-1]
        if isinstance(call, ast.ClassDef):
            outer_scope = scope.parent if scope.node is call and scope.parent else scope
            class_scope = scope.module.get_scope(call, outer_scope)
            return self.follow_callees(self._calls.resolve_class_keywords(class_scope, get_scope_symbol(class_scope)))
        assert isinstance(call, ast.Call)
        name = get_unqualified_name(call.func)
        if name in ("dict", "OrderedDict"):
            return self.follow_mapping(scope, nodes)
        destinations = self._follow_call(scope, call)
        if name == "update" and isinstance(call.func, ast.Attribute) and not _has_project_callee(destinations):
            container_destinations = self.follow_container(scope, call.func.value)
            is_mapping = not container_destinations <= ESCAPE
            return container_destinations if is_mapping else container_destinations | destinations
        return destinations

    def follow_callees(
        self, callees: Iterable[Callee], keywords: Iterable[str] = (), positional_count: int = 0
    ) -> Destinations:
        """Return the keyword's destinations if it is passed to `callees`, together with the other arguments."""
        destinations: set[Destination] = set()
        for callee in callees:
            if callee.kind is not CalleeKind.FUNCTION:
                destinations.add(Destination(DestinationKind.CALL, callee, frozenset(keywords), positional_count))
                continue
            for destination in self.follow_function(callee.symbol):
                is_direct = callee.is_constructor and destination.callee.symbol == callee.symbol
                destinations.add(destination._replace(callee=destination.callee._replace(is_constructor=is_direct)))
        return frozenset(destinations)

    def follow_function(self, function: Symbol) -> Destinations:
        """Return the keyword's destinations if it is passed to `function`."""
        scopes = self._calls.find_function_scopes
        return self._memoize_query(function, lambda: union_sets(map(self._follow_definition, scopes(function))))

    def follow_container(self, scope: Scope, node: ast.expr) -> Destinations:
        """Return the keyword's destinations if it is a key of the variable or attribute `node`."""
        variable = self._mappings.resolve_variable(scope, node)
        return self._follow_variable(variable) if variable else ESCAPE

    def follow_mapping(self, scope: Scope, nodes: Sequence[ast.AST]) -> Destinations:
        """Return the keyword's destinations if it is a key of the expression that is last in `nodes`."""
        node, parent = nodes[-1], nodes[-2]
        match parent:
            case ast.keyword(arg=None):
                return self.follow_argument(scope, nodes[:-2])
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.NamedExpr():
                targets = parent.targets if isinstance(parent, ast.Assign) else [parent.target]
                return union_sets(self.follow_container(scope, target) for target in targets)
            case ast.Attribute():
                return self._follow_method(scope, nodes)
            case ast.Compare(ops=[ast.In() | ast.NotIn() | ast.Is() | ast.IsNot()]):
                return _NO_DESTINATIONS
        if target := find_paired_element(nodes):
            return self.follow_container(scope, target)
        if _is_copied_by(parent, node):
            return self.follow_mapping(scope, nodes[:-1])
        if isinstance(parent, _INSPECTING_NODES) or node is getattr(parent, "test", None):
            return _NO_DESTINATIONS
        return self._follow_parametrized_value(scope, nodes) or self._follow_mapping_argument(scope, nodes)

    def _follow_call(self, scope: Scope, call: ast.Call) -> Destinations:
        keywords = [keyword.arg for keyword in call.keywords if keyword.arg]
        name = get_unqualified_name(call.func)
        if isinstance(call.func, ast.Attribute) and name.startswith(_MOCK_ASSERTION_PREFIXES):
            return self.follow_callees(self._calls.resolve_expression(scope, call.func.value), keywords)
        callees = self._calls.resolve_expression(scope, call.func)
        if any(callee.symbol.name[-2:] == ("mock", "call") for callee in callees):
            return self.follow_callees([Callee(CalleeKind.DYNAMIC)], keywords)
        destinations = union_sets(
            self._substitute_callback(scope, call, destination)
            for destination in self.follow_callees(callees, keywords, _count_positionals(call))
        )
        # `Base.__new__(cls, ...)` allocates an instance of its argument, and does not call it.
        if name == "__new__" or any(destination.kind is DestinationKind.PARAMETER for destination in destinations):
            return destinations
        return self._follow_function_argument(scope, call, destinations)

    def _substitute_callback(self, scope: Scope, call: ast.Call, destination: Destination) -> Destinations:
        """Return the destinations of the function that `call` passes, if `destination` is that parameter."""
        if destination.callee.kind is not CalleeKind.CALLBACK:
            return frozenset({destination})
        parameter = destination.callee.symbol
        function = parameter._replace(kind=SymbolKind.FUNCTION, name=parameter.name[:-1])
        if all(callee.symbol != function for callee in self._calls.resolve_expression(scope, call.func)):
            return frozenset({destination})
        function_scope, name = self._calls.find_function_scopes(function)[-1], parameter.name[-1]
        if argument := read_signature(function_scope).bind_arguments(call).get(name):
            return self.follow_callees(self._calls.resolve_expression(scope, argument))
        default = find_default_value(function_scope, name)
        if default is None or function_scope.parent is None or has_unpacking(call):
            return frozenset({destination})
        return self.follow_callees(self._calls.resolve_expression(function_scope.parent, default))

    def _follow_function_argument(self, scope: Scope, call: ast.Call, destinations: Destinations) -> Destinations:
        """Return `destinations`, adjusted for a callee that passes its keywords to one of its arguments."""
        index = _FORWARDED_ARGUMENT_INDEXES.get(get_unqualified_name(call.func), len(call.args))
        is_project_callee = _has_project_callee(destinations)
        callee_kinds = {destination.callee.kind for destination in destinations}
        is_external = callee_kinds <= {CalleeKind.EXTERNAL}
        if index < len(call.args) and is_external:
            return self.follow_callees(self._calls.resolve_expression(scope, call.args[index])) or destinations
        if is_project_callee and callee_kinds <= {CalleeKind.FUNCTION, CalleeKind.EXTERNAL}:
            return destinations
        for argument in call.args:
            callees = self._calls.resolve_expression(scope, argument)
            functions = [
                callee
                for callee in callees
                if callee.kind is CalleeKind.FUNCTION and callee.symbol.name[-1] != "__call__"
            ]
            forwarded = self.follow_callees(functions)
            if any(destination.kind is DestinationKind.PARAMETER for destination in forwarded):
                if is_project_callee or index < len(call.args):
                    return forwarded
                return forwarded | {Destination(DestinationKind.CALL, Callee(CalleeKind.EXTERNAL))}
        return destinations

    def _follow_definition(self, scope: Scope) -> Destinations:
        signature, function = read_signature(scope), _create_callee(scope)
        if self.keyword in signature.keyword_names:
            return frozenset({Destination(DestinationKind.PARAMETER, function), *self._find_wrapper_parameters(scope)})
        if signature.kwargs_name is None:
            return frozenset({Destination(DestinationKind.UNDECLARED, function)})
        return self._follow_variable(MappingVariable(get_variable_symbol(scope, signature.kwargs_name), scope))

    def _find_wrapper_parameters(self, scope: Scope) -> Iterable[Destination]:
        """Yield the functions inside the decorators of `scope` that declare the keyword, and so receive it first."""
        for decorator in getattr(scope.node, "decorator_list", ()):
            callees = self._calls.resolve_expression(scope.parent or scope, getattr(decorator, "func", decorator))
            pending = [outer for callee in callees for outer in self._calls.find_function_scopes(callee.symbol)]
            while pending:
                inner_scopes = [
                    inner for inner in pending.pop().iter_child_scopes() if isinstance(inner.node, FUNCTIONS)
                ]
                pending += inner_scopes
                for inner_scope in inner_scopes:
                    is_innermost = not inner_scope.bindings.nested_definitions
                    if is_innermost and self.keyword in read_signature(inner_scope).keyword_names:
                        yield Destination(DestinationKind.PARAMETER, _create_callee(inner_scope))

    def _follow_variable(self, variable: MappingVariable) -> Destinations:
        # The overloads of a function have the same symbols, but each has its own variables.
        scope_line = getattr(variable.scope.node, "lineno", 0) if variable.scope else 0
        return self._memoize_query((variable.symbol, scope_line), lambda: self._compute_variable_destinations(variable))

    def _compute_variable_destinations(self, variable: MappingVariable) -> Destinations:
        references = self._mappings.list_references(variable)
        destinations = union_sets(map(self._follow_reference, references))
        is_passed = any(destination.kind not in _UNCALLED_KINDS for destination in destinations)
        if not variable.is_local:
            return self._follow_stored_variable(variable, destinations, is_passed=is_passed)
        is_only_read = not is_passed and any(map(self._is_key_access, references))
        if variable.scope and variable.is_kwargs:
            kind = DestinationKind.PARAMETER if is_only_read else DestinationKind.UNDECLARED
            # A function that forwards its keywords and also logs or stores them depends on no particular key.
            forwarded = destinations - ESCAPE if is_passed else destinations
            return forwarded | {Destination(kind, _create_callee(variable.scope))}
        return destinations | {Destination(DestinationKind.KEY_ACCESS)} if is_only_read else destinations

    def _follow_stored_variable(
        self, variable: MappingVariable, destinations: Destinations, *, is_passed: bool
    ) -> Destinations:
        """Return the `destinations` of a global or an attribute in its own file, with those in other files."""
        match self._storage_policy:
            case StoragePolicy.FOLLOW_IN_FILE:
                return destinations | ESCAPE
            case StoragePolicy.FOLLOW_IF_PASSED if not is_passed:
                return destinations
            case StoragePolicy.FOLLOW_IN_PROJECT if not (is_passed or self._mappings.is_unpacked(variable)):
                return destinations | ESCAPE
        references = self._mappings.iter_remote_references(variable)
        return (destinations | union_sets(map(self._follow_reference, references))) or ESCAPE

    def _follow_reference(self, site: Site) -> Destinations:
        if not isinstance(getattr(site.node, "ctx", None), ast.Load):
            return _NO_DESTINATIONS
        if self._is_key_access(site) and self._mappings.resolve_variable(site.scope, site.node) is None:
            return frozenset({Destination(DestinationKind.KEY_ACCESS)})
        return self.follow_mapping(site.scope, site.nodes)

    def _is_key_access(self, site: Site) -> bool:
        match site.get_ancestor(1), site.get_ancestor(2):
            case ((ast.Subscript(slice=key) | ast.Compare(left=key)), _):
                return isinstance(key, ast.Constant) and key.value == self.keyword
            case ast.Attribute(attr=method), ast.Call(args=[ast.Constant(value=self.keyword), *_]):
                return method in KEY_METHODS
        return False

    def _follow_method(self, scope: Scope, nodes: Sequence[ast.AST]) -> Destinations:
        method = get_unqualified_name(nodes[-2])
        if method == "copy":
            return self.follow_mapping(scope, nodes[:-2])
        if method != "items":
            return _NO_DESTINATIONS
        is_filtered = len(nodes) > 5 and find_filtered_mapping(nodes[-5]) is nodes[-1]
        return self.follow_mapping(scope, nodes[:-4]) if is_filtered else ESCAPE

    def _follow_parametrized_value(self, scope: Scope, nodes: Sequence[ast.AST]) -> Destinations:
        test = next((node for node in reversed(nodes) if isinstance(node, FUNCTIONS)), None)
        if test is None:
            return _NO_DESTINATIONS
        for parametrization in iter_parametrizations(test):
            for name in parametrization.names:
                if nodes[-1] in (parametrization.list_values(name) or ()):
                    test_scope = scope.module.get_scope(test, scope)
                    return self._follow_variable(MappingVariable(get_variable_symbol(test_scope, name), test_scope))
        return _NO_DESTINATIONS

    def _follow_mapping_argument(self, scope: Scope, nodes: Sequence[ast.AST]) -> Destinations:
        node, parent = nodes[-1], nodes[-2]
        call = nodes[-3] if isinstance(parent, ast.keyword) else parent
        if not isinstance(call, ast.Call):
            return ESCAPE
        name = get_unqualified_name(call.func)
        if name in _INSPECTING_FUNCTIONS:
            return _NO_DESTINATIONS
        if name == "update" and isinstance(call.func, ast.Attribute):
            return self.follow_container(scope, call.func.value)
        callees = self._calls.resolve_expression(scope, call.func)
        if callees and all(callee.kind is CalleeKind.FUNCTION for callee in callees):
            scopes = (inner for callee in callees for inner in self._calls.find_function_scopes(callee.symbol))
            return union_sets(self._follow_bound_parameter(callee_scope, call, node) for callee_scope in scopes)
        if isinstance(parent, ast.keyword) and parent.arg in ("kwargs", "kwds"):
            # `Thread(target=function, kwargs=mapping)`
            functions = [*call.args[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "target")]
            return self.follow_callees(self._calls.resolve_expression(scope, functions[-1])) if functions else ESCAPE
        return ESCAPE

    def _follow_bound_parameter(self, callee_scope: Scope, call: ast.Call, argument: ast.AST) -> Destinations:
        for name, bound_argument in read_signature(callee_scope).bind_arguments(call).items():
            if bound_argument is argument:
                return self._follow_variable(MappingVariable(get_variable_symbol(callee_scope, name), callee_scope))
        return ESCAPE

    def _memoize_query(self, key: Hashable, compute: Callable[[], Destinations]) -> Destinations:
        if key in self._results:
            return self._results[key]
        if key in self._active_keys:
            self._cycle_count += 1
            return _NO_DESTINATIONS
        if len(self._active_keys) > _MAX_DEPTH:
            return frozenset({DYNAMIC_CALL})
        self._active_keys.add(key)
        cycle_count = self._cycle_count
        try:
            destinations = compute()
        finally:
            self._active_keys.remove(key)
        # A result inside a cycle depends on where the query entered it.
        if cycle_count == self._cycle_count or not self._active_keys:
            self._results[key] = destinations
        return destinations


def _is_copied_by(parent: ast.AST, node: ast.AST) -> bool:
    """Return whether the value of `parent` has the keys of its operand `node`."""
    match parent:
        case ast.Dict():
            return any(key is None and value is node for key, value in zip(parent.keys, parent.values, strict=True))
        case ast.Call():
            return get_unqualified_name(parent.func) in COPYING_FUNCTIONS
        case ast.IfExp():
            return node is not parent.test
    return isinstance(parent, ast.BoolOp) or isinstance(getattr(parent, "op", None), ast.BitOr)


def _has_project_callee(destinations: Destinations) -> bool:
    return any(destination.callee.kind is CalleeKind.FUNCTION for destination in destinations)


def _count_positionals(call: ast.Call) -> int:
    """Return the least number of positional arguments of `call`, without the receiver in `Base.method(self)`."""
    passes_receiver = bool(call.args) and getattr(call.args[0], "id", "") in ("self", "cls")
    count = sum(not isinstance(argument, ast.Starred) for argument in call.args)
    return count - 1 if passes_receiver and isinstance(call.func, ast.Attribute) else count


def _create_callee(scope: Scope) -> Callee:
    return Callee(CalleeKind.FUNCTION, get_function_symbol(scope))
