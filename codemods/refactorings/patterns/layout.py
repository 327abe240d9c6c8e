"""Gives a replacement the line breaks of the code that it replaces, and re-indents its captures."""

import re
from functools import partial

from codemods.base.edits import TextEdit, apply_edits
from codemods.base.enums import Language, LexicalContext
from codemods.base.text import TextRange
from codemods.refactorings.patterns.replacement import LAYOUT_BYTES, Replacement
from codemods.syntax.source_file import SourceFile

_OPENING_BRACKET = re.compile(rb"[(\[{][\s\\]*+")
_STRING = rb"""(?P<string>"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|"""
_COMMA_DELIMITER = re.compile(_STRING + rb"""[(\[{,][\s\\]*+|(?<![\s\\])[\s\\]*+[)\]}]""")
_SPACE_DELIMITER = re.compile(_STRING + rb"""\(\s*+|\s*+\)|\s++(?!\()""")
_LINE_BREAK = re.compile(rb"\n[ \t]*+")
_HANGING_INDENT = re.compile(rb"[(\[{][ \t\\\r]*+\n")
_CONTINUATION = re.compile(rb"(?<![ \t])[ \t]*+\\\r?\Z")


def find_unchanged_gaps(source: SourceFile, replaced: TextRange, replacement: Replacement) -> dict[int, TextRange]:
    """Return, by index into `replacement.texts`, the old code with the same tokens and a comment or a line break."""
    slots = replacement.slots
    gaps: dict[int, TextRange] = {}
    for index, (text, (start, end)) in enumerate(zip(replacement.texts, replacement.list_gaps(replaced), strict=True)):
        old_code = source.masked_code[start:end]
        has_same_tokens = old_code.translate(None, LAYOUT_BYTES) == text.translate(None, LAYOUT_BYTES)
        if not (has_same_tokens and text):
            continue
        gap = TextRange(start, end)
        has_layout = b"\n" in old_code or old_code != source.content[start:end]
        is_in_brackets = any(slot.is_in_brackets for slot in slots[max(0, index - 1) : index + 1])
        is_comparable = b'"' not in old_code and b"\n" not in text and gap not in gaps.values()
        if has_layout and is_in_brackets and is_comparable:
            gaps[index] = gap
    return gaps


def copy_line_breaks(source: SourceFile, replaced: TextRange, replacement: Replacement, separator: bytes) -> None:
    """Break the lines of a one-line `replacement` at the arguments before which the replaced code has a line break."""
    texts, slots = replacement
    if source.lf_content.find(b"\n", *replaced) < 0 or any(b"\n" in text for text in texts):
        return
    if _copy_argument_layout(source, replaced, replacement, separator) or not slots:
        return
    old_slots = sorted({TextRange(slot.start, slot.end) for slot in slots})
    gap_starts = [replaced.start, *(slot.end for slot in old_slots)]
    for index, old_slot in enumerate(old_slots):
        if slots[index].is_in_brackets and source.lf_content.find(b"\n", gap_starts[index], old_slot.start) >= 0:
            gap = TextRange(gap_starts[index], old_slot.start)
            hanging_text = _break_after_bracket(source, gap, texts[index])
            texts[index] = hanging_text or _break_after_separator(source, gap, texts[index], separator)
    has_hanging_indent = any(map(_HANGING_INDENT.search, texts))
    if has_hanging_indent:
        texts[-1] = _break_before_bracket(source, TextRange(gap_starts[-1], replaced.end), replacement)


def _copy_argument_layout(source: SourceFile, replaced: TextRange, replacement: Replacement, separator: bytes) -> bool:
    """Copy each line break if `replacement` only exchanges literal arguments, and return whether that is the case."""
    texts, slots = replacement
    gaps = replacement.list_gaps(replaced)
    reorders_slots = any(start > end for start, end in gaps)
    if reorders_slots or not all(slot.is_in_brackets for slot in slots):
        return False
    delimiter = _COMMA_DELIMITER if separator.strip() else _SPACE_DELIMITER
    new_texts = []
    for text, (start, end) in zip(texts, gaps, strict=True):
        old_delimiters = _find_delimiters(delimiter, source.masked_code, start, end)
        new_delimiters = _find_delimiters(delimiter, text, 0, len(text))
        old_tokens = [delimiter[0].translate(None, LAYOUT_BYTES) for delimiter in old_delimiters]
        if old_tokens != [delimiter[0].translate(None, LAYOUT_BYTES) for delimiter in new_delimiters]:
            return False
        edits = map(partial(_copy_line_break, source), old_delimiters, new_delimiters)
        new_texts.append(apply_edits(text, filter(None, edits)))
    texts[:] = new_texts
    return True


def _find_delimiters(delimiter: re.Pattern[bytes], code: bytes, start: int, end: int) -> list[re.Match[bytes]]:
    return [match for match in delimiter.finditer(code, start, end) if not match["string"]]


def _copy_line_break(source: SourceFile, old_delimiter: re.Match[bytes], delimiter: re.Match[bytes]) -> TextEdit | None:
    """Return the edit that gives `delimiter` the line break of `old_delimiter`, or None if that has none."""
    token = delimiter[0].strip()
    line_break = _find_line_break(source, *old_delimiter.span())
    if not line_break:
        return None
    return TextEdit(*delimiter.span(), line_break + token if token in (b")", b"]", b"}") else token + line_break)


def reindent(language: Language, old_indentation: bytes, new_indentation: bytes, text: bytes) -> bytes:
    """Return the code `text` with `new_indentation` for `old_indentation` after each line break outside strings."""
    fragment = SourceFile("", text, language=language)

    def replace_indentation(line_start: re.Match[bytes]) -> bytes:
        is_in_string = fragment.get_lexical_context(line_start.start()) is LexicalContext.STRINGS
        return line_start[0] if is_in_string else b"\n" + new_indentation

    return re.sub(rb"\n%s(?![\r\n])" % old_indentation, replace_indentation, text)


def _find_line_break(source: SourceFile, start: int, end: int) -> bytes:
    """Return the last line break from `start` to `end`, with its backslash and the next indentation, or b""."""
    newline_offset = source.lf_content.rfind(b"\n", start, end)
    if newline_offset < 0:
        return b""
    continuation = _CONTINUATION.search(source.masked_code[start:newline_offset])
    indentation = _LINE_BREAK.match(source.lf_content, newline_offset)
    assert indentation
    backslash = continuation[0].removesuffix(b"\r") if continuation else b""
    return backslash + source.newline + indentation[0][1:]


def _break_after_bracket(source: SourceFile, gap: TextRange, text: bytes) -> bytes | None:
    brackets = _OPENING_BRACKET.finditer(source.masked_code, *gap)
    line_break = next(filter(None, (_find_line_break(source, *bracket.span()) for bracket in brackets)), None)
    if not line_break:
        return None
    # A bracket after a quote may be in a string.
    head = re.match(rb"[^\"'#]*[(\[{](?![)\]}])", text)
    return head[0] + line_break + text[head.end() :].lstrip() if head else None


def _break_after_separator(source: SourceFile, gap: TextRange, text: bytes, separator: bytes) -> bytes:
    line_break = _find_line_break(source, *gap)
    head = re.match(rb"[^\"'#]*," if separator.strip() else rb"(?= )", text)
    return head[0] + line_break + text[head.end() :].lstrip() if line_break and head else text


def _break_before_bracket(source: SourceFile, gap: TextRange, replacement: Replacement) -> bytes:
    texts = replacement.texts
    closing = re.search(rb"(,?)(?<![\s\\])[\s\\]++[)\]}];?\Z", source.masked_code[gap.start : gap.end])
    tail = re.search(rb"[)\]}];?\Z", texts[-1])
    if not (closing and tail):
        return texts[-1]
    head = texts[-1][: tail.start()]
    # Elsewhere a trailing comma would make a tuple, or be invalid.
    is_call = texts[0].count(b"(") == 1 and re.search(rb"\w\(", texts[0]) and b")" not in b"".join(texts[:-1])
    ends_with_argument = texts[-2].rstrip(LAYOUT_BYTES).endswith((b"(", b",", b"=")) and b" for " not in head
    comma = closing[1] if is_call and ends_with_argument and not head.endswith(b",") else b""
    return head + comma + _find_line_break(source, gap.start + closing.start(), gap.end) + tail[0]
