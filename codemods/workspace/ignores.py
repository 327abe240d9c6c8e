"""Ask git which paths it ignores, now or with modified ignore files."""

import os
import posixpath
from collections.abc import Collection, Mapping
from typing import NamedTuple

from codemods.base.paths import collect_directories, is_repository_path, iter_parent_directories
from codemods.git.process import GitProcess, join_records
from codemods.git.registry import create_temporary_directory
from codemods.workspace.file_tree import FileTree

IGNORE_FILE = ".gitignore"


class IgnoreMatch(NamedTuple):
    """The pattern that decides whether a path is ignored. All fields are empty if no pattern matches."""

    source_path: str
    line_number: int
    pattern: str

    @property
    def is_ignored(self) -> bool:
        """Whether a pattern matches and is not negated."""
        return bool(self.pattern) and not self.pattern.startswith("!")


def list_ignored_paths(root: str, directories: Collection[str], *, collapse_directories: bool) -> list[str]:
    """Return the untracked, ignored paths under `directories`, in which "" is the root.

    A nested repository ends with a slash, as does a fully ignored directory if `collapse_directories` is set.
    """
    if not directories:
        return []
    options = ["-z", "--others", "--ignored", "--exclude-standard"]
    if collapse_directories:
        options.append("--directory")
    # One pathspec for each top-level directory bounds the length of the command line.
    pathspecs = {directory.partition("/")[0] or "." for directory in directories}
    paths = _run_git(root, "ls-files", *options, "--", *pathspecs, environment={"GIT_LITERAL_PATHSPECS": "1"})
    selected = set(directories)
    return [path for path in paths if "" in selected or not selected.isdisjoint(iter_parent_directories(path))]


def match_ignore_rules(root: str, paths: Collection[str], working_tree: str | None = None) -> dict[str, IgnoreMatch]:
    """Return the deciding pattern for each of `paths`, whether or not the path is tracked or exists.

    The ignore files are read from `working_tree`, which defaults to `root`.
    """
    if not paths:
        return {}
    # The prefix prevents a leading colon from being parsed as pathspec magic.
    stdin = join_records(f"./{path.removesuffix('/')}" for path in paths)
    options = ("--no-index", "--verbose", "--non-matching", "-z", "--stdin")
    fields = _run_git(root, "check-ignore", *options, stdin=stdin, environment={"GIT_WORK_TREE": working_tree or root})
    records = zip(paths, fields[0::4], fields[1::4], fields[2::4], strict=True)
    return {path: IgnoreMatch(source, int(line or 0), pattern) for path, source, line, pattern in records}


def match_modified_ignore_rules(
    tree: FileTree, paths: Collection[str], modified_files: Mapping[str, bytes]
) -> dict[str, IgnoreMatch]:
    """Return `match_ignore_rules` for a working tree whose ignore files have the contents in `modified_files`.

    A path that ends with a slash is a directory.
    """
    if not paths:
        return {}
    directories = {"", *collect_directories(paths)}
    ignore_paths = {posixpath.join(directory, IGNORE_FILE) for directory in directories}
    # Git resolves a relative core.excludesFile against the working tree.
    excludes_files = map(posixpath.normpath, _run_git(tree.root, "config", "-z", "--path", "core.excludesFile"))
    ignore_paths.update(filter(is_repository_path, excludes_files))
    with create_temporary_directory() as temporary_root:
        for path in paths:
            if path.endswith("/"):
                os.makedirs(os.path.join(temporary_root, path), exist_ok=True)
        for path in ignore_paths:
            content = modified_files[path] if path in modified_files else tree.read(path)
            if isinstance(content, bytes):
                os.makedirs(os.path.join(temporary_root, posixpath.dirname(path)), exist_ok=True)
                with open(os.path.join(temporary_root, path), "wb") as file:
                    file.write(content)
        return match_ignore_rules(tree.root, paths, temporary_root)


def _run_git(root: str, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None) -> list[str]:
    """Return the NUL-terminated output fields. Exit status 1 means that nothing matched."""
    return GitProcess(root, *arguments, environment=environment).read_records(stdin, expected_statuses=(0, 1))
