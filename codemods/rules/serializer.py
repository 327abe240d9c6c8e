"""Rules and settings as TOML that can be pasted into a rule file."""

from collections.abc import Mapping

from codemods.rules.options import OptionValue
from codemods.rules.registry import format_json


def format_toml_value(value: object) -> str:
    """Return `value`, a string, a boolean, or a list or table of strings, as TOML."""
    if isinstance(value, Mapping):
        entries = (f"{format_toml_value(key)} = {format_toml_value(item)}" for key, item in value.items())
        return f"{{ {', '.join(entries)} }}"
    return format_json(value)


def format_setting(name: str, values: list[str]) -> str:
    """Return the line that sets the top-level setting `name`."""
    return f"{name} = {format_toml_value(values)}"


def format_rule(kind: str, old: str, new: str, options: Mapping[str, OptionValue]) -> str:
    """Return a table with the one rule `old = new`, and its `options`."""
    key = old if old.isascii() and old.isidentifier() else format_toml_value(old)
    if not options:
        return f"[{kind}]\n{key} = {format_toml_value(new)}"
    is_ban = not new and "why" in options
    entries = options if is_ban else {"to": new, **options}
    assignments = ", ".join(f"{name} = {format_toml_value(value)}" for name, value in entries.items())
    return f"[{kind}]\n{key} = {{ {assignments} }}"
