"""The sites of a name in the whole project, within a budget that keeps a query on a large project fast."""

import re
from functools import cached_property

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.project.project import get_text
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile

_MAX_INDEXED_FILES = 600
"""The syntax trees of a larger project do not stay in memory, so each query would parse its files again."""
_MAX_SITES = 600


class ReferenceIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._identifiers = database.get_model(IdentifierIndex)
        self._project = database.project
        self._paths_by_name: dict[str, list[str] | None] = {}

    def find_code_sites(self, name: str) -> list[Site] | None:
        """Return the sites of `name` in the project's code, or None if finding them would exceed the budget."""
        if name not in self._paths_by_name:
            self._paths_by_name[name] = self._find_paths(name)
        paths = self._paths_by_name[name]
        return None if paths is None else self._list_sites(name, paths)

    def search_code_sites(self, name: str, prefilter: bytes) -> list[Site]:
        """Return sites of `name`, at least those in the files that match the regex `prefilter`. No budget applies."""
        if (sites := self.find_code_sites(name)) is not None:
            return sites
        paths = self._identifiers.list_paths(name)
        return self._list_sites(name, [path for path in paths if re.search(prefilter, self._project.read_text(path))])

    def _list_sites(self, name: str, paths: list[str]) -> list[Site]:
        modules = filter(None, map(self._model.names.get_module, paths))
        return [site for module in modules for site in module.source.get_analysis(_CodeSites).get_sites(name)]

    @cached_property
    def _contents(self) -> dict[str, bytes] | None:
        paths = self._project.list_paths_by_language(Language.PYTHON)
        if len(paths) > _MAX_INDEXED_FILES:
            return None
        return {path: get_text(self._project.read_content(path)) or b"" for path in paths}

    def _find_paths(self, name: str) -> list[str] | None:
        if self._contents is None:
            return None
        identifier = re.compile(rb"%s(?!\w)" % re.escape(encode(name)))
        site_counts = {path: len(identifier.findall(content)) for path, content in self._contents.items()}
        if sum(site_counts.values()) > _MAX_SITES:
            return None
        return [path for path, count in site_counts.items() if count]


class _CodeSites:
    """The sites that queries have found in one file. They live as long as its syntax tree."""

    def __init__(self, source: SourceFile) -> None:
        self._module = get_module_syntax(source)
        self._sites: dict[str, list[Site]] = {}

    def get_sites(self, name: str) -> list[Site]:
        """Return the sites of `name` outside strings and comments."""
        if name not in self._sites:
            self._sites[name] = [site for site in find_sites(self._module, name) if site.is_code]
        return self._sites[name]
