"""Findings as SARIF 2.1.0, with fixes."""

import json
from collections.abc import Sequence
from hashlib import sha256
from urllib.parse import quote

from codemods.base.encoding import encode
from codemods.lint.findings import Finding
from codemods.lint.fixes import Fixes, Position
from codemods.report.messages import format_finding_message, format_rule_message
from codemods.report.registry import ReportContext
from codemods.rules.model import Rule

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub rejects a file that exceeds any of these limits.
MAX_DESCRIPTION_LENGTH = 1024
MAX_RULE_ID_LENGTH = 255
MAX_RESULTS_PER_RUN = 25_000
MAX_RUNS = 20


def render_findings(findings: Sequence[Finding], context: ReportContext) -> str:
    """Return a SARIF log, with as many runs as MAX_RESULTS_PER_RUN requires."""
    fixes = context.compute_fixes() if findings else {}
    reported_findings = findings[: MAX_RUNS * MAX_RESULTS_PER_RUN]
    start_indexes = range(0, max(1, len(reported_findings)), MAX_RESULTS_PER_RUN)
    runs = [_build_run(reported_findings[start : start + MAX_RESULTS_PER_RUN], fixes) for start in start_indexes]
    # GitHub requires a distinct category for each run of one tool.
    for run_number, run in enumerate(runs[1:], start=2):
        run["automationDetails"] = {"id": f"codemods-{run_number}/"}
    if omitted_count := len(findings) - len(reported_findings):
        notification = {"level": "error", "message": {"text": f"{omitted_count:,} more results were omitted."}}
        runs[0]["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [notification]}]
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": runs}) + "\n"


def _build_run(findings: Sequence[Finding], fixes: Fixes) -> dict[str, object]:
    rules = {finding.rule.id: finding.rule for finding in findings}
    return {
        "tool": {"driver": {"name": "codemods", "rules": [_build_rule(rule) for rule in rules.values()]}},
        "columnKind": "unicodeCodePoints",
        "results": [_build_result(finding, fixes) for finding in findings],
    }


def _get_rule_id(rule: Rule) -> str:
    """Return `rule.id`. A long one is truncated, and a hash keeps it unique."""
    if len(rule.id) <= MAX_RULE_ID_LENGTH:
        return rule.id
    suffix = "-" + sha256(encode(rule.id)).hexdigest()[:16]
    return rule.id[: MAX_RULE_ID_LENGTH - len(suffix)] + suffix


def _build_message(text: str) -> dict[str, str]:
    """In a SARIF message, [a](b) is a link and {0} a placeholder."""
    return {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")}


def _build_rule(rule: Rule) -> dict[str, object]:
    summary = format_rule_message(rule, why="")
    description = format_rule_message(rule, rule.why)
    help_text = description
    if rule.new is not None:
        help_text += " `codemods diff` shows the fix, or why the name is held."
    return {
        "id": _get_rule_id(rule),
        "shortDescription": {"text": summary[:MAX_DESCRIPTION_LENGTH]},
        "fullDescription": {"text": description[:MAX_DESCRIPTION_LENGTH]},
        "help": {"text": help_text},
    }


def _build_region(start: Position, end: Position) -> dict[str, int]:
    (start_line, start_column), (end_line, end_column) = start, end
    return {"startLine": start_line, "startColumn": start_column, "endLine": end_line, "endColumn": end_column}


def _build_result(finding: Finding, fixes: Fixes) -> dict[str, object]:
    artifact = {"uri": quote(encode(finding.path))}
    result: dict[str, object] = {
        "ruleId": _get_rule_id(finding.rule),
        "level": "error",
        "message": _build_message(format_finding_message(finding)),
        "locations": [
            {"physicalLocation": {"artifactLocation": artifact, "region": _build_region(finding.start, finding.end)}}
        ],
    }
    if fix := fixes.get((finding.path, finding.line, finding.column)):
        replacements = [
            {"deletedRegion": _build_region(edit.start, edit.end), "insertedContent": {"text": edit.text}}
            for edit in fix
        ]
        change = {"artifactLocation": artifact, "replacements": replacements}
        result["fixes"] = [{"description": _build_message(f"Replace {finding.old}"), "artifactChanges": [change]}]
    return result
