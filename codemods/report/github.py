"""Findings as annotations of GitHub Actions."""

from collections.abc import Sequence

from codemods.base.encoding import encode
from codemods.base.escaping import escape_lines
from codemods.lint.findings import Finding
from codemods.report.messages import format_finding_message
from codemods.report.registry import ReportContext

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render_findings(findings: Sequence[Finding], context: ReportContext) -> bytes:
    """Return one workflow command per finding, as bytes, which are written without further escaping."""
    return encode(escape_lines("".join(map(_format_annotation, findings))))


def _format_annotation(finding: Finding) -> str:
    (line, column), (end_line, end_column) = finding.start, finding.end
    text_range = f"col={column},endColumn={end_column}" if line == end_line else f"endLine={end_line}"
    path = finding.path.translate(_PROPERTY_ESCAPES)
    title = f"codemods {finding.rule.label}".translate(_PROPERTY_ESCAPES)
    # The runner displays 10 annotations per step, and logs the others without their properties.
    message = f"{format_finding_message(finding)} ({finding.path}:{line}:{column})".translate(_MESSAGE_ESCAPES)
    return f"::error file={path},line={line},{text_range},title={title}::{message}\n"
