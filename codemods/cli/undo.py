"""`codemods undo`."""

import click

from codemods import api
from codemods.base.interrupts import install_interrupt_handlers
from codemods.cli.terminal import show_progress, write_stderr
from codemods.report.recovery import format_recovery_report
from codemods.report.style import format_count


@click.command("undo")
@click.pass_obj
def run_undo(root: str) -> None:
    """Revert the last `apply`.

    Fails, and changes nothing, if a file of that run was edited afterwards.

    \b
    Example:
      codemods undo
    """
    install_interrupt_handlers()
    with show_progress():
        report = api.roll_back(root)
    if recovery_text := format_recovery_report(report):
        write_stderr(recovery_text)
    write_stderr(f"Restored {format_count(len(report.restored_paths), 'path')}.")
