"""The LSP client, and type inference with a server that fails."""

import os
import select
import shlex
import subprocess
import sys

import pytest

from codemods.changes.occurrences import Occurrence
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.report.conflicts.formatting import format_reason
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, UnresolvedPolicy
from codemods.semantic.language_server import FailureKind, Request, ServerFailure, start_language_server
from codemods.semantic.python import type_inference
from codemods.semantic.python.type_inference import TypeInference
from tests.support import fake_language_server
from tests.support.harness import PROJECT
from tests.support.models import create_model

FILES = {"a.py": "x.total\n"}
QUERY = ("a.py", 2)


@pytest.fixture
def create_server(tmp_path):
    """A function that returns the executable of a fake server. Afterwards, it and its child must have exited."""
    fifo_path = tmp_path / "fifo"
    os.mkfifo(fifo_path)
    fifo_fd = os.open(fifo_path, os.O_RDONLY | os.O_NONBLOCK)

    def write_executable(behavior):
        path = tmp_path / "server"
        command = [sys.executable, "-I", fake_language_server.__file__, behavior, str(fifo_path)]
        path.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
        path.chmod(0o755)
        return str(path)

    yield write_executable
    # The FIFO reaches its end when the last process that has it open exits.
    assert select.select([fifo_fd], [], [], 30)[0] == [fifo_fd]
    os.close(fifo_fd)


def test_pipelined_requests_may_exceed_the_pipe_capacity(create_server, tmp_path):
    texts = [f"{index} größe" * 100 for index in range(500)]
    with start_language_server([create_server("echo")], tmp_path, {}, 30) as server:
        server.initialize(tmp_path, {})
        assert server.send_requests(Request("echo", text) for text in texts) == texts


def test_server_requests_are_answered_and_results_are_ordered(create_server, tmp_path):
    with start_language_server([create_server("reverse")], tmp_path, {}, 30) as server:
        server.initialize(tmp_path, {})
        assert server.send_requests([Request("first", {}), Request("second", {})]) == [[None, None], None]


@pytest.mark.parametrize(
    ("behavior", "expected"),
    [
        ("exit", FailureKind.EXITED),
        ("hang", FailureKind.TIMED_OUT),
        ("invalid-header", FailureKind.INVALID_RESPONSE),
        ("no-header", FailureKind.INVALID_RESPONSE),
        ("invalid-json", FailureKind.INVALID_RESPONSE),
        ("invalid-message", FailureKind.INVALID_RESPONSE),
        ("invalid-result", FailureKind.INVALID_RESPONSE),
    ],
)
def test_failing_server_returns_no_result(create_server, monkeypatch, behavior, expected):
    monkeypatch.setattr(type_inference, "find_ty_bin", lambda: create_server(behavior))
    if expected is FailureKind.TIMED_OUT:
        monkeypatch.setattr(type_inference, "TIMEOUT_SECONDS", 2)
    inference = create_model(TypeInference, FILES)
    assert inference.find_definitions([QUERY]) == {}
    assert inference.failure == ServerFailure("ty", expected)


def test_missing_server_returns_no_result(monkeypatch, tmp_path):
    monkeypatch.setattr(type_inference, "find_ty_bin", lambda: str(tmp_path / "absent"))
    inference = create_model(TypeInference, FILES)
    assert inference.find_definitions([QUERY]) == {}
    assert inference.failure == ServerFailure("ty", FailureKind.NOT_STARTED)


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM"])
def test_signal_leaves_no_process_and_no_temporary_file(create_server, tmp_path, signal_name):
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    script = f"""
import signal
from codemods.semantic.python import type_inference
from tests.support.models import create_model
signal.signal(signal.SIGINT, signal.default_int_handler)
type_inference.find_ty_bin = lambda: {create_server(signal_name)!r}
create_model(type_inference.TypeInference, {FILES!r}).find_definitions([{QUERY!r}])
"""
    environment = {**os.environ, "TMPDIR": str(temporary_directory)}
    process = subprocess.run([sys.executable, "-c", script], cwd=PROJECT, env=environment, capture_output=True)
    assert process.returncode < 0, process.stderr
    assert list(temporary_directory.iterdir()) == []


@pytest.mark.parametrize("policy", UnresolvedPolicy)
@pytest.mark.parametrize("kind", FailureKind)
def test_failure_holds_under_every_policy(kind, policy):
    rule = Rule(RuleKind.SYMBOLS, "a.A.total", "a.A.sum", unresolved=policy)
    occurrence = apply_unresolved_policy(Occurrence(0, 5, rule, rule.old, rule.new), ServerFailure("ty", kind))
    assert "because the language server ty " in format_reason(occurrence.conflict)
