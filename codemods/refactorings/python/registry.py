"""Deferred imports: a run without a match needs no Python analysis, and few edits need LibCST."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.refactorings.python.file_rewriter import PythonRewriter
    from codemods.refactorings.python.import_formatter import FormattedImport
    from codemods.refactorings.python.import_spec import ImportSpec

    ImportFormatter = Callable[[bytes, str | None, Sequence[ImportSpec | None], Sequence[ImportSpec]], FormattedImport]


def load_rewriter() -> "type[PythonRewriter]":
    """Return the class `PythonRewriter`."""
    from codemods.refactorings.python.file_rewriter import PythonRewriter

    return PythonRewriter


def load_import_formatter() -> "ImportFormatter":
    """Return the function `replace_import_aliases`."""
    from codemods.refactorings.python.import_formatter import replace_import_aliases

    return replace_import_aliases
