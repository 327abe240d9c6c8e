"""The bases and the members of classes."""

import ast
from collections.abc import Callable

from codemods.base.encoding import encode
from codemods.semantic.python.conventions.functional_classes import find_functional_field
from codemods.semantic.python.name_resolver import NameResolver, get_scope_symbol, get_variable_symbol
from codemods.semantic.python.signatures import get_receiver_parameter
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind, Values
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.symbol_table import Scope

UNKNOWN_BASE = Symbol(SymbolKind.EXTERNAL, "", ("<unknown>",))
"""A base class that is computed at run time."""


class ClassHierarchy:
    def __init__(self, names: NameResolver, evaluate_node: Callable[[Scope, ast.expr], Values]) -> None:
        self._names = names
        self._evaluate_node = evaluate_node
        self._bases: dict[Symbol, tuple[Symbol, ...]] = {}
        self._ancestors: dict[Symbol, tuple[Symbol, ...]] = {}
        self._member_providers: dict[Symbol, tuple[Symbol, ...]] = {}
        self._instance_attributes: dict[tuple[str, str], frozenset[tuple[str, ...]]] = {}

    def get_bases(self, class_symbol: Symbol) -> tuple[Symbol, ...]:
        """Return the direct bases of a class of the project. They may be external, or `UNKNOWN_BASE`."""
        if class_symbol not in self._bases:
            self._bases[class_symbol] = ()
            bases = []
            for scope in self._names.find_scopes(class_symbol):
                for node in getattr(scope.node, "bases", ()):
                    bases += self._resolve_base(scope, node)
            self._bases[class_symbol] = tuple(base for base in dict.fromkeys(bases) if base != class_symbol)
        return self._bases[class_symbol]

    def get_ancestors(self, class_symbol: Symbol) -> tuple[Symbol, ...]:
        """Return the class and then its ancestors, in method resolution order. External classes have no bases."""
        if class_symbol not in self._ancestors:
            self._ancestors[class_symbol] = (class_symbol,)
            inherited = [ancestor for base in self.get_bases(class_symbol) for ancestor in self.get_ancestors(base)]
            # A shared base comes after all of its subclasses, so its last position counts.
            ordered = reversed(dict.fromkeys(reversed(inherited)))
            self._ancestors[class_symbol] = (class_symbol, *(base for base in ordered if base != class_symbol))
        return self._ancestors[class_symbol]

    def get_member_providers(self, class_symbol: Symbol) -> tuple[Symbol, ...]:
        """Return the ancestors of the class and its metaclasses in the project, whose methods receive the class."""
        if class_symbol not in self._member_providers:
            ancestors = self.get_ancestors(class_symbol)
            metaclasses = (
                base
                for ancestor in ancestors
                for metaclass in self._list_metaclasses(ancestor)
                for base in self.get_ancestors(metaclass)
            )
            project_metaclasses = (metaclass for metaclass in metaclasses if metaclass.kind is SymbolKind.CLASS)
            self._member_providers[class_symbol] = (*ancestors, *project_metaclasses)
        return self._member_providers[class_symbol]

    def find_own_member(self, class_symbol: Symbol, name: str) -> Symbol | None:
        """Return the member `name` if the class body binds it, or a method assigns it through its receiver."""
        scopes = self._names.find_scopes(class_symbol)
        for scope in scopes:
            if scope.get_definitions(name):
                return get_variable_symbol(scope, name)
        has_slot = any(name in _list_slots(scope) for scope in scopes)
        if has_slot or class_symbol.name in self._find_assigning_classes(class_symbol.path, name):
            return Symbol(SymbolKind.VARIABLE, class_symbol.path, (*class_symbol.name, name))
        return None

    def find_member(self, class_symbol: Symbol, name: str, *, skip_own: bool = False) -> Symbol | None:
        """Return the first member `name` among the project's classes in the method resolution order."""
        ancestors = self.get_ancestors(class_symbol)[1 if skip_own else 0 :]
        return next(filter(None, (self.find_own_member(ancestor, name) for ancestor in ancestors)), None)

    def list_declarations(self, path: str, name: str) -> list[Symbol]:
        """Return the member `name` of each class in the file at `path` that declares it."""
        module = self._names.get_module(path)
        if module is None:
            return []
        scopes = module.iter_scopes_containing(encode(name))
        class_symbols = {get_scope_symbol(scope) for scope in scopes if scope.kind is ScopeKind.CLASS}
        members = [self.find_own_member(class_symbol, name) for class_symbol in class_symbols]
        members += map(find_functional_field, find_sites(module, name))
        return list(filter(None, members))

    def list_body_names(self, class_symbol: Symbol) -> list[str]:
        """Return the names that the body of the class binds."""
        return [name for scope in self._names.find_scopes(class_symbol) for name in scope.bindings.definitions]

    def is_protocol(self, class_symbol: Symbol) -> bool:
        """Return whether the class is a `typing.Protocol`."""
        bases = self.get_bases(class_symbol)
        return any(base.kind is SymbolKind.EXTERNAL and base.name[-1] == "Protocol" for base in bases)

    def _list_metaclasses(self, class_symbol: Symbol) -> list[Symbol]:
        return [
            metaclass
            for scope in self._names.find_scopes(class_symbol)
            for keyword in getattr(scope.node, "keywords", ())
            if keyword.arg == "metaclass"
            for metaclass in self._resolve_base(scope, keyword.value)
        ]

    def _resolve_base(self, class_scope: Scope, node: ast.expr) -> list[Symbol]:
        assert class_scope.parent is not None
        values = self._evaluate_node(class_scope.parent, node.value if isinstance(node, ast.Subscript) else node)
        if values is None or any(value.kind is not ValueKind.OBJECT for value in values):
            return [UNKNOWN_BASE]
        return sorted((value.symbol for value in values), key=lambda symbol: (symbol.path, symbol.name))

    def _find_assigning_classes(self, path: str, name: str) -> frozenset[tuple[str, ...]]:
        if (path, name) not in self._instance_attributes:
            module = self._names.get_module(path)
            class_scopes = map(find_assigning_class, find_sites(module, name) if module else ())
            self._instance_attributes[path, name] = frozenset(scope.name for scope in class_scopes if scope)
        return self._instance_attributes[path, name]


def get_declaring_class(member: Symbol) -> Symbol:
    """Return the class that declares `member`."""
    kind = SymbolKind.EXTERNAL if member.kind is SymbolKind.EXTERNAL else SymbolKind.CLASS
    return Symbol(kind, member.path, member.name[:-1])


def _list_slots(class_scope: Scope) -> list[object]:
    values = filter(None, (definition.value for definition in class_scope.get_definitions("__slots__")))
    return [node.value for value in values for node in ast.walk(value) if isinstance(node, ast.Constant)]


def find_assigning_class(site: Site) -> Scope | None:
    """Return the scope of the class if `site` is the attribute in `self.attribute = ...` in one of its methods."""
    match site.node:
        case ast.Attribute(value=ast.Name(id=receiver_name), attr=site.name, ctx=ast.Store()):
            method_scope = site.scope.find_binding_scope(receiver_name)
            receiver = get_receiver_parameter(method_scope) if method_scope else None
            if method_scope and receiver and receiver.arg == receiver_name:
                return method_scope.declaring_scope
    return None
