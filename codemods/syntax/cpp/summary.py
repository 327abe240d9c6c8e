"""The facts about a C++ file that other files need. They come from a search of its bytes, with no lexing."""

from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.syntax.cpp.directives import INCLUDE
from codemods.syntax.cpp.macros import Macro, parse_macros
from codemods.syntax.cpp.type_heads import (
    CLASS_HEAD_PATTERN,
    NON_LOCAL_HEAD_PATTERNS,
    find_heads,
    find_leading_namespace,
    list_head_words,
)
from codemods.syntax.source_file import normalize_lone_cr

_MACRO_INDEX, _INLINE_NAMESPACE_INDEX, _NESTED_INCLUDE_INDEX, _FRAGMENT_INCLUDE_INDEX = range(4)
_COMMON_PATTERNS = (
    SearchPattern(rb"#[ \t]*define[ \t]", first_match_only=True),
    SearchPattern(rb"inline\s+namespace\s|::\s*inline\s"),
    SearchPattern(rb"(?s)\{.*#[ \t]*include|#[ \t]*include[^\n]*\.c[cpux]*[\">]"),
    # A suffix that does not start with `h`, or a quoted name without a suffix.
    SearchPattern(rb'include[ \t]*(?:["<][^">\n]*\.[^h">./\n][^">./\n]*[">]|"[^".\n]+")'),
)


_Include = tuple[str, int]
"""The header name and the offset of an `#include`."""
_MacroRecord = tuple[str, str, str, int, bool, bool]
SummaryRecord = tuple[list[_MacroRecord], str, list[int], list[_Include], list[_Include], tuple[str, int] | None]
"""The fields of a `FileSummary` as JSON values, without the path. A set of identifiers is one string."""


class FileSummary(NamedTuple):
    path: str
    macros: list[Macro]
    type_names: list[str]
    """A superset of the types and the namespaces that a header declares, or of the classes of a translation unit."""
    inline_namespace_offsets: list[int]
    nested_includes: list[_Include]
    """The directives that may be inside braces, or that include a translation unit."""
    fragment_includes: list[_Include]
    """The directives that may include a file which is not a header."""
    leading_namespace: tuple[str, int] | None
    """The name and the offset of the namespace that starts a header. It is not among `type_names`."""


class Summarizer:
    def __init__(self, *, for_translation_units: bool) -> None:
        self._is_for_translation_units = for_translation_units
        head_patterns = [CLASS_HEAD_PATTERN] if for_translation_units else NON_LOCAL_HEAD_PATTERNS
        self.patterns = [*_COMMON_PATTERNS, *head_patterns]

    def build_record(self, text: bytes, matches: list[SearchMatch]) -> SummaryRecord:
        """Return the summary of the file in whose `text` the `patterns` have `matches`."""
        content = normalize_lone_cr(text)
        macros: list[_MacroRecord] = []
        keyword_ends, inline_namespace_offsets = [], []
        includes: dict[int, list[_Include]] = {_NESTED_INCLUDE_INDEX: [], _FRAGMENT_INCLUDE_INDEX: []}
        for index, end in matches:
            if index >= len(_COMMON_PATTERNS):
                keyword_ends.append(end)
            elif index == _MACRO_INDEX:
                macros += map(_dump_macro, parse_macros(content))
            elif index == _INLINE_NAMESPACE_INDEX:
                inline_namespace_offsets.append(end - len(b"inline "))
            elif include := INCLUDE.match(content, content.rfind(b"#", 0, end)):
                includes[index].append((decode(include[2]), include.start()))
        heads = find_heads(content, keyword_ends)
        leading_namespace = None
        namespace = None if self._is_for_translation_units else find_leading_namespace(content)
        if namespace and namespace in heads:
            start, end = namespace
            heads.remove(namespace)
            leading_namespace = decode(content[start:end]), start
        type_names = decode(b" ".join(dict.fromkeys(list_head_words(content, heads))))
        nested_includes, fragment_includes = includes.values()
        return macros, type_names, inline_namespace_offsets, nested_includes, fragment_includes, leading_namespace


def load_summary(path: str, record: SummaryRecord) -> FileSummary:
    """Return the summary of the file `path` from its `record`."""
    macro_records, type_names = record[:2]
    macros = [
        Macro(encode(name), tuple(encode(parameters).split()), encode(body), start, is_function_like, is_variadic, path)
        for name, parameters, body, start, is_function_like, is_variadic in macro_records
    ]
    return FileSummary(path, macros, type_names.split(), *record[2:])


def _dump_macro(macro: Macro) -> _MacroRecord:
    name, parameters, body = map(decode, (macro.name, b" ".join(macro.parameters), macro.body))
    return name, parameters, body, macro.start, macro.is_function_like, macro.is_variadic
