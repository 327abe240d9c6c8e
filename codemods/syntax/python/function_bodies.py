"""Finds the bodies of functions without parsing, so that each can be parsed when it is first needed."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from operator import methodcaller
from typing import NamedTuple

from codemods.syntax.python.lexer import STRING_PATTERN

_BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")
_MIN_BODY_BYTES = 100
_MAX_LINES_PER_BODY_BYTE = 4
"""A body is parsed after one empty line for each line that precedes it. This bound keeps the total time linear."""


class FunctionBody(NamedTuple):
    start: int
    """The offset of the first statement."""
    end: int
    line: int
    """The line number of `start`."""


BodyParser = Callable[[FunctionBody, ast.Expr], list[ast.stmt]]
"""Returns the statements of a body, given the statement that replaces it in the outline."""


# `ast.NodeVisitor` dispatches on the name of a node's class.
_DEFERRED_TYPES: dict[type, type] = {
    node_type: type(node_type.__name__, (node_type,), {"body": cached_property(methodcaller("parse_body"))})
    for node_type in (ast.FunctionDef, ast.AsyncFunctionDef)
}


def iter_function_bodies(content: bytes) -> Iterator[FunctionBody]:
    """Yield the outermost bodies that are large enough to defer.

    Only indentation delimits a body. If that is wrong, as for a dedented line inside brackets, the outline of the
    module does not parse.
    """
    line, line_offset = 1, 0
    for match in _compile_token_pattern().finditer(content):
        if match["body"] is None:
            continue
        start = match.start("body")
        line += content.count(b"\n", line_offset, start)
        line_offset, length = start, len(match["body"].rstrip())
        if length >= _MIN_BODY_BYTES and line <= length * _MAX_LINES_PER_BODY_BYTE:
            yield FunctionBody(start, start + length, line)


def build_outline(content: bytes, bodies: Sequence[FunctionBody]) -> bytes:
    """Return `content` with an empty tuple in place of each of `bodies`. Lines and columns do not change."""
    parts: list[bytes] = []
    offset = 0
    for start, end, _ in bodies:
        final_line_start = max(start + 1, content.rfind(b"\n", start, end) + 1)
        line_breaks = b"\n" * content.count(b"\n", start, end)
        parts += content[offset:start], b"(", line_breaks, b")".rjust(end - final_line_start)
        offset = end
    return b"".join((*parts, content[offset:]))


def defer_bodies(outline: ast.Module, bodies: Sequence[FunctionBody], parse_body: BodyParser) -> bool:
    """Make the functions of `outline` parse their `bodies` on demand, and return whether each body has a function."""
    bodies_by_line = {body.line: body for body in bodies}
    pending: list[ast.AST] = [outline]
    while pending and bodies_by_line:
        node = pending.pop()
        match node:
            case (
                ast.FunctionDef(body=[ast.Expr() as placeholder])
                | ast.AsyncFunctionDef(body=[ast.Expr() as placeholder])
            ):
                if body := bodies_by_line.pop(placeholder.lineno, None):
                    del node.body
                    node.__class__ = _DEFERRED_TYPES[type(node)]
                    vars(node)["parse_body"] = partial(parse_body, body, placeholder)
            case _:
                for field in _BLOCK_FIELDS:
                    pending += getattr(node, field, ())
    return not bodies_by_line


@cache
def _compile_token_pattern() -> re.Pattern[bytes]:
    """Return the pattern of a comment, a string, or a function whose body is an indented block."""
    fragments = {b"string": STRING_PATTERN, b"line_breaks": rb"(?:[ \t\r]*+(?:\#[^\n]*+)?\n)++"}
    pattern = rb"""
          \#[^\n]*+ | %(string)s
        | \n (?P<indent>[ \t]*+) (?:async[ ]++)? def[ ]++\w++
          \( (?: [^()"'\#]++ | \#[^\n]*+ | %(string)s | \([^()"'\#]*+\) )*+ \) (?:[ ]*+->[^\n"'\#:]*+)? :
          %(line_breaks)s (?P=indent) [ \t]++
          (?P<body> (?: [^\n"'\#\\]++ | %(string)s | \\\r?\n | %(line_breaks)s (?P=indent) [ \t]++ (?=[^\s\#]) )++ )
    """
    return re.compile(pattern % fragments, re.VERBOSE | re.DOTALL)
