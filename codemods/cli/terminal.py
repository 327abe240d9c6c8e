"""Results go to stdout; summaries and progress go to stderr."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import IntEnum
from functools import partial
from typing import Any, TextIO

import click

from codemods.base.encoding import decode, encode
from codemods.base.errors import CodemodsError
from codemods.base.escaping import escape_lines, escape_workflow_commands
from codemods.base.parallel import progress_callback
from codemods.report.style import UNSTYLED_THEME, Theme

PROGRESS_DELAY_SECONDS = 0.5
_ERASE_PREVIOUS_LINE = "\033[A\033[2K"
_COLOR_THEME = Theme(
    heading=partial(click.style, bold=True),
    secondary=partial(click.style, fg="cyan"),
    old=partial(click.style, fg="red"),
    new=partial(click.style, fg="green"),
    old_highlight=partial(click.style, fg="red", reverse=True),
    new_highlight=partial(click.style, fg="green", reverse=True),
    warning=partial(click.style, fg="yellow", bold=True),
)


class ExitCode(IntEnum):
    SUCCESS = 0
    FINDINGS = 1
    """`check` has a finding, a name is held, or a rebase stopped."""
    ERROR = 2
    """Nothing was written."""


def reopen_closed_streams() -> None:
    """Open the null device on each closed standard descriptor, so that no file is later opened in its position."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # Read-only, so that writing a result still fails.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDONLY), mode))


def select_theme(stream: TextIO) -> Theme:
    """Return the theme for text that is written to `stream`."""
    return _COLOR_THEME if stream.isatty() and not os.environ.get("NO_COLOR") else UNSTYLED_THEME


def write_stdout(result: str | bytes) -> None:
    """Write `result` to stdout. Bytes reach a pipe or a file unchanged."""
    if isinstance(result, str):
        result = encode(escape_workflow_commands(result))
    # A renderer that adds colour has escaped the text between its own sequences.
    if sys.stdout.isatty() and select_theme(sys.stdout) is UNSTYLED_THEME:
        result = encode(escape_lines(decode(result).replace("\r\n", "\n")))
    try:
        _write_bytes(sys.stdout, result)
    except BrokenPipeError:
        pass  # The reader, such as `head`, needs no more output.
    except OSError as error:
        raise CodemodsError(f"cannot write the output: {error.strerror}.") from None


def write_stderr(text: str) -> None:
    """Write `text` and a newline to stderr."""
    if select_theme(sys.stderr) is UNSTYLED_THEME:
        text = escape_lines(click.unstyle(text))
    # A lost summary must not turn a completed run into exit status 2.
    with suppress(OSError):
        _write_bytes(sys.stderr, encode(escape_workflow_commands(text) + "\n"))


def write_error(message: str) -> None:
    """Write `message`, which may contain users' text, to stderr. Continuation lines are indented."""
    write_stderr(click.style("error: ", fg="red", bold=True) + escape_lines(message).replace("\n", "\n  "))


def _write_bytes(stream: TextIO, data: bytes) -> None:
    try:
        stream.buffer.write(data)
        stream.flush()
    except OSError:
        # Discard the buffered bytes, which every later flush would fail on.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


@contextmanager
def show_progress() -> Iterator[None]:
    """Show a progress bar on a terminal, after PROGRESS_DELAY_SECONDS."""
    if not sys.stderr.isatty():
        yield
        return
    start_time = time.monotonic() + PROGRESS_DELAY_SECONDS
    progress_bar: Any = None

    def update_bar(fraction: float) -> None:
        nonlocal progress_bar
        if time.monotonic() < start_time:
            return
        if progress_bar is None:
            stack.callback(click.echo, _ERASE_PREVIOUS_LINE, nl=False, err=True)
            progress_bar = stack.enter_context(click.progressbar(length=100, label="Working", file=sys.stderr))
        # Each stage reports its own fraction, so the bar can move backwards.
        progress_bar.pos, progress_bar.finished = 0, False
        progress_bar.update(max(1, round(100 * fraction)))

    with ExitStack() as stack:
        stack.callback(progress_callback.reset, progress_callback.set(update_bar))
        yield
