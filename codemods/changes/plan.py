"""The plan: what `diff` shows, `apply` writes and `commit` records."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.edits import TextEdit, apply_edits
from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import FileResult, Location, SkippedOccurrence
from codemods.rules.model import Rule

if TYPE_CHECKING:
    from codemods.changes.recovery import RecoveryReport


class Hold(NamedTuple):
    """A rename that is not applied because of a conflict."""

    name: str
    conflict: Conflict
    locations: tuple[Location, ...]

    def get_sort_key(self) -> tuple[object, ...]:
        """Return a key that orders holds by name, and is independent of the order of their discovery."""
        return self.name, self.conflict.kind.name, self.conflict.arguments, self.locations


class FileOperation(Enum):
    EDIT = auto()
    MOVE = auto()
    """The content may be edited too."""
    CREATE = auto()
    DELETE = auto()


class Change(NamedTuple):
    """One operation on a file or symbolic link."""

    path: str
    """Empty if the file is created."""
    new_path: str
    """Empty if the file is deleted."""
    before: bytes
    """Empty for a regular file that only moves, which is never read."""
    edits: tuple[TextEdit, ...]
    is_link: bool = False
    as_utf8: "Change | None" = None
    """The same change as git sees it, if git converts the file from its `working-tree-encoding`."""

    @classmethod
    def create_file(cls, path: str, content: bytes) -> "Change":
        """Return the change that creates `path` with `content`, which may be empty."""
        return cls("", path, b"", (TextEdit(0, 0, content),))

    @classmethod
    def delete_file(cls, path: str, content: bytes) -> "Change":
        """Return the change that deletes `path`, whose present content is `content`."""
        return cls(path, "", content, (TextEdit(0, len(content), b""),))

    @property
    def operation(self) -> FileOperation:
        """What happens to the file."""
        if not self.path:
            return FileOperation.CREATE
        if not self.new_path:
            return FileOperation.DELETE
        return FileOperation.EDIT if self.path == self.new_path else FileOperation.MOVE

    @property
    def primary_path(self) -> str:
        """The path before the change; for a created file, its only path."""
        return self.path or self.new_path

    @property
    def after(self) -> bytes:
        """`before` with the edits applied."""
        return apply_edits(self.before, self.edits)


class RetirementLeftovers(NamedTuple):
    """What remains to be reviewed after flags are retired."""

    other_value_locations: Sequence[Location] = ()
    """The deleted arguments and definitions that requested the other value, or a computed one."""
    undefined_macros: Sequence[str] = ()
    """The macros that are still tested, and whose every definition is deleted."""
    unreferenced_paths: Sequence[str] = ()


class Plan(NamedTuple):
    changes: Sequence[Change] = ()
    holds: Sequence[Hold] = ()
    skipped_occurrences: Sequence[SkippedOccurrence] = ()
    review_locations: Sequence[Location] = ()
    leftovers: RetirementLeftovers = RetirementLeftovers()
    unmatched_rules: Mapping[Rule, list[str]] = MappingProxyType({})
    """The rules that match nothing, each with similar names that do occur."""
    applied_occurrences: Sequence[FileResult] = ()
    """The occurrences that `changes` replace."""
    all_occurrences: Sequence[FileResult] = ()
    """The applied, the held and the banned occurrences."""
    coupled_paths: frozenset[str] = frozenset()
    """The files between which text moves, so that the new content of each depends on the others."""
    shim_paths_by_key: Mapping[str, frozenset[str]] = MappingProxyType({})
    """The existing files that get a deprecation shim, by rename key. They may have no occurrence."""
    recovery: "RecoveryReport | None" = None
    """What `apply` rolled back of an interrupted run, before it made this plan."""
