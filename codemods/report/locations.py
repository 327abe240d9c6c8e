"""Lists of source lines: those of a hold, and the mentions to review."""

from collections.abc import Iterable, Iterator, Sequence

from codemods.base.escaping import escape_control_characters
from codemods.changes.occurrences import Location, SkippedOccurrence
from codemods.report.lists import format_truncated_list
from codemods.report.style import Theme, format_count

MAX_MENTIONED_NAMES = 10


def format_locations(locations: Sequence[Location], limit: int | None = None) -> Iterator[str]:
    """Yield the first `limit` of `locations`, or all, each with its source line; then the number of the others."""
    for location in locations[:limit]:
        yield "  " + escape_control_characters(f"{location}: {location.text}" if location.text else str(location))
    if limit is not None and len(locations) > limit:
        yield f"  and {len(locations) - limit:,} more: `codemods scan` lists all of them"


def group_mentions(occurrences: Iterable[SkippedOccurrence]) -> dict[str, list[Location]]:
    """Return the sorted, distinct lines of the mentions among `occurrences`, by old name."""
    locations_by_name: dict[str, set[Location]] = {}
    for occurrence in occurrences:
        if occurrence.location:
            locations_by_name.setdefault(occurrence.name, set()).add(occurrence.location)
    return {name: sorted(locations_by_name[name]) for name in sorted(locations_by_name)}


def format_mention_summary(occurrences: Iterable[SkippedOccurrence], theme: Theme) -> Iterator[str]:
    """Yield a heading and one line for each of the first names that `occurrences` mention, or nothing."""
    mentions = list(group_mentions(occurrences).items())
    if mentions:
        heading = theme.warning("Review")
        yield f"{heading} these mentions in text, which are not changed. `codemods scan` shows each line."
    for name, locations in mentions[:MAX_MENTIONED_NAMES]:
        yield f"  {escape_control_characters(name)}: {format_truncated_list(map(str, locations))}"
    if len(mentions) > MAX_MENTIONED_NAMES:
        yield f"  and {format_count(len(mentions) - MAX_MENTIONED_NAMES, 'more name')}"


def format_all_mentions(occurrences: Iterable[SkippedOccurrence], theme: Theme) -> Iterator[str]:
    """Yield every mention among `occurrences` with its source line, under a heading for each name."""
    for name, locations in group_mentions(occurrences).items():
        yield f"{theme.warning('Review')} these mentions of {escape_control_characters(name)}, which are not changed:"
        yield from format_locations(locations)
        yield ""
