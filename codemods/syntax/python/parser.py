"""Parses any version of Python 3 on any interpreter, with byte offsets.

`ast` is far faster than LibCST, but accepts only the syntax of the running interpreter. Newer syntax is therefore
downleveled first, without changing any offset. LibCST decides whether a file that `ast` rejects is valid.
"""

import ast
import symtable
import unicodedata
import warnings
from functools import partial
from typing import NamedTuple

from codemods.base.declared_encodings import can_decode
from codemods.base.encoding import BOM
from codemods.base.text import find_line_starts
from codemods.syntax.python.downlevel import DownleveledModule
from codemods.syntax.python.fstrings import convert_node, mask_fstrings, restore_fstrings
from codemods.syntax.python.function_bodies import FunctionBody, build_outline, defer_bodies, iter_function_bodies
from codemods.syntax.python.node_index import NodeIndex
from codemods.syntax.python.registry import load_libcst_validator
from codemods.syntax.source_file import SourceFile, normalize_lone_cr

MIN_BYTES_FOR_DEFERRED_PARSING = 4096
_NON_ASCII_TO_LETTER = bytes(byte if byte < 128 else ord("z") for byte in range(256))
_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


class PythonSyntaxError(Exception):
    """The content is not Python 3."""

    def __init__(self, line: int) -> None:
        self.line = line


class InvalidBody(ast.expr):
    """Stands for a deferred function body that does not parse."""

    _fields = ("error_line",)
    error_line: int


class ParseResult(NamedTuple):
    tree: ast.Module
    line_starts: list[int]
    """The offset of each `lineno` in `tree`."""


def parse_python_file(source: SourceFile) -> ParseResult:
    """Return the syntax tree of `source`, which is parsed only once, or raise `PythonSyntaxError`.

    In a large file, the `body` of a function is parsed when it is first read. An error there yields an `InvalidBody`.
    """
    result = source.get_analysis(_parse_or_get_error_line)
    if isinstance(result, int):
        raise PythonSyntaxError(result)
    return result


def _parse_or_get_error_line(source: SourceFile) -> ParseResult | int:
    try:
        return parse_python(source.content, defers_bodies=len(source.content) >= MIN_BYTES_FOR_DEFERRED_PARSING)
    except PythonSyntaxError as error:
        return error.line


def parse_python(content: bytes, *, defers_bodies: bool = False) -> ParseResult:
    """Return the syntax tree of `content`, or raise `PythonSyntaxError`."""
    code_start = len(BOM) if content.startswith(BOM) else 0
    code = normalize_lone_cr(content[code_start:])
    if not can_decode(code, "utf-8"):
        code = code.translate(_NON_ASCII_TO_LETTER)
    tree = (_parse_outline(code) if defers_bodies else None) or _parse_code(code)
    line_starts = find_line_starts(code)
    return ParseResult(tree, [code_start + start for start in line_starts] if code_start else line_starts)


def normalize_identifier(text: bytes) -> str:
    """Return the identifier `text` as it appears in a syntax tree."""
    return text.decode() if text.isascii() else unicodedata.normalize("NFKC", _decode_preserving_offsets(text))


def is_valid_python(content: bytes) -> bool:
    """Return whether the running interpreter or LibCST accepts `content`."""
    text = _decode_preserving_offsets(content.removeprefix(BOM))
    try:
        # This runs the same parser as `ast.parse` in half the time, because it creates no node objects.
        with warnings.catch_warnings(action="ignore"):
            symtable.symtable(text, "", "exec")
    except _PARSE_ERRORS:
        return load_libcst_validator()(text)
    return True


def _decode_preserving_offsets(content: bytes) -> str:
    return (content if can_decode(content, "utf-8") else content.translate(_NON_ASCII_TO_LETTER)).decode()


def _parse_outline(code: bytes) -> ast.Module | None:
    """Return the tree of `code` with deferred function bodies, or None if they cannot be separated from it."""
    bodies = list(iter_function_bodies(code))
    try:
        tree = _parse_code(build_outline(code, bodies))
    except PythonSyntaxError:
        return None
    return tree if defer_bodies(tree, bodies, partial(_parse_body, code)) else None


def _parse_body(code: bytes, body: FunctionBody, placeholder: ast.Expr) -> list[ast.stmt]:
    """Return the statements of `body`, with their positions in `code`."""
    block = b"if 1:\n" + code[body.start - placeholder.col_offset : body.end]
    try:
        statement, *dedented_statements = _parse_code(block, skipped_line_count=body.line - 2).body
    except PythonSyntaxError as error:
        convert_node(placeholder.value, InvalidBody, error_line=error.line)
        return [placeholder]
    assert isinstance(statement, ast.If)
    return statement.body + dedented_statements


def _parse_code(code: bytes, skipped_line_count: int = 0) -> ast.Module:
    """Return the tree of `code`, whose line numbers start after `skipped_line_count`."""
    masked_code = bytearray(code)
    masked_strings = mask_fstrings(masked_code)
    padding = b"\n" * skipped_line_count
    try:
        tree = _parse_with_ast(padding + masked_code)
    except PythonSyntaxError:
        tree = _parse_newer_syntax(padding + masked_code)
    if masked_strings:
        restore_fstrings(NodeIndex(tree, [-1] * skipped_line_count + find_line_starts(code)), masked_strings)
    return tree


def _parse_with_ast(content: bytes | bytearray) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(content.decode())
    except _PARSE_ERRORS as error:
        line = error.lineno if isinstance(error, SyntaxError) else None
        raise PythonSyntaxError(line or 1) from None


def _parse_newer_syntax(content: bytes) -> ast.Module:
    module = DownleveledModule(content)
    index = _parse_downleveled(module.content, content)
    module.restore_nodes(index, _parse_downleveled(module.type_parameter_content, content))
    NodeIndex(index.root, find_line_starts(content)).copy_ranges(index.root, index)
    return index.root


def _parse_downleveled(content: bytearray, original: bytes) -> NodeIndex:
    """Downleveling joins lines, so the line of an error is translated to that of `original`."""
    line_starts = find_line_starts(content)
    try:
        return NodeIndex(_parse_with_ast(content), line_starts)
    except PythonSyntaxError as error:
        raise PythonSyntaxError(original.count(b"\n", 0, line_starts[: error.line][-1]) + 1) from None
