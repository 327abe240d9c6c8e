"""Searches of the project whose result for a file depends only on its bytes, and can therefore be cached."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from codemods.cache.fact_cache import FactCache, open_fact_cache
from codemods.project.project import Project, get_text, is_utf8
from codemods.search.scanner import Scanner, SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase

Result = TypeVar("Result")

MIN_CACHED_PATHS = 200
"""A search of fewer files is faster than loading the cache."""


class FactSearch:
    """Obtain it with `database.get_model(FactSearch)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project

    def search_facts(
        self,
        query_name: str,
        patterns: Sequence[SearchPattern],
        paths: Sequence[str],
        analyze: Callable[[bytes, list[SearchMatch]], Result | None],
    ) -> list[tuple[str, Result]]:
        """Like `Project.search_texts`, through the summary cache. Each result comes with its path.

        `analyze` returns a JSON value, in which a tuple may come back as a list. Only the text, `query_name` and
        `patterns` may determine that value.
        """
        project = self._project
        if not patterns or len(paths) < MIN_CACHED_PATHS or self._fact_cache is None:
            results = project.search_texts(patterns, paths, lambda path, text, matches: (path, analyze(text, matches)))
            return [(path, fact) for path, fact in results if fact is not None]
        paths = [path for path in paths if not project.is_excluded_file(path, b"")]
        facts = self._fact_cache.collect_facts(_SearchQuery(project, query_name, patterns, analyze), paths)
        return [(path, fact) for path, fact in zip(paths, facts, strict=True) if fact is not None]

    def list_paths_by_pattern(self, patterns: Sequence[SearchPattern], paths: Sequence[str]) -> list[list[str]]:
        """Return, for each of `patterns`, the text files among `paths` in which it matches. The result is cached."""
        path_lists: list[list[str]] = [[] for _ in patterns]
        for path, pattern_indexes in self.search_facts("pattern indexes", patterns, paths, _list_pattern_indexes):
            for pattern_index in pattern_indexes:
                path_lists[pattern_index].append(path)
        return path_lists

    @cached_property
    def _fact_cache(self) -> FactCache | None:
        return open_fact_cache(self._project.tree, self._project.start_time_ns)


class _SearchQuery(Generic[Result]):
    """The `FactQuery` of one call of `search_facts`."""

    def __init__(
        self,
        project: Project,
        name: str,
        patterns: Sequence[SearchPattern],
        analyze: Callable[[bytes, list[SearchMatch]], Result | None],
    ) -> None:
        self.key = ascii((name, list(patterns)))
        self._project = project
        self._patterns = patterns
        self._analyze = analyze
        self._scanner: Scanner | None = None

    def prepare(self) -> None:
        self._get_scanner()

    def _get_scanner(self) -> Scanner:
        self._scanner = self._scanner or Scanner(self._patterns)
        return self._scanner

    def read_file(self, path: str) -> tuple[bytes | None, bool]:
        content = self._project.read_content(path)
        return get_text(content), isinstance(content, bytes) and is_utf8(content)

    def compute_fact(self, path: str, text: bytes | None) -> Result | None:
        if text is None or self._project.is_excluded_file(path, text):
            return None
        matches = self._get_scanner().scan(text, path)
        return self._analyze(text, matches) if matches else None


def _list_pattern_indexes(_text: bytes, matches: list[SearchMatch]) -> list[int]:
    return sorted({pattern_index for pattern_index, _ in matches})
