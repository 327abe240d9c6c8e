"""Files that declare an encoding other than UTF-8. They are analysed as UTF-8, and edited in their own encoding."""

import codecs
import re
from collections.abc import Sequence

from codemods.base.edits import TextEdit, apply_edits

# UTF-32 LE precedes UTF-16 LE, whose byte order mark is a prefix of its own.
_ENCODING_BY_BYTE_ORDER_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE_TEXT_SAMPLE_BYTES = 512  # Enough for a line ending or a space.
# The syntax that Python, Emacs, Vim and XML share: a comment or a prolog on one of the first two lines.
_CODING_DECLARATION = rb"(?:[^\n]{0,1000}\n)??[ \t\f]*(?:#|//|/\*|<\?xml)[^\n]{0,1000}?coding[:=][ \t]*[\"']?([-\w.]+)"


def can_decode(data: bytes, encoding: str) -> bool:
    """Return whether `data` is valid in `encoding`."""
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def may_be_wide_text(data: bytes) -> bool:
    """Return whether `data` begins as UTF-16 or UTF-32 can, in which ASCII text is not stored as ASCII."""
    return 0 in data[:_WIDE_TEXT_SAMPLE_BYTES] or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def find_declared_encoding(data: bytes, working_tree_encoding: str | None) -> str | None:
    """Return the encoding that a byte order mark, git's attribute or a coding line declares, in that precedence."""
    for byte_order_mark, encoding in _ENCODING_BY_BYTE_ORDER_MARK.items():
        if data.startswith(byte_order_mark):
            return encoding
    if working_tree_encoding:
        return working_tree_encoding
    declaration = re.match(_CODING_DECLARATION, data)
    return declaration[1].decode() if declaration else None


def convert_to_utf8(data: bytes, encoding: str) -> bytes | None:
    """Return `data` as UTF-8, or None if `encoding` is unknown or `data` is invalid in it."""
    try:
        return data.decode(encoding).encode()
    except (LookupError, UnicodeError):
        return None


def is_encodable(utf8_text: bytes, encoding: str) -> bool:
    """Return whether `encoding` can represent every character of `utf8_text`."""
    try:
        utf8_text.decode().encode(encoding)
    except UnicodeError:
        return False
    return True


def convert_edits(
    original: bytes, encoding: str, utf8_content: bytes, edits: Sequence[TextEdit]
) -> tuple[TextEdit, ...]:
    """Return the edits of `original` that correspond to `edits` of `utf8_content`, its UTF-8 form."""

    def convert(utf8_text: bytes) -> bytes:
        return utf8_text.decode().encode(encoding)

    converted_edits = []
    utf8_offset = offset = 0
    for edit in edits:
        start = offset + len(convert(utf8_content[utf8_offset : edit.start]))
        offset = start + len(convert(utf8_content[edit.start : edit.end]))
        utf8_offset = edit.end
        converted_edits.append(TextEdit(start, offset, convert(edit.replacement)))
    expected_content = apply_edits(utf8_content, edits)
    if convert_to_utf8(apply_edits(original, converted_edits), encoding) == expected_content:
        return tuple(converted_edits)
    # In a stateful encoding, such as ISO-2022-JP, the length of a fragment depends on what precedes it.
    return (TextEdit(0, len(original), convert(expected_content)),)
