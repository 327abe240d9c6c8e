"""The heads of a C++ file: the text after a keyword in which a type or a namespace may be declared. No lexing."""

import re
from collections.abc import Iterable
from functools import cache

from codemods.base.encoding import decode, encode
from codemods.search.scanner import Scanner, SearchPattern
from codemods.syntax.cpp.declarations import USING_DIRECTIVE_NAME, iter_identifier_offsets, may_be_declared
from codemods.syntax.cpp.lexer import REST_OF_DIRECTIVE
from codemods.syntax.identifiers import IDENTIFIER_PATTERN
from codemods.syntax.source_file import SourceFile, cache_per_file

CLASS_HEAD_PATTERN = SearchPattern(rb"(?:^|\W)(?:class|struct|union)\s")
NON_LOCAL_HEAD_PATTERNS = (
    CLASS_HEAD_PATTERN,
    SearchPattern(rb"(?:^|\W)(?:enum|namespace|using|concept)\s|\}[ \t]*\**\w|typedef\s"),
)
_TYPE_PARAMETER_PATTERN = SearchPattern(rb"(?:^|\W)typename\s")
_HEAD = re.compile(rb"(?:[^;{}=<>,:.\n]++|::|\n(?![ \t]*(?://|\*)))*+")
_TYPEDEF_HEAD = re.compile(rb"[^;{}]*+")
_WORD = re.compile(rb"\b[A-Za-z_]\w*+(?!::)")
_LEADING_NAMESPACE = re.compile(
    rb"(?:\s++|(?://|#(?![^\n]*/\*))%s|/\*(?s:.*?)\*/)*+namespace (\w++)\s*+\{" % REST_OF_DIRECTIVE
)
_USING_KEYWORD = encode(USING_DIRECTIVE_NAME)

Head = tuple[int, int]
"""The start and the end offset."""


def find_heads(content: bytes, keyword_ends: Iterable[int]) -> list[Head]:
    """Return the disjoint heads in `content` that follow the matches of the head patterns at `keyword_ends`."""
    heads, previous_end = [], 0
    for start in keyword_ends:
        if content.endswith(b"// namespace ", 0, start):
            continue
        if content.endswith(_USING_KEYWORD, 0, start - 1):
            # The keyword is the name of a using-directive.
            keyword_start = start - 1 - len(_USING_KEYWORD)
            if may_be_declared(content, keyword_start, start - 1):
                heads.append((keyword_start, start - 1))
                continue
        if start > previous_end and not content.endswith(b"using namespace ", 0, start):
            head = (_TYPEDEF_HEAD if content.endswith(b"typedef", 0, start - 1) else _HEAD).match(content, start)
            assert head
            previous_end = head.end()
            if content.endswith(b"namespace", 0, start - 1):
                # `namespace a::b` declares both names. Elsewhere, a name before `::` is a reference.
                heads += [word.span() for word in IDENTIFIER_PATTERN.finditer(content, start, previous_end)]
            else:
                heads.append((start - 1, previous_end))
    return heads


def find_leading_namespace(content: bytes) -> Head | None:
    """Return the range of the name of the namespace that only comments and directives precede in `content`."""
    namespace = _LEADING_NAMESPACE.match(content)
    return namespace.span(1) if namespace else None


def read_outer_namespaces(content: bytes, offset: int) -> list[str] | None:
    """Return the namespaces around the one whose name is at `offset`, if only namespace heads precede it."""
    names: list[str] = []
    head_start = 0
    while content.endswith(b"namespace ", 0, offset) and (namespace := _LEADING_NAMESPACE.match(content, head_start)):
        if namespace.start(1) >= offset:
            return names if namespace.start(1) == offset else None
        names.append(decode(namespace[1]))
        head_start = namespace.end()
    return None


def list_head_words(content: bytes, heads: Iterable[Head]) -> list[bytes]:
    """Return the identifiers in `heads`."""
    return _WORD.findall(b" ".join([content[start:end] for start, end in heads]))


def find_type_offsets(source: SourceFile, name: str) -> list[int]:
    """Return the offsets in `source` at which `name` may declare a type, a namespace or a using-directive."""
    word = encode(name)
    content = source.content
    offsets = iter_identifier_offsets(content, word, 0, len(content))
    # Most files only refer to a name, and their heads need not be indexed.
    if not any(may_be_declared(content, offset, offset + len(word)) for offset in offsets):
        return []
    head_offsets = index_head_words(source).get(word, ())
    return [offset for offset in head_offsets if may_be_declared(content, offset, offset + len(word))]


@cache_per_file
def index_head_words(source: SourceFile) -> dict[bytes, list[int]]:
    """Return the offsets of each identifier in the heads of `source`, including those of template parameters."""
    content = source.lf_content
    keyword_ends = [end for _, end in _create_scanner().scan(content, source.path)]
    offsets: dict[bytes, list[int]] = {}
    for head in find_heads(content, keyword_ends):
        for word in _WORD.finditer(content, *head):
            offsets.setdefault(word[0], []).append(word.start())
    return offsets


@cache
def _create_scanner() -> Scanner:
    return Scanner([*NON_LOCAL_HEAD_PATTERNS, _TYPE_PARAMETER_PATTERN])
