"""Deferred imports: a hook that finds no match starts no process and creates no temporary file."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen
    from tempfile import TemporaryDirectory


def start_process(
    command: Sequence[str], directory: str, environment: Mapping[str, str] | None, *, capture_stderr: bool
) -> Popen[bytes]:
    """Return a process with piped stdin and stdout. `environment` is added to that of this process."""
    from subprocess import DEVNULL, PIPE, Popen

    variables = {**os.environ, **environment} if environment else None
    stderr = PIPE if capture_stderr else DEVNULL
    return Popen(command, cwd=directory, env=variables, stdin=PIPE, stdout=PIPE, stderr=stderr)


def create_temporary_directory() -> TemporaryDirectory[str]:
    """Return a new `tempfile.TemporaryDirectory`."""
    from tempfile import TemporaryDirectory

    return TemporaryDirectory()
