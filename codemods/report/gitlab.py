"""Findings as a Code Quality report of GitLab."""

import json
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from codemods.base.encoding import encode
from codemods.lint.baseline import compute_fingerprint
from codemods.lint.findings import Finding
from codemods.report.messages import format_finding_message
from codemods.report.registry import ReportContext


def render_findings(findings: Sequence[Finding], context: ReportContext) -> str:
    """Return a JSON array with one issue for each finding."""
    key_counts: Counter[str] = Counter()
    issues = []
    for finding in findings:
        # GitLab compares fingerprints across commits, so they exclude the line number.
        # It merges equal fingerprints, so they include a counter.
        key = f"{finding.path}\0{compute_fingerprint(finding)}"
        key_counts[key] += 1
        line, _ = finding.start
        issues.append(
            {
                "description": format_finding_message(finding),
                "check_name": finding.rule.id,
                "fingerprint": sha256(encode(f"{key}\0{key_counts[key]}")).hexdigest(),
                "severity": "major",
                "location": {"path": finding.path, "lines": {"begin": line}},
            }
        )
    return json.dumps(issues) + "\n"
