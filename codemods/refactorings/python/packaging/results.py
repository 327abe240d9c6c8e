"""The occurrences of one file, and the ranges that need no textual path rewriting."""

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from codemods.base.edits import TextEdit, minimize_edit
from codemods.base.encoding import encode
from codemods.base.paths import iter_parent_directories
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.files.move_map import FileMoveMap, Move
from codemods.semantic.python.module_resolver import DEFAULT_SOURCE_ROOTS
from codemods.syntax.source_file import SourceFile

Range = tuple[int, int]


class MoveRecorder:
    def __init__(self, source: SourceFile, moves: FileMoveMap) -> None:
        self.source, self.moves = source, moves
        self.occurrences: list[Occurrence] = []
        self.resolved_ranges: list[Range] = []

    def record_edits(self, move: Move, text_range: Range, *edits: TextEdit) -> None:
        """Record the occurrence of `move` at `text_range`. That of a ban has no edits."""
        if move.rule.new is None:
            self.occurrences.append(Occurrence(*text_range, move.rule, move.old, None))
            return
        minimal_edits = (minimize_edit(self.source.content, edit) for edit in edits)
        changes = tuple(edit for edit in minimal_edits if edit.replacement or edit.start < edit.end)
        self.occurrences.append(Occurrence(*text_range, move.rule, move.old, move.new, changes))

    def record_replacement(self, move: Move, text_range: Range, text: str) -> None:
        """Record the replacement of `text_range` by `text`."""
        self.record_edits(move, text_range, TextEdit(*text_range, encode(text)))

    def record_hold(self, move: Move, text_range: Range, kind: FileConflict) -> None:
        """Hold `move` because of the text at `text_range`."""
        conflict = create_conflict(kind, old_path=move.old, new_path=move.new)
        self.occurrences.append(Occurrence(*text_range, move.rule, move.old, move.new, conflict=conflict))


class TopLevelMove(NamedTuple):
    """The move of a top-level package or module that is still top-level afterwards."""

    move: Move
    old_root: str
    old_name: str
    new_root: str
    new_name: str


def iter_top_level_moves(moves: FileMoveMap) -> Iterator[TopLevelMove]:
    """Yield the pending moves of top-level packages and modules."""
    files = moves.project.files
    for move in moves.list_moves():
        module_file = move.old if move.old.endswith(".py") else f"{move.old}/__init__.py"
        # Git lists a moved file until the move is staged.
        is_pending = module_file in files and moves.project.get_file(module_file) is not None
        parents = (*iter_parent_directories(move.old), *iter_parent_directories(move.new))
        is_nested = move.new.startswith(f"{move.old}/") or any(f"{parent}/__init__.py" in files for parent in parents)
        if is_pending and move.moves_files and move.old != move.new and not is_nested:
            old_root, old_name = posixpath.split(move.old.removesuffix(".py"))
            new_root, new_name = posixpath.split(move.new.removesuffix(".py"))
            yield TopLevelMove(move, old_root, old_name, new_root, new_name)


def find_new_import_roots(moves: FileMoveMap, old_root: str, names: Collection[str] | None = None) -> dict[str, Move]:
    """Return the directories to which the top-level packages in `old_root` move: all, or those among `names`.

    A single module counts only if it moves to a source root. Elsewhere, its imports are qualified instead.
    """
    return {
        top_level.new_root: top_level.move
        for top_level in iter_top_level_moves(moves)
        if top_level.old_root == old_root
        and (names is None or top_level.old_name in names)
        and (top_level.new_root in DEFAULT_SOURCE_ROOTS or not top_level.move.old.endswith(".py"))
    }


def compute_relative_path(path: str, directory: str) -> str:
    """Return `path` relative to `directory`. Both start at the repository root, and may leave it."""
    # A root of sufficient depth keeps `relpath` from discarding leading `..` components.
    root = "/_" * (path.count("..") + directory.count(".."))
    return posixpath.relpath(f"{root}/{path}", f"{root}/{directory}")
