"""Describe what a rollback kept, and where its backups are."""

from collections.abc import Iterable, Mapping

from codemods.base.escaping import escape_control_characters
from codemods.changes.recovery import RecoveryReport

MAX_LISTED_FILES = 20


def format_recovery_report(report: RecoveryReport) -> str:
    """Return the lines that the user must see after a rollback, or an empty string if there are none."""
    lines = []
    if report.was_interrupted:
        lines.append("Rolled back an interrupted run.")
    if report.kept_files:
        lines.append("Kept these files, because codemods did not write their current content:")
        lines += _format_backups(report.kept_files, "the original is in")
    if report.replaced_files:
        lines.append("These files changed while a formatter ran. If you edited one at that time, see its backup:")
        lines += _format_backups(report.replaced_files, "the replaced content is in")
    return "\n".join(lines)


def format_error_with_reports(error: Exception, reports: Iterable[RecoveryReport]) -> str:
    """Return the message of `error`, followed by each of `reports` that is not empty."""
    return "\n".join([str(error), *filter(None, map(format_recovery_report, reports))])


def _format_backups(backup_paths: Mapping[str, str | None], label: str) -> list[str]:
    lines = []
    for path, backup_path in sorted(backup_paths.items())[:MAX_LISTED_FILES]:
        lines.append(escape_control_characters(f"  {path}: {label} {backup_path}" if backup_path else f"  {path}"))
    if len(backup_paths) > MAX_LISTED_FILES:
        lines.append(f"  and {len(backup_paths) - MAX_LISTED_FILES} more, with backups in the same directory")
    return lines
