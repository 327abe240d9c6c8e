"""Conflicts and their remediations as text."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.globs import format_path_pattern
from codemods.changes.conflicts import Conflict
from codemods.changes.remediations import AddRule, ExcludePath, ForceIncludePath, KeepText, Remediation, SetOption
from codemods.report.conflicts import (
    bindings,
    checks,
    cpp,
    files,
    flags,
    general,
    patterns,
    python,
    python_definition_moves,
    python_members,
    python_parameters,
    verification,
)
from codemods.rules.serializer import format_rule, format_setting

MESSAGES = general.MESSAGES | checks.MESSAGES | files.MESSAGES | flags.MESSAGES | python.MESSAGES | cpp.MESSAGES
MESSAGES |= python_members.MESSAGES | python_parameters.MESSAGES | python_definition_moves.MESSAGES
MESSAGES |= bindings.MESSAGES
MESSAGES |= verification.MESSAGES
MESSAGES |= patterns.MESSAGES
_DEFAULT_CAPTIONS: dict[type, str] = {
    AddRule: "To rename both:",
    SetOption: "If both names denote the same entity:",
    KeepText: "To keep the name:",
    ExcludePath: "To rename without that file:",
    ForceIncludePath: "To edit that file too:",
}


class FixLine(NamedTuple):
    text: str
    is_toml: bool = False


def format_reason(conflict: Conflict) -> str:
    """Return the clause that explains `conflict`."""
    return MESSAGES[conflict.kind].reason.format_map(dict(conflict.arguments))


def get_cause_name(conflict: Conflict) -> str:
    """Return the name whose hold causes `conflict`, or "" if it has another cause."""
    return MESSAGES[conflict.kind].cause.format_map(dict(conflict.arguments))


def iter_fix_lines(conflict: Conflict) -> Iterator[FixLine]:
    """Yield the suggested fixes of `conflict`: prose, and TOML that can be pasted into the rule file."""
    message, arguments = MESSAGES[conflict.kind], dict(conflict.arguments)
    if message.manual_fix:
        for line in message.manual_fix.format_map(arguments).split("\n"):
            yield FixLine(line)
    for remediation in conflict.remediations:
        caption = message.captions.get(type(remediation)) or _DEFAULT_CAPTIONS[type(remediation)]
        if isinstance(remediation, SetOption):
            caption = message.captions.get(remediation.value, caption)
        yield FixLine(caption.format_map(arguments))
        yield from (FixLine(line, is_toml=True) for line in format_remediation(remediation).split("\n"))


def format_fixes(conflict: Conflict) -> str:
    """Return the lines of `iter_fix_lines` as one text."""
    return "\n".join(line.text for line in iter_fix_lines(conflict))


def format_remediation(remediation: Remediation) -> str:
    """Return the TOML that applies `remediation`."""
    match remediation:
        case AddRule():
            return format_rule(remediation.kind, remediation.old, remediation.new, {})
        case SetOption():
            options = dict([*remediation.other_options, (remediation.option, remediation.value)])
            return format_rule(remediation.kind, remediation.old, remediation.new, options)
        case KeepText():
            return format_setting("keep", [remediation.text])
        case ExcludePath():
            return format_setting("exclude", [format_path_pattern(remediation.path)])
        case ForceIncludePath():
            return format_setting("force_include", [format_path_pattern(remediation.path)])
