"""The edits that fix each finding, in lines and columns. A held name has none."""

from typing import NamedTuple

from codemods.base.text import LineIndex
from codemods.changes.occurrences import FileResult, deduplicate_edits
from codemods.changes.plan import Plan

Position = tuple[int, int]
"""Line and column, from 1, in characters."""


class Replacement(NamedTuple):
    """A text edit between two positions."""

    start: Position
    end: Position
    text: str


Fixes = dict[tuple[str, int, int], list[Replacement]]
"""By the path, line and column of the finding."""


def build_fixes(plan: Plan) -> Fixes:
    """Return the replacements for each occurrence in file content that `plan` renames, shared edits included."""
    fixes: Fixes = {}
    for result in plan.applied_occurrences:
        if result.source.is_path:
            continue
        positions = _compute_positions(result)
        for occurrence in result.occurrences:
            fixes[result.source.path, *positions[occurrence.start]] = [
                Replacement(positions[edit.start], positions[edit.end], edit.replacement.decode(errors="replace"))
                for edit in sorted(deduplicate_edits([occurrence]))
            ]
    return fixes


def _compute_positions(result: FileResult) -> dict[int, Position]:
    """Return the position of the start of each occurrence, and of both ends of each edit, by offset."""
    offsets = {occurrence.start for occurrence in result.occurrences}
    for edit in deduplicate_edits(result.occurrences):
        offsets.update((edit.start, edit.end))
    line_index = LineIndex(result.source.lf_content)
    return {offset: line_index.get_position(offset) for offset in sorted(offsets)}
