"""Classify every occurrence of one member name, for each rule that renames a member of that name."""

import ast
from collections.abc import Iterable, Sequence
from functools import cached_property

from codemods.refactorings.python.members.accesses import Access, AccessKind
from codemods.refactorings.python.members.attribute_resolver import FOREIGN_MEMBER, AttributeResolver
from codemods.refactorings.python.members.indirect_accesses import IndirectAccesses
from codemods.refactorings.python.members.member_target import MemberTarget, extend_target
from codemods.refactorings.python.members.mentions import MentionKind
from codemods.refactorings.python.members.structural_overrides import SharedAccess, find_structural_overrides
from codemods.refactorings.unresolved import Classification
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.conventions.records import is_typed_dict
from codemods.semantic.python.flow.types import DICT, Types, convert_values
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.overrides import find_member_declarations
from codemods.semantic.python.symbols import SymbolKind
from codemods.semantic.python.type_inference import Query
from codemods.syntax.python.documents import find_document_sites
from codemods.syntax.python.sites import Site, SiteRole


class MemberClassifier:
    """Applies the evidence in the order of its cost. The caller asks ty, once for the queries of all names."""

    def __init__(self, model: PythonModel, targets: Sequence[MemberTarget], accesses: Sequence[Access]) -> None:
        self._model = model
        self._name = targets[0].old_name
        self.accesses = accesses
        declarations = find_member_declarations(model, self._name).union(*(target.members for target in targets))
        self._resolver = AttributeResolver(model, self._name, declarations, accesses)
        self._sites: tuple[str, dict[int, Site | None]] = ("", {})
        self._set_targets(targets)

    def _set_targets(self, targets: Sequence[MemberTarget]) -> None:
        self.targets = targets
        self._new_names = {
            member: target.rule.new and target.new_name for target in targets for member in target.members
        }
        self._indirect_accesses = {target.rule: IndirectAccesses(self._model, target) for target in targets}
        # A module or a library's object may implement a protocol too.
        self._is_protocol_member = any(
            self._model.classes.is_protocol(class_symbol) for target in targets for class_symbol in target.classes
        )
        self._pending: dict[Access, Types] = {}
        attributes = (access for access in self.accesses if access.kind is AccessKind.ATTRIBUTE)
        self._members = {access: self._resolve_attribute(access) for access in attributes}

    def add_structural_overrides(self) -> bool:
        """Extend each target by the members with which it shares an access. Return whether one has grown."""
        shared_accesses = {
            SharedAccess(members, self._find_linked_members(access))
            for access, members in self._members.items()
            if len(members) > 1 and not (access.is_example or FOREIGN_MEMBER in members)
        }
        targets = [self._extend_target(target, shared_accesses) for target in self.targets]
        if targets == list(self.targets):
            return False
        self._set_targets(targets)
        return True

    def _find_linked_members(self, access: Access) -> Symbols:
        members = self._members[access]
        if self._is_decided(members):
            # Several rules may give them one new name. If one of the rules is held, all must be.
            return members
        receivers = self._pending.get(access, convert_values(access.values))
        return members & self._resolver.resolve_known_receivers(receivers)

    def _extend_target(self, target: MemberTarget, shared_accesses: Iterable[SharedAccess]) -> MemberTarget:
        is_external = any(member.kind is SymbolKind.EXTERNAL for member in target.members)
        if target.new_name is None or target.is_migrated or is_external:
            return target
        overrides = find_structural_overrides(self._model, target.members, shared_accesses)
        is_extensible = bool(overrides) and all(member.kind is not SymbolKind.EXTERNAL for member in overrides)
        return extend_target(self._model, target, overrides) if is_extensible else target

    def list_queries(self) -> list[Query]:
        """Return the accesses that only ty may still resolve."""
        if all(target.is_migrated for target in self.targets):
            return []
        return [
            (access.path, access.start)
            for access, receivers in self._pending.items()
            if access.role is SiteRole.ATTRIBUTE and not (access.is_example or self._resolver.is_complete(receivers))
        ]

    def add_definitions(self, definitions: dict[Query, Symbols]) -> None:
        """Use what ty has answered to `list_queries()`."""
        for access, receivers in self._pending.items():
            symbols = definitions.get((access.path, access.start))
            if symbols and (site := self._find_site(access)):
                self._members[access] = self._resolver.resolve_by_definitions(access, site, receivers, symbols)

    def classify_access(self, access: Access, target: MemberTarget) -> Classification | None:
        """Return what `access` refers to, or None for text that only mentions the name."""
        indirect_accesses = self._indirect_accesses[target.rule]
        match access.kind:
            case AccessKind.SYMBOL:
                return self._classify_members(access.symbols, target)
            case AccessKind.ATTRIBUTE:
                result = self._classify_members(self._members[access], target)
                is_key = result is Classification.TARGET and indirect_accesses.is_typed_dict_key
                return Classification.UNRESOLVED if is_key and self._may_reach_parameter(access) else result
            case AccessKind.TEXT:
                return indirect_accesses.classify_mention(access) or self._classify_embedded_access(access, target)
            case AccessKind.KEYWORD | AccessKind.KEY | AccessKind.STRING if target.is_migrated:
                return Classification.OTHER
            case AccessKind.KEYWORD:
                is_possible = indirect_accesses.accepts_keyword
                callees = self._infer_callees(access) if is_possible else frozenset()
                return indirect_accesses.classify_keyword(callees)
            case AccessKind.KEY if indirect_accesses.is_typed_dict_key and (site := self._find_site(access)):
                return indirect_accesses.classify_typed_dict_key(site, self._resolver.flow)
            case AccessKind.KEY | AccessKind.STRING:
                return indirect_accesses.classify_string(access)
        return Classification.UNRESOLVED

    def _resolve_attribute(self, access: Access) -> Symbols:
        members = self._resolver.resolve_by_scopes(access)
        if members is not None and self._is_decided(members) and not self._may_be_substituted(access, members):
            return members
        candidates = self._resolver.list_candidates(access.path)
        is_unique = self._is_decided(candidates) and self._can_resolve_by_uniqueness and not self._is_protocol_member
        if members is None and is_unique:
            return candidates
        site = self._find_site(access)
        if site is None or (members is not None and access.role is not SiteRole.ATTRIBUTE):
            return members or candidates
        receivers = self._resolver.infer_receivers(site)
        members = self._resolver.resolve_by_flow(access, site, receivers)
        if not self._resolver.is_complete(receivers) and all(target.is_migrated for target in self.targets):
            return members | {FOREIGN_MEMBER}
        if not self._is_decided(members):
            self._pending[access] = receivers
        return members

    @cached_property
    def _can_resolve_by_uniqueness(self) -> bool:
        """False for an ordinary word whose declaration is gone: any object may now be the one that has it."""
        return is_distinctive_name(self._name) or not any(target.is_migrated for target in self.targets)

    def _may_be_substituted(self, access: Access, members: Symbols) -> bool:
        """Return whether an annotation may be the only evidence for `members`, and another class may be passed."""
        has_substitutes = self._is_protocol_member or not self._is_decided(members | self._resolver.declarations)
        return access.has_annotated_receiver and has_substitutes

    def _is_decided(self, members: Symbols) -> bool:
        return len({self._new_names.get(member, self._name) for member in members}) <= 1

    def _classify_members(self, members: Symbols, target: MemberTarget) -> Classification:
        if any(member not in self._new_names for member in members & target.possible_overrides):
            return Classification.UNRESOLVED
        if members.isdisjoint(target.members):
            return Classification.OTHER
        return Classification.TARGET if self._is_decided(members) else Classification.UNRESOLVED

    def _classify_embedded_access(self, access: Access, target: MemberTarget) -> Classification | None:
        """Classify an attribute in a template or in a string of source code, whose receiver is unknown."""
        assert access.mention is not None
        if access.mention.kind is MentionKind.SOURCE_STRING:
            if not self._indirect_accesses[target.rule].may_run_source_strings:
                return None
        elif access.mention.kind is not MentionKind.TEMPLATE:
            return None
        candidates = self._resolver.list_candidates(access.path)
        # A template also reads the keys of a mapping with a dot.
        has_keys = any(
            other_access.kind in (AccessKind.KEY, AccessKind.STRING, AccessKind.KEYWORD)
            for other_access in self.accesses
        )
        if has_keys or not is_distinctive_name(self._name):
            candidates |= {FOREIGN_MEMBER}
        return self._classify_members(candidates, target)

    def _may_reach_parameter(self, access: Access) -> bool:
        """Return whether `access` is a keyword for `**kwargs: Unpack[Keys]`, which may be forwarded to a parameter."""
        site = self._find_site(access) if access.role is SiteRole.KEYWORD_ARGUMENT else None
        call = site.get_ancestor(1) if site else None
        if not (site and isinstance(call, ast.Call)):
            return False
        callees = self._model.evaluate_node(site.scope, call.func)
        builds_mapping = callees is not None and all(
            callee.symbol == DICT or is_typed_dict(self._model, callee.symbol) for callee in callees
        )
        return not builds_mapping and any(other_access.role is SiteRole.PARAMETER for other_access in self.accesses)

    def _infer_callees(self, access: Access) -> Types:
        site = self._find_site(access) if access.values is None else None
        call = site.get_ancestor(1) if site else None
        if site and isinstance(call, ast.Call):
            return self._resolver.flow.infer_types(site.scope, call.func)
        return convert_values(access.values)

    def _find_site(self, access: Access) -> Site | None:
        if self._sites[0] != access.path:
            source = self._model.project.get_file(access.path)
            document_sites = find_document_sites(source, self._name) if source else []
            self._sites = access.path, {entry.start: entry.site for entry in document_sites}
        return self._sites[1].get(access.start)
