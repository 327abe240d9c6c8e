"""Holds the renames that may affect a file which a partial clone has not fetched."""

from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, get_rename_key
from codemods.checks.context import CheckContext


def check_unsearched_files(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold every rename whose rule covers a file that could not be searched."""
    if not context.unsearched_paths:
        return
    rules_by_key = {
        get_rename_key(occurrence): occurrence.rule
        for _, occurrences in context.active_results
        for occurrence in occurrences
        if occurrence.new
    }
    for key, rule in rules_by_key.items():
        if path := next(filter(rule.matches_path, context.unsearched_paths), None):
            conflicts.hold_rename(key, create_conflict(CheckConflict.UNSEARCHED_FILE), [Location(path)])
