"""Which libraries can supply objects to the code of a file, judged by the imports between top-level packages."""

import re
import sys
from collections import defaultdict
from functools import cached_property

from codemods.base.encoding import decode
from codemods.base.paths import is_test_path
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.module_index import PYTHON_SUFFIXES, ModuleIndex, split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver

# Parsing every file would take longer than the rest of a plan. A false match only makes a name less unique.
_IMPORT_STATEMENT = re.compile(
    rb"\n([ \t]*)(?:from +(\w+)[\w.]* +import\b|import +((?:[\w.]+(?: +as +\w+)?(?:, *)?)+) *(?=[#;\r\n]|\Z))"
)
_DEVELOPMENT_TOOLS = frozenset(
    "pytest _pytest unittest mock doctest hypothesis nose nox tox setuptools distutils sphinx docutils".split()
)
"""Their objects stay in the tests and in the files that import them."""


class ImportGraph:
    def __init__(self, database: SemanticDatabase) -> None:
        self._modules = database.get_model(ModuleResolver)
        self._index = database.get_model(ModuleIndex)
        paths = [path for path in database.project.tree.paths if path.endswith(PYTHON_SUFFIXES)]
        self._imports_by_path = dict(
            database.project.search(
                [SearchPattern(b"import ", first_match_only=True)],
                paths,
                lambda source, _: (source.path, list_imported_names(source.content)),
            )
        )
        self._imports_by_package: dict[str, set[str]] = defaultdict(set)
        for path, names in self._imports_by_path.items():
            self._imports_by_package[self._get_package(path)] |= names
        self._libraries_by_package: dict[str, frozenset[str]] = {}

    def find_reaching_libraries(self, path: str | None) -> frozenset[str]:
        """Return the top-level names of the libraries whose objects may reach the file at `path`, or any if None."""
        if path is None:
            return self._all_libraries - _DEVELOPMENT_TOOLS
        package = self._get_package(path)
        if package not in self._libraries_by_package:
            self._libraries_by_package[package] = frozenset(filter(self._is_library, self._collect_imports(package)))
        libraries = self._libraries_by_package[package]
        if is_test_path(path):
            return libraries
        return libraries - (_DEVELOPMENT_TOOLS - self._imports_by_path.get(path, frozenset()))

    def list_importers(self, library_name: str) -> list[str]:
        """Return the files with a line in the form of an import of `library_name`."""
        return [path for path, names in self._imports_by_path.items() if library_name in names]

    @cached_property
    def _all_libraries(self) -> frozenset[str]:
        return frozenset(filter(self._is_library, set[str]().union(*self._imports_by_package.values())))

    def _collect_imports(self, package: str) -> set[str]:
        """Return what `package` and the files that call it import, directly or through the project's packages."""
        names = {package}.union(*(names for names in self._imports_by_path.values() if package in names))
        pending = list(names)
        while pending:
            new_names = self._imports_by_package.get(pending.pop(), set()) - names
            names |= new_names
            pending += new_names
        return names - {package}

    def _get_package(self, path: str) -> str:
        name = self._modules.get_module_name(split_module_path(path))
        return name[0] if name else ""

    def _is_library(self, name: str) -> bool:
        if name in sys.stdlib_module_names:
            return True
        # A script imports its siblings by their unqualified names.
        is_script = any(
            path[:-1] not in self._index.packages for path in self._index.paths_by_unqualified_name.get(name, ())
        )
        return not (is_script or self._modules.is_module((name,)))


def list_imported_names(content: bytes, *, top_level: bool = False) -> frozenset[str]:
    """Return the first part of each absolute import in `content`; with `top_level`, of the unindented ones only."""
    names: set[str] = set()
    for indentation, source_module, imported_modules in _IMPORT_STATEMENT.findall(b"\n" + content):
        if not (top_level and indentation):
            modules = decode(source_module or imported_modules).replace(".", " ").split(",")
            names.update(word for module in modules for word in module.split()[:1])
    return frozenset(names)
