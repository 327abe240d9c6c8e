"""A file's bytes, its language, and the data derived from them on demand."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, wraps
from typing import TypeVar

from codemods.base.encoding import BOM
from codemods.base.enums import Language, LexicalContext
from codemods.base.text import find_line_starts
from codemods.syntax.registry import LANGUAGES, NonCodeRange

_LANGUAGE_BY_SUFFIX = {suffix: language for language, spec in LANGUAGES.items() for suffix in spec.suffixes.split()}
Analysis = TypeVar("Analysis")
_DERIVED_ATTRIBUTES = ("_analyses", "non_code_ranges", "masked_code", "_line_starts")
DOCUMENTATION_SUFFIXES = (
    ".md",
    ".markdown",
    ".rst",
    ".txt",
    ".adoc",
    ".html",
    ".tex",
    ".dox",
    "readme",
    "license",
    "pkg-info",
)
_SHORT_LINE_BYTES = 1000
_MAX_SHEBANG_BYTES = 100
# Clang accepts these as white space, and text that is pasted from a web page has them.
_UNICODE_SPACE = rb"\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]|\xe3\x80\x80"
MASKING_TABLE = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))


def detect_language(path: str) -> Language:
    """Return the language that the name of `path` indicates. `x.h.in` has the language of `x.h`."""
    stem, dot, suffix = path.lower().removesuffix(".in").rpartition(".")
    if suffix == "txt" and stem.endswith("cmakelists"):
        return Language.CMAKE
    if suffix == "cmake" and stem.endswith((".h", ".hpp")):
        return Language.CPP
    return _LANGUAGE_BY_SUFFIX.get(suffix, Language.OTHER) if dot else Language.OTHER


def normalize_lone_cr(data: bytes) -> bytes:
    """Return `data` with LF in place of each CR that is not part of a CRLF. Offsets do not change."""
    return re.sub(rb"\r(?!\n)", b"\n", data) if b"\r" in data else data


def _has_python_shebang(content: bytes) -> bool:
    return content.startswith(b"#!") and b"python" in content[:_MAX_SHEBANG_BYTES].partition(b"\n")[0]


class SourceFile:
    def __init__(self, path: str, content: bytes, *, is_path: bool = False, language: Language | None = None) -> None:
        self.path = path
        self.content = content
        self.is_path = is_path
        """Whether `content` is the text of the path itself, in which rules also match."""
        self.language = language or detect_language(path)
        if self.language == Language.OTHER and _has_python_shebang(content):
            self.language = Language.PYTHON

    def __reduce__(self) -> tuple[object, ...]:
        # Derived data is cheaper to compute again than to send between processes.
        return SourceFile, (self.path, self.content), {"is_path": self.is_path, "language": self.language}

    def release_analyses(self) -> None:
        """Free the derived data. It is computed again if it is needed."""
        for name in _DERIVED_ATTRIBUTES:
            vars(self).pop(name, None)

    def get_analysis(self, analyze: Callable[["SourceFile"], Analysis]) -> Analysis:
        """Return `analyze(self)`, which is computed once and lives as long as this file's other derived data."""
        analyses = vars(self).setdefault("_analyses", {})
        if analyze not in analyses:
            analyses[analyze] = analyze(self)
        analysis: Analysis = analyses[analyze]
        return analysis

    @cached_property
    def non_code_ranges(self) -> list[NonCodeRange]:
        """The comments and strings, sorted by offset."""
        if self.is_path or self.language == Language.OTHER:
            return []
        return LANGUAGES[self.language].load_lexer()(self.content)

    @cached_property
    def masked_code(self) -> bytes:
        """The content with comments and strings blanked, at the same offsets. A string keeps a quote at each end."""
        code = bytearray(self.lf_content)
        for start, end, context in self.non_code_ranges:
            code[start:end] = code[start:end].translate(MASKING_TABLE)
            if context is LexicalContext.STRINGS:
                code[start] = code[end - 1] = ord('"')
        if code.startswith(BOM):
            code[:3] = b"   "
        if not code.isascii():
            return re.sub(_UNICODE_SPACE, lambda space: b" " * len(space[0]), bytes(code))
        return bytes(code)

    @cached_property
    def newline(self) -> bytes:
        """The line ending of the first line."""
        end = self.content.find(b"\n")
        if end < 0 and b"\r" in self.content:
            return b"\r"
        return b"\r\n" if self.content[end - 1 : end + 1] == b"\r\n" else b"\n"

    @cached_property
    def lf_content(self) -> bytes:
        """The content, with LF for CR if CR alone ends its lines. Offsets do not change."""
        return normalize_lone_cr(self.content) if self.newline == b"\r" else self.content

    @cached_property
    def _line_starts(self) -> list[int]:
        return find_line_starts(self.lf_content)

    def find_non_code_range(self, offset: int) -> NonCodeRange | None:
        """Return the comment or string that contains `offset`."""
        index = bisect_right(self.non_code_ranges, (offset, len(self.content) + 1)) - 1
        return self.non_code_ranges[index] if index >= 0 and offset < self.non_code_ranges[index][1] else None

    def get_lexical_context(self, offset: int) -> LexicalContext:
        """Return the context of `offset`, as the option `in` names it."""
        if self.is_path:
            return LexicalContext.PATHS
        if self.language == Language.OTHER:
            return LexicalContext.TEXT
        non_code_range = self.find_non_code_range(offset)
        return non_code_range[2] if non_code_range else LexicalContext.CODE

    def is_python_or_cpp_code(self, offset: int) -> bool:
        """Return whether `offset` is in Python or C++ code, where `-` is an operator."""
        return (
            self.language in (Language.PYTHON, Language.CPP) and self.get_lexical_context(offset) == LexicalContext.CODE
        )

    def get_line_number(self, offset: int) -> int:
        """Return the line of `offset`, starting at 1."""
        return bisect_right(self._line_starts, offset)

    def get_line_range(self, offset: int) -> tuple[int, int]:
        """Return the offsets of the start of the line that contains `offset`, and of its LF."""
        start = self.lf_content.rfind(b"\n", max(0, offset - _SHORT_LINE_BYTES), offset) + 1
        end = self.lf_content.find(b"\n", offset, offset + _SHORT_LINE_BYTES)
        if end >= 0 and (start or offset <= _SHORT_LINE_BYTES):
            return start, end
        line_number = self.get_line_number(offset)
        return self._line_starts[line_number - 1], self._line_starts[line_number] - 1

    def get_line_prefix(self, offset: int, max_bytes: int | None = None) -> bytes:
        """Return the text before `offset` on its line, or only the last `max_bytes` of it."""
        start, _ = self.get_line_range(offset)
        return self.content[start if max_bytes is None else max(start, offset - max_bytes) : offset]

    def starts_line(self, offset: int) -> bool:
        """Return whether only white space precedes `offset` on its line."""
        return not self.get_line_prefix(offset).removeprefix(BOM).strip()

    def get_indentation(self, offset: int) -> bytes:
        """Return the leading white space of the line that contains `offset`."""
        line = self.get_line_prefix(offset)
        return line[: len(line) - len(line.lstrip(b" \t"))]


def is_cmake_file(source: SourceFile) -> bool:
    """Return whether `source` is the content of a CMake file, and not its path."""
    return source.language is Language.CMAKE and not source.is_path


def cache_per_file(analyze: Callable[[SourceFile], Analysis]) -> Callable[[SourceFile], Analysis]:
    """Return `analyze`, with its result stored on the file that it is given."""
    return wraps(analyze)(lambda source: source.get_analysis(analyze))
