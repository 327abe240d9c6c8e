"""Findings as JSON. The field names are released: see docs/check.md."""

import json
from collections.abc import Sequence

from codemods.lint.findings import Finding
from codemods.report.messages import format_finding_message
from codemods.report.registry import ReportContext


def render_findings(findings: Sequence[Finding], context: ReportContext) -> str:
    """Return a JSON array with one object for each finding, each on its own line."""
    return "[" + ",".join(f"\n  {json.dumps(_build_object(finding))}" for finding in findings) + "\n]\n"


def _build_object(finding: Finding) -> dict[str, object]:
    line, column = finding.start
    return {
        "path": finding.path,
        "line": line,
        "column": column,
        "in_path": not finding.line,
        "old": finding.old,
        "new": finding.new,
        "rule": finding.rule.id,
        "why": finding.rule.why,
        "message": format_finding_message(finding),
        "text": finding.before + finding.text + finding.after,
    }
