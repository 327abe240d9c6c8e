"""Rebase a branch onto a migration.

Each commit and its parent are rewritten by the rules, and git's own rebase replays the difference. So a conflict
stops, continues and aborts as in any rebase. A merge driver would miss new files and one-sided edits.
"""

import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from codemods.base.errors import CodemodsError
from codemods.changes.plan import Hold
from codemods.git.process import build_git_error
from codemods.git.repository import Environment, GitRepository
from codemods.history.rebase_backup import prune_backup, save_uncommitted_files
from codemods.history.rebase_formatter import open_tree_formatter
from codemods.history.rebase_todo import build_editor_command
from codemods.history.repository import Repository
from codemods.history.rewriter import CommitRewriter
from codemods.rules.model import RuleSet
from codemods.workspace.file_tree import FileTree

OLD_TIP_REF = "refs/codemods/before-rebase"
_PROGRESS_OUTPUT = re.compile(r"(?m)^hint:.*\n?|Rebasing \(\d+/\d+\)\r|\r? *\r|\x1b\[K|Executing: .*rebase_todo.*\n")


class RebaseAction(Enum):
    CONTINUE = "continue"
    SKIP = "skip"
    ABORT = "abort"


class RebaseResult(NamedTuple):
    commit_count: int = 0
    conflict: str = ""
    """Git's output, if it stopped or could not reapply the autostash."""
    holds: Sequence[Hold] = ()
    """The holds that the branch's own commits introduce."""
    backup_directory: Path | None = None
    """Contains the uncommitted files that git discarded."""


def rebase_branch(
    repository: Repository, upstream: str, load_rules: Callable[[FileTree], RuleSet], formatters: Sequence[str] = ()
) -> RebaseResult:
    """Rebase the current branch onto `upstream`, with the rules that `load_rules` returns for upstream's files."""
    repository.ensure_can_commit()
    onto, tip = repository.resolve_commit(upstream), repository.resolve_commit("HEAD")
    if not (onto and tip):
        raise CodemodsError(f"{'HEAD' if onto else upstream}: no such commit. Fetch it, or check the name.")
    is_dirty = bool(repository.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules"))
    if is_dirty and not _is_setting_enabled(repository, "rebase.autoStash"):
        raise CodemodsError("there is uncommitted work. Commit it or stash it first. Nothing was written.")
    if repository.run_unchecked("merge-base", onto, tip).status:
        raise CodemodsError(
            f"{upstream} shares no history with this branch. In a shallow clone: git fetch --unshallow."
        )
    options = ("--reverse", "--topo-order", "--no-merges", "--parents", "--right-only", "--cherry-pick")
    commit_lines = repository.run("rev-list", *options, f"{onto}...{tip}").split("\n")
    commits = [line.split() for line in commit_lines if line]
    with repository.open_tree(onto) as upstream_tree, open_tree_formatter(repository, formatters, onto) as formatter:
        rewriter = CommitRewriter(repository, load_rules(upstream_tree), upstream_tree, formatter)
        rewritten_ids = {commit: rewriter.rewrite_commit(commit, *parents) for commit, *parents in commits}
    replacements = {commit: rewritten for commit, rewritten in rewritten_ids.items() if rewritten != commit}
    with _ignore_interrupts(), _record_old_tip(repository, tip, upstream):
        conflict = _start_rebase(repository, upstream, onto, replacements)
    return RebaseResult(len(commits), conflict, sorted(rewriter.holds, key=Hold.get_sort_key))


def resume_rebase(repository: GitRepository, action: RebaseAction) -> RebaseResult:
    """Continue, skip or abort the rebase in progress, after saving the uncommitted files that git would discard."""
    if repository.operation != "rebase":
        raise CodemodsError("no rebase is in progress.")
    if action is not RebaseAction.ABORT and _was_interrupted_at_start(repository):
        raise CodemodsError("the rebase was interrupted at its start. Run `codemods rebase --abort`, and rebase again.")
    with _ignore_interrupts():
        backup_directory = None if action is RebaseAction.CONTINUE else save_uncommitted_files(repository)
        conflict = _run_git_rebase(repository, f"--{action.value}", env={"GIT_EDITOR": "true"})
        if backup_directory:
            backup_directory = prune_backup(backup_directory, repository.root)
    return RebaseResult(conflict=conflict, backup_directory=backup_directory)


def _is_setting_enabled(repository: GitRepository, key: str) -> bool:
    return repository.get_config(key, "bool-or-str") not in (None, "false")


def _was_interrupted_at_start(repository: GitRepository) -> bool:
    """Git would continue such a rebase with an unedited todo list, and without checking out upstream."""
    state_directory = repository.get_git_path("rebase-merge")
    return os.path.isdir(state_directory) and not os.path.exists(os.path.join(state_directory, "done"))


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    """Let git decide how to react to Ctrl-C, which it also receives, so that its final state can be reported."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Unlike SIG_IGN, a handler is not inherited by git.
    previous_handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)


@contextmanager
def _record_old_tip(repository: GitRepository, tip: str, upstream: str) -> Iterator[None]:
    """Set `OLD_TIP_REF` to `tip`, and restore it if git refuses to start."""
    previous_tip = repository.resolve_commit(OLD_TIP_REF)
    repository.run("update-ref", "--create-reflog", "-m", f"codemods rebase {upstream}", OLD_TIP_REF, tip)
    try:
        yield
    except CodemodsError:
        if repository.resolve_commit("HEAD") == tip:
            repository.run("update-ref", *((OLD_TIP_REF, previous_tip) if previous_tip else ("-d", OLD_TIP_REF)))
        raise


def _start_rebase(repository: GitRepository, upstream: str, onto: str, replacements: dict[str, str]) -> str:
    # --interactive only provides the todo list; the next two options restore the non-interactive defaults.
    options = ["--interactive", "--empty=drop", "--no-autosquash", "--onto", onto]
    if _is_setting_enabled(repository, "rebase.rebaseMerges"):
        # A rewritten commit applies only on top of the migration, so no commit may keep its old base.
        options.append("--rebase-merges=rebase-cousins")
    with tempfile.TemporaryDirectory() as temporary_directory:
        env = {"GIT_SEQUENCE_EDITOR": build_editor_command(replacements, temporary_directory)}
        return _run_git_rebase(repository, *options, "--end-of-options", upstream, env=env)


def _run_git_rebase(repository: GitRepository, *arguments: str, env: Environment) -> str:
    """Return git's output if the user must intervene, and "" otherwise."""
    # New files are in their new directories already, and a file that a rule keeps must not move.
    status, stdout, stderr = repository.run_unchecked(
        "-c", "merge.directoryRenames=false", "rebase", *arguments, env=env
    )
    output = _PROGRESS_OUTPUT.sub("", stdout.decode(errors="replace") + stderr).strip()
    output = output or f"git rebase exited with status {status}."
    if repository.operation == "rebase":
        return output
    if status:
        raise build_git_error("rebase", output)
    # Git exits with status 0 when the autostash conflicts.
    return output if repository.run("ls-files", "--unmerged") else ""
