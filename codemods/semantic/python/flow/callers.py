"""The calls of a function, and the argument that each passes for a parameter."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.flow.types import UNKNOWN_TYPE, Types
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.parametrization import iter_parametrizations
from codemods.semantic.python.signatures import get_receiver_parameter
from codemods.semantic.python.standard_classes import may_declare_member
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import list_decorator_names, list_positional_parameters
from codemods.syntax.python.sites import Site, SiteRole, find_sites
from codemods.syntax.python.symbol_table import Scope

TRANSPARENT_DECORATORS = frozenset(
    "staticmethod classmethod abstractmethod override overload final cache lru_cache wraps deprecated".split()
)
"""They change neither the arguments nor the result of a function."""


class Call(NamedTuple):
    scope: Scope
    node: ast.Call
    is_bound: bool
    """Whether the first parameter receives the object or the class, and no argument."""


class CallerFinder:
    def __init__(self, model: PythonModel, infer_types: Callable[[Scope, ast.expr], Types]) -> None:
        self._model = model
        self._infer_types = infer_types
        self._references = model.database.get_model(ReferenceIndex)
        self._subclasses = model.database.get_model(SubclassIndex)

    def iter_calls(self, function_scope: Scope) -> Iterator[Call | None]:
        """Yield the calls of a function, and None for each other use, through which anything may call it."""
        function = get_scope_symbol(function_scope)
        name = function.name[-1]
        if not TRANSPARENT_DECORATORS.issuperset(list_decorator_names(function_scope.node)):
            yield None
        if name == "__init__":
            yield from self._iter_constructor_calls(get_declaring_class(function))
            return
        is_method = function_scope.declaring_scope and function_scope.declaring_scope.kind is ScopeKind.CLASS
        sites = self._references.find_code_sites(name)
        if sites is None or (is_method and self._is_called_implicitly(function)):
            yield None
        for site in sites or ():
            if _is_read(site):
                yield from self._iter_calls_at(site, function_scope)
            elif isinstance(site.node, ast.alias) and site.node.asname:
                yield None

    def iter_calls_by_name(self, function_scope: Scope) -> Iterator[Call | None]:
        """Yield the calls that spell the name of a function or of its class, and None for each other use."""
        is_initializer = function_scope.name[-1] == "__init__" and len(function_scope.name) > 1
        sites = self._references.find_code_sites(function_scope.name[-2 if is_initializer else -1])
        if sites is None:
            yield None
        for site in filter(_is_read, sites or ()):
            if call := site.find_call():
                yield Call(site.scope, call, is_initializer or self._is_bound(site, function_scope))
            elif not _is_type_expression(site):
                yield None

    def _is_called_implicitly(self, method: Symbol) -> bool:
        declaring_class, name = get_declaring_class(method), method.name[-1]
        bases = self._model.classes.get_ancestors(declaring_class)
        return (
            name.endswith("__")
            or any(base.kind is SymbolKind.EXTERNAL and may_declare_member(base, name) for base in bases)
            or bool(self._model.database.get_model(DynamicAccess).find_computed_lookups([declaring_class], name))
        )

    def _iter_calls_at(self, site: Site, function_scope: Scope) -> Iterator[Call | None]:
        assert isinstance(site.node, ast.expr)
        function = get_scope_symbol(function_scope)
        callees = self._infer_types(site.scope, site.node)
        is_unknown_attribute = UNKNOWN_TYPE in callees and site.role is SiteRole.ATTRIBUTE
        if is_unknown_attribute or any(callee.symbol == function for callee in callees):
            call = site.find_call()
            yield Call(site.scope, call, self._is_bound(site, function_scope)) if call else None

    def _is_bound(self, site: Site, function_scope: Scope) -> bool:
        if get_receiver_parameter(function_scope) is None or not isinstance(site.node, ast.Attribute):
            return False
        receivers = self._model.evaluate_node(site.scope, site.node.value)
        is_class = bool(receivers) and all(receiver.kind is ValueKind.OBJECT for receiver in receivers or ())
        return not is_class or "classmethod" in list_decorator_names(function_scope.node)

    def _iter_constructor_calls(self, declaring_class: Symbol) -> Iterator[Call | None]:
        classes = self._model.classes
        if self._references.find_code_sites(declaring_class.name[-1]) is None:
            yield None
            return
        initializer = classes.find_own_member(declaring_class, "__init__")
        descendants = sorted(self._subclasses.find_descendants(declaring_class), key=repr)
        for class_symbol in (declaring_class, *descendants):
            if classes.find_member(class_symbol, "__init__") == initializer:
                yield from self._iter_instantiations(class_symbol)
            else:
                yield from self._iter_initializer_calls(class_symbol, initializer)
        for class_symbol in classes.get_ancestors(declaring_class):
            if any(map(_instantiates_own_class, self._model.names.find_scopes(class_symbol))):
                yield None

    def _iter_instantiations(self, class_symbol: Symbol) -> Iterator[Call | None]:
        sites = self._references.find_code_sites(class_symbol.name[-1])
        if sites is None:
            yield None
        for site in filter(_is_read, sites or ()):
            if call := site.find_call():
                callees = self._model.evaluate_node(site.scope, call.func) or ()
                if any(callee.symbol == class_symbol for callee in callees):
                    yield Call(site.scope, call, is_bound=True)
            elif not _is_type_expression(site):
                yield None

    def _iter_initializer_calls(self, subclass: Symbol, initializer: Symbol | None) -> Iterator[Call]:
        module = self._model.names.get_module(subclass.path)
        if module is None:
            return
        for site in find_sites(module, "__init__"):
            call = site.find_call()
            if call and isinstance(site.node, ast.Attribute) and site.scope.name[:-1] == subclass.name:
                callees = self._model.evaluate_node(site.scope, site.node) or ()
                if any(callee.symbol == initializer for callee in callees):
                    yield Call(site.scope, call, isinstance(site.node.value, ast.Call))


def find_argument(call: Call, signature: ast.arguments, name: str) -> ast.expr | None:
    """Return what `call` passes for the parameter `name`, a `Starred` if it may unpack it, or None."""
    positional_names = [parameter.arg for parameter in list_positional_parameters(signature)]
    for keyword in call.node.keywords:
        if keyword.arg == name:
            return keyword.value
    explicit_names = positional_names[1:] if call.is_bound else positional_names
    for parameter_name, argument in zip(explicit_names, call.node.args, strict=False):
        if parameter_name == name or isinstance(argument, ast.Starred):
            return argument
    return next((ast.Starred(keyword.value) for keyword in call.node.keywords if keyword.arg is None), None)


def find_parametrized_values(function: ast.FunctionDef | ast.AsyncFunctionDef, name: str) -> list[ast.expr]:
    """Return what `pytest.mark.parametrize` passes for the parameter `name`. A `Starred` stands for computed rows."""
    for parametrization in iter_parametrizations(function):
        if name in parametrization.names and not parametrization.has_indirect_option:
            return parametrization.list_values(name) or [ast.Starred(parametrization.rows_node)]
    return []


def _is_read(site: Site) -> bool:
    return isinstance(site.node, ast.Name | ast.Attribute) and isinstance(site.node.ctx, ast.Load)


def _is_type_expression(site: Site) -> bool:
    """Return whether the class at `site` is an annotation, a base, a qualifier or the subject of a type test."""
    for parent, child in zip(reversed(site.nodes[:-1]), reversed(site.nodes), strict=False):
        match parent:
            case ast.Call(func=ast.Name(id="isinstance" | "issubclass" | "super")):
                return True
            case ast.Attribute() | ast.ClassDef() | ast.ExceptHandler() | ast.Compare():
                return True
            case ast.Tuple() | ast.Subscript() | ast.BinOp():
                continue
        return child in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
    return False


def _instantiates_own_class(class_scope: Scope) -> bool:
    for node in ast.walk(class_scope.node):
        match node:
            case ast.Call(func=ast.Name(id="cls") | ast.Attribute(attr="__class__") | ast.Call(func=ast.Name("type"))):
                return True
    return False
