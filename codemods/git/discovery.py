"""Repository discovery: the git working tree that a directory belongs to."""

import os
from typing import NamedTuple

from codemods.git.process import GitCommandError, GitProcess, get_git_directory


class RepositoryLocation(NamedTuple):
    root: str
    git_directory: str | None = None
    """Absolute. None unless the environment selects the repository."""


def discover_repository(start: str) -> RepositoryLocation | None:
    """Return the repository of the directory `start`, or None. Git runs only if its environment variables matter.

    Later git commands run in the root. If that is not `start`, GIT_DIR and GIT_WORK_TREE are made absolute in
    `os.environ`, so that every child process selects the same repository.
    """
    nearest_root = find_ancestor_containing(start, ".git")
    has_work_tree_variable = "GIT_WORK_TREE" in os.environ
    # A hook in a linked working tree inherits GIT_DIR alone, and starts in the root.
    if not has_work_tree_variable and ("GIT_DIR" not in os.environ or nearest_root == start):
        return None if nearest_root is None else RepositoryLocation(nearest_root)
    git_directory = os.path.realpath(get_git_directory(start))
    if not has_work_tree_variable and nearest_root and _resolve_git_entry(nearest_root) == git_directory:
        # With GIT_DIR alone, git would take the subdirectory `start` for the root.
        root = nearest_root
    else:
        root = os.path.realpath(GitProcess(start, "rev-parse", "--show-toplevel").read_text())
    if root != start:
        os.environ["GIT_DIR"] = git_directory
        if has_work_tree_variable:
            os.environ["GIT_WORK_TREE"] = root
    return RepositoryLocation(root, git_directory)


def find_ancestor_containing(directory: str, name: str) -> str | None:
    """Return the nearest of `directory` and its ancestors that has an entry `name`, or None."""
    while not os.path.lexists(os.path.join(directory, name)):
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    return directory


def _resolve_git_entry(root: str) -> str | None:
    try:
        return os.path.realpath(
            GitProcess(root, "rev-parse", "--resolve-git-dir", os.path.join(root, ".git")).read_text()
        )
    except GitCommandError:
        return None
