"""The extension modules of a project, and the names that import them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.name_resolver import NameResolver
from codemods.syntax.cpp.binding_patterns import BINDING_FILE_PATTERN
from codemods.syntax.cpp.bound_names import list_module_names
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.source_file import SourceFile


class ExtensionModules:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._identifiers = database.get_model(IdentifierIndex)
        self._names = database.get_model(NameResolver)

    @cached_property
    def sources(self) -> list[SourceFile]:
        """The C++ files that can have a binding."""
        patterns = [SearchPattern(BINDING_FILE_PATTERN, first_match_only=True)]
        paths = self._project.find_matching_paths(patterns, self._project.list_paths_by_language(Language.CPP))
        return list(filter(None, map(self._project.get_file, paths)))

    @cached_property
    def qualified_names(self) -> dict[str, QualifiedName]:
        """The absolute name of each extension module, by the name in its C++ definition."""
        sources = (source for source in self.sources if re.search(rb"_MODULE|_PLUGIN|PyInit_", source.content))
        names = {module.name for source in sources for module in list_module_names(source)}
        self._identifiers.expect_names(names)
        return {name: (*self._find_package(name), name) for name in sorted(names)}

    def _find_package(self, name: str) -> QualifiedName:
        """Return the package of the project from which the module `name` is imported most often."""
        modules = self._names.modules
        packages = Counter(
            package
            for path in self._identifiers.list_paths(name)
            for package in self._iter_imported_packages(path, name)
            if not package or modules.is_module(package)
        )
        for suffix in (".pyi", ".py"):
            for path in self._project.paths_by_basename.get(name + suffix, ()):
                packages[modules.get_package_name(path.split("/")[:-1])] += 1
        return max(packages, key=packages.__getitem__, default=())

    def _iter_imported_packages(self, path: str, name: str) -> Iterator[QualifiedName]:
        """Yield the qualifier of `name` in each import of the file at `path`, and in each dotted string."""
        module = self._names.get_module(path)
        if module is None:
            return
        for string in re.finditer(rb"""["']([\w.]+)\.%s["']""" % encode(name), module.source.content):
            yield tuple(decode(string[1]).split("."))
        for statement in module.scope.bindings.imports:
            prefix = statement.module or ()
            if statement.level:
                prefix = (*self._names.modules.get_package_name(path.split("/")[: -statement.level]), *prefix)
            for imported_name in [(*prefix, *imported.name) for imported in statement.names] or [prefix]:
                if name in imported_name:
                    yield imported_name[: len(imported_name) - 1 - imported_name[::-1].index(name)]
