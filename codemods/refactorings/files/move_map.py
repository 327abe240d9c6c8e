"""The paths that the rules move, and their new paths."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.base.edits import TextEdit, minimize_edit
from codemods.base.encoding import encode
from codemods.base.paths import iter_parent_directories
from codemods.changes.occurrences import Occurrence
from codemods.project.project import Project
from codemods.refactorings.python.module_moves import find_module_move
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.semantic.cmake.build_paths import BuildPaths
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.path_index import PathIndex
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.path_references import LIST_FILE
from codemods.syntax.source_file import SourceFile
from codemods.workspace.file_tree import EntryKind, UnreadableEntry

_GENERATED_SUFFIXES = {
    ".proto": (".pb.h", ".pb.cc", ".grpc.pb.h", ".grpc.pb.cc"),
    ".fbs": ("_generated.h",),
    ".in": ("",),
}
_PROJECT_NAME_PATTERN = rb"""(?im)^\s*(?:project\s*\(\s*|name\s*=\s*)["']?([\w-]+)"""


class Move(NamedTuple):
    rule: Rule
    old: str
    new: str
    moves_files: bool
    """False if only the references change."""


class FileMoveMap:
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self.database = database
        self.project = database.project
        self._is_submodule_by_path: dict[str, bool] = {}
        self._moves_by_old_path = {move.old: move for rule in reversed(rules) for move in _iter_moves(rule, database)}

    @property
    def is_empty(self) -> bool:
        """Whether no rule denotes a path."""
        return not self._moves_by_old_path

    def list_moves(self) -> list[Move]:
        """Return every move."""
        return list(self._moves_by_old_path.values())

    def find_move(self, path: str) -> Move | None:
        """Return the move of `path` or of its innermost moved parent directory, if any."""
        for old_path in (path, *iter_parent_directories(path)):
            if move := self._moves_by_old_path.get(old_path):
                # After `a` has moved to `a/b`, the contents of `a/b` must not move again.
                is_already_moved = move.new.startswith(f"{old_path}/") and f"{path}/".startswith(f"{move.new}/")
                return None if is_already_moved else move
        return None

    def map_reference_path(self, path: str) -> str:
        """Return the path that a reference to `path` must denote after the moves."""
        move = self.find_move(path)
        return move.new + path[len(move.old) :] if move else path

    def get_new_file_path(self, path: str) -> str:
        """Return the path of the file itself after the moves."""
        move = self.find_move(path)
        return self.map_reference_path(path) if move and move.moves_files and move.rule.matches_path(path) else path

    def is_excluded_from_move(self, path: str) -> bool:
        """Return whether `path` keeps its location in a moved directory: the rule excludes it, or it is a submodule."""
        move = self.find_move(path)
        if not move or not move.moves_files:
            return False
        entries = (entry for entry in (path, *iter_parent_directories(path)) if entry in self.project.files)
        return any(not move.rule.matches_path(entry) or self._is_submodule(entry) for entry in entries)

    def exists(self, path: str) -> bool:
        """Return whether `path` exists, or did before the move, so that `check` finds references to old paths."""
        return any(
            candidate in self.project.files
            or candidate in self.project.directories
            or candidate in self._moves_by_old_path
            for candidate in (path, self.map_reference_path(path))
        )

    def find_path_occurrences(self, source: SourceFile) -> list[Occurrence]:
        """Return the occurrence that moves `source`, which is a path, if a rule moves it."""
        move = self.find_move(source.path)
        if not move or not move.moves_files:
            return []
        end = len(encode(move.old))
        if move.rule.new is None:
            return [Occurrence(0, end, move.rule, move.old, None)]
        edit = minimize_edit(source.content, TextEdit(0, end, encode(move.new)))
        return [Occurrence(0, end, move.rule, move.old, move.new, (edit,))]

    def list_moved_files(self) -> list[str]:
        """Return the old path of each file that moves."""
        prefixes = tuple(self._moves_by_old_path)
        candidates = (path for path in self.project.tree.paths if path.startswith(prefixes))
        return [path for path in candidates if self.get_new_file_path(path) != path]

    @cached_property
    def path_index(self) -> PathIndex:
        """The files and directories, and the old paths of those that have already moved."""
        project = self.project
        former_paths = self._iter_former_paths()
        return PathIndex((*project.tree.paths, *project.directories, *self._moves_by_old_path, *former_paths))

    @cached_property
    def repository_names(self) -> set[str]:
        """The names, in lower case, by which an external path may denote the repository root."""
        sources = filter(None, map(self.project.get_file, (LIST_FILE, "pyproject.toml")))
        names = (match[1].decode() for source in sources if (match := re.search(_PROJECT_NAME_PATTERN, source.content)))
        return {name.lower() for name in (os.path.basename(self.project.tree.root), *names)}

    def _is_submodule(self, path: str) -> bool:
        if path not in self._is_submodule_by_path:
            content = self.project.read_content(path)
            is_submodule = isinstance(content, UnreadableEntry) and content.kind is EntryKind.SUBMODULE
            self._is_submodule_by_path[path] = is_submodule
        return self._is_submodule_by_path[path]

    def _iter_former_paths(self) -> Iterator[str]:
        """Yield the old path of each file in a directory that has already moved."""
        directories = self.project.directories
        for move in self._moves_by_old_path.values():
            if move.old not in directories and move.new in directories:
                new_paths = (path for path in self.project.tree.paths if path.startswith(f"{move.new}/"))
                yield from (move.old + path.removeprefix(move.new) for path in new_paths)


def _iter_moves(rule: Rule, database: SemanticDatabase) -> Iterator[Move]:
    """Yield the move that `rule` states, and those of the type stub and the generated files that accompany it."""
    old_path, new_path = rule.old, rule.new or rule.old
    if rule.kind is RuleKind.SYMBOLS:
        module_paths = find_module_move(rule, database.get_model(ModuleResolver))
        if not module_paths:
            return
        old_path, new_path = module_paths
        if old_path.endswith(".py"):
            yield Move(rule, f"{old_path}i", f"{new_path}i", moves_files=True)
    is_merged = rule.merge and new_path in database.project.files
    move = Move(rule, old_path, new_path, moves_files=rule.move and not is_merged)
    yield move
    yield from _iter_generated_file_moves(move, database.project)
    if old_path.endswith(".in") and new_path.endswith(".in"):
        yield from _iter_configured_file_moves(move, database)
    for path in _iter_unmoved_outputs(move, database):
        yield Move(rule, path, path, moves_files=False)


def _iter_unmoved_outputs(move: Move, database: SemanticDatabase) -> Iterator[str]:
    """Yield each path in a moved directory that denotes the output of a template, although that does not move.

    If `port/config.h.in` generates `include/port/config.h`, its includes must still spell `port/config.h`.
    """
    project = database.project
    # `check` also runs after the move.
    for directory in project.directories.intersection((move.old, move.new)):
        templates = [path for path in project.tree.paths if path.endswith(".in") and path.startswith(f"{directory}/")]
        for template in templates:
            old_path = move.old + template.removeprefix(directory).removesuffix(".in")
            include_name = "/".join(old_path.split("/")[-2:])
            for output in database.get_model(BuildPaths).find_template_outputs([template]):
                if output.endswith(f"/{include_name}") and not output.startswith(f"{move.old}/"):
                    yield old_path


def _iter_configured_file_moves(move: Move, database: SemanticDatabase) -> Iterator[Move]:
    """Yield the moves of the outputs of `configure_file`, which follow the template's name but not its directory.

    They override the move of an output that is assumed to be next to the template.
    """
    old_name, new_name = (posixpath.basename(path).removesuffix(".in") for path in (move.old, move.new))
    for output in database.get_model(BuildPaths).find_template_outputs((move.old, move.new)):
        directory, name = posixpath.split(output)
        old_output, new_output = posixpath.join(directory, old_name), posixpath.join(directory, new_name)
        if name in (old_name, new_name) and old_output not in database.project.files:
            yield Move(move.rule, old_output, new_output, moves_files=False)
            assumed_output = move.old.removesuffix(".in")
            if assumed_output not in database.project.files:
                new_assumed_output = posixpath.join(posixpath.dirname(move.old), new_name)
                yield Move(move.rule, assumed_output, new_assumed_output, moves_files=False)


def _iter_generated_file_moves(move: Move, project: Project) -> Iterator[Move]:
    for input_suffix, output_suffixes in _GENERATED_SUFFIXES.items():
        if not (move.old.endswith(input_suffix) and move.new.endswith(input_suffix)):
            continue
        old_stem, new_stem = move.old.removesuffix(input_suffix), move.new.removesuffix(input_suffix)
        for output_suffix in output_suffixes:
            if old_stem + output_suffix not in project.files:
                yield Move(move.rule, old_stem + output_suffix, new_stem + output_suffix, moves_files=False)
