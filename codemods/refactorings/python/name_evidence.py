"""Repository-wide facts about the old names, each computed when an occurrence first needs it."""

import builtins
import re
from collections.abc import Iterator

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.refactorings.python.prose import should_rename_prose
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import Rename, RenameKind
from codemods.search.scanner import SearchPattern
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.dynamic_lookups import DynamicLookup, LookupKind
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.module_escapes import ModuleEscapes
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.sites import Site, find_sites

# These only select the files to parse.
_DEFINITION = rb"(?:def|class) +%s\b"
_ENUMERATION = rb"(?:vars|dir|getmembers)\([\w.]*%s\)|%s\.__dict__"
_WHOLE_STRING = rb"""["']%s["']"""


class NameEvidence:
    def __init__(self, renames: PythonRenameMap) -> None:
        self._renames, self._model = renames, renames.model
        self._access = renames.model.database.get_model(DynamicAccess)
        self._identifiers = renames.model.database.get_model(IdentifierIndex)
        self._enumerating_paths: dict[str, list[str]] = {}
        self._uniqueness: dict[str, bool] = {}
        self._definition_counts: dict[str, int] = {}
        self._computed_lookups: dict[QualifiedName, list[DynamicLookup]] = {}
        self._lookups: dict[QualifiedName, list[DynamicLookup]] = {}

    def prepare(self) -> None:
        """Compute the facts that many rules share, so that forked workers do not each repeat them."""
        for language in (Language.PYTHON, Language.CPP):
            self._identifiers.list_paths(min(self._renames.old_names), language)
        self._access.analyze_all_files()
        renames = (rename for name in sorted(self._renames.old_names) for rename in self._renames.list_renames(name))
        modules = (
            module for rename in renames if rename.removes_definition for module in self._list_exposing_modules(rename)
        )
        self._model.database.get_model(ModuleEscapes).analyze_modules(modules)

    def find_symbols(self, rename: Rename) -> frozenset[Symbol]:
        """Return the declarations that `rename` renames or moves."""
        return self._model.resolve_qualified_name(rename.old)

    def is_class(self, rename: Rename) -> bool:
        """Return whether the definition of `rename` is a class."""
        return any(symbol.kind is SymbolKind.CLASS for symbol in self.find_symbols(rename))

    def is_unique(self, rename: Rename) -> bool:
        """Return whether the old name of `rename` is distinctive, and nothing else in the repository declares it."""
        name = rename.old[-1]
        if name not in self._uniqueness:
            self._uniqueness[name] = is_distinctive_name(name) and self._has_no_other_declaration(rename)
        return self._uniqueness[name]

    def is_only_definition(self, name: str) -> bool:
        """Return whether exactly one file defines a class or function `name`, and it is not a builtin."""
        return self._count_definitions(name) == 1 and not hasattr(builtins, name)

    def _count_definitions(self, name: str) -> int:
        if name not in self._definition_counts:
            paths = self._find_python_paths(name, _DEFINITION % re.escape(encode(name)))
            self._definition_counts[name] = sum(not path.endswith(".pyi") for path in paths)
        return self._definition_counts[name]

    def find_unique_definition(self, name: str) -> QualifiedName | None:
        """Return the renamed class or function that the unqualified `name` must denote in a document."""
        rename = next((rename for rename in self._renames.list_renames(name) if rename.removes_definition), None)
        return rename.old if rename and self.is_only_definition(name) else None

    def iter_whole_strings(self, name: str) -> Iterator[Site]:
        """Yield the string literals of the project's Python files that equal `name`."""
        for path in self._find_python_paths(name, _WHOLE_STRING % re.escape(encode(name))):
            if module := self._model.names.get_module(path):
                yield from (site for site in find_sites(module, name) if site.is_whole_string)

    def is_module_escaping(self, rename: Rename) -> bool:
        """Return whether a receiver of unknown type may be a module that exposes the symbol of `rename`."""
        return any(map(self._access.is_escaping_module, self._list_exposing_modules(rename)))

    def is_looked_up_dynamically(self, rename: Rename, path: str) -> bool:
        """Return whether a string in the file at `path` may become an attribute of a module that exposes the symbol."""
        name = rename.old[-1]
        if rename.old not in self._lookups:
            self._lookups[rename.old] = self._access.may_look_up(self._list_exposing_modules(rename), name)
        lookups = self._lookups[rename.old]
        # An ordinary word is data, unless the lookup is on that very module or next to it.
        return any(
            is_distinctive_name(name) or lookup.path == path or _is_module_lookup(lookup)
            for lookup in lookups
            if lookup.kind is not LookupKind.FALLBACK or lookup.path == path
        )

    def find_computed_lookups(self, rename: Rename) -> list[DynamicLookup]:
        """Return the lookups that may build the old name of `rename`, or a name that is derived from it."""
        if rename.old not in self._computed_lookups:
            modules = self._list_exposing_modules(rename)
            self._computed_lookups[rename.old] = self._access.find_computed_lookups(modules, rename.old[-1])
        return self._computed_lookups[rename.old]

    def find_mirroring_lookup(self, rename: Rename) -> DynamicLookup | None:
        """Return a lookup in a file that enumerates both the symbol's module and one that defines the same name."""
        name, symbols = rename.old[-1], self.find_symbols(rename)
        for module in self._list_exposing_modules(rename):
            for path in self._list_enumerating_paths(module.name[-1]):
                attributes = {
                    self._model.resolve_attribute(value.symbol, name): lookup
                    for lookup in self._access.list_enumerations(path)
                    for value in lookup.receivers or ()
                    if value.symbol.kind is SymbolKind.MODULE
                }
                if symbols in attributes and attributes.keys() - {symbols, frozenset()}:
                    return attributes[symbols]
        return None

    def _list_enumerating_paths(self, module_name: str) -> list[str]:
        if module_name not in self._enumerating_paths:
            project, escaped_name = self._model.project, re.escape(encode(module_name))
            pattern = SearchPattern(_ENUMERATION % (escaped_name, escaped_name), first_match_only=True)
            paths = self._identifiers.list_paths(module_name)
            self._enumerating_paths[module_name] = project.find_matching_paths([pattern], paths)
        return self._enumerating_paths[module_name]

    def _list_exposing_modules(self, rename: Rename) -> list[Symbol]:
        """Return the defining module, and each of its packages that re-exports the symbol."""
        name = rename.old[-1]
        definition = self._renames.reexports.resolve_definition(rename.old)
        module_names = dict.fromkeys(
            old[:length] for old in (definition, rename.old) for length in range(len(old) - 1, 0, -1)
        )
        matches = ((module_name, self._renames.match_prefix((*module_name, name))) for module_name in module_names)
        return [
            self._model.names.resolve_module(module_name)
            for module_name, match in matches
            if match and match.rename.rule == rename.rule
        ]

    def _has_no_other_declaration(self, rename: Rename) -> bool:
        name = rename.old[-1]
        renames = [
            other_rename
            for other_rename in self._renames.list_renames(name)
            if other_rename.kind is not RenameKind.MODULE
        ]
        if any(other_rename.new[-1] != rename.new[-1] for other_rename in renames) or self._count_definitions(
            name
        ) > len(renames):
            return False
        symbols = {symbol for other_rename in renames for symbol in self.find_symbols(other_rename)}
        return should_rename_prose(self._model, name, symbols)

    def _find_python_paths(self, name: str, pattern: bytes) -> list[str]:
        """Return the Python files that contain `name` and match `pattern`."""
        patterns = [SearchPattern(pattern, first_match_only=True)]
        return self._model.project.find_matching_paths(patterns, self._identifiers.list_paths(name))


def _is_module_lookup(lookup: DynamicLookup) -> bool:
    """Return whether `lookup` takes any name, and is on a known module."""
    return lookup.kind is not LookupKind.EVALUATION and lookup.receivers is not None
