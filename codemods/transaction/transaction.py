"""Write changes, each recorded in the journal before it reaches the working tree."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from codemods.base.errors import CodemodsError
from codemods.base.interrupts import defer_interrupts, resume_interrupts
from codemods.base.paths import collect_directories, iter_parent_directories
from codemods.changes.plan import Change, FileOperation
from codemods.transaction.atomic_files import ABSENT, NEW_FILE_METADATA, AtomicFileWriter, FileState
from codemods.transaction.journal import Journal
from codemods.transaction.records import Batch, FileRecord, TransactionRecord
from codemods.transaction.registry import run_formatters


class _PreparedBatch(NamedTuple):
    batch: Batch
    desired_states: dict[str, FileState]
    """The state of each edited or created file, by its target."""
    originals: dict[str, bytes]
    """The content of each edited or deleted file, by its fingerprint."""


class Transaction:
    """One run. `Writer.begin` creates it, and completes it or rolls it back."""

    def __init__(self, root: str, journal: Journal, precondition: Callable[[], None] | None = None) -> None:
        self._precondition = precondition
        self._root = root
        self._journal = journal
        self.record = TransactionRecord(journal.get_next_id(), start_time=int(time.time()))

    def write(self, changes: Sequence[Change], formatters: Sequence[str] = ()) -> None:
        """Write `changes`, then run each of the `formatters` on the edited files."""
        if not changes:
            return
        files = AtomicFileWriter(self._root)
        batch, desired_states, originals = _prepare_batch(files, changes)
        defer_interrupts()
        self.record.batches.append(batch)
        try:
            self._journal.save(self.record, originals)
        except BaseException:
            self.record.batches.pop()
            raise
        self._write_batch(files, batch, desired_states)
        if formatters:
            edited_paths = [
                change.new_path for change in changes if change.new_path in desired_states and not change.is_link
            ]
            self._format_batch(batch, formatters, edited_paths)
        if self.record.commit_record is None:
            resume_interrupts()

    def check_precondition(self) -> None:
        """Call the precondition, unless that was done. It raises to prevent the transaction from completing."""
        precondition, self._precondition = self._precondition, None
        if precondition:
            precondition()

    def set_commit_record(self, payload: bytes) -> None:
        """Store `payload` for `recover_commit`. Call it just before HEAD moves: signals are deferred from here on."""
        self.check_precondition()
        defer_interrupts()
        self.record.commit_record = payload
        self._journal.save(self.record)

    def _write_batch(self, files: AtomicFileWriter, batch: Batch, desired_states: dict[str, FileState]) -> None:
        """Edit at the source, then delete, move and create: a file that is kept is never without a path."""
        kept_records = batch.select_records(FileOperation.EDIT, FileOperation.MOVE)
        edited_states = {record.source: desired_states[record.target] for record in kept_records if record.metadata}
        files.stage(edited_states)
        files.publish(edited_states, {})
        deleted_paths = [record.source for record in batch.select_records(FileOperation.DELETE)]
        for path in deleted_paths:
            files.delete(path)
        if deleted_paths:
            # A directory that becomes empty may occupy the target of a move. Other directories keep their metadata.
            targets = [record.target for record in batch.select_records(FileOperation.MOVE, FileOperation.CREATE)]
            files.remove_empty_directories(collect_directories(deleted_paths) - collect_directories(targets))
        self._move_files(files, batch)
        created_paths = [record.target for record in batch.select_records(FileOperation.CREATE)]
        files.stage({path: desired_states[path] for path in created_paths})
        files.publish(created_paths, {})
        files.remove_empty_directories(collect_directories(record.source for record in batch.records if record.is_move))

    def _move_files(self, files: AtomicFileWriter, batch: Batch) -> None:
        moves = batch.select_records(FileOperation.MOVE)
        current_paths = {move.source: move.source for move in moves}
        for move in moves:
            if move.source in batch.two_phase_sources:
                files.move(move.source, move.intermediate_path, {})
                # It may replace a newer file, whose build outputs would otherwise count as up to date.
                files.touch(move.intermediate_path)
                current_paths[move.source] = move.intermediate_path
        if batch.two_phase_sources:
            files.remove_empty_directories(collect_directories(batch.two_phase_sources))
            batch.is_in_second_phase = True
            self._journal.save(self.record)
        for move in moves:
            # A new directory inherits from the source directory at the same distance from the file.
            directory_pairs = zip(
                iter_parent_directories(move.target), iter_parent_directories(move.source), strict=False
            )
            directories = {target: batch.directories[source] for target, source in directory_pairs}
            files.move(current_paths[move.source], move.target, directories)

    def _format_batch(self, batch: Batch, formatters: Sequence[str], paths: list[str]) -> None:
        try:
            run_formatters(formatters, self._root, paths)
        finally:
            files = AtomicFileWriter(self._root)
            for index, record in enumerate(batch.records):
                fingerprint = files.read_fingerprint(record.target)
                if record.operation is not FileOperation.DELETE and fingerprint != record.written_fingerprint:
                    batch.records[index] = record._replace(formatted_fingerprint=fingerprint)
            self._journal.save(self.record)


def _prepare_batch(files: AtomicFileWriter, changes: Sequence[Change]) -> _PreparedBatch:
    """Read the files of `changes`. Raise if one is not as the plan expects."""
    path_changes = [change for change in changes if change.operation is not FileOperation.EDIT]
    new_paths = [change.new_path for change in path_changes if change.operation is not FileOperation.DELETE]
    _validate_paths(
        files, {change.path for change in changes if change.operation is not FileOperation.CREATE}, new_paths
    )
    directories = files.read_directories([*new_paths, *(change.primary_path for change in path_changes)])
    prepared = _PreparedBatch(Batch([], directories), {}, {})
    for change in changes:
        if change.operation is FileOperation.CREATE:
            record = _prepare_creation(prepared, change)
        elif change.operation is FileOperation.DELETE or change.edits:
            record = _prepare_content_change(prepared, files, change)
        else:
            record = _prepare_unedited_move(files, change)
        prepared.batch.records.append(record)
    return prepared


def _validate_paths(files: AtomicFileWriter, sources: set[str], new_paths: list[str]) -> None:
    for directory in files.find_symlinked_directories([*sources, *new_paths]):
        if directory not in sources:
            raise CodemodsError(
                f"{directory} is a symbolic link, but git tracks it as a directory. Nothing is written through it."
            )
    for path in new_paths:
        if path not in sources and files.exists(path):
            raise _build_modified_error(path)


def _prepare_creation(prepared: _PreparedBatch, change: Change) -> FileRecord:
    desired_state = FileState(NEW_FILE_METADATA, change.before, change.edits)
    prepared.desired_states[change.new_path] = desired_state
    return FileRecord("", change.new_path, ABSENT, desired_state.compute_fingerprint())


def _prepare_unedited_move(files: AtomicFileWriter, change: Change) -> FileRecord:
    # The planner does not read a file that only moves, so `change.before` is not its content.
    fingerprint = files.read_fingerprint(change.path)
    if fingerprint == ABSENT:
        raise _build_modified_error(change.path)
    return FileRecord(change.path, change.new_path, fingerprint, fingerprint)


def _prepare_content_change(prepared: _PreparedBatch, files: AtomicFileWriter, change: Change) -> FileRecord:
    current_state = files.read(change.path)
    if current_state is None or current_state.data != change.before:
        raise _build_modified_error(change.path)
    if not files.is_writable(change.path):
        raise CodemodsError(f"{change.path}: read-only. Make it writable, or list it under `exclude`.")
    metadata, original_fingerprint = current_state.metadata, current_state.compute_fingerprint()
    prepared.originals[original_fingerprint] = change.before
    if change.operation is FileOperation.DELETE:
        return FileRecord(change.path, change.path, original_fingerprint, ABSENT, metadata)
    desired_state = FileState(metadata, change.before, change.edits)
    prepared.desired_states[change.new_path] = desired_state
    return FileRecord(change.path, change.new_path, original_fingerprint, desired_state.compute_fingerprint(), metadata)


def _build_modified_error(path: str) -> CodemodsError:
    return CodemodsError(f"{path} was modified after it was read. Run the command again.")
