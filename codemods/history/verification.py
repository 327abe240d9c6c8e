"""`apply --verify`: write the largest part of a migration with which the user's commands pass."""

import gc
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple, TypeVar

from codemods.base.errors import CodemodsError
from codemods.base.interrupts import resume_interrupts
from codemods.changes.conflict_kinds.verification import VerificationConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Location, get_rename_key
from codemods.changes.plan import Change, Hold, Plan
from codemods.changes.recovery import RecoveryReport
from codemods.changes.remediations import KeepText
from codemods.history.bisection import find_passing_names
from codemods.planner.subsets import Migration, collect_applied_keys, plan_subset
from codemods.semantic.database import SemanticDatabase
from codemods.transaction.processes import run_process, split_command
from codemods.transaction.timestamps import wait_for_clock_tick, wait_for_later_second
from codemods.transaction.writer import NOTHING_CHANGED, RollbackError, TransactionRejectedError, Writer

MAX_OUTPUT_LINES = 20
MAX_LOCATIONS_PER_HOLD = 3
# The frames are shown without it: on stderr, this line would signal a crash of codemods itself to log scanners.
_TRACEBACK_HEADER = "Traceback (most recent call last)"

Result = TypeVar("Result")


class VerificationRun(NamedTuple):
    """One run of the commands, which is about to start."""

    number: int
    """From 1."""
    applied_count: int
    """The number of names that are renamed in this run. It is 0 on the original tree."""
    undecided_count: int
    """The number of names that are not yet accepted or held."""


class _Failure(NamedTuple):
    command: str
    exit_code: int | None
    """None if the command cannot start."""
    output: str


class Verifier:
    """Each trial is a transaction that is rolled back, so every subset is planned and written on the original tree."""

    def __init__(
        self,
        writer: Writer,
        commands: str | Sequence[str],
        formatters: Sequence[str],
        recovery: RecoveryReport,
        on_run: Callable[[VerificationRun], None] | None,
    ) -> None:
        """The backups that the rollbacks make are added to `recovery`."""
        self._writer = writer
        self._root = writer.working_tree.root
        commands = [commands] if isinstance(commands, str) else commands
        self._command_lines = [(command, split_command(command, "--verify")) for command in commands]
        self._formatters = formatters
        self._recovery = recovery
        self._on_run = on_run
        self._restored_paths: Sequence[str] = ()
        self._failures: dict[bytes, _Failure | None] = {}
        """The result of each run, by the digest of its changes. Different subsets can have the same changes."""

    def write_passing_subset(
        self, migration: Migration, database: SemanticDatabase, write: Callable[[Migration], Result]
    ) -> Result:
        """Return the result of `write` for the part of `migration` that passes, whose plan holds the other names.

        `write` runs one transaction, with the formatters. Raises CodemodsError if the original tree fails.
        """
        try:
            return self._write_passing_subset(migration, database, write)
        except KeyboardInterrupt:
            if self._recovery.was_interrupted or self._recovery.replaced_files:
                # A KeyboardInterrupt has no message, and the user must learn where the backups are.
                raise CodemodsError(f"interrupted. {NOTHING_CHANGED}") from None
            raise

    def _write_passing_subset(
        self, migration: Migration, database: SemanticDatabase, write: Callable[[Migration], Result]
    ) -> Result:
        plan = migration.plan
        keys = sorted(collect_applied_keys(plan))

        def require_pass() -> None:
            if self._run_commands(plan, len(keys)):
                raise TransactionRejectedError

        wait_for_later_second(self._root, _iter_paths(plan.changes))
        try:
            with self._writer.require(require_pass):
                return write(migration)
        except TransactionRejectedError as rejection:
            self._check_rollback(rejection.report)
        if failure := self._run_trial(Plan(), len(keys)):
            raise CodemodsError(_format_original_failure(failure))
        return write(self._bisect_migration(migration, keys, database))

    def _bisect_migration(self, migration: Migration, keys: Sequence[str], database: SemanticDatabase) -> Migration:
        failures_by_subset = {frozenset(keys): self._failures[_compute_digest(migration.plan.changes)]}

        def test_subset(subset: frozenset[str], undecided_count: int) -> bool:
            # The cycle collector is paused while planning, and each earlier plan is garbage by now.
            gc.collect(0)
            failures_by_subset[subset] = self._run_trial(plan_subset(migration, subset, database).plan, undecided_count)
            return failures_by_subset[subset] is None

        passing_keys = find_passing_names(keys, test_subset)
        failures = {key: failure for key in keys if (failure := failures_by_subset.get(passing_keys | {key}))}
        result = plan_subset(migration, passing_keys, database)
        holds = sorted([*result.plan.holds, *_iter_holds(migration.plan, failures)], key=Hold.get_sort_key)
        return result._replace(plan=result.plan._replace(holds=holds))

    def _run_trial(self, plan: Plan, undecided_count: int) -> _Failure | None:
        """Return the result of the commands on the tree of `plan`, and restore the original tree."""
        digest = _compute_digest(plan.changes)
        if digest not in self._failures:
            try:
                with self._writer.begin(plan.changes, self._formatters):
                    self._run_commands(plan, undecided_count)
                    raise TransactionRejectedError
            except TransactionRejectedError as rejection:
                self._check_rollback(rejection.report)
        return self._failures[digest]

    def _run_commands(self, plan: Plan, undecided_count: int) -> _Failure | None:
        """Run the commands on the working tree, which has the changes of `plan`, and return the first failure."""
        if self._on_run:
            self._on_run(VerificationRun(len(self._failures) + 1, len(collect_applied_keys(plan)), undecided_count))
        # Whatever writes these files next, even after SIGKILL, then invalidates what the commands cache.
        wait_for_later_second(self._root, [*self._restored_paths, *_iter_paths(plan.changes)])
        try:
            results = (self._run_command(command, command_line) for command, command_line in self._command_lines)
            failure = self._failures[_compute_digest(plan.changes)] = next(filter(None, results), None)
        finally:
            wait_for_clock_tick()
        return failure

    def _run_command(self, command: str, command_line: Sequence[str]) -> _Failure | None:
        try:
            exit_code, output = run_process(command_line, self._root)
        except OSError as error:
            # A rename may have moved the program, so this is an error only on the original tree.
            return _Failure(command, None, error.strerror or str(error))
        finally:
            resume_interrupts()
        return _Failure(command, exit_code, _truncate_output(output)) if exit_code else None

    def _check_rollback(self, report: RecoveryReport) -> None:
        """Record the result of a rollback. Raise if it could not restore the original tree."""
        self._restored_paths = report.restored_paths
        self._recovery.replaced_files = report.replaced_files | self._recovery.replaced_files
        if report.kept_files:
            raise RollbackError(
                "--verify stopped, because a file of the migration was edited while the command ran. "
                "That file still has the new names; all other files are restored.",
                RecoveryReport(kept_files=report.kept_files),
            )
        resume_interrupts()


def _iter_paths(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        yield from {change.path, change.new_path} - {""}


def _compute_digest(changes: Sequence[Change]) -> bytes:
    digest = sha256()
    for change in changes:
        digest.update(ascii((change.path, change.new_path, sha256(change.after).digest())).encode())
    return digest.digest()


def _format_original_failure(failure: _Failure) -> str:
    if failure.exit_code is None:
        return f"--verify: cannot run `{failure.command}`: {failure.output}. {NOTHING_CHANGED}"
    summary = f"--verify `{failure.command}` exited with {failure.exit_code} on the original tree. {NOTHING_CHANGED}"
    return f"{summary}\n{_quote_output(failure.output)}"


def _truncate_output(output: str) -> str:
    lines = [line for line in output.split("\n") if _TRACEBACK_HEADER not in line]
    return "\n".join(lines[-MAX_OUTPUT_LINES:])


def _quote_output(output: str) -> str:
    return textwrap.indent(output or "(no output)", "| ", lambda _: True)


def _iter_holds(plan: Plan, failures: dict[str, _Failure]) -> Iterator[Hold]:
    """Yield a hold for each rename key in `failures`, at its first occurrences in `plan`."""
    locations_by_key: dict[str, dict[Location, None]] = defaultdict(dict)
    word_keys = set()
    for source, occurrences in plan.applied_occurrences:
        for occurrence in occurrences:
            key = get_rename_key(occurrence)
            if key in failures and len(locations_by_key[key]) < MAX_LOCATIONS_PER_HOLD:
                locations_by_key[key][Location.from_offset(source, occurrence.start)] = None
                if occurrence.rule.spec.renames_each_variant:
                    word_keys.add(key)
    for key, failure in failures.items():
        remediations = [KeepText(key)] if key in word_keys else []
        yield Hold(key, _create_failure_conflict(failure, remediations), tuple(locations_by_key[key]))


def _create_failure_conflict(failure: _Failure, remediations: Collection[KeepText]) -> Conflict:
    command, exit_code, output = failure
    if exit_code is None:
        return create_conflict(VerificationConflict.COMMAND_NOT_STARTED, *remediations, command=command, output=output)
    kind = VerificationConflict.COMMAND_FAILED
    return create_conflict(kind, *remediations, command=command, exit_code=str(exit_code), output=_quote_output(output))
