"""Holds the rename of a directory that contains a submodule or a nested repository, neither of which can move."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

from codemods.base.encoding import decode
from codemods.base.paths import iter_parent_directories
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult, Location, Occurrence, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.project.project import Project


def check_submodules(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each rename of a directory above a repository. Has no effect outside a git work tree."""
    if not context.is_git_work_tree:
        return
    renamed_directories = _find_renamed_directories(context.list_selected_path_results(), conflicts)
    if not renamed_directories:
        return
    for repository_path in sorted(_iter_repositories(renamed_directories.keys(), context.database.project)):
        for directory in iter_parent_directories(repository_path):
            for key, occurrence in renamed_directories.get(directory, {}).items():
                conflict = create_conflict(
                    CheckConflict.NESTED_REPOSITORY,
                    KeepText(occurrence.old),
                    directory=directory,
                    repository_path=repository_path,
                )
                conflicts.hold_rename(key, conflict, [Location(repository_path)])


def _find_renamed_directories(
    path_results: Iterable[FileResult], conflicts: ConflictSet
) -> dict[str, dict[str, Occurrence]]:
    """Return each renamed directory, with one occurrence for each name that renames it."""
    directories: dict[str, dict[str, Occurrence]] = defaultdict(dict)
    for source, occurrences in map(conflicts.filter_accepted, path_results):
        for occurrence in occurrences:
            directory_end = source.content.find(b"/", occurrence.end - 1)
            if occurrence.edits and directory_end >= 0:
                directories[decode(source.content[:directory_end])][get_rename_key(occurrence)] = occurrence
    return directories


def _iter_repositories(directories: Set[str], project: Project) -> Iterator[str]:
    """Yield the repositories under `directories`, except those that are nested in an ignored directory."""
    # Most directories are rejected by their top-level directory, which is cheaper than listing their parents.
    top_level_directories = {directory.partition("/")[0] for directory in directories}
    for parent in project.directories:
        if parent.partition("/")[0] not in top_level_directories:
            continue
        if directories.isdisjoint((parent, *iter_parent_directories(parent))):
            continue
        for entry in _list_subdirectories(os.path.join(project.tree.root, parent)):
            path = f"{parent}/{entry.name}"
            # Git lists a directory only if it is a repository or an uninitialized submodule.
            if path in project.files or os.path.lexists(os.path.join(entry.path, ".git")):
                yield path


def _list_subdirectories(directory: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as entries:
            return [entry for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        # A tracked directory can be deleted, or outside the sparse checkout.
        return []
