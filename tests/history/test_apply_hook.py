"""File moves under the pre-commit hook `codemods-apply`."""

import pytest

from tests.support.harness import get_stdout, run_checked

CONFIG = """
repos:
- repo: local
  hooks:
  - {id: apply, name: apply, entry: codemods apply --whole-names, language: system, require_serial: true}
"""
FILES = {
    "codemods.toml": '[words]\nmkldnn = "onednn"\n',
    ".pre-commit-config.yaml": CONFIG,
    "mkldnn/core.py": "value = 1\n",
    "a.py": "x = 1\n",
}


@pytest.mark.parametrize(
    "commit", ["git add a.py; git commit -qm edit", "git commit -qam edit"], ids=["staged-file", "commit-all"]
)
def test_commit_all_includes_the_move_target(repo, commit):
    root = repo(FILES)
    output = run_checked(f"pre-commit install; echo 'import mkldnn' > a.py; {commit}", root, 1).stderr
    assert b"Moved mkldnn/core.py to onednn/core.py" in output
    run_checked("git commit -qam edit", root)
    assert get_stdout("git show HEAD:onednn/core.py; git status --porcelain", root) == "value = 1\n"


@pytest.mark.parametrize(
    ("next_command", "expected_status"),
    [
        ("codemods undo", "MM a.py\n"),
        ("git add a.py; ! git commit -qm edit; git commit -qam edit; test -s onednn/core.py; test ! -e mkldnn", ""),
    ],
    ids=["undo", "second-commit"],
)
def test_next_command_cleans_up_after_pre_commit_reverts(repo, next_command, expected_status):
    root = repo(FILES)
    run_checked("pre-commit install; echo 'import mkldnn' > a.py; git add a.py; echo unstaged = 1 >> a.py", root)
    assert b"Rolling back" in run_checked("git commit -qm edit", root, 1).stderr
    run_checked(next_command, root)
    assert get_stdout("git status --porcelain", root) == expected_status
    assert (root / "a.py").read_text().endswith("unstaged = 1\n")


def test_undo_removes_the_intent_to_add_entry(repo):
    root = repo(FILES | {"a.py": "import mkldnn\n"})
    assert get_stdout("codemods apply --whole-names a.py; codemods undo; git status --porcelain", root) == ""


def test_private_files_are_not_added(repo):
    root = repo(FILES | {"a.py": "import mkldnn\n"})
    run_checked("git update-index --assume-unchanged mkldnn/core.py; echo private > mkldnn/notes.txt", root)
    run_checked("codemods apply --whole-names a.py", root)
    assert get_stdout("git ls-files onednn; ls onednn", root) == "core.py\nnotes.txt\n"
