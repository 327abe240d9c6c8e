"""Findings as text for a terminal."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from codemods.base.display_width import get_display_width
from codemods.base.escaping import escape_control_characters
from codemods.base.parallel import parallel_filter_map
from codemods.lint.findings import Finding
from codemods.report.messages import format_finding_message, format_message
from codemods.report.registry import ReportContext
from codemods.report.style import UNSTYLED_THEME, Theme

MIN_PARALLEL_FINDINGS = 10_000


def render_findings(findings: Sequence[Finding], context: ReportContext) -> str:
    """Return each finding with its source line. The name is highlighted, or underlined with carets."""
    theme = context.theme

    @cache
    def format_single_line_message(old: str, new: str | None, why: str, in_path: bool, is_retired: bool) -> str:
        return escape_control_characters(format_message(old, new, " ".join(why.split()), in_path, is_retired))

    @cache
    def format_path(path: str) -> str:
        # A leading `::` would be escaped; `./` keeps such a path usable.
        return theme.heading(escape_control_characters(f"./{path}" if path.lstrip().startswith("::") else path))

    def format_finding(finding: Finding) -> str:
        line, column = finding.start
        if finding.rule.spec.has_single_language:
            message = escape_control_characters(format_finding_message(finding, " ".join(finding.rule.why.split())))
        else:
            message = format_single_line_message(
                finding.old, finding.new, finding.rule.why, not finding.line, finding.rule.is_retirement
            )
        return f"{format_path(finding.path)}:{line}:{column}: {message}\n{_format_source_line(finding, theme)}"

    return "".join(parallel_filter_map(format_finding, findings, min_parallel_items=MIN_PARALLEL_FINDINGS))


def render_statistics(findings: Sequence[Finding]) -> str:
    """Return the number of `findings` for each rule, in descending order."""
    counts = Counter(finding.rule.label for finding in findings)
    return "".join(f"{count:>7}  {escape_control_characters(label)}\n" for label, count in counts.most_common())


def _format_source_line(finding: Finding, theme: Theme) -> str:
    before, text, after = finding.before.lstrip(), finding.text, finding.after
    if finding.rule.spec.has_single_language and "\n" in text:
        text, after = text.partition("\n")[0].rstrip(), ""
    # Escaping changes the width of `before`, so it must precede the alignment of the carets.
    if not (before + text + after).isprintable() or "##" in before:
        before, text, after = (escape_control_characters(part.replace("\t", " ")) for part in (before, text, after))
    if theme is not UNSTYLED_THEME:
        return f"  {theme.secondary('|')} {before}{theme.old_highlight(text)}{after}\n"
    indent_width = len(before) if before.isascii() else get_display_width(before)
    return f"  | {before}{text}{after}\n  | {' ' * indent_width}{'^' * len(text)}\n"
