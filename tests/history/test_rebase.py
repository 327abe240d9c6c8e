"""Branches with the old names, rebased onto a migration."""

import os
import shutil
import signal
import sys
import tempfile
from bisect import bisect_left
from itertools import chain, count
from pathlib import Path

import pytest

import codemods
from codemods.history.rebase import OLD_TIP_REF
from tests.support.harness import get_stdout, read_tree, run_checked, write_tree
from tests.support.interruption import SIGNALS, interrupt_each_step, run_cli

RULES = '[words]\nmkl = "one"\n'
FILES = {"codemods.toml": RULES, "mkl/op.py": "mkl_level = 1\n", "held.py": "mkl_mode = 1\none_mode = 2\n"}


@pytest.fixture
def make_branch(repo):
    """Return a function that commits each of `commits` on `topic`, then runs `migration` on `main`."""

    def make(*commits, start=FILES, migration="codemods apply || true"):
        root = repo(start)
        run_checked("rm -f .git/hooks/*.sample; git switch -qc topic", root)
        for number, files in enumerate(commits):
            write_tree(root, files)
            run_checked(
                f"git add -A; git commit -q --allow-empty -m 'Change {number}' -m '#1 mkl' --date '2020-01-01 +0530'",
                root,
            )
        run_checked(f"git switch -q main; {migration}; git add -A; git commit -qm Migrate; git switch -q topic", root)
        return root

    return make


def test_commit_dates_messages_and_the_old_tip_are_preserved(make_branch):
    root = make_branch({"mkl/op.py": "mkl_level = 2\n"}, {}, {"mkl/run.sh": {"text": "echo mkl\n", "mode": "755"}})
    log, tip = get_stdout("git log -3 --format='%an %ai %B'", root), get_stdout("git rev-parse HEAD", root)
    run_checked("codemods rebase main", root)
    assert get_stdout("git log --format='%an %ai %B' main..topic", root) == log
    assert get_stdout("git rev-parse refs/codemods/before-rebase", root) == tip
    assert get_stdout("git branch --show-current; ./one/run.sh", root) == "topic\none\n"


def test_name_held_upstream_is_unchanged_in_new_files(make_branch):
    root = make_branch({"new.py": "from held import mkl_mode\nfrom mkl.op import mkl_level\n"})
    run_checked("codemods rebase main", root)
    assert get_stdout("cat new.py", root) == "from held import mkl_mode\nfrom one.op import one_level\n"


def test_file_not_migrated_upstream_is_unchanged(make_branch):
    start = FILES | {"later.py": "print(mkl_level)\n"}
    root = make_branch({"later.py": "print(mkl_level + 1)\n"}, start=start, migration="codemods apply mkl")
    run_checked("codemods rebase main", root)
    assert get_stdout("cat later.py", root) == "print(mkl_level + 1)\n"


def test_collision_introduced_by_the_branch_is_held(make_branch):
    root = make_branch({"new.py": "mkl_size = 1\none_size = 2\nmkl_other = 3\n"})
    assert b"mkl_size" in run_checked("codemods rebase main", root, 1).stderr
    assert get_stdout("cat new.py", root) == "mkl_size = 1\none_size = 2\none_other = 3\n"


@pytest.mark.parametrize("tool", ["git", "codemods"])
def test_a_true_conflict_can_be_aborted_or_continued(make_branch, tool):
    migration = "codemods apply || true; echo 'one_level = 9' > one/op.py"
    root = make_branch({"mkl/op.py": "mkl_level = 2\n"}, {"b.py": "mkl_b = 1\n"}, migration=migration)
    tip = get_stdout("git rev-parse HEAD", root)
    assert b"CONFLICT" in run_checked("codemods rebase main", root, 1).stderr
    assert "mkl" not in get_stdout("cat one/op.py", root)
    run_checked("codemods rebase main", root, 2)
    assert get_stdout(f"{tool} rebase --abort; git rev-parse topic", root) == tip
    run_checked("codemods rebase main", root, 1)
    run_checked(f"echo 'one_level = 3' > one/op.py; git add one; GIT_EDITOR=true {tool} rebase --continue", root)
    assert (
        get_stdout("cat one/op.py b.py; git log --format=%s main..topic", root)
        == "one_level = 3\none_b = 1\nChange 1\nChange 0\n"
    )


def test_symbols_moves_and_flags_are_rewritten(make_branch):
    start = {
        "codemods.toml": '[symbols]\n"io::fetch" = "io::load"\n[paths]\n"pkg/a.py" = "pkg/b.py"\n[flags]\nNO_LOG = "!USE_LOG"\n',
        "io.h": "namespace io { int fetch(); }\n",
        "pkg/__init__.py": "",
        "pkg/a.py": "x = 1\n",
        "CMakeLists.txt": 'option(NO_LOG "Log" OFF)\n',
    }
    root = make_branch(
        {"a.cc": '#include "io.h"\nint n = io::fetch();\n', "m.py": "from pkg.a import x\n", "pkg/a.py": "x = 2\n", "a.cmake": "if(NO_LOG)\nendif()\n"},
        start=start,
    )  # fmt: skip
    run_checked("codemods rebase main; codemods check", root)
    assert (
        get_stdout("cat a.cc m.py pkg/b.py a.cmake", root)
        == '#include "io.h"\nint n = io::load();\nfrom pkg.b import x\nx = 2\nif(NOT USE_LOG)\nendif()\n'
    )


@pytest.mark.parametrize("is_used_elsewhere", [False, True], ids=["single-file", "referenced-elsewhere"])
def test_colliding_names_of_a_branch_remain_distinct(make_branch, is_used_elsewhere):
    start = FILES | {"a.py": "mkl_list = 1\n", "b.py": "from a import mkl_list\n" * is_used_elsewhere}
    root = make_branch({"a.py": "mkl_list = 1\none_list = 2\n"}, start=start)
    assert b"Held mkl_list" in run_checked("codemods rebase main", root, 1).stderr
    # If other files already have the new name, the user must resolve the conflict.
    assert get_stdout("git status --short", root) == "UU a.py\n" * is_used_elsewhere
    assert is_used_elsewhere or get_stdout("cat a.py", root) == "mkl_list = 1\none_list = 2\n"


CONFLICTING_MIGRATION = "codemods apply || true; echo 'one_level = 9' > one/op.py"
TWO_COMMITS = {"mkl/op.py": "mkl_level = 2\n"}, {"b.py": "mkl_b = 1\n"}


def install_hook(root, name, script):
    write_tree(root, {f".git/hooks/{name}": {"text": f"#!/bin/sh\n{script}\n", "mode": "755"}})


def is_preserved(root, content):
    """Return whether a file in the work tree or in a backup directory contains `content`."""
    paths = [*root.glob("[!.]*"), *root.glob("[!.]*/*"), *root.glob(".git/codemods-rebase-backups/**/*")]
    return any(content in path.read_text() for path in paths if path.is_file())


@pytest.mark.parametrize("tool", ["git", "codemods"])
def test_notes_hook_and_stacked_branch_after_continue(make_branch, tool):
    root = make_branch(*TWO_COMMITS, migration=CONFLICTING_MIGRATION)
    install_hook(root, "post-rewrite", "cut -d' ' -f1 > .git/rewritten")
    settings = {
        "notes.rewriteRef": "refs/notes/commits",
        "rebase.updateRefs": "true",
        "rebase.abbreviateCommands": "true",
        "rebase.missingCommitsCheck": "error",
        "core.commentChar": "%",
    }
    run_checked("; ".join(f"git config {key} {value}" for key, value in settings.items()), root)
    run_checked("git notes add -m first HEAD~; git notes add -m second HEAD; git branch lower HEAD~", root)
    original_ids = get_stdout("git rev-parse HEAD~ HEAD", root)
    run_checked("codemods rebase main", root, 1)
    run_checked(f"echo 'one_level = 3' > one/op.py; git add one; GIT_EDITOR=true {tool} rebase --continue", root)
    assert get_stdout("git notes show lower; git notes show HEAD; cat b.py", root) == "first\nsecond\none_b = 1\n"
    assert get_stdout("git rev-parse lower", root) == get_stdout("git rev-parse HEAD~", root)
    assert get_stdout("cat .git/rewritten", root) == original_ids


def test_encoding_and_signing(make_branch):
    root = make_branch(TWO_COMMITS[0])
    signer = "cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature"
    install_hook(root, "sign", signer)
    run_checked("git config i18n.commitEncoding ISO-8859-1; git commit -q --amend -m $'caf\\xe9'", root)
    run_checked("git config commit.gpgsign true; git config gpg.program .git/hooks/sign; codemods rebase main", root)
    assert get_stdout("git log -1 --encoding=UTF-8 --format=%s", root) == "café\n"
    run_checked("git cat-file commit HEAD | grep '^gpgsig signature'", root)


def test_sparse_checkout_rewrites_files_outside_it(make_branch):
    root = make_branch(TWO_COMMITS[0])
    run_checked("git sparse-checkout set docs; codemods rebase main; test ! -e one", root)
    assert get_stdout("git show HEAD:one/op.py", root) == "one_level = 2\n"


@pytest.mark.parametrize(
    ("bit", "tag"), [("skip-worktree", "S"), ("assume-unchanged", "h")], ids=["skip-worktree", "assume-unchanged"]
)
def test_index_bit_and_local_edit_are_preserved(make_branch, bit, tag):
    root = make_branch(TWO_COMMITS[0])
    run_checked(f"git update-index --{bit} held.py; echo local > held.py; codemods rebase main", root)
    assert get_stdout("git ls-files -v held.py; cat held.py", root) == f"{tag} held.py\nlocal\n"


@pytest.mark.parametrize(
    "setup",
    [
        pytest.param("git update-index --skip-worktree mkl/op.py; echo local > mkl/op.py", id="skip-worktree-edit"),
        pytest.param(
            "git update-index --assume-unchanged mkl/op.py; echo local > mkl/op.py", id="assume-unchanged-edit"
        ),
        pytest.param("mkdir one; echo untracked > one/op.py", id="untracked-target"),
        pytest.param("echo uncommitted > held.py", id="uncommitted-edit"),
    ],
)
def test_refusal_changes_nothing(make_branch, setup):
    root = make_branch(TWO_COMMITS[0])
    run_checked(setup, root)
    state_command = "git for-each-ref; git ls-files -sv; git status"
    expected = read_tree(root), get_stdout(state_command, root)
    run_checked("codemods rebase main", root, 2)
    assert (read_tree(root), get_stdout(state_command, root)) == expected


@pytest.mark.parametrize(
    ("path", "exit_status"), [("held.py", 0), ("mkl/op.py", 1)], ids=["unmigrated-file", "moved-file"]
)
def test_autostash_is_reapplied_or_reported(make_branch, path, exit_status):
    root = make_branch(TWO_COMMITS[1])
    run_checked(f"git config rebase.autoStash true; echo uncommitted > {path}", root)
    run_checked("codemods rebase main", root, exit_status)
    assert is_preserved(root, "uncommitted")


def test_rebase_merges_recreates_a_merge(make_branch):
    root = make_branch(TWO_COMMITS[0])
    run_checked(
        "git switch -qc side HEAD~; echo mkl_b > b.py; git add b.py; git commit -qm side; git switch -q topic", root
    )
    run_checked("git merge -q --no-edit side; git config rebase.rebaseMerges true; codemods rebase main", root)
    assert get_stdout("git show HEAD^1:one/op.py HEAD^2:b.py", root) == "one_level = 2\none_b\n"


@pytest.mark.parametrize("action", ["--abort", "--skip"], ids=["abort", "skip"])
def test_discarded_edits_are_saved(make_branch, action):
    root = make_branch(*TWO_COMMITS, start=FILES | {"local.txt": ""}, migration=CONFLICTING_MIGRATION)
    run_checked("git update-index --assume-unchanged local.txt; codemods rebase main", root, 1)
    edits = {"one/op.py": "resolution\n", "held.py": "unstaged\n", "local.txt": "hidden\n"}
    write_tree(root, edits)
    assert b".git/codemods-rebase-backups/" in run_checked(f"codemods rebase {action}", root).stderr
    assert all(is_preserved(root, content) for content in edits.values())


def test_abort_saves_an_ignored_file_that_git_overwrites(make_branch):
    root = make_branch(*TWO_COMMITS, migration=CONFLICTING_MIGRATION)
    run_checked("codemods rebase main", root, 1)
    run_checked("echo b.py >> .git/info/exclude; echo precious > b.py", root)
    run_checked("codemods rebase --abort", root, [0, 1])
    assert is_preserved(root, "precious")


@pytest.mark.parametrize("hook", ["post-checkout", "post-commit"])
@pytest.mark.parametrize("signal_number", SIGNALS, ids=lambda signal_number: signal_number.name)
def test_killed_git_can_be_aborted(make_branch, hook, signal_number):
    root = make_branch(*TWO_COMMITS)
    expected = read_tree(root)
    install_hook(root, hook, f'rm "$0"; kill -{signal_number:d} $PPID')
    assert run_cli(root, ["rebase", "main"]).exit_code == 1
    write_tree(root, {"held.py": "user edit\n"})
    assert run_cli(root, ["rebase", "--abort"]).exit_code == 0
    assert read_tree(root) == expected
    assert is_preserved(root, "user edit")


def get_state(root):
    return read_tree(root), os.path.exists(root / ".git/rebase-merge"), (root / ".git/refs/heads/topic").read_text()


def copy_repository(root):
    return shutil.copytree(root, Path(tempfile.mkdtemp(dir=root.parent), "repo"))


def interrupt_rebase(template_root, signal_number, step_number):
    return run_cli(copy_repository(template_root), ["rebase", "main"], signal_number, step_number)


def test_interrupted_rebase_loses_nothing(make_branch):
    template_root = make_branch(TWO_COMMITS[0])
    initial_state = get_state(template_root)

    # Perform the lazy imports once, instead of in each fork.
    codemods.rebase("main", copy_repository(template_root))

    def has_written_ref(step_number):
        return (interrupt_rebase(template_root, signal.SIGKILL, step_number).root / ".git" / OLD_TIP_REF).exists()

    # The steps before the first ref update only add objects, so a sample of them is enough.
    first_write = bisect_left(range(128), True, key=has_written_ref) - 1
    for signal_number in SIGNALS:
        for step_number in chain(range(signal_number, first_write, 20), count(first_write)):
            run = interrupt_rebase(template_root, signal_number, step_number)
            if not run.step:
                break
            is_unchanged = get_state(run.root) == initial_state
            assert is_unchanged or (run.root / "one/op.py").read_text() == "one_level = 2\n", run
            assert is_unchanged or run.exit_code != 2, run
            write_tree(run.root, {"held.py": "user edit\n"})
            assert run_cli(run.root, ["rebase", "main"]).exit_code == 2, run
            assert is_preserved(run.root, "user edit"), run


@pytest.mark.parametrize(
    ("action", "signal_number"),
    [("--continue", signal.SIGINT), ("--abort", signal.SIGKILL)],
    ids=["continue-SIGINT", "abort-SIGKILL"],
)
def test_interrupted_resume_loses_nothing(make_branch, action, signal_number):
    template_root = make_branch(TWO_COMMITS[0], migration=CONFLICTING_MIGRATION)
    run_checked("codemods rebase main", template_root, 1)
    run_checked("echo resolution > one/op.py; git add one", template_root)
    initial_state = get_state(template_root)
    for run in interrupt_each_step(template_root, ["rebase", action], signal_number):
        assert run.exit_code != 2 or get_state(run.root) == initial_state, run
        write_tree(run.root, {"held.py": "user edit\n"})
        run_cli(run.root, ["rebase", "--abort"])
        assert not (run.root / ".git/rebase-merge").exists(), run
        assert is_preserved(run.root, "resolution") and is_preserved(run.root, "user edit"), run


FORMATTER = f"{sys.executable} -m ruff format --no-cache"


@pytest.fixture
def formatted_migration(make_branch):
    """Upstream sets a line length at which the new name wraps the call. The branch edits one argument."""
    start = {"codemods.toml": '[words]\nmkl = "one_api"\n', "mkl/op.py": "mkl_run(first_argument, x, 1)\n"}
    return make_branch(
        {"mkl/op.py": "mkl_run(first_argument, x, 2)\n", "other.py": "untouched  =  1\n"},
        {"new.py": "mkl_level  =  1\n", "notes.txt": "mkl  =  1\n"},
        start=start,
        migration=f"echo 'line-length = 30' > ruff.toml; codemods apply --formatter '{FORMATTER}'",
    )


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_formatter_prevents_a_conflict_in_a_wrapped_line(formatted_migration, autocrlf):
    root = formatted_migration
    run_checked(f"git config core.autocrlf {autocrlf}", root)
    assert codemods.rebase("main", root, formatters=[FORMATTER]).conflict == ""
    assert get_stdout("git show HEAD:one_api/op.py HEAD:other.py HEAD:new.py HEAD:notes.txt", root) == (
        "one_api_run(\n    first_argument, x, 2\n)\nuntouched  =  1\none_api_level = 1\none_api  =  1\n"
    )
    assert get_stdout("git status --porcelain --ignored", root) == ""


def test_formatter_path_is_relative_to_the_working_tree(formatted_migration):
    root = formatted_migration
    write_tree(root, {"untracked/ruff": {"text": f'#!/bin/sh\nexec {FORMATTER} "$@"\n', "mode": "755"}})
    run_checked("codemods rebase main --formatter untracked/ruff", root)
    assert get_stdout("cat one_api/op.py", root) == "one_api_run(\n    first_argument, x, 2\n)\n"


@pytest.mark.parametrize(
    ("formatter", "expected_message"),
    [
        pytest.param("no-such-formatter", "cannot run", id="missing"),
        pytest.param("sh -c 'echo junk > $0; exit 3'", "exited with 3", id="failing"),
        pytest.param("'", "Check its quotes", id="invalid"),
    ],
)
def test_failing_formatter_changes_nothing(formatted_migration, formatter, expected_message):
    root = formatted_migration
    before = read_tree(root), get_stdout("git show-ref; git ls-files --stage", root)
    assert expected_message in run_checked(f'codemods rebase main --formatter "{formatter}"', root, 2).stderr.decode()
    assert (read_tree(root), get_stdout("git show-ref; git ls-files --stage", root)) == before
