"""The `types` constraint of a Python pattern."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.name_parts import has_suffix
from codemods.base.sets import union_sets
from codemods.refactorings.patterns.python_names import BUILTIN_NAMES, TopLevelModules
from codemods.refactorings.patterns.python_terms import split_dotted_name
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.classes import UNKNOWN_BASE
from codemods.semantic.python.flow.types import CLIENT_TYPE, INSERTED_TYPE, UNKNOWN, UNKNOWN_TYPE, Type, Types
from codemods.semantic.python.flow.value_flow import ValueFlow
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.standard_classes import find_standard_class
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.semantic.python.type_inference import Query, TypeInference
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope

_MODULES_WITHOUT_HIDDEN_BASES = frozenset({"abc", "builtins", "enum", "typing"})
_NONE_CLASSES = (Symbol.create_builtin("NoneType"), Symbol(SymbolKind.EXTERNAL, "", ("types", "NoneType")))
_OBJECT = Symbol.create_builtin("object")


def is_valid_type(type_name: str, database: SemanticDatabase) -> bool:
    """Return whether `type_name` is a builtin, or is in a library that the project imports, or the project names it."""
    parts = type_name.split(".")
    if not all(map(str.isidentifier, parts)):
        return False
    if type_name in BUILTIN_NAMES:
        return True
    is_library = len(parts) > 1 and not database.get_model(PythonModel).names.modules.is_module((parts[0],))
    if is_library and database.get_model(TopLevelModules).is_module(parts[0]):
        return True
    paths = database.project.list_paths_by_language(Language.PYTHON)
    return bool(database.project.find_matching_paths([SearchPattern(rb"%s\b" % encode(parts[-1]))], paths))


class TypeQuery(NamedTuple):
    position: Query
    is_member: bool
    """Whether `position` is that of an attribute of the expression, because ty shows only the type of a name."""


class TypeChecker:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._flow = ValueFlow(self._model)
        self._classes_by_query: dict[TypeQuery, Symbols] = {}
        self._pending_queries: set[TypeQuery] = set()

    def has_type(self, scope: Scope, node: ast.expr, parent: ast.AST, type_name: str) -> bool | None:
        """Return whether `node` is an instance of the class `type_name`, or None if it may or may not be one.

        If ty may know, and has not been asked, the query becomes pending.
        """
        types = self._flow.infer_types(scope, node)
        if isinstance(node, ast.Name) and node.id == "self" and isinstance(parent, ast.Attribute):
            receivers = union_sets(self._narrow_mixin(type_, parent.attr) for type_ in types)
            return self._are_instances(receivers, type_name)
        result = self._are_instances(types, type_name)
        if result is not None or INSERTED_TYPE in types:
            return result
        query = self._create_query(scope.module, node, parent)
        if query is None:
            return None
        if query not in self._classes_by_query:
            self._pending_queries.add(query)
            return None
        classes = frozenset(map(Type, self._classes_by_query[query]))
        # ty infers the type of an attribute or a global without the assignments in other functions.
        result = self._are_instances(classes | (types - {UNKNOWN_TYPE, CLIENT_TYPE}), type_name) if classes else None
        # The class that declares a member may be a base of the expected one.
        return None if query.is_member and not result else result

    def pop_pending_queries(self) -> list[TypeQuery]:
        """Return and forget the queries that `has_type` needed an answer to."""
        queries, self._pending_queries = sorted(self._pending_queries), set()
        return queries

    def resolve_queries(self, queries: Sequence[TypeQuery]) -> None:
        """Ask ty for the classes at `queries`, so that `has_type` knows them. Do not call this in a worker."""
        inference = self._model.database.get_model(TypeInference)
        classes = inference.find_classes([query.position for query in queries if not query.is_member])
        members = inference.find_definitions([query.position for query in queries if query.is_member])
        for query in queries:
            symbols = (members if query.is_member else classes).get(query.position, frozenset())
            self._classes_by_query[query] = frozenset(map(_get_owner, symbols)) if query.is_member else symbols

    def _create_query(self, module: ModuleSyntax, node: ast.expr, parent: ast.AST) -> TypeQuery | None:
        """Return the last identifier of `node`, or else its attribute. ty sees no result of an earlier pass."""
        source = self._model.project.get_file(module.source.path)
        if source is None or source.content != module.source.content:
            return None
        if isinstance(node, ast.Name | ast.Attribute):
            named_node = node
        elif isinstance(parent, ast.Attribute):
            named_node = parent
        else:
            return None
        name = named_node.id if isinstance(named_node, ast.Name) else named_node.attr
        offset = module.tree.get_range(named_node)[1] - len(encode(name))
        return TypeQuery((source.path, offset), is_member=named_node is parent)

    def _narrow_mixin(self, receiver: Type, attribute: str) -> Types:
        """Return the leaf subclasses of the class of `receiver`, if only a subclass can supply `attribute`."""
        symbol, classes = receiver.symbol, self._model.classes
        if symbol.kind is not SymbolKind.CLASS or classes.find_member(symbol, attribute):
            return frozenset({receiver})
        ancestors = classes.get_ancestors(symbol)
        external_bases = [ancestor for ancestor in ancestors if ancestor.kind is SymbolKind.EXTERNAL]
        if any(base.name[0] not in ("abc", "typing") and base != _OBJECT for base in external_bases):
            return frozenset({receiver})
        subclasses = self._model.database.get_model(SubclassIndex)
        leaves = [
            descendant
            for descendant in subclasses.find_descendants(symbol)
            if descendant != symbol and set(subclasses.find_descendants(descendant)) <= {descendant}
        ]
        # Without a subclass in the project, the class is a mixin for unknown ones.
        return frozenset(map(Type, leaves)) or UNKNOWN | {receiver}

    def _are_instances(self, types: Types, type_name: str) -> bool | None:
        instances = [type_ for type_ in types if type_.symbol not in _NONE_CLASSES] or types
        results = {self._is_instance(type_, type_name) for type_ in instances}
        return results.pop() if len(results) == 1 else None

    def _is_instance(self, type_: Type, type_name: str) -> bool | None:
        symbol = type_.symbol
        if symbol.kind is SymbolKind.EXTERNAL:
            return _is_external_instance(type_, type_name)
        if symbol.kind is not SymbolKind.CLASS or type_.kind is not ValueKind.INSTANCE:
            return False
        result = self._is_subclass(symbol, type_name)
        if result is not False:
            return result
        # The instance may belong to a subclass, as `self` in a mixin does.
        descendants = self._model.database.get_model(SubclassIndex).find_descendants(symbol)
        return False if all(self._is_subclass(descendant, type_name) is False for descendant in descendants) else None

    def _is_subclass(self, class_symbol: Symbol, type_name: str) -> bool | None:
        ancestors = self._model.classes.get_ancestors(class_symbol)
        name = tuple(type_name.split("."))
        if len(name) > 1 and not self._model.resolve_qualified_name(name).isdisjoint(ancestors):
            return True
        if any(has_suffix(ancestor.name, name) for ancestor in ancestors):
            return True
        external_names = [ancestor.name for ancestor in ancestors if ancestor.kind is SymbolKind.EXTERNAL]
        # Test frameworks name their subclasses of it by convention, as in `django.test.SimpleTestCase`.
        if name == ("unittest", "TestCase"):
            base_names = [*external_names, *self._iter_unresolved_base_names(ancestors)]
            if any(base[-1].endswith("TestCase") for base in base_names):
                return True
        external_modules = {base[0] for base in external_names}
        has_unknown_bases = UNKNOWN_BASE in ancestors or not external_modules <= _MODULES_WITHOUT_HIDDEN_BASES
        return None if has_unknown_bases else False

    def _iter_unresolved_base_names(self, classes: Sequence[Symbol]) -> Iterator[QualifiedName]:
        """Yield the written bases of those `classes` whose base is unknown, as after a library's wildcard import."""
        for symbol in classes:
            if symbol.kind is SymbolKind.CLASS and UNKNOWN_BASE in self._model.classes.get_bases(symbol):
                scopes = self._model.names.find_scopes(symbol)
                bases = (base for scope in scopes for base in getattr(scope.node, "bases", ()))
                yield from filter(None, map(split_dotted_name, bases))


def _get_owner(member: Symbol) -> Symbol:
    """Return the class that declares `member`, or `UNKNOWN_BASE` for a global of the project."""
    if member.kind is SymbolKind.EXTERNAL:
        return Symbol(SymbolKind.EXTERNAL, "", member.name[:-1] or member.name)
    return Symbol(SymbolKind.CLASS, member.path, member.name[:-1]) if len(member.name) > 1 else UNKNOWN_BASE


def _is_external_instance(type_: Type, type_name: str) -> bool | None:
    """Nothing is known of a dependency's classes but their names. The result of its function may have any class."""
    actual = type_.symbol.name
    if type_.kind is not ValueKind.INSTANCE:
        return None
    expected = tuple(type_name.split("."))
    # A library exports a class from its package, and defines it in a submodule.
    is_reexport = len(expected) == 2 and (actual[0], actual[-1]) == expected
    if has_suffix(actual, expected) or is_reexport:
        return True
    actual_class = find_standard_class(actual)
    expected_class = find_standard_class(expected if len(expected) > 1 else ("builtins", *expected))
    if actual_class and expected_class and actual[-1] != "Any" and not _is_protocol(expected_class, actual_class):
        return _compare_classes(actual_class, expected_class)
    if type_.symbol == _OBJECT:
        return None
    is_builtin = actual[0] == "builtins"
    expects_builtin = len(expected) == 1 and expected[0].islower()
    is_class = actual[-1][:1].isupper() and actual[0] not in ("typing", "collections")
    is_other_library = len(expected) > 1 and expected[0] != actual[0]
    return False if is_builtin or (is_class and (expects_builtin or is_other_library)) else None


def _is_protocol(*classes: type) -> bool:
    """Return whether any of `classes` is a protocol, which `issubclass` may reject."""
    return any(getattr(class_, "_is_protocol", False) for class_ in classes)


def _compare_classes(actual: type, expected: type) -> bool | None:
    """Return whether an object that is declared as `actual` is an instance of `expected`, or None if it may be."""
    if issubclass(actual, expected):
        return True
    is_abstract = actual is object or inspect.isabstract(actual)
    return None if is_abstract and issubclass(expected, actual) else False
