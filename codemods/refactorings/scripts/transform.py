"""The interface between a user's script and the refactoring that runs it."""

from collections.abc import Callable
from typing import NamedTuple

from codemods.syntax.source_file import SourceFile


class TransformResult(NamedTuple):
    before: bytes
    """The unchanged syntax tree as text. A parser's round trip may differ from the file."""
    after: bytes


Transform = Callable[[SourceFile], TransformResult]


class ScriptParseError(Exception):
    """The script's parser rejects the file."""
