"""Decide whether a keyword reaches the renamed parameter: by scopes, by uniqueness, and by ty."""

from collections.abc import Iterable, Mapping, Set
from functools import cached_property

from codemods.base.sets import union_sets
from codemods.refactorings.python.parameters.parameter_rename import ParameterRename, get_constructed_class, is_method
from codemods.refactorings.unresolved import Classification
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.calls import Callee, CalleeKind, CallResolver
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.function_references import Escape, FunctionReferenceFinder, FunctionReferences, Unpacking
from codemods.semantic.python.keyword_flow import DYNAMIC_CALL, ESCAPE, Destination, DestinationKind, Destinations
from codemods.semantic.python.keyword_sites import KeywordIndex, KeywordSiteKind
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.overrides import find_member_declarations
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.semantic.python.type_inference import Query
from codemods.semantic.python.uniqueness import may_be_declared_externally
from codemods.syntax.python.nodes import list_decorator_names

_UNKNOWN_CALLEE_KINDS = (CalleeKind.CALLBACK, CalleeKind.DYNAMIC)
_TRANSPARENT_DECORATORS = frozenset(
    {
        *("staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "property", "setter"),
        *("cache", "lru_cache", "contextmanager", "asynccontextmanager", "dataclass", "total_ordering"),
    }
)
"""These keep no reference to the function other than the name that it defines."""


class KeywordClassifier:
    """Classifies for one rename. `add_references` supplies the escapes and the forwarding functions."""

    def __init__(
        self,
        model: PythonModel,
        rename: ParameterRename,
        equivalent_functions: Symbols,
        reference_finder: FunctionReferenceFinder,
    ) -> None:
        """`equivalent_functions` are those whose parameter any rule gives the same new name."""
        self.rename = rename
        self.receivers = set(rename.functions)
        """The renamed functions, and those that forward their `**` parameter to them."""
        self.escapes: list[Escape] = []
        self.opaque_unpackings: list[Unpacking] = []
        """The `**` arguments that may reach the parameter with keys of unknown origin."""
        self.inferred_callees: Mapping[Query, Symbols] = {}
        self._model = model
        self._reference_finder = reference_finder
        self._calls = model.database.get_model(CallResolver)
        self._keywords = model.database.get_model(KeywordIndex)
        self._flow = self._keywords.get_flow(rename.old_name)
        self.equivalent_functions = equivalent_functions
        self._escaping_receivers: Symbols = frozenset()
        self._names_by_receiver: dict[Symbol, set[str]] = {}
        self._is_implicitly_escaping: dict[Symbol, bool] = {}
        self._member_results: dict[tuple[str, frozenset[str]], set[Classification]] = {}

    def list_names(self) -> set[str]:
        """Return the names by which code refers to the receivers."""
        return {name for receiver in self.receivers for name in self._get_names(receiver)}

    def add_references(self, references: FunctionReferences) -> None:
        """Record the escapes and the unpackings among `references`, until the receivers are complete for them."""
        receiver_count = 0
        while receiver_count < len(self.receivers):
            receiver_count = len(self.receivers)
            self._member_results.clear()
            self.escapes = [escape for escape in references.escapes if self._find_escaping_receivers(escape)]
            self._escaping_receivers = union_sets(map(self._find_escaping_receivers, self.escapes))
            unpackings = [
                unpacking for unpacking in references.unpackings if self.may_reach(unpacking.destinations, by_name=True)
            ]
            self.receivers |= union_sets(filter(None, map(self._reference_finder.find_origins, unpackings)))
        self.opaque_unpackings = [
            unpacking
            for unpacking in references.unpackings
            if self.may_reach(unpacking.destinations, by_name=False) and self._is_opaque(unpacking)
        ]

    def may_reach(self, destinations: Destinations, *, by_name: bool) -> bool:
        """Return whether `destinations` may include the parameter. With `by_name`, computed callees do not count."""
        for destination in destinations:
            if self._is_target(destination) or self._is_forwarding(destination.callee):
                return True
            if destination.callee.kind is CalleeKind.MEMBER and destination.callee.symbol.name[-1] in self.list_names():
                if self._may_bind_member(destination) and self._may_be_receiver(destination):
                    return True
            elif not by_name and destination.callee.kind in _UNKNOWN_CALLEE_KINDS and self._may_escape(destination):
                return True
        return False

    def list_type_queries(self, destinations: Destinations, path: str) -> list[Query]:
        """Return the locations of the callees among `destinations` that only their receiver's type can decide."""
        return [
            destination.callee.name_location
            for destination in destinations
            if destination.callee.name_location
            and self._classify_member(destination, path) is Classification.UNRESOLVED
        ]

    def classify_keyword(self, destinations: Destinations, path: str) -> Classification:
        """Return the classification of a keyword with these `destinations` in the file at `path`."""
        results = self._classify_destinations(destinations, path)
        if not destinations.isdisjoint(ESCAPE):
            results.add(Classification.OTHER)
        if len(results) > 1:
            return Classification.UNRESOLVED
        return results.pop() if results else Classification.OTHER

    def accepts_keywords(self, keywords: Set[str]) -> bool:
        """Return whether one call of a receiver may pass all of `keywords`."""
        return any(self._accepts_keywords(receiver, keywords) for receiver in self.receivers)

    def is_escaping(self) -> bool:
        """Return whether code may call a receiver through a value, without its name."""
        return self._may_escape(DYNAMIC_CALL)

    @cached_property
    def has_dispatcher(self) -> bool:
        """Whether any code may call a receiver as a value, with a mapping whose keys are of unknown origin."""
        if any(escape.is_passed_to_library for escape in self.escapes) or self._reference_finder.has_library_dispatch:
            return True
        return any(
            any(map(self._may_call_value, unpacking.destinations)) and self._is_opaque(unpacking)
            for unpacking in self._reference_finder.all_unpackings
        )

    @cached_property
    def is_unique_keyword(self) -> bool:
        """Whether the old name is distinctive, and no other function or class of the project declares it."""
        old_name = self.rename.old_name
        own_count = sum(
            old_name in signature.keyword_names
            for function in self.equivalent_functions
            for signature in self._calls.get_signatures(function)
        )
        sites = self._keywords.find_sites(old_name).sites
        declaration_count = sum(site.kind is KeywordSiteKind.DECLARATION for site in sites)
        return is_distinctive_name(old_name) and 0 < own_count == declaration_count

    def _is_opaque(self, unpacking: Unpacking) -> bool:
        return self._reference_finder.find_origins(unpacking) is None

    def _may_call_value(self, call: Destination) -> bool:
        """Return whether the callee of `call` may be a variable or an attribute that stores a receiver."""
        if call.callee.kind is CalleeKind.MEMBER:
            return self._may_escape(call) and self._may_be_receiver(call)
        return call.callee.kind in _UNKNOWN_CALLEE_KINDS and self._may_escape(call)

    def _may_be_receiver(self, call: Destination) -> bool:
        """Return whether the member that `call` invokes, in any file, may be one of `receivers`."""
        return self._classify_member(call, "") is not Classification.OTHER

    def _may_bind_member(self, call: Destination) -> bool:
        """Return whether a receiver with the name of the member that `call` invokes can still take the keyword."""
        receivers = (
            receiver for receiver in self.receivers if call.callee.symbol.name[-1] in self._get_names(receiver)
        )
        return not all(self._is_bound_by_position(receiver, call, is_bound_method=True) for receiver in receivers)

    def _is_bound_by_position(self, function: Symbol, call: Destination, *, is_bound_method: bool) -> bool:
        """Return whether the positional arguments of `call` bind the parameter, so that a keyword cannot."""
        signatures, name = self._calls.get_signatures(function), self.rename.old_name
        # A wrapper may consume positional arguments.
        if not signatures or self._has_unknown_decorator(function):
            return False
        return all(
            signature.binds_by_position(name, call.positional_count + 1)
            if is_bound_method and signature.receiver_name
            else signature.binds_by_position(name, call.positional_count)
            for signature in signatures
        )

    def _has_unknown_decorator(self, definition: Symbol) -> bool:
        scopes = self._model.names.find_scopes(definition)
        return not all(_TRANSPARENT_DECORATORS.issuperset(list_decorator_names(scope.node)) for scope in scopes)

    def _classify_destinations(self, destinations: Destinations, path: str) -> set[Classification]:
        results = set()
        for destination in destinations:
            if self._is_target(destination):
                results.add(Classification.TARGET)
            elif destination.callee.kind is CalleeKind.MEMBER:
                results.add(self._classify_member(destination, path))
            elif destination.callee.kind in _UNKNOWN_CALLEE_KINDS:
                results.add(self._classify_computed_callee(destination))
            elif destination.kind not in (DestinationKind.UNDECLARED, DestinationKind.ESCAPE):
                results.add(Classification.OTHER)
        if results - {Classification.OTHER}:
            # Another rule makes the same edit, so its function does not contradict this one.
            remaining = frozenset(
                destination
                for destination in destinations
                if not self._is_renamed_by_other_rule(destination.callee.symbol)
            )
            if remaining != destinations:
                return self._classify_destinations(remaining, path)
        return results

    def _is_renamed_by_other_rule(self, function: Symbol) -> bool:
        return function in self.equivalent_functions and function not in self.rename.functions

    def _is_target(self, destination: Destination) -> bool:
        return destination.callee.symbol in self.rename.functions and destination.callee.kind is not CalleeKind.MEMBER

    def _is_forwarding(self, callee: Callee) -> bool:
        return callee.symbol in self.receivers and not self._calls.declares_keyword(callee.symbol, self.rename.old_name)

    def _classify_computed_callee(self, destination: Destination) -> Classification:
        if not self._may_escape(destination):
            return Classification.OTHER
        return Classification.TARGET if self.is_unique_keyword else Classification.UNRESOLVED

    def _classify_member(self, destination: Destination, path: str) -> Classification:
        name = destination.callee.symbol.name[-1]
        location = destination.callee.name_location
        inferred = self.inferred_callees.get(location) if location else None
        # An inferred callee that rejects the keyword is a base of the real one, so the name decides.
        if inferred and (results := self._classify_candidates(inferred, destination.keywords)):
            return results.pop() if len(results) == 1 else Classification.UNRESOLVED
        results = self._classify_by_name(name, destination.keywords)
        if results <= {Classification.OTHER}:
            return Classification.OTHER
        if results != {Classification.TARGET}:
            return Classification.UNRESOLVED
        is_external_function = any(function.kind is SymbolKind.EXTERNAL for function in self.rename.functions)
        if is_external_function or not path:
            return Classification.UNRESOLVED
        is_unique = self.is_unique_keyword or not may_be_declared_externally(self._model, name, path)
        return Classification.TARGET if is_unique else Classification.UNRESOLVED

    def _classify_by_name(self, name: str, keywords: frozenset[str]) -> set[Classification]:
        """Return the classification of each function that an attribute `name` of any object may be."""
        if (name, keywords) not in self._member_results:
            self._member_results[name, keywords] = set()
            is_alias = any(escape.alias == name for escape in self.escapes)
            if name in self.list_names() or name in ("__init__", "__call__") or self.is_escaping():
                receivers = {receiver for receiver in self.receivers if name in self._get_names(receiver)}
                candidates = receivers | find_member_declarations(self._model, name)
                results = self._classify_candidates(candidates, keywords)
                self._member_results[name, keywords] = results | ({Classification.UNRESOLVED} if is_alias else set())
        return set(self._member_results[name, keywords])

    def _classify_candidates(self, candidates: Iterable[Symbol], keywords: frozenset[str]) -> set[Classification]:
        results = set()
        for candidate in candidates:
            if candidate.kind is SymbolKind.FUNCTION and not self._accepts_keywords(candidate, keywords):
                continue
            destinations = self._flow.follow_callees(self._calls.resolve_symbol(candidate), keywords)
            if not self._is_renamed_by_other_rule(candidate):
                results |= self._classify_destinations(destinations, candidate.path)
        return results

    def _accepts_keywords(self, function: Symbol, keywords: Set[str]) -> bool:
        if function in self.rename.functions:
            # The function may already have the new name, and its caller the old one.
            keywords = keywords - {self.rename.old_name}
        signatures = self._calls.get_signatures(function)
        return not signatures or any(signature.accepts_keywords(keywords) for signature in signatures)

    def _may_escape(self, call: Destination) -> bool:
        """Return whether the computed callee of `call` may be a receiver."""
        return any(
            self._accepts_call(receiver, call)
            and (receiver in self._escaping_receivers or self._escapes_implicitly(receiver))
            for receiver in self.receivers
        )

    def _accepts_call(self, function: Symbol, call: Destination) -> bool:
        # A call of a class supplies the receiver itself.
        is_constructor = get_constructed_class(function) is not None
        if self._is_bound_by_position(function, call, is_bound_method=is_constructor):
            return False
        count = call.positional_count + 1 if is_constructor else call.positional_count
        signatures = self._calls.get_signatures(function)
        accepts_positionals = not signatures or any(signature.accepts_positionals(count) for signature in signatures)
        return accepts_positionals and self._accepts_keywords(function, call.keywords)

    def _find_escaping_receivers(self, escape: Escape) -> set[Symbol]:
        receivers = set()
        for callee in escape.callees:
            if callee.kind is CalleeKind.MEMBER:
                receivers |= {
                    receiver for receiver in self.receivers if callee.symbol.name[-1] in self._get_names(receiver)
                }
            elif callee.symbol in self.receivers:
                receivers.add(callee.symbol)
        return receivers

    def _escapes_implicitly(self, function: Symbol) -> bool:
        """Return whether a decorator, a computed lookup or the call operator gives access to `function`."""
        if function not in self._is_implicitly_escaping:
            definition = get_constructed_class(function) or function
            self._is_implicitly_escaping[function] = function.kind is not SymbolKind.EXTERNAL and (
                not function.name[-1].isidentifier()
                or function.name[-1] == "__call__"
                or self._has_unknown_decorator(definition)
                or self._is_looked_up(definition)
            )
        return self._is_implicitly_escaping[function]

    def _is_looked_up(self, definition: Symbol) -> bool:
        container = (
            get_declaring_class(definition)
            if is_method(definition)
            else self._model.names.get_module_symbol(definition.path)
        )
        dynamic_access = self._model.database.get_model(DynamicAccess)
        return bool(dynamic_access.find_computed_lookups([container], definition.name[-1]))

    def _get_names(self, function: Symbol) -> set[str]:
        if function not in self._names_by_receiver:
            names = {function.name[-1]}
            if class_symbol := get_constructed_class(function):
                descendants = self._model.database.get_model(SubclassIndex).find_descendants(class_symbol)
                names = {
                    subclass.name[-1]
                    for subclass in (class_symbol, *descendants)
                    if any(callee.symbol == function for callee in self._calls.resolve_constructor(subclass))
                }
            elif function.name[-1] == "__init__":
                names = {function.name[-2]}
            elif function.name[-1] in ("__call__", "__init_subclass__"):
                names.add(function.name[-2])
            self._names_by_receiver[function] = set(filter(str.isidentifier, names))
        return self._names_by_receiver[function]
