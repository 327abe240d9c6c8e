"""Store transactions and original contents. SQLite makes each update atomic, and its lock serializes runs."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256

from codemods.base.errors import CodemodsError
from codemods.transaction.atomic_files import FileState
from codemods.transaction.records import TransactionRecord, TransactionState, decode_manifest, encode_manifest
from codemods.transaction.registry import extract_version_1_transactions, get_user_state_directory
from codemods.workspace.working_tree import WorkingTree

VERSION = 2
MAX_TRANSACTIONS = 10
LOCK_TIMEOUT_SECONDS = 120
_PRAGMAS = ("page_size = 32768", "auto_vacuum = FULL", "secure_delete = FAST", "journal_mode = TRUNCATE")
_SCHEMA = (
    "CREATE TABLE transactions (id INTEGER PRIMARY KEY, state TEXT, checksum TEXT, manifest BLOB)",
    "CREATE TABLE contents (transaction_id INTEGER, fingerprint TEXT, data BLOB, UNIQUE (transaction_id, fingerprint))",
    f"PRAGMA user_version = {VERSION}",
)


class Journal:
    def __init__(self, database: sqlite3.Connection, path: str) -> None:
        self._database = database
        self.path = path

    def get_next_id(self) -> int:
        """Return the id for a new transaction."""
        return int(self._database.execute("SELECT coalesce(max(id), 0) + 1 FROM transactions").fetchone()[0])

    def list_ids(self) -> list[int]:
        """Return the ids of all transactions, newest first."""
        return [row[0] for row in self._database.execute("SELECT id FROM transactions ORDER BY id DESC")]

    def find_unfinished(self) -> TransactionRecord | None:
        """Return the transaction that was interrupted, if there is one."""
        query = "SELECT max(id) FROM transactions WHERE state NOT IN (?, ?)"
        (transaction_id,) = self._database.execute(query, (TransactionState.DONE, TransactionState.REVERTED)).fetchone()
        return None if transaction_id is None else self.load(transaction_id)

    def load(self, transaction_id: int) -> TransactionRecord:
        """Return a transaction. Raises sqlite3.DatabaseError if its checksum does not match."""
        query = "SELECT state, checksum, CAST(manifest AS BLOB) FROM transactions WHERE id = ?"
        state, checksum, manifest = self._database.execute(query, (transaction_id,)).fetchone()
        if checksum != _compute_checksum(state, manifest or b""):
            raise sqlite3.DatabaseError(f"the record of run {transaction_id} does not match its checksum")
        return decode_manifest(transaction_id, TransactionState(state), manifest)

    def load_originals(self, transaction: TransactionRecord) -> dict[str, bytes]:
        """Return the original contents by fingerprint. Raises sqlite3.DatabaseError if one is corrupt or missing."""
        query = "SELECT fingerprint, CAST(data AS BLOB) FROM contents WHERE transaction_id = ?"
        originals = dict(self._database.execute(query, (transaction.id,)))
        for batch in transaction.batches:
            for record in batch.records:
                if record.metadata is None:
                    continue
                data = originals.get(record.original_fingerprint)
                if (
                    data is None
                    or FileState(record.metadata, data).compute_fingerprint() != record.original_fingerprint
                ):
                    raise sqlite3.DatabaseError(f"the original of {record.source} does not match its checksum")
        return originals

    def save(self, transaction: TransactionRecord, originals: Mapping[str, bytes] | None = None) -> None:
        """Store `transaction` durably, and add `originals` to it. A completed transaction evicts the oldest ones."""
        with self._database:
            self._insert_rows(transaction, originals or {})
            if transaction.state is TransactionState.DONE:
                for transaction_id in self.list_ids()[MAX_TRANSACTIONS:]:
                    self._delete_rows(transaction_id)

    def delete(self, transaction: TransactionRecord) -> None:
        """Delete `transaction`, and release its disk space."""
        with self._database:
            self._delete_rows(transaction.id)

    def lock_and_upgrade(self) -> None:
        """Take the lock until the database is closed, and create or migrate the schema."""
        for pragma in _PRAGMAS:
            self._database.execute(f"PRAGMA {pragma}")
        with self._database:
            self._database.execute("BEGIN EXCLUSIVE")
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise CodemodsError(f"{self.path}: written by a newer codemods (format {version}). Upgrade codemods.")
            if version < VERSION:
                for statement in _SCHEMA:
                    self._database.execute(statement)
            if version == 1:
                for transaction, originals in extract_version_1_transactions(self._database):
                    self._insert_rows(transaction, originals)
        if self._database.execute("PRAGMA auto_vacuum").fetchone() == (0,):
            # An existing database adopts `auto_vacuum` only when it is rebuilt.
            self._database.execute("VACUUM")

    def _insert_rows(self, transaction: TransactionRecord, originals: Mapping[str, bytes]) -> None:
        manifest = encode_manifest(transaction)
        row = (transaction.id, transaction.state, _compute_checksum(transaction.state, manifest), manifest)
        self._database.execute("INSERT OR REPLACE INTO transactions VALUES (?, ?, ?, ?)", row)
        content_rows = ((transaction.id, fingerprint, data) for fingerprint, data in originals.items())
        self._database.executemany("INSERT OR REPLACE INTO contents VALUES (?, ?, ?)", content_rows)

    def _delete_rows(self, transaction_id: int) -> None:
        self._database.execute("DELETE FROM transactions WHERE id = ?", (transaction_id,))
        self._database.execute("DELETE FROM contents WHERE transaction_id = ?", (transaction_id,))


@contextmanager
def open_journal(tree: WorkingTree) -> Iterator[Journal]:
    """Yield the locked journal of `tree`. Waits for another run that has the lock."""
    directory = get_journal_directory(tree)
    path = os.path.join(directory, "journal.sqlite")
    _ensure_accessible(directory)
    _ensure_accessible(path)
    try:
        # It contains copies of the user's files, so only the user may read it.
        os.makedirs(directory, mode=0o700, exist_ok=True)
    except OSError as error:
        raise CodemodsError(f"{path}: cannot create the journal: {error.strerror}. Nothing was changed.") from None
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_TIMEOUT_SECONDS)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            journal = Journal(database, path)
            journal.lock_and_upgrade()
            yield journal
    except sqlite3.Error as error:
        raise CodemodsError(_format_database_error(error, path)) from None


def _format_database_error(error: sqlite3.Error, path: str) -> str:
    primary_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    if primary_code == sqlite3.SQLITE_BUSY:
        return "another codemods run is writing to this repository. Wait for it to end."
    if primary_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"{path}: cannot write the journal: {error}. Free disk space, and run the command again."
    if primary_code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
        return f"{path}: cannot open the journal: {error}. Check its permissions."
    return (
        f"{path}: the journal is corrupt: {error}. Nothing was restored from it. "
        "Delete it to start a new one; the runs in it can then not be undone."
    )


def _ensure_accessible(path: str) -> None:
    if not os.path.exists(path) or os.access(path, os.R_OK | os.W_OK):
        return
    owner_id = os.stat(path).st_uid
    if owner_id != os.geteuid():
        raise CodemodsError(
            f"{path}: the journal belongs to another user (uid {owner_id}). "
            "Run codemods as that user, or change the owner with `chown -R`."
        )
    raise CodemodsError(f"{path}: the journal is not writable. Check its permissions.")


def get_journal_directory(tree: WorkingTree) -> str:
    """Return the directory of the journal of `tree`: in its git directory, or in the user's state directory."""
    if tree.has_git:
        return os.path.join(tree.git_directory, "codemods")
    return os.path.join(get_user_state_directory(), sha256(os.fsencode(tree.root)).hexdigest()[:32])


def _compute_checksum(state: str, manifest: bytes) -> str:
    return sha256(f"{state}:".encode() + manifest).hexdigest()
