"""Validates syntax that is newer than the running interpreter."""

import libcst


def is_valid_module(text: str) -> bool:
    """Return whether LibCST parses `text`."""
    try:
        libcst.parse_module(text)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, RecursionError):
        return False
    return True
