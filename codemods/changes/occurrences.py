"""The occurrences of old names that refactorings report."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM
from codemods.changes.conflicts import Conflict
from codemods.changes.skip_reasons import SkipReason
from codemods.rules.model import Rule
from codemods.syntax.source_file import SourceFile

_MAX_SHOWN_LINE_BYTES = 200


class EditGroup:
    """Edits that several occurrences of one file require, such as an import rewrite. Compared by identity."""

    def __init__(self, edits: Iterable[TextEdit]) -> None:
        self.edits = tuple(edits)


class Occurrence(NamedTuple):
    """One occurrence of an old name, with the edits that replace it."""

    start: int
    end: int
    rule: Rule
    old: str
    new: str | None
    """None for a ban."""
    edits: tuple[TextEdit, ...] = ()
    conflict: Conflict | None = None
    skip_reason: SkipReason | None = None
    needs_review: bool = False
    """Whether the surrounding text may be wrong after the edit."""
    shared_edits: EditGroup | None = None
    is_identifier_rename: bool = False
    """Whether the edits only replace identifiers, and are correct whether or not any other rule is applied."""


class FileResult(NamedTuple):
    """The occurrences in one file's content, or in its path, sorted by offset."""

    source: SourceFile
    occurrences: list[Occurrence]


class Location(NamedTuple):
    path: str
    line: int = 0
    """0 for the path itself."""
    text: str = ""
    """The source line, without its indentation. A long line is truncated."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @classmethod
    def from_offset(cls, source: SourceFile, offset: int) -> "Location":
        """Return the location of the byte at `offset` in `source`."""
        if source.is_path:
            return cls(source.path)
        line_start, line_end = source.get_line_range(offset)
        shown_end = min(line_end, line_start + _MAX_SHOWN_LINE_BYTES)
        text = source.content[line_start:shown_end].removeprefix(BOM).decode(errors="replace").strip()
        return cls(source.path, source.get_line_number(offset), f"{text}..." if shown_end < line_end else text)


class SkippedOccurrence(NamedTuple):
    reason: SkipReason
    name: str
    path: str
    location: Location | None = None
    """The line of a mention, which is listed for review."""


def get_rename_key(occurrence: Occurrence) -> str:
    """Return the name under which `occurrence` is applied or held together with others."""
    return occurrence.rule.get_rename_key(occurrence.old)


def filter_results(
    results: Iterable[FileResult], predicate: Callable[[SourceFile, Occurrence], bool]
) -> list[FileResult]:
    """Return `results` with only the occurrences that satisfy `predicate`, and without the files that have none."""
    filtered_results = []
    for result in results:
        source, occurrences = result
        if remaining := [occurrence for occurrence in occurrences if predicate(source, occurrence)]:
            filtered_results.append(result if len(remaining) == len(occurrences) else FileResult(source, remaining))
    return filtered_results


def deduplicate_edits(occurrences: Iterable[Occurrence]) -> Iterable[TextEdit]:
    """Return the distinct edits of `occurrences`, shared ones included. Each edit group is read once."""
    edits: dict[TextEdit, None] = {}
    visited_groups = set()
    for occurrence in occurrences:
        for edit in occurrence.edits:
            edits[edit] = None
        if occurrence.shared_edits and occurrence.shared_edits not in visited_groups:
            visited_groups.add(occurrence.shared_edits)
            edits.update(dict.fromkeys(occurrence.shared_edits.edits))
    return edits
