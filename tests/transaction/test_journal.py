"""The journal detects corruption, stays small, and names the cause when it cannot be opened."""

import os

import pytest

import codemods
from codemods.changes.plan import Change
from codemods.transaction.journal import MAX_TRANSACTIONS
from codemods.transaction.writer import open_writer
from codemods.workspace.working_tree import WorkingTree
from tests.support.harness import read_tree, run_checked

RULES = {"codemods.toml": '[words]\nmkldnn = "onednn"\n'}
JOURNAL_PATH = ".git/codemods/journal.sqlite"
MEGABYTE = 1_000_000


def get_journal_size(root):
    return sum(path.stat().st_size for path in (root / JOURNAL_PATH).parent.iterdir())


@pytest.mark.parametrize(
    ("stored", "corrupted"),
    [(b"use_mkldnn = 1", b"use_mkldnn = 7"), (b'"b.py"', b'"c.py"'), (b"done", b"d\xffne"), (b"SQLite", b"sqlite")],
    ids=["content", "path", "state", "header"],
)
def test_undo_writes_nothing_from_a_corrupt_journal(repo, stored, corrupted):
    root = repo(RULES | {"a.py": "print(use_mkldnn)\n", "b.py": "use_mkldnn = 1\n"})
    codemods.apply(root)
    after = read_tree(root)
    journal_path = root / JOURNAL_PATH
    journal_path.write_bytes(journal_path.read_bytes().replace(stored, corrupted))
    with pytest.raises(codemods.CodemodsError, match="journal is corrupt"):
        codemods.undo(root)
    assert read_tree(root) == after


def test_journal_shrinks_when_a_run_is_undone_or_evicted(repo):
    root = repo({"large.txt": "old_name\n" + "x" * 3 * MEGABYTE, "a.py": "name0 = 1\n"})
    large_rule = codemods.rule("names", "old_name", "new_name")
    codemods.apply(root, large_rule)
    assert get_journal_size(root) > 3 * MEGABYTE
    codemods.undo(root)
    assert get_journal_size(root) < MEGABYTE
    codemods.apply(root, large_rule)
    for index in range(MAX_TRANSACTIONS):
        codemods.apply(root, codemods.rule("names", f"name{index}", f"name{index + 1}"))
    assert get_journal_size(root) < MEGABYTE


def test_file_that_only_moves_is_renamed_not_copied(repo):
    root = repo({"a.txt": "a\n"})
    with open(root / "old.bin", "wb") as file:
        file.truncate(20 * MEGABYTE)
    inode = (root / "old.bin").stat().st_ino
    with open_writer(WorkingTree(root)) as writer:
        writer.write([Change("old.bin", "new.bin", b"", ())])
    assert (root / "new.bin").stat().st_ino == inode
    assert get_journal_size(root) < MEGABYTE
    codemods.undo(root)
    assert (root / "old.bin").stat().st_ino == inode


def test_full_disk_while_journaling_changes_nothing(repo):
    root = repo(RULES | {"a.py": "use_mkldnn = 1\n" * 100_000})
    before = read_tree(root)
    assert b"journal" in run_checked("ulimit -f 600; codemods apply", root, 2).stderr
    assert read_tree(root) == before
    run_checked("codemods apply; codemods undo", root)


def test_nothing_is_created_in_a_repository_that_git_refuses(repo):
    root = repo(RULES | {"a.py": "use_mkldnn = 1\n"})
    result = run_checked("GIT_CONFIG_NOSYSTEM=1 GIT_TEST_ASSUME_DIFFERENT_OWNER=1 codemods apply", root, 2)
    assert b"safe.directory" in result.stderr
    assert not (root / JOURNAL_PATH).parent.exists()


def test_journal_of_another_user_is_reported(repo, monkeypatch):
    root = repo(RULES | {"a.py": "use_mkldnn = 1\n"})
    codemods.apply(root)
    other_user_id = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other_user_id)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(codemods.CodemodsError, match="belongs to another user"):
        codemods.undo(root)
