"""Ask the type checker ty what an attribute or a callee refers to.

ty runs on a temporary copy of the project's Python files, so it sees the bytes of any tree and none of the
repository's configuration.
"""

import ast
import re
import tempfile
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from ty import find_ty_bin

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.interrupts import handle_interrupts
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.language_server import (
    FailureKind,
    Json,
    LanguageServer,
    LanguageServerError,
    Position,
    ServerFailure,
    parse_locations,
    start_language_server,
)
from codemods.semantic.python.classes import find_assigning_class
from codemods.semantic.python.module_index import split_module_path
from codemods.semantic.python.name_resolver import NameResolver, Symbols, get_variable_symbol
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.semantic.python.ty_workspace import TyWorkspace, find_offset, get_server_text
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole, get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, get_module_syntax
from codemods.syntax.python.variables import VARIABLE_ROLES
from codemods.syntax.source_file import SourceFile

Query = tuple[str, int]
"""The path of a Python file, and the offset of a name in it."""

TIMEOUT_SECONDS = 60.0
_INITIALIZATION_OPTIONS = {"untrustedWorkspace": True, "logLevel": "error"}
_NAMED_RECEIVER_END = re.compile(rb"\w\.")
_HOVER_DOCUMENTATION_SEPARATOR = "\n-----"
_DYNAMIC_TYPE = re.compile(r"(?:type\[)?(?:Unknown|Any|Divergent|@Todo.*)\]?|~.*|.*omitted \d+ .*", re.DOTALL)
_NON_INSTANCE_TYPE = re.compile(r"(?:^|[|&] )(?:[<(]|type\[|(?:def|class|bound method) |Overload\[)")
_BRACKET_DEPTH_CHANGES = {"(": 1, "[": 1, "<": 1, ")": -1, "]": -1, ">": -1}
_TYPE_TOKEN = re.compile(r"""->|"(?:\\.|[^"\\])*"|[][()<>|&]""")


class _Request(StrEnum):
    DEFINITION = "textDocument/definition"
    TYPE_DEFINITION = "textDocument/typeDefinition"


class _Probe(NamedTuple):
    query: Query
    hover_offset: int | None
    """Where ty shows a type that has a dynamic member if the receiver's has one. None if there is no receiver."""


class TypeInference:
    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._names = database.get_model(NameResolver)
        self._definitions_by_query: dict[Query, Symbols] = {}
        self._classes_by_query: dict[Query, Symbols] = {}
        self._external_files: dict[Path, SourceFile] = {}
        self.failure: ServerFailure | None = None
        """Why ty was unusable. After a failure it is not started again."""

    def find_definitions(self, queries: Sequence[Query]) -> dict[Query, Symbols]:
        """Return the declarations of the attribute or variable at each query, for those that ty fully resolves.

        An external symbol has the name of its defining module. Each call with a new query starts one server, so
        call this once for a batch, and not in a worker.
        """
        new_queries = sorted(set(queries) - self._definitions_by_query.keys())
        probes = list(filter(None, map(self._create_probe, new_queries)))
        self._definitions_by_query |= self._resolve_probes(probes, _Request.DEFINITION)
        return {query: symbols for query in queries if (symbols := self._definitions_by_query.get(query))}

    def find_classes(self, queries: Sequence[Query]) -> dict[Query, Symbols]:
        """Return the classes of which the variable or attribute at each query may be an instance, if ty knows all.

        As with `find_definitions`, each call with a new query starts one server.
        """
        new_queries = sorted(set(queries) - self._classes_by_query.keys())
        probes = [_Probe(query, query[1]) for query in new_queries if not query[0].endswith(".ipynb")]
        self._classes_by_query |= self._resolve_probes(probes, _Request.TYPE_DEFINITION)
        return {query: symbols for query in queries if (symbols := self._classes_by_query.get(query))}

    def _resolve_probes(self, probes: Sequence[_Probe], request: _Request) -> dict[Query, Symbols]:
        if probes and self.failure is None:
            try:
                return self._run_server(probes, request)
            except LanguageServerError as error:
                self.failure = ServerFailure("ty", error.kind)
            except OSError:
                self.failure = ServerFailure("ty", FailureKind.NOT_STARTED)
        return {}

    def _create_probe(self, query: Query) -> _Probe | None:
        path, offset = query
        source = self._database.project.get_file(path)
        if source is None or source.language is not Language.PYTHON or path.endswith(".ipynb"):
            return None
        if _NAMED_RECEIVER_END.fullmatch(source.content, max(0, offset - 2), offset):
            # Most receivers end in a name, and parsing their files would take longer than ty does.
            return _Probe(query, offset - 2)
        module = self._names.get_module(path)
        site = _get_site_at(module, offset) if module else None
        if site is None or site.role not in (SiteRole.ATTRIBUTE, SiteRole.VARIABLE):
            return None
        if not isinstance(site.node, ast.Attribute):
            return _Probe(query, None)
        receiver = site.node.value
        if isinstance(receiver, ast.Name | ast.Attribute):
            receiver_name = get_unqualified_name(receiver)
            return _Probe(query, site.module.tree.get_range(receiver)[1] - len(encode(receiver_name)))
        # ty shows no type for other receivers. That of the attribute inherits their dynamic members, unless it is
        # being assigned.
        return _Probe(query, site.start) if isinstance(site.node.ctx, ast.Load) else None

    def _run_server(self, probes: Sequence[_Probe], request: _Request) -> dict[Query, Symbols]:
        command = [find_ty_bin(), "server"]
        with handle_interrupts(), tempfile.TemporaryDirectory(prefix="codemods-ty-") as directory:
            workspace = TyWorkspace(self._database, Path(directory).resolve())
            workspace.write_files({probe.query[0] for probe in probes})
            with start_language_server(command, workspace.root, workspace.environment, TIMEOUT_SECONDS) as server:
                server.initialize(workspace.root, _INITIALIZATION_OPTIONS)
                locations = self._request_definitions(server, workspace, probes, request)
            # In the order of the paths, so that each declaring file is parsed once.
            positions = sorted({position for positions in locations.values() for position in positions})
            symbols = {position: self._find_symbol(workspace, position) for position in positions}
        return {query: _collect_symbols(symbols, positions) for query, positions in locations.items()}

    def _request_definitions(
        self, server: LanguageServer, workspace: TyWorkspace, probes: Sequence[_Probe], request: _Request
    ) -> dict[Query, list[Position]]:
        for path in dict.fromkeys(probe.query[0] for probe in probes):
            text = get_server_text(workspace.get_source(path).content)
            server.open_document(workspace.get_copy_path(path), "python", text)
        results = server.send_requests(workspace.get_position(*probe.query).create_request(request) for probe in probes)
        locations = {probe.query: parse_locations(result) for probe, result in zip(probes, results, strict=True)}
        # For a receiver of type `Unknown | X`, ty returns the member of X as if it were certain.
        hover_offsets = {query: offset for query, offset in probes if offset is not None and locations[query]}
        hovers = server.send_requests(
            workspace.get_position(path, offset).create_request("textDocument/hover")
            for (path, _), offset in hover_offsets.items()
        )
        for query, hover in zip(hover_offsets, hovers, strict=True):
            display = _get_type_display(hover)
            # The type definition of a class or a function is that of its instances, or the function itself.
            is_non_instance = request is _Request.TYPE_DEFINITION and _NON_INSTANCE_TYPE.search(display)
            if is_non_instance or not (display and is_static_type(display)):
                locations[query] = []
        return locations

    def _find_symbol(self, workspace: TyWorkspace, position: Position) -> Symbol | None:
        path = workspace.get_project_path(position.path)
        return self._find_project_symbol(path, position) if path else self._find_external_symbol(position)

    def _find_project_symbol(self, path: str, position: Position) -> Symbol | None:
        module = self._names.get_module(path)
        if module is None:
            return None
        symbol = _find_declared_symbol(module, position)
        # ty locates a module at its first byte.
        return self._names.get_module_symbol(path) if symbol is None and position[1:] == (0, 0) else symbol

    def _find_external_symbol(self, position: Position) -> Symbol | None:
        library_path = re.fullmatch(r".*/(?:site-packages|dist-packages|stdlib)/(.*)", position.path.as_posix())
        module_name = split_module_path(library_path[1]) if library_path else ()
        # An installed copy of the project is not a dependency.
        if not module_name or self._names.modules.is_module(module_name[:1]):
            return None
        try:
            if position.path not in self._external_files:
                self._external_files[position.path] = SourceFile(position.path.name, position.path.read_bytes())
            symbol = _find_declared_symbol(get_module_syntax(self._external_files[position.path]), position)
        except (OSError, PythonSyntaxError):
            return None
        return Symbol(SymbolKind.EXTERNAL, "", (*module_name, *(symbol.name if symbol else ())))


def _collect_symbols(symbols: Mapping[Position, Symbol | None], positions: Sequence[Position]) -> Symbols:
    """Return the symbols at `positions`, or none unless each position has one."""
    declared_symbols = [symbols[position] for position in positions]
    return frozenset() if None in declared_symbols else frozenset(filter(None, declared_symbols))


def _get_site_at(module: ModuleSyntax, offset: int) -> Site | None:
    if not module.source.content[offset : offset + 1].strip():
        return None
    return get_site(module, *find_identifier_range(module.source, offset, offset + 1))


def _find_declared_symbol(module: ModuleSyntax, position: Position) -> Symbol | None:
    offset = find_offset(module.source, position)
    site = None if offset is None else _get_site_at(module, offset)
    if site and isinstance(target := site.get_ancestor(1), ast.Attribute):
        # ty locates `self.name = ...` at its receiver.
        site = _get_site_at(module, module.tree.get_range(target)[1] - len(encode(target.attr)))
    if site is None:
        return None
    if site.role is SiteRole.ATTRIBUTE:
        scope = find_assigning_class(site)
    elif site.role in VARIABLE_ROLES:
        scope = site.scope.find_binding_scope(site.name)
    else:
        return None
    return get_variable_symbol(scope, site.name) if scope else None


def _get_type_display(hover: Json) -> str:
    match hover:
        case {"contents": {"value": str(text)}}:
            return text.partition(_HOVER_DOCUMENTATION_SEPARATOR)[0].strip()
    return ""


def is_static_type(display: str) -> bool:
    """Return whether each member of the union that ty shows as `display` has a known class.

    `list[Unknown]` and the intersection `Unknown & Cart` have one. `Unknown | Cart` and `Unknown & ~None` do not.
    """
    members = [_strip_parentheses(member) for member in _split_type(display, "|")]
    return all(any(not _DYNAMIC_TYPE.fullmatch(part) for part in _split_type(member, "&")) for member in members)


def _strip_parentheses(display: str) -> str:
    return display[1:-1] if display.startswith("(") and display.endswith(")") else display


def _split_type(display: str, operator: str) -> list[str]:
    """Split `display` at each `operator` that is outside brackets and string literals."""
    parts, depth, start = [], 0, 0
    for token in _TYPE_TOKEN.finditer(display):
        depth += _BRACKET_DEPTH_CHANGES.get(token[0], 0)
        if token[0] == operator and depth == 0:
            parts.append(display[start : token.start()].strip())
            start = token.end()
    return [*parts, display[start:].strip()]
