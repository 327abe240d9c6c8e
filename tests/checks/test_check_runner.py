"""Two groups of checks give the same holds in one process and in two."""

import os
from types import SimpleNamespace

import pytest

from codemods import rule
from codemods.base import parallel
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult, Occurrence
from codemods.planner.check_runner import MIN_PARALLEL_RESULTS, run_check_groups
from codemods.syntax.source_file import SourceFile

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="Workers need os.fork.")

CONFLICT = create_conflict(CheckConflict.UNSEARCHED_FILE)
MAX_RUN_COUNT = 2


@pytest.mark.parametrize("worker_count", [1, 2])
@pytest.mark.parametrize(
    ("first_names", "expected_keys"),
    [([], {"initial", "after_initial"}), (["first"], {"initial", "first", "after_first_initial"})],
    ids=["first_group_adds_no_hold", "first_group_adds_a_hold"],
)
def test_second_group_depends_on_the_holds_of_the_first(monkeypatch, worker_count, first_names, expected_keys):
    monkeypatch.setattr(parallel, "_count_workers", lambda: worker_count)
    read_fd, write_fd = os.pipe()

    def check_first(_, conflicts):
        os.write(write_fd, b"1" * MAX_RUN_COUNT)
        for name in first_names:
            conflicts.hold_rename(name, CONFLICT, [])

    def check_second(_, conflicts):
        if worker_count > 1:
            # This blocks until the other process has taken the first group.
            os.read(read_fd, 1)
        conflicts.hold_rename("_".join(["after", *sorted(conflicts.held_keys)]), CONFLICT, [])

    occurrence = Occurrence(0, 7, rule("names", "initial", "fresh"), "initial", "fresh", conflict=CONFLICT)
    result = FileResult(SourceFile("a.txt", b"initial\n"), [occurrence])
    context = SimpleNamespace(active_results=[result] * MIN_PARALLEL_RESULTS)
    try:
        conflicts = run_check_groups([check_first], [check_second], context)
    finally:
        os.close(read_fd)
        os.close(write_fd)
    assert conflicts.held_keys == expected_keys
