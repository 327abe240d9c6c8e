"""The content hash of a file, without reading it. The hash is git's blob id of the bytes that analysis sees."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Protocol

from codemods.cache.store import Table, TableStore
from codemods.git.objects import SUBMODULE_MODE, SYMLINK_MODE, TreeEntry
from codemods.workspace.file_tree import FileTree

TIMESTAMP_RESOLUTION_NS = 2_000_000_000
"""That of FAT, the coarsest. Two writes within this interval may leave the same timestamps."""
MIN_UNSAVED_ENTRIES = 20
"""Reading and analysing fewer files again is faster than rewriting a table."""
_TABLE_KEY = "content ids by file status, format 2"


class ContentIds(Protocol):
    def list_ids(self, paths: Sequence[str]) -> list[str | None]:
        """Return the content id of each of `paths`, or None where the file must be read to compute it."""

    def record_ids(self, ids_by_path: Mapping[str, str]) -> None:
        """Record the ids of files that were read after `list_ids`."""


class BlobIds:
    """The ids in git's index or in a commit, whose files are read from those very blobs."""

    def __init__(self, entries: Mapping[str, TreeEntry]) -> None:
        self._entries = entries

    def list_ids(self, paths: Sequence[str]) -> list[str | None]:
        """Return the blob id of each regular file, and None for any other path."""
        entries = map(self._entries.get, paths)
        return [entry.id if entry and entry.mode not in (SUBMODULE_MODE, SYMLINK_MODE) else None for entry in entries]

    def record_ids(self, ids_by_path: Mapping[str, str]) -> None:
        """Do nothing: git has the id of every file."""


class WorkingTreeIds:
    """The ids of files on disk, which are valid while a file keeps its size, inode and timestamps.

    Git's index cannot supply them. Its blob differs from the file under a filter, an end-of-line conversion,
    `assume-unchanged` or `skip-worktree`, and it has no untracked file.
    """

    def __init__(self, tree: FileTree, store: TableStore, start_time_ns: int) -> None:
        """No file of `tree` was read before `start_time_ns`."""
        self._tree = tree
        self._store = store
        self._max_timestamp_ns = start_time_ns - TIMESTAMP_RESOLUTION_NS
        self._ids: dict[str, str | None] = {}
        self._unrecorded_signatures: dict[str, str] = {}
        self._unsaved_count = 0

    @cached_property
    def _table(self) -> Table:
        """The signature, directly followed by the id, by path. One string loads much faster than a list."""
        return self._store.load_table(_TABLE_KEY)

    def list_ids(self, paths: Sequence[str]) -> list[str | None]:
        """Return the recorded id of each file whose status is unchanged, and None for any other path."""
        prefix, ids, table = os.path.join(self._tree.root, ""), self._ids, self._table
        for path in paths:
            if path in ids:
                continue
            ids[path] = None
            try:
                status = os.lstat(prefix + path)
            except OSError:
                continue
            signature = f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} "
            record = table.get(path, "")
            if record.startswith(signature):
                ids[path] = record.removeprefix(signature)
            elif max(status.st_mtime_ns, status.st_ctime_ns) < self._max_timestamp_ns:
                self._unrecorded_signatures[path] = signature
        return [ids[path] for path in paths]

    def record_ids(self, ids_by_path: Mapping[str, str]) -> None:
        """Record the ids for this run, and save those of the files whose next write must change a timestamp."""
        self._ids.update(ids_by_path)
        for path, content_id in ids_by_path.items():
            if signature := self._unrecorded_signatures.pop(path, None):
                self._table[path] = signature + content_id
                self._unsaved_count += 1
        if self._unsaved_count >= MIN_UNSAVED_ENTRIES:
            table = self._table
            self._store.save_table(_TABLE_KEY, {path: table[path] for path in self._tree.paths if path in table})
            self._unsaved_count = 0
