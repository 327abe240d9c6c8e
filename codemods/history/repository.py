"""The link between git's objects and the file trees and changes of the planner."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from codemods.changes.plan import Change, FileOperation
from codemods.git.objects import REGULAR_MODE, SYMLINK_MODE, Entries, TreeEntry
from codemods.git.repository import GitRepository
from codemods.workspace.git_tree import GitTree
from codemods.workspace.working_tree import WorkingTree


class Repository(GitRepository):
    """A git repository with its working tree."""

    def __init__(self, working_tree: WorkingTree) -> None:
        super().__init__(working_tree)
        self.working_tree = working_tree

    @contextmanager
    def open_tree(self, revision: str) -> Iterator[GitTree]:
        """Yield the files of the commit `revision`."""
        with closing(GitTree(self.root, self.list_tree(revision), working_tree_cache=self.working_tree)) as tree:
            yield tree

    def store_changes(self, changes: Sequence[Change], old_entries: Mapping[str, TreeEntry]) -> Entries:
        """Store the contents that `changes` produce, and return the entries that differ from `old_entries`."""
        entries = move_entries(changes, old_entries)
        written_changes = [change for change in changes if writes_content(change)]
        blob_ids = self.write_blobs([change.after for change in written_changes])
        for change, blob_id in zip(written_changes, blob_ids, strict=True):
            if change.operation is FileOperation.CREATE:
                mode = SYMLINK_MODE if change.is_link else REGULAR_MODE
            else:
                mode = old_entries[change.path].mode
            entries[change.new_path] = TreeEntry(mode, blob_id)
        return entries


def writes_content(change: Change) -> bool:
    """Return whether `change` leaves a file with new content, which may be empty."""
    if change.operation is FileOperation.DELETE:
        return False
    return change.operation is FileOperation.CREATE or bool(change.edits)


def move_entries(changes: Sequence[Change], old_entries: Mapping[str, TreeEntry]) -> Entries:
    """Return the entries that the moves and deletions of `changes` produce, with the old contents."""
    existing_file_changes = [change for change in changes if change.operation is not FileOperation.CREATE]
    entries: Entries = dict.fromkeys(change.path for change in existing_file_changes)
    for change in existing_file_changes:
        if change.operation is not FileOperation.DELETE:
            entries[change.new_path] = old_entries[change.path]
    return entries
