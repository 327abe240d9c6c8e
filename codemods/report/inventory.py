"""An inventory as text and as JSON. The JSON field names are released: see docs/commands.md."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from codemods.base.escaping import escape_control_characters, escape_lines
from codemods.changes.occurrences import Location
from codemods.changes.plan import Hold
from codemods.planner.inventory import Inventory, NameStatistics
from codemods.report.conflicts.formatting import format_fixes, format_reason
from codemods.report.holds import format_holds
from codemods.report.locations import format_all_mentions, group_mentions
from codemods.report.style import Theme, format_count
from codemods.rules.serializer import format_toml_value

MAX_COLUMN_WIDTH = 48


def render_text(inventory: Inventory, theme: Theme) -> str:
    """Return the table of names, the holds, the partial-word matches and the candidates for `keep`."""
    lines = [theme.heading(format_totals(inventory)), *_format_table(inventory.names, theme), ""]
    lines += format_holds(inventory.plan.holds, theme, is_complete=True)
    lines += format_all_mentions(inventory.plan.skipped_occurrences, theme)
    if inventory.partial_word_matches:
        lines.append(f"{theme.warning('Partial-word matches')} have no word boundary, and are not changed:")
        for name, count in inventory.partial_word_matches.most_common():
            lines.append(f"{count:>7,}  {escape_control_characters(name)}")
        lines.append("")
    if inventory.keep_candidates:
        heading = theme.warning("These names may be external or persisted in data.")
        lines.append(f"{heading} Paste those that must not change into the rule file:")
        lines += escape_lines(format_keep_candidates(inventory)), ""
    return "\n".join(lines)


def render_json(inventory: Inventory, theme: Theme) -> str:
    """Return `inventory` as one line of JSON."""
    return json.dumps(build_json_document(inventory)) + "\n"


def build_json_document(inventory: Inventory) -> dict[str, object]:
    """Return the object that `render_json` serializes."""
    return {
        "spellings": [_build_name_object(name) for name in inventory.names],
        "held": [_build_hold_object(hold) for hold in inventory.plan.holds],
        "mentions": {
            name: list(map(_build_location_object, locations))
            for name, locations in group_mentions(inventory.plan.skipped_occurrences).items()
        },
        "near_misses": dict(inventory.partial_word_matches.most_common()),
        "keep": {name.old: name.keep_reason for name in inventory.keep_candidates},
    }


def format_keep_candidates(inventory: Inventory) -> str:
    """Return a `keep` setting that lists each candidate, with its reason as a comment."""
    entries = (f"  {format_toml_value(name.old)},  # {name.keep_reason}" for name in inventory.keep_candidates)
    return "\n".join(["keep = [", *entries, "]"])


def format_totals(inventory: Inventory) -> str:
    """Return the numbers of names, occurrences and files in `inventory`."""
    names = format_count(len(inventory.names), "name")
    occurrences = format_count(sum(name.total for name in inventory.names), "occurrence")
    files = format_count(len({path for name in inventory.names for path in name.files}), "file")
    return f"{names}, {occurrences} in {files}"


def _format_table(names: Sequence[NameStatistics], theme: Theme) -> Iterator[str]:
    old_cells = _pad_column([name.old for name in names])
    new_cells = _pad_column([name.new or "(banned)" for name in names])
    for name, old_cell, new_cell in zip(names, old_cells, new_cells, strict=True):
        counts = theme.secondary(f"{_format_counts(name.languages)}; {_format_counts(name.contexts)}")
        row = f"{name.total:>7,}  {theme.old(old_cell)} -> {theme.new(new_cell)}  {counts}"
        yield f"{row}  {theme.warning('held')}" if name.is_held else row


def _pad_column(values: Sequence[str]) -> list[str]:
    cells = [escape_control_characters(value) for value in values]
    width = min(MAX_COLUMN_WIDTH, max(map(len, cells), default=0))
    return [cell.ljust(width) for cell in cells]


def _format_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{label} {count:,}" for label, count in counts.most_common())


def _build_name_object(name: NameStatistics) -> dict[str, object]:
    return {
        "old": name.old,
        "new": name.new,
        "rule": name.rule,
        "count": name.total,
        "languages": name.languages,
        "places": name.contexts,
        "files": name.files,
        "held": name.is_held,
    }


def _build_hold_object(hold: Hold) -> dict[str, object]:
    return {
        "name": hold.name,
        "reason": format_reason(hold.conflict),
        "places": [str(location) for location in hold.locations],
        "locations": list(map(_build_location_object, hold.locations)),
        "cure": format_fixes(hold.conflict),
    }


def _build_location_object(location: Location) -> dict[str, object]:
    return {"path": location.path, "line": location.line, "text": location.text}
