"""The elements that a container receives through the variable or attribute to which it is assigned."""

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codemods.base.sets import union_sets
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.flow.types import (
    CLIENT_TYPE,
    DICT,
    INSERTED_TYPE,
    LIST,
    MAX_LITERAL_ELEMENTS,
    NOTHING,
    UNKNOWN,
    UNKNOWN_TYPE,
    Type,
    Types,
    create_container,
)
from codemods.semantic.python.signatures import read_signature
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import ScopeKind, is_private_name
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, find_sites_in_node
from codemods.syntax.python.symbol_table import Scope, find_enclosing_class

if TYPE_CHECKING:
    from codemods.semantic.python.flow.value_flow import ValueFlow

_MAX_ALIASES = 6
_MAPPING_CLASSES = (("builtins", "dict"), ("collections", "OrderedDict"))
_SEQUENCE_CLASSES = (("builtins", "list"), ("builtins", "set"), ("collections", "deque"))
_ELEMENT_INDEX_BY_METHOD = {"append": 0, "appendleft": 0, "add": 0, "insert": 1, "setdefault": 1}
_NON_INSERTING_METHODS = frozenset(
    "get pop popleft popitem remove discard clear keys values items index count sort reverse move_to_end".split()
)
_READING_BUILTINS = frozenset("len bool iter reversed enumerate zip min max any all sum repr str".split())


class ContainerContents:
    def __init__(self, flow: "ValueFlow") -> None:
        self._flow = flow
        self._references = flow.model.database.get_model(ReferenceIndex)

    def infer_new_container(self, site: Site) -> Types | None:
        """Return the container, with all its later elements, if the assignment to `site` creates one."""
        statement = site.get_ancestor(1)
        if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
            return None
        container = self._find_new_container(site.scope, statement.value)
        if container is None:
            return None
        container_class, initial_elements = container
        elements = initial_elements | self._infer_insertions(site.scope, statement.targets[0], ())
        is_mapping = container_class.name in _MAPPING_CLASSES
        return create_container(container_class, *((UNKNOWN, elements) if is_mapping else (elements,)))

    def _find_new_container(self, scope: Scope, node: ast.expr) -> tuple[Symbol, Types] | None:
        """Return the class and the initial elements of the mutable container that `node` creates."""
        match node:
            case ast.List(elts=items) | ast.Set(elts=items):
                return LIST, self._infer_items(scope, items)
            case ast.Dict(keys=keys, values=items) if None not in keys:
                return DICT, self._infer_items(scope, items)
            case ast.ListComp() | ast.SetComp():
                return LIST, self._flow.infer_types(scope.module.get_scope(node, scope), node.elt)
            case ast.Call(func=callee, args=[], keywords=[]):
                match [value.symbol for value in self._flow.model.evaluate_node(scope, callee) or ()]:
                    case [Symbol(kind=SymbolKind.EXTERNAL) as symbol]:
                        return (symbol, NOTHING) if symbol.name in (*_MAPPING_CLASSES, *_SEQUENCE_CLASSES) else None
        return None

    def _infer_items(self, scope: Scope, items: Sequence[ast.expr]) -> Types:
        types = union_sets(self._flow.infer_types(scope, item) for item in items[:MAX_LITERAL_ELEMENTS])
        return types | UNKNOWN if len(items) > MAX_LITERAL_ELEMENTS else types

    def _infer_insertions(self, scope: Scope, target: ast.expr, aliases: Sequence[ast.AST]) -> Types:
        """Return what is inserted through `target`. `aliases` are the targets from which it got the container."""
        sites = self._find_sites(scope, target)
        if sites is None:
            return UNKNOWN
        if any(isinstance(site.node, ast.alias) and site.node.asname for site in sites):
            return UNKNOWN
        reads = (site for site in sites if isinstance(getattr(site.node, "ctx", None), ast.Load) or _is_augmented(site))
        elements = union_sets(self._infer_insertion(read, (*aliases, target)) for read in reads)
        is_local = isinstance(target, ast.Name) and scope.kind is ScopeKind.FUNCTION
        is_public = not (is_local or get_unqualified_name(target).startswith("_"))
        return elements | {CLIENT_TYPE} if is_public else elements

    def _find_sites(self, scope: Scope, target: ast.expr) -> list[Site] | None:
        """Return a superset of the sites of the local variable or attribute `target`, or None if they are unknown."""
        if isinstance(target, ast.Name) and scope.find_binding_scope(target.id) is scope:
            if scope.kind is not ScopeKind.FUNCTION:
                return self._references.find_code_sites(target.id)
            local_sites = find_sites_in_node(scope.module, scope.node, target.id)
            return [site for site in local_sites if isinstance(site.node, ast.Name)]
        if not isinstance(target, ast.Attribute) or (sites := self._references.find_code_sites(target.attr)) is None:
            return None
        if is_private_name(target.attr):
            sites = [site for site in sites if find_enclosing_class(site.scope) is find_enclosing_class(scope)]
        return [site for site in sites if isinstance(site.node, ast.Attribute)]

    def _infer_insertion(self, site: Site, aliases: Sequence[ast.AST]) -> Types:
        """Return what `site` inserts into the container, which is unknown if the container escapes."""
        match site.get_ancestor(1), site.get_ancestor(2):
            case ast.Subscript(ctx=ast.Store(), slice=ast.Slice()), _:
                return UNKNOWN
            case ast.Subscript(ctx=ast.Store()), _:
                return _mark_inserted(self._flow.infer_target(site.scope, site.nodes[:-1]))
            case ast.Subscript(slice=index, ctx=context), _:
                # Other code may add to a slice, which has the same element types.
                return UNKNOWN if isinstance(index, ast.Slice) and isinstance(context, ast.Load) else NOTHING
            case ast.Attribute(attr=method_name) as method, ast.Call() as call if call.func is method:
                return self._infer_method_insertion(site.scope, method_name, call)
            case ast.Assign(targets=[ast.Name() as alias]), _ if alias not in aliases:
                return self._infer_insertions(site.scope, alias, aliases)
            case (ast.Call() as call, _) | (ast.keyword(), ast.Call() as call) if not _is_only_read(site):
                return self._infer_callee_insertions(site, call, aliases)
            case ast.AugAssign(target=target, value=value), _ if target is site.node:
                return self._infer_extension(site.scope, value)
        return NOTHING if _is_only_read(site) else UNKNOWN

    def _infer_callee_insertions(self, site: Site, call: ast.Call, aliases: Sequence[ast.AST]) -> Types:
        """Return what the callee of `call` inserts into its argument at `site`."""
        callees = self._flow.infer_types(site.scope, call.func)
        return union_sets(self._infer_parameter_insertions(callee, site, call, aliases) for callee in callees)

    def _infer_parameter_insertions(
        self, callee: Type, site: Site, call: ast.Call, aliases: Sequence[ast.AST]
    ) -> Types:
        if callee.symbol.kind is not SymbolKind.FUNCTION:
            # A library or a constructor may keep the container, but an insertion is unusual.
            return _mark_inserted(UNKNOWN) if callee == UNKNOWN_TYPE else UNKNOWN
        types = NOTHING
        for scope in self._flow.model.names.find_scopes(callee.symbol):
            arguments = read_signature(scope).bind_arguments(call)
            name = next((name for name, argument in arguments.items() if argument is site.node), None)
            if name is None or len(aliases) > _MAX_ALIASES:
                types |= UNKNOWN
            elif scope.node not in aliases:
                types |= self._infer_insertions(scope, ast.Name(name), (*aliases, scope.node))
        return types

    def _infer_extension(self, scope: Scope, iterable: ast.expr) -> Types:
        return _mark_inserted(self._flow.infer_elements(scope, iterable))

    def _infer_method_insertion(self, scope: Scope, method_name: str, call: ast.Call) -> Types:
        index = _ELEMENT_INDEX_BY_METHOD.get(method_name)
        if index is not None and index < len(call.args):
            return _mark_inserted(self._flow.infer_types(scope, call.args[index]))
        if method_name == "extend" and call.args:
            return self._infer_extension(scope, call.args[0])
        return NOTHING if method_name in _NON_INSERTING_METHODS else UNKNOWN


def _mark_inserted(elements: Types) -> Types:
    return elements | {INSERTED_TYPE} if UNKNOWN_TYPE in elements else elements


def _is_augmented(site: Site) -> bool:
    return isinstance(site.get_ancestor(1), ast.AugAssign)


def _is_only_read(site: Site) -> bool:
    """Return whether the container at `site` is iterated, tested or measured, and so does not escape."""
    parent = site.get_ancestor(1)
    match parent:
        case ast.Call(func=ast.Name(id=function_name)):
            return function_name in _READING_BUILTINS
        case ast.Compare() | ast.UnaryOp() | ast.FormattedValue():
            return True
        case ast.BoolOp():
            return getattr(site.get_ancestor(2), "test", None) is parent
    return site.node in (getattr(parent, "iter", None), getattr(parent, "test", None))
