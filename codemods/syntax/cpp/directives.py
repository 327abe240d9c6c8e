"""The header names in #include, #import and __has_include."""

import re
from bisect import bisect_right

from codemods.base.enums import Language
from codemods.syntax.source_file import SourceFile, cache_per_file

_KEYWORD = rb"(?:#[ \t]*(?:include|include_next|import)|__has_include(?:_next)?[ \t]*\()[ \t]*"
INCLUDE = re.compile(_KEYWORD + rb'([<"])([^<>"\n]+)[>"]')
"""Group 1 is the opening quote or bracket, group 2 the header's name."""
_LONG_LINE_BYTES = 1000  # Searching a longer line for each offset would take quadratic time.


@cache_per_file
def _list_includes(source: SourceFile) -> list[re.Match[bytes]]:
    return list(INCLUDE.finditer(source.content))


def find_include_at(source: SourceFile, offset: int) -> re.Match[bytes] | None:
    """Return the match of `INCLUDE` whose header name contains `offset`, or None."""
    if source.language is not Language.CPP or source.is_path:
        return None
    content = source.content
    line_start, line_end = source.get_line_range(offset)
    if line_end - line_start > _LONG_LINE_BYTES:
        includes = _list_includes(source)
        index = bisect_right(includes, offset, key=lambda include: include.start(2)) - 1
        return includes[index] if index >= 0 and offset < includes[index].end(2) else None
    if content.find(b"include", line_start, offset) < 0 and content.find(b"import", line_start, offset) < 0:
        return None
    for include in INCLUDE.finditer(content, line_start, line_end):
        if include.end(2) > offset:
            return include if include.start(2) <= offset else None
    return None
