"""A rule as a mapping between dotted names, and the result of applying it to one name."""

from enum import Enum, auto
from typing import NamedTuple

from codemods.changes.conflicts import Conflict
from codemods.rules.model import Rule
from codemods.syntax.python.definitions import QualifiedName

BUILTINS_MODULE = ("builtins",)


class RenameKind(Enum):
    MODULE = auto()
    DEFINITION = auto()
    """The project binds the old name, and that variable is renamed with its references."""
    DEFINITION_MOVE = auto()
    """The definition is renamed where it is, and `definition_moves` then moves it to another module."""
    REFERENCES = auto()
    """The definition is external, banned, already migrated, or remains beside the new one."""


class Rename(NamedTuple):
    rule: Rule
    old: QualifiedName
    new: QualifiedName
    """Equal to `old` for a ban."""
    kind: RenameKind
    conflict: Conflict | None = None

    @property
    def is_module(self) -> bool:
        """Whether `old` is a module or a package."""
        return self.kind is RenameKind.MODULE

    @property
    def removes_definition(self) -> bool:
        """Whether the old name is defined before the edit and not after it, so that a missed reference breaks."""
        return self.kind in (RenameKind.DEFINITION, RenameKind.DEFINITION_MOVE)

    @property
    def keeps_parent(self) -> bool:
        """Whether only the unqualified name changes."""
        return self.old[:-1] == self.new[:-1]


class FileMove(NamedTuple):
    rule: Rule
    new_directory: QualifiedName


class Match(NamedTuple):
    """The prefix of a dotted name that a rename replaces."""

    rename: Rename
    length: int
    """The number of components in the prefix."""
    new: QualifiedName
    """Differs from `rename.new` if the name reaches the symbol through a re-export."""

    @property
    def is_builtin(self) -> bool:
        """Whether the replacement is a builtin."""
        return self.new[:-1] == BUILTINS_MODULE

    def apply_to(self, name: QualifiedName) -> QualifiedName:
        """Return `name` with the matched prefix replaced."""
        return (*self.new, *name[self.length :])


def is_code_like_name(name: str) -> bool:
    """Return whether `name` has an underscore or a capital letter, unlike an ordinary word."""
    return "_" in name or not name.islower()
