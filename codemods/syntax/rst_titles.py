"""The underline and overline of a reStructuredText title, which must be at least as long as the title."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from codemods.base.display_width import get_display_width
from codemods.base.edits import TextEdit, apply_edits_in_range
from codemods.base.encoding import BOM, decode
from codemods.syntax.source_file import SourceFile

_UNDERLINE = re.compile(rb"\n(([!-/:-@\[-`{-~])\2+)[ \t]*\r?(?:\n|\Z)")


def extend_title_lines(source: SourceFile, edits: Sequence[TextEdit]) -> list[TextEdit]:
    """Return the sorted `edits` of `source`, with those that extend the lines of each title that they lengthen."""
    if not source.path.removesuffix(".in").endswith(".rst"):
        return list(edits)
    edits_by_line = {
        line_range: list(line_edits)
        for line_range, line_edits in groupby(edits, key=lambda edit: source.get_line_range(edit.start))
    }
    extensions = (
        extension
        for line_range, line_edits in edits_by_line.items()
        for extension in _iter_extensions(source, *line_range, line_edits)
        if source.get_line_range(extension.start) not in edits_by_line
    )
    return sorted([*edits, *extensions], key=lambda edit: (edit.start, edit.end))


def _iter_extensions(source: SourceFile, line_start: int, line_end: int, edits: list[TextEdit]) -> Iterator[TextEdit]:
    underline = _UNDERLINE.match(source.content, line_end)
    if underline is None or any(edit.end > line_end or b"\n" in edit.replacement for edit in edits):
        return
    title = source.content[line_start:line_end]
    new_title = apply_edits_in_range(source.content, line_start, line_end, edits)
    missing_length = _measure_title(new_title) - len(underline[1])
    if missing_length <= 0 or _measure_title(title) > len(underline[1]):
        return
    yield TextEdit(underline.start(1), underline.start(1), underline[2] * missing_length)
    if source.content.endswith(underline[1] + source.newline, 0, line_start):
        overline_end = line_start - len(source.newline)
        yield TextEdit(overline_end, overline_end, underline[2] * missing_length)


def _measure_title(line: bytes) -> int:
    return get_display_width(decode(line.removeprefix(BOM)).rstrip())
