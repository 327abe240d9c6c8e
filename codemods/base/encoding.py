"""Conversion between bytes and text that loses no byte."""

NON_ASCII_BYTES = bytes(range(128, 256))
BOM = b"\xef\xbb\xbf"


def is_binary(content: bytes) -> bool:
    """Return whether git treats `content` as binary: it has a NUL in its first 8,000 bytes."""
    return content.find(0, 0, 8000) >= 0


def decode(content: bytes) -> str:
    """Return `content` as text, with a lone surrogate for each byte that is not valid UTF-8."""
    return content.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    """Return the bytes that `decode` turns into `text`."""
    return text.encode("utf-8", "surrogateescape")
