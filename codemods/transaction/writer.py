"""Begin, recover and undo transactions, under the journal's lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.errors import CodemodsError
from codemods.base.interrupts import defer_interrupts, handle_interrupts, resume_interrupts
from codemods.changes.plan import Change
from codemods.changes.recovery import RecoverCommit, RecoveryReport
from codemods.transaction.journal import Journal, open_journal
from codemods.transaction.records import TransactionRecord, TransactionState
from codemods.transaction.registry import create_backup_directory
from codemods.transaction.rollback import Rollback
from codemods.transaction.timestamps import wait_for_bytecode_expiry
from codemods.transaction.transaction import Transaction
from codemods.transaction.undo import select_transaction_to_undo
from codemods.workspace.working_tree import WorkingTree

if TYPE_CHECKING:
    from codemods.transaction.backups import BackupDirectory

NOTHING_CHANGED = "Nothing was changed."


class RollbackError(CodemodsError):
    """A failure after a rollback, whose `report` the user must see."""

    def __init__(self, message: str, report: RecoveryReport) -> None:
        super().__init__(message)
        self.report = report


class TransactionRejectedError(Exception):
    """A precondition raises this to roll its transaction back. The writer then sets `report`."""

    report: RecoveryReport


class Writer:
    def __init__(self, tree: WorkingTree, journal: Journal) -> None:
        self.working_tree = tree
        self._journal = journal
        self._has_recovered = False
        self._precondition: Callable[[], None] | None = None

    def recover(self, recover_commit: RecoverCommit | None = None) -> RecoveryReport:
        """Roll back the run that was interrupted, if any, so that the next plan sees no partial rename."""
        transaction = self._journal.find_unfinished()
        if transaction is None:
            return RecoveryReport()
        # Signals stay deferred until the next write, so that the caller can show the report.
        defer_interrupts()
        report = self._roll_back_unless_committed(transaction, recover_commit)
        if report is None:
            return RecoveryReport()
        report.was_interrupted = self._has_recovered = True
        return report

    def undo(self, recover_commit: RecoverCommit | None = None) -> RecoveryReport:
        """Roll back the last run. A completed run is refused if one of its files was edited since."""
        report = self.recover(recover_commit)
        if report.was_interrupted:
            return report
        transaction = select_transaction_to_undo(self.working_tree, self._journal)
        written_paths = (record.target for batch in transaction.batches for record in batch.records)
        wait_for_bytecode_expiry(self.working_tree.root, written_paths)
        rollback = Rollback(self.working_tree.root, self._journal, transaction, self._backups)
        defer_interrupts()
        transaction.state = TransactionState.UNFINISHED
        self._journal.save(transaction)
        try:
            return rollback.run()
        except OSError:
            if not rollback.has_changed_files:
                self._complete_transaction(transaction)
            raise

    @contextmanager
    def begin(
        self, changes: Sequence[Change], formatters: Sequence[str] = (), recover_commit: RecoverCommit | None = None
    ) -> Iterator[Transaction]:
        """Write and format `changes`, and yield the transaction. An exception in the block rolls it back."""
        transaction = Transaction(self.working_tree.root, self._journal, self._precondition)
        try:
            resume_interrupts()
            transaction.write(changes, formatters)
            yield transaction
            transaction.check_precondition()
            defer_interrupts()
            self._complete_transaction(transaction.record)
        except BaseException as error:
            defer_interrupts()
            report = self._roll_back_unless_committed(transaction.record, recover_commit)
            if report is not None:
                self._raise_with_report(error, report)
            raise

    def write(self, changes: Sequence[Change], formatters: Sequence[str] = ()) -> None:
        """Write and format `changes` as one transaction."""
        with self.begin(changes, formatters):
            pass

    @contextmanager
    def require(self, precondition: Callable[[], None]) -> Iterator[None]:
        """Call `precondition` in each transaction of the block: after its last write, and before HEAD moves."""
        self._precondition = precondition
        try:
            yield
        finally:
            self._precondition = None

    @cached_property
    def _backups(self) -> "BackupDirectory":
        return create_backup_directory(self.working_tree.root, os.path.dirname(self._journal.path))

    def _complete_transaction(self, transaction: TransactionRecord) -> None:
        if transaction.batches:
            transaction.state, transaction.commit_record = TransactionState.DONE, None
            self._journal.save(transaction)
        else:
            self._journal.delete(transaction)

    def _roll_back_unless_committed(
        self, transaction: TransactionRecord, recover_commit: RecoverCommit | None
    ) -> RecoveryReport | None:
        """Return None if HEAD has moved, which completes the transaction."""
        if transaction.commit_record is not None and recover_commit and recover_commit(transaction.commit_record):
            self._complete_transaction(transaction)
            return None
        transaction.state = TransactionState.UNFINISHED
        return Rollback(self.working_tree.root, self._journal, transaction, self._backups).run()

    def _raise_with_report(self, error: BaseException, report: RecoveryReport) -> None:
        """Raise an error that adds the result of the rollback to `error`, if it is one that users see."""
        if isinstance(error, TransactionRejectedError):
            error.report = report
        if isinstance(error, CodemodsError):
            raise RollbackError(f"{error}\n{NOTHING_CHANGED}", report) from None
        if isinstance(error, OSError):
            raise RollbackError(
                f"{_format_write_error(error, self.working_tree.root)} {NOTHING_CHANGED}", report
            ) from None
        has_backups = bool(report.kept_files or report.replaced_files)
        if isinstance(error, KeyboardInterrupt) and (has_backups or self._has_recovered):
            # A KeyboardInterrupt has no message, and the user must learn where the backups are.
            raise RollbackError(f"interrupted. {NOTHING_CHANGED}", report) from None


@contextmanager
def open_writer(tree: WorkingTree) -> Iterator[Writer]:
    """Yield the only writer of `tree`. Plan inside the block, so that no other run writes between plan and write."""
    with handle_interrupts(), open_journal(tree) as journal:
        try:
            yield Writer(tree, journal)
        except OSError as error:
            outcome = NOTHING_CHANGED
            if journal.find_unfinished():
                outcome = "The rollback is incomplete. Fix the cause, then run `codemods undo`."
            raise CodemodsError(f"{_format_write_error(error, tree.root)} {outcome}") from None


def _format_write_error(error: OSError, root: str) -> str:
    path = error.filename2 or error.filename
    location = os.path.relpath(os.fsdecode(path), root) if path else root
    return f"{location}: cannot write: {error.strerror}."
