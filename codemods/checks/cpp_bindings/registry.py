"""Loads the C++ model's part of the check, which most runs do not need."""

from codemods.checks.cpp_bindings.located_conflict import LocatedConflict
from codemods.semantic.database import SemanticDatabase


def find_lookup_conflict(database: SemanticDatabase, old_name: str, new_name: str) -> LocatedConflict | None:
    """Return `lookup.find_lookup_conflict`."""
    from codemods.checks.cpp_bindings import lookup

    return lookup.find_lookup_conflict(database, old_name, new_name)
