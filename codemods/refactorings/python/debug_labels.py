"""The label that `f"{name=}"` prints is text, which changes only if the other mentions of the name do."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule
from codemods.syntax.python.lexer import iter_tokens
from codemods.syntax.source_file import SourceFile, cache_per_file

_POSSIBLE_DEBUG_FIELD = re.compile(rb"=\s*[}:!]")
_DEBUG_SPECIFIER = re.compile(rb"\s*=\s*\Z")
_SPECIAL_CHARACTER = re.compile(rb"[\\\r\n{}#]")


class _DebugField(NamedTuple):
    start: int
    end: int
    """The range of the expression and its `=`."""
    edits: tuple[TextEdit, ...]
    """They turn the label into literal text. There are none if it would need escaping."""


def preserve_debug_labels(
    source: SourceFile, occurrences: Sequence[Occurrence], should_rename_prose: Callable[[Rule], bool]
) -> Sequence[Occurrence]:
    """Return `occurrences`, with the edits that expand `{old=}` to `old={new!r}` unless the rule renames prose."""
    should_rename_prose = cache(should_rename_prose)
    fields = _list_debug_fields(source) if occurrences and source.language is Language.PYTHON else []
    if not fields:
        return occurrences

    def preserve_label(occurrence: Occurrence) -> Occurrence:
        index = bisect_right(fields, occurrence.start, key=lambda field: field.start) - 1
        is_in_field = index >= 0 and occurrence.start < fields[index].end
        if not (is_in_field and occurrence.edits) or should_rename_prose(occurrence.rule):
            return occurrence
        if not fields[index].edits:
            return occurrence._replace(conflict=occurrence.conflict or create_conflict(PythonConflict.DEBUG_LABEL))
        return occurrence._replace(edits=tuple(sorted((*occurrence.edits, *fields[index].edits))))

    return list(map(preserve_label, occurrences))


@cache_per_file
def _list_debug_fields(source: SourceFile) -> list[_DebugField]:
    content = source.content
    return list(_iter_debug_fields(content, 0, len(content), set())) if _POSSIBLE_DEBUG_FIELD.search(content) else []


def _iter_debug_fields(content: bytes, start: int, end: int, outer_quotes: set[int]) -> Iterator[_DebugField]:
    """Yield the outermost debug fields between `start` and `end`, which is inside strings with `outer_quotes`."""
    for token in iter_tokens(content, start, end):
        quotes = outer_quotes | {content[token.end - 1]}
        for field_start, field_end in token.expression_ranges:
            specifier = _DEBUG_SPECIFIER.search(content, field_start, field_end)
            if specifier is None:
                yield from _iter_debug_fields(content, field_start, field_end, quotes)
                continue
            label, brace_offset = content[field_start:field_end], field_start - 1
            follows_backslash = content.endswith(b"\\", 0, brace_offset)
            if follows_backslash or _SPECIAL_CHARACTER.search(label) or not quotes.isdisjoint(label):
                yield _DebugField(field_start, field_end, ())
                continue
            # Without a conversion or a format specification, a debug field applies `repr`.
            conversion = b"!r" if content.startswith(b"}", field_end) else b""
            edits = TextEdit(brace_offset, brace_offset, label), TextEdit(*specifier.span(), conversion)
            yield _DebugField(field_start, field_end, edits)
