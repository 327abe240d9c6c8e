"""Holds the renames after which `git add -A` would add an ignored file or omit a moved one."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from codemods.base.edits import apply_edits
from codemods.base.paths import collect_directories, iter_parent_directories
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path, merge_edits
from codemods.changes.occurrences import FileResult, Location, Occurrence, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.checks.move_collisions import resolve_file_moves
from codemods.project.project import Project
from codemods.workspace.ignores import (
    IGNORE_FILE,
    IgnoreMatch,
    list_ignored_paths,
    match_ignore_rules,
    match_modified_ignore_rules,
)


def check_ignore_rules(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each rename that exposes an ignored file, or moves a file to an ignored path.

    Has no effect outside a git work tree.
    """
    project = context.database.project
    if not context.is_git_work_tree:
        return
    path_results = context.list_selected_path_results()
    content_results = [
        result
        for result in context.selected_results
        if not result.source.is_path and _is_ignore_file(result.source.path)
    ]
    if not (path_results or content_results):
        return
    # A hold changes the moves and the ignore files, so the remaining renames are evaluated again.
    while True:
        moves = resolve_file_moves(path_results, project, conflicts)
        held_count = len(conflicts.held_keys)
        check = _IgnoreCheck(project, conflicts, moves, path_results, content_results)
        check.hold_exposed_files()
        if len(conflicts.held_keys) == held_count:
            check.hold_ignored_targets()
        if len(conflicts.held_keys) == held_count:
            return


def _is_ignore_file(path: str) -> bool:
    return posixpath.basename(path) == IGNORE_FILE


class _IgnoreCheck:
    """Compares the ignore rules before and after the renames that are not held yet."""

    def __init__(
        self,
        project: Project,
        conflicts: ConflictSet,
        moves: Mapping[str, str],
        path_results: Iterable[FileResult],
        content_results: Iterable[FileResult],
    ) -> None:
        self._tree, self._conflicts, self._moves = project.tree, conflicts, moves
        self._path_results = conflicts.index_accepted_results(path_results)
        self._content_results = conflicts.index_accepted_results(content_results)
        self._ignore_moves = {old: new for old, new in moves.items() if _is_ignore_file(old) or _is_ignore_file(new)}

    @cached_property
    def _modified_files(self) -> dict[str, bytes]:
        """The new content of each ignore file that changes. A vacated path has empty content."""
        contents = dict.fromkeys(self._ignore_moves, b"")
        for old_path, new_path in self._ignore_moves.items():
            if isinstance(content := self._tree.read(old_path), bytes):
                contents[new_path] = content
        for path, (source, occurrences) in self._content_results.items():
            contents[self._moves.get(path, path)] = apply_edits(source.content, merge_edits(occurrences))
        return contents

    def _match_new_rules(self, paths: Sequence[str]) -> dict[str, IgnoreMatch]:
        return match_modified_ignore_rules(self._tree, paths, self._modified_files)

    def _match_targets(self) -> dict[str, IgnoreMatch]:
        """Return the match of each move target under the new rules, which are copied only if that is necessary."""
        targets = list(self._moves.values())
        # Git rejects a path below a symbolic link, which may itself be about to move.
        directories = collect_directories(targets)
        if self._modified_files or not directories.isdisjoint(self._moves):
            return self._match_new_rules(targets)
        return match_ignore_rules(self._tree.root, targets)

    def _find_exposed_files(self) -> dict[str, IgnoreMatch]:
        """Return the files that are ignored now and not afterwards, with their match under the new rules."""
        root = self._tree.root
        directories = {posixpath.dirname(path) for path in self._modified_files}
        matches = self._match_new_rules(list_ignored_paths(root, directories, collapse_directories=True))
        exposed = {path: match for path, match in matches.items() if not match.is_ignored}
        # The files in a directory may remain ignored, although the directory itself is not.
        exposed_directories = [path.removesuffix("/") for path in exposed if path.endswith("/")]
        exposed = {path: match for path, match in exposed.items() if not path.endswith("/")}
        matches = self._match_new_rules(list_ignored_paths(root, exposed_directories, collapse_directories=False))
        return exposed | {path: match for path, match in matches.items() if not match.is_ignored}

    def hold_exposed_files(self) -> None:
        """Hold the renames after which a file that is ignored now is no longer ignored."""
        exposed = self._find_exposed_files()
        # One file is reported for each pattern: a build directory can contain thousands.
        examples: dict[tuple[IgnoreMatch, IgnoreMatch], str] = {}
        for path, old_match in match_ignore_rules(self._tree.root, sorted(exposed)).items():
            examples.setdefault((old_match, exposed[path]), path)
        for (old_match, new_match), path in examples.items():
            location = Location(old_match.source_path, old_match.line_number)
            conflict = create_conflict(CheckConflict.IGNORED_FILE_EXPOSED, path=path, pattern=old_match.pattern)
            causes = self._find_pattern_changes(new_match) or self._find_pattern_changes(old_match)
            for occurrence in causes or self._find_ignore_file_changes(path):
                self._conflicts.hold_rename(get_rename_key(occurrence), conflict, [Location(path), location])

    def hold_ignored_targets(self) -> None:
        """Hold the renames that move a file, which is not ignored now, to an ignored path.

        Untracked files count too: a file that an earlier run moved is untracked until it is staged.
        """
        new_matches = self._match_targets()
        paths = [path for path, new_path in self._moves.items() if new_matches[new_path].is_ignored]
        old_matches = match_ignore_rules(self._tree.root, paths)
        paths = [path for path in paths if not old_matches[path].is_ignored]
        for path, occurrences in self._find_causes_of_ignored_targets(paths).items():
            new_path = self._moves[path]
            match = new_matches[new_path]
            for occurrence in occurrences:
                conflict = create_conflict(
                    CheckConflict.MOVE_TARGET_IGNORED,
                    KeepText(occurrence.old),
                    pattern=match.pattern,
                    ignore_path=match.source_path,
                    new_name=occurrence.new or "",
                )
                self._conflicts.hold_rename(get_rename_key(occurrence), conflict, [Location(path), Location(new_path)])

    def _find_causes_of_ignored_targets(self, paths: Sequence[str]) -> dict[str, list[Occurrence]]:
        """Return the occurrences in each path that make it ignored on their own; if none does, all of them."""
        candidates = [
            (path, occurrence, compute_new_path(FileResult(self._path_results[path].source, [occurrence])))
            for path in paths
            for occurrence in self._path_results[path].occurrences
        ]
        matches = self._match_new_rules([new_path for _, _, new_path in candidates])
        causes: dict[str, list[Occurrence]] = {}
        for path, occurrence, new_path in candidates:
            if matches[new_path].is_ignored:
                causes.setdefault(path, []).append(occurrence)
        return {path: causes.get(path, self._path_results[path].occurrences) for path in paths}

    def _find_pattern_changes(self, match: IgnoreMatch) -> list[Occurrence]:
        """Return the occurrences that move the ignore file of `match`, or else those that edit its line."""
        if match.source_path in self._ignore_moves:
            return self._path_results[match.source_path].occurrences
        if match.source_path not in self._content_results:
            return []
        source, occurrences = self._content_results[match.source_path]
        return [
            occurrence for occurrence in occurrences if source.get_line_number(occurrence.start) == match.line_number
        ]

    def _find_ignore_file_changes(self, path: str) -> list[Occurrence]:
        """Return the occurrences that move or edit any ignore file that applies to `path`."""
        ignore_paths = {posixpath.join(directory, IGNORE_FILE) for directory in ("", *iter_parent_directories(path))}
        results = [result for edited_path, result in self._content_results.items() if edited_path in ignore_paths]
        for old_path, new_path in self._ignore_moves.items():
            if old_path in ignore_paths or new_path in ignore_paths:
                results.append(self._path_results[old_path])
        return [occurrence for result in results for occurrence in result.occurrences]
