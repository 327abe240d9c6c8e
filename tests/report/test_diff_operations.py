"""`git apply` accepts the diff of each file operation, and produces the planned tree."""

import pytest

from codemods.base.edits import TextEdit
from codemods.changes.plan import Change
from codemods.report.diff import render_diff
from tests.support.harness import read_tree, run_checked

REPLACE_OLD = (TextEdit(0, 3, b"new"),)
CASES = {
    "edit": ({"a": "old\n"}, Change("a", "a", b"old\n", REPLACE_OLD), {"a": "new\n"}),
    "edit-to-empty": ({"a": "old\n"}, Change("a", "a", b"old\n", (TextEdit(0, 4, b""),)), {"a": ""}),
    "move": ({"a": "old\n"}, Change("a", "d/b", b"", ()), {"d/b": "old\n"}),
    "move-and-edit": ({"a": "old\n"}, Change("a", "b", b"old\n", REPLACE_OLD), {"b": "new\n"}),
    "create": ({}, Change.create_file("a", b"x\ny\n"), {"a": "x\ny\n"}),
    "create-without-final-newline": ({}, Change.create_file("a", b"x"), {"a": "x"}),
    "create-empty": ({}, Change.create_file("d/__init__.py", b""), {"d/__init__.py": ""}),
    "create-empty-with-space-in-path": ({}, Change.create_file("a b", b""), {"a b": ""}),
    "create-empty-with-quoted-path": ({}, Change.create_file("é", b""), {"é": ""}),
    "delete": ({"a": "x\ny\n"}, Change.delete_file("a", b"x\ny\n"), {}),
    "delete-without-final-newline": ({"a": "x\ny"}, Change.delete_file("a", b"x\ny"), {}),
    "delete-empty": ({"a": ""}, Change.delete_file("a", b""), {}),
    "delete-with-space-in-path": ({"a b": "x\n"}, Change.delete_file("a b", b"x\n"), {}),
}


@pytest.mark.parametrize(("files", "change", "expected_files"), CASES.values(), ids=CASES)
def test_git_applies_the_diff(repo, files, change, expected_files):
    # A second change verifies that git detects the end of a patch without hunks.
    root = repo({**files, "z": "old\n"})
    run_checked("git apply", root, stdin=render_diff([change, Change("z", "z", b"old\n", REPLACE_OLD)]))
    expected_files = {**expected_files, "z": "new\n"}
    assert read_tree(root) == {path: ("file", text.encode()) for path, text in expected_files.items()}


def test_git_applies_the_deletion_of_a_symbolic_link(repo):
    root = repo({"a": "x\n"})
    (root / "link").symlink_to("a")
    run_checked("git apply", root, stdin=render_diff([Change.delete_file("link", b"a")._replace(is_link=True)]))
    assert read_tree(root) == {"a": ("file", b"x\n")}
