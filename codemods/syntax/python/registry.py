"""Deferred imports: LibCST is slow to import, and few runs need it."""

from collections.abc import Callable


def load_libcst_validator() -> Callable[[str], bool]:
    """Return the function that tells whether LibCST parses a module."""
    from codemods.syntax.python.libcst_validator import is_valid_module

    return is_valid_module
