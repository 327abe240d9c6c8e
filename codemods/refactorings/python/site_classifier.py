"""Classify the sites of an old name that are not part of a resolved dotted name."""

import ast
from collections.abc import Iterable

from codemods.base.paths import is_test_path
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.name_observation import NAME_ATTRIBUTES, NameObservation, NameReadKind
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Rename
from codemods.refactorings.unresolved import Classification
from codemods.semantic.python.computed_imports import has_computed_submodule_import, may_import_module
from codemods.semantic.python.conventions.expressions import evaluate_receiver
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind
from codemods.semantic.python.uniqueness import may_be_declared_externally
from codemods.semantic.python.usage_finder import UsageCache
from codemods.semantic.python.usages import AttributeUsage, KeywordUsage, OpaqueUsage, SymbolUsage
from codemods.syntax.python.sites import Site, SiteRole

_LABEL_KEYWORDS = ("id", "ids", "reason", "help", "title", "label", "description")


class SiteClassifier:
    def __init__(self, renames: PythonRenameMap, evidence: NameEvidence) -> None:
        self._renames, self._model, self._evidence = renames, renames.model, evidence
        self._observation = renames.model.database.get_model(NameObservation)
        self._usages = renames.model.database.get_model(UsageCache)

    def classify_site(self, site: Site, rename: Rename) -> Classification | None:
        """Return whether `site` refers to the symbol of `rename`, or None if it is prose."""
        match self._usages.get_usage(site):
            case SymbolUsage(symbols):
                return _combine_classifications(self._classify_symbol(symbol, rename) for symbol in symbols)
            case AttributeUsage(receivers) if receivers is not None:
                return _combine_classifications(
                    self._classify_attribute(receiver, site, rename) for receiver in receivers
                )
            case AttributeUsage(receiver_node=ast.expr() as node) if site.role is SiteRole.ATTRIBUTE:
                return self._classify_imported_attribute(node, site, rename)
            case AttributeUsage():
                return self._classify_unknown_attribute(site, rename, needs_escape=True)
            case KeywordUsage():
                return Classification.OTHER
            case OpaqueUsage.PROSE:
                return None
            case OpaqueUsage.EVALUATED_CODE if rename.old[-1] != rename.new[-1]:
                return Classification.UNRESOLVED
            case _ if site.is_whole_string and self._may_name_submodule(site, rename):
                return Classification.UNRESOLVED
            case usage if site.is_whole_string:
                return self._classify_string(site, rename, is_data=usage is OpaqueUsage.DATA)
            case OpaqueUsage.UNKNOWN if site.is_code:
                return self._classify_undefined_name(site, rename)
        return None

    def classify_data_mention(self, rename: Rename, path: str) -> Classification | None:
        """Return the result for a value in the data file `path` that equals the old name, if it counts."""
        is_key = self._find_name_read_kind(rename) is NameReadKind.KEY
        if not (is_key or self._evidence.is_looked_up_dynamically(rename, path)):
            return None
        return Classification.TARGET if self._evidence.is_unique(rename) else Classification.UNRESOLVED

    def _find_name_read_kind(self, rename: Rename) -> NameReadKind:
        """Return how the `__name__` of the definition of `rename` may be used by the code that is related to it."""
        return max(
            map(self._observation.find_read_kind, self._evidence.find_symbols(rename)), default=NameReadKind.NONE
        )

    def _classify_symbol(self, symbol: Symbol, rename: Rename) -> Classification:
        name = self._renames.reexports.get_symbol_name(symbol)
        symbol_rename = self._renames.get_rename(name) if name else None
        return Classification.TARGET if symbol_rename and symbol_rename.rule == rename.rule else Classification.OTHER

    def _classify_attribute(self, receiver: Value, site: Site, rename: Rename) -> Classification:
        is_namespace = receiver.symbol.kind in (SymbolKind.MODULE, SymbolKind.EXTERNAL)
        if not is_namespace or receiver.kind is not ValueKind.OBJECT:
            return Classification.OTHER
        reexports = self._renames.reexports
        name = (*reexports.get_symbol_name(receiver.symbol), site.name)
        match = self._renames.match_prefix(name)
        if match and match.length == len(name):
            return Classification.TARGET if match.rename.rule == rename.rule else Classification.OTHER
        if receiver.symbol.kind is SymbolKind.EXTERNAL or reexports.is_defined(name):
            return Classification.OTHER
        # The module may create the attribute at run time.
        module = reexports.get_module(name[:-1], b"__getattr__", b"globals()", b"sys.modules", b"__dict__")
        return self._classify_unknown_attribute(site, rename, needs_escape=False) if module else Classification.OTHER

    def _classify_imported_attribute(self, receiver: ast.expr, site: Site, rename: Rename) -> Classification:
        """Classify an attribute of `receiver`, which has no static value but may be the result of a dynamic import."""
        if modules := evaluate_receiver(self._model, site.scope, receiver):
            return _combine_classifications(self._classify_attribute(module, site, rename) for module in modules)
        is_imported = may_import_module(self._model, site.scope, receiver, rename.old[:-1])
        return self._classify_unknown_attribute(site, rename, needs_escape=not is_imported)

    def _classify_unknown_attribute(self, site: Site, rename: Rename, *, needs_escape: bool) -> Classification:
        if not rename.removes_definition or (needs_escape and not self._evidence.is_module_escaping(rename)):
            return Classification.OTHER
        is_unique = self._evidence.is_unique(rename)
        if is_unique and not may_be_declared_externally(self._model, site.name, site.module.source.path):
            return Classification.TARGET if needs_escape else Classification.UNRESOLVED
        return Classification.UNRESOLVED

    def _classify_undefined_name(self, site: Site, rename: Rename) -> Classification:
        """A name that nothing defines may come from a wildcard import that does not resolve, or from `globals()`."""
        if not rename.removes_definition or site.module.scope_name or site.role is SiteRole.IMPORT:
            return Classification.OTHER
        return Classification.UNRESOLVED

    def _classify_string(self, site: Site, rename: Rename, *, is_data: bool) -> Classification:
        if not rename.removes_definition or rename.old[-1] == rename.new[-1] or _is_label(site):
            return Classification.OTHER
        evidence, path = self._evidence, site.module.source.path
        is_compared = self._is_compared_with_name(site, rename)
        if is_compared is False:
            return Classification.OTHER
        is_reachable = (
            is_compared
            or self._find_name_read_kind(rename) is NameReadKind.KEY
            or self._is_in_list_of_globals(site, rename)
            or (not is_data and evidence.is_looked_up_dynamically(rename, path))
        )
        is_class = evidence.is_class(rename)
        if (is_reachable or (is_class and is_test_path(path))) and evidence.is_unique(rename):
            return Classification.TARGET
        if is_reachable or (is_class and self._observation.uses_class_names_as_keys):
            return Classification.UNRESOLVED
        return Classification.OTHER

    def _may_name_submodule(self, site: Site, rename: Rename) -> bool:
        is_moving = rename.is_module and rename.rule.new is not None and self._renames.modules.is_module(rename.old)
        package = rename.old[:-1]
        return is_moving and bool(package) and has_computed_submodule_import(self._model, site.module, package)

    def _is_compared_with_name(self, site: Site, rename: Rename) -> bool | None:
        """Return whether `site` may be compared with the symbol's `__name__`, or None if not with any `__name__`."""
        named_values = [self._model.evaluate_node(site.scope, node) for node in _list_named_objects(site)]
        if not named_values:
            return None
        symbols = {symbol for symbol in self._evidence.find_symbols(rename) if symbol.kind is not SymbolKind.VARIABLE}
        if None in named_values:
            return bool(symbols)
        return any(value.symbol in symbols for values in named_values for value in values or ())

    def _is_in_list_of_globals(self, site: Site, rename: Rename) -> bool:
        """Return whether `site` is in a module-level list of the names of globals, of which the symbol is one."""
        sequence = site.get_ancestor(1)
        if not isinstance(sequence, ast.List | ast.Tuple | ast.Set) or site.scope.parent:
            return False
        if self._model.names.resolve_variable(site.scope, site.name).isdisjoint(self._evidence.find_symbols(rename)):
            return False
        names = [getattr(element, "value", None) for element in sequence.elts]
        return all(isinstance(name, str) and site.scope.get_definitions(name) for name in names)


def _is_label(site: Site) -> bool:
    """Return whether the string at `site` is only displayed, like the `id` of a test case."""
    return any(isinstance(node, ast.keyword) and node.arg in _LABEL_KEYWORDS for node in site.nodes[-3:])


def _list_named_objects(site: Site) -> list[ast.expr]:
    """Return each `x` whose `x.__name__` the comparison or the assertion that contains `site` reads."""
    comparison = next((node for node in reversed(site.nodes) if _is_comparison(node)), None)
    nodes = ast.walk(comparison) if comparison else ()
    return [node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr in NAME_ATTRIBUTES]


def _is_comparison(node: ast.AST) -> bool:
    is_assertion = isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("assert")
    return is_assertion or isinstance(node, ast.Compare)


def _combine_classifications(classifications: Iterable[Classification]) -> Classification:
    """Return the common result of the alternative resolutions of one site."""
    distinct = set(classifications) or {Classification.OTHER}
    return distinct.pop() if len(distinct) == 1 else Classification.UNRESOLVED
