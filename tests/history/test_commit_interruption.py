"""Interrupt `apply --commit` at each step, edit a file, and run the next command."""

import signal
import sys

import pytest

from codemods.git.repository import GitRepository
from tests.support.harness import read_tree, run_checked
from tests.support.interruption import interrupt_each_step, run_cli

ARGUMENTS = ["apply", "--commit"]
FILES = {
    "codemods.toml": '[words]\nmkldnn = "onednn"\n',
    "a.txt": "mkldnn\n",
    "mkldnn.cfg": "mkldnn\n",
}
LOCAL_WORK = """
echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt
git update-index --skip-worktree mkldnn.cfg; echo private >> mkldnn.cfg
echo new > mkldnn.new; git add -N mkldnn.new
"""
GIT_WRITE_EVENT = "git.write"
GIT_WRITE_COMMANDS = {"update-index", "add", "commit-tree", "update-ref"}
STEP_EVENTS = {"os.rename", GIT_WRITE_EVENT}


@pytest.fixture(autouse=True)
def audit_git_writes(monkeypatch):
    """Make a step of each git command that changes the repository. Queries leave the same state as the next step."""
    run_unchecked = GitRepository.run_unchecked

    def audit_and_run(history, *arguments, **options):
        uses_temporary_index = options.get("env") and arguments[0] != "add"
        if arguments[0] in GIT_WRITE_COMMANDS and not uses_temporary_index:
            sys.audit(GIT_WRITE_EVENT, arguments)
        return run_unchecked(history, *arguments, **options)

    monkeypatch.setattr(GitRepository, "run_unchecked", audit_and_run)


def read_state(root):
    return read_tree(root), run_checked("git ls-files -sv; git rev-parse HEAD; git status --porcelain", root).stdout


def assert_migrated(run, user_edit=""):
    root = run.root
    query = "git show HEAD:a.txt HEAD:onednn.cfg :a.txt; git ls-files -v '*.cfg'; git status --porcelain"
    expected = "onednn\nonednn\nonednn\nstaged\nS onednn.cfg\nMM a.txt\n A onednn.new\n"
    assert run_checked(query, root).stdout.decode() == expected, run
    assert (root / "a.txt").read_text() == f"onednn\nstaged\nunstaged\n{user_edit}"
    assert (root / "onednn.cfg").read_text() == "onednn\nprivate\n"


@pytest.fixture
def template_root(repo):
    root = repo(FILES)
    run_checked(LOCAL_WORK, root)
    return root


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM], ids=lambda signal_number: signal_number.name)
def test_interrupted_commit_changes_nothing_or_completes(template_root, signal_number):
    before = read_state(template_root)
    exit_codes = set()
    for run in interrupt_each_step(template_root, ARGUMENTS, signal_number, STEP_EVENTS):
        exit_codes.add(run.exit_code)
        if run.exit_code == 0:
            assert_migrated(run)
        else:
            assert read_state(run.root) == before, run
    assert exit_codes == {0, 2}


def test_next_command_recovers_after_sigkill(template_root):
    for run in interrupt_each_step(template_root, ARGUMENTS, signal.SIGKILL, STEP_EVENTS):
        with (run.root / "a.txt").open("a") as file:
            file.write("edited later\n")
        next_run = run_cli(run.root, ARGUMENTS)
        assert next_run.exit_code == 0, (run, next_run)
        assert_migrated(run, "edited later\n")
