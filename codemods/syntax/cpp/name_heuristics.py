"""What the spelling of a name, and its other uses in the file, tell a parser that has no symbol table."""

import re

from codemods.base.encoding import encode
from codemods.syntax.source_file import SourceFile, cache_per_file

_CONTROL_MACRO = re.compile(r"(?:\A|_)(?<!ENABLE_)(?:FOR|FOREACH|EACH|FORALL|LOOP|REPEAT|WHILE|IF|UNLESS)(?:_|\Z)")
_CAMEL_CASE = re.compile(r"[A-Z]\w*[a-z]\w*")
# A space after the parenthesis would also match `if (a) b` and `#define F(a) b`.
_UNAMBIGUOUS_CAST = re.compile(rb"\((?<![\w>]\()(?<!\bif \()(?<!while \()(\w++)\)\w")
_TYPEDEF = re.compile(rb"typedef\s[\w\s*:]+?\b(\w++);")


def is_control_macro(identifier: str) -> bool:
    """Return whether `identifier` is named like a macro that expands to the head of a control statement."""
    return _CONTROL_MACRO.search(identifier) is not None


def is_cast_type(source: SourceFile, identifier: str, next_token: str) -> bool:
    """Return whether `(identifier)` is a cast before `next_token`, which could also continue an expression."""
    if identifier.endswith("_t") or (next_token == "(" and _CAMEL_CASE.fullmatch(identifier)):
        return True
    return len(identifier) > 1 and encode(identifier) in _find_type_names(source)


@cache_per_file
def _find_type_names(source: SourceFile) -> set[bytes]:
    code = source.masked_code
    return {*_UNAMBIGUOUS_CAST.findall(code), *_TYPEDEF.findall(code)}
