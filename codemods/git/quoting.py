"""Paths as git quotes them."""

import re

from codemods.base.encoding import encode

_ESCAPES = {7: "a", 8: "b", 9: "t", 10: "n", 11: "v", 12: "f", 13: "r", 34: '"', 92: "\\"}


def quote_path(path: str) -> str:
    """Return `path` as git writes it in a patch: in double quotes with C escapes, unless it is plain ASCII."""
    if not re.search(r'[^ -~]|["\\]', path):
        return path
    return f'"{"".join(map(_escape_byte, encode(path)))}"'


def _escape_byte(byte: int) -> str:
    if byte in _ESCAPES:
        return f"\\{_ESCAPES[byte]}"
    return chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}"
