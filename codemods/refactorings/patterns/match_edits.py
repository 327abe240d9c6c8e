"""The edits of one match. Captures are copied ranges, so nested matches and other rules apply in them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from codemods.base.copying_edits import EditPart, TransformedCopy, create_copying_edit, infer_copied_words
from codemods.base.edits import TextEdit
from codemods.base.text import TextRange
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.patterns.comments import (
    STARTS_WITH_LINE_BREAK,
    CommentPositions,
    assign_comments,
    build_comment_insertion,
    is_line_comment,
    iter_comments,
)
from codemods.refactorings.patterns.layout import copy_line_breaks, find_unchanged_gaps, reindent
from codemods.refactorings.patterns.matcher import PatternMatch
from codemods.refactorings.patterns.replacement import LAYOUT_BYTES, Replacement, Slot, build_pieces, create_replacement
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import Code, StatementFit
from codemods.syntax.source_file import SourceFile

# Two bytes that continue one token or start a comment. A word after a string is a literal's suffix.
_JOINED_TOKENS = re.compile(rb'\+\+|--|&&|/[*/]|::|[\w"]\w|[*&]=')


class MatchEdits(NamedTuple):
    edits: tuple[TextEdit, ...]
    """The insertion of comments, if there is one, and then the replacement."""
    slots: Sequence[Slot]


def build_match_edits(template: Template, match: PatternMatch, code: Code, fit: StatementFit) -> MatchEdits | Conflict:
    """Return the edits that replace `match` with `template`, or the conflict that prevents them."""
    source = code.source
    # Finding the statement takes time proportional to the depth of the match.
    line_break = _get_line_break(match, code, fit) if b"\n" in template.text else source.newline
    if _comments_out_code(template, source, fit, line_break):
        return create_conflict(PatternConflict.COMMENT_WITHOUT_POSITION)
    pieces = code.adapt_replacement(build_pieces(template, match, code, line_break), template, match)
    if isinstance(pieces, Conflict):
        return pieces
    replacement = create_replacement([fit.prefix, *pieces, fit.suffix], match, source.language)
    replaced = TextRange(fit.start, fit.end)
    unchanged_gaps = find_unchanged_gaps(source, replaced, replacement)
    copy_line_breaks(source, replaced, replacement, code.separator)
    comments = assign_comments(source, replaced, replacement, unchanged_gaps.values())
    parts: list[EditPart] = []
    insertions = []
    if replacement.texts == [b""]:
        replaced, parts = _build_deletion(
            source, _strip_range(source, replaced), comments.detached_comments, _get_line_break(match, code, fit)
        )
    else:
        _separate_tokens(source, replaced, replacement)
        if any(is_line_comment(source, comment) for comment in comments.detached_comments):
            statement_start = min(fit.start, code.find_statement_start(match.terms[0]))
            insertion = build_comment_insertion(source, statement_start, comments.detached_comments)
            if insertion is None:
                return create_conflict(PatternConflict.COMMENT_WITHOUT_POSITION)
            insertions.append(insertion)
        else:
            parts += _join_comments(comments.detached_comments, b" ")
        parts += _PartBuilder(source, replaced, replacement).build_parts(unchanged_gaps, comments)
    parts += _iter_discarded_captures(match, replacement)
    return MatchEdits((*insertions, _create_edit(source, replaced, parts)), replacement.slots)


def convert_to_copying_edit(source: SourceFile, edit: TextEdit) -> TextEdit:
    """Return `edit`, in whose retained words other rules apply. If it is a deletion, it discards their edits."""
    start, end, replacement = edit
    if start == end:
        return edit
    return _create_edit(source, TextRange(start, end), [replacement or TransformedCopy(start, end, _discard_text)])


def _get_line_break(match: PatternMatch, code: Code, fit: StatementFit) -> bytes:
    return fit.line_break or code.get_line_break(match.terms[0])


def _create_edit(source: SourceFile, replaced: TextRange, parts: list[EditPart]) -> TextEdit:
    # The empty range makes it a `CopyingEdit` in any case. A plain edit would not exclude an insertion inside it.
    edit = create_copying_edit(source.content, *replaced, [(replaced.start, replaced.start), *parts])
    return infer_copied_words(source.content, edit)


def _comments_out_code(template: Template, source: SourceFile, fit: StatementFit, line_break: bytes) -> bool:
    """Return whether a line comment of `template` would extend over the code after it."""
    template_source = template.code.source
    if not template_source.non_code_ranges:
        return False
    comments = iter_comments(template_source, 0, len(template.text))
    ends = [comment.end for comment in comments if is_line_comment(template_source, comment)]
    if not ends:
        return False
    is_followed_by_code = bool(fit.suffix) or not STARTS_WITH_LINE_BREAK.match(source.masked_code, fit.end)
    if ends[-1] == len(template.text) and is_followed_by_code:
        return True
    return ends[0] < len(template.text) and not line_break.startswith(source.newline)


def _strip_range(source: SourceFile, text_range: TextRange) -> TextRange:
    text = source.content[text_range.start : text_range.end]
    return TextRange(text_range.end - len(text.lstrip()), text_range.start + len(text.rstrip()))


def _build_deletion(
    source: SourceFile, statement: TextRange, comments: list[TextRange], line_break: bytes
) -> tuple[TextRange, list[EditPart]]:
    """Return the range of `statement`, with its lines if nothing else is on them, and the comments that remain."""
    line_start, line_end = source.get_line_range(statement.start)[0], source.get_line_range(statement.end)[1]
    before, after = source.content[line_start : statement.start], source.content[statement.end : line_end]
    parts = _join_comments(comments, line_break)
    if after.strip(LAYOUT_BYTES):
        return TextRange(statement.start, line_end - len(after.lstrip())), parts
    if comments:
        return statement, parts[:-1]
    if before.strip():
        return TextRange(line_start + len(before.rstrip()), statement.end), []
    # Without its last line ending, a macro would continue on the next line.
    ends_macro = source.content.endswith((b"\\\n", b"\\\r\n"), 0, line_start) and not after.strip()
    return TextRange(line_start, statement.end if ends_macro else min(line_end + 1, len(source.content))), []


def _join_comments(comments: list[TextRange], terminator: bytes) -> list[EditPart]:
    return [part for comment in comments for part in (comment, terminator)]


def _separate_tokens(source: SourceFile, replaced: TextRange, replacement: Replacement) -> None:
    """Add a space where the text of `replacement` and the code beside it would form one token, such as `--`."""
    for index, (end, start) in enumerate(replacement.list_gaps(replaced)):
        before, after = source.content[end - 1 : end], source.content[start : start + 1]
        text = replacement.texts[index]
        if _JOINED_TOKENS.fullmatch(before + (text + after)[:1]) and (text or end != start):
            text = b" " + text
        if text and _JOINED_TOKENS.fullmatch(text[-1:] + after):
            text += b" "
        replacement.texts[index] = text


def _iter_discarded_captures(match: PatternMatch, replacement: Replacement) -> Iterator[EditPart]:
    """Yield an empty copy of each capture that the replacement omits, so that an edit in it is no conflict."""
    copied_starts = {slot.start for slot in replacement.slots}
    for terms in match.captures.values():
        if terms and terms[0].start not in copied_starts:
            yield TransformedCopy(terms[0].start, terms[-1].end, _discard_text)


def _discard_text(_text: bytes) -> bytes:
    return b""


class _PartBuilder:
    """Writes the parts of a replacement from left to right, and tracks the indentation of the current line."""

    def __init__(self, source: SourceFile, replaced: TextRange, replacement: Replacement) -> None:
        self._source = source
        self._start = replaced.start
        self._replacement = replacement
        self._indentation: bytes | None = None
        """None until a part has a line break."""
        self._parts: list[EditPart] = []

    def build_parts(self, unchanged_gaps: dict[int, TextRange], comments: CommentPositions) -> list[EditPart]:
        """Return the texts and the slots, with the comments beside them."""
        slots = self._replacement.slots
        for index, text in enumerate(self._replacement.texts):
            remaining_text = self._append_comments(comments.trailing_comments.get(index - 1, []), text)
            self._append_part(unchanged_gaps.get(index, remaining_text))
            if index < len(slots):
                self._append_slot(slots[index], comments.leading_starts.get(index, slots[index].start))
        return self._parts

    def _append_part(self, part: EditPart) -> None:
        self._parts.append(part)
        text = part if isinstance(part, bytes) else self._source.content[part[0] : part[1]]
        if isinstance(part, TransformedCopy):
            text = part.transform(text)
        _, newline, last_line = text.rpartition(b"\n")
        if newline:
            self._indentation = last_line[: len(last_line) - len(last_line.lstrip(b" \t"))]

    def _append_slot(self, slot: Slot, start: int) -> None:
        """Append the copy of `slot`, whose leading comments begin at `start`."""
        source = self._source
        # The later items of a list are continuation lines, whose indentation does not depend on the first item.
        is_block = slot.is_statement or (not slot.is_list and source.content.find(b"\n", start, slot.end) >= 0)
        if is_block:
            old_indentation = source.get_indentation(start)
            new_indentation = source.get_indentation(self._start) if self._indentation is None else self._indentation
            if old_indentation != new_indentation:
                transform = partial(reindent, source.language, old_indentation, new_indentation)
                self._append_part(TransformedCopy(start, slot.end, transform))
                return
        self._append_part((start, slot.end))

    def _append_comments(self, comments: list[TextRange], text: bytes) -> bytes:
        """Append the trailing `comments` of a slot, and return the rest of the `text` that follows it."""
        source = self._source
        for comment in comments:
            line_prefix = source.content[source.get_line_range(comment.start)[0] : comment.start]
            padding = line_prefix[len(line_prefix.rstrip()) :] or b" "
            if is_line_comment(source, comment):
                if text.startswith(b","):
                    padding, text = b"," + padding, text[1:]
                if not re.match(rb"[ \t]*+[\r\n]", text):
                    text = source.newline + self._get_next_indentation(comment) + text.lstrip()
            self._parts += padding, comment
        return text

    def _get_next_indentation(self, comment: TextRange) -> bytes:
        next_line_start = self._source.get_line_range(comment.end)[1] + 1
        return self._source.get_indentation(self._source.get_line_range(next_line_start)[1])
