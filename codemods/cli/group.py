"""The `codemods` command group, its error messages and its exit status."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from codemods.base.errors import CodemodsError
from codemods.base.escaping import escape_lines
from codemods.cli.arguments import disambiguate_paths
from codemods.cli.registry import COMMANDS
from codemods.cli.terminal import ExitCode, reopen_closed_streams, write_error, write_stderr


class LazyGroup(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the command names, in the order of `--help`."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Return the command named `cmd_name`, or None if there is none."""
        load_command = COMMANDS.get(cmd_name)
        return load_command() if load_command else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Return the name, the command and its arguments, in which no file name can be parsed as an option."""
        name, command, arguments = super().resolve_command(ctx, args)
        if command is not None:
            arguments = disambiguate_paths(arguments, command.get_params(ctx), ctx.params.get("directory") or ".")
        return name, command, arguments


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("-C", "directory", default=".", metavar="DIR", type=click.Path(), help="Run as if started in DIR.")
@click.version_option(package_name="codemods")
@click.pass_context
def cli(context: click.Context, directory: str) -> None:
    """Rename code across Python, C++ and CMake, and reject new occurrences of the old names.

    Exit status: 0 success; 1 a finding or a held name; 2 error, nothing written.

    \b
    Example:
      codemods diff --word mkldnn onednn
    """
    context.obj = directory


def _run_command() -> int:
    """Run the command in `sys.argv` and return its exit status. Every error message is written here."""
    try:
        return int(cli.main(prog_name="codemods", standalone_mode=False) or 0)
    except SystemExit as exit_request:
        return exit_request.code if isinstance(exit_request.code, int) else ExitCode.ERROR
    except click.ClickException as error:
        usage = io.StringIO()
        error.show(usage)
        write_stderr(escape_lines(usage.getvalue().rstrip("\n")))
    except (CodemodsError, OSError) as error:
        write_error(str(error))
    except MemoryError:
        write_error("out of memory. List generated files under `exclude`, or pass fewer paths.")
    except (click.Abort, KeyboardInterrupt):
        write_stderr("Interrupted.")
    return ExitCode.ERROR


def _interrupt_on_termination() -> None:
    """Make SIGTERM and SIGHUP raise KeyboardInterrupt, so that a partial write is rolled back."""
    for name in ("SIGTERM", "SIGHUP"):
        signal_number = getattr(signal, name, None)
        # A signal that the parent ignores, as `nohup` does, stays ignored.
        if signal_number is not None and signal.getsignal(signal_number) is signal.SIG_DFL:
            signal.signal(signal_number, signal.default_int_handler)


def run_and_exit() -> NoReturn:
    """Run the command in `sys.argv`, and exit without the time that freeing its objects would take."""
    reopen_closed_streams()
    _interrupt_on_termination()
    exit_status = _run_command()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(exit_status)
