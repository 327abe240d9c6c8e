"""`apply --commit`, `--split` and `--formatter`, verified with git."""

import sys

import pytest

from tests.support.harness import get_stdout, read_tree, run_checked, write_tree

RULES = '[names]\nold_a = "new_a"\nold_b = { to = "new_b", why = "Clearer." }\n'
FILES = {"codemods.toml": RULES, "x/a.py": "old_a = 1\n\n\n\nend = 0\n", "y/old_b.py": "old_b = old_a\n"}


def test_local_edits_in_a_migrated_file_are_not_committed(repo):
    root = repo(FILES)
    run_checked(
        "echo 'staged = old_a' >> x/a.py; git add x; echo 'unstaged = old_a' >> x/a.py; echo old_a > new.txt", root
    )
    run_checked("codemods apply --commit", root)
    assert get_stdout("git show HEAD:x/a.py", root) == "new_a = 1\n\n\n\nend = 0\n"
    assert get_stdout("git show :x/a.py", root).endswith("end = 0\nstaged = new_a\n")
    assert (root / "x/a.py").read_text().endswith("staged = new_a\nunstaged = new_a\n")
    assert get_stdout("git status --porcelain", root) == "MM x/a.py\n?? new.txt\n"
    assert "[names] old_b -> new_b: Clearer." in get_stdout("git log -1 --format=%B HEAD^", root)
    assert get_stdout("git rev-parse HEAD^", root) in get_stdout("git show HEAD:.git-blame-ignore-revs", root)


def test_commit_migrates_a_file_that_the_user_removed(repo):
    root = repo(FILES)
    run_checked("git rm -q y/old_b.py; codemods apply --commit", root)
    run_checked("! git grep old_a HEAD -- x y", root)


def test_split_by_rule_makes_commits_that_each_run(repo):
    root = repo({"codemods.toml": RULES, "a.py": "old_a = old_b = 1\n", "b.py": "from a import old_a, old_b\n"})
    run_checked("codemods apply --split rule", root)
    assert get_stdout("git log --format=%s -2 HEAD^", root) == "Rename old_b to new_b\nRename old_a to new_a\n"
    assert get_stdout("git show HEAD~2:b.py; git status --porcelain", root) == "from a import new_a, old_b\n"
    assert len(get_stdout("grep -v '#' .git-blame-ignore-revs", root).split()) == 2


def test_interdependent_rules_share_a_commit(repo):
    root = repo({"codemods.toml": '[names]\nup = "down"\ndown = "up"\n', "a.py": "up, down = 1, 2\n"})
    run_checked("codemods apply --split rule", root)
    assert get_stdout("git log --format=%s HEAD^", root) == "Apply 2 rename rules\nstart\n"


def test_split_by_owner_reports_interdependent_commits(repo):
    root = repo(FILES | {".github/CODEOWNERS": "* @all\n/y/ @org/y  # The team.\n"})
    assert b"only work together" in run_checked("codemods apply --split owner", root).stderr
    assert (
        get_stdout("git show --format=%s --name-only HEAD^", root)
        == "Apply 2 rename rules for @org/y\n\ny/new_b.py\ny/old_b.py\n"
    )
    assert get_stdout("git status --porcelain", root) == ""


@pytest.mark.parametrize(
    ("setup", "options", "expected_message"),
    [
        ("", "--split owner", "CODEOWNERS"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "--commit", "merge is in progress"),
        ("git update-ref CHERRY_PICK_HEAD HEAD", "--commit", "cherry-pick is in progress"),
        ("git update-ref -d HEAD", "--commit", "no commit"),
        ("", "--formatter no-such-formatter", "cannot run"),
        ("", "--formatter \"sh -c 'echo junk > x/a.py; exit 3'\"", "exited with 3"),
    ],
    ids=[
        "no-codeowners",
        "merge-in-progress",
        "cherry-pick-in-progress",
        "no-commit",
        "missing-formatter",
        "failing-formatter",
    ],
)
def test_a_refusal_changes_nothing(repo, setup, options, expected_message):
    root = repo(FILES)
    run_checked(setup, root)
    before = read_tree(root)
    assert expected_message in run_checked(f"codemods apply {options}", root, 2).stderr.decode()
    assert read_tree(root) == before


def test_formatter_output_is_undone_and_committed(repo):
    root = repo(FILES | {"notes.txt": "old_a  =  1\n", "z.py": "untouched  =  1\n"})
    before, formatter = read_tree(root), f"--formatter '{sys.executable} -m ruff format --no-cache'"
    run_checked(f"codemods apply {formatter}", root)
    assert get_stdout("cat x/a.py notes.txt z.py", root) == "new_a = 1\n\n\nend = 0\nnew_a  =  1\nuntouched  =  1\n"
    run_checked("codemods undo", root)
    assert read_tree(root) == before
    run_checked(f"codemods apply {formatter} --commit", root)
    assert get_stdout("git show HEAD:x/a.py; git status --porcelain", root) == "new_a = 1\n\n\nend = 0\n"


def test_line_endings_are_committed_as_git_would(repo):
    root = repo(FILES)
    run_checked("git config core.autocrlf true; rm x/a.py; git checkout x", root)
    write_tree(root, {".git-blame-ignore-revs": "# No last newline"})
    run_checked("git add -A; git commit -qm Blame; codemods apply --commit", root)
    assert "\r" not in get_stdout("git show HEAD:x/a.py", root)
    assert get_stdout("git status --porcelain", root) == ""
    run_checked("git blame --ignore-revs-file .git-blame-ignore-revs x/a.py", root)


def test_split_by_rule_moves_one_file_in_several_commits(repo):
    rules = '[words]\nfoo = "one"\nbar = "two"\nbaz = "six"\n'
    root = repo({"codemods.toml": rules, "foo/bar_baz.txt": "foo bar baz\n", "bar.txt": "bar\n"})
    run_checked("codemods apply --split rule", root)
    assert get_stdout("git show HEAD~3:one/bar_baz.txt HEAD~3:bar.txt", root) == "one bar baz\nbar\n"
    assert get_stdout("git ls-tree -r --name-only HEAD~2", root) == "codemods.toml\none/two_baz.txt\ntwo.txt\n"
    assert get_stdout("git show HEAD:one/two_six.txt; git status --porcelain", root) == "one two six\n"
