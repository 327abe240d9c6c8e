"""A conflict is the reason that a rename is held. It is data: `report/conflicts/` has the wording."""

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.conflict_kind import ConflictKind

if TYPE_CHECKING:
    from codemods.changes.remediations import Remediation


class ConflictExtent(Enum):
    RENAME = auto()
    """Every occurrence of the name is held."""
    OCCURRENCE = auto()
    """Only this occurrence is held."""


class Conflict(NamedTuple):
    kind: ConflictKind
    arguments: tuple[tuple[str, str], ...] = ()
    """Names and values for the message template of `kind`."""
    remediations: "tuple[Remediation, ...]" = ()
    extent: ConflictExtent = ConflictExtent.RENAME


def create_conflict(
    kind: ConflictKind, *remediations: "Remediation", extent: ConflictExtent = ConflictExtent.RENAME, **arguments: str
) -> Conflict:
    """Return a conflict with alternative `remediations`. `arguments` are names and paths, never sentences."""
    return Conflict(kind, tuple(arguments.items()), remediations, extent)
