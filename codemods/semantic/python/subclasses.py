"""The subclasses of a class. A textual index selects the candidates, so only their files are parsed."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.hierarchy import find_reachable
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.symbols import Symbol
from codemods.syntax.identifiers import IDENTIFIER_PATTERN
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.source_file import SourceFile

_CLASS_HEADER = re.compile(rb"class[ \t]+([\w\x80-\xff]+)[ \t]*([(\[].*?\)[ \t]*):", re.DOTALL)
_CLASS_ALIAS = re.compile(rb"(?:\b(_*[A-Z]\w*) as (\w+))|^(\w+) = [\w.]*?(_*[A-Z]\w*)(?:\[.*\])?\s*$")
_PATTERNS = (SearchPattern(rb"class[ \t]"), SearchPattern(rb"[A-Z]\w* as |\n\w+ = [\w.]*[A-Z]"))


class _Header(NamedTuple):
    """A `class` statement or an alias of a class, as text. Its `base_names` are a superset of the real ones."""

    path: str
    name: bytes
    base_names: list[bytes]
    has_several_bases: bool = False


class SubclassIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._joining_subclasses: dict[Symbol, frozenset[Symbol]] = {}

    def find_descendants(self, class_symbol: Symbol) -> frozenset[Symbol]:
        """Return the project's direct and indirect subclasses of a class, or the classes of a metaclass."""
        return self._resolve_descendants(class_symbol, self._find_candidates(class_symbol))

    def find_joining_subclasses(self, class_symbol: Symbol) -> frozenset[Symbol]:
        """Return the descendants that have several bases, and so combine the class with other classes."""
        if class_symbol not in self._joining_subclasses:
            headers = [header for header in self._find_candidates(class_symbol) if header.has_several_bases]
            self._joining_subclasses[class_symbol] = self._resolve_descendants(class_symbol, headers)
        return self._joining_subclasses[class_symbol]

    def find_related_classes(self, class_symbol: Symbol) -> frozenset[Symbol]:
        """Return the class, its ancestors and metaclasses, and those of its descendants that have several bases."""
        subclasses = (class_symbol, *self.find_joining_subclasses(class_symbol))
        return frozenset(base for subclass in subclasses for base in self._model.classes.get_member_providers(subclass))

    def are_related(self, first_class: Symbol, second_class: Symbol) -> bool:
        """Return whether one object can be an instance of both classes."""
        return first_class in self._model.classes.get_member_providers(
            second_class
        ) or second_class in self.find_related_classes(first_class)

    def has_descendant_named(self, class_symbol: Symbol, name: str) -> bool:
        """Return whether a descendant of the class has the unqualified `name`."""
        headers = [header for header in self._find_candidates(class_symbol) if header.name == encode(name)]
        return bool(self._resolve_descendants(class_symbol, headers))

    def list_candidate_names(self, class_symbol: Symbol) -> set[bytes]:
        """Return a superset of the unqualified names of the class and of its descendants."""
        return {encode(class_symbol.name[-1]), *(header.name for header in self._find_candidates(class_symbol))}

    @cached_property
    def _headers_by_base_name(self) -> dict[bytes, list[_Header]]:
        project = self._model.project
        headers_by_base_name = defaultdict(list)
        for headers in project.search(_PATTERNS, project.list_paths_by_language(Language.PYTHON), _read_headers):
            for header in headers:
                for base_name in header.base_names:
                    headers_by_base_name[base_name].append(header)
        return dict(headers_by_base_name)

    def _find_candidates(self, class_symbol: Symbol) -> list[_Header]:
        index, class_name = self._headers_by_base_name, encode(class_symbol.name[-1])
        names = find_reachable(class_name, lambda name: (header.name for header in index.get(name, ())))
        return [header for name in sorted({class_name, *names}) for header in index.get(name, ())]

    def _resolve_descendants(self, class_symbol: Symbol, headers: list[_Header]) -> frozenset[Symbol]:
        candidates = set()
        for header in headers:
            module = self._model.names.get_module(header.path)
            if module is None:
                continue
            for scope in module.iter_scopes_containing(header.name):
                if scope.kind is ScopeKind.CLASS and scope.name[-1] == decode(header.name):
                    candidates.add(get_scope_symbol(scope))
        get_providers = self._model.classes.get_member_providers
        return frozenset(candidate for candidate in candidates if class_symbol in get_providers(candidate)[1:])


def _read_headers(source: SourceFile, matches: list[SearchMatch]) -> list[_Header]:
    content, headers = source.content, []
    alias_line_starts = set()
    for pattern_index, end in matches:
        if pattern_index > 0:
            alias_line_starts.add(content.rfind(b"\n", 0, end) + 1)
        elif header := _CLASS_HEADER.match(content, end - len("class ")):
            headers.append(_Header(source.path, header[1], IDENTIFIER_PATTERN.findall(header[2]), b"," in header[2]))
    for line_start in sorted(alias_line_starts):
        for alias in _CLASS_ALIAS.finditer(content[slice(*source.get_line_range(line_start))]):
            headers.append(_Header(source.path, alias[2] or alias[3], [alias[1] or alias[4]]))
    return headers
