"""Interrupt a codemods command at each of its steps, without any hook in the product.

    for run in interrupt_each_step(root, ["apply", "--commit"], signal.SIGKILL):
        ...  # Inspect and edit `run.root`, then call `run_cli(run.root, ["apply"])`.

A step is a change to the file system, the start of a subprocess, a journal commit, or the exit.
Commands run in a fork of the test process, which avoids the interpreter's start-up time.
"""

import itertools
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
import traceback
from functools import partial
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from codemods.cli import main
from codemods.cli.group import cli

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
CATCHABLE_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
STEP_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.symlink", "subprocess.Popen"}
CRASH_EXIT_CODE = 70


class CommandResult(NamedTuple):
    root: Path
    exit_code: int
    """The negated signal number if a signal killed the process."""
    output: str
    """stdout and stderr."""
    step: str
    """The step before which the signal was sent; empty if none was sent."""


def interrupt_each_step(template_root, arguments, signal_number, step_events=STEP_EVENTS):
    """Yield a `CommandResult` for each step, each in a new copy of the repository `template_root`."""
    _import_command_modules(template_root, arguments)
    for step_number in itertools.count(1):
        root = _copy_repository(template_root)
        result = run_cli(root, arguments, signal_number, step_number, step_events)
        if not result.step:
            assert step_number > 1, result.output
            return
        yield result


def run_cli(root, arguments, signal_number=None, step_number=0, step_events=STEP_EVENTS):
    """Run `codemods ARGUMENTS` in `root`, and send it `signal_number` before step `step_number` (from 1)."""
    with tempfile.TemporaryFile() as output_file, tempfile.TemporaryFile() as step_file:
        process_id = os.fork()
        if process_id == 0:
            try:
                _redirect_output(output_file)
                os.chdir(root)
                sys.argv = ["codemods", *arguments]
                signal.signal(signal.SIGINT, signal.default_int_handler)
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                if signal_number:
                    _install_step_hooks(signal_number, step_number, step_events, step_file)
                main()
            except KeyboardInterrupt:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                signal.raise_signal(signal.SIGINT)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(CRASH_EXIT_CODE)
        exit_code = os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
        output_file.seek(0)
        step_file.seek(0)
        result = CommandResult(root, exit_code, output_file.read().decode(errors="replace"), step_file.read().decode())
    assert exit_code != CRASH_EXIT_CODE, result
    return result


def _copy_repository(template_root):
    root = template_root.with_name(f"{template_root.name}-interrupted")
    shutil.rmtree(root, ignore_errors=True)
    return shutil.copytree(template_root, root, symlinks=True)


def _import_command_modules(template_root, arguments):
    """Run the command once in this process, so that no fork repeats its lazy imports."""
    handlers = {signal_number: signal.getsignal(signal_number) for signal_number in CATCHABLE_SIGNALS}
    CliRunner().invoke(cli, ["-C", str(_copy_repository(template_root)), *arguments])
    for signal_number, handler in handlers.items():
        signal.signal(signal_number, handler)


def _redirect_output(output_file):
    for descriptor in (1, 2):
        os.dup2(output_file.fileno(), descriptor)
    sys.stdout, sys.stderr = (open(descriptor, "w", buffering=1, closefd=False) for descriptor in (1, 2))  # noqa: SIM115


def _install_step_hooks(signal_number, step_number, step_events, step_file):
    step_counter = itertools.count(1)
    process_id = os.getpid()
    exit_process = os._exit

    def count_step(description):
        if os.getpid() == process_id and next(step_counter) == step_number:
            os.write(step_file.fileno(), f"{step_number}: {description}".encode())
            os.kill(process_id, signal_number)

    def audit(event, event_arguments):
        if event in step_events:
            count_step(f"{event} {event_arguments[:2]!r}")

    def exit_after_step(exit_code):
        count_step("exit")
        exit_process(exit_code)

    class CountingConnection(sqlite3.Connection):
        def __exit__(self, *exception_info):
            count_step("journal commit")
            return super().__exit__(*exception_info)

    sys.addaudithook(audit)
    sqlite3.connect = partial(sqlite3.connect, factory=CountingConnection)
    os._exit = exit_after_step
