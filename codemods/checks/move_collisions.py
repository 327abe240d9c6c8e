"""The target path of each file, and the collisions between moves."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from codemods.base.errors import CodemodsError
from codemods.base.paths import is_repository_path, iter_parent_directories
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import FileResult, Location, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.project.project import Project
from codemods.workspace.file_tree import EntryKind, UnreadableEntry


def check_move_collisions(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each rename that moves a file to a path that is occupied, anywhere in the repository."""
    resolve_file_moves(context.list_active_path_results(), context.database.project, conflicts)


def resolve_file_moves(path_results: Sequence[FileResult], project: Project, conflicts: ConflictSet) -> dict[str, str]:
    """Return the new path of each file that moves, after holding every move whose target exists."""
    while True:
        accepted = conflicts.index_accepted_results(path_results)
        moves = {path: new_path for path, result in accepted.items() if (new_path := compute_new_path(result)) != path}
        _validate_targets(moves, accepted)
        collisions = list(_find_move_collisions(moves, project))
        if not collisions:
            return moves
        for path, existing_path in collisions:
            occurrence = [occurrence for occurrence in accepted[path].occurrences if occurrence.edits][-1]
            conflict = create_conflict(
                CheckConflict.MOVE_COLLISION,
                KeepText(occurrence.old),
                path=path,
                new_path=moves[path],
                existing_path=existing_path,
            )
            conflicts.hold_rename(get_rename_key(occurrence), conflict, [Location(path), Location(existing_path)])


def _validate_targets(moves: Mapping[str, str], path_results: Mapping[str, FileResult]) -> None:
    for path, new_path in moves.items():
        if not is_repository_path(new_path):
            rule = path_results[path].occurrences[-1].rule
            raise CodemodsError(
                f"{rule.source_name}: {rule.label}: it would move {path} to `{new_path}`, which is not a path in the "
                'repository. Narrow the rule with `in = ["code", "comments", "strings", "text"]`.'
            )


def _find_move_collisions(moves: Mapping[str, str], project: Project) -> Iterator[tuple[str, str]]:
    """Yield each path that cannot move, with the path that it collides with."""
    sources_by_target = {new_path: path for path, new_path in moves.items()}

    def is_occupied(new_path: str, old_path: str) -> bool:
        # On a case-insensitive file system, the new path resolves to the file that moves.
        is_case_change = new_path.lower() == old_path.lower() and new_path not in project.files
        if new_path in moves or is_case_change:
            return False
        entry = project.tree.read(new_path)
        return not isinstance(entry, UnreadableEntry) or entry.kind != EntryKind.MISSING

    @cache
    def is_non_directory(path: str) -> bool:
        if path in sources_by_target:
            return True
        if path in moves:
            return False
        entry = project.tree.read(path)
        return not isinstance(entry, UnreadableEntry) or entry.kind == EntryKind.LINK or path in project.files

    for path, new_path in moves.items():
        if sources_by_target[new_path] != path:
            yield path, sources_by_target[new_path]
            yield sources_by_target[new_path], path
        elif is_occupied(new_path, path):
            yield path, new_path
        for directory in filter(is_non_directory, iter_parent_directories(new_path)):
            yield path, directory
