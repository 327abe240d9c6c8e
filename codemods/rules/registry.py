"""Deferred imports. Rules from the command line or the API need no TOML parser, and a hook writes no rule."""

from collections.abc import Callable
from typing import Any


def load_toml_parser() -> Callable[[str], dict[str, Any]]:
    """Return a function that parses TOML text, and raises `ValueError` if it is malformed."""
    import tomllib

    return tomllib.loads


def format_json(value: object) -> str:
    """Return `value` as JSON, with non-ASCII characters unescaped."""
    import json

    return json.dumps(value, ensure_ascii=False)
