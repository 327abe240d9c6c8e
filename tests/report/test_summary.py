"""The summary of a plan."""

import pytest

from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, SkippedOccurrence
from codemods.changes.plan import Change, Hold, Plan
from codemods.changes.remediations import KeepText
from codemods.changes.skip_reasons import SkipReason
from codemods.report.holds import format_holds
from codemods.report.skips import format_skipped_occurrences
from codemods.report.summary import render_summary


def test_hold_lists_locations_and_indents_toml():
    conflict = create_conflict(GeneralConflict.NAME_COLLISION, KeepText("old"), new_name="new")
    assert list(format_holds([Hold("old", conflict, (Location("a.py", 2),))])) == [
        "Held old: the new name `new` already exists.",
        "  a.py:2",
        "  To keep the name:",
        '    keep = ["old"]',
        "",
    ]


@pytest.mark.parametrize("reason", SkipReason, ids=lambda reason: reason.name)
def test_each_skip_reason_has_a_message(reason):
    assert next(format_skipped_occurrences([SkippedOccurrence(reason, "old", "a.py")])).startswith("Skipped: 1 ")


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        pytest.param(SkipReason.URL, "in a URL: a, b, c and 1 more.", id="truncated-paths"),
        pytest.param(SkipReason.BINARY_CONTENT, "in a binary file: a, b, c, d.", id="all-binary-paths"),
        pytest.param(SkipReason.PARTIAL_WORD, "partial-word matches, with no word boundary: libold.", id="names"),
    ],
)
def test_skip_reason_selects_the_listed_items(reason, expected):
    occurrences = [SkippedOccurrence(reason, "libold", path) for path in "abcd"]
    assert next(format_skipped_occurrences(occurrences)) == f"Skipped: 4 {expected}"


def test_created_and_deleted_files_are_not_counted_as_moves():
    changes = [Change.create_file("a", b"x"), Change.delete_file("b", b"x"), Change("c", "d", b"", ())]
    assert " in 2 files, 1 move;" in render_summary(Plan(changes), is_applied=False)
