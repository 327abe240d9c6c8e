"""Whether anything other than the project's Python classes can declare a member name."""

import re
import sys
from collections import defaultdict
from collections.abc import Set
from functools import cached_property

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_common_api_name, is_generic_name
from codemods.semantic.python.import_graph import ImportGraph, list_imported_names
from codemods.semantic.python.libraries import Library, find_library, list_builtin_members
from codemods.semantic.python.model import PythonModel
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.source_file import SourceFile

_SCHEMA_SUFFIXES = (".proto", ".thrift", ".fbs", ".capnp", ".graphql", ".avsc", ".pyx", ".pxd", ".pxi", ".i")
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w*")
_YAML_KEY_OR_SCALAR = re.compile(rb"(?m)(?:^[ \t-]*|[:,{\[][ \t]*)['\"]?([A-Za-z_]\w*)(?=['\"]?[ \t]*(?:[:,}\]#\r]|$))")
_QUOTED_IDENTIFIER = re.compile(rb'[({]\s*"([A-Za-z_]\w*)"\s*,')
_COMMAND_LINE_OPTION = re.compile(rb"""(?:['"]--|dest=['"]|add_argument\(\s*['"])(\w[\w-]*)['"]""")
_UNIVERSAL_LIBRARIES = frozenset({"collections", "datetime", "pathlib"})
"""Callers pass their objects to code that does not import them."""
_TYPE_CHECKER_MODULES = frozenset({"_typeshed"})
"""They do not exist at run time."""


def may_be_declared_externally(
    model: PythonModel, name: str, path: str | None, excluded_libraries: Set[str] = frozenset()
) -> bool:
    """Return whether an object in the file at `path` may have a member `name` that no class of the project declares.

    A `path` of None stands for any file other than a test.
    """
    return model.database.get_model(ExternalMembers).may_declare(name, path, excluded_libraries)


class StubbedBindings:
    """The binding strings for which the database has generated stubs. `ExtensionStubs` adds them."""

    def __init__(self, _database: SemanticDatabase) -> None:
        self.positions: set[tuple[str, int]] = set()
        self.qualified_names: dict[str, set[QualifiedName]] = defaultdict(set)
        """The absolute names that those strings declare, by their last component."""


class ExternalMembers:
    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._project = database.project
        self._builtin_members = list_builtin_members()
        self._libraries: dict[str, Library | None] = {}
        self._importers: dict[str, list[SourceFile]] = {}

    def may_declare(self, name: str, path: str | None, excluded_libraries: Set[str]) -> bool:
        """Return whether a builtin, generated code or a library that reaches the file at `path` may declare `name`."""
        if name in self._builtin_members or name in self._generated_members or self._is_missing_from_stub(name):
            return True
        library_names = self._database.get_model(ImportGraph).find_reaching_libraries(path) | _UNIVERSAL_LIBRARIES
        library_names -= _TYPE_CHECKER_MODULES | excluded_libraries
        return any(self._may_library_declare(library_name, name) for library_name in sorted(library_names))

    def _is_missing_from_stub(self, name: str) -> bool:
        """Return whether a binding declares `name` in a class whose stub, a file of the project, lacks it."""
        model = self._database.get_model(PythonModel)
        bound_names = self._database.get_model(StubbedBindings).qualified_names.get(name, ())
        return not all(
            any(symbol.path for symbol in model.resolve_qualified_name(bound_name)) for bound_name in bound_names
        )

    def _may_library_declare(self, library_name: str, name: str) -> bool:
        library = self._get_library(library_name)
        if library is None:
            return self._may_absent_library_declare(library_name, name)
        if library_name in sys.stdlib_module_names:
            return library.declares_member(name)
        if (library.has_compiled_code and is_generic_name(name)) or library.declares_member(name):
            return True
        # A library returns and inherits from the classes of its own dependencies.
        dependencies = map(self._get_library, sorted(library.imported_names - sys.stdlib_module_names))
        return any(dependency and dependency.declares_member(name) for dependency in dependencies)

    def _may_absent_library_declare(self, library_name: str, name: str) -> bool:
        if not is_generic_name(name):
            return False
        importers = self._find_importers(library_name)
        if is_common_api_name(name):
            return bool(importers)
        # A project that uses a library's member with a rarer name does so in some file that imports the library.
        access = re.compile(rb"\.%s\b(?<!\bself\.%s)" % ((re.escape(encode(name)),) * 2))
        return any(access.search(source.content) for source in importers)

    def _find_importers(self, library_name: str) -> list[SourceFile]:
        """Return the files whose code, unlike a string of sample code, imports `library_name`."""
        if library_name not in self._importers:
            paths = self._database.get_model(ImportGraph).list_importers(library_name)
            sources = filter(None, map(self._project.get_file, paths))
            self._importers[library_name] = [
                source for source in sources if library_name in list_imported_names(source.masked_code)
            ]
        return self._importers[library_name]

    def _get_library(self, name: str) -> Library | None:
        if name not in self._libraries:
            is_project_module = self._database.get_model(PythonModel).names.modules.is_module((name,))
            self._libraries[name] = None if is_project_module else find_library(name)
        return self._libraries[name]

    @cached_property
    def _generated_members(self) -> frozenset[str]:
        """The names in generator inputs and extension modules, and the attributes of parsed command lines."""
        paths = self._project.tree.paths
        schema_paths = [path for path in paths if path.endswith(_SCHEMA_SUFFIXES)]
        # A hidden YAML file configures a tool, such as a CI service.
        yaml_paths = [path for path in paths if path.endswith((".yaml", ".yml")) and "/." not in f"/{path}"]
        cpp_paths = self._project.list_paths_by_language(Language.CPP)
        python_paths = self._project.list_paths_by_language(Language.PYTHON)
        return frozenset().union(
            *self._collect_names(schema_paths, rb"\w", _IDENTIFIER),
            *self._collect_names(yaml_paths, rb":", _YAML_KEY_OR_SCALAR),
            *self._collect_names(cpp_paths, rb"pybind11|nanobind|\.def\(|PyMethodDef|PyGetSetDef", _QUOTED_IDENTIFIER),
            *self._collect_names(python_paths, rb"add_?(?:argument|option)\(", _COMMAND_LINE_OPTION),
        )

    def _collect_names(self, paths: list[str], marker: bytes, pattern: re.Pattern[bytes]) -> list[set[str]]:
        """Return the matches of `pattern`, as identifiers, for each file among `paths` that matches `marker`."""
        stubbed_positions = self._database.get_model(StubbedBindings).positions

        def collect_in_file(source: SourceFile, _matches: list[SearchMatch]) -> set[str]:
            if stubbed_positions and source.language is Language.CPP:
                matches = pattern.finditer(source.content)
                names = {match[1] for match in matches if (source.path, match.start(1)) not in stubbed_positions}
            else:
                names = set(pattern.findall(source.content))
            return {decode(name).replace("-", "_") for name in names}

        return self._project.search([SearchPattern(marker, first_match_only=True)], paths, collect_in_file)
