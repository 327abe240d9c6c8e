"""Character boundaries in a file that is not UTF-8 and declares no encoding.

In Shift-JIS, GBK and Big5, the second byte of a character can be an ASCII letter, `_` or a backslash.
"""

from codemods.base.declared_encodings import can_decode
from codemods.base.encoding import NON_ASCII_BYTES
from codemods.base.limits import MAX_NAME_BYTES
from codemods.syntax.source_file import SourceFile, cache_per_file

_DOUBLE_BYTE_ENCODINGS = ("cp932", "gbk", "big5hkscs")


def may_split_character(source: SourceFile, offset: int) -> bool:
    """Return whether `offset` is inside a character in any double-byte encoding that `source` could have."""
    data = source.content
    if not 0 < offset < len(data) or data[offset - 1] < 128 or _is_utf8(source):
        return False
    # An ASCII byte ends a character in each encoding, so decoding can start after it.
    window = data[max(0, offset - MAX_NAME_BYTES) : offset]
    prefix = window[len(window.rstrip(NON_ASCII_BYTES)) :]
    if len(prefix) == MAX_NAME_BYTES:
        return True
    return any(
        can_decode(prefix + data[offset : offset + 1], encoding) and not can_decode(prefix, encoding)
        for encoding in _DOUBLE_BYTE_ENCODINGS
    )


@cache_per_file
def _is_utf8(source: SourceFile) -> bool:
    return can_decode(source.content, "utf-8")
