"""The one error that users see."""

from collections.abc import Iterable

from codemods.base.registry import find_close_matches


class CodemodsError(Exception):
    """An error that the user can fix. The message names the cause and a remediation."""


def format_suggestion(input_value: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `known`, or lists them all."""
    choices = sorted(known)
    close_matches = find_close_matches(input_value, choices, count=1)
    return f"Did you mean `{close_matches[0]}`?" if close_matches else f"Choose from: {', '.join(choices)}."
