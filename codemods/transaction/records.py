"""What the journal stores about a transaction, and its JSON encoding."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from codemods.base.paths import collect_directories, iter_parent_directories
from codemods.changes.plan import FileOperation
from codemods.transaction.atomic_files import ABSENT, format_temporary_name
from codemods.transaction.metadata import FileMetadata


class TransactionState(StrEnum):
    UNFINISHED = "unfinished"
    """Files are being written, formatted, committed or restored."""
    DONE = "done"
    REVERTED = "reverted"
    """Done, but `undo` found none of its changes in the working tree."""


class FileRecord(NamedTuple):
    """One file that is edited, moved, or both, or that is created or deleted."""

    source: str
    """Empty for a created file."""
    target: str
    """Equal to `source` for a deleted file."""
    original_fingerprint: str
    written_fingerprint: str
    metadata: FileMetadata | None = None
    """Set if the journal contains the original content, which it does not for a file that only moves."""
    formatted_fingerprint: str | None = None
    """Set if the file changed while a formatter ran."""

    @property
    def operation(self) -> FileOperation:
        """What happens to the file."""
        if not self.source:
            return FileOperation.CREATE
        if self.source != self.target:
            return FileOperation.MOVE
        return FileOperation.DELETE if self.written_fingerprint == ABSENT else FileOperation.EDIT

    @property
    def is_move(self) -> bool:
        """Whether the file has another path afterwards."""
        return self.operation is FileOperation.MOVE

    @property
    def intermediate_path(self) -> str:
        """Where the file is during a two-phase move."""
        return format_temporary_name(self.source, "moving")


@dataclass
class Batch:
    """The changes of one `Transaction.write`."""

    records: list[FileRecord]
    directories: dict[str, FileMetadata] = field(default_factory=dict)
    """The directories that existed above the moved, created and deleted files."""
    is_in_second_phase: bool = False
    """Whether a two-phase move that is not at its intermediate path is at its target, rather than at its source."""

    def select_records(self, *operations: FileOperation) -> list[FileRecord]:
        """Return the records that have one of `operations`."""
        return [record for record in self.records if record.operation in operations]

    @cached_property
    def two_phase_sources(self) -> frozenset[str]:
        """The sources of the moves that depend on another: swaps, chains, `a` to `a/b`, and `a` to `A`."""
        moves = self.select_records(FileOperation.MOVE)
        sources = _PathSet([record.source for record in self.select_records(FileOperation.MOVE, FileOperation.DELETE)])
        targets = _PathSet([record.target for record in self.select_records(FileOperation.MOVE, FileOperation.CREATE)])
        return frozenset(
            move.source for move in moves if targets.overlaps(move.source) or sources.overlaps(move.target)
        )


@dataclass
class TransactionRecord:
    id: int
    start_time: int
    """Seconds since the epoch."""
    state: TransactionState = TransactionState.UNFINISHED
    batches: list[Batch] = field(default_factory=list)
    commit_record: bytes | None = None


def encode_manifest(transaction: TransactionRecord) -> bytes:
    """Return the JSON of `transaction`, without its id and state."""
    manifest = {
        "start_time": transaction.start_time,
        "commit_record": None if transaction.commit_record is None else transaction.commit_record.hex(),
        "batches": [(batch.records, batch.directories, batch.is_in_second_phase) for batch in transaction.batches],
    }
    return json.dumps(manifest).encode()


def decode_manifest(transaction_id: int, state: TransactionState, data: bytes) -> TransactionRecord:
    """Return the transaction that `encode_manifest` encoded as `data`."""
    manifest = json.loads(data)
    batches = [_decode_batch(*fields) for fields in manifest["batches"]]
    commit_record = None if manifest["commit_record"] is None else bytes.fromhex(manifest["commit_record"])
    return TransactionRecord(transaction_id, manifest["start_time"], state, batches, commit_record)


def _decode_batch(rows: list[list[Any]], directories: dict[str, list[Any]], is_in_second_phase: bool) -> Batch:
    records = []
    for record in map(FileRecord._make, rows):
        records.append(record._replace(metadata=FileMetadata._make(record.metadata)) if record.metadata else record)
    return Batch(records, {path: FileMetadata._make(row) for path, row in directories.items()}, is_in_second_phase)


class _PathSet:
    """Compares without case, as some file systems do."""

    def __init__(self, paths: list[str]) -> None:
        self._files = {path.lower() for path in paths}
        self._directories = collect_directories(self._files)

    def overlaps(self, path: str) -> bool:
        path = path.lower()
        return (
            path in self._files
            or path in self._directories
            or not self._files.isdisjoint(iter_parent_directories(path))
        )
