"""Ask clangd which declaration an identifier refers to, and keep only the answers that are certain."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.interrupts import handle_interrupts
from codemods.semantic import language_server
from codemods.semantic.cpp.compilation_database import DATABASE_FILE, find_clangd, load_compile_commands
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.cpp.symbols import Position
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.language_server import (
    FailureKind,
    Json,
    LanguageServer,
    LanguageServerError,
    Request,
    ServerFailure,
    parse_locations,
    start_language_server,
)
from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.source_file import SourceFile

TIMEOUT_SECONDS = 120.0
_MAX_OPEN_FILES = 4  # clangd parses them in parallel, and each may take a gigabyte.
_OPTIONS = ("--enable-config=false", "--background-index=false", "--clang-tidy=false", "--pch-storage=memory")
_ERROR_SEVERITY = 1
# The AST nodes that the compiler has bound to one declaration. clangd answers by heuristics for a dependent name,
# and by text for a name that has no node, as in an inactive `#if` branch or a macro definition.
_BOUND_NODES = {
    "expression": ("Member", "DeclRef", "DesignatedInit"),
    "type": ("Record", "Enum", "Typedef"),
    "specifier": ("Namespace",),
    "constructor initializer": ("MemberInitializer",),
}


class Referent(NamedTuple):
    """The symbol that an identifier refers to."""

    scope: str
    """The qualified name of its class or namespace, as clangd prints it."""
    declaration: Position | None
    """None if it is declared outside the project's files."""


class Clangd:
    """Obtain it with `database.get_model(Clangd)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._includes = database.get_model(IncludeGraph)
        self._root = Path(self._project.tree.root).resolve()
        self._referents: dict[Position, Referent | None] = {}
        self._matches_disk_by_path: dict[str, bool] = {}
        self.failure: ServerFailure | None = None
        """Why clangd was unusable. After a failure it is not started again."""

    def find_referents(self, queries: Iterable[Position], build_directory: Path) -> Mapping[Position, Referent | None]:
        """Return the referent of the identifier at each query, or None if it is uncertain.

        The queries that `failure` left unanswered are absent. Each call with a new query starts one server, so call
        this once for a batch, and not in a worker.
        """
        offsets_by_path: dict[str, list[int]] = {}
        for query in sorted(set(queries) - self._referents.keys()):
            if all(map(self._matches_disk, self._includes.get_transitive_includes(query.path) - {query.path})):
                offsets_by_path.setdefault(query.path, []).append(query.offset)
            else:
                self._referents[query] = None
        if offsets_by_path and self.failure is None:
            try:
                self._run_server(offsets_by_path, build_directory)
            except LanguageServerError as error:
                self.failure = ServerFailure("clangd", error.kind)
            except OSError:
                self.failure = ServerFailure("clangd", FailureKind.NOT_STARTED)
        return self._referents

    def _matches_disk(self, path: str) -> bool:
        """Return whether the analysed tree, which may be a commit or the index, has the bytes that clangd reads."""
        if path not in self._matches_disk_by_path:
            self._matches_disk_by_path[path] = False
            with suppress(OSError):
                content = self._project.tree.read(path)
                is_regular_file = isinstance(content, bytes)
                self._matches_disk_by_path[path] = not is_regular_file or content == (self._root / path).read_bytes()
        return self._matches_disk_by_path[path]

    def _run_server(self, offsets_by_path: Mapping[str, Sequence[int]], build_directory: Path) -> None:
        sources = list(filter(None, map(self._project.get_file, offsets_by_path)))
        # CLANGD_FLAGS could add `--query-driver`, and CLANGD_TRACE writes a file.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CLANGD_")}
        with handle_interrupts(), tempfile.TemporaryDirectory(prefix="codemods-clangd-") as directory:
            Path(directory, DATABASE_FILE).write_text(json.dumps(load_compile_commands(build_directory)))
            command = [str(find_clangd()), *_OPTIONS, f"--compile-commands-dir={directory}"]
            with start_language_server(command, Path(directory), environment, TIMEOUT_SECONDS) as server:
                server.initialize(Path(directory), {})
                for batch_start in range(0, len(sources), _MAX_OPEN_FILES):
                    batch = sources[batch_start : batch_start + _MAX_OPEN_FILES]
                    for source in batch:
                        # One `?` for each invalid byte preserves the offsets.
                        text = decode(source.content).encode(errors="replace").decode()
                        server.open_document(self._root / source.path, "cpp", text)
                    for source in batch:
                        self._query_file(server, source, offsets_by_path[source.path])
                        server.close_document(self._root / source.path)

    def _query_file(self, server: LanguageServer, source: SourceFile, offsets: Sequence[int]) -> None:
        # After an error, in an included file too, the compiler drops declarations and corrects names.
        has_errors = any(map(_is_error, server.wait_for_diagnostics(self._root / source.path)))
        for offset in offsets:
            referent = None if has_errors else self._request_referent(server, source, offset)
            self._referents[Position(source.path, offset)] = referent

    def _request_referent(self, server: LanguageServer, source: SourceFile, offset: int) -> Referent | None:
        start, end = find_identifier_range(source, offset, offset + 1)
        line, column = source.get_line_number(start) - 1, start - source.get_line_range(start)[0]
        position = language_server.Position(self._root / source.path, line, column)
        name_range = {
            "start": {"line": line, "character": column},
            "end": {"line": line, "character": column + end - start},
        }
        node, symbols, locations = server.send_requests(
            [
                Request("textDocument/ast", {"textDocument": {"uri": position.path.as_uri()}, "range": name_range}),
                position.create_request("textDocument/symbolInfo"),
                position.create_request("textDocument/declaration"),
            ]
        )
        match node, symbols, parse_locations(locations):
            case {"role": str(role), "kind": kind}, [{"name": name, "containerName": str(scope)}], [location]:
                if kind in _BOUND_NODES.get(role, ()) and name == decode(source.content[start:end]):
                    return self._create_referent(scope, location)
        return None

    def _create_referent(self, scope: str, location: language_server.Position) -> Referent | None:
        real_path = location.path.resolve()
        path = real_path.relative_to(self._root).as_posix() if real_path.is_relative_to(self._root) else None
        if path is None or path not in self._project.files:
            return Referent(scope, None)
        source = self._project.get_file(path)
        if source is None:
            return None
        preceding_lines = source.content.split(b"\n", location.line)[: location.line]
        line_start = sum(len(line) + 1 for line in preceding_lines)
        return Referent(scope, Position(path, line_start + location.column))


def _is_error(diagnostic: Json) -> bool:
    return not isinstance(diagnostic, dict) or diagnostic.get("severity", _ERROR_SEVERITY) == _ERROR_SEVERITY
