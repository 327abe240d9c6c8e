"""The last step of `apply --commit`, which updates the index and HEAD, and its recovery."""

import json
from typing import NamedTuple

from codemods.git.repository import GitRepository
from codemods.history.index import IndexEntries, IndexEntry, read_index, refresh_index, write_index


class CommitRecord(NamedTuple):
    """What the journal stores before the index changes."""

    old_head: str
    new_head: str
    old_entries: IndexEntries
    new_entries: IndexEntries

    def serialize(self) -> bytes:
        """Return the payload that `parse_record` reads."""
        return json.dumps(self._asdict()).encode()


def parse_record(payload: bytes) -> CommitRecord:
    """Return the record that `CommitRecord.serialize` wrote."""
    fields = json.loads(payload)
    for key in ("old_entries", "new_entries"):
        fields[key] = {path: IndexEntry(*entry) if entry else None for path, entry in fields[key].items()}
    return CommitRecord(**fields)


def publish_commits(repository: GitRepository, record: CommitRecord) -> None:
    """Update the index, then move HEAD. If HEAD did not move, restore the index and raise the error."""
    try:
        write_index(repository, record.new_entries)
        repository.run("update-ref", "-m", "codemods apply", "HEAD", record.new_head, record.old_head)
    except BaseException:
        # A signal can end `git update-ref` after it has moved HEAD.
        if not recover_commit(repository, record):
            raise
    refresh_index(repository)


def recover_commit(repository: GitRepository, record: CommitRecord) -> bool:
    """Return True if the migration is committed. Otherwise restore the index entries that codemods wrote."""
    if _is_committed(repository, record):
        return True
    index = read_index(repository)
    restored_entries = {
        path: old_entry
        for path, old_entry in record.old_entries.items()
        if index.get(path) != old_entry
        and _is_written_by_codemods(index.get(path), old_entry, record.new_entries[path])
    }
    write_index(repository, restored_entries)
    return False


def _is_written_by_codemods(entry: IndexEntry | None, *recorded_entries: IndexEntry | None) -> bool:
    """Bits are not compared, and an intent-to-add entry may be absent: `write_index` sets both in later steps."""
    if entry is None:
        return any(recorded is None or recorded.intent_to_add for recorded in recorded_entries)
    return any(recorded and recorded.blob == entry.blob for recorded in recorded_entries)


def _is_committed(repository: GitRepository, record: CommitRecord) -> bool:
    """Since the interruption, the user may have committed, amended or switched branches."""
    if record.new_head == record.old_head:
        index = read_index(repository)
        return all(index.get(path) == entry for path, entry in record.new_entries.items())
    head = repository.resolve_commit("HEAD")
    if head == record.new_head:
        return True
    if head in (None, record.old_head):
        _, containing_refs, _ = repository.run_unchecked("for-each-ref", "--count=1", f"--contains={record.new_head}")
        return bool(containing_refs)
    _, reflog, _ = repository.run_unchecked("rev-list", "--walk-reflogs", "HEAD", "--")
    is_ancestor = repository.run_unchecked("merge-base", "--is-ancestor", record.new_head, "HEAD").status == 0
    return is_ancestor or record.new_head in reflog.decode().split() or _has_new_entries(repository, record)


def _has_new_entries(repository: GitRepository, record: CommitRecord) -> bool:
    """Return True if the user committed the migration that the interrupted run had staged."""
    blobs = repository.list_tree("HEAD")
    return all(
        blobs.get(path) == (entry.blob if entry else None)
        for path, entry in record.new_entries.items()
        if not (entry and entry.intent_to_add)
    )
