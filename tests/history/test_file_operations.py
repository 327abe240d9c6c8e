"""Deletions and empty files in the transaction, in `undo`, in a commit and in a rebase."""

import pytest

import codemods
from codemods.changes.plan import Change, Plan
from codemods.history import rewriter
from codemods.history.commit import commit_plan
from codemods.rules.model import RuleSet
from codemods.transaction.writer import open_writer
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree
from tests.support.harness import read_tree, run_checked

FILES = {"a": "A\n", "b": "B\n", "d/c": "C\n", "empty": ""}
DELETE_A = Change.delete_file("a", b"A\n")
DELETE_C = Change.delete_file("d/c", b"C\n")
CASES = {
    "deletion": ([DELETE_C, Change.delete_file("empty", b"")], {"a": b"A\n", "b": b"B\n"}),
    "empty-file": ([DELETE_A, DELETE_C, Change.create_file("p/new", b"")], {"b": b"B\n", "empty": b"", "p/new": b""}),
    "move-to-deleted-file": ([DELETE_A, DELETE_C, Change("b", "a", b"", ())], {"a": b"B\n", "empty": b""}),
    "move-to-deleted-directory": ([DELETE_C, Change("b", "d", b"", ())], {"a": b"A\n", "d": b"B\n", "empty": b""}),
    "directory-at-deleted-file": (
        [DELETE_A, DELETE_C, Change.create_file("a/x", b"")],
        {"a/x": b"", "b": b"B\n", "empty": b""},
    ),
}


def read_contents(root):
    return {path: content for path, (_, content) in read_tree(root).items() if path != ".git-blame-ignore-revs"}


@pytest.mark.parametrize(("changes", "expected"), CASES.values(), ids=CASES)
def test_changes_are_written_and_undone(repo, changes, expected):
    root = repo(FILES)
    before = read_tree(root)
    with open_writer(WorkingTree(root)) as writer:
        writer.write(changes)
    assert read_contents(root) == expected
    codemods.undo(root)
    assert read_tree(root) == before


@pytest.mark.parametrize(("changes", "expected"), CASES.values(), ids=CASES)
def test_changes_are_committed(repo, changes, expected):
    root = repo(FILES | {"z": "old\n"})
    rules = [codemods.rule("names", "old", "new")]
    plan = codemods.preview(root, rules)
    rule_set = RuleSet((plan.applied_occurrences[0].occurrences[0].rule,))
    with open_writer(WorkingTree(root)) as writer:
        commit_plan(writer, rule_set, PathFilter(), plan._replace(changes=[*changes, *plan.changes]))
    assert read_contents(root) == expected | {"z": b"new\n"}
    assert run_checked("git status --porcelain", root).stdout == b""


def test_undo_keeps_a_file_that_the_user_recreated(repo):
    root = repo(FILES)
    with open_writer(WorkingTree(root)) as writer:
        writer.write([DELETE_A])
    (root / "a").write_text("later work\n")
    with pytest.raises(codemods.CodemodsError, match="edited since"):
        codemods.undo(root)
    assert (root / "a").read_text() == "later work\n"


def test_rebase_deletes_and_creates_files(repo, monkeypatch):
    root = repo({"codemods.toml": '[names]\nold = "new"\n', "z": "old\n"})
    run_checked("git switch -qc topic; echo A > a; echo old > y; git add -A; git commit -qm Topic", root)
    run_checked("git switch -q main; codemods apply; git commit -qam Migrate; git switch -q topic", root)
    build_plan = rewriter.build_plan

    def build_extended_plan(rules, tree, path_filter):
        if "a" not in tree.paths:
            return Plan()
        plan = build_plan(rules, tree, path_filter)
        return plan._replace(changes=[*plan.changes, DELETE_A, Change.create_file("marker", b"")])

    monkeypatch.setattr(rewriter, "build_plan", build_extended_plan)
    codemods.rebase("main", root)
    contents = read_contents(root)
    assert (contents.get("a"), contents["marker"], contents["y"]) == (None, b"", b"new\n")
