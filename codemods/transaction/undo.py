"""Select the completed run that `undo` reverts, and refuse if that could lose work."""

from codemods.base.errors import CodemodsError
from codemods.git.process import GitProcess
from codemods.transaction.atomic_files import AtomicFileWriter
from codemods.transaction.journal import Journal
from codemods.transaction.records import TransactionRecord, TransactionState
from codemods.transaction.rollback import FileStatus, Origin, inspect_batch
from codemods.workspace.working_tree import WorkingTree

MAX_LISTED_PATHS = 10


def select_transaction_to_undo(tree: WorkingTree, journal: Journal) -> TransactionRecord:
    """Return the newest completed transaction, skipping those that were already reported as reverted."""
    for transaction in map(journal.load, journal.list_ids()):
        statuses = _inspect_transaction(tree.root, transaction)
        is_applied = any(status.has_generated_content or _is_unedited_move(status) for status in statuses)
        if transaction.state is TransactionState.REVERTED and not is_applied:
            continue
        _ensure_not_stashed(tree, transaction, statuses)
        _ensure_not_edited(statuses)
        if not is_applied and all(status.duplicate_origin is None for status in statuses):
            transaction.state = TransactionState.REVERTED
            journal.save(transaction)
            raise CodemodsError(
                "the changes of the last apply are not in the working tree, so nothing was undone. "
                "It stays on record. Run `codemods undo` again to skip it and undo the run before it."
            )
        return transaction
    raise CodemodsError("nothing to undo: no `apply` is on record for this working tree.")


def _is_unedited_move(status: FileStatus) -> bool:
    return status.is_relocated and status.origin is Origin.ORIGINAL


def _inspect_transaction(root: str, transaction: TransactionRecord) -> list[FileStatus]:
    """A file that several batches wrote is compared with the last of them."""
    files = AtomicFileWriter(root)
    statuses: list[FileStatus] = []
    superseded_paths: set[str] = set()
    for batch in reversed(transaction.batches):
        statuses += [status for status in inspect_batch(files, batch) if status.record.target not in superseded_paths]
        superseded_paths.update(record.source for record in batch.records)
    return statuses


def _ensure_not_stashed(tree: WorkingTree, transaction: TransactionRecord, statuses: list[FileStatus]) -> None:
    reverted_paths = {status.record.source for status in statuses if status.is_reverted}
    if not reverted_paths or not tree.has_git:
        return
    walk_options = ("--walk-reflogs", "--ignore-missing", f"--max-age={transaction.start_time}")
    diff_options = ("-m", "--first-parent", "--format=", "--name-only", "--no-renames", "-z")
    stashed_paths = GitProcess(tree.root, "log", *walk_options, *diff_options, "refs/stash", "--").read_records()
    if not reverted_paths.isdisjoint(stashed_paths):
        raise CodemodsError(
            "the changes of the last apply are stashed, so nothing was undone. "
            "Run `git stash pop` or `git stash drop` first."
        )


def _ensure_not_edited(statuses: list[FileStatus]) -> None:
    edited_paths = sorted(path for status in statuses for path in status.user_edited_paths)
    if not edited_paths:
        return
    listing = ", ".join(edited_paths[:MAX_LISTED_PATHS])
    if len(edited_paths) > MAX_LISTED_PATHS:
        listing += f" and {len(edited_paths) - MAX_LISTED_PATHS} more"
    raise CodemodsError(f"{listing}: edited since the last apply, so nothing was undone. Revert those edits first.")
