"""A file tree as it will be after planned changes, which are only in memory."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from codemods.workspace.file_tree import EntryKind, FileAttributes, FileTree, UnreadableEntry


class OverlayTree:
    def __init__(self, base: FileTree, contents: Mapping[str, bytes], moves: Mapping[str, str] | None = None) -> None:
        """`moves` maps old paths to new paths. `contents` has the edited and the created files, by new path."""
        self.root = base.root
        self._base, self._contents, self._moves = base, contents, moves or {}
        self._old_paths = {new_path: path for path, new_path in self._moves.items()}

    @cached_property
    def paths(self) -> Sequence[str]:
        """Every path after the changes, sorted."""
        return sorted({*(self._moves.get(path, path) for path in self._base.paths), *self._contents})

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the content at `path` after the changes, or the reason that there is none."""
        if path in self._contents:
            return self._contents[path]
        if path in self._moves and path not in self._old_paths:
            return UnreadableEntry(EntryKind.MISSING)
        return self._base.read(self._old_paths.get(path, path))

    def read_sparse_file(self, path: str) -> bytes | UnreadableEntry:
        """Return git's copy of a file for which `read` returned the kind `sparse`."""
        return self._base.read_sparse_file(self._old_paths.get(path, path))

    def get_attributes(self, path: str) -> FileAttributes:
        """Return the git attributes that the file at `path` has before the changes."""
        return self._base.get_attributes(self._old_paths.get(path, path))
