"""Deferred imports: a rule that applies in every lexical context does not need to recognise an `#include`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from codemods.syntax.source_file import SourceFile


@cache
def load_include_finder() -> Callable[[SourceFile, int], re.Match[bytes] | None]:
    """Return `find_include_at`."""
    from codemods.syntax.cpp.directives import find_include_at

    return find_include_at
