"""The format of a before-and-after case. An unknown key or a wrong type is an error, because it would assert nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from codemods.base.errors import format_suggestion

FILE_KEYS = ("text", "encoding", "mode", "link")


class CaseFormatError(ValueError):
    """A case has an unknown key, or a value of the wrong type."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """A repository before and after one command."""

    name: str = ""
    about: str = ""
    rules: str | None = None
    """The content of codemods.toml."""
    before: dict = field(default_factory=dict)
    """The committed files by path. Each is its text, or a table with `FILE_KEYS`."""
    setup: str = ""
    """A shell script that runs before the command."""
    command: str = "apply"
    exit: int | list = 0
    """The expected exit code, or the accepted ones."""
    after: dict = field(default_factory=dict)
    """The files that differ from `before`. `false` is a deleted file."""
    unchecked_paths: list = field(default_factory=list)
    output_contains: list = field(default_factory=list)
    output_excludes: list = field(default_factory=list)
    files_contain: list = field(default_factory=list)
    files_exclude: list = field(default_factory=list)
    check_invariants: bool = True
    skip_idempotence: bool = False
    run: str = ""
    """A shell script that must succeed after the command. Its stdin is the command's stdout."""


def parse_case(table: Mapping[str, Any]) -> Case:
    """Return the case that the TOML `table` defines. Raise `CaseFormatError` if it is malformed."""
    location = f"case {table.get('name', '')!r}"
    expected_types = {case_field.name: case_field.type for case_field in fields(Case)}
    _reject_unknown_keys(location, table, expected_types)
    for key, value in table.items():
        if not isinstance(value, expected_types[key]):
            raise CaseFormatError(f"{location}: `{key}` must be {expected_types[key]}, not {type(value).__name__}.")
    case = Case(**table)
    for path, file_spec in (*case.before.items(), *case.after.items()):
        if isinstance(file_spec, dict):
            _reject_unknown_keys(f"{location}: {path}", file_spec, FILE_KEYS)
    return case


def _reject_unknown_keys(location: str, keys: Iterable[str], known_keys: Iterable[str]) -> None:
    for key in keys:
        if key not in known_keys:
            raise CaseFormatError(f"{location}: unknown key `{key}`. {format_suggestion(key, known_keys)}")
