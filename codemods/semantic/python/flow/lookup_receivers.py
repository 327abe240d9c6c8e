"""The objects that flow to the receiver of a dynamic lookup, where scopes do not determine it."""

from collections.abc import Collection
from functools import cached_property

from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.dynamic_lookups import DynamicLookup, find_expression
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.flow.types import CLIENT_TYPE, UNKNOWN, UNKNOWN_TYPE, Type, Types
from codemods.semantic.python.flow.value_flow import ValueFlow
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind

_CONVERTERS = ("vars", "__dict__", "asdict", "_asdict", "model_dump")


class LookupReceivers:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._subclasses = database.get_model(SubclassIndex)
        self._types_by_lookup: dict[DynamicLookup, Types] = {}

    def may_reach(self, lookup: DynamicLookup, classes: Collection[Symbol]) -> bool:
        """Return whether the receiver of `lookup` may be one of `classes`, or an instance of one."""
        if lookup.receivers is not None:
            return True
        return any(self._may_be_related(receiver, classes) for receiver in self._get_receivers(lookup))

    def is_enumerated(self, classes: Collection[Symbol]) -> bool:
        """Return whether an instance of one of `classes` is known to flow to `vars`, `asdict` or the like."""
        return any(
            self._subclasses.are_related(class_symbol, receiver)
            for class_symbol in classes
            for receiver in self._enumerated_classes
        )

    @cached_property
    def _enumerated_classes(self) -> set[Symbol]:
        database = self._model.database
        references = database.get_model(ReferenceIndex)
        paths = {site.module.source.path for name in _CONVERTERS for site in references.find_code_sites(name) or ()}
        lookups = database.get_model(DynamicAccess).list_unresolved_enumerations(sorted(paths))
        symbols = (receiver.symbol for lookup in lookups for receiver in self._get_receivers(lookup))
        return {symbol for symbol in symbols if symbol.kind is SymbolKind.CLASS}

    def _get_receivers(self, lookup: DynamicLookup) -> Types:
        if lookup not in self._types_by_lookup:
            self._types_by_lookup[lookup] = self._infer_receivers(lookup)
        return self._types_by_lookup[lookup]

    def _infer_receivers(self, lookup: DynamicLookup) -> Types:
        module = self._model.names.get_module(lookup.path)
        if module is None or lookup.receiver_range is None:
            return UNKNOWN
        return ValueFlow(self._model).infer_types(*find_expression(module, lookup.receiver_range)) or UNKNOWN

    def _may_be_related(self, receiver: Type, classes: Collection[Symbol]) -> bool:
        if receiver == CLIENT_TYPE:
            return False
        symbol = receiver.symbol
        is_nominal = symbol.kind is SymbolKind.CLASS and not self._model.classes.is_protocol(symbol)
        if receiver == UNKNOWN_TYPE or (receiver.is_assumed and not is_nominal):
            return True
        # A class with `__getattr__` may forward the lookup to any object.
        if is_nominal and self._model.classes.find_member(symbol, "__getattr__"):
            return True
        is_class = symbol.kind in (SymbolKind.CLASS, SymbolKind.EXTERNAL)
        return is_class and any(self._subclasses.are_related(class_symbol, symbol) for class_symbol in classes)
