"""Excludes offsets at which a Python pattern cannot match, before the file is parsed."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

from codemods.base.encoding import decode
from codemods.refactorings.patterns.template import Template
from codemods.syntax.identifiers import iter_whole_identifiers
from codemods.syntax.source_file import SourceFile

_CONSTANT = re.compile(rb"(?:(==|!=|\bis|\bnot)\s*)?\b(None|True|False|(?<!\.)(?<![eE][+-])(?:0|[1-9]\d*)(?!\.))\b")
_SEPARATOR = rb"(?:[\s(\\]|#[^\r\n]*+)*+"
_OTHER_INTEGER_FORMS = rb"|0[\dxXoObB_]|\d+_"
_ALIASED_NAME = re.compile(rb"\S+[\s\\]+as\b")
# No expression continues across a line that starts with one of these.
_STATEMENT_START = re.compile(rb"\n[ \t]*+(?:def|class|return|while|elif|try|except|raise|assert|with)\b")


def select_offsets(source: SourceFile, template: Template, offsets: Iterable[int]) -> Iterable[int]:
    """Return those of `offsets`, at which a word of `template` is in `source`, that may be in a match of it."""
    if not all(any(iter_whole_identifiers(source, required)) for required in _list_required_words(template)):
        return ()
    constants = _compile_constants(template)
    if not all(constant.search(source.content) for constant in constants):
        return ()
    if not (constants and template.is_expression):
        return offsets
    code = source.masked_code
    boundaries = [0, *(match.start() for match in _STATEMENT_START.finditer(code)), len(code)]
    # `None` and `len` are in most functions, and `== None` or `== 0` in few.
    segment_sets = [
        {bisect_right(boundaries, match.start()) for match in constant.finditer(code)} for constant in constants
    ]
    segments = set.intersection(*segment_sets)
    # An import may give the word an alias, which the match then has.
    return [
        offset
        for offset in offsets
        if bisect_right(boundaries, offset) in segments or _ALIASED_NAME.match(code, offset)
    ]


@cache
def _list_required_words(template: Template) -> list[str]:
    return [decode(word) for word, _ in template.list_required_words()]


@cache
def _compile_constants(template: Template) -> list[re.Pattern[bytes]]:
    """Return an expression for each constant of the first root, with the operator that compares it, if any."""
    expressions = []
    for operator, constant in _CONSTANT.findall(template.code.source.masked_code, 0, template.roots[0].end):
        forms = constant + rb"\b" + (_OTHER_INTEGER_FORMS if constant.isdigit() else b"")
        prefix = operator + _SEPARATOR if operator else b""
        expressions.append(re.compile(rb"%s(?:%s)" % (prefix, forms)))
    return expressions
