"""Decode a rule file and parse its TOML."""

import os
import re
from typing import Any

from codemods.base.errors import CodemodsError
from codemods.rules.registry import load_toml_parser

PYPROJECT = "pyproject.toml"
_MAX_QUOTED_LENGTH = 120


def parse_rule_toml(content: bytes, source_name: str) -> dict[str, Any]:
    """Return the table of rules in `content`: the whole document, or its `tool.codemods`."""
    text = _decode_rule_file(content, source_name)
    try:
        document = load_toml_parser()(text)
    except (ValueError, RecursionError) as error:
        raise CodemodsError(
            f"{source_name}: not valid TOML: {error}{_quote_error_line(text, error)}. Give each key once, put names "
            "with punctuation and all new names in quotes, and put text with backslashes in 'single quotes'."
        ) from None
    tools = document.get("tool")
    if not isinstance(tools, dict):
        return {} if os.path.basename(source_name) == PYPROJECT else document
    table = tools.get("codemods", {})
    if not isinstance(table, dict):
        raise CodemodsError(
            f"{source_name}: `tool.codemods` must be a table: write [tool.codemods.names], for example."
        )
    return table


def _decode_rule_file(content: bytes, source_name: str) -> str:
    if b"\0" in content:
        raise CodemodsError(
            f"{source_name}: contains NUL bytes, as UTF-16 text does. TOML requires UTF-8: save it as that."
        )
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line_number = content.count(b"\n", 0, error.start) + 1
        raise CodemodsError(
            f"{source_name}: line {line_number} is not UTF-8, which TOML requires. Save it as UTF-8."
        ) from None


def _quote_error_line(text: str, error: Exception) -> str:
    """Return `: ` and the line that `error` names, with invisible characters escaped, or an empty string."""
    location = re.search(r"\(at line (\d+), column \d+\)$", str(error))  # No attribute has it before Python 3.14.
    if location is None:
        return ""
    line = text.replace("\r\n", "\n").split("\n")[int(location[1]) - 1]
    if "\r" in line:
        return ": a line ends with CR alone, and TOML requires LF or CRLF"
    return f": {line[:_MAX_QUOTED_LENGTH]!r}"
