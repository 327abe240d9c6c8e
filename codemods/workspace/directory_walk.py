"""List a directory that is not a git repository, respecting its .gitignore files."""

import os
from collections.abc import Iterator

from pathspec import GitIgnoreSpec

from codemods.base.errors import CodemodsError
from codemods.base.globs import compile_patterns

_ALWAYS_IGNORED_NAMES = frozenset({".git", ".hg", ".svn", "__pycache__", "node_modules"})
_NESTED_PROJECT_MARKERS = (".git", "pyvenv.cfg")

_IgnoreSpecs = tuple[tuple[str, GitIgnoreSpec], ...]
"""The patterns of each enclosing directory, innermost first."""


def walk_directory(root: str, directory: str = "", ignore_specs: _IgnoreSpecs = ()) -> Iterator[str]:
    """Yield the files, symbolic links and nested projects in `directory`, which is empty or ends with a slash."""
    try:
        entries = {entry.name: entry for entry in os.scandir(os.path.join(root, directory))}
    except OSError as error:
        raise CodemodsError(
            f"{directory or root}: cannot be listed: {error.strerror}. Add it to a .gitignore."
        ) from None
    if directory and any(name in entries for name in _NESTED_PROJECT_MARKERS):
        yield directory[:-1]
        return
    if ".gitignore" in entries and entries[".gitignore"].is_file():
        ignore_specs = ((directory, _read_ignore_file(entries[".gitignore"].path)), *ignore_specs)
    for name, entry in entries.items():
        is_directory = entry.is_dir(follow_symlinks=False)
        path = f"{directory}{name}/" if is_directory else directory + name
        if name in _ALWAYS_IGNORED_NAMES or _is_ignored(path, ignore_specs):
            continue
        if is_directory:
            yield from walk_directory(root, path, ignore_specs)
        elif entry.is_file(follow_symlinks=False) or entry.is_symlink():
            yield path


def _is_ignored(path: str, ignore_specs: _IgnoreSpecs) -> bool:
    for directory, spec in ignore_specs:
        is_ignored = spec.check_file(path.removeprefix(directory)).include
        if is_ignored is not None:
            return is_ignored
    return False


def _read_ignore_file(path: str) -> GitIgnoreSpec:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return compile_patterns(line.removesuffix("\n") for line in file)
    except OSError as error:
        raise CodemodsError(f"{path}: cannot be read: {error.strerror}.") from None
