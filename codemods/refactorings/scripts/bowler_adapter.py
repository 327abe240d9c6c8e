"""Runs the Bowler query of a script."""

import io
import tokenize
from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

from bowler import Query
from bowler.tool import BowlerTool
from fissix.pgen2.parse import ParseError
from fissix.pgen2.tokenize import TokenError

from codemods.refactorings.scripts.transform import ScriptParseError, Transform, TransformResult
from codemods.syntax.source_file import SourceFile


def disable_execution() -> AbstractContextManager[object]:
    """Return a context in which `Query.write()` does nothing, so that a script cannot bypass the journal."""
    return mock.patch.object(Query, "execute", lambda query, **options: query)


def build_transform(query: Any) -> Transform:
    """Return a transform that applies `query` to the files that its paths and its filename matcher select."""
    tool = BowlerTool(query.compile(), options={"print_function": query.python_version == 3})
    path_prefixes = tuple(map(_normalize_path_prefix, query.paths))
    matches_filename = query.filename_matcher or tool.filename_matcher

    def transform_file(source: SourceFile) -> TransformResult:
        if f"/{source.path}/".startswith(path_prefixes) and matches_filename(source.path):
            return _run_tool(tool, source)
        return TransformResult(source.content, source.content)

    return transform_file


def _normalize_path_prefix(path: str) -> str:
    """`./a/b` becomes `/a/b/`, and `.` becomes `/`."""
    return f"/{path.removeprefix('./')}/".replace("/./", "/").replace("//", "/")


def _run_tool(tool: Any, source: SourceFile) -> TransformResult:
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source.content).readline)
        # The parser requires a final newline, which is removed from both results.
        tree = tool.driver.parse_string(source.content.decode(encoding) + "\n")
    except (ParseError, TokenError, SyntaxError, UnicodeError):
        raise ScriptParseError from None
    tree.future_features = frozenset()
    before = str(tree)
    tool.refactor_tree(tree, source.path)
    return TransformResult(before[:-1].encode(encoding), str(tree)[:-1].encode(encoding))
