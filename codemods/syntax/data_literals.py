"""Text that looks like part of an identifier but is data: numbers, hashes, addresses, escapes and Base64."""

import re
from functools import lru_cache

from codemods.base.enums import Language
from codemods.syntax.identifiers import IDENTIFIER_BYTES, find_code_identifiers, scan_backward, scan_forward
from codemods.syntax.source_file import SourceFile

_ALPHANUMERIC_BYTES = IDENTIFIER_BYTES.replace(b"_", b"")
_BASE64_BYTES = _ALPHANUMERIC_BYTES + b"+/"
_CONTEXT_BYTES = 48
_MAX_DELIMITER_DISTANCE = 12
_MAX_INTEGER_PART_BYTES = 20
_MIN_COMMIT_ID_LENGTH = 7
_MIN_EMBEDDED_HASH_LENGTH = 12
_MIN_DIGEST_LENGTH = 22
MIN_BASE64_LENGTH = 40

# The patterns are compiled on first use, by the cache of `re`: most runs need none of them.
_HEX_TOKEN = rb"(?:g(?=[0-9a-f]{7}))?[0-9a-f]+|[0-9A-F]+|[0-9a-fA-F]{16,}"
_PREFIXED_NUMBER = rb"0[xX][0-9a-fA-F]+(?:[pP]\d*)?[uUlLn]*"
# bf16add, fc2bf16 and bf16bf16f32 are made of type names.
_TYPE_NAMES = rb"(?i)(?:[a-f]+2)?(?:[a-f]{1,5}(?:8|16|32|64)2?)+(?:[a-f]{3,4})?"
_HASH_LABEL = rb"(?i)(?:(?:commit|rev|revision|tag|sha\d*|hash|checksum)[\s\"'`:=]+|@)\Z"
_DIGEST_LABEL = rb"(?i)(?:sha\d+|md5|\bh1)[-=:]([\w+/-]*)\Z"
_DATA_DELIMITER = rb"[-\\#+:%.](?:[0-9a-fA-F]{2}|[xuU\d:/])| [0-9a-fA-F]{2} [0-9a-fA-F]{2}\b"
_FORMATTED_DATA = rb"""(?x)
      \\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[xu]\{[0-9a-fA-F]+\})
    | &\#[xX][0-9a-fA-F]+; | \bU\+[0-9A-F]{4,6}\b
    | \b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}(?![0-9a-zA-Z])    # UUID
    | \b[0-9a-fA-F]{2}(?:[-:\ ][0-9a-fA-F]{2}\b){3,}                           # MAC address, fingerprint, dump
    | \b[0-9a-fA-F]{1,4}(?:::?[0-9a-fA-F]{1,4}\b){3,}                          # IPv6
    | \b(?:[0-9a-fA-F]{4}:)+:(?:\d[0-9a-fA-F]*\b|/\d)
    | \#(?:[0-9a-fA-F]{8}|[0-9a-fA-F]{6})(?![\w-])                             # colour
    | (?:[:=,]\ ?["']?|(?<!\])\(["']?|[\ \[]["']|solid\ )(?<!href=")\#[0-9a-fA-F]{3,4}(?![\w(.-]|\ *=)
    | (?<!\s)%[0-9a-fA-F]{2}(?![0-9a-zA-Z]*(?:_|%(?![0-9a-fA-F]{2})))          # percent-encoding, but not %NAME%
    | \b\d+\.\d*(?:[eE][-+]?\d+)?[bB]?[fF]\d*\b                                # 1.0bf16
"""


def may_occur_in_hex_data(text: str) -> bool:
    """Return whether `text` has only characters of hexadecimal data. It is a prefilter for `is_numeric_data`."""
    return not text.lower().strip("0123456789abcdefxu_- ")


def may_be_numeric_data(data: bytes, start: int, end: int) -> bool:
    """Return False if `is_numeric_data` is false for every part of the identifier from `start` to `end`."""
    return _has_numeric_form(data[start:end]) or data[start - 1] in b"\\%"


@lru_cache(maxsize=4096)
def _has_numeric_form(identifier: bytes) -> bool:
    return bool(re.search(rb"(?i)\A\d|0x|[0-9a-f]{7}|\A[-x0-9a-f]+\Z", identifier))


def is_numeric_data(source: SourceFile, start: int, end: int) -> bool:
    """Return whether the bytes from `start` to `end` are part of a number, hash, UUID, colour or escape sequence."""
    data = source.content
    token_start = scan_backward(data, start, _ALPHANUMERIC_BYTES)
    token_end = scan_forward(data, end, _ALPHANUMERIC_BYTES)
    token = data[token_start:token_end]
    is_embedded = data.endswith(b"_", 0, token_start) or data.startswith(b"_", token_end)
    is_proper_part = len(token) > end - start
    if is_proper_part and re.fullmatch(_PREFIXED_NUMBER, token):
        return True
    if is_embedded:
        return is_proper_part and len(token) >= _MIN_EMBEDDED_HASH_LENGTH and _is_hash(data, token_start, token)
    is_hash = is_proper_part and _is_hash(data, token_start, token) and not _is_code_identifier(source, token)
    is_number = token[:1].isdigit() or data.endswith(b"'", 0, token_start)
    if not (is_hash or is_number or _is_in_formatted_data(data, start, end)):
        return False
    if source.is_python_or_cpp_code(start):
        # Only a numeric literal is data in code. A quote there is a digit separator.
        return is_number or bool(
            re.search(rb"(?<![\w.])\d+\.\Z", data[max(0, token_start - _MAX_INTEGER_PART_BYTES) : token_start])
        )
    return is_hash or _is_in_formatted_data(data, start, end)


def _is_code_identifier(source: SourceFile, token: bytes) -> bool:
    """Return whether `token` is an identifier in the code of `source`, so that strings must be renamed with it."""
    is_python_or_cpp = source.language in (Language.PYTHON, Language.CPP)
    return is_python_or_cpp and token[:1].isalpha() and token in find_code_identifiers(source)


def _is_hash(data: bytes, token_start: int, token: bytes) -> bool:
    if len(token) < _MIN_COMMIT_ID_LENGTH or not re.fullmatch(_HEX_TOKEN, token):
        return False
    is_labelled = re.search(_HASH_LABEL, data[max(0, token_start - _CONTEXT_BYTES) : token_start])
    return bool(is_labelled) or not re.fullmatch(_TYPE_NAMES, token)


def _is_in_formatted_data(data: bytes, start: int, end: int) -> bool:
    # The pattern is slow, and each alternative needs one of these delimiters near the match.
    if not re.compile(_DATA_DELIMITER).search(
        data, max(0, start - _MAX_DELIMITER_DISTANCE), end + _MAX_DELIMITER_DISTANCE
    ):
        return False
    matches = re.compile(_FORMATTED_DATA).finditer(data, max(0, start - _CONTEXT_BYTES), end + _CONTEXT_BYTES)
    return any(match.start() <= start < match.end() for match in matches)


def is_integrity_hash(data: bytes, start: int, end: int) -> bool:
    """Return whether the bytes from `start` to `end` are in a Base64 digest after a label such as `sha512-`."""
    label = re.search(_DIGEST_LABEL, data[max(0, start - 3 * _CONTEXT_BYTES) : start])
    if not label:
        return False
    digest = label[1] + data[start : scan_forward(data, end, _BASE64_BYTES + b"-_")]
    is_mixed_case = not (digest.islower() or digest.isupper())
    return len(digest) >= _MIN_DIGEST_LENGTH and is_mixed_case and not _is_mostly_words(digest)


def is_base64(data: bytes, start: int, end: int) -> bool:
    """Return whether the bytes from `start` to `end` are in a long run of Base64."""
    run = data[scan_backward(data, start, _BASE64_BYTES) : scan_forward(data, end, _BASE64_BYTES)]
    if len(run) < MIN_BASE64_LENGTH:
        return False
    capital_count, digit_count = (len(re.findall(pattern, run)) for pattern in (rb"[A-Z]", rb"\d"))
    return capital_count > len(run) / 5 and digit_count >= 2 and not _is_mostly_words(run)


def _is_mostly_words(text: bytes) -> bool:
    return sum(map(len, re.findall(rb"[A-Z]?[a-z]{3,}|[A-Z]{6,}", text))) > 0.6 * len(text)
