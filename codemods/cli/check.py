"""`codemods check`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from codemods import api
from codemods.base.escaping import escape_control_characters
from codemods.cli.options import CommonOptions, add_paths_argument, add_rule_options
from codemods.cli.terminal import ExitCode, select_theme, show_progress, write_stderr, write_stdout
from codemods.report.registry import (
    FINDING_REPORTERS,
    TEXT_FORMAT,
    ReportContext,
    load_skip_formatter,
    load_statistics_renderer,
)
from codemods.report.style import format_count
from codemods.rules.loader import BASELINE_FILE

if TYPE_CHECKING:
    from codemods.lint.findings import Finding
    from codemods.lint.runner import CheckResult


@click.command("check")
@add_paths_argument
@add_rule_options
@click.option(
    "--format", "output_format", type=click.Choice(FINDING_REPORTERS), default=TEXT_FORMAT, help="The output format."
)
@click.option("--statistics", is_flag=True, help="Count the findings by rule.")
@click.option("--since", metavar="REF", help="Check only the lines added after the merge base with REF.")
@click.option("--staged", is_flag=True, help="Check the staged files, as they are in the index.")
@click.option("--write-baseline", is_flag=True, help=f"Record the current findings in {BASELINE_FILE}.")
@click.option("--no-baseline", is_flag=True, help="Also report the findings that the baseline suppresses.")
def run_check(
    options: CommonOptions,
    output_format: str,
    statistics: bool,
    since: str | None,
    staged: bool,
    write_baseline: bool,
    no_baseline: bool,
) -> ExitCode:
    """Report every old or banned name.

    \b
    Example:
      codemods check --since origin/main --format github
    """
    if write_baseline:
        if since is not None or staged:
            raise click.UsageError("--write-baseline records the working tree. Omit --since and --staged.")
        finding_count = api.write_baseline(*options)
        write_stderr(f"Recorded {format_count(finding_count, 'finding')} in {BASELINE_FILE}. Commit it.")
        return ExitCode.SUCCESS
    with show_progress():
        result = api.run_check(*options, since=since, staged=staged, baseline=not no_baseline)
    # A clean run in the text format has no report, so the hook does not import a reporter.
    if result.findings or output_format != TEXT_FORMAT:
        compute_fixes = partial(
            api.compute_fixes,
            options.root,
            options.rules,
            options.allow_scripts,
            options.compile_commands,
            staged=staged,
        )
        context = ReportContext(select_theme(sys.stdout), compute_fixes)
        _write_report(result.findings, context, output_format, statistics=statistics)
    write_stderr("\n".join(_format_summary(result)))
    return ExitCode.FINDINGS if result.findings else ExitCode.SUCCESS


def _write_report(findings: Sequence[Finding], context: ReportContext, output_format: str, *, statistics: bool) -> None:
    """Write `findings`. Statistics replace the text report, and go to stderr with any other format."""
    if statistics and output_format == TEXT_FORMAT:
        write_stdout(load_statistics_renderer()(findings))
        return
    reporter = FINDING_REPORTERS[output_format]()
    write_stdout(reporter(findings, context))
    if statistics:
        write_stderr(load_statistics_renderer()(findings).rstrip())


def _format_summary(result: CheckResult) -> Iterator[str]:
    """Yield the lines that list the skipped files of `result`, its totals and the effect of the baseline."""
    if not result.has_rules:
        yield "Nothing was checked: the rule file has no rules yet."
        return
    if result.skipped_files:
        yield from load_skip_formatter()(result.skipped_files)
    for path in result.unloaded_rule_files:
        yield f"Rule file not loaded: {escape_control_characters(path)}. Pass it with -r."
    yield _format_totals(result)
    if result.baselined_count:
        yield f"The baseline suppresses {format_count(result.baselined_count, 'finding')}."
    if result.stale_entry_count:
        stale_entries = format_count(result.stale_entry_count, "stale entry", "stale entries")
        yield f"The baseline has {stale_entries}: run `codemods check --write-baseline`."


def _format_totals(result: CheckResult) -> str:
    findings = result.findings
    if findings:
        file_count = len({finding.path for finding in findings})
        totals = f"{format_count(len(findings), 'old name')} in {format_count(file_count, 'file')}"
    else:
        totals = "No new occurrences of old names" if result.baselined_count else "No old names"
    if result.skipped_files:
        skipped_count = len({skipped.path for skipped in result.skipped_files})
        totals += f"; {format_count(skipped_count, 'file')} skipped"
    # Only a plan knows which names are held, and planning would slow the check.
    if any(finding.new is not None for finding in findings):
        return f"{totals}. `codemods diff` shows what `codemods apply` would rename or hold."
    return f"{totals}."
