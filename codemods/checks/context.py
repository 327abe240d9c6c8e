"""The input of a check."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from codemods.changes.conflict_set import ConflictSet
from codemods.changes.occurrences import FileResult
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.file_references import FileReferenceResolver
from codemods.syntax.cpp.macros import Macro
from codemods.workspace.working_tree import WorkingTree


class CheckContext(NamedTuple):
    database: SemanticDatabase
    all_results: Sequence[FileResult]
    """Every occurrence, skipped ones included."""
    active_results: Sequence[FileResult]
    """The occurrences that are not skipped, in the whole repository."""
    selected_results: Sequence[FileResult]
    """The active occurrences that the path arguments select."""
    file_references: FileReferenceResolver
    paths_with_new_names: Sequence[str]
    macros: Sequence[Macro]
    """The function-like macros of all C++ files."""
    unsearched_paths: Sequence[str]
    """The files outside the sparse checkout of a partial clone."""
    analyzed_paths: frozenset[str] | None = None
    """The files whose contents were scanned, or None for all."""

    @property
    def is_git_work_tree(self) -> bool:
        """Whether the files are those of a git work tree, and not of the index, a commit or a plain directory."""
        tree = self.database.project.tree
        return isinstance(tree, WorkingTree) and tree.has_git

    def list_active_path_results(self) -> list[FileResult]:
        """Return those of `active_results` whose source is a path."""
        return [result for result in self.active_results if result.source.is_path]

    def index_active_content_results(self) -> dict[str, FileResult]:
        """Return those of `active_results` whose source is the content of a file, by path."""
        return {result.source.path: result for result in self.active_results if not result.source.is_path}

    def list_selected_path_results(self) -> list[FileResult]:
        """Return those of `selected_results` whose source is a path."""
        return [result for result in self.selected_results if result.source.is_path]


Check = Callable[[CheckContext, ConflictSet], None]
"""Adds the conflicts that it finds to the set."""
