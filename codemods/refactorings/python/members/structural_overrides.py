"""Members of classes that do not inherit from one another, but that one access reaches interchangeably."""

from collections.abc import Iterable
from typing import NamedTuple

from codemods.base.paths import is_test_path
from codemods.semantic.hierarchy import find_reachable
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.duck_typing import DuckTyping
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import has_private_component


class SharedAccess(NamedTuple):
    """An access that may refer to several members, all of which the project declares."""

    candidates: Symbols
    linked_members: Symbols
    """The `candidates` whose objects are known to reach the access, or to which rules give one name."""


def find_structural_overrides(model: PythonModel, members: Symbols, accesses: Iterable[SharedAccess]) -> Symbols:
    """Return the other candidates of each access that reaches `members`, if they can all take the same new name.

    Renaming all candidates of an access preserves behaviour. It is done only where the user would expect it: an
    unrelated class with a public member of the same name keeps that name.
    """
    overrides: set[Symbol] = set()
    for access in accesses:
        reached_members = access.candidates & members
        if reached_members and reached_members != access.candidates:
            linked_members = _find_linked_members(model, reached_members, access)
            if linked_members == access.candidates:
                overrides |= linked_members
    return frozenset(overrides - members)


def _find_linked_members(model: PythonModel, members: Symbols, access: SharedAccess) -> Symbols:
    duck_typing = model.database.get_model(DuckTyping)

    def list_linked_members(member: Symbol) -> list[Symbol]:
        return [
            candidate
            for candidate in access.candidates
            if {member, candidate} <= access.linked_members
            or _is_internal(candidate)
            or duck_typing.have_common_interface(
                get_declaring_class(member), get_declaring_class(candidate), member.name[-1]
            )
        ]

    return members.union(*(find_reachable(member, list_linked_members) for member in members))


def _is_internal(member: Symbol) -> bool:
    """Return whether `member` is no part of the project's API: it is private, or belongs to a test."""
    is_private = has_private_component(member.name)
    return member.kind is not SymbolKind.EXTERNAL and (is_private or is_test_path(member.path))
