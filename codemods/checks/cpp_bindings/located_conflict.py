"""The result of the check of C++ bindings."""

from typing import NamedTuple

from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import Location


class LocatedConflict(NamedTuple):
    conflict: Conflict
    locations: list[Location]
