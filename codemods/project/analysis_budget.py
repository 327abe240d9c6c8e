"""A bound on the memory of tokens and syntax trees, which are many times the size of their source."""

from codemods.syntax.source_file import SourceFile


class AnalysisBudget:
    """Releases the derived data of the least recently added files while their total size exceeds `max_bytes`."""

    def __init__(self, max_bytes: int) -> None:
        self._available_bytes = max_bytes
        self._sources: dict[SourceFile, None] = {}

    def __contains__(self, source: SourceFile) -> bool:
        return source in self._sources

    def add(self, source: SourceFile) -> None:
        """Make `source` the most recent file."""
        self.remove(source)
        self._available_bytes -= len(source.content)
        while self._available_bytes < 0 and self._sources:
            oldest_source = next(iter(self._sources))
            self.remove(oldest_source)
            oldest_source.release_analyses()
        self._sources[source] = None

    def remove(self, source: SourceFile) -> None:
        """Stop accounting for `source`, and keep its derived data."""
        if source in self._sources:
            del self._sources[source]
            self._available_bytes += len(source.content)
