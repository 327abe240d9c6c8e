"""The escaping of users' text for terminals and CI logs."""

import re

_CONTROL_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\t")}
# C1 controls in text that is not UTF-8, which `surrogateescape` would write as raw bytes.
_CONTROL_ESCAPES |= {0xDC00 + code: f"\\x{code:02x}" for code in range(128, 160)}
# Line separators and bidirectional overrides.
_CONTROL_ESCAPES |= {code: f"\\u{code:04x}" for code in (*range(0x2028, 0x202F), *range(0x2066, 0x206A))}


def escape_control_characters(text: str) -> str:
    """Return `text` as one line, with control characters and the log command prefix `##[` escaped."""
    return _escape_log_commands(text if text.isprintable() else text.translate(_CONTROL_ESCAPES))


def escape_lines(text: str) -> str:
    """Return `text` with each line escaped by `escape_control_characters`."""
    return "\n".join(map(escape_control_characters, text.split("\n")))


def escape_workflow_commands(text: str) -> str:
    """Return `text` with nothing that a CI runner would execute. JSON keeps its value."""
    # The runner strips leading white space before it looks for `::`.
    return re.sub(r"(\n[^\S\n]*+)::", r"\1\\u003a:", "\n" + _escape_log_commands(text))[1:]


def _escape_log_commands(text: str) -> str:
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[")
