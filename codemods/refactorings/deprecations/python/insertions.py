"""The code that a Python shim inserts, and the merged edits of one module."""

import ast
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, encode
from codemods.refactorings.deprecations.model import find_line_start, format_deprecation_marker
from codemods.syntax.python.statement_ranges import find_decorated_start
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.source_file import SourceFile


class InsertionOrder(IntEnum):
    """The order of insertions at one offset."""

    CLASS_BODY = auto()
    HELPER = auto()
    STATEMENT = auto()


class Insertion(NamedTuple):
    offset: int
    """The start of a line, or the end of the file."""
    text: str
    """Whole lines, with LF."""
    order: InsertionOrder
    indentation: bytes = b""


class Helper(NamedTuple):
    """A definition that the shims of one module share."""

    name: str
    code: str


class PythonShim(NamedTuple):
    """The alias of one definition. It has no insertion if the old name keeps working without one."""

    source: SourceFile
    insertion: Insertion | None = None
    helper: Insertion | None = None
    """None if an earlier run has inserted the helper."""


def format_suppressed_line(line: str, old_name: str, indentation: str = "") -> str:
    """Return `line`, which mentions `old_name`, between suppression comments."""
    lines = (f"# codemods: off {format_deprecation_marker(old_name)}", line, "# codemods: on")
    return "\n".join(indentation + text for text in lines)


def build_helper_insertion(module: ModuleSyntax, helper: Helper, statement: ast.AST | None) -> Insertion | None:
    """Return the insertion of `helper` above the top-level `statement`, or at the end of `module` if that is None."""
    offset = _find_leading_offset(module, statement) if statement else len(module.source.content)
    if any(definition.name_start < offset for definition in module.scope.get_definitions(helper.name)):
        return None
    text = f"# codemods: off\nimport typing as _stdlib_typing\n\n{helper.code}# codemods: on\n"
    return Insertion(offset, f"{text}\n\n" if statement else f"\n\n{text}", InsertionOrder.HELPER)


def build_edits(shims: Sequence[PythonShim]) -> list[TextEdit]:
    """Return the edits that insert `shims`, which are of one module, and each of their helpers once."""
    source = shims[0].source
    helpers: dict[str, Insertion] = {}
    for helper in sorted(shim.helper for shim in shims if shim.helper):
        helpers.setdefault(helper.text, helper)
    insertions = [*helpers.values(), *dict.fromkeys(shim.insertion for shim in shims if shim.insertion)]
    # A nested class can end at the same offset as its enclosing class.
    insertions.sort(key=lambda insertion: (insertion.offset, insertion.order, -len(insertion.indentation)))
    texts: dict[int, bytes] = {}
    for insertion in insertions:
        lines = (insertion.indentation + line if line else b"" for line in encode(insertion.text).splitlines())
        texts[insertion.offset] = texts.get(insertion.offset, b"") + b"".join(line + source.newline for line in lines)
    end = len(source.content)
    if end in texts and not source.content.endswith((b"\n", b"\r")):
        texts[end] = source.newline + texts[end]
    return [TextEdit(offset, offset, text) for offset, text in texts.items()]


def _find_leading_offset(module: ModuleSyntax, statement: ast.AST) -> int:
    """Return the start of `statement` with its decorators and, unless they head the file, the comments above it."""
    source = module.source
    statement_offset = offset = find_line_start(source, find_decorated_start(module, statement))
    while offset > len(BOM):
        previous_line_start = find_line_start(source, offset - 1)
        if not source.content.startswith(b"#", previous_line_start):
            return offset
        offset = previous_line_start
    return statement_offset
