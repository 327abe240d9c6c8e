"""Deferred imports: `apply` and `undo` load GitPython only if they must read or write the index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from codemods.workspace.working_tree import WorkingTree

if TYPE_CHECKING:
    from codemods.history.hook_moves import MoveTargetTracker


def recover_serialized_commit(working_tree: WorkingTree, payload: bytes) -> bool:
    """Return the result of `recover_commit` for the commit record in `payload`."""
    from codemods.git.repository import GitRepository
    from codemods.history.commit_record import parse_record, recover_commit

    return recover_commit(GitRepository(working_tree), parse_record(payload))


def create_move_tracker(working_tree: WorkingTree) -> MoveTargetTracker:
    """Return the `MoveTargetTracker` of `working_tree`, which must be a git repository."""
    from codemods.history.hook_moves import MoveTargetTracker

    return MoveTargetTracker(working_tree)
