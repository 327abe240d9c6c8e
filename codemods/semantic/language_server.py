"""A Language Server Protocol client over stdio. It starts no thread, so the process can still fork workers."""

import json
import os
import re
import selectors
import signal
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

Json = Any

_HEADER_END = b"\r\n\r\n"
_HEADER = re.compile(rb"(?:Content-Type:[^\r]*\r\n)?Content-Length: *(\d{1,9})(?:\r\nContent-Type:[^\r]*)?", re.I)
_MAX_HEADER_BYTES = 1024
_READ_SIZE = 1 << 16


class FailureKind(Enum):
    NOT_STARTED = auto()
    EXITED = auto()
    TIMED_OUT = auto()
    INVALID_RESPONSE = auto()


class ServerFailure(NamedTuple):
    """Why a server was unusable. `report/conflicts/` has the wording."""

    server_name: str
    kind: FailureKind


class LanguageServerError(Exception):
    def __init__(self, kind: FailureKind) -> None:
        super().__init__(kind.name)
        self.kind = kind


class Request(NamedTuple):
    method: str
    parameters: Json


class Position(NamedTuple):
    path: Path
    line: int
    """Starts at 0."""
    column: int
    """In UTF-8 bytes, starting at 0."""

    def create_request(self, method: str) -> Request:
        """Return the request `method` for this position."""
        position = {"line": self.line, "character": self.column}
        return Request(method, {"textDocument": {"uri": self.path.as_uri()}, "position": position})


class LanguageServer:
    """A connection to a running server. Each method raises `LanguageServerError` if the server is unusable."""

    def __init__(self, input_fd: int, output_fd: int, timeout_seconds: float) -> None:
        self._input_fd = input_fd
        self._output_fd = output_fd
        self._timeout_seconds = timeout_seconds
        self._unsent = bytearray()
        self._received = bytearray()
        self._next_request_id = 0
        self._diagnostics_by_path: dict[Path, list[Json]] = {}
        # A server that stops reading must not block a write.
        os.set_blocking(input_fd, False)

    def initialize(self, root: Path, options: Json) -> None:
        """Complete the handshake for the workspace `root`, with the server's own initialization `options`."""
        parameters = {
            "processId": os.getpid(),
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "initializationOptions": options,
            "capabilities": {
                "general": {"positionEncodings": ["utf-8"]},
                "offsetEncoding": ["utf-8"],  # clangd's extension, which precedes `positionEncodings`.
                # A server pushes diagnostics, which are costly, unless the client declares that it pulls them.
                "textDocument": {"diagnostic": {}, "hover": {"contentFormat": ["plaintext"]}},
            },
        }
        match self.send_requests([Request("initialize", parameters)]):
            case [{"capabilities": {"positionEncoding": "utf-8"}}] | [{"offsetEncoding": "utf-8"}]:
                self.notify("initialized", {})
            case _:
                raise LanguageServerError(FailureKind.INVALID_RESPONSE)

    def open_document(self, path: Path, language_id: str, text: str) -> None:
        """Make `text` the content of the file at `path`."""
        document = {"uri": path.as_uri(), "languageId": language_id, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def close_document(self, path: Path) -> None:
        """Let the server free the document at `path`."""
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})

    def wait_for_diagnostics(self, path: Path) -> list[Json]:
        """Return the diagnostics that the server publishes for the open document at `path`."""
        deadline = time.monotonic() + self._timeout_seconds
        while path not in self._diagnostics_by_path:
            self._handle_server_message(self._receive_message(deadline))
        return self._diagnostics_by_path.pop(path)

    def notify(self, method: str, parameters: Json) -> None:
        """Queue a notification, which is sent before the next request."""
        self._queue_message({"method": method, "params": parameters})

    def send_requests(self, requests: Iterable[Request]) -> list[Json]:
        """Send all `requests` without waiting, and return their results in order. An error response gives None.

        The timeout applies to the interval between two responses.
        """
        first_id = self._next_request_id
        for method, parameters in requests:
            self._queue_message({"id": self._next_request_id, "method": method, "params": parameters})
            self._next_request_id += 1
        request_ids = range(first_id, self._next_request_id)
        results: dict[int, Json] = {}
        deadline = time.monotonic() + self._timeout_seconds
        while len(results) < len(request_ids):
            match self._receive_message(deadline):
                case {"method": _} as message:
                    self._handle_server_message(message)
                case {"id": int(request_id)} as response if request_id in request_ids and request_id not in results:
                    results[request_id] = response.get("result")
                    deadline = time.monotonic() + self._timeout_seconds
                case _:
                    raise LanguageServerError(FailureKind.INVALID_RESPONSE)
        return [results[request_id] for request_id in request_ids]

    def _handle_server_message(self, message: Json) -> None:
        """Answer a request, record published diagnostics, and ignore any other notification."""
        match message:
            case {"id": request_id, "method": method}:
                self._queue_message({"id": request_id, "result": _get_default_result(method, message)})
            case {"method": "textDocument/publishDiagnostics", "params": {"uri": str(uri), "diagnostics": list(items)}}:
                self._diagnostics_by_path[_parse_uri(uri)] = items
            case {"method": _}:
                pass
            case _:
                raise LanguageServerError(FailureKind.INVALID_RESPONSE)

    def _queue_message(self, message: dict[str, Json]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._unsent += b"Content-Length: %d%s%s" % (len(body), _HEADER_END, body)

    def _receive_message(self, deadline: float) -> Json:
        while (body := self._pop_message_body()) is None:
            self._transfer_data(deadline)
        try:
            return json.loads(body)
        except ValueError:
            raise LanguageServerError(FailureKind.INVALID_RESPONSE) from None

    def _pop_message_body(self) -> bytearray | None:
        header_length = self._received.find(_HEADER_END, 0, _MAX_HEADER_BYTES)
        if header_length < 0 and len(self._received) < _MAX_HEADER_BYTES:
            return None
        header = _HEADER.fullmatch(self._received, 0, max(header_length, 0))
        if header is None:
            raise LanguageServerError(FailureKind.INVALID_RESPONSE)
        body_start = header_length + len(_HEADER_END)
        body_end = body_start + int(header[1])
        if len(self._received) < body_end:
            return None
        body = self._received[body_start:body_end]
        del self._received[:body_end]
        return body

    def _transfer_data(self, deadline: float) -> None:
        """Wait until a pipe is ready, then write or read once."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._output_fd, selectors.EVENT_READ)
            if self._unsent:
                selector.register(self._input_fd, selectors.EVENT_WRITE)
            remaining_seconds = deadline - time.monotonic()
            ready_fds = {key.fd for key, _ in selector.select(remaining_seconds)}
        if remaining_seconds <= 0 or not ready_fds:
            raise LanguageServerError(FailureKind.TIMED_OUT)
        if self._output_fd in ready_fds:
            data = os.read(self._output_fd, _READ_SIZE)
            if not data:
                raise LanguageServerError(FailureKind.EXITED)
            self._received += data
            return
        try:
            del self._unsent[: os.write(self._input_fd, self._unsent)]
        except BrokenPipeError:
            raise LanguageServerError(FailureKind.EXITED) from None


@contextmanager
def start_language_server(
    command: Sequence[str], directory: Path, environment: Mapping[str, str], timeout_seconds: float
) -> Iterator[LanguageServer]:
    """Run `command` in `directory` for the duration of the block, then kill it and all its descendants."""
    if os.name != "posix":
        # Windows has neither process groups nor `select` on pipes.
        raise LanguageServerError(FailureKind.NOT_STARTED)
    try:
        process = subprocess.Popen(
            command,
            cwd=directory,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        raise LanguageServerError(FailureKind.NOT_STARTED) from None
    with process:
        try:
            assert process.stdin is not None
            assert process.stdout is not None
            yield LanguageServer(process.stdin.fileno(), process.stdout.fileno(), timeout_seconds)
        finally:
            # The server has no state to save, so the `shutdown` exchange would only add a way to hang.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def parse_locations(result: Json) -> list[Position]:
    """Return the start of each location in the `result` of a request such as `textDocument/definition`."""
    if result is None:
        return []
    positions = []
    for location in result if isinstance(result, list) else [result]:
        match location:
            case {"uri": str(uri), "range": {"start": {"line": int(line), "character": int(column)}}}:
                positions.append(Position(_parse_uri(uri), line, column))
            case _:
                raise LanguageServerError(FailureKind.INVALID_RESPONSE)
    return positions


def _parse_uri(uri: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(uri).path)))


def _get_default_result(method: object, request: Json) -> Json:
    """Return the answer to a request from the server: no configuration, and an acknowledgement of anything else."""
    match method, request:
        case "workspace/configuration", {"params": {"items": list(items)}}:
            return [None] * len(items)
    return None
