"""The rule file and the baseline as a git tree stores them, and the rule files of subprojects."""

import os
import posixpath
import re

from codemods.base.errors import CodemodsError
from codemods.rules.loader import RULE_FILE
from codemods.rules.toml_reader import PYPROJECT
from codemods.workspace.file_tree import EntryKind, FileTree
from codemods.workspace.working_tree import WorkingTree

_MAX_SYMLINK_DEPTH = 40


def read_config_file(working_tree: WorkingTree, tree: FileTree, path: str) -> bytes | None:
    """Return the content of `path` in `tree`, which is `working_tree` or a git tree, or None if `tree` lacks it."""
    if tree is working_tree:
        return working_tree.read_config_file(path)
    for depth in range(_MAX_SYMLINK_DEPTH):
        content = tree.read(path)
        if isinstance(content, bytes):
            return content
        if content.kind is EntryKind.MISSING:
            # The target of a symbolic link can be in a submodule or outside the repository.
            return working_tree.read_config_file(path) if depth else None
        if content.kind is not EntryKind.LINK:
            raise CodemodsError(f"{path}: cannot be read: {content.detail or content.kind}.")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), content.detail))
    raise CodemodsError(f"{path}: cannot be read: too many levels of symbolic links.")


def reject_subproject_rule_file(working_tree: WorkingTree) -> None:
    """Raise if the start directory is in a subproject with its own rules, which the root's rules would replace."""
    directory = working_tree.start
    while directory != working_tree.root and directory.startswith(os.path.join(working_tree.root, "")):
        for name in (RULE_FILE, PYPROJECT):
            full_path = os.path.join(directory, name)
            path = os.path.relpath(full_path, working_tree.root)
            content = working_tree.read_config_file(path)
            if content is None:
                continue
            if name == RULE_FILE or re.search(rb"(?m)^\s*\[tool\.codemods\b", content):
                raise CodemodsError(
                    f"{path}: only the rule file at the repository root is loaded by default. To use this one on "
                    f"the current directory, pass `-r {os.path.relpath(full_path, working_tree.start)} .`. "
                    f"To use the root's, run codemods in {working_tree.root}."
                )
        directory = os.path.dirname(directory)
