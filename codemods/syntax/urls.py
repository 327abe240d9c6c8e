"""Whether an occurrence is part of a URL."""

import re

from codemods.base.enums import Language
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward, scan_forward
from codemods.syntax.source_file import SourceFile

_URL_BYTES = IDENTIFIER_BYTES + b"!#$%&(*+,-./:;=?@[^{}~"
_TABLE_SUFFIXES = (".csv", ".tsv")


def read_url_prefix(data: bytes, start: int) -> bytes:
    """Return the bytes before `start` that a URL can contain. JSON and regexes may escape its slashes and dots."""
    run = data[scan_backward(data, start, _URL_BYTES + b"\\") : start]
    return run.replace(b"\\/", b"/").replace(b"\\.", b".").rpartition(b"\\")[2]


def is_in_url(source: SourceFile, prefix: bytes, start: int, end: int) -> bool:
    """Return whether the bytes from `start` to `end` are in a URL. `prefix` is from `read_url_prefix`."""
    data = source.content
    if b"," in prefix or b";" in prefix:
        prefix = _strip_previous_fields(source, prefix, start)
    if b"://" in prefix:
        url = prefix.rpartition(b"://")[2]
    elif prefix.endswith((b":", b"www.")) or b"/" in prefix:
        suffix = data[end : scan_forward(data, end, IDENTIFIER_BYTES + b"-./")]
        has_host = re.search(rb"\w@[\w.-]+:|\bwww\.|\w\.(?:com|org|net|io|dev|gov|edu|cn)/", prefix)
        if not (has_host or suffix.endswith(b".git")):
            return False
        url = prefix
    else:
        return False
    # A variable inside a URL is still a variable.
    is_delimited_variable = url[-1:] in (b"@", b"%") and data.startswith(url[-1:], end)
    is_variable = is_delimited_variable or re.search(rb"(?:\$|\{[^}]*|\$\(|%\()\Z", url)
    return not is_variable and not source.is_python_or_cpp_code(start)


def _strip_previous_fields(source: SourceFile, prefix: bytes, start: int) -> bytes:
    """Return the part of `prefix` after its last `,` or `;`, or all of it if that character belongs to the URL."""
    separator_index = max(prefix.rfind(b","), prefix.rfind(b";"))
    previous_fields, field = prefix[:separator_index], prefix[separator_index + 1 :]
    is_quoted = source.content.endswith((b'"', b"'", b"<"), 0, start - len(prefix))
    if source.language == Language.CMAKE and prefix[separator_index] == ord(";"):
        return field
    if source.path.lower().endswith(_TABLE_SUFFIXES):
        return prefix if is_quoted and not prefix.startswith((b",", b";")) else field
    is_enclosed = is_quoted or b"(" in previous_fields
    return prefix if is_enclosed or b"?" in previous_fields or b"/" in field else field
