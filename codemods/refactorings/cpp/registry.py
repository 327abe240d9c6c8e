"""Deferred loading of the C++ analysis, which a run with no match does not need."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.mangled_names import MangledComponent
from codemods.syntax.source_file import SourceFile

FileRewriter = Callable[[SourceFile, list[tuple[int, int, str]]], list[Occurrence]]
"""Returns the occurrences in a file, given the start, end and text of each unqualified old name."""


class ProjectRewriter(NamedTuple):
    rewrite_file: FileRewriter
    rewrite_mangled_component: Callable[[SourceFile, MangledComponent], Occurrence | None]
    affected_words: list[str]
    """The identifiers, other than the rules' own, whose references change when a definition moves."""


def load_project_rewriter(rules: Sequence[Rule], database: SemanticDatabase) -> ProjectRewriter:
    """Index the project for `rules`, and return their rewriter."""
    from codemods.refactorings.cpp.mangled_names import rewrite_mangled_component
    from codemods.refactorings.cpp.reference_rewriter import ReferenceRewriter
    from codemods.refactorings.cpp.rename_builder import build_rename_map

    renames = build_rename_map(rules, database)
    resolve_match = None
    if build_directory := rules[0].build_directory:
        from codemods.refactorings.cpp.clangd_resolver import ClangdResolver

        resolve_match = ClangdResolver(renames, build_directory).resolve_match
    return ProjectRewriter(
        lambda source, name_ranges: ReferenceRewriter(source, renames, resolve_match).find_occurrences(name_ranges),
        lambda source, component: rewrite_mangled_component(source, renames, component),
        sorted(renames.affected_words),
    )
