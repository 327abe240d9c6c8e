"""Files with a clean filter, whose blobs differ from their content in the working tree.

A filter either encodes the whole file (Git LFS, git-crypt), or removes parts of it (nbstripout, local credentials).
The blob of the second kind is migrated directly: after a rename the filter may no longer match what it must remove.
"""

from collections.abc import Collection, Mapping, Sequence

from codemods.base.errors import CodemodsError
from codemods.changes.plan import Change
from codemods.git.objects import Entries, TreeEntry
from codemods.history.repository import Repository, writes_content
from codemods.workspace.file_tree import UnreadableEntry
from codemods.workspace.git_tree import GitTree


def is_encoded(blob_data: bytes | UnreadableEntry, file_data: bytes) -> bool:
    """Return True if most lines of the blob do not occur in the file that it was made from."""
    if not isinstance(blob_data, bytes):
        return True
    blob_lines = _collect_lines(blob_data)
    return 2 * len(blob_lines & _collect_lines(file_data)) < len(blob_lines)


def _collect_lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data.replace(b"\r", b"\n").split(b"\n")} - {b""}


def reject_unencoded_blob(blob_data: bytes | UnreadableEntry, file_data: bytes, change: Change) -> None:
    """Raise CodemodsError if the clean filter that encoded `change.path` did not encode the migrated file."""
    if not is_encoded(blob_data, file_data):
        raise CodemodsError(
            f"{change.new_path}: the clean filter of {change.path} does not apply to the migrated file, so the commit"
            " would contain its unfiltered content. Update the filter or its attribute, or list the file under"
            " `exclude`."
        )


class DecodedTree(GitTree):
    """A commit or the index, in which blobs that a clean filter encoded are read through the smudge filter."""

    def __init__(self, repository: Repository, blobs: Mapping[str, TreeEntry], filtered_paths: Collection[str]) -> None:
        """Run the smudge filters now, before a migration changes the attributes that select them."""
        super().__init__(repository.root, blobs, working_tree_cache=repository.working_tree)
        self._repository = repository
        self._decoded: dict[str, bytes] = {}
        for path in filtered_paths:
            if path in blobs:
                file_data = repository.read_bytes("cat-file", "--filters", f"--path={path}", blobs[path].id)
                if is_encoded(repository.read_blob(blobs[path]), file_data):
                    self._decoded[path] = file_data

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the content at `path`, decoded if a clean filter encoded it."""
        return self._decoded[path] if path in self._decoded else super().read(path)

    def store_changes(self, changes: Sequence[Change]) -> Entries:
        """Write the blobs for `changes` to this tree, encoded where the originals are, and return the entries."""
        filtered_changes = {
            change.path: change for change in changes if writes_content(change) and change.path in self._decoded
        }
        # The decoded content must not enter the object database, so these changes pass as moves first.
        moves = [change._replace(edits=()) if change.path in filtered_changes else change for change in changes]
        entries = self._repository.store_changes(moves, self.entries)
        for path, change in filtered_changes.items():
            blob_id = self._repository.run(
                "hash-object", "-w", "--stdin", f"--path={change.new_path}", stdin=change.after
            )
            entries[change.new_path] = blob = TreeEntry(self.entries[path].mode, blob_id)
            reject_unencoded_blob(self._repository.read_blob(blob), change.after, change)
        return entries
