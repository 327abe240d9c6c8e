"""Matches a template against terms, and binds its metavariables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from types import MappingProxyType
from typing import NamedTuple

from codemods.refactorings.patterns.template import Metavariable, Template
from codemods.refactorings.patterns.terms import Code, Term, TermRole

Captures = Mapping[str, tuple[Term, ...]]
"""The terms of each metavariable: one, or for `$$$` any number."""
CapturePredicate = Callable[[str, Sequence[Term]], bool]
_MAX_CACHED_TEMPLATES = 1024


class Expression(NamedTuple):
    """A term of a file or of a template."""

    code: Code
    term: Term

    def needs_parentheses(self, slot_code: Code, slot: Term) -> bool:
        """Return whether it needs parentheses in the position of `slot`, which is a term of `slot_code`."""
        return self.code.needs_parentheses(self.term, slot_code, slot)


class PatternMatch(NamedTuple):
    terms: Sequence[Term]
    """The one expression, or the consecutive statements."""
    captures: Captures
    is_whole_capture: bool = False
    """Whether it is a whole capture of an enclosing match, whose replacement then supplies its parentheses."""
    nested_results: Mapping[tuple[int, int], Expression] = MappingProxyType({})
    """By range, the outermost expression of the replacement of each capture that is a match itself."""

    @property
    def start(self) -> int:
        """The offset of the matched code."""
        return self.terms[0].start

    @property
    def end(self) -> int:
        """The offset after the matched code."""
        return self.terms[-1].end

    def contains(self, term: Term) -> bool:
        """Return whether `term` is in the matched code."""
        return self.start <= term.start and term.end <= self.end

    def get_result(self, code: Code, capture: Term) -> Expression:
        """Return the outermost expression of `capture`, a term of `code`, after nested matches are replaced."""
        return self.nested_results.get((capture.start, capture.end)) or Expression(code, capture)

    def is_captured(self, term: Term) -> bool:
        """Return whether `term` is in a capture."""
        return any(
            terms and terms[0].start <= term.start and term.end <= terms[-1].end for terms in self.captures.values()
        )


class _PatternTerm(NamedTuple):
    """A term of a template, with the facts that are the same for every candidate."""

    term: Term
    variable: Metavariable | None
    is_variadic: bool
    is_literal_name: bool
    keyword_children: "Sequence[_PatternTerm]"
    ordered_children: "_PatternSequence"


class _PatternSequence(NamedTuple):
    items: Sequence[_PatternTerm]
    min_term_counts: Sequence[int]
    """By index, how many terms the items from that index on require."""
    last_variadic_index: int
    """-1 if no item is variadic."""

    def list_end_indexes(self, item_index: int, start_index: int, term_count: int) -> Sequence[int]:
        """Return where the terms of the variadic item at `item_index`, which start at `start_index`, may end."""
        last_end = term_count - self.min_term_counts[item_index]
        return range(start_index, last_end + 1) if item_index < self.last_variadic_index else [last_end]


@lru_cache(maxsize=_MAX_CACHED_TEMPLATES)
def _compile_template(template: Template) -> _PatternSequence:
    def compile_term(term: Term) -> _PatternTerm:
        variable = template.find_metavariable(term)
        children = () if variable else template.list_children(term)
        return _PatternTerm(
            term,
            variable,
            template.is_variadic(term),
            template.is_literal_name(term),
            [compile_term(child) for child in children if child.role is TermRole.KEYWORD_ARGUMENT],
            compile_sequence([child for child in children if child.role is not TermRole.KEYWORD_ARGUMENT]),
        )

    def compile_sequence(terms: Sequence[Term]) -> _PatternSequence:
        items = list(map(compile_term, terms))
        is_variadic = [item.is_variadic for item in items]
        min_term_counts = [is_variadic[index:].count(False) for index in range(len(items) + 1)]
        variadic_indexes = (index for index, item in enumerate(items) if item.is_variadic)
        return _PatternSequence(items, min_term_counts, max(variadic_indexes, default=-1))

    return compile_sequence(template.roots)


class Matcher:
    """Each method returns the captures of every way to match, with the shortest `$$$` captures first."""

    def __init__(self, template: Template, code: Code, accepts: CapturePredicate = lambda name, terms: True) -> None:
        self._template = template
        self._roots = _compile_template(template)
        self._code = code
        self._accepts = accepts
        names = [variable.name for variable in template.metavariables if variable.is_capturing]
        self._has_repeated_names = len(set(names)) < len(names)

    def match_at(self, term: Term) -> PatternMatch | None:
        """Return the match that starts with `term`."""
        if term.role in (TermRole.LIST, TermRole.KEYWORD_ARGUMENT):
            return None
        if (term.role is TermRole.STATEMENT) != self._template.is_statement:
            return None
        if len(self._roots.items) != 1:
            return self._match_statements(term)
        captures = next(iter(self._match_term(self._roots.items[0], term, {})), None)
        return None if captures is None else PatternMatch([term], captures)

    def _match_statements(self, first_statement: Term) -> PatternMatch | None:
        """Return the shortest run of statements that matches. A final `$$$` takes the rest of the block."""
        roots = self._roots.items
        if not self._can_match(roots[0], first_statement):
            return None
        statements = chain([first_statement], self._code.iter_following_statements(first_statement))
        if roots[-1].is_variadic or self._roots.last_variadic_index < 0:
            return self._match_run(list(islice(statements, None if roots[-1].is_variadic else len(roots))))
        run = []
        for statement in statements:
            run.append(statement)
            if self._can_match(roots[-1], statement) and (match := self._match_run(run)):
                return match
        return None

    def _match_run(self, statements: Sequence[Term]) -> PatternMatch | None:
        captures = next(iter(self._match_sequence(self._roots, statements, {})), None)
        return None if captures is None else PatternMatch(statements, captures)

    def _can_match(self, pattern: _PatternTerm, term: Term) -> bool:
        return pattern.is_variadic or next(iter(self._match_term(pattern, term, {})), None) is not None

    def _match_term(self, pattern: _PatternTerm, term: Term, captures: Captures) -> Iterable[Captures]:
        if pattern.variable:
            return self._match_metavariable(pattern.variable, term, captures)
        if pattern.is_literal_name:
            is_same_name = self._code.is_same_name(term, self._template.code, pattern.term)
            if is_same_name is not None:
                return [captures] if is_same_name else ()
        if pattern.term.label != term.label:
            return ()
        children = self._code.list_children(term)
        if pattern.keyword_children:
            return self._match_keywords(pattern, 0, children, captures)
        return self._match_sequence(pattern.ordered_children, children, captures)

    def _match_metavariable(self, variable: Metavariable, term: Term, captures: Captures) -> Iterable[Captures]:
        if term.role is not TermRole.KEYWORD_ARGUMENT:
            return self._bind_variable(variable, (term,), captures)
        if not self._code.may_be_positional(term):
            return ()
        # Even `$_` records it, since the replacement may not drop an argument of unknown meaning.
        return self._bind_variable(variable, (term,), captures if variable.is_capturing else {**captures, "_": (term,)})

    def _match_keywords(
        self, parent: _PatternTerm, keyword_index: int, terms: Sequence[Term], captures: Captures
    ) -> Iterator[Captures]:
        """Pair the keyword arguments of `parent` from `keyword_index` on by label, then match its other children."""
        if keyword_index == len(parent.keyword_children):
            yield from self._match_sequence(parent.ordered_children, terms, captures)
            return
        pattern = parent.keyword_children[keyword_index]
        for keyword in terms:
            if keyword.label == pattern.term.label:
                other_terms = [term for term in terms if term is not keyword]
                for keyword_captures in self._match_term(pattern, keyword, captures):
                    yield from self._match_keywords(parent, keyword_index + 1, other_terms, keyword_captures)

    def _match_sequence(
        self, patterns: _PatternSequence, terms: Sequence[Term], captures: Captures
    ) -> Iterable[Captures]:
        items = patterns.items
        if len(terms) < patterns.min_term_counts[0] or (len(terms) > len(items) and patterns.last_variadic_index < 0):
            return ()
        if not items:
            return [captures]
        if terms and terms[-1].role is TermRole.KEYWORD_ARGUMENT:
            first_variadic_index = next((index for index, item in enumerate(items) if item.is_variadic), len(items))
            terms = self._code.align_arguments(terms, first_variadic_index)
        # Without this, each further `$$$` would multiply the time by the number of terms.
        failed_positions: set[tuple[int, int]] = set()

        def match_from(item_index: int, index: int, bound: Captures) -> Iterator[Captures]:
            item = items[item_index]
            end_indexes = patterns.list_end_indexes(item_index, index, len(terms)) if item.is_variadic else [index + 1]
            for end in end_indexes:
                if (item_index + 1, end) in failed_positions:
                    continue
                for extended in self._match_item(item, terms[index:end], bound):
                    if item_index + 1 == len(items):
                        yield extended
                    else:
                        yield from match_from(item_index + 1, end, extended)
            if not self._has_repeated_names:
                failed_positions.add((item_index, index))

        return match_from(0, 0, captures)

    def _match_item(self, pattern: _PatternTerm, terms: Sequence[Term], captures: Captures) -> Iterable[Captures]:
        if pattern.variable and pattern.is_variadic:
            return self._bind_variable(pattern.variable, tuple(terms), captures)
        return self._match_term(pattern, terms[0], captures)

    def _bind_variable(self, variable: Metavariable, terms: tuple[Term, ...], captures: Captures) -> Iterable[Captures]:
        if not variable.is_capturing:
            return [captures]
        if variable.name in captures:
            return [captures] if self._are_equal(captures[variable.name], terms) else ()
        return [{**captures, variable.name: terms}] if self._accepts(variable.name, terms) else ()

    def _are_equal(self, terms: Sequence[Term], other_terms: Sequence[Term]) -> bool:
        pending = [(terms, other_terms)]
        while pending:
            left, right = pending.pop()
            if [term.label for term in left] != [term.label for term in right]:
                return False
            pending += zip(map(self._code.list_children, left), map(self._code.list_children, right), strict=True)
        return True
