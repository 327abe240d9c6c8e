"""F-strings and t-strings of any Python version, with exact positions on any interpreter.

`f"a {x!r} {y}"` is parsed as the list `[   (x),  (y)]`. That node then becomes a `JoinedStr` whose `values` are the
expressions of the fields, and a `Constant` with an empty range for the literal text between them.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from codemods.syntax.python.lexer import TRIPLE_QUOTES, Token, iter_tokens
from codemods.syntax.python.node_index import NodeIndex
from codemods.syntax.source_file import MASKING_TABLE

_FSTRING_QUOTE = re.compile(rb"['\"](?:(?<=\W[ft].)|(?<=\W[ft]r.)|(?<=\Wr[ft].))", re.IGNORECASE)
_BLANK_IN_BRACKETS = re.compile(rb"[\s\\]*+")
_BLANK_IN_LINE = re.compile(rb"(?:[ \t\f]|\\\r?\n)*+")
_DEBUG_SPECIFIER = re.compile(rb"=(?=(?:\s|#[^\n]*\n)*\Z)")
_FIELD_END = re.compile(rb"[^}]*\}+")
_BRACKETS_TO_PARENTHESES = bytes.maketrans(b"[{]}", b"(())")


class MaskedString(NamedTuple):
    start: int
    literal_texts: list[tuple[int, bytes]]
    """Each with its offset. Escape sequences are not decoded."""


def mask_fstrings(content: bytearray) -> list[MaskedString]:
    """Replace each concatenation of strings in `content` that has an f-string by a list, and return them."""
    original = bytes(content)
    if not _FSTRING_QUOTE.search(b"\n" + original):
        return []
    masked_strings = []
    pending = [(0, len(content), 0)]
    while pending:
        for strings in _iter_concatenations(original, *pending.pop()):
            if not any(string.is_formatted for string in strings) or not _are_terminated(strings):
                continue
            start, end = strings[0].start, strings[-1].end
            fields = [field for string in strings for field in string.expression_ranges]
            if len(strings) == 1 and not fields and original[start + 1] in b"'\"":
                # Without a field, it is a constant like any other.
                content[start] = ord("u")
                continue
            content[start:end] = b"[" + original[start + 1 : end - 1].translate(MASKING_TABLE) + b"]"
            _unmask_fields(content, original, fields)
            literal_texts = [text for string in strings for text in _iter_literal_texts(original, string)]
            masked_strings.append(MaskedString(start, literal_texts))
            pending += [(field_start, field_end, 1) for field_start, field_end in fields]
    return masked_strings


def restore_fstrings(index: NodeIndex, masked_strings: Sequence[MaskedString]) -> None:
    """Convert the lists that `mask_fstrings` created for `masked_strings` to `JoinedStr` nodes."""
    for start, literal_texts in masked_strings:
        node = index.find_enclosing_nodes(start)[-1]
        if isinstance(node, ast.List) and index.get_range(node)[0] == start:
            values = list(node.elts)
            for offset, text in literal_texts:
                values.append(ast.Constant(text.decode()))
                index.set_range(values[-1], offset, offset)
            convert_node(node, ast.JoinedStr, values=sorted(values, key=index.get_range))


def convert_node(node: ast.AST, node_type: type[ast.AST], **fields: object) -> None:
    """Give `node` another type and other `fields`, in place: finding it among its siblings would take linear time."""
    for name in node._fields:
        vars(node).pop(name, None)
    node.__class__ = node_type
    vars(node).update(fields)


def _iter_concatenations(content: bytes, start: int, end: int, bracket_depth: int) -> Iterator[list[Token]]:
    """Yield each sequence of implicitly concatenated strings from `start`, which is at `bracket_depth`, to `end`."""
    strings: list[Token] = []
    for token in iter_tokens(content, start, end):
        code = content[start : token.start].translate(_BRACKETS_TO_PARENTHESES)
        bracket_depth += code.count(b"(") - code.count(b")")
        blank_pattern = _BLANK_IN_BRACKETS if bracket_depth > 0 else _BLANK_IN_LINE
        if strings and not blank_pattern.fullmatch(code):
            yield strings
            strings = []
        if not token.is_comment:
            strings.append(token)
        start = token.end
    if strings:
        yield strings


def _are_terminated(strings: Sequence[Token]) -> bool:
    return all(string.is_terminated for string in strings)


def _iter_literal_texts(content: bytes, string: Token) -> Iterator[tuple[int, bytes]]:
    quoted_text = content[string.start : string.end].lstrip(b"bfrtuBFRTU")
    quote_length = 3 if quoted_text.startswith(TRIPLE_QUOTES) else 1
    start = string.end - len(quoted_text) + quote_length
    for expression_start, expression_end in string.expression_ranges:
        if start < expression_start - 1:
            yield start, content[start : expression_start - 1]
        field_end = _FIELD_END.match(content, expression_end, string.end)
        start = field_end.end() if field_end else string.end
    if start < string.end - quote_length:
        yield start, content[start : string.end - quote_length]


def _unmask_fields(content: bytearray, original: bytes, fields: Sequence[tuple[int, int]]) -> None:
    for (start, end), next_field in zip_longest(fields, fields[1:]):
        expression = _DEBUG_SPECIFIER.sub(b" ", original[start:end])
        content[start - 1 : end + 1] = b"(" + expression + b")"
        if next_field is None:
            continue
        comma_offset = content.find(b" ", end + 1, next_field[0] - 1)
        if comma_offset >= 0:
            content[comma_offset] = ord(",")
        else:
            # Adjacent fields have no room for both the parentheses and the comma.
            content[start - 1 : end + 1] = b" " + expression + b","
