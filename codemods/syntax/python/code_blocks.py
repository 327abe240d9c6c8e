"""Finds Python in text: doctests, Markdown and reST code blocks, and inline import statements."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from codemods.syntax.python.embedded_code import CodeBlock, EmbeddedCode, SourceMapSegment, build_embedded_code

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_LINE_CONTINUATION = re.compile(rb"\\\r?\n")
_ESCAPED_NEWLINE = b"\\n"
_FENCE = re.compile(rb"[ \t>]*(?P<delimiter>```+|~~~+)[ \t{]*(?P<language>[\w-]*)")
_PYTHON_FENCE_LANGUAGES = (b"", b"python", b"python3", b"py", b"pycon", b"ipython", b"code-cell")
_DIRECTIVE = re.compile(
    rb"[ \t]*(?:\.\. (?:code-block|code|sourcecode|testcode)::[ \t]*(?:i?python3?|py)?|(?!\.\.).*::|Examples?:)\s*\Z"
)
_PROMPT = re.compile(rb"[ \t#]*(?:>>>|\.\.\.)(?: |(?=\r?\n))")
_NESTED_BLOCK_MARKERS = (b">>>", b".. ", b"```")
_INLINE_IMPORT = re.compile(
    rb"(?:\b|(?<=\\n))from [\w.]+ import (?:\([\w\s,]+\)|\w+(?: as \w+)?(?:, ?\w+(?: as \w+)?)*|\*)"
    rb"|(?:(?<![^\n\"'`;])[ \t]*\b|(?<=\\n))import \w[\w.]*+(?: as \w+)?(?=[ \t]*(?:[\r\n\"'`#]|\\n|; ?\w|\Z))"
)


def extract_code_blocks(content: bytes, start: int, end: int, *, is_document: bool) -> EmbeddedCode:
    """Return the Python in a range of `content`. Unless `is_document`, only import statements are recognized."""
    blocks = list(_BlockScanner(content, start, end).iter_blocks()) if is_document else []
    block_starts = [block[0].start for block in blocks]
    inline_blocks = []
    for statement in _iter_inline_imports(content, start, end):
        index = bisect_right(block_starts, statement.end() - 1) - 1
        is_in_block = index >= 0 and statement.start() < blocks[index][-1].end
        if not is_in_block:
            inline_blocks.append([_build_inline_segment(content, statement)])
    return build_embedded_code(sorted(blocks + inline_blocks, key=lambda block: block[0].start))


def extract_script(content: bytes, start: int, end: int) -> EmbeddedCode | None:
    """Return the text of a multi-line string if all of it is Python that has an import, as a test passes to `-c`."""
    if not any(_iter_inline_imports(content, start, end)):
        return None
    if continuation := _LINE_CONTINUATION.match(content, start):
        start = continuation.end()
    block = _BlockScanner(content, start, end).scan_all_lines()
    code = build_embedded_code([block]) if block else None
    return code if code and not code.has_syntax_errors else None


def extract_one_line_script(content: bytes, start: int, end: int) -> EmbeddedCode | None:
    """Return the text of a one-line string if it is several Python statements, one of which is an import."""
    lines = content[start:end].split(_ESCAPED_NEWLINE)
    has_several_statements = len(lines) > 1 or b";" in lines[0]
    has_escapes = any(b"\\" in line for line in lines)
    if has_escapes or not has_several_statements or not any(_iter_inline_imports(content, start, end)):
        return None
    block = []
    for line in lines[:-1]:
        line_end = start + len(line) + len(_ESCAPED_NEWLINE)
        block.append(SourceMapSegment(line + b"\n", start, line_end, _ESCAPED_NEWLINE))
        start = line_end
    if lines[-1]:
        block.append(SourceMapSegment(lines[-1], start, end, _ESCAPED_NEWLINE if block else b"; "))
    code = build_embedded_code([block])
    return None if code.has_syntax_errors else code


def _iter_inline_imports(content: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
    """The pattern has no literal prefix, so the far faster search for the keyword comes first."""
    if content.find(b"import ", start, end) >= 0:
        yield from _INLINE_IMPORT.finditer(content, start, end)


def _build_inline_segment(content: bytes, statement: re.Match[bytes]) -> SourceMapSegment:
    text = statement[0].lstrip()
    start = statement.end() - len(text)
    line_prefix = content[content.rfind(b"\n", 0, start) + 1 : start]
    line_break = b"; " if line_prefix.strip() else b"\n" + line_prefix
    return SourceMapSegment(text, start, statement.end(), line_break)


def _get_indentation_width(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))


class _BlockScanner:
    """Each `_scan_*` method starts after the opening line of a block, and returns an empty block if it has no code."""

    def __init__(self, content: bytes, start: int, end: int) -> None:
        self._line_ranges = [line.span() for line in _LINE.finditer(content, start, end)]
        self._lines = [content[line_start:line_end] for line_start, line_end in self._line_ranges]
        self._index = 0

    def iter_blocks(self) -> Iterator[CodeBlock]:
        while self._index < len(self._lines):
            line = self._lines[self._index]
            self._index += 1
            if (prompt := _PROMPT.match(line)) and b">>>" in prompt[0]:
                block = self._scan_doctest(prompt.end())
            elif fence := _FENCE.match(line):
                block = self._scan_fenced_block(fence)
            elif _DIRECTIVE.match(line):
                block = self._scan_directive_body(_get_indentation_width(line))
            else:
                continue
            if block:
                yield block

    def scan_all_lines(self) -> CodeBlock:
        return self._build_dedented_block(len(self._lines))

    def _scan_doctest(self, prompt_width: int) -> CodeBlock:
        start = self._index - 1
        self._index = self._find_end(_PROMPT.match)
        return self._build_block(start, self._index, prompt_width)

    def _scan_fenced_block(self, fence: re.Match[bytes]) -> CodeBlock:
        end = self._find_end(lambda line: fence["delimiter"] not in line)
        is_python = fence["language"].lower() in _PYTHON_FENCE_LANGUAGES
        block = self._build_dedented_block(end) if is_python else []
        if block or not is_python:
            self._index = end + 1
        elif end < len(self._lines):
            # The body is scanned for nested blocks next. The closing fence must not open another one.
            self._lines[end] = b"\n"
        return block

    def _scan_directive_body(self, directive_indentation: int) -> CodeBlock:
        # Blank lines and options precede the body.
        self._index = self._find_end(lambda line: not line.strip() or line.lstrip().startswith(b":"))
        end = self._find_end(lambda line: not line.strip() or _get_indentation_width(line) > directive_indentation)
        block = self._build_dedented_block(end)
        if block:
            self._index = end
        return block

    def _find_end(self, is_inside: Callable[[bytes], object]) -> int:
        """Return the index of the first remaining line for which `is_inside` is false."""
        index = self._index
        while index < len(self._lines) and is_inside(self._lines[index]):
            index += 1
        return index

    def _build_dedented_block(self, end: int) -> CodeBlock:
        code_lines = [line for line in self._lines[self._index : end] if line.strip()]
        if not code_lines or any(line.lstrip().startswith(_NESTED_BLOCK_MARKERS) for line in code_lines):
            return []
        return self._build_block(self._index, end, min(map(_get_indentation_width, code_lines)))

    def _build_block(self, start: int, end: int, prefix_width: int) -> CodeBlock:
        newline = b"\r\n" if self._lines[start].endswith(b"\r\n") else b"\n"
        block = []
        for line, (line_start, line_end) in zip(self._lines[start:end], self._line_ranges[start:end], strict=True):
            width = min(prefix_width, len(line.rstrip(b"\r\n")))
            block.append(SourceMapSegment(line[width:], line_start + width, line_end, newline + line[:width], width))
        return block
