"""The `#ifndef` and `#define` pair that opens a header."""

import re
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.syntax.source_file import SourceFile

_GUARD = re.compile(
    rb"\s*(?:#\s*pragma\s+once\s+)?(#)\s*(?:ifndef\s|if\s*!\s*defined[\s(])\s*(\w+)\)?\s+#\s*define\s+\2\b"
)
_MAX_GUARD_OFFSET = 8000


class IncludeGuard(NamedTuple):
    name: bytes
    start: int
    """The offset of the `#` of the conditional directive."""


def find_include_guard(source: SourceFile) -> IncludeGuard | None:
    """Return the guard that opens `source`, or None. The position of its `#endif` is not checked."""
    if source.language is not Language.CPP or b"define" not in source.content:
        return None
    # Only a prefix is lexed, because a directory move asks this of every file in the directory.
    prefix = SourceFile(source.path, source.content[:_MAX_GUARD_OFFSET], language=Language.CPP)
    match = _GUARD.match(prefix.masked_code)
    return IncludeGuard(match[2], match.start(1)) if match else None
