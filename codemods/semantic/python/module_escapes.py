"""Which modules are used as values. Only those can be a receiver of unknown type."""

import ast
import re
from collections.abc import Iterable, Iterator

from codemods.base.encoding import decode, encode
from codemods.base.enums import LexicalContext
from codemods.base.parallel import parallel_filter_map
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.conventions.reflection import find_attribute_lookup
from codemods.semantic.python.identifier_index import IdentifierIndex, is_in_import_text
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, Value
from codemods.syntax.identifiers import IDENTIFIER_BYTES
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.sites import Site, get_site

_EXPRESSION_END = rb"(?:[ \t]*(?:[,;)\]}#\r\n]|$)|[ \t]+(?:if|else|for|or|and)\b)"


class ModuleEscapes:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._model = database.get_model(PythonModel)
        self._identifiers = database.get_model(IdentifierIndex)
        self._results: dict[Symbol, bool] = {}
        self._candidate_paths: dict[str, list[str]] = {}

    def is_escaping(self, module: Symbol) -> bool:
        """Return whether any file uses `module` other than to access one of its attributes."""
        if module not in self._results and module.name:
            paths = self._list_candidate_paths(module.name[-1])
            self._results[module] = any(
                self._has_escape(path, module) or self._is_patched(path, module) for path in paths
            )
        return self._results.get(module, False)

    def analyze_modules(self, modules: Iterable[Symbol]) -> None:
        """Compute `is_escaping` of `modules` now and in parallel, for a caller that will query many of them."""
        sorted_modules = sorted(set(modules), key=lambda module: (module.name[::-1], module.path))
        self._results.update(parallel_filter_map(lambda module: (module, self.is_escaping(module)), sorted_modules))

    def _list_candidate_paths(self, name: str) -> list[str]:
        """Return the files in which `name` ends an expression or a string, or is aliased, outside a plain import."""
        if name not in self._candidate_paths:
            literal = create_literal_pattern(name).pattern
            patterns = [
                SearchPattern(rb"""%s\s+as\s|\.%s["']""" % (literal, literal), first_match_only=True),
                SearchPattern(rb"(?:^|\W)%s%s" % (literal, _EXPRESSION_END)),
            ]

            def select_file(path: str, content: bytes, matches: list[SearchMatch]) -> str | None:
                is_candidate = any(
                    index == 0 or not is_in_import_text(content, content.rfind(encode(name), 0, end))
                    for index, end in matches
                )
                return path if is_candidate else None

            paths = self._identifiers.list_paths(name)
            self._candidate_paths[name] = self._project.search_texts(patterns, paths, select_file)
        return self._candidate_paths[name]

    def _has_escape(self, path: str, module: Symbol) -> bool:
        content = self._project.read_text(path)
        ranges = list(_iter_possible_values(content, module.name))
        if not ranges:
            return False
        source = self._project.open_match(path, content)
        code_ranges = [
            (start, end) for start, end in ranges if source.get_lexical_context(start) is LexicalContext.CODE
        ]
        syntax = self._model.names.get_module(path) if code_ranges else None
        if syntax is None:
            return False
        return any(self._is_module_value(get_site(syntax, start, end), module) for start, end in code_ranges)

    def _is_patched(self, path: str, module: Symbol) -> bool:
        """Return whether the file at `path` replaces `module` with a mock, which then has the module's attributes."""
        content = self._project.read_text(path)
        pattern = rb"""patch\(\s*["']([\w.]+\.%s)["']""" % re.escape(encode(module.name[-1]))
        targets = (tuple(decode(target).split(".")) for target in re.findall(pattern, content))
        return any(module in self._model.resolve_qualified_name(target) for target in targets)

    def _is_module_value(self, site: Site, module: Symbol) -> bool:
        if not isinstance(site.node, ast.Name | ast.Attribute) or isinstance(site.get_ancestor(1), ast.Attribute):
            return False
        call = site.get_ancestor(1)
        lookup = find_attribute_lookup(self._model, site.scope, call) if isinstance(call, ast.Call) else None
        # `getattr(module, name)` is a lookup on a known receiver, which passes the module nowhere.
        if (lookup and lookup.receiver is site.node) or isinstance(call, ast.Compare):
            return False
        return Value(module) in (self._model.evaluate_node(site.scope, site.node) or ())


def _iter_possible_values(content: bytes, module_name: QualifiedName) -> Iterator[tuple[int, int]]:
    """Yield the ends of the expressions that may denote the module, so that few files need to be parsed."""
    for local_name in _list_local_names(content, encode(module_name[-1])):
        matches = re.finditer(rb"%s(?=%s)" % (re.escape(local_name), _EXPRESSION_END), content)
        starts = [match.start() for match in matches if not _continues_identifier(content, match.start())]
        import_starts = {start for start in starts if is_in_import_text(content, start)}
        if len(import_starts) == len(starts):
            continue
        qualifiers = tuple(
            parent + b"." for part in module_name[-2:-1] for parent in _list_local_names(content, encode(part))
        )
        is_imported = bool(import_starts) or b"import *" in content or b"import %s." % local_name in content
        for start in set(starts) - import_starts:
            is_attribute = content.endswith(b".", 0, start)
            if content.endswith(qualifiers, 0, start) if is_attribute else is_imported:
                yield start, start + len(local_name)


def _list_local_names(content: bytes, name: bytes) -> set[bytes]:
    """Return `name` and the aliases under which `content` imports it."""
    if name + b" as " not in content:
        return {name}
    return {name, *re.findall(rb"%s\s+as\s+(\w+)" % re.escape(name), content)}


def _continues_identifier(content: bytes, offset: int) -> bool:
    return offset > 0 and content[offset - 1] in IDENTIFIER_BYTES
