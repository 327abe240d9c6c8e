"""Run a user's command without a shell, so that none of its processes outlives the run."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from codemods.base.errors import CodemodsError
from codemods.base.interrupts import defer_interrupts, resume_interrupts

MAX_OUTPUT_BYTES = 2000
# The watchdog leads the command's process group. It reads the command's pid, which names a second group if the command
# creates one, as `timeout` does. A second line means that the command has exited. Without it, codemods was interrupted
# or killed, and SIGTERM comes first, so that a program such as ninja can stop its children in other groups.
_WATCHDOG_SCRIPT = """
trap '' TERM
read -r pid
read -r line || { kill -s TERM -- ${pid:+-$pid} 0; sleep 0.5; }
kill -s KILL -- ${pid:+-$pid} 0
"""


class ProcessResult(NamedTuple):
    exit_code: int
    """The negated signal number if a signal killed the process."""
    output: str
    """The end of stdout and stderr, from at most `MAX_OUTPUT_BYTES` bytes."""


def split_command(command: str, option_name: str) -> list[str]:
    """Return the program and the arguments of `command`, which is the value of `option_name`."""
    with suppress(ValueError):
        if "\0" not in command and (command_line := shlex.split(command)):
            return command_line
    raise CodemodsError(f"{option_name} `{command}`: not a command. Check its quotes.")


def run_process(command_line: Sequence[str], directory: str) -> ProcessResult:
    """Run `command_line` in `directory`, and return its result. Raises OSError if it cannot start.

    Signals are raised only while the process runs, and are deferred on return.
    """
    defer_interrupts()
    # Unlike a pipe, a file does not wait for background children.
    with tempfile.TemporaryFile() as output_file:
        watchdog = _Watchdog()
        process = None
        try:
            process = subprocess.Popen(
                command_line,
                cwd=directory,
                stdin=subprocess.DEVNULL,
                stdout=output_file,
                stderr=output_file,
                process_group=watchdog.group_id,
            )
            watchdog.send_line(str(process.pid))
            resume_interrupts()
            exit_code = process.wait()
            watchdog.send_line("exited")
        finally:
            defer_interrupts()
            watchdog.kill_processes()
            if process:
                process.kill()
                process.wait()
        return ProcessResult(exit_code, _read_tail(output_file))


def _read_tail(file: IO[bytes]) -> str:
    start = max(0, file.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES)
    file.seek(start)
    text = file.read(MAX_OUTPUT_BYTES).decode(errors="replace").replace("\r\n", "\n").strip()
    # The first line of a truncated output is incomplete.
    return text.split("\n", 1)[-1] if start else text


class _Watchdog:
    """A shell that kills the command's processes at the end of its stdin, which also occurs if codemods is killed."""

    def __init__(self) -> None:
        self._process = None
        if sys.platform != "win32":
            command_line = ("/bin/sh", "-c", _WATCHDOG_SCRIPT)
            self._process = subprocess.Popen(
                command_line, bufsize=0, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0
            )
        self.group_id = self._process.pid if self._process else None

    def send_line(self, line: str) -> None:
        if self._process and self._process.stdin:
            # The command may have killed its own group.
            with suppress(BrokenPipeError):
                self._process.stdin.write(f"{line}\n".encode())

    def kill_processes(self) -> None:
        if self._process:
            self._process.communicate()
