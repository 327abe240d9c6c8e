"""Keeps the source order of the keyword arguments that a pattern names and the arguments that `$$$` captures."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from codemods.refactorings.patterns.matcher import PatternMatch
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import Code, Term, TermRole

# The `#` of a preprocessor directive, whose condition may have `=`, ends the search.
_KEYWORD_ARGUMENT = re.compile(rb"[^#=]*+=")
_MAX_CACHED_PLACEHOLDERS = 1024


class ArgumentRun(NamedTuple):
    """Captured arguments that are adjacent in the file."""

    start: int
    end: int
    template_offset: int
    """The start of the placeholder, the start of a keyword argument before it, or the end of one after it."""


def split_capture(
    template: Template, placeholder: Term, terms: Sequence[Term], match: PatternMatch, code: Code
) -> list[ArgumentRun]:
    """Return the runs of `terms`, the capture of the `$$$` `placeholder`, with their offsets in `template`."""
    ranges = list(_iter_run_ranges(terms, code))
    keywords = _list_adjacent_keywords(template, placeholder.start)
    if not keywords:
        return [ArgumentRun(start, end, placeholder.start) for start, end in ranges]
    named_arguments = [
        sibling
        for sibling in _list_siblings(terms[0], match, code)
        if _is_named_keyword(sibling, code) and sibling not in terms
    ]
    source_offsets = [
        (keyword, argument.start)
        for keyword in keywords
        for argument in named_arguments
        if _is_replacement_of(template, keyword, argument, match, code)
    ]
    return [ArgumentRun(start, end, _select_offset(placeholder, start, source_offsets)) for start, end in ranges]


def _iter_run_ranges(terms: Sequence[Term], code: Code) -> Iterator[tuple[int, int]]:
    """Yield the ranges of `terms` between the keyword arguments that the pattern names, and that are not captured."""
    start = terms[0].start
    for previous, term in pairwise(terms):
        if _KEYWORD_ARGUMENT.match(code.source.masked_code, previous.end, term.start):
            yield start, previous.end
            start = term.start
    yield start, terms[-1].end


def _select_offset(placeholder: Term, run_start: int, source_offsets: Sequence[tuple[Term, int]]) -> int:
    """Return the template offset of the run at `run_start`. `source_offsets` has each keyword's offset in the file."""
    earlier_keyword_ends = [keyword.end for keyword, offset in source_offsets if offset < run_start]
    if earlier_keyword_ends and earlier_keyword_ends[-1] > placeholder.start:
        return earlier_keyword_ends[-1]
    later_keyword_starts = [keyword.start for keyword, offset in source_offsets if offset > run_start]
    return min([placeholder.start, *later_keyword_starts])


@lru_cache(maxsize=_MAX_CACHED_PLACEHOLDERS)
def _list_adjacent_keywords(template: Template, placeholder_start: int) -> Sequence[Term]:
    """Return the consecutive keyword arguments directly before and after the placeholder, in order."""

    def take_keywords(terms: Iterable[Term]) -> list[Term]:
        return list(takewhile(lambda term: _is_named_keyword(term, template.code), terms))

    item_lists = (template.list_children(term) for term in template.iter_terms() if term.role is TermRole.LIST)
    for items in item_lists:
        for index, item in enumerate(items):
            if item.start == placeholder_start and template.is_variadic(item):
                return [*reversed(take_keywords(reversed(items[:index]))), *take_keywords(items[index + 1 :])]
    return ()


def _is_named_keyword(term: Term, code: Code) -> bool:
    """Return whether `term` is `name=value`, and not an unpacked argument or a marker of parameters."""
    return term.role is TermRole.KEYWORD_ARGUMENT and len(code.list_children(term)) == 2


def _list_siblings(item: Term, match: PatternMatch, code: Code) -> Sequence[Term]:
    """Return the items of the list in `match` that has `item`."""
    siblings = match.terms
    while item not in siblings:
        parent = next((term for term in siblings if term.start <= item.start and item.end <= term.end), None)
        if parent is None:
            return ()
        siblings = code.list_children(parent)
    return siblings


def _is_replacement_of(template: Template, keyword: Term, argument: Term, match: PatternMatch, code: Code) -> bool:
    """Return whether `keyword` of `template` has the name of the matched `argument`, its value, or a capture in it."""
    (new_name, new_value), (old_name, old_value) = template.list_children(keyword), code.list_children(argument)
    has_same_value = (
        template.text[new_value.start : new_value.end] == code.source.content[old_value.start : old_value.end]
    )
    if new_name.label == old_name.label or has_same_value:
        return True
    captures = (
        match.captures[variable.name]
        for variable in template.metavariables
        if keyword.start <= variable.start < keyword.end
    )
    return any(terms and argument.start <= terms[0].start < argument.end for terms in captures)
