"""The record of the files that `apply --whole-names` moved. See `hook_moves`."""

import json
import os
import stat
from contextlib import suppress

from codemods.transaction.journal import get_journal_directory
from codemods.workspace.working_tree import WorkingTree


def read_move_record(working_tree: WorkingTree) -> dict[str, str]:
    """Return the source of each tracked target. Without a valid record, no file is deleted."""
    if working_tree.has_git:
        with suppress(OSError, ValueError), open(_get_record_path(working_tree), encoding="utf-8") as file:
            return dict(json.load(file))
    return {}


def write_move_record(working_tree: WorkingTree, source_by_target: dict[str, str]) -> None:
    """Replace the record with `source_by_target`."""
    with open(_get_record_path(working_tree), "w", encoding="utf-8") as file:
        json.dump(source_by_target, file)


def is_reverted_move(working_tree: WorkingTree, target: str, source: str) -> bool:
    """Return whether `target` is an empty file and `source` exists, as after `git checkout -- .`."""
    try:
        status = os.lstat(os.path.join(working_tree.root, target))
    except OSError:
        return False
    is_empty_file = stat.S_ISREG(status.st_mode) and status.st_size == 0
    return is_empty_file and os.path.lexists(os.path.join(working_tree.root, source))


def _get_record_path(working_tree: WorkingTree) -> str:
    return os.path.join(get_journal_directory(working_tree), "hook-moves.json")
