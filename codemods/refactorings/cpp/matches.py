"""The result of classifying a usage."""

from collections.abc import Sequence
from typing import NamedTuple

from codemods.refactorings.cpp.rename_map import Rename
from codemods.semantic.cpp.usages import Usage


class Match(NamedTuple):
    """A usage that refers, or may refer, to the symbol of `rename`. A usage of another symbol has none."""

    rename: Rename
    usage: Usage | None = None
    is_unresolved: bool = False
    keeps_qualifier: bool = False
    """Whether the qualifier remains valid, wherever the symbol moves."""


def create_unresolved(candidates: Sequence[Rename], usage: Usage) -> Match | None:
    """Return the unresolved match with the first of `candidates` that the project declares."""
    rename = next((rename for rename in candidates if rename.declarations), None)
    return Match(rename, usage, is_unresolved=True, keeps_qualifier=True) if rename else None
