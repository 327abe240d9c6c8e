"""The source files that contain an identifier, so that a query about one name does not read the whole repository."""

import re
from collections import defaultdict
from collections.abc import Iterable

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.fact_search import FactSearch
from codemods.syntax.identifiers import NON_IDENTIFIER_TO_SPACE

_IMPORT_PREFIX = re.compile(rb"\bimport[ \t]*(?:\([\w\s,]*|[ \t][\w., \t]*)\Z|\bfrom[ \t]+[\w.]*\Z")
_MAX_IMPORT_LENGTH = 2000
_MIN_NAMES_FOR_TOKENIZATION = 200
"""Compiling the patterns of more names takes longer than splitting every file into identifiers."""


class IdentifierIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._fact_search = database.get_model(FactSearch)
        self._expected_names: set[str] = set()
        self._paths: dict[Language, dict[str, list[str]]] = defaultdict(dict)

    def expect_names(self, names: Iterable[str]) -> None:
        """Include `names` in the next search, because they will probably be queried. No result depends on this."""
        self._expected_names.update(names)

    def list_paths(self, name: str, language: Language = Language.PYTHON) -> list[str]:
        """Return the files of `language` that may contain the identifier `name`."""
        paths_by_name = self._paths[language]
        if name not in paths_by_name:
            paths_by_name.update(
                self._search_paths(sorted({name, *self._expected_names} - paths_by_name.keys()), language)
            )
        return paths_by_name[name]

    def _search_paths(self, names: list[str], language: Language) -> dict[str, list[str]]:
        paths = self._project.list_paths_by_language(language)
        ascii_names = {name for name in names if name.isascii() and name.isidentifier()}
        if len(ascii_names) < _MIN_NAMES_FOR_TOKENIZATION:
            return self._search_by_patterns(names, paths)
        other_names = [name for name in names if name not in ascii_names]
        return self._search_by_tokens(ascii_names, paths) | self._search_by_patterns(other_names, paths)

    def _search_by_tokens(self, names: set[str], paths: list[str]) -> dict[str, list[str]]:
        encoded_names = set(map(encode, names))

        def find_names(path: str, text: bytes, _: list[SearchMatch]) -> tuple[str, set[bytes]]:
            return path, encoded_names.intersection(text.translate(NON_IDENTIFIER_TO_SPACE).split())

        paths_by_name: dict[str, list[str]] = {name: [] for name in names}
        any_identifier = SearchPattern(rb"\w", first_match_only=True)
        for path, contained_names in self._project.search_texts([any_identifier], paths, find_names):
            for name in contained_names:
                paths_by_name[name.decode()].append(path)
        return paths_by_name

    def _search_by_patterns(self, names: list[str], paths: list[str]) -> dict[str, list[str]]:
        patterns = [
            SearchPattern(rb"(?m)(?:^|\W)%s(?:[^\w\n]|$)" % re.escape(encode(name)), first_match_only=True)
            for name in names
        ]
        return dict(zip(names, self._fact_search.list_paths_by_pattern(patterns, paths), strict=True))


def is_in_import_text(content: bytes, offset: int) -> bool:
    """Return whether the name at `offset` is certainly in an import statement, or in text that reads like one."""
    search_start = max(0, offset - _MAX_IMPORT_LENGTH)
    keyword_start = max(content.rfind(keyword, search_start, offset) for keyword in (b"import", b"from"))
    return keyword_start >= 0 and _IMPORT_PREFIX.match(content, keyword_start, offset) is not None
