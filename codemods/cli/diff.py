"""`codemods diff`."""

import sys

import click

from codemods import api
from codemods.cli.options import CommonOptions, add_paths_argument, add_rule_options
from codemods.cli.terminal import ExitCode, select_theme, show_progress, write_stderr, write_stdout
from codemods.report.diff import render_diff
from codemods.report.summary import render_summary


@click.command("diff")
@add_paths_argument
@add_rule_options
def run_diff(options: CommonOptions) -> ExitCode:
    """Show what `apply` would write, as a unified diff.

    \b
    Example:
      codemods diff -r mkldnn-to-onednn src/
    """
    with show_progress():
        plan = api.preview(*options)
    write_stdout(render_diff(plan.changes, select_theme(sys.stdout)))
    write_stderr(render_summary(plan, is_applied=False, theme=select_theme(sys.stderr)))
    return ExitCode.FINDINGS if plan.holds else ExitCode.SUCCESS
