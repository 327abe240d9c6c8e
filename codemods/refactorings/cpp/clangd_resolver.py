"""Classification by clangd of the references that static analysis leaves unresolved."""

import re
from collections.abc import Sequence
from pathlib import Path

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.refactorings.cpp.classifier import UsageClassifier
from codemods.refactorings.cpp.matches import Match
from codemods.refactorings.cpp.reference_rewriter import ReferenceRewriter
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.refactorings.unresolved import create_failure_conflict
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.cpp.clangd import Clangd
from codemods.semantic.cpp.conditional_types import may_depend_on_configuration
from codemods.semantic.cpp.symbols import Position
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.source_file import SourceFile


class ClangdResolver:
    """Construct it before workers are forked: it sends all queries of the project to one server."""

    def __init__(self, renames: CppRenameMap, build_directory: str) -> None:
        self._renames = renames
        self._model = renames.model
        self._classifier = UsageClassifier(renames)
        project = renames.database.project
        patterns = [create_literal_pattern(name) for name in renames.by_unqualified_name]
        query_lists = project.search(patterns, project.list_paths_by_language(Language.CPP), self._list_queries)
        self._queries = {query for queries in query_lists for query in queries}
        self._clangd = renames.database.get_model(Clangd)
        self._referents = self._clangd.find_referents(self._queries, Path(build_directory))

    def resolve_match(self, match: Match, position: Position) -> Match | None:
        """Return the unresolved `match` as clangd resolves it: None for another symbol, unchanged if uncertain."""
        if position not in self._queries:
            return match
        if position not in self._referents and (failure := self._clangd.failure):
            return match._replace(rename=match.rename._replace(conflict=create_failure_conflict(failure)))
        referent = self._referents.get(position)
        if referent is None:
            return match
        if referent.declaration:
            return self._classify_project_symbol(match, referent.declaration)
        return self._classify_external_symbol(match, referent.scope)

    def _list_queries(self, source: SourceFile, *_: object) -> list[Position]:
        """Return the positions of the unresolved references in `source` that clangd can decide."""
        queries = []

        def record_query(match: Match, position: Position) -> Match:
            if not match.rename.conflict and self._has_single_meaning(source, position.offset, match.rename.old[-1]):
                queries.append(position)
            return match

        name_ranges = [
            (start, end, name)
            for name in self._renames.by_unqualified_name
            for start, end in find_whole_identifiers(source, name)
        ]
        ReferenceRewriter(source, self._renames, record_query).find_occurrences(sorted(name_ranges))
        return queries

    def _has_single_meaning(self, source: SourceFile, offset: int, name: str) -> bool:
        """Return whether the identifier is one reference. clangd sees one configuration, and reports one expansion."""
        usages = find_usages(self._model, source, offset, name)
        if not _have_kind(usages, UsageKind.REFERENCE):
            return False
        if any(may_depend_on_configuration(self._model, usage) for usage in usages):
            return False
        written_usage = Usage(UsageKind.REFERENCE, self._model.trees.find_node(source, offset))
        return len(usages) == 1 or written_usage.is_member_access

    def _classify_project_symbol(self, match: Match, declaration: Position) -> Match | None:
        name = match.rename.old[-1]
        source = self._model.project.get_file(declaration.path)
        is_cpp_file = source is not None and source.language is Language.CPP
        if not (source and is_cpp_file and source.content.startswith(encode(name), declaration.offset)):
            return match
        usages = find_usages(self._model, source, declaration.offset, name)
        if not _have_kind(usages, UsageKind.DECLARATION):
            return match
        declaration_match = self._classifier.classify_usages(usages, name)
        if declaration_match is None:
            return None
        rename = declaration_match.rename
        # A move rewrites the qualifier, which depends on the lookup that failed.
        if declaration_match.is_unresolved or not rename.is_in_place or self._may_be_hidden(rename):
            return match
        return match._replace(rename=rename, is_unresolved=False)

    def _may_be_hidden(self, rename: Rename) -> bool:
        """Return whether a related class, which may be the receiver's, has another member of the new name."""
        if rename.new == rename.old or not rename.is_member:
            return False
        related_members = self._model.hierarchy.list_related(rename.declarations[0], rename.new[-1])
        return not all(map(self._renames.is_renamed, related_members))

    def _classify_external_symbol(self, match: Match, scope: str) -> Match | None:
        """Return None unless the header may be a generated or installed copy that declares a renamed symbol."""
        scope_parts = set(re.findall(r"\w+", scope))
        for rename in self._renames.by_unqualified_name[match.rename.old[-1]]:
            old_scope = rename.old[:-1]
            may_be_same_scope = scope_parts.issuperset(old_scope) if old_scope else not scope_parts
            if may_be_same_scope:
                return match
        return None


def _have_kind(usages: Sequence[Usage], kind: UsageKind) -> bool:
    return {usage.kind for usage in usages} == {kind}
