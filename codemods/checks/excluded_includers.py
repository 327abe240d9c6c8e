"""Holds the move of a header that an excluded file includes."""

from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.changes.skip_reasons import SkipReason
from codemods.checks.context import CheckContext
from codemods.syntax.cpp.directives import find_include_at
from codemods.syntax.path_references import parse_path_reference


def check_excluded_includers(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each rename that moves a header whose `#include` is in a file that the rule may not edit."""
    for source, occurrences in context.all_results:
        for occurrence in occurrences:
            is_excluded_name = (
                occurrence.skip_reason is SkipReason.EXCLUDED and occurrence.rule.spec.replaces_identifier
            )
            if not is_excluded_name or not find_include_at(source, occurrence.start):
                continue
            reference = parse_path_reference(source, occurrence)
            if reference and context.file_references.find_moved_targets(reference):
                conflict = create_conflict(CheckConflict.EXCLUDED_INCLUDER, KeepText(occurrence.old))
                location = Location.from_offset(source, occurrence.start)
                conflicts.hold_rename(get_rename_key(occurrence), conflict, [location])
