"""The recovery rule: revert every move, and restore a file's content only if codemods wrote its current content."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.paths import collect_directories
from codemods.changes.plan import FileOperation
from codemods.changes.recovery import RecoveryReport
from codemods.transaction.atomic_files import ABSENT, AtomicFileWriter, FileState
from codemods.transaction.journal import Journal
from codemods.transaction.records import Batch, FileRecord, TransactionRecord

if TYPE_CHECKING:
    from codemods.transaction.backups import BackupDirectory


class Origin(Enum):
    """Where the current content of a file came from."""

    ORIGINAL = auto()
    CODEMODS = auto()
    FORMATTER = auto()
    """A formatter, or an edit that was saved while it ran: the two cannot be distinguished."""
    USER = auto()


class FileStatus(NamedTuple):
    """The current state of a recorded file."""

    record: FileRecord
    path: str
    origin: Origin
    is_missing: bool
    duplicate_origin: Origin | None = None
    """Set if a moved file exists at its target as well as at its source, as after `git checkout .`."""

    @property
    def is_relocated(self) -> bool:
        """Whether the file exists at another path than its source."""
        return self.record.is_move and self.path != self.record.source and not self.is_missing

    @property
    def is_reverted(self) -> bool:
        """Whether the file has its original path and content."""
        return self.origin is Origin.ORIGINAL and not self.is_relocated

    @property
    def has_generated_content(self) -> bool:
        """Whether codemods or a formatter wrote the current content."""
        return self.origin in (Origin.CODEMODS, Origin.FORMATTER)

    @property
    def user_edited_paths(self) -> list[str]:
        """The paths of the file and of its duplicate whose content the user wrote."""
        origins = ((self.path, self.origin), (self.record.target, self.duplicate_origin))
        return [path for path, origin in origins if origin is Origin.USER]


def inspect_batch(files: AtomicFileWriter, batch: Batch) -> list[FileStatus]:
    """Return the current path and the origin of each file of `batch`."""
    two_phase_moves = [record for record in batch.records if record.source in batch.two_phase_sources]
    # Git may have restored the sources since the phase was recorded.
    is_in_second_phase = batch.is_in_second_phase and not all(
        files.read_fingerprint(record.source) == record.original_fingerprint for record in two_phase_moves
    )
    sources = {record.source for record in batch.records}
    move_targets = {record.target for record in two_phase_moves}
    statuses = []
    for record in batch.records:
        if record.operation is FileOperation.CREATE and record.target in sources and not is_in_second_phase:
            continue  # The file at this path is the one that has yet to move away.
        if record.operation is FileOperation.DELETE and record.source in move_targets and is_in_second_phase:
            # The file at this path is the one that moved here.
            statuses.append(FileStatus(record, record.source, Origin.CODEMODS, is_missing=True))
            continue
        path = _locate_file(files, record, record.source in batch.two_phase_sources, is_in_second_phase)
        fingerprint = files.read_fingerprint(path)
        status = FileStatus(record, path, _classify_origin(record, fingerprint), fingerprint == ABSENT)
        if path == record.source and record.target not in sources and files.exists(record.target):
            status = status._replace(duplicate_origin=_classify_origin(record, files.read_fingerprint(record.target)))
        statuses.append(status)
    return statuses


def _locate_file(files: AtomicFileWriter, record: FileRecord, is_two_phase: bool, is_in_second_phase: bool) -> str:
    if not record.is_move:
        return record.target
    if not is_two_phase:
        return record.source if files.exists(record.source) else record.target
    if files.exists(record.intermediate_path):
        return record.intermediate_path
    return record.target if is_in_second_phase else record.source


def _classify_origin(record: FileRecord, fingerprint: str) -> Origin:
    if fingerprint == record.original_fingerprint:
        return Origin.ORIGINAL
    if fingerprint == record.written_fingerprint:
        return Origin.CODEMODS
    return Origin.FORMATTER if fingerprint == record.formatted_fingerprint else Origin.USER


class Rollback:
    """Rolls back one unfinished transaction. It can be repeated after an interruption at any step."""

    def __init__(self, root: str, journal: Journal, transaction: TransactionRecord, backups: "BackupDirectory") -> None:
        self._files = AtomicFileWriter(root)
        self._journal = journal
        self._transaction = transaction
        self._originals: Mapping[str, bytes] = journal.load_originals(transaction)
        self._backups = backups
        self._report = RecoveryReport()
        self.has_changed_files = False

    def run(self) -> RecoveryReport:
        """Restore the files, delete the transaction from the journal, and return what was restored and kept."""
        while self._transaction.batches:
            batch = self._transaction.batches[-1]
            staged_paths = [record.source or record.target for record in batch.records]
            self._files.remove_temporary_files(staged_paths)
            try:
                self._roll_back_batch(batch)
            finally:
                self._files.remove_temporary_files(staged_paths)
            self._transaction.batches.pop()
            if self._transaction.batches:
                self._journal.save(self._transaction)
        self._journal.delete(self._transaction)
        self._report.restored_paths = sorted(set(self._report.restored_paths))
        return self._report

    def _roll_back_batch(self, batch: Batch) -> None:
        statuses = inspect_batch(self._files, batch)
        # Everything that needs disk space or permissions comes before the first change.
        for status in statuses:
            self._back_up_file(status)
        restorable_statuses = [status for status in statuses if status.has_generated_content]
        original_states = self._get_original_states(restorable_statuses)
        obsolete_paths = _find_obsolete_paths(statuses)
        relocated_statuses = [status for status in statuses if status.is_relocated]
        moved_paths = [path for status in relocated_statuses for path in (status.path, status.record.source)]
        self._files.ensure_directories_writable(obsolete_paths + moved_paths)
        self._files.stage(original_states)

        self.has_changed_files = True
        for path in obsolete_paths:
            self._files.delete(path)
        occupied_sources = self._revert_moves(batch, relocated_statuses)
        for status in restorable_statuses:
            record = status.record
            if status.is_missing and record.source and not self._files.is_available(record.source):
                occupied_sources.add(record.source)
                self._keep_file(record, record.source)
        restorable_paths = [path for path in original_states if path not in occupied_sources]
        self._files.publish(restorable_paths, batch.directories)
        self._report.restored_paths += obsolete_paths + restorable_paths

    def _get_original_states(self, statuses: list[FileStatus]) -> dict[str, FileState]:
        return {
            record.source: FileState(record.metadata, self._originals[record.original_fingerprint])
            for record in (status.record for status in statuses)
            if record.metadata
        }

    def _back_up_file(self, status: FileStatus) -> None:
        record = status.record
        final_path = record.source or record.target
        only_moves = record.is_move and record.metadata is None
        if status.origin is Origin.USER or (status.origin is Origin.FORMATTER and only_moves):
            self._keep_file(record, final_path)
        elif status.origin is Origin.FORMATTER and not status.is_missing:
            self._report.replaced_files[final_path] = self._backups.copy_replaced(final_path, status.path)

        if status.duplicate_origin is Origin.USER:
            self._keep_file(record, record.target)
        elif status.duplicate_origin is Origin.FORMATTER:
            self._report.replaced_files[record.target] = self._backups.copy_replaced(record.target, record.target)
        elif status.duplicate_origin is Origin.ORIGINAL and only_moves and status.origin is not Origin.ORIGINAL:
            self._report.kept_files[final_path] = self._backups.copy_original(final_path, record.target)

    def _keep_file(self, record: FileRecord, path: str) -> None:
        backup_path = None
        if record.metadata:
            backup_path = self._backups.save_original(record.source, self._originals[record.original_fingerprint])
        self._report.kept_files[path] = backup_path

    def _revert_moves(self, batch: Batch, statuses: list[FileStatus]) -> set[str]:
        """Return the sources that another file or directory now occupies."""
        current_paths = {status.record.source: status.path for status in statuses}
        for status in statuses:
            record = status.record
            if record.source in batch.two_phase_sources and status.path == record.target:
                self._files.move(record.target, record.intermediate_path, {})
                current_paths[record.source] = record.intermediate_path
            if current_paths[record.source] == record.intermediate_path:
                self._files.touch(record.intermediate_path)
        if batch.is_in_second_phase:
            batch.is_in_second_phase = False
            self._journal.save(self._transaction)
        created_directories = _find_removable_directories(batch)
        self._files.remove_empty_directories(created_directories)

        occupied_records = []
        for record in (status.record for status in statuses):
            if self._files.is_available(record.source):
                self._files.move(current_paths[record.source], record.source, batch.directories)
                self._report.restored_paths += [record.source, record.target]
            else:
                occupied_records.append(record)
        for record in occupied_records:
            self._keep_at_target(record, current_paths[record.source])
        self._files.remove_empty_directories(created_directories)
        return {record.source for record in occupied_records}

    def _keep_at_target(self, record: FileRecord, current_path: str) -> None:
        self._report.kept_files.pop(record.source, None)
        if current_path != record.target and self._files.is_available(record.target):
            self._files.move(current_path, record.target, {})
            current_path = record.target
        self._keep_file(record, current_path)


def _find_obsolete_paths(statuses: list[FileStatus]) -> list[str]:
    """Return the created files, and the duplicates of moved files, that have no edit by the user."""
    paths = []
    for status in statuses:
        is_created = status.record.operation is FileOperation.CREATE and not status.is_missing
        has_unedited_duplicate = status.duplicate_origin not in (None, Origin.USER)
        if (is_created and status.has_generated_content) or has_unedited_duplicate:
            paths.append(status.record.target)
    return paths


def _find_removable_directories(batch: Batch) -> set[str]:
    """Return the directories above the targets, except those that may have been empty before."""
    records = batch.select_records(FileOperation.MOVE, FileOperation.CREATE)
    preserved_directories = batch.directories.keys() - collect_directories(record.source for record in records)
    return collect_directories(record.target for record in records) - preserved_directories
