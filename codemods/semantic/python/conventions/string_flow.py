"""Where a string literal can go: through containers, variables, loops and calls, to the expressions that consume it."""

import ast
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from codemods.semantic.python.conventions.arguments import find_parameters
from codemods.semantic.python.conventions.expressions import resolve_library_name
from codemods.semantic.python.conventions.fixtures import list_argument_names
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import (
    CallArgument,
    find_call_argument,
    find_indexed_mapping,
    get_unqualified_name,
    map_default_values,
)
from codemods.syntax.python.sites import Site, find_sites, find_sites_in_node
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

_MAX_STEPS = 400
_COPY_FUNCTIONS = frozenset(
    {"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "str", "sys.intern", "dict", "typing.cast"}
)


class Container(Enum):
    ELEMENT = auto()
    KEY = auto()
    VALUE = auto()


class Flow(NamedTuple):
    """An expression whose value is, or contains, the string."""

    scope: Scope
    nodes: Sequence[ast.AST]
    """From the module to the expression."""
    containers: tuple[Container | int, ...] = ()
    """Where the string is in the value, from the outermost container. An integer is an index in a tuple."""

    def get_parent(self, containers: tuple[Container | int, ...], depth: int = 1) -> "Flow":
        """Return the flow of the expression `depth` levels above, in which the string is at `containers`."""
        return Flow(self.scope, self.nodes[:-depth], containers)


def find_keyword_flows(model: PythonModel, site: Site) -> list[Flow]:
    """Return the reads of each `**kwargs` in which the keyword argument at `site` becomes a key."""
    parameters = find_parameters(model, site.scope, site.nodes[-2], site.name)
    variadic_parameters = (parameter for parameter in parameters if parameter.is_variadic)
    return [
        flow
        for parameter in variadic_parameters
        for flow in _find_reads(parameter.scope, parameter.node.arg, (Container.KEY,))
    ]


def find_sinks(model: PythonModel, sources: Sequence[Flow]) -> list[Flow] | None:
    """Return the expressions beyond which `sources` cannot be followed, or None if there are too many."""
    pending, sinks = list(sources), []
    visited = set()
    while pending:
        flow = pending.pop()
        if (flow.nodes[-1], flow.containers) in visited:
            continue
        visited.add((flow.nodes[-1], flow.containers))
        if len(visited) > _MAX_STEPS:
            return None
        successors = _find_successors(model, flow)
        if successors is None:
            sinks.append(flow)
        else:
            pending += successors
        if successors is not None and _is_visible_elsewhere(flow):
            sinks.append(flow)
    return sinks


def _is_visible_elsewhere(flow: Flow) -> bool:
    """Return whether the value is returned, or assigned to a variable that other modules can read."""
    statement = flow.nodes[-2]
    if isinstance(statement, ast.Return):
        return True
    if flow.scope.kind is ScopeKind.FUNCTION or not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return False
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    return flow.scope.kind is ScopeKind.CLASS or not get_unqualified_name(target).startswith("_")


def _find_successors(model: PythonModel, flow: Flow) -> list[Flow] | None:
    """Return the expressions that receive the value of `flow`, or None if it is a sink."""
    node, parent, containers = flow.nodes[-1], flow.nodes[-2], flow.containers
    if not containers and find_indexed_mapping(flow.nodes):
        return None
    if argument := find_call_argument(flow.nodes):
        return _follow_argument(model, flow, argument)
    match parent:
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            return _follow_target(flow.scope, target, containers)
        case ast.For(target=target) | ast.comprehension(target=target) if node is parent.iter:
            return _follow_loop(flow, target)
        case ast.arguments():
            return _follow_default_value(flow, parent)
        case ast.Subscript() | ast.Attribute() if containers:
            return _follow_access(flow)
        case ast.Return() if containers[-1:] == (Container.KEY,):
            return _follow_return(model, flow)
    return _follow_operand(flow)


def _follow_return(model: PythonModel, flow: Flow) -> list[Flow]:
    """Return the calls of the function that returns `flow`. In a large project, only those of its own file."""
    function, name = get_scope_symbol(flow.scope), flow.scope.name[-1]
    sites = model.database.get_model(ReferenceIndex).find_code_sites(name) or find_sites(flow.scope.module, name)
    calls = []
    for site in sites:
        if call := site.find_call():
            callees = model.evaluate_node(site.scope, call.func) or ()
            if any(callee.symbol == function for callee in callees):
                calls.append(Flow(site.scope, site.nodes[:-1], flow.containers))
    return calls


def _follow_operand(flow: Flow) -> list[Flow] | None:
    node, containers = flow.nodes[-1], flow.containers
    match flow.nodes[-2]:
        case ast.Tuple(elts=elements) if not any(isinstance(element, ast.Starred) for element in elements):
            return [flow.get_parent((elements.index(node), *containers))] if node in elements else None
        case ast.List() | ast.Set() | ast.Tuple() | ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return [flow.get_parent((Container.ELEMENT, *containers))]
        case ast.Dict(keys=keys, values=values):
            if node in values and keys[values.index(node)] is None:
                return [flow.get_parent(containers)]
            return [flow.get_parent((Container.KEY if node in keys else Container.VALUE, *containers))]
        case ast.DictComp(key=key):
            return [flow.get_parent((Container.KEY if node is key else Container.VALUE, *containers))]
        case ast.IfExp(test=test):
            return [] if node is test else [flow.get_parent(containers)]
        case ast.BoolOp():
            return [flow.get_parent(containers)]
        case ast.BinOp(op=ast.Add() | ast.BitOr()) if containers:
            return [flow.get_parent(_erase_index(containers))]
        case ast.Starred() if containers:
            return [flow.get_parent(containers[1:])]
    return None


def _erase_index(containers: tuple[Container | int, ...]) -> tuple[Container | int, ...]:
    return (Container.ELEMENT, *containers[1:]) if containers and isinstance(containers[0], int) else containers


def _follow_access(flow: Flow) -> list[Flow] | None:
    """Follow a subscript of the container, or a call of one of its methods."""
    parent, (container, *inner) = flow.nodes[-2], flow.containers
    method = parent.attr if isinstance(parent, ast.Attribute) else "__getitem__"
    depth = 2 if isinstance(parent, ast.Attribute) else 1
    if method == "items":
        pair_index = 1 if container is Container.VALUE else 0
        return [flow.get_parent((Container.ELEMENT, pair_index, *inner), depth)]
    if method in ("keys", "values"):
        is_included = (container is Container.KEY) == (method == "keys")
        return [flow.get_parent((Container.ELEMENT, *inner), depth)] if is_included else []
    if method == "copy" or isinstance(getattr(parent, "slice", None), ast.Slice):
        return [flow.get_parent(_erase_index(flow.containers), depth)]
    if method in ("__getitem__", "get", "pop") and container is not Container.KEY:
        return [flow.get_parent(tuple(inner), depth)]
    return [] if method in ("append", "add", "extend", "update", "sort") else None


def _follow_loop(flow: Flow, target: ast.expr) -> list[Flow] | None:
    if not flow.containers or flow.containers[0] is Container.VALUE:
        return []
    scope = flow.scope
    if isinstance(flow.nodes[-2], ast.comprehension) and scope.node is not flow.nodes[-3]:
        scope = scope.module.get_scope(flow.nodes[-3], scope)
    return _follow_target(scope, target, flow.containers[1:])


def _follow_target(scope: Scope, target: ast.expr, containers: tuple[Container | int, ...]) -> list[Flow] | None:
    if isinstance(target, ast.Name):
        return _find_reads(scope.find_binding_scope(target.id) or scope, target.id, containers)
    if not (isinstance(target, ast.Tuple | ast.List) and containers):
        return None
    index = containers[0]
    elements = target.elts[index : index + 1] if isinstance(index, int) else target.elts
    if any(isinstance(element, ast.Starred) for element in target.elts):
        return None
    return _concatenate_flows([_follow_target(scope, element, containers[1:]) for element in elements])


def _follow_default_value(flow: Flow, arguments: ast.arguments) -> list[Flow]:
    name = next(name for name, value in map_default_values(arguments).items() if value is flow.nodes[-1])
    return _find_reads(flow.scope.module.get_scope(flow.nodes[-3], flow.scope), name, flow.containers)


def _follow_argument(model: PythonModel, flow: Flow, argument: CallArgument) -> list[Flow] | None:
    call = argument.call
    call_nodes = flow.nodes[: flow.nodes.index(call) + 1]
    callee = resolve_library_name(model, flow.scope, call.func)
    if callee in _COPY_FUNCTIONS and isinstance(argument.key, int):
        return [Flow(flow.scope, call_nodes, _erase_index(flow.containers))]
    if callee == "pytest.param" and isinstance(argument.key, int):
        containers = (argument.key, *flow.containers) if len(call.args) > 1 else flow.containers
        return [Flow(flow.scope, call_nodes, containers)]
    if get_unqualified_name(call.func) == "parametrize" and argument.key in (1, "argvalues"):
        return _follow_test_values(flow, call, call_nodes[-2])
    if isinstance(flow.nodes[-1], ast.Starred) or isinstance(call_nodes[-2], ast.Raise):
        return None
    parameters = find_parameters(model, flow.scope, call, argument.key)
    variadic_container = Container.VALUE if isinstance(argument.key, str) else Container.ELEMENT
    reads = [
        _find_reads(scope, node.arg, (variadic_container, *flow.containers) if is_variadic else flow.containers)
        for scope, node, is_variadic in parameters
    ]
    # A parameter that is never read belongs to an abstract method or a stub.
    return _concatenate_flows(reads) if any(reads) else None


def _follow_test_values(flow: Flow, call: ast.Call, function: ast.AST) -> list[Flow] | None:
    names = list_argument_names(call)
    if not (isinstance(function, FUNCTIONS) and names and flow.containers):
        return None
    variables: list[ast.expr] = [ast.Name(name) for name in names]
    target = ast.Tuple(variables) if len(names) > 1 else variables[0]
    return _follow_target(flow.scope.module.get_scope(function, flow.scope), target, flow.containers[1:]) or None


def _find_reads(scope: Scope, name: str, containers: tuple[Container | int, ...]) -> list[Flow]:
    """Return the reads of the variable `name` of `scope` in its file. Those of a class are also attributes."""
    is_local = scope.parent is not None and scope.kind is not ScopeKind.CLASS
    sites = find_sites_in_node(scope.module, scope.node, name) if is_local else find_sites(scope.module, name)
    return [
        Flow(site.scope, site.nodes, containers)
        for site in sites
        if site.is_code and isinstance(getattr(site.node, "ctx", None), ast.Load) and _is_read_of(site, scope)
    ]


def _is_read_of(site: Site, scope: Scope) -> bool:
    if isinstance(site.node, ast.Attribute):
        return scope.kind is ScopeKind.CLASS
    return site.scope.find_binding_scope(site.name) is scope


def _concatenate_flows(alternatives: Sequence[list[Flow] | None]) -> list[Flow] | None:
    if any(flows is None for flows in alternatives):
        return None
    return [flow for flows in alternatives for flow in flows or ()]
