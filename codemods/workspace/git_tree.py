"""The files in git's index or in a commit."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import sha1

from codemods.base.encoding import decode, is_binary
from codemods.base.limits import MAX_FILE_BYTES
from codemods.git.attributes import AttributeReader
from codemods.git.objects import SUBMODULE_MODE, SYMLINK_MODE, TreeEntry
from codemods.git.process import GitBatchProcess, GitProcess
from codemods.workspace.file_tree import EntryKind, FileAttributes, FileTree, UnreadableEntry


def compute_blob_id(content: bytes) -> str:
    """Return the SHA-1 object id of a blob with `content`."""
    digest = sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


class GitTree:
    def __init__(
        self,
        root: str,
        entries: Mapping[str, TreeEntry],
        *,
        is_index: bool = False,
        working_tree_cache: FileTree | None = None,
    ) -> None:
        """A file of `working_tree_cache` is read instead of a blob with the same bytes, which is slower."""
        self.root = root
        self.entries = entries
        self._working_tree_cache = working_tree_cache
        # Before version 2.40, git cannot read the attributes of a commit, so those of the working tree apply.
        self._attributes = AttributeReader(root, from_index=is_index)
        self._object_reader = GitBatchProcess(root, "cat-file", "--batch")

    @classmethod
    def from_index(cls, root: str) -> "GitTree":
        """Return the files of the index, which a hook may have selected with GIT_INDEX_FILE."""
        entries = {}
        for record in GitProcess(root, "ls-files", "--stage", "-z").read_records():
            metadata, _, path = record.partition("\t")
            mode, object_id, _ = metadata.split()
            entries[path] = TreeEntry(mode, object_id)
        return cls(root, entries, is_index=True)

    @cached_property
    def paths(self) -> Sequence[str]:
        """The sorted paths of all entries."""
        return sorted(self.entries)

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the content of the regular file at `path`, or the reason that there is none."""
        entry = self.entries.get(path)
        if entry is None:
            return UnreadableEntry(EntryKind.MISSING)
        if entry.mode == SUBMODULE_MODE:
            return UnreadableEntry(EntryKind.SUBMODULE)
        if (content := self._read_cached_file(path, entry)) is not None:
            return content
        content = self._read_object(entry.id)
        if content is None:
            return UnreadableEntry(EntryKind.UNREADABLE, f"git object {entry.id} is missing or corrupt")
        if len(content) > MAX_FILE_BYTES:
            return UnreadableEntry(EntryKind.OVERSIZE_BINARY if is_binary(content) else EntryKind.OVERSIZE)
        return UnreadableEntry(EntryKind.LINK, decode(content)) if entry.mode == SYMLINK_MODE else content

    def read_sparse_file(self, path: str) -> bytes | UnreadableEntry:
        """Return `read(path)`: a git tree has no sparse files."""
        return self.read(path)

    def get_attributes(self, path: str) -> FileAttributes:
        """Return the git attributes of `path`, without an encoding, since git stores UTF-8."""
        return self._attributes.get_attributes(path)._replace(working_tree_encoding=None)

    def close(self) -> None:
        """Stop the git processes. A later read starts them again."""
        self._attributes.close()
        self._object_reader.stop()

    def _read_cached_file(self, path: str, entry: TreeEntry) -> bytes | None:
        if self._working_tree_cache is None or entry.mode == SYMLINK_MODE:
            return None
        content = self._working_tree_cache.read(path)
        if not isinstance(content, bytes):
            return None
        return content if compute_blob_id(content) == entry.id else None

    def _read_object(self, object_id: str) -> bytes | None:
        stream = self._object_reader.send(f"{object_id}\n".encode())
        size = stream.readline().rpartition(b" ")[2].strip()
        if size.isdigit() and len(record := stream.read(int(size) + 1)) > int(size):
            return record[:-1]
        # Git exits after a corrupt object.
        self._object_reader.stop()
        return None
