"""Read a version 1 journal, which records paths rather than files: a move is a deletion and a creation."""

import sqlite3
from collections.abc import Iterator

from codemods.base.encoding import decode
from codemods.transaction.atomic_files import ABSENT, FileState
from codemods.transaction.metadata import FileMetadata
from codemods.transaction.records import Batch, FileRecord, TransactionRecord, TransactionState

_TABLES = ("runs", "marks", "originals")


def extract_transactions(database: sqlite3.Connection) -> list[tuple[TransactionRecord, dict[str, bytes]]]:
    """Return the transactions with their original contents by fingerprint, and drop the version 1 tables."""
    transactions = list(_read_transactions(database))
    for table in _TABLES:
        database.execute(f"DROP TABLE {table}")
    return transactions


def _read_transactions(database: sqlite3.Connection) -> Iterator[tuple[TransactionRecord, dict[str, bytes]]]:
    for run_id, run_state in database.execute("SELECT id, state FROM runs").fetchall():
        rows = database.execute("SELECT path, mode, data FROM originals WHERE run = ?", (run_id,))
        original_states = {decode(path): FileState(FileMetadata(mode), data) for path, mode, data in rows}
        records, originals = [], {}
        for encoded_path, digest_record in database.execute("SELECT path, after FROM marks WHERE run = ?", (run_id,)):
            path = decode(encoded_path)
            if original := original_states.get(path):
                fingerprint = original.compute_fingerprint()
                originals[fingerprint] = original.data
                records.append(
                    FileRecord(path, path, fingerprint, _convert_fingerprint(digest_record), original.metadata)
                )
            else:
                records.append(FileRecord("", path, ABSENT, _convert_fingerprint(digest_record)))
        state = TransactionState.DONE if run_state == "done" else TransactionState.UNFINISHED
        yield TransactionRecord(run_id, start_time=0, state=state, batches=[Batch(records)]), originals


def _convert_fingerprint(digest_record: bytes | None) -> str:
    if digest_record is None:
        return ABSENT
    mode, _, digest = digest_record.partition(b":")
    return f"{decode(mode)}:{digest.hex()}"
