"""Write a plan to the working tree, and undo it, keeping the index consistent."""

from collections.abc import Sequence
from functools import partial

from codemods.base.errors import CodemodsError
from codemods.changes.plan import FileOperation, Plan
from codemods.changes.recovery import RecoveryReport
from codemods.history.move_record import is_reverted_move, read_move_record
from codemods.history.registry import create_move_tracker, recover_serialized_commit
from codemods.transaction.writer import Writer, open_writer
from codemods.workspace.working_tree import WorkingTree


def recover_working_tree(writer: Writer) -> RecoveryReport:
    """Roll back an interrupted run, clean up after one that pre-commit reverted, and return the rollback's report."""
    report = writer.recover(partial(recover_serialized_commit, writer.working_tree))
    _remove_reverted_targets(writer.working_tree)
    return report


def apply_plan(writer: Writer, plan: Plan, formatters: Sequence[str], *, track_moves: bool) -> None:
    """Write and format `plan`. With `track_moves`, the target of each move is added to the index as intent-to-add."""
    writer.write(plan.changes, formatters)
    moves = {change.new_path: change.path for change in plan.changes if change.operation is FileOperation.MOVE}
    if track_moves and moves and writer.working_tree.has_git:
        create_move_tracker(writer.working_tree).track_targets(moves)


def undo_last_run(working_tree: WorkingTree) -> RecoveryReport:
    """Roll back the last `apply`, and return what was restored and kept."""
    with open_writer(working_tree) as writer:
        removed_paths = _remove_reverted_targets(working_tree)
        try:
            report = writer.undo(partial(recover_serialized_commit, working_tree))
        except CodemodsError:
            # pre-commit has already reverted the run, and has reapplied the unstaged edits that `undo` rejects.
            if not removed_paths:
                raise
            report = RecoveryReport()
        if tracked_targets := read_move_record(working_tree).keys() & report.restored_paths:
            create_move_tracker(working_tree).untrack_targets(tracked_targets)
    report.restored_paths = sorted({*report.restored_paths, *removed_paths})
    return report


def _remove_reverted_targets(working_tree: WorkingTree) -> list[str]:
    """Delete the empty move targets that pre-commit left beside their restored sources, and return their paths."""
    moves = read_move_record(working_tree).items()
    candidates = [target for target, source in moves if is_reverted_move(working_tree, target, source)]
    return create_move_tracker(working_tree).remove_targets(candidates) if candidates else []
