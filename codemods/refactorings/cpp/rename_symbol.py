"""The C++ part of [symbols]: qualified names, resolved by scope, with no build."""

from collections.abc import Iterable, Iterator, Sequence

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.operators import exclude_operator_names
from codemods.refactorings.cpp.registry import ProjectRewriter, load_project_rewriter
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.identifiers import IDENTIFIER_BYTES, find_identifier_range
from codemods.syntax.mangled_names import list_mangled_components
from codemods.syntax.source_file import DOCUMENTATION_SUFFIXES, SourceFile


class CppRenameSymbol(Refactoring):
    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` can name a C++ symbol."""
        return rule.may_name_cpp_symbol

    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._old_names = list(dict.fromkeys(rule.old.rpartition("::")[2] for rule in rules))
        self._names_and_lengths = [(name, len(encode(name))) for name in self._old_names]
        self._rewriter: ProjectRewriter | None = None

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each unqualified old name."""
        return [create_literal_pattern(name) for name in self._old_names]

    def get_conflict_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each other name that a definition move affects, such as an enumerator."""
        if not any(map(_may_move_definition, self.rules)):
            return []
        words = [word for word in self._get_rewriter().affected_words if word not in self._old_names]
        self._names_and_lengths[len(self._old_names) :] = [(word, len(encode(word))) for word in words]
        return [create_literal_pattern(word) for word in words]

    def prepare(self) -> None:
        """Index the declarations of the old and new names."""
        self._get_rewriter()

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the declarations of, and the references to, the renamed symbols in `source`."""
        references = exclude_operator_names(source, self._find_references(source, matches), self.database)
        return [*references, *self._iter_mangled_references(source, matches)]

    def _iter_mangled_references(self, source: SourceFile, matches: list[SearchMatch]) -> Iterator[Occurrence]:
        for pattern_index, end in matches:
            start = end - self._names_and_lengths[pattern_index][1]
            if source.is_path or not source.content[start - 1 : start].isdigit():
                continue
            for component in list_mangled_components(source, *find_identifier_range(source, start, end)):
                is_match = (component.start, component.end) == (start, end)
                if is_match and (occurrence := self._get_rewriter().rewrite_mangled_component(source, component)):
                    yield occurrence

    def _find_references(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        content = source.content
        is_cpp_or_document = source.language is Language.CPP or source.path.endswith(DOCUMENTATION_SUFFIXES)
        may_contain_cpp = is_cpp_or_document or b"::" in content or b"namespace" in content
        if source.is_path or not may_contain_cpp:
            return ()
        name_ranges = []
        for pattern_index, end in matches:
            name, length = self._names_and_lengths[pattern_index]
            start = end - length
            if end < len(content) and content[end] in IDENTIFIER_BYTES:
                continue
            if find_identifier_range(source, start, end) == (start, end):
                name_ranges.append((start, end, name))
        return self._get_rewriter().rewrite_file(source, name_ranges) if name_ranges else ()

    def _get_rewriter(self) -> ProjectRewriter:
        if self._rewriter is None:
            self.database.project.start_listing()
            self._rewriter = load_project_rewriter(self.rules, self.database)
        return self._rewriter


def _may_move_definition(rule: Rule) -> bool:
    changes_scope = rule.new is not None and rule.old.rpartition("::")[0] != rule.new.rpartition("::")[0]
    return changes_scope and rule.move and not rule.merge
