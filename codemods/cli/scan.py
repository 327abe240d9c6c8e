"""`codemods scan`."""

import sys

import click

from codemods import api
from codemods.cli.options import CommonOptions, add_paths_argument, add_rule_options
from codemods.cli.terminal import ExitCode, select_theme, show_progress, write_stderr, write_stdout
from codemods.report.registry import INVENTORY_REPORTERS, TEXT_FORMAT
from codemods.report.summary import format_unmatched_rules


@click.command("scan")
@add_paths_argument
@add_rule_options
@click.option(
    "--format", "output_format", type=click.Choice(INVENTORY_REPORTERS), default=TEXT_FORMAT, help="The output format."
)
def run_scan(options: CommonOptions, output_format: str) -> ExitCode:
    """List the matching names, the holds, and the names that may be external.

    \b
    Example:
      codemods scan --word mkldnn onednn --format html > inventory.html
    """
    with show_progress():
        inventory = api.scan(*options)
    reporter = INVENTORY_REPORTERS[output_format]()
    write_stdout(reporter(inventory, select_theme(sys.stdout)))
    for line in format_unmatched_rules(inventory.plan):
        write_stderr(line)
    if inventory.plan.changes:
        write_stderr("Next: `codemods diff`, with the same options, shows the edits.")
    return ExitCode.FINDINGS if inventory.plan.holds else ExitCode.SUCCESS
