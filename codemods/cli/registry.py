"""The commands. Each loader imports its module on first use, so that a run imports only one command."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from collections.abc import Callable

    import click
    from click.shell_completion import CompletionItem


def load_command_line() -> Callable[[], NoReturn]:
    """Return the function that runs the command in `sys.argv`."""
    from codemods.cli.group import run_and_exit

    return run_and_exit


def _load_scan_command() -> click.Command:
    from codemods.cli.scan import run_scan

    return run_scan


def _load_diff_command() -> click.Command:
    from codemods.cli.diff import run_diff

    return run_diff


def _load_apply_command() -> click.Command:
    from codemods.cli.apply import run_apply

    return run_apply


def _load_undo_command() -> click.Command:
    from codemods.cli.undo import run_undo

    return run_undo


def _load_check_command() -> click.Command:
    from codemods.cli.check import run_check

    return run_check


def _load_rebase_command() -> click.Command:
    from codemods.cli.rebase import run_rebase

    return run_rebase


def _load_init_command() -> click.Command:
    from codemods.cli.init import run_init

    return run_init


def _load_packs_command() -> click.Command:
    from codemods.cli.packs import run_packs

    return run_packs


COMMANDS = {
    "scan": _load_scan_command,
    "diff": _load_diff_command,
    "apply": _load_apply_command,
    "undo": _load_undo_command,
    "check": _load_check_command,
    "rebase": _load_rebase_command,
    "init": _load_init_command,
    "packs": _load_packs_command,
}
"""The loader of each command, in the order of `--help`."""


def load_completion_item_type() -> type[CompletionItem]:
    """Return click's class for shell completions, which no other run needs."""
    from click.shell_completion import CompletionItem

    return CompletionItem
