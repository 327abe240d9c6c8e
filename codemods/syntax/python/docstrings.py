"""The locations in a docstring that name a parameter, in Google, NumPy, Sphinx and Epytext style."""

import ast
import re

from codemods.base.encoding import encode
from codemods.syntax.python.syntax_tree import SyntaxTree

_FIELD_PREFIX = re.compile(rb"[:@](?:param|parameter|arg|argument|key|keyword|kwarg|kwparam|type|kwtype)\s[^:]*\Z")
_FIELD_SUFFIX = re.compile(rb"\s*(?::|\r?$)")
_ENTRY_PREFIX = re.compile(rb"\s*(?:[-*] )?(?:\w+, *)*\Z")
_ENTRY_SUFFIX = re.compile(rb"(?:, *\w+)*(?: *[:(]| +--? |\s*$)")
_SECTION_TITLE = re.compile(rb"(?m)^[ \t]*(?:[rRuU]?['\"]{3})?([A-Z][A-Za-z ]*?)(?::[ \t]*\r?$|[ \t]*\r?\n[ \t]*-{3,})")
_PARAMETER_SECTION = re.compile(rb"(?i)(?:\w+ )?(?:args|arguments?|parameters?|params|kwargs|inputs?)")
_OPENING_MARKUP = re.compile(rb"(?:(?<![:`])`{1,2}|:paramref:`|(?<!\*)\*{1,2})\Z")
_CLOSING_MARKUP = re.compile(rb"[`*]|=[^`\s]*`")


def find_docstring_range(tree: SyntaxTree, definition: ast.AST) -> tuple[int, int] | None:
    """Return the byte range of the docstring of a function or class, quotes included."""
    match getattr(definition, "body", None):
        case [ast.Expr(value=ast.Constant(value=str()) as docstring), *_]:
            return tree.get_range(docstring)
    return None


def find_parameter_mentions(docstring: bytes, name: str, *, include_markup: bool = True) -> list[int]:
    """Return the offsets in `docstring` of the entries of the parameter `name`, and of its mentions in markup."""
    offsets = []
    for match in re.finditer(rb"(?<![\w.])%s(?!\w)" % re.escape(encode(name)), docstring):
        line_start = docstring.rfind(b"\n", 0, match.start()) + 1
        prefix, suffix = docstring[line_start : match.start()], docstring[match.end() :].partition(b"\n")[0]
        is_field = _FIELD_PREFIX.search(prefix) and _FIELD_SUFFIX.match(suffix)
        is_entry = _ENTRY_PREFIX.match(prefix) and _ENTRY_SUFFIX.match(suffix)
        is_markup = include_markup and _OPENING_MARKUP.search(prefix) and _CLOSING_MARKUP.match(suffix)
        if is_field or is_markup or (is_entry and _is_in_parameter_section(docstring[:line_start])):
            offsets.append(match.start())
    return offsets


def _is_in_parameter_section(preceding_text: bytes) -> bool:
    titles = _SECTION_TITLE.findall(preceding_text)
    return bool(titles) and _PARAMETER_SECTION.fullmatch(titles[-1]) is not None
