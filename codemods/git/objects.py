"""What git records about a file: its tree entry and its attributes."""

from typing import NamedTuple

REGULAR_MODE, EXECUTABLE_MODE, SYMLINK_MODE, SUBMODULE_MODE = "100644", "100755", "120000", "160000"


class TreeEntry(NamedTuple):
    mode: str
    id: str


Entries = dict[str, TreeEntry | None]
"""The new entry of each changed path; None for a deleted path."""


class FileAttributes(NamedTuple):
    """What .gitattributes declares about a path."""

    is_binary: bool = False
    is_generated: bool = False
    is_vendored: bool = False
    working_tree_encoding: str | None = None
    """The encoding of the bytes in the working tree. Git's objects have none: they are UTF-8."""
