"""The message of a finding, which every format shares."""

from codemods.lint.findings import Finding
from codemods.rules.model import Rule


def format_message(old: str, new: str | None, why: str, in_path: bool, is_retired: bool) -> str:
    """Return the sentence that reports `old`, followed by `why`. `new` is None for a banned name."""
    subject = f"`{old}` in the path" if in_path else f"`{old}`"
    if new is None:
        sentence = f"{subject} is banned."
    elif is_retired:
        sentence = f"{subject} is retired: it is always {new}."
    elif new.startswith("!") and new[1:].isidentifier():
        sentence = f"{subject} is now the inverse of `{new[1:]}`."
    else:
        sentence = f"{subject} is now `{new}`."
    return f"{sentence} {why}" if why else sentence


def format_rule_message(rule: Rule, why: str) -> str:
    """Return the sentence that describes `rule`, followed by `why`."""
    if rule.spec.has_single_language:
        return _format_pattern_message(rule.old, rule.new, why)
    return format_message(rule.old, rule.new, why, in_path=False, is_retired=rule.is_retirement)


def format_finding_message(finding: Finding, why: str | None = None) -> str:
    """Return the message for `finding`, with `why` in place of its rule's reason."""
    reason = finding.rule.why if why is None else why
    if not finding.rule.spec.has_single_language:
        return format_message(
            finding.old, finding.new, reason, in_path=not finding.line, is_retired=finding.rule.is_retirement
        )
    if finding.replacement and "\n" not in finding.text + finding.replacement:
        return _format_pattern_message(finding.text, finding.replacement, reason)
    return _format_pattern_message(finding.old, finding.new, reason)


def _format_pattern_message(old: str, new: str | None, why: str) -> str:
    if new is None:
        predicate = "is banned"
    elif new.strip():
        predicate = f"is now `{new.strip()}`"
    else:
        predicate = "is obsolete: delete it"
    return f"`{old.strip()}` {predicate}. {why}".rstrip()
