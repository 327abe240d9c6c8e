"""The output formats. Each loader imports its module on first use, so that a clean hook run imports no renderer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from codemods.report.style import Theme

if TYPE_CHECKING:
    from codemods.changes.occurrences import SkippedOccurrence
    from codemods.changes.plan import Hold
    from codemods.history.commit import CommitResult
    from codemods.lint.findings import Finding
    from codemods.lint.fixes import Fixes
    from codemods.planner.inventory import Inventory


class ReportContext:
    """What a reporter may need in addition to the findings."""

    def __init__(self, theme: Theme, compute_fixes: Callable[[], Fixes]) -> None:
        self.theme = theme
        self.compute_fixes = compute_fixes
        """Builds a plan, so only a format that includes fixes calls it."""


class FindingReporter(Protocol):
    def __call__(self, findings: Sequence[Finding], context: ReportContext, /) -> str | bytes:
        """Return the report. A `str` is escaped for CI logs when it is written; `bytes` are written unchanged."""


class InventoryReporter(Protocol):
    def __call__(self, inventory: Inventory, theme: Theme, /) -> str:
        """Return the report of `inventory`."""


def _load_text_reporter() -> FindingReporter:
    from codemods.report.text import render_findings

    return render_findings


def _load_json_reporter() -> FindingReporter:
    from codemods.report.json import render_findings

    return render_findings


def _load_github_reporter() -> FindingReporter:
    from codemods.report.github import render_findings

    return render_findings


def _load_sarif_reporter() -> FindingReporter:
    from codemods.report.sarif import render_findings

    return render_findings


def _load_gitlab_reporter() -> FindingReporter:
    from codemods.report.gitlab import render_findings

    return render_findings


def _load_text_inventory_reporter() -> InventoryReporter:
    from codemods.report.inventory import render_text

    return render_text


def _load_json_inventory_reporter() -> InventoryReporter:
    from codemods.report.inventory import render_json

    return render_json


def _load_html_inventory_reporter() -> InventoryReporter:
    from codemods.report.html import render_html

    return render_html


TEXT_FORMAT = "text"
FINDING_REPORTERS = {
    TEXT_FORMAT: _load_text_reporter,
    "json": _load_json_reporter,
    "github": _load_github_reporter,
    "sarif": _load_sarif_reporter,
    "gitlab": _load_gitlab_reporter,
}
"""The loader for each value of `check --format`."""
INVENTORY_REPORTERS = {
    TEXT_FORMAT: _load_text_inventory_reporter,
    "json": _load_json_inventory_reporter,
    "html": _load_html_inventory_reporter,
}
"""The loader for each value of `scan --format`."""


def load_statistics_renderer() -> Callable[[Sequence[Finding]], str]:
    """Return the function that renders the number of findings for each rule."""
    from codemods.report.text import render_statistics

    return render_statistics


def load_skip_formatter() -> Callable[[Sequence[SkippedOccurrence]], Iterator[str]]:
    """Return the function that formats skipped occurrences."""
    from codemods.report.skips import format_skipped_occurrences

    return format_skipped_occurrences


def load_hold_formatter() -> Callable[[Sequence[Hold], Theme], Iterator[str]]:
    """Return the function that formats holds, which imports the wording of every conflict."""
    from codemods.report.holds import format_holds

    return format_holds


def load_commit_formatter() -> Callable[[CommitResult], list[str]]:
    """Return the function that formats the result of `apply --commit`."""
    from codemods.report.commits import format_commit_result

    return format_commit_result


def load_result_types() -> dict[str, type]:
    """Return the result types that the package exports, by name."""
    from codemods.changes.plan import Change, Hold, Plan
    from codemods.lint.findings import Finding

    return {"Change": Change, "Finding": Finding, "Hold": Hold, "Plan": Plan}
