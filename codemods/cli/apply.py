"""`codemods apply`."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

import click

from codemods import api
from codemods.base.escaping import escape_control_characters
from codemods.base.interrupts import install_interrupt_handlers
from codemods.changes.plan import FileOperation, Plan
from codemods.cli.options import CommonOptions, add_paths_argument, add_rule_options
from codemods.cli.terminal import ExitCode, select_theme, show_progress, write_stderr
from codemods.report.recovery import format_recovery_report
from codemods.report.registry import load_commit_formatter
from codemods.report.style import format_count
from codemods.report.summary import render_summary

if TYPE_CHECKING:
    from codemods.history.verification import VerificationRun


@click.command("apply")
@add_paths_argument
@add_rule_options
@click.option(
    "--whole-names",
    is_flag=True,
    help="PATH only selects the names: each is renamed everywhere, unless it is in the baseline.",
)
@click.option(
    "--formatter", "formatters", multiple=True, metavar="CMD", help="Run CMD on the edited files. Repeatable."
)
@click.option(
    "--verify",
    multiple=True,
    metavar="CMD",
    help="Run CMD, such as the tests, on the result, and hold each name that makes it fail. Repeatable.",
)
@click.option("--commit", is_flag=True, help="Commit only the migration, and add it to .git-blame-ignore-revs.")
@click.option("--split", type=click.Choice(["rule", "owner"]), help="Create one commit per rule, or per code owner.")
def run_apply(
    options: CommonOptions,
    whole_names: bool,
    formatters: tuple[str, ...],
    verify: tuple[str, ...],
    commit: bool,
    split: str | None,
) -> ExitCode:
    """Write the edits and moves.

    \b
    Example:
      codemods apply --name WITH_XLA BUILD_XLA --formatter 'clang-format -i' --commit
      codemods apply --word mkldnn onednn --verify 'pytest -x -q'
    """
    should_commit = commit or split is not None
    if should_commit and whole_names:
        raise click.UsageError("--whole-names is for hooks, and cannot be combined with --commit.")
    install_interrupt_handlers()
    runs: list[VerificationRun] = []

    def report_run(run: "VerificationRun") -> None:
        runs.append(run)
        write_stderr(_format_run(run))

    # The bar would overwrite the line of a run.
    with nullcontext() if verify else show_progress():
        if should_commit:
            result = api.commit(*options, formatters=formatters, split=split, verify=verify, on_run=report_run)
            plan, next_steps = result.plan, load_commit_formatter()(result)
        else:
            plan = api.apply(*options, whole_names=whole_names, formatters=formatters, verify=verify, on_run=report_run)
            next_steps = _format_move_steps(plan) if whole_names else []
    if runs:
        next_steps = [f"Verified in {format_count(len(runs), 'run')}.", *(next_steps or _format_verified_steps(plan))]
    _write_summary(plan, next_steps)
    return ExitCode.FINDINGS if plan.holds else ExitCode.SUCCESS


def _write_summary(plan: Plan, next_steps: Sequence[str]) -> None:
    if plan.recovery is not None and (recovery_text := format_recovery_report(plan.recovery)):
        write_stderr(recovery_text)
    write_stderr(render_summary(plan, is_applied=True, theme=select_theme(sys.stderr), next_steps=next_steps))


def _format_run(run: "VerificationRun") -> str:
    tree = f"{format_count(run.applied_count, 'name')} renamed" if run.applied_count else "the original tree"
    return f"Run {run.number:,}: {tree}; {format_count(run.undecided_count, 'name')} left to decide."


def _format_verified_steps(plan: Plan) -> list[str]:
    steps = []
    if plan.holds:
        steps.append("Next: resolve each held name as shown above, then run the command again.")
    if plan.changes:
        steps.append("`codemods undo` reverts this; `codemods check` reports old names.")
    return steps


def _format_move_steps(plan: Plan) -> list[str]:
    moves = [change for change in plan.changes if change.operation is FileOperation.MOVE]
    if not moves:
        return []
    lines = [escape_control_characters(f"Moved {change.path} to {change.new_path}") for change in moves]
    return [*lines, "Next: stage the edits and both paths of each move, then commit again."]
