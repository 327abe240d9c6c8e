"""Run formatters on the files of a tree object, without touching the user's working tree or index."""

import os
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from codemods.base.interrupts import handle_interrupts, resume_interrupts
from codemods.git.process import get_git_directory, join_records
from codemods.git.repository import TEMPORARY_INDEX_CONFIG, GitRepository
from codemods.transaction.registry import run_formatters


class TreeFormatter:
    """Formats files in a temporary checkout of upstream, where formatters find the migration's configuration."""

    def __init__(self, repository: GitRepository, commands: Sequence[str], upstream: str, directory: str) -> None:
        self._repository, self._upstream = repository, upstream
        self._commands = [_resolve_program(command, repository.root) for command in commands]
        self._checkout_directory = os.path.join(directory, "checkout")
        self._env = {
            "GIT_DIR": get_git_directory(repository.root),
            "GIT_INDEX_FILE": os.path.join(directory, "index"),
            "GIT_WORK_TREE": self._checkout_directory,
            "GIT_LFS_SKIP_SMUDGE": "1",
        }

    def format_tree(self, tree_id: str, paths: Sequence[str]) -> str:
        """Return the id of the tree `tree_id` with `paths` formatted. Raise CodemodsError if a formatter fails."""
        if not os.path.isdir(self._checkout_directory):
            os.mkdir(self._checkout_directory)
            self._run_git("read-tree", self._upstream)
            self._run_git("checkout-index", "--all", "--force")
        self._run_git("read-tree", tree_id)
        self._run_git("checkout-index", "--force", "-z", "--stdin", stdin=join_records(paths))
        run_formatters(self._commands, self._checkout_directory, paths)
        resume_interrupts()
        self._run_git("update-index", "-z", "--stdin", stdin=join_records(paths))
        return self._run_git("write-tree")

    def _run_git(self, *arguments: str, stdin: bytes = b"") -> str:
        return self._repository.run(*arguments, stdin=stdin, env=self._env, config=TEMPORARY_INDEX_CONFIG)


@contextmanager
def open_tree_formatter(
    repository: GitRepository, commands: Sequence[str], upstream: str
) -> Iterator[TreeFormatter | None]:
    """Yield the formatter for `commands`, or None if there are none. Its checkout is deleted after the block."""
    if not commands:
        yield None
        return
    with handle_interrupts(), tempfile.TemporaryDirectory(prefix="codemods-") as directory:
        yield TreeFormatter(repository, commands, upstream, directory)


def _resolve_program(command: str, root: str) -> str:
    """Return `command` with an absolute program path. The checkout lacks untracked ones, such as `.venv/bin/black`."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        # `run_formatters` reports the error.
        return command
    path = os.path.join(root, program)
    return shlex.join([path, *arguments]) if os.path.dirname(program) and os.path.isfile(path) else command
