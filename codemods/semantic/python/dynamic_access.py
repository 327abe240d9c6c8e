"""The dynamic lookups of the project: the only way for a string to become an attribute or a global."""

import ast
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.base.parallel import parallel_filter_map
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.constant_strings import TRANSFORM_METHODS
from codemods.semantic.python.conventions.records import is_enum_class, is_typed_dict, list_external_bases
from codemods.semantic.python.conventions.top_level_index import TopLevelIndex
from codemods.semantic.python.dynamic_lookups import (
    ACCESS_CALL,
    LOOKUP,
    DynamicLookup,
    LookupKind,
    find_dynamic_lookups,
    find_expression,
    has_computed_access,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_escapes import ModuleEscapes
from codemods.semantic.python.name_sources import NameSources, Strings
from codemods.semantic.python.overrides import find_member_declarations
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value, ValueKind
from codemods.syntax.python.sites import find_sites
from codemods.syntax.source_file import SourceFile

_PATHS_PER_BATCH = 256
# These only select the files to parse: the constant text next to a concatenation or a placeholder, and a class's name.
# `re` searches for alternatives that start with a letter much faster as separate patterns.
_PREFIXES = (
    re.compile(rb"""["'](\w+)(?:["']\s*\+|[{%])"""),
    re.compile(rb"""startswith\(["'](\w+)"""),
    re.compile(rb"""join\([\[(]["'](\w+)"""),
)
_SUFFIXES = (re.compile(rb"""(?:\+\s*["']|\}|%[sd])(\w+)["']"""), re.compile(rb"""endswith\(["'](\w+)["']"""))
_CLASS_NAME = re.compile(rb"\.__name__")
_CASE_CONVERSION = re.compile(rb"(attr\(|globals\(\))[^\n]*\.(lower|upper|casefold)\(")
_TRANSFORM_CALL = rb"\.(%s)\(" % encode("|".join(TRANSFORM_METHODS))
_STRING_OPERATIONS = (
    re.compile(rb"""["']( % \(?|\.(format|join)\([\[(]?)["'A-Z]"""),
    re.compile(rb"""[A-Z"']%s""" % _TRANSFORM_CALL),
    re.compile(rb"""\w["']\[-?\d*:"""),
    re.compile(rb"(attr\(|globals\(\))[^\n]*(%s|\.join\(|[+%%{])" % _TRANSFORM_CALL),
)
_SUMMARY_PATTERNS = (ACCESS_CALL, LOOKUP, *_PREFIXES, *_SUFFIXES, _CLASS_NAME, _CASE_CONVERSION, *_STRING_OPERATIONS)
_RECORD_REFLECTION = SearchPattern(
    rb"(\b|_)(asdict|fields|fields_dict)\(|\._fields\b|__dataclass_fields__|__attrs_attrs__|__annotations__"
    rb"|\b(get_type_hints|vars)\(|__dict__|(replace|evolve)\([^)]*\*\*",
    first_match_only=True,
)
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class _FileSummary(NamedTuple):
    path: str
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]
    has_class_name: bool
    converts_case: bool
    has_string_operation: bool


class DynamicAccess:
    """Each `containers` parameter is a collection of classes or modules."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._project = database.project
        self._model = database.get_model(PythonModel)
        self._lookups_by_path: dict[str, list[DynamicLookup]] = {}
        self._strings_by_lookup: dict[DynamicLookup, Strings] = {}

    def list_enumerations(self, path: str) -> list[DynamicLookup]:
        """Return the lookups in the file at `path` that list all attributes of a known receiver."""
        return [
            lookup for lookup in self._get_lookups([path]) if lookup.kind is LookupKind.ENUMERATION and lookup.receivers
        ]

    def list_unresolved_enumerations(self, paths: Iterable[str]) -> list[DynamicLookup]:
        """Return the lookups in the files at `paths` that list all attributes of an unknown receiver."""
        return [lookup for lookup in self._get_lookups(paths) if lookup.kind is LookupKind.UNRESOLVED_ENUMERATION]

    def analyze_all_files(self) -> None:
        """Find all lookups now and in parallel, for a caller that will query many names."""
        self._get_lookups(summary.path for summary in self._summaries)

    def may_look_up(
        self, containers: Collection[Symbol], name: str, is_possible: Callable[[DynamicLookup], bool] = bool
    ) -> list[DynamicLookup]:
        """Return lookups by which a string `name` may become an attribute of `containers`, if `is_possible`."""
        if implicit_lookups := [
            lookup for container in containers for lookup in self._find_implicit_lookups(container)
        ]:
            return implicit_lookups
        own_paths = self._list_defining_paths(containers)
        paths = list(dict.fromkeys([*own_paths, *(summary.path for summary in self._summaries)]))
        for start in range(0, len(paths), _PATHS_PER_BATCH):
            lookups = self._get_lookups(paths[start : start + _PATHS_PER_BATCH])
            reaching = [
                lookup
                for lookup in lookups
                if self._may_reach(lookup, containers, name) and self._may_receive(lookup, name) and is_possible(lookup)
            ]
            if reaching:
                return reaching
        return []

    def find_computed_lookups(self, containers: Collection[Symbol], name: str) -> list[DynamicLookup]:
        """Return the lookups that may build the attribute `name` of `containers`, or a name derived from that class."""
        paths = (
            summary.path
            for summary in self._summaries
            if summary.has_string_operation or name.startswith(summary.prefixes) or name.endswith(summary.suffixes)
        )
        lookups = [
            lookup
            for lookup in self._get_lookups(paths)
            if lookup.matches_name(name) and self._may_reach(lookup, containers, name) and self._may_build(lookup, name)
        ]
        lookups += self._find_enum_subscripts(containers, name)
        lookups += self._find_case_converting_lookups(containers, name)
        return [*lookups, *self._find_class_name_lookups(containers, name)]

    def may_use_keys(self, containers: Collection[Symbol]) -> bool:
        """Return whether the attribute names of the classes `containers` may be keys of a mapping, or be compared."""
        if any(map(self._has_named_fields, containers)):
            return True
        lookups = self._get_lookups(self._list_user_paths(containers))
        return any(
            lookup.kind is LookupKind.ENUMERATION and self._may_reach(lookup, containers, "") for lookup in lookups
        )

    @cached_property
    def reflects_records(self) -> bool:
        """Whether any file may read or set the fields of an arbitrary record by name."""
        paths = self._project.list_paths_by_language(Language.PYTHON)
        return bool(self._project.find_matching_paths([_RECORD_REFLECTION], paths))

    def has_own_lookup(self, class_symbol: Symbol) -> bool:
        """Return whether the file of the class or of an ancestor looks up computed attributes on such a receiver."""
        lookups = self._get_lookups(self._list_defining_paths([class_symbol]))
        named_lookups = (lookup for lookup in lookups if lookup.name_range and lookup.receivers)
        return any(self._may_reach(lookup, [class_symbol], "") for lookup in named_lookups)

    def contains_lookup(self, function: Symbol) -> bool:
        """Return whether the body of `function` has a dynamic lookup."""
        ranges = [scope.module.tree.get_range(scope.node) for scope in self._model.names.find_scopes(function)]
        return any(
            start <= lookup.start < end for lookup in self._get_lookups([function.path]) for start, end in ranges
        )

    def is_escaping_module(self, module: Symbol) -> bool:
        """Return whether `module` is used as a value, so that a receiver of unknown type may be that module."""
        return self._database.get_model(ModuleEscapes).is_escaping(module)

    @cached_property
    def _summaries(self) -> list[_FileSummary]:
        patterns = [
            SearchPattern(regex.pattern, first_match_only=regex is not ACCESS_CALL) for regex in _SUMMARY_PATTERNS
        ]
        paths = self._project.list_paths_by_language(Language.PYTHON)
        return self._project.search(patterns, paths, _summarize_file)

    def _get_lookups(self, paths: Iterable[str]) -> list[DynamicLookup]:
        paths = list(paths)
        new_paths = [path for path in paths if path not in self._lookups_by_path]
        self._lookups_by_path.update(parallel_filter_map(self._analyze_file, new_paths))
        return [lookup for path in paths for lookup in self._lookups_by_path[path]]

    def _analyze_file(self, path: str) -> tuple[str, list[DynamicLookup]]:
        module = self._model.names.get_module(path)
        return path, find_dynamic_lookups(self._model, module) if module else []

    def _list_defining_paths(self, containers: Collection[Symbol]) -> list[str]:
        return sorted(
            {ancestor.path for container in containers for ancestor in self._model.classes.get_ancestors(container)}
        )

    def _list_user_paths(self, containers: Collection[Symbol]) -> list[str]:
        """Return the files that define or name one of `containers`, and so may have a receiver of that known type."""
        patterns = [create_literal_pattern(container.name[-1], first_match_only=True) for container in containers]
        paths = self._project.list_paths_by_language(Language.PYTHON)
        user_paths = self._project.find_matching_paths(patterns, paths)
        return sorted({*user_paths, *self._list_defining_paths(containers)})

    def _find_enum_subscripts(self, containers: Collection[Symbol], name: str) -> list[DynamicLookup]:
        """Return each `Enum[key]` that may find the member `name` by a key that is not a literal of the project."""
        members = (member for container in containers for member in self._model.resolve_attribute(container, name))
        classes = [get_declaring_class(member) for member in members if member.kind is SymbolKind.VARIABLE]
        enums = [class_symbol for class_symbol in classes if is_enum_class(self._model, class_symbol)]
        modules = filter(None, map(self._model.names.get_module, self._list_user_paths(enums)))
        sources = NameSources(self._model, includes_keywords=True)
        lookups = []
        for site in (site for module in modules for enum in enums for site in find_sites(module, enum.name[-1])):
            parent = site.get_ancestor(1)
            key = parent.slice if isinstance(parent, ast.Subscript) and parent.value is site.node else None
            if key and sources.find_strings(site.scope, key) is None:
                lookups.append(DynamicLookup(site.module.source.path, site.start, site.end, LookupKind.NAME, None))
        return lookups

    def _find_case_converting_lookups(self, containers: Collection[Symbol], name: str) -> list[DynamicLookup]:
        """Return each `getattr(x, text.lower())` that may get `name` from a literal in another case."""
        lookups = [
            lookup
            for lookup in self._get_lookups(summary.path for summary in self._summaries if summary.converts_case)
            if (lookup.is_lowercased and name.islower()) or (lookup.is_uppercased and name.isupper())
            if lookup.name_range and not lookup.uses_class_name and self._may_reach(lookup, containers, name)
        ]
        if not lookups:
            return []
        variants = {name.lower(), name.upper(), name.title()} - {name}
        paths = self._project.list_paths_by_language(Language.PYTHON)
        return lookups if self._has_literal(variants, paths) else []

    def _has_literal(self, texts: Iterable[str], paths: Sequence[str]) -> bool:
        literals = (rb"""["']%s["']""" % re.escape(encode(text)) for text in sorted(texts))
        patterns = [SearchPattern(literal, first_match_only=True) for literal in literals]
        return bool(self._project.find_matching_paths(patterns, paths))

    def _may_receive(self, lookup: DynamicLookup, name: str) -> bool:
        """Return whether a string literal `name` may become the name that `lookup` accesses."""
        if lookup.name_range is None:
            return lookup.kind is not LookupKind.NAME or not (lookup.prefix or lookup.suffix)
        if lookup not in self._strings_by_lookup:
            module = self._model.names.get_module(lookup.path)
            assert module is not None
            sources = NameSources(self._model, includes_keywords=lookup.receivers is not None)
            self._strings_by_lookup[lookup] = sources.find_strings(*find_expression(module, lookup.name_range))
        strings = self._strings_by_lookup[lookup]
        return strings is None or name in strings

    def _has_named_fields(self, class_symbol: Symbol) -> bool:
        return is_typed_dict(self._model, class_symbol) or is_enum_class(self._model, class_symbol)

    def _find_implicit_lookups(self, container: Symbol) -> list[DynamicLookup]:
        """Return the definition of the class `container` if a library may access its attributes by name."""
        packages = {name.partition(".")[0] for name in list_external_bases(self._model, container) if "." in name}
        if packages <= sys.stdlib_module_names and not self._has_named_fields(container):
            return []
        receivers = frozenset({Value(container, ValueKind.INSTANCE)})
        starts = (definition.name_start for _, definition in self._model.names.find_definitions(container))
        length = len(encode(container.name[-1]))
        return [
            DynamicLookup(container.path, start, start + length, LookupKind.IMPLICIT, receivers) for start in starts
        ]

    def _find_class_name_lookups(self, containers: Collection[Symbol], name: str) -> list[DynamicLookup]:
        """Return the lookups that link the attribute `name` of `containers` with a class name, in either direction."""
        symbols = [symbol for container in containers for symbol in self._model.resolve_attribute(container, name)]
        is_class = any(symbol.kind is SymbolKind.CLASS for symbol in symbols)
        container_paths = self._list_defining_paths(containers)
        paths = (
            summary.path
            for summary in self._summaries
            if summary.has_class_name and (is_class or summary.path in container_paths)
        )
        lookups = [lookup for lookup in self._get_lookups(paths) if lookup.uses_class_name]
        if is_class:
            return [lookup for lookup in lookups if self._has_handler(lookup, name)]
        # Those with a prefix or a suffix are found by it.
        return [
            lookup
            for lookup in lookups
            if not (lookup.prefix or lookup.suffix)
            and self._may_reach(lookup, containers, name)
            and self._may_be_class_name(lookup, name)
        ]

    def _may_be_class_name(self, lookup: DynamicLookup, name: str) -> bool:
        """Return whether `lookup` may derive `name` from the name of a class, which may belong to a dependency."""
        has_derived_case = name[:1].islower() if lookup.is_lowercased else name[:1].isupper()
        return (has_derived_case and lookup.receivers is not None) or self._is_class(name)

    def _has_handler(self, lookup: DynamicLookup, class_name: str) -> bool:
        """Return whether `lookup` finds a declaration for the class `class_name`, as `visit_Name` is for `Name`."""
        if lookup.receivers is None and not (lookup.prefix or lookup.suffix):
            # Nothing relates such a lookup to this class or to the class of a handler.
            return False
        snake_case_name = _WORD_START.sub("_", class_name)
        variants = {class_name, class_name.lower(), snake_case_name.lower()}
        if lookup.is_uppercased:
            variants = {class_name.upper(), snake_case_name.upper()}
        return any(self._may_find(lookup, lookup.prefix + variant + lookup.suffix) for variant in variants)

    def _may_find(self, lookup: DynamicLookup, name: str) -> bool:
        receivers = [value.symbol for value in lookup.receivers or ()]
        if any(
            self._model.resolve_attribute(receiver, name)
            for receiver in receivers
            if receiver.kind is not SymbolKind.EXTERNAL
        ):
            return True
        if receivers and all(receiver.kind is not SymbolKind.CLASS for receiver in receivers):
            return False
        containers = [get_declaring_class(member) for member in find_member_declarations(self._model, name)]
        return self._may_reach(lookup, containers, name)

    def _is_class(self, name: str) -> bool:
        index = self._database.get_model(TopLevelIndex)
        variants = {name, name.title().replace("_", "")}
        return any(
            symbol.kind is SymbolKind.CLASS for variant in variants for symbol in index.find_definitions(variant)
        )

    def _may_build(self, lookup: DynamicLookup, name: str) -> bool:
        """Return whether `lookup` may fold to `name`, or complete its prefix and suffix to it."""
        if lookup.folded_name == name:
            return True
        affixes = lookup.prefix + lookup.suffix
        if not affixes:
            return False
        if affixes.strip("_") and (lookup.receivers is not None or lookup.uses_class_name):
            return True
        # An unknown receiver, or a mere underscore, matches too many names to count without further evidence.
        paths = self._project.list_paths_by_language(Language.PYTHON) if affixes.strip("_") else [lookup.path]
        return self._has_literal([lookup.get_variable_part(name)], paths)

    def _may_reach(self, lookup: DynamicLookup, containers: Collection[Symbol], name: str) -> bool:
        modules = [container for container in containers if container.kind is SymbolKind.MODULE]
        if lookup.kind in (LookupKind.EVALUATION, LookupKind.UNRESOLVED_ENUMERATION):
            return lookup.kind is LookupKind.EVALUATION
        if lookup.kind is LookupKind.FALLBACK:
            packages = [value.symbol.name for value in lookup.receivers or () if value.kind is ValueKind.OBJECT]
            return any(module.name[: len(package)] == package for package in packages for module in modules)
        if lookup.receivers is not None:
            return any(
                self._is_related(value.symbol, container, name)
                for value in lookup.receivers
                for container in containers
            )
        if lookup.is_imported_receiver:
            return bool(modules)
        return len(modules) < len(containers) or any(map(self.is_escaping_module, modules))

    def _is_related(self, receiver: Symbol, container: Symbol, name: str) -> bool:
        if receiver == container:
            return True
        if container.kind is SymbolKind.MODULE:
            exported = self._model.resolve_attribute(receiver, name) if receiver.kind is SymbolKind.MODULE else ()
            return any(symbol.path == container.path for symbol in exported)
        if receiver.kind not in (SymbolKind.CLASS, SymbolKind.EXTERNAL):
            return False
        return self._database.get_model(SubclassIndex).are_related(container, receiver)


def _summarize_file(source: SourceFile, matches: list[SearchMatch]) -> _FileSummary | None:
    """Return None for a file without a lookup. `matches` are those of `_SUMMARY_PATTERNS`."""
    matched_patterns = {_SUMMARY_PATTERNS[index] for index, _ in matches}
    call_offsets = (end for index, end in matches if _SUMMARY_PATTERNS[index] is ACCESS_CALL)
    if LOOKUP not in matched_patterns and not has_computed_access(source.content, call_offsets):
        return None

    def find_affixes(patterns: Iterable[re.Pattern[bytes]]) -> tuple[str, ...]:
        matching_patterns = matched_patterns.intersection(patterns)
        return tuple({decode(affix) for pattern in matching_patterns for affix in pattern.findall(source.content)})

    return _FileSummary(
        source.path,
        find_affixes(_PREFIXES),
        find_affixes(_SUFFIXES),
        _CLASS_NAME in matched_patterns,
        _CASE_CONVERSION in matched_patterns,
        not matched_patterns.isdisjoint(_STRING_OPERATIONS),
    )
