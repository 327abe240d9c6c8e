"""Files outside a sparse checkout, read from git's objects."""

from functools import cached_property

from codemods.git.objects import SUBMODULE_MODE, SYMLINK_MODE
from codemods.git.process import GitProcess
from codemods.workspace.file_tree import EntryKind, UnreadableEntry
from codemods.workspace.git_tree import GitTree


class SparseFiles:
    def __init__(self, root: str) -> None:
        self._root = root
        self._index = GitTree.from_index(root)

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the indexed content of `path`. The kind is `sparse` if a partial clone has not fetched it."""
        entry = self._index.entries[path]
        if entry.mode in (SYMLINK_MODE, SUBMODULE_MODE):
            return UnreadableEntry(EntryKind.MISSING)
        return UnreadableEntry(EntryKind.SPARSE) if entry.id in self._missing_object_ids else self._index.read(path)

    def close(self) -> None:
        """Stop the git processes."""
        self._index.close()

    @cached_property
    def _missing_object_ids(self) -> frozenset[str]:
        # Reading such an object would make git fetch it from the remote, one request for each file.
        listing = GitProcess(
            self._root, "rev-list", "--objects", "--missing=print", "--no-walk", "HEAD", "--"
        ).read_text()
        return frozenset(line[1:] for line in listing.split("\n") if line.startswith("?"))
