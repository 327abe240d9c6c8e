"""The declarations that a rule renames."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from codemods.base.text import RangeSet
from codemods.rules.model import Rule, get_unqualified_name
from codemods.semantic.python.classes import UNKNOWN_BASE, get_declaring_class
from codemods.semantic.python.computed_bases import ComputedBases
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.overrides import find_member_declarations, find_override_set
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import is_private_name
from codemods.syntax.suppressions import find_suppressed_ranges


class MemberTarget(NamedTuple):
    rule: Rule
    members: Symbols
    """The override set. It includes where the member was, if it is already renamed or belongs to a dependency."""
    external_bases: Symbols = frozenset()
    """The external classes that may declare the member too."""
    is_migrated: bool = False
    """Whether a class of the project no longer declares the old name."""
    possible_overrides: Symbols = frozenset()
    """The declarations in classes whose computed base may or may not have the member."""

    @property
    def old_name(self) -> str:
        """The unqualified old name."""
        return get_unqualified_name(self.rule.old)

    @property
    def new_name(self) -> str | None:
        """The unqualified new name, or None for a ban."""
        return self.rule.new and get_unqualified_name(self.rule.new)

    @property
    def classes(self) -> Symbols:
        """The classes of `members`."""
        return frozenset(map(get_declaring_class, self.members))

    def list_removed_members(self) -> list[Symbol]:
        """Return the members that are no longer declared under the old name after the rule is applied."""
        if self.new_name in (None, self.old_name) or self.rule.alias or self.is_migrated:
            return []
        return [member for member in self.members if member.path and self.rule.matches_path(member.path)]


def resolve_target(model: PythonModel, rule: Rule) -> MemberTarget:
    """Return the target of `rule`, for which `is_member_rule` is true."""
    *container_name, name = rule.old.split(".")
    containers = model.resolve_qualified_name(tuple(container_name))
    declared = [member for container in containers if (member := model.classes.find_member(container, name))]
    if declared and not all(_is_deprecated_alias(model, member) for member in declared):
        return extend_target(model, MemberTarget(rule, frozenset()), declared)
    former_classes = {
        container for container in containers if container.kind in (SymbolKind.CLASS, SymbolKind.EXTERNAL)
    }
    for container in containers:
        if renamed := rule.new and model.classes.find_member(container, get_unqualified_name(rule.new)):
            former_classes.update(map(get_declaring_class, find_override_set(model, renamed).members))
    overrides = {
        member
        for member in find_member_declarations(model, name)
        if not is_private_name(name)
        and not former_classes.isdisjoint(model.classes.get_ancestors(get_declaring_class(member)))
    }
    former_members = {
        model.classes.find_own_member(container, name) or _create_member(container, name)
        for container in former_classes
    }
    is_migrated = all(container.kind is SymbolKind.CLASS for container in former_classes)
    return MemberTarget(rule, frozenset(former_members | overrides), is_migrated=is_migrated)


def extend_target(model: PythonModel, target: MemberTarget, members: Iterable[Symbol]) -> MemberTarget:
    """Return `target` with the override set of each of `members`."""
    override_sets = [find_override_set(model, member) for member in members]
    extended_target = target._replace(
        members=target.members.union(*(override_set.members for override_set in override_sets)),
        external_bases=target.external_bases.union(*(override_set.external_bases for override_set in override_sets)),
    )
    return _add_computed_overrides(model, extended_target)


def _add_computed_overrides(model: PythonModel, target: MemberTarget) -> MemberTarget:
    """Return `target` with the declarations that override it through a base that is computed at run time."""
    if is_private_name(target.old_name):
        return target
    find_bases = model.database.get_model(ComputedBases).find_bases

    def inherits_member(base: Symbol) -> bool:
        ancestors = chain.from_iterable(map(model.classes.get_ancestors, (base, *find_bases(base))))
        return not target.classes.isdisjoint(ancestors)

    # A computed base also stands for its subclasses.
    all_ancestors = chain.from_iterable(map(model.classes.get_ancestors, target.classes))
    project_ancestors = {ancestor for ancestor in all_ancestors if ancestor.kind is SymbolKind.CLASS}
    members, possible_overrides = set(target.members), set()
    for member in find_member_declarations(model, target.old_name) - target.members:
        bases = find_bases(get_declaring_class(member))
        inheriting_bases = set(filter(inherits_member, bases))
        if bases and bases == inheriting_bases:
            members |= find_override_set(model, member).members
        elif inheriting_bases or UNKNOWN_BASE in bases or not bases.isdisjoint(project_ancestors):
            possible_overrides.add(member)
    return target._replace(members=frozenset(members), possible_overrides=frozenset(possible_overrides - members))


def _create_member(class_symbol: Symbol, name: str) -> Symbol:
    kind = SymbolKind.EXTERNAL if class_symbol.kind is SymbolKind.EXTERNAL else SymbolKind.VARIABLE
    return Symbol(kind, class_symbol.path, (*class_symbol.name, name))


def _is_deprecated_alias(model: PythonModel, member: Symbol) -> bool:
    """Return whether a suppression comment covers every definition of `member`, as it does for a generated alias."""
    definitions = model.names.find_definitions(member)
    source = model.project.get_file(member.path)
    if not (definitions and source and b"codemods:" in source.content):
        return False
    suppressed_ranges = RangeSet(find_suppressed_ranges(source))
    return all(
        suppressed_ranges.overlaps(definition.name_start, definition.name_start) for _, definition in definitions
    )
