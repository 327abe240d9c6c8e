"""Run git's plumbing commands directly, since importing GitPython would delay the listing of files."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from io import BufferedReader
from typing import TYPE_CHECKING, Protocol

from codemods.base.encoding import decode, encode
from codemods.base.errors import CodemodsError
from codemods.git.registry import start_process

if TYPE_CHECKING:
    from subprocess import Popen

MINIMUM_GIT_VERSION = (2, 31)
"""The first version with `ls-files --deduplicate`."""


class GitCommandError(CodemodsError):
    """A supported version of git exited with an unexpected status."""


class Checkout(Protocol):
    """A directory in which git may run."""

    root: str
    has_git: bool


def build_git_error(command_name: str, stderr: str) -> GitCommandError:
    """Return the error for a failure of `git command_name`."""
    return GitCommandError(f"git {command_name} failed: {stderr.strip()}")


def join_records(records: Iterable[str]) -> bytes:
    """Return `records` as the NUL-terminated input of a git command with `-z`."""
    return encode("".join(f"{record}\0" for record in records))


def split_records(output: bytes) -> list[str]:
    """Return the NUL-terminated records in the `output` of a git command with `-z`."""
    return decode(output).split("\0")[:-1]


class GitProcess:
    """A git command that runs concurrently with the caller until its output is read."""

    def __init__(self, root: str, *arguments: str, environment: Mapping[str, str] | None = None) -> None:
        """Start git in the directory `root`. `environment` is added to the environment of this process."""
        self._root = root
        self._name = arguments[2] if arguments[0] == "-c" else arguments[0]
        self.stderr = ""
        """Git's diagnostics, available after stdout is read."""
        self._process = _start_git(root, arguments, environment, capture_stderr=True)

    def read_bytes(self, stdin: bytes = b"", *, expected_statuses: Container[int] = (0,)) -> bytes:
        """Wait for git and return its stdout. Raise unless its exit status is in `expected_statuses`."""
        stdout, stderr = self._process.communicate(stdin)
        self.stderr = os.fsdecode(stderr)
        if self._process.returncode not in expected_statuses:
            # Only a failure pays for the version query.
            if self._name != "version":
                ensure_supported_version(self._root)
            raise build_git_error(self._name, self.stderr)
        return stdout

    def stop(self) -> None:
        """Kill git if it is still running, and close its pipes."""
        with self._process:
            self._process.kill()

    def read_text(self) -> str:
        """Return stdout without its final newline."""
        return os.fsdecode(self.read_bytes().removesuffix(b"\n"))

    def read_records(self, stdin: bytes = b"", *, expected_statuses: Container[int] = (0,)) -> list[str]:
        """Return the NUL-terminated records of stdout."""
        return split_records(self.read_bytes(stdin, expected_statuses=expected_statuses))


class GitBatchProcess:
    """A git command that answers one request at a time. Each forked worker starts its own instance."""

    def __init__(self, root: str, *arguments: str, environment: Mapping[str, str] | None = None) -> None:
        self._root = root
        self._arguments = arguments
        self._environment = environment or {}
        self._process_by_pid: dict[int, Popen[bytes]] = {}

    @property
    def is_started(self) -> bool:
        """Whether the calling process has started git."""
        return os.getpid() in self._process_by_pid

    def start(self, **variables: str) -> Popen[bytes]:
        """Start git for the calling process with additional environment `variables`, and return it."""
        process = _start_git(self._root, self._arguments, {**self._environment, **variables}, capture_stderr=False)
        self._process_by_pid[os.getpid()] = process
        return process

    def send(self, request: bytes) -> BufferedReader:
        """Write `request`, and return the stream of the response, which is at its end if git has exited."""
        process = self._process_by_pid.get(os.getpid()) or self.start()
        assert process.stdin and isinstance(process.stdout, BufferedReader)
        with suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), request)
        return process.stdout

    def stop(self) -> None:
        """Kill the git process of the calling process, if any. The next request starts a new one."""
        if process := self._process_by_pid.pop(os.getpid(), None):
            with process:
                process.kill()


def _start_git(
    root: str, arguments: Sequence[str], environment: Mapping[str, str] | None, *, capture_stderr: bool
) -> Popen[bytes]:
    try:
        return start_process(["git", *arguments], root, environment, capture_stderr=capture_stderr)
    except FileNotFoundError:
        raise CodemodsError(f"{root} is in a git repository, and git is not on PATH. Install git.") from None


def ensure_supported_version(directory: str) -> None:
    """Raise if the git on PATH is older than `MINIMUM_GIT_VERSION`."""
    version = re.search(r"(\d+)\.(\d+)\S*", GitProcess(directory, "version").read_text())
    if version and (int(version[1]), int(version[2])) < MINIMUM_GIT_VERSION:
        major, minor = MINIMUM_GIT_VERSION
        raise CodemodsError(f"codemods requires git {major}.{minor} or later, but found {version[0]}. Upgrade git.")


def get_git_directory(root: str) -> str:
    """Return the absolute git directory of `root`. Raise if git refuses the repository, as under `safe.directory`."""
    return GitProcess(root, "rev-parse", "--absolute-git-dir").read_text()
