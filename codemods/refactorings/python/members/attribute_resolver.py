"""The declarations that the accesses of one attribute name may refer to."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from codemods.base.sets import union_sets
from codemods.refactorings.python.members.accesses import Access, AccessKind
from codemods.refactorings.python.members.mentions import MentionKind
from codemods.semantic.python.classes import UNKNOWN_BASE, get_declaring_class
from codemods.semantic.python.computed_bases import ComputedBases
from codemods.semantic.python.conventions.records import is_typed_dict
from codemods.semantic.python.duck_typing import DuckTyping, UsageProfile, read_usage_profile
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.flow.fixtures import may_receive_pytest_objects
from codemods.semantic.python.flow.types import (
    CLIENT_TYPE,
    INSERTED_TYPE,
    UNKNOWN,
    UNKNOWN_TYPE,
    Type,
    Types,
    convert_values,
)
from codemods.semantic.python.flow.value_flow import ValueFlow
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.overrides import find_member_declarations
from codemods.semantic.python.standard_classes import find_standard_members, may_declare_member
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.semantic.python.uniqueness import may_be_declared_externally
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import AttributeUsage
from codemods.syntax.python.definitions import is_private_name
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.sites import Site, SiteRole, get_site

FOREIGN_MEMBER = Symbol(SymbolKind.EXTERNAL, "", ("<foreign>", "<member>"))
"""An attribute that no class of the project declares."""
_FOREIGN: Symbols = frozenset({FOREIGN_MEMBER})
_DYNAMIC_CLASS_SUFFIXES = ("Namespace", "Mock", "Values", "Bunch", "Munch")


class AttributeResolver:
    def __init__(self, model: PythonModel, name: str, declarations: Symbols, accesses: Sequence[Access]) -> None:
        self._model = model
        self._name = name
        self.declarations = frozenset(member for member in declarations if not _is_mapping_key(model, member))
        self._declarations_by_class = {get_declaring_class(member): member for member in declarations}
        self._accesses = accesses
        self._duck_typing = model.database.get_model(DuckTyping)
        self._subclasses = model.database.get_model(SubclassIndex)
        self._class_members: dict[tuple[Symbol, ValueKind], Symbols | None] = {}
        self.flow = ValueFlow(model)

    def resolve_by_scopes(self, access: Access) -> Symbols | None:
        """Return the declarations for the receivers that the evaluator has found, or None if it has found none."""
        if is_private_name(self._name) and access.role is not None and access.kind is AccessKind.ATTRIBUTE:
            class_name = access.enclosing_class.name[-1] if access.enclosing_class else None
            return frozenset(member for member in self.declarations if member.name[-2] == class_name) or _FOREIGN
        return self._resolve_types(convert_values(access.values))

    def list_candidates(self, path: str, site: Site | None = None) -> Symbols:
        """Return what an access at `site` of the file at `path` may refer to if nothing is known about its receiver."""
        is_foreign = self._has_foreign_declaration or self._may_be_external(self._name, path, site)
        return self.declarations | _FOREIGN if is_foreign else self.declarations

    def _may_be_external(self, name: str, path: str, site: Site | None) -> bool:
        excludes_pytest = site is not None and not may_receive_pytest_objects(site.scope)
        return may_be_declared_externally(self._model, name, path, {"pytest"} if excludes_pytest else set())

    def infer_receivers(self, site: Site) -> Types:
        """Return the objects that flow to the receiver at `site`."""
        usage = find_usage(self._model, site)
        receiver = usage.receiver_node if isinstance(usage, AttributeUsage) else None
        if receiver is None or site.role is SiteRole.ATTRIBUTE:
            return self.flow.infer_types(site.scope, receiver) if receiver else UNKNOWN
        # A string may name an attribute of an expression in another function.
        start, _ = site.module.tree.get_range(receiver)
        receiver_site = get_site(site.module, start, start + 1)
        return self.flow.infer_types(receiver_site.scope, receiver) if receiver in receiver_site.nodes else UNKNOWN

    def is_complete(self, receivers: Types) -> bool:
        """Return whether `receivers` alone determine the declarations."""
        return self._resolve_types(receivers - {CLIENT_TYPE}) is not None

    def resolve_by_flow(self, access: Access, site: Site, receivers: Types) -> Symbols:
        """Return the declarations that `receivers` have and that fit the way in which `site` uses its receiver."""
        profile = read_usage_profile(site)
        known_receivers = frozenset(receivers - {UNKNOWN_TYPE, CLIENT_TYPE})
        members = None if UNKNOWN_TYPE in receivers else self._resolve_types(known_receivers)
        if members is None:
            members = self.list_candidates(access.path, site) | self.resolve_known_receivers(receivers)
        else:
            declared_classes = (receiver.symbol for receiver in known_receivers if receiver.is_assumed)
            members |= self._list_substitutes(access.enclosing_class, declared_classes)
            if CLIENT_TYPE in receivers and self._may_be_external(self._name, access.path, site):
                members |= _FOREIGN
        return self._filter_by_profile(members, profile, access.path)

    def resolve_by_definitions(self, access: Access, site: Site, receivers: Types, definitions: Symbols) -> Symbols:
        """Return the `definitions` that ty has found, with those of the objects that may take their place."""
        members = frozenset(map(self._find_declaration, definitions))
        other_members = self._list_substitutes(access.enclosing_class, map(get_declaring_class, definitions))
        other_members |= self.resolve_known_receivers(receivers)
        if INSERTED_TYPE in receivers:
            other_members |= self.list_candidates(access.path, site)
        profile = read_usage_profile(site)
        return members | {member for member in other_members if self._matches_profile(member, profile, access.path)}

    def resolve_known_receivers(self, receivers: Types) -> Symbols:
        """Return the declarations of those `receivers` whose class determines them."""
        alternatives = map(self._resolve_type, receivers - {UNKNOWN_TYPE, CLIENT_TYPE})
        return union_sets(filter(None, alternatives))

    def _find_declaration(self, symbol: Symbol) -> Symbol:
        if symbol in self.declarations:
            return symbol
        if symbol.kind is SymbolKind.EXTERNAL:
            return next(iter(self._resolve_external_class(get_declaring_class(symbol)) or _FOREIGN))
        return self._declarations_by_class.get(get_declaring_class(symbol), FOREIGN_MEMBER)

    def _resolve_types(self, receivers: Types) -> Symbols | None:
        alternatives = [self._resolve_type(receiver) for receiver in receivers]
        if None in alternatives:
            return None
        members: Symbols = union_sets(filter(None, alternatives))
        if members or not receivers:
            return members or None
        # No receiver has the member. A mixin leaves it to its subclasses; any other object gets it from outside.
        is_mixin = any(self._is_root_class(receiver) for receiver in receivers)
        return None if is_mixin and not self._has_foreign_declaration else _FOREIGN

    def _resolve_type(self, receiver: Type) -> Symbols | None:
        symbol = receiver.symbol
        if receiver in (UNKNOWN_TYPE, INSERTED_TYPE):
            return None
        if symbol.kind is SymbolKind.CLASS:
            if (symbol, receiver.kind) not in self._class_members:
                # A proxy may wrap itself.
                self._class_members[symbol, receiver.kind] = None
                self._class_members[symbol, receiver.kind] = self._resolve_class(symbol)
            return self._class_members[symbol, receiver.kind]
        if symbol.kind is SymbolKind.EXTERNAL:
            return self._resolve_external_class(symbol)
        if symbol.kind is SymbolKind.MODULE:
            return _FOREIGN
        # A decorator may replace a function with any object.
        is_decorated = any(list_decorator_names(scope.node) for scope in self._model.names.find_scopes(symbol))
        return None if is_decorated else _FOREIGN

    def _resolve_class(self, class_symbol: Symbol) -> Symbols | None:
        classes, members_by_class = self._model.classes, self._declarations_by_class
        ancestors = classes.get_ancestors(class_symbol)
        if inherited := [members_by_class[ancestor] for ancestor in ancestors if ancestor in members_by_class]:
            return frozenset(inherited[:1])
        computed_bases = self._model.database.get_model(ComputedBases).find_bases(class_symbol)
        if UNKNOWN_BASE in computed_bases:
            return None
        related = self._subclasses.find_related_classes(class_symbol).union(*map(classes.get_ancestors, computed_bases))
        # Like any class that value flow finds, a computed base also stands for its subclasses.
        roots = {class_symbol, *computed_bases}
        members = {
            member
            for declaring_class, member in members_by_class.items()
            if declaring_class in related or not roots.isdisjoint(classes.get_member_providers(declaring_class))
        }
        if self._duck_typing.is_proxy(class_symbol):
            delegated_members = self._resolve_delegates(class_symbol)
            if delegated_members is None:
                return None
            members |= delegated_members
        if any(base.kind is SymbolKind.EXTERNAL and self._may_inherit_from(base, bool(members)) for base in related):
            members.add(FOREIGN_MEMBER)
        return frozenset(members)

    def _resolve_delegates(self, proxy: Symbol) -> Symbols | None:
        """Return the declarations of the objects to which `proxy` forwards the attribute, or None if unknown."""
        delegates = self.flow.infer_delegates(proxy)
        if CLIENT_TYPE in delegates and self._may_be_external(self._name, proxy.path, None):
            return None
        members = self._resolve_types(delegates - {CLIENT_TYPE})
        declared_classes = (delegate.symbol for delegate in delegates if delegate.is_assumed)
        return members and members | self._list_substitutes(proxy, declared_classes)

    def _may_inherit_from(self, base: Symbol, has_project_member: bool) -> bool:
        standard_members = find_standard_members(base.name)
        return not has_project_member if standard_members is None else self._name in standard_members

    def _resolve_external_class(self, class_symbol: Symbol) -> Symbols | None:
        if class_symbol in self._declarations_by_class:
            return frozenset({self._declarations_by_class[class_symbol]})
        if class_symbol.name[-1].endswith("Mock") or class_symbol.name[-2:] == ("mock", "call"):
            return None
        # Nothing shows whether one class of a dependency derives from another.
        library_members = {
            member
            for member in self.declarations
            if member.kind is SymbolKind.EXTERNAL and member.name[0] == class_symbol.name[0]
        }
        if library_members and class_symbol.name[-1][:1].isupper():
            return _FOREIGN | library_members
        if may_declare_member(class_symbol, self._name) or class_symbol.name[-1].endswith(_DYNAMIC_CLASS_SUFFIXES):
            return _FOREIGN
        # A class need not name these among its bases to be an instance of them.
        is_abstract = class_symbol.name[0] == "typing" or class_symbol.name[:2] == ("collections", "abc")
        if is_abstract or class_symbol.name[-1] in ("Exception", "BaseException"):
            return None
        get_ancestors = self._model.classes.get_ancestors
        return frozenset(
            member
            for declaring_class, member in self._declarations_by_class.items()
            if class_symbol in get_ancestors(declaring_class)
        )

    def _is_root_class(self, receiver: Type) -> bool:
        ancestors = self._model.classes.get_ancestors(receiver.symbol)
        return all(
            base.kind is SymbolKind.CLASS or base.name[-1] in ("object", "ABC", "Generic", "Protocol")
            for base in ancestors
        )

    def _list_substitutes(self, wrapper: Symbol | None, declared_classes: Iterable[Symbol]) -> Symbols:
        """Return the members of the classes that imitate `declared_classes`, other than the delegating `wrapper`."""
        return frozenset(
            member
            for declared_class in set(declared_classes)
            for declaring_class, member in self._declarations_by_class.items()
            if declaring_class != wrapper and self._duck_typing.may_substitute(declaring_class, declared_class)
        )

    def _filter_by_profile(self, members: Symbols, profile: UsageProfile, path: str) -> Symbols:
        """Return the `members` that fit `profile`, or all if none does, as in a test of a wrong call."""
        return frozenset(member for member in members if self._matches_profile(member, profile, path)) or members

    def _matches_profile(self, member: Symbol, profile: UsageProfile, path: str) -> bool:
        if member != FOREIGN_MEMBER:
            return self._duck_typing.matches_profile(member, profile)
        return self._has_foreign_declaration or all(
            may_be_declared_externally(self._model, name, path) or not find_member_declarations(self._model, name)
            for name in profile.other_attributes
        )

    @cached_property
    def _has_foreign_declaration(self) -> bool:
        """Whether the project gives the attribute to an object other than through a class."""
        return any(map(self._declares_foreign_attribute, self._accesses))

    def _declares_foreign_attribute(self, access: Access) -> bool:
        if access.kind is AccessKind.KEYWORD:
            return any(self._sets_keywords_as_attributes(callee.symbol) for callee in access.values or ())
        if access.kind is AccessKind.SYMBOL and access.is_declaration:
            paths = (symbol.path for symbol in access.symbols if len(symbol.name) == 1)
            modules = map(self._model.names.get_module_symbol, paths)
            is_escaping = self._model.database.get_model(DynamicAccess).is_escaping_module
            return not access.is_example and any(map(is_escaping, modules))
        if access.kind is AccessKind.ATTRIBUTE and access.is_store:
            receivers = convert_values(access.values)
            return any(self._resolve_type(receiver) in (frozenset(), _FOREIGN) for receiver in receivers)
        return access.mention is not None and access.mention.kind is MentionKind.FIELD_LIST

    def _sets_keywords_as_attributes(self, callee: Symbol) -> bool:
        """Return whether `callee` may turn any keyword argument into an attribute."""
        if callee.kind is SymbolKind.CLASS:
            has_parameter = self._model.declares_local_name(callee, self._name)
            is_declared = self._model.classes.find_member(callee, self._name) is not None
            return not (has_parameter or is_declared) and self._duck_typing.may_have_attribute(callee, self._name)
        return callee.kind is SymbolKind.EXTERNAL and callee.name[-1].endswith(_DYNAMIC_CLASS_SUFFIXES)


def _is_mapping_key(model: PythonModel, member: Symbol) -> bool:
    """Return whether `member` is a key of a TypedDict, which no attribute access reaches."""
    return is_typed_dict(model, get_declaring_class(member))
