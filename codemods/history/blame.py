"""Add commits to `.git-blame-ignore-revs`."""

from collections.abc import Sequence

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.base.errors import CodemodsError
from codemods.changes.plan import Change
from codemods.git.objects import REGULAR_MODE, SYMLINK_MODE, TreeEntry
from codemods.history.repository import Repository
from codemods.workspace.file_tree import EntryKind

BLAME_FILE = ".git-blame-ignore-revs"
BLAME_COMMIT_MESSAGE = f"Add the rename to {BLAME_FILE}"


def read_blame_file(repository: Repository, head_blob: TreeEntry | None) -> bytes | None:
    """Return the file's content in the working tree, or None. Raise CodemodsError if it is not a regular file."""
    data = repository.working_tree.read(BLAME_FILE)
    is_link_in_head = head_blob is not None and head_blob.mode == SYMLINK_MODE
    if is_link_in_head or not (isinstance(data, bytes) or data.kind in (EntryKind.MISSING, EntryKind.SPARSE)):
        raise CodemodsError(
            f"{BLAME_FILE}: not a readable regular file, so the commit cannot be added to it."
            " Replace it with one, or run without --commit. Nothing was changed."
        )
    return data if isinstance(data, bytes) else None


def build_blame_change(data: bytes | None, lines: Sequence[str]) -> Change:
    """Return the change that appends `lines` to `data` with its line ending, or creates the file."""
    before = data or b""
    line_ending = b"\r\n" if b"\r\n" in before else b"\n"
    appended = b"".join(encode(line) + line_ending for line in lines)
    if before and not before.endswith(b"\n"):
        appended = line_ending + appended
    if data is None:
        return Change.create_file(BLAME_FILE, appended)
    return Change(BLAME_FILE, BLAME_FILE, before, (TextEdit(len(before), len(before), appended),))


def store_blame_blob(repository: Repository, blob: TreeEntry | None, lines: Sequence[str]) -> TreeEntry:
    """Return a new blob with the content of `blob`, if any, followed by `lines`."""
    change = build_blame_change(repository.read_blob(blob) if blob else None, lines)
    return TreeEntry(blob.mode if blob else REGULAR_MODE, repository.write_blobs([change.after])[0])
