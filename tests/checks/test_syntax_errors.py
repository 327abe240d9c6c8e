"""Edits that would corrupt a file, in any encoding."""

import pytest

from codemods import preview, rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from tests.support.memory import build_test_plan

UNBALANCING_RULE = rule("text", "old", 'a"b')


@pytest.mark.parametrize("path", ["a.py", "a.json"])
def test_corrupted_utf16_file_is_held(repo, path):
    root = repo(
        {
            ".gitattributes": f"{path} working-tree-encoding=UTF-16\n",
            path: {"text": '["é old"]\n', "encoding": "utf-16"},
        }
    )
    assert [hold.conflict.kind for hold in preview(root, UNBALANCING_RULE).holds] == [CheckConflict.SYNTAX_ERROR]


@pytest.mark.parametrize("path", ["a.py", "a.json"])
def test_file_that_was_already_invalid_is_edited(path):
    plan = build_test_plan({path: '["old"\n'}, UNBALANCING_RULE)
    assert (list(plan.holds), [change.after for change in plan.changes]) == ([], [b'["a"b"\n'])
