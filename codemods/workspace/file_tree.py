"""The interface to a set of files on disk, in git's index or in a commit."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

from codemods.git.objects import FileAttributes

__all__ = ["EntryKind", "FileAttributes", "FileTree", "UnreadableEntry"]


class EntryKind(StrEnum):
    LINK = "link"
    SUBMODULE = "submodule"
    MISSING = "missing"
    SPARSE = "sparse"
    UNREADABLE = "unreadable"
    OVERSIZE = "oversize"
    OVERSIZE_BINARY = "oversize binary"


class UnreadableEntry(NamedTuple):
    """A path whose content cannot be read as a regular file."""

    kind: EntryKind
    detail: str = ""
    """A link's target, or why the file cannot be read."""


class FileTree(Protocol):
    root: str

    @property
    def paths(self) -> Sequence[str]:
        """Every file, link and submodule that is not ignored: sorted, from the root, with forward slashes."""

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the content of the regular file at `path`, or the reason that there is none."""

    def read_sparse_file(self, path: str) -> bytes | UnreadableEntry:
        """Return git's copy of a file for which `read` returned the kind `sparse`."""

    def get_attributes(self, path: str) -> FileAttributes:
        """Return the git attributes of `path`, which need not exist."""
