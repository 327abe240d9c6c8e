"""The base of the refactorings of [flags]."""

from collections.abc import Iterable, Mapping, Sequence

from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.syntax.source_file import SourceFile


class FlagRefactoring(Refactoring):
    """The edits of one file depend on the usages in all files, so the whole repository is analysed at once."""

    prepares_for_check = False
    _occurrences_by_path: Mapping[str, Sequence[Occurrence]] | None = None

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return a pattern for each old name."""
        return [create_literal_pattern(rule.old) for rule in self.rules]

    def prepare(self) -> None:
        """Analyse the repository."""
        self._get_occurrences_by_path()

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the occurrences in the content of `source`. A path contains no flag."""
        return () if source.is_path else self._get_occurrences_by_path().get(source.path, ())

    def analyze_repository(self) -> Mapping[str, Sequence[Occurrence]]:
        """Return the occurrences of all files, by path."""
        raise NotImplementedError

    def _get_occurrences_by_path(self) -> Mapping[str, Sequence[Occurrence]]:
        if self._occurrences_by_path is None:
            self._occurrences_by_path = self.analyze_repository()
        return self._occurrences_by_path
