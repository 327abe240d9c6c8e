"""Doctests that run in two modules, because `f.__doc__ = other.g.__doc__` copies them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol
from codemods.syntax.python.sites import Site, find_sites

_DOCSTRING_COPY = SearchPattern(rb"\.__doc__ *= *[\w.(\s]+\.__doc__", first_match_only=True)
_DOCTEST_CODE = re.compile(r"(?m)^\s*(?:>>>|\.\.\.) (.*)")
_UNQUALIFIED_NAME = re.compile(r"(?<![\w.])\w+")


class DocstringCopy(NamedTuple):
    path: str
    offset: int
    """The location of the assignment."""
    original_path: str


class CopiedDocstrings:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)

    def find_ambiguous_copy(self, symbol: Symbol) -> DocstringCopy | None:
        """Return a copied doctest in which one name denotes `symbol` in one module, and another symbol in the other."""
        names, name = self._model.names, symbol.name[-1]
        for copy in self._copies_by_name.get(name, ()):
            original, duplicate = (
                names.resolve_module_attribute(names.get_module_symbol(path), name)
                for path in (copy.original_path, copy.path)
            )
            if original and duplicate and symbol in original ^ duplicate:
                return copy
        return None

    @cached_property
    def _copies_by_name(self) -> dict[str, list[DocstringCopy]]:
        """The copies, by each unqualified name in the code of their doctests."""
        candidate_paths = self._model.database.get_model(IdentifierIndex).list_paths("__doc__")
        paths = self._model.project.find_matching_paths([_DOCSTRING_COPY], candidate_paths)
        modules = filter(None, map(self._model.names.get_module, paths))
        copies = defaultdict(list)
        for site in (site for module in modules for site in find_sites(module, "__doc__")):
            for original_path, docstring in self._iter_copied_docstrings(site):
                for name in set(_UNQUALIFIED_NAME.findall(" ".join(_DOCTEST_CODE.findall(docstring)))):
                    copies[name].append(DocstringCopy(site.module.source.path, site.start, original_path))
        return copies

    def _iter_copied_docstrings(self, site: Site) -> Iterator[tuple[str, str]]:
        """Yield the path and the text of each docstring that is read at `site` and assigned."""
        statement, node = site.get_ancestor(1), site.node
        if not (isinstance(statement, ast.Assign) and statement.value is node and isinstance(node, ast.Attribute)):
            return
        for value in self._model.evaluate_node(site.scope, node.value) or ():
            for scope in self._model.names.find_scopes(value.symbol):
                if isinstance(scope.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                    yield value.symbol.path, ast.get_docstring(scope.node) or ""
