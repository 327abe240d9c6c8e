"""The top-level classes and functions of the project, by unqualified name."""

import re

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.name_resolver import NameResolver, Symbols, get_scope_symbol
from codemods.semantic.python.symbols import Symbol


class TopLevelIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._names = database.get_model(NameResolver)
        self._symbols_by_name: dict[str, Symbols] = {}

    def find_definitions(self, name: str) -> Symbols:
        """Return every top-level class and function with that `name`."""
        if name not in self._symbols_by_name:
            pattern = SearchPattern(rb"(class|def)\s+%s\s*[(:[]" % re.escape(encode(name)), first_match_only=True)
            paths = self._project.list_paths_by_language(Language.PYTHON)
            symbols = self._project.search([pattern], paths, lambda source, _: self._find_in_file(source.path, name))
            self._symbols_by_name[name] = frozenset(symbols)
        return self._symbols_by_name[name]

    def _find_in_file(self, path: str, name: str) -> Symbol | None:
        module = self._names.get_module(path)
        scopes = module.find_scopes((name,)) if module else []
        return get_scope_symbol(scopes[0]) if scopes else None
