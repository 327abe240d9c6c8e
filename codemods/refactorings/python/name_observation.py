"""Whether the `__name__` of a class or function is read, so that text equal to its name may depend on it."""

import ast
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.base.paths import is_test_path
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, SiteRole, find_sites

NAME_ATTRIBUTES = ("__name__", "__qualname__")
_CLASS_NAME_READ = SearchPattern(rb"(\)|__class__|cls)\.__(qual)?name__", first_match_only=True)
_TEXT_METHODS = (("__repr__",), ("__str__",))
_MESSAGE_CALLEES = frozenset("debug info warn warning error exception critical log print format getLogger".split())
_OWN_CLASS_EXPRESSIONS = ("self.__class__", "type(self)")


class NameReadKind(IntEnum):
    NONE = 0
    MESSAGE = 1
    """The name is only formatted into text."""
    KEY = 2
    """The name may be stored, compared or looked up."""


class _NameRead(NamedTuple):
    scope_name: QualifiedName
    kind: NameReadKind
    is_of_any_class: bool
    """Whether it reads the name of a class other than the enclosing one."""
    converts_case: bool


class NameObservation:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._reads_by_path: dict[str, list[_NameRead]] = {}
        self._read_kinds_by_symbol: dict[Symbol, NameReadKind] = {}

    def find_read_kind(self, symbol: Symbol) -> NameReadKind:
        """Return how `symbol`, its base classes, its metaclass and its decorators use names."""
        if symbol not in self._read_kinds_by_symbol:
            is_named = symbol.kind in (SymbolKind.CLASS, SymbolKind.FUNCTION)
            kinds = (read.kind for read in self._iter_reads(self._iter_observers(symbol) if is_named else ()))
            self._read_kinds_by_symbol[symbol] = max(kinds, default=NameReadKind.NONE)
        return self._read_kinds_by_symbol[symbol]

    def has_case_converted_key(self, symbol: Symbol) -> bool:
        """Return whether code that is related to `symbol` uses its name in lower or upper case as a key."""
        observers = self._iter_observers(symbol) if self.find_read_kind(symbol) is NameReadKind.KEY else ()
        return any(read.kind is NameReadKind.KEY and read.converts_case for read in self._iter_reads(observers))

    def is_registered_by_decorator(self, symbol: Symbol) -> bool:
        """Return whether the body of a decorator of `symbol` uses a `__name__` as a key."""
        decorators = (
            value.symbol
            for scope, definition in self._model.names.find_definitions(symbol)
            for node in _list_wrappers(definition.node)
            for value in self._model.evaluate_node(scope, node) or ()
        )
        return any(read.kind is NameReadKind.KEY for read in self._iter_reads(decorators))

    @cached_property
    def uses_class_names_as_keys(self) -> bool:
        """Whether any file but a test stores, compares or looks up the name of an arbitrary class."""
        project = self._model.project
        paths = [path for path in project.list_paths_by_language(Language.PYTHON) if not is_test_path(path)]
        reading_paths = project.find_matching_paths([_CLASS_NAME_READ], paths)
        reads = (read for path in reading_paths for read in self._get_reads(path))
        return any(read.kind is NameReadKind.KEY and read.is_of_any_class for read in reads)

    def _iter_reads(self, observers: Iterable[Symbol]) -> Iterator[_NameRead]:
        for observer in observers:
            reads = self._get_reads(observer.path)
            yield from (read for read in reads if read.scope_name[: len(observer.name)] == observer.name)

    def _get_reads(self, path: str) -> list[_NameRead]:
        if path not in self._reads_by_path:
            source = self._model.project.get_file(path) if path else None
            module = self._model.names.get_module(path) if source and b"name__" in source.content else None
            sites = [site for name in NAME_ATTRIBUTES for site in find_sites(module, name)] if module else []
            self._reads_by_path[path] = list(filter(None, map(_describe_read, sites)))
        return self._reads_by_path[path]

    def _iter_observers(self, symbol: Symbol) -> Iterator[Symbol]:
        """Yield the definitions whose bodies receive `symbol`. One with an empty name stands for its whole file."""
        model = self._model
        classes = (symbol, *model.classes.get_ancestors(symbol)) if symbol.kind is SymbolKind.CLASS else ()
        yield from classes
        for wrapped in dict.fromkeys(class_symbol for class_symbol in (symbol, *classes) if class_symbol.path):
            for scope, definition in model.names.find_definitions(wrapped):
                for node in _list_wrappers(definition.node):
                    # A decorator may delegate to any other code of its module.
                    yield from (value.symbol._replace(name=()) for value in model.evaluate_node(scope, node) or ())
        module = model.names.get_module(symbol.path)
        if module and any(map(_is_registration, find_sites(module, symbol.name[-1]))):
            yield symbol._replace(name=())


def _list_wrappers(definition: ast.AST) -> list[ast.expr]:
    """Return the decorators and the metaclass of `definition`, and the objects whose methods they are."""
    decorators = [getattr(node, "func", node) for node in getattr(definition, "decorator_list", ())]
    receivers = [node.value for node in decorators if isinstance(node, ast.Attribute)]
    return [*decorators, *receivers, *(keyword.value for keyword in getattr(definition, "keywords", ()))]


def _is_registration(site: Site) -> bool:
    """Return whether module-level code puts the object at `site` in a collection, or passes it to a function."""
    parent = site.get_ancestor(1)
    is_argument = isinstance(parent, ast.Call) and site.node in parent.args
    is_element = isinstance(parent, ast.List | ast.Tuple | ast.Set)
    return site.role is SiteRole.VARIABLE and site.scope.parent is None and (is_argument or is_element)


def _describe_read(site: Site) -> _NameRead | None:
    node = site.node
    if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return None
    statement_index = max(index for index, outer in enumerate(site.nodes) if isinstance(outer, ast.stmt))
    is_message = site.scope.name[-1:] in _TEXT_METHODS or any(map(_is_message_node, site.nodes[statement_index:]))
    receiver = ast.unparse(node.value)
    is_class = receiver.startswith("type(") or receiver.endswith(("__class__", "cls"))
    is_own_class = receiver in _OWN_CLASS_EXPRESSIONS or (receiver == "cls" and len(site.scope.name) > 1)
    converts_case = getattr(site.get_ancestor(1), "attr", None) in ("lower", "upper", "casefold")
    kind = NameReadKind.MESSAGE if is_message else NameReadKind.KEY
    return _NameRead(site.scope.name, kind, is_class and not is_own_class, converts_case)


def _is_message_node(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return get_unqualified_name(node.func) in _MESSAGE_CALLEES
    is_percent_format = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)
    is_name_copy = isinstance(node, ast.Assign) and getattr(node.targets[0], "attr", "") in NAME_ATTRIBUTES
    return is_percent_format or is_name_copy or isinstance(node, ast.Raise | ast.JoinedStr | ast.Assert)
