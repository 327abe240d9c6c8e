"""The refactoring of `function(old) = function(new)` under [symbols]."""

from collections.abc import Iterable, Sequence

from codemods.base.enums import Language
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.registry import exclude_resolved_bindings, load_python_database
from codemods.refactorings.python.parameters.registry import load_occurrence_finder
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile


class RenameParameter(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._old_names = sorted({get_unqualified_name(rule.old) for rule in rules})
        self._occurrences_by_path: dict[str, list[Occurrence]] | None = None

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` names a parameter."""
        return rule.names_parameter

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each old name."""
        return [create_literal_pattern(name, first_match_only=True) for name in self._old_names]

    def get_conflict_patterns(self) -> list[SearchPattern]:
        """Return the pattern of a `**` argument, which can pass the keyword in a file that does not contain it."""
        return [SearchPattern(rb"[(,\s]\*\*\s*[\w{(]", first_match_only=True)]

    def prepare(self) -> None:
        """Classify every occurrence in the repository."""
        self._get_occurrences_by_path()

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the occurrences in `source`."""
        contains_old_name = any(pattern_index < len(self._old_names) for pattern_index, _ in matches)
        if source.is_path or not (contains_old_name or source.language is Language.PYTHON):
            return ()
        return exclude_resolved_bindings(source, self._get_occurrences_by_path().get(source.path, ()), self.database)

    def _get_occurrences_by_path(self) -> dict[str, list[Occurrence]]:
        if self._occurrences_by_path is None:
            database = load_python_database(self.rules, self.database)
            self._occurrences_by_path = load_occurrence_finder()(self.rules, database)
        return self._occurrences_by_path
