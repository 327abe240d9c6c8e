"""Suppression comments, such as `codemods: ignore`."""

import re
from collections.abc import Iterator

from codemods.base.enums import Language, LexicalContext
from codemods.syntax.source_file import SourceFile, normalize_lone_cr

_DIRECTIVE = rb"\bcodemods:[ \t]*(ignore-next-line|ignore-file|ignore|off|on)(?!-?\w)"
_COMMENT_OPENER = rb"""(?:^|[#;%!*(']|//|--|\.\.|::|^\s*"|(?i:\brem|\bdnl))\s*\Z"""
_MAX_COMMENT_PREFIX_BYTES = 200


def find_suppressed_ranges(source: SourceFile) -> Iterator[tuple[int, int]]:
    """Yield the byte ranges that suppression comments cover."""
    content = normalize_lone_cr(source.content)
    if content != source.content:
        source = SourceFile(source.path, content, language=source.language)
    disabled_start = None
    for directive in re.finditer(_DIRECTIVE, content):
        line_start, line_end = source.get_line_range(directive.start())
        if not _is_in_comment(source, line_start, directive.start()):
            continue
        match directive[1]:
            case b"ignore-file":
                yield 0, len(content)
            case b"ignore":
                yield line_start, line_end + 1
            case b"ignore-next-line":
                yield line_start, _find_next_line_end(source, directive) + 1
            case b"off" if disabled_start is None:
                disabled_start = line_start
            case b"on" if disabled_start is not None:
                yield disabled_start, line_end + 1
                disabled_start = None
    if disabled_start is not None:
        yield disabled_start, len(content)


def has_ignore_file_directive(path: str, content: bytes) -> bool:
    """Return whether a suppression comment covers the whole file."""
    return b"ignore-file" in content and (0, len(content)) in find_suppressed_ranges(SourceFile(path, content))


def _find_next_line_end(source: SourceFile, directive: re.Match[bytes]) -> int:
    """Return the end of the line after the comment that contains `directive`, which may span several lines."""
    comment_range = source.find_non_code_range(directive.start())
    comment_end = comment_range[1] if comment_range else directive.end()
    _, comment_line_end = source.get_line_range(comment_end - 1)
    return source.get_line_range(min(comment_line_end + 1, len(source.content)))[1]


def _is_in_comment(source: SourceFile, line_start: int, offset: int) -> bool:
    if source.language is not Language.OTHER:
        return source.get_lexical_context(offset) is LexicalContext.COMMENTS
    prefix = source.content[max(line_start, offset - _MAX_COMMENT_PREFIX_BYTES) : offset]
    is_in_code_span = prefix.count(b"`") % 2 == 1
    return not is_in_code_span and bool(re.search(_COMMENT_OPENER, prefix))
