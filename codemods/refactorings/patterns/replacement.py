"""The text that replaces a match, as literal text between references to captured code."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from codemods.base.enums import Language, LexicalContext
from codemods.base.text import TextRange
from codemods.refactorings.patterns.keyword_order import split_capture
from codemods.refactorings.patterns.matcher import Expression, PatternMatch
from codemods.refactorings.patterns.template import Metavariable, Template
from codemods.refactorings.patterns.terms import Code, Term, TermRole
from codemods.syntax.source_file import SourceFile

Piece = bytes | TextRange
"""New text, or a range of the file."""
LAYOUT_BYTES = b" \t\r\n\\"
"""White space, with the backslash of a line continuation."""
_MAX_CACHED_RESULTS = 1024


class Slot(NamedTuple):
    """A range of the file that the replacement copies."""

    start: int
    end: int
    is_in_brackets: bool
    """Whether brackets of the replacement enclose it, so that a line may end beside it."""
    is_statement: bool
    is_list: bool


class Replacement(NamedTuple):
    texts: list[bytes]
    """The text before each slot, and the text after the last one."""
    slots: list[Slot]

    def list_gaps(self, replaced: TextRange) -> list[tuple[int, int]]:
        """Return, for each of `texts`, the end of the code before it and the start of the code after it."""
        starts = [replaced.start, *(slot.end for slot in self.slots)]
        ends = [*(slot.start for slot in self.slots), replaced.end]
        return list(zip(starts, ends, strict=True))


def build_pieces(template: Template, match: PatternMatch, code: Code, line_break: bytes) -> list[Piece]:
    """Return `template` with the captures of `match`, and with parentheses where precedence needs them."""
    pieces: list[Piece] = []
    text, offset = b"", 0
    follows_empty_capture = False

    def extend_text(end: int) -> bytes:
        template_text = _convert_line_breaks(template, offset, end, line_break, code.source.newline)
        if follows_empty_capture:
            return _join_around_empty_capture(text, template_text, code.separator.strip(), is_at_start=not pieces)
        return text + template_text

    substitutions = [*_iter_substitutions(template, match, code), *_iter_tuple_commas(template, match)]
    for term, substitute in sorted(substitutions, key=lambda item: (item[0].start, item[0].end)):
        text = extend_text(term.start)
        if substitute:
            pieces += text, *substitute
            text = b""
        offset, follows_empty_capture = term.end, not substitute
    pieces.append(extend_text(len(template.text)))
    if template.is_expression and _needs_outer_parentheses(template, match, code):
        return [b"(", *pieces, b")"]
    return pieces


def find_result(template: Template, match: PatternMatch, code: Code) -> Expression:
    """Return the outermost expression of the text that the expression `template` gives for `match`."""
    root = template.roots[0]
    variable = template.find_metavariable(root) if root.start == 0 else None
    captured_terms = match.captures[variable.name] if variable else ()
    return match.get_result(code, captured_terms[0]) if captured_terms else Expression(template.code, root)


def find_replaced_range(template: Template, match: PatternMatch, code: Code) -> TextRange:
    """Return the range of the expression `match`, with the parentheses that it needs and `template` does not."""
    term = match.terms[0]
    slot = None if match.is_whole_capture else code.include_parentheses(term)
    if slot and code.needs_parentheses(term, code, slot):
        is_redundant = not find_result(template, match, code).needs_parentheses(code, slot)
        if is_redundant:
            return TextRange(slot.start, slot.end)
    return TextRange(match.start, match.end)


def create_replacement(pieces: Sequence[Piece], match: PatternMatch, language: Language) -> Replacement:
    """Return `pieces` as alternating texts and slots."""
    texts = [b""]
    ranges = []
    for piece in pieces:
        if isinstance(piece, bytes):
            texts[-1] += piece
        else:
            ranges.append(piece)
            texts.append(b"")
    captures_by_start = {terms[0].start: terms for terms in match.captures.values() if terms}
    slots = []
    for (start, end), is_in_brackets in zip(ranges, _list_bracket_states(tuple(texts), language), strict=True):
        terms = captures_by_start.get(start, ())
        is_statement = bool(terms) and terms[0].role is TermRole.STATEMENT
        slots.append(Slot(start, end, is_in_brackets, is_statement, is_list=len(terms) != 1))
    return Replacement(texts, slots)


@lru_cache(maxsize=_MAX_CACHED_RESULTS)
def _list_bracket_states(texts: tuple[bytes, ...], language: Language) -> Sequence[bool]:
    """Return, for each slot between `texts`, whether their brackets enclose it."""
    masked_text = SourceFile("", b"_".join(texts), language=language).masked_code
    states = []
    offset = 0
    for text in texts[:-1]:
        offset += len(text) + 1
        states.append(count_open_brackets(masked_text[:offset]) > 0)
    return states


def count_open_brackets(code: bytes) -> int:
    """Return the number of opening brackets in `code` minus that of closing ones."""
    return sum(map(code.count, b"([{")) - sum(map(code.count, b")]}"))


def _convert_line_breaks(template: Template, start: int, end: int, line_break: bytes, newline: bytes) -> bytes:
    """Return the text of `template` from `start` to `end`, with `line_break` for each line ending outside strings."""
    text = template.text[start:end]
    if b"\n" not in text:
        return text

    def select_line_break(line_ending: re.Match[bytes]) -> bytes:
        if template.code.source.get_lexical_context(start + line_ending.start()) is LexicalContext.STRINGS:
            return newline
        precedes_blank_line = template.text.startswith((b"\n", b"\r"), start + line_ending.end())
        return line_break.rstrip(b" \t") if precedes_blank_line else line_break

    return re.sub(rb"\r?\n", select_line_break, text)


def _iter_substitutions(template: Template, match: PatternMatch, code: Code) -> Iterator[tuple[Term, Sequence[Piece]]]:
    """Yield each term of `template` whose text changes, with its new text."""
    for term, variable in _list_substituted_terms(template):
        if variable:
            terms = match.captures[variable.name]
            if variable.is_variadic and terms and terms[0].role is not TermRole.STATEMENT:
                yield from _iter_run_substitutions(template, term, terms, match, code)
            else:
                yield term, _substitute_capture(template, term, terms, match, code)
        elif spelling := code.spell_name(template.code, term, match.terms[0]):
            yield term, [spelling]


def _iter_run_substitutions(
    template: Template, placeholder: Term, terms: Sequence[Term], match: PatternMatch, code: Code
) -> Iterator[tuple[Term, Sequence[Piece]]]:
    """Yield the text of the `$$$` `placeholder`, and an insertion for each run of `terms` that keeps its position."""
    separator = code.separator + b" "
    placeholder_pieces: list[Piece] = []
    for start, end, offset in split_capture(template, placeholder, terms, match, code):
        run = TextRange(start, end)
        if offset == placeholder.start:
            placeholder_pieces += separator, run
        else:
            insertion_point = placeholder._replace(start=offset, end=offset)
            yield insertion_point, [run, separator] if offset < placeholder.start else [separator, run]
    yield placeholder, placeholder_pieces[1:]


@lru_cache(maxsize=_MAX_CACHED_RESULTS)
def _list_substituted_terms(template: Template) -> Sequence[tuple[Term, Metavariable | None]]:
    """Return the metavariables and the outermost literal names of `template`, in order."""
    terms = []
    previous_end = 0
    for term in template.iter_terms():
        variable = template.find_metavariable(term)
        if term.start >= previous_end and (variable or template.is_literal_name(term)):
            previous_end = term.end
            terms.append((term, variable))
    return terms


def _iter_tuple_commas(template: Template, match: PatternMatch) -> Iterator[tuple[Term, Sequence[Piece]]]:
    """Yield the insertion of a comma into each tuple that `$$$` captures leave with one item and no trailing comma."""

    def count_items(item: Term) -> int:
        variable = template.find_metavariable(item)
        return len(match.captures[variable.name]) if variable else 1

    if all(match.captures.values()):
        return
    for term in filter(template.code.is_tuple, template.iter_terms()):
        items = template.list_children(term)
        if sum(map(count_items, items)) == 1 and b"," not in template.text[items[-1].end : term.end]:
            item = next(filter(count_items, items))
            yield item._replace(start=item.end), [b","]


def _substitute_capture(
    template: Template, placeholder: Term, terms: Sequence[Term], match: PatternMatch, code: Code
) -> list[Piece]:
    if not terms:
        return []
    capture = TextRange(terms[0].start, terms[-1].end)
    if terms[0].role is TermRole.STATEMENT:
        return [capture]
    is_root = placeholder.start == 0 and placeholder.end == len(template.text)
    if not is_root and match.get_result(code, terms[0]).needs_parentheses(template.code, placeholder):
        return [b"(", capture, b")"]
    return [capture]


def _join_around_empty_capture(before: bytes, after: bytes, separator: bytes, *, is_at_start: bool) -> bytes:
    """Return `before` and `after` without one separator between them. An empty `separator` is white space."""
    stripped_after = after.lstrip(LAYOUT_BYTES)
    if separator and stripped_after.startswith(separator):
        return before + stripped_after.removeprefix(separator).lstrip(LAYOUT_BYTES)
    is_first_item = before.endswith(b"(") or (is_at_start and not before)
    if is_first_item:
        return before + stripped_after
    return before.rstrip(LAYOUT_BYTES).removesuffix(separator) + after


def _needs_outer_parentheses(template: Template, match: PatternMatch, code: Code) -> bool:
    return not match.is_whole_capture and find_result(template, match, code).needs_parentheses(code, match.terms[0])
