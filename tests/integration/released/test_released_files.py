"""The files in this directory were written or read by the released version, commit 9a308ab. Do not regenerate them.

Each journal records `apply` of rules.toml to ORIGINAL_FILES:

- done: the run completed.
- unfinished: it was killed before it deleted the sources of its moves.
- formatting: it was killed after a formatter had appended to b.py.
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import codemods
from codemods import api
from tests.support.harness import read_tree, write_tree

FIXTURES = Path(__file__).parent
RULES = {"codemods.toml": (FIXTURES / "rules.toml").read_text()}
ORIGINAL_FILES = {
    "mkldnn/a.py": "use_mkldnn = 1\n",
    "mkldnn/data.txt": "data\n",
    "b.py": "print(use_mkldnn, old_name)\n",
}
MIGRATED_FILES = {
    "onednn/a.py": "use_onednn = 1\n",
    "onednn/data.txt": "data\n",
    "b.py": "print(use_onednn, new_name)\n",
}


def install_journal(root, state):
    path = root / ".git/codemods/journal.sqlite"
    path.parent.mkdir()
    path.write_bytes(gzip.decompress((FIXTURES / f"journal-{state}.sqlite.gz").read_bytes()))
    return path


def read_files(root):
    return {path: content.decode() for path, (_, content) in read_tree(root).items()}


def test_rule_file_gives_the_same_result(repo):
    root = repo(RULES | ORIGINAL_FILES)
    codemods.apply(root)
    assert read_files(root) == RULES | MIGRATED_FILES


def test_baseline_suppresses_the_same_findings(repo):
    root = repo(RULES | ORIGINAL_FILES | {".codemods-baseline": (FIXTURES / "baseline.txt").read_text()})
    assert codemods.check(root) == []
    write_tree(root, {"c.py": "use_mkldnn = 2\n"})
    assert [finding.path for finding in codemods.check(root)] == ["c.py"]


@pytest.mark.parametrize(
    ("state", "files"), [("done", MIGRATED_FILES), ("unfinished", ORIGINAL_FILES | MIGRATED_FILES)]
)
def test_journal_is_migrated_and_undone(repo, state, files):
    root = repo(RULES | files)
    journal_path = install_journal(root, state)
    codemods.undo(root)
    assert read_files(root) == RULES | ORIGINAL_FILES
    with closing(sqlite3.connect(journal_path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        assert database.execute("PRAGMA freelist_count").fetchone() == (0,)


def test_completed_run_is_not_undone_over_an_edit(repo):
    root = repo(RULES | MIGRATED_FILES | {"onednn/a.py": "later_work = 1\n"})
    install_journal(root, "done")
    with pytest.raises(codemods.CodemodsError, match=r"onednn/a\.py: edited since"):
        codemods.undo(root)


def test_run_killed_while_formatting_keeps_later_edits(repo):
    edited_file = {"b.py": MIGRATED_FILES["b.py"] + "# formatted\nlater_work = 1\n"}
    root = repo(RULES | MIGRATED_FILES | edited_file)
    install_journal(root, "formatting")
    report = api.roll_back(root)
    assert read_files(root) == RULES | ORIGINAL_FILES | edited_file
    assert Path(report.kept_files["b.py"]).read_text() == ORIGINAL_FILES["b.py"]
