"""The boundaries of identifiers, in any language."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language, LexicalContext
from codemods.base.limits import MAX_NAME_BYTES
from codemods.syntax.multibyte import may_split_character
from codemods.syntax.source_file import SourceFile, cache_per_file

IDENTIFIER_BYTES = b"_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
NON_IDENTIFIER_TO_SPACE = bytes(byte if byte in IDENTIFIER_BYTES else ord(" ") for byte in range(256))
"""A table for `bytes.translate`, after which `split` returns the words much faster than a regular expression."""
PHRASE_BYTES = IDENTIFIER_BYTES + b"-"
WILDCARDS = b"*?]"
"""The last bytes of the glob operators after which an identifier may continue a pattern."""
IDENTIFIER_PATTERN = re.compile(rb"[\w\x80-\xff]+")
_match_identifier_suffix = re.compile(rb"\w{0,%d}" % MAX_NAME_BYTES).match
_MAX_EXTENSION_BYTES = 200
_PREFIX_MARKERS = frozenset(b"\\-/%[")
_DELIMITERS = frozenset(range(128)) - _PREFIX_MARKERS - frozenset(IDENTIFIER_BYTES)


def scan_backward(data: bytes, offset: int, character_set: bytes) -> int:
    """Return the start of the run of `character_set` that ends at `offset`."""
    lower_bound = offset - MAX_NAME_BYTES if offset > MAX_NAME_BYTES else 0
    return lower_bound + len(data[lower_bound:offset].rstrip(character_set))


def scan_forward(data: bytes, offset: int, character_set: bytes) -> int:
    """Return the end of the run of `character_set` that starts at `offset`."""
    window = data[offset : offset + MAX_NAME_BYTES]
    return offset + len(window) - len(window.lstrip(character_set))


def find_identifier_range(source: SourceFile, start: int, end: int) -> tuple[int, int]:
    """Return the range of the identifier that contains `start` to `end`, without a prefix such as the D of -DNAME."""
    data = source.content
    if start and end < len(data) and data[start - 1] in _DELIMITERS and data[end] in _DELIMITERS:
        return start, end
    token_start = scan_backward(data, start, IDENTIFIER_BYTES)
    suffix = _match_identifier_suffix(data, end)
    token_end = suffix.end() if suffix else end
    follows_non_ascii = token_start > 0 and data[token_start - 1] > 127
    if token_start and data[token_start - 1] in _PREFIX_MARKERS:
        token_start += _get_prefix_length(source, token_start, start)
    if follows_non_ascii or (token_end < len(data) and data[token_end] > 127):
        return _extend_over_unicode(source, token_start, token_end)
    return token_start, token_end


def is_whole_identifier(source: SourceFile, start: int, end: int) -> bool:
    """Return whether neither `start` nor `end` is in the middle of an identifier."""
    identifier_start, identifier_end = find_identifier_range(source, start, end)
    data = source.content
    starts_at_boundary = identifier_start == start or data[start] not in IDENTIFIER_BYTES
    return starts_at_boundary and (identifier_end == end or data[end - 1] not in IDENTIFIER_BYTES)


def has_adjacent_hyphen(content: bytes, start: int, end: int) -> bool:
    """Return whether a hyphen directly precedes or follows `content[start:end]`."""
    return content[start - 1 : start] == b"-" or content[end : end + 1] == b"-"


def find_whole_identifiers(
    source: SourceFile, name: str, start: int = 0, end: int | None = None
) -> list[tuple[int, int]]:
    """Return the ranges between `start` and `end` at which `name` is a whole identifier in `source`."""
    return list(iter_whole_identifiers(source, name, start, end))


def iter_whole_identifiers(
    source: SourceFile, name: str, start: int = 0, end: int | None = None
) -> Iterator[tuple[int, int]]:
    """Yield the ranges of `find_whole_identifiers`."""
    matches = _compile_literal(name).finditer(source.content, start, len(source.content) if end is None else end)
    return (match.span() for match in matches if is_whole_identifier(source, *match.span()))


@cache
def _compile_literal(name: str) -> re.Pattern[bytes]:
    """The cache of `re` holds fewer patterns than a large rule set has names."""
    return re.compile(re.escape(encode(name)))


def _get_prefix_length(source: SourceFile, token_start: int, match_start: int) -> int:
    """Return how many bytes at `token_start` belong to an escape, a format specifier or a compiler option."""
    data = source.content
    marker = data[token_start - 1 : token_start]
    if marker == b"\\":
        return _get_escape_length(source, token_start, match_start)
    if token_start == match_start:
        return 0
    if marker == b"[":
        return _get_color_code_length(data, token_start, match_start)
    if marker == b"%":
        is_specifier = data[token_start] in b"sd" and token_start + 1 == match_start
        return 1 if is_specifier and source.get_lexical_context(token_start) == LexicalContext.STRINGS else 0
    return 1 if _is_macro_option(source, token_start, match_start) else 0


def _get_color_code_length(data: bytes, token_start: int, match_start: int) -> int:
    if not re.search(rb"(?:033|x1[bB]|\\e)\[$", data[max(0, token_start - 5) : token_start]):
        return 0
    color_code = re.match(rb"\d*m", data[token_start:match_start])
    return color_code.end() if color_code else 0


def _is_macro_option(source: SourceFile, token_start: int, match_start: int) -> bool:
    """Return whether the byte at `token_start` is the letter of -DNAME, -UNAME, /DNAME or /UNAME."""
    data = source.content
    starts_argument = token_start < 2 or data[token_start - 2] in b" \t\r\n\"'`([=,;:>"
    if data[token_start] not in b"DU" or not starts_argument or source.is_path:
        return False
    # /Users and /Documents are paths.
    is_capitalized_path = data[token_start - 1] == ord("/") and data[token_start + 1 : token_start + 2].islower()
    precedes_name = token_start + 1 == match_start or not is_capitalized_path
    return precedes_name and not source.is_python_or_cpp_code(token_start)


def _get_escape_length(source: SourceFile, token_start: int, match_start: int) -> int:
    data = source.content
    escape = re.match(rb"[abfnrtv0]|x[\da-fA-F]{2}|u[\da-fA-F]{4}", data[token_start : token_start + 5])
    is_escaped_backslash = (token_start - scan_backward(data, token_start, b"\\")) % 2 == 0
    if not escape or is_escaped_backslash or may_split_character(source, token_start - 1):
        return 0
    # A match that starts inside the escape is valid only where backslashes are literal, as in a Windows path.
    if token_start + escape.end() <= match_start or _processes_escapes(source, token_start):
        return escape.end()
    return 0


def _processes_escapes(source: SourceFile, offset: int) -> bool:
    """Return whether `offset` is in a string literal that is not raw."""
    non_code_range = source.find_non_code_range(offset)
    if not non_code_range:
        return False
    start, _, lexical_context = non_code_range
    return lexical_context == LexicalContext.STRINGS and b"r" not in source.content[max(0, start - 2) : start].lower()


def _extend_over_unicode(source: SourceFile, start: int, end: int) -> tuple[int, int]:
    """Return the range from `start` to `end`, extended over adjacent non-ASCII identifier characters."""
    data = source.content
    code_range = _extend_range(data, start, end, _continues_identifier)
    prose_range = _extend_range(data, start, end, _continues_word)
    if code_range == prose_range:
        return code_range
    # In prose, a change of script is the only word boundary that Chinese or Japanese text has.
    changes_script = data[start:end].isascii()
    if not changes_script or source.get_lexical_context(start) == LexicalContext.CODE:
        return code_range
    return code_range if data[slice(*code_range)] in find_code_identifiers(source) else prose_range


@cache_per_file
def find_code_identifiers(source: SourceFile) -> frozenset[bytes]:
    """Return the identifiers in the code of `source`, to which its strings and comments may refer."""
    if source.is_path or source.language == Language.OTHER:
        return frozenset()
    return frozenset(IDENTIFIER_PATTERN.findall(source.masked_code))


def _continues_identifier(character: str) -> bool:
    return f"a{character}".isidentifier() and character != "·"


def _continues_word(character: str) -> bool:
    """Return False for Chinese, Japanese, Korean and Thai, whose prose has no space before or after an identifier."""
    return _continues_identifier(character) and (character < "\u0e00" or "\u1e00" <= character < "\u2000")


def _extend_range(data: bytes, start: int, end: int, is_included: Callable[[str], bool]) -> tuple[int, int]:
    if start and data[start - 1] > 127:
        start -= _count_leading_bytes(decode(data[max(0, start - _MAX_EXTENSION_BYTES) : start])[::-1], is_included)
    return start, end + _count_leading_bytes(decode(data[end : end + _MAX_EXTENSION_BYTES]), is_included)


def _count_leading_bytes(text: str, is_included: Callable[[str], bool]) -> int:
    """Return the size in bytes of the longest prefix of `text` whose characters satisfy `is_included`."""
    # A single byte that is not UTF-8 is an accented Latin-1 letter. Several in a row are a double-byte encoding.
    starts_with_latin1_letter = "\udcc0" <= text[:1] <= "\udcff" and text[1:2].isascii()
    length = 1 if starts_with_latin1_letter else 0
    while length < len(text) and is_included(text[length]):
        length += 1
    return len(encode(text[:length]))
