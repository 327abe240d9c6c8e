"""Which classes declare a member, and which of those declarations are one member at run time."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.hierarchy import find_reachable
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_variable_symbol
from codemods.semantic.python.standard_classes import may_declare_member
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value
from codemods.syntax.python.definitions import is_private_name
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.sites import Site, find_sites, find_sites_in_node
from codemods.syntax.python.symbol_table import find_enclosing_class
from codemods.syntax.source_file import SourceFile

_UNBOUND_CALL = re.compile(rb"\b(_*[A-Z]\w*)\.(\w+)\(\s*self\s*[,)]")


class OverrideSet(NamedTuple):
    members: Symbols
    """The declarations that override one another, share a subclass, or implement one protocol."""
    external_bases: Symbols
    """The external or unknown bases that may declare the member too."""


def find_member_declarations(model: PythonModel, name: str) -> Symbols:
    """Return the member `name` of every class of the project that declares it."""
    return model.database.get_model(OverrideIndex).get_declarations(name)


def find_override_set(model: PythonModel, member: Symbol) -> OverrideSet:
    """Return the declarations that must have the same name as `member`, which is among them."""
    return model.database.get_model(OverrideIndex).get_override_set(member)


class OverrideIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._subclasses = database.get_model(SubclassIndex)
        self._declarations: dict[str, Symbols] = {}
        self._override_sets: dict[Symbol, OverrideSet] = {}

    def load_declarations(self, names: Iterable[str]) -> None:
        """Find the declarations of all `names` in one search."""
        new_names = sorted(set(names) - self._declarations.keys())
        classes, project = self._model.classes, self._model.project

        def list_declarations(source: SourceFile, matches: list[SearchMatch]) -> list[Symbol]:
            matched_names = {new_names[pattern_index] for pattern_index, _ in matches}
            return [member for name in matched_names for member in classes.list_declarations(source.path, name)]

        patterns = [_create_declaration_pattern(name) for name in new_names]
        members_by_name: dict[str, set[Symbol]] = {name: set() for name in new_names}
        for members in project.search(patterns, project.list_paths_by_language(Language.PYTHON), list_declarations):
            for member in members:
                members_by_name[member.name[-1]].add(member)
        self._declarations |= {name: frozenset(members) for name, members in members_by_name.items()}

    def get_declarations(self, name: str) -> Symbols:
        """Return the member `name` of every class of the project that declares it."""
        if name not in self._declarations:
            self.load_declarations([name])
        return self._declarations[name]

    def get_override_set(self, member: Symbol) -> OverrideSet:
        """Return the override set that contains `member`."""
        if member not in self._override_sets:
            override_set = self._compute_override_set(member)
            self._override_sets |= dict.fromkeys(override_set.members, override_set)
        return self._override_sets[member]

    def _compute_override_set(self, member: Symbol) -> OverrideSet:
        name = member.name[-1]
        if is_private_name(name):
            return OverrideSet(frozenset({member}), frozenset())
        members_by_class = {
            get_declaring_class(declaration): declaration for declaration in self.get_declarations(name)
        }
        members_by_class[get_declaring_class(member)] = member
        links = self._link_by_inheritance(members_by_class)

        def list_linked_classes(class_symbol: Symbol) -> set[Symbol]:
            return links[class_symbol] | (self._subclasses.find_related_classes(class_symbol) & links.keys())

        classes = find_reachable(get_declaring_class(member), list_linked_classes)
        bases = {base for class_symbol in classes for base in self._subclasses.find_related_classes(class_symbol)}
        return OverrideSet(
            frozenset(members_by_class[class_symbol] for class_symbol in classes),
            frozenset(base for base in bases if base.kind is SymbolKind.EXTERNAL and may_declare_member(base, name)),
        )

    def _link_by_inheritance(self, members_by_class: dict[Symbol, Symbol]) -> dict[Symbol, set[Symbol]]:
        """Return for each class its ancestors, descendants, protocols and implementations among the others."""
        classes = self._model.classes
        protocols = list(filter(classes.is_protocol, members_by_class))
        links: dict[Symbol, set[Symbol]] = {class_symbol: set() for class_symbol in members_by_class}
        for class_symbol in members_by_class:
            implemented = [protocol for protocol in protocols if self._implements_protocol(class_symbol, protocol)]
            stub = class_symbol._replace(path=class_symbol.path + "i")
            for base in (*classes.get_member_providers(class_symbol), *implemented, stub):
                if base in links:
                    links[class_symbol].add(base)
                    links[base].add(class_symbol)
        for first_class, *other_classes in self._iter_template_implementations(members_by_class):
            for other_class in other_classes:
                links[first_class].add(other_class)
                links[other_class].add(first_class)
        informal_bases = chain(
            self._iter_virtual_subclasses(members_by_class), self._iter_unbound_calls(members_by_class)
        )
        for base, subclass in informal_bases:
            links[base].add(subclass)
            links[subclass].add(base)
        return links

    def _iter_template_implementations(self, members_by_class: dict[Symbol, Symbol]) -> Iterator[list[Symbol]]:
        """Yield the declaring descendants of each base that reads the member through `self` without declaring it."""
        descendants_by_base = defaultdict(list)
        for class_symbol, member in members_by_class.items():
            for base in self._model.classes.get_ancestors(class_symbol):
                if base.kind is SymbolKind.CLASS and base not in members_by_class:
                    descendants_by_base[base, member.name[-1]].append(class_symbol)
        for (base, name), descendants in descendants_by_base.items():
            if len(descendants) > 1 and self._reads_own_attribute(base, name):
                yield descendants

    def _reads_own_attribute(self, class_symbol: Symbol, name: str) -> bool:
        return any(
            isinstance(site.node, ast.Attribute)
            and getattr(site.node.value, "id", "") in ("self", "cls")
            and find_enclosing_class(site.scope) is scope
            for scope in self._model.names.find_scopes(class_symbol)
            for site in find_sites_in_node(scope.module, scope.node, name)
        )

    def _iter_unbound_calls(self, members_by_class: dict[Symbol, Symbol]) -> Iterator[tuple[Symbol, Symbol]]:
        """Yield each `Other` with the class that calls `Other.method(self)`, if that method uses the member."""
        model = self._model
        for caller, member in members_by_class.items():
            for scope in model.names.find_scopes(caller):
                calls = _UNBOUND_CALL.finditer(scope.module.source.content, *scope.module.tree.get_range(scope.node))
                for class_name, method_name in {(decode(call[1]), decode(call[2])) for call in calls}:
                    classes = model.names.resolve_variable(scope, class_name) & members_by_class.keys()
                    users = (
                        class_symbol
                        for class_symbol in classes
                        if self._uses_member(class_symbol, method_name, member.name[-1])
                    )
                    yield from ((other_class, caller) for other_class in users)

    def _uses_member(self, class_symbol: Symbol, method_name: str, name: str) -> bool:
        """Return whether the instance method `method_name` of the class mentions `name`."""
        method = self._model.classes.find_member(class_symbol, method_name)
        scopes = self._model.names.find_scopes(method) if method and method_name != name else []
        return any(
            find_sites_in_node(scope.module, scope.node, name)
            for scope in scopes
            if {"classmethod", "staticmethod"}.isdisjoint(list_decorator_names(scope.node))
        )

    def _iter_virtual_subclasses(self, classes: Collection[Symbol]) -> Iterator[tuple[Symbol, Symbol]]:
        """Yield each abstract base among `classes` with each of `classes` that its `register` receives."""
        model = self._model
        for base in classes:
            if not any(parent.name[-1] == "ABC" for parent in model.classes.get_bases(base)):
                continue
            pattern = create_literal_pattern(f"{base.name[-1]}.register", first_match_only=True)
            python_paths = model.project.list_paths_by_language(Language.PYTHON)
            paths = model.project.search([pattern], python_paths, lambda source, _: source.path)
            for module in filter(None, map(model.names.get_module, paths)):
                for site in find_sites(module, "register"):
                    subclasses = self._find_registered_classes(site, base)
                    yield from ((base, subclass) for subclass in subclasses if subclass in classes)

    def _find_registered_classes(self, site: Site, base: Symbol) -> list[Symbol]:
        evaluate_node = self._model.evaluate_node
        if not (
            isinstance(site.node, ast.Attribute) and Value(base) in (evaluate_node(site.scope, site.node.value) or ())
        ):
            return []
        match site.get_ancestor(1):
            case ast.ClassDef(name=name):
                return [get_variable_symbol(site.scope, name)]
            case ast.Call(args=[argument]):
                return [value.symbol for value in evaluate_node(site.scope, argument) or ()]
        return []

    def _implements_protocol(self, class_symbol: Symbol, protocol: Symbol) -> bool:
        """Return whether the class, or a subclass that has the remaining members, satisfies `protocol`."""
        classes = self._model.classes
        names = [name for name in classes.list_body_names(protocol) if name not in ("__slots__", "__init__")]
        candidates = (class_symbol, *self._subclasses.find_descendants(class_symbol))
        return any(all(classes.find_member(candidate, name) for name in names) for candidate in candidates)


def _create_declaration_pattern(name: str) -> SearchPattern:
    """Return a pattern that skips the files in which `name` is only called or read as an attribute."""
    literal = create_literal_pattern(name).pattern
    end = rb"\b" if encode(name).isascii() else b""
    bare_name = rb"[^.\w]%s%s" % (literal, end)
    stored_attribute = rb"\.%s[ \t]*(?:[=:,]|\)[ \t]*[=:]|in\b)" % literal
    return SearchPattern(b"(?:%s|%s)" % (bare_name, stored_attribute), first_match_only=True)
