"""The matches of all patterns in one file, and their occurrences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from codemods.base.copying_edits import create_copying_edit, flatten_edits
from codemods.base.encoding import decode
from codemods.base.limits import MAX_NESTING
from codemods.changes.applicability import rule_applies_at
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.changes.conflicts import Conflict, ConflictExtent, create_conflict
from codemods.changes.occurrences import EditGroup, Occurrence, deduplicate_edits
from codemods.changes.skip_filter import SkipFilter
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.patterns.match_edits import MatchEdits, build_match_edits, convert_to_copying_edit
from codemods.refactorings.patterns.matcher import Expression, Matcher, PatternMatch
from codemods.refactorings.patterns.nesting import find_excessive_nesting
from codemods.refactorings.patterns.pattern import Pattern
from codemods.refactorings.patterns.replacement import Slot, find_replaced_range, find_result
from codemods.refactorings.patterns.template import Template
from codemods.refactorings.patterns.terms import Code, StatementFit, Term
from codemods.rules.model import Rule
from codemods.syntax.cpp.lexer import find_previous_token_end
from codemods.syntax.identifiers import IDENTIFIER_PATTERN
from codemods.syntax.source_file import SourceFile


class _AppliedMatch(NamedTuple):
    end: int
    slots: Sequence[Slot]
    pattern: Pattern
    match: PatternMatch


class FileRewriter:
    def __init__(self, code: Code, conflicts: Mapping[Rule, Conflict]) -> None:
        """`conflicts` has the rules of which every match is held."""
        self._conflicts = conflicts
        self._code = code
        self._source = code.source
        self._nested_matches: dict[tuple[int, int], tuple[Pattern, PatternMatch]] = {}
        """By range, each applied match that is a whole capture of another one, and that other one."""

    def find_occurrences(self, candidates: Sequence[tuple[Pattern, Iterable[Term]]]) -> list[Occurrence]:
        """Return the occurrences of the patterns among their candidate terms. The first pattern wins at a position."""
        matches_by_position: dict[tuple[int, int], tuple[Pattern, PatternMatch]] = {}
        for pattern, terms in candidates:
            for match in self._iter_matches(pattern, terms):
                position = match.start, -match.end
                previous = matches_by_position.get(position)
                if previous is None or (_is_inexact(*previous) and not _is_inexact(pattern, match)):
                    matches_by_position[position] = pattern, match
        outermost_first = (matches_by_position[position] for position in sorted(matches_by_position))
        occurrences = list(self._iter_occurrences(outermost_first))
        return self._add_import_edits(self._hold_excessive_nesting(self._rebuild_nested_edits(occurrences)))

    def _iter_matches(self, pattern: Pattern, terms: Iterable[Term]) -> Iterator[PatternMatch]:
        matcher = Matcher(pattern.old, self._code, partial(self._satisfies_constraints, pattern))
        for term in terms:
            match = matcher.match_at(term)
            if match and not (pattern.matches_own_result and self._is_in_new_form(pattern, term)):
                yield match
            elif self._code.is_unparsed(term) and self._has_required_words(pattern, term):
                yield PatternMatch([term], {})

    def _has_required_words(self, pattern: Pattern, term: Term) -> bool:
        required_words = {word for word, _ in pattern.old.list_required_words()}
        words = IDENTIFIER_PATTERN.findall(self._source.masked_code, term.start, term.end)
        return bool(required_words) and required_words.issubset(words)

    def _satisfies_constraints(self, pattern: Pattern, name: str, terms: Sequence[Term]) -> bool:
        if constraint := pattern.text_constraints.get(name):
            text = self._source.content[terms[0].start : terms[-1].end] if terms else b""
            if not constraint.fullmatch(decode(text)):
                return False
        type_name = dict(pattern.rule.types).get(name)
        return type_name is None or all(self._code.has_type(term, type_name) is not False for term in terms)

    def _is_in_new_form(self, pattern: Pattern, term: Term) -> bool:
        """Return whether `term` is a literal part of code that the replacement matches."""
        assert pattern.new
        matcher = Matcher(pattern.new, self._code, partial(self._satisfies_constraints, pattern))
        for first_term in self._iter_possible_starts(pattern.new, term):
            match = matcher.match_at(first_term)
            if match and match.contains(term) and not match.is_captured(term):
                return True
        return False

    def _iter_possible_starts(self, template: Template, term: Term) -> Iterator[Term]:
        """Yield each term at which a match of `template` that contains `term` may start."""
        offset = term.start
        for _ in template.roots:
            yield from self._code.iter_enclosing_terms(offset)
            # The last byte of code before the statement belongs to the previous one.
            statement_start = self._code.find_statement_start(next(self._code.iter_enclosing_terms(offset), term))
            offset = find_previous_token_end(self._source.masked_code, statement_start) - 1
            if offset < 0:
                return

    def _iter_occurrences(self, matches: Iterable[tuple[Pattern, PatternMatch]]) -> Iterator[Occurrence]:
        """Yield an occurrence for each match, unless an enclosing match replaces its text."""
        enclosing_matches: list[_AppliedMatch] = []
        for pattern, written_match in matches:
            match = self._code.unwrap_captures(written_match, pattern.new) if pattern.new else written_match
            while enclosing_matches and enclosing_matches[-1].end <= match.start:
                enclosing_matches.pop()
            if enclosing_matches and not _is_copied(match, enclosing_matches[-1].slots):
                continue
            rule = pattern.rule
            occurrence = Occurrence(match.start, match.end, rule, rule.old, rule.new)
            skip_reason = self._find_skip_reason(occurrence)
            if skip_reason or pattern.new is None:
                yield _remove_edits(self._source, occurrence._replace(skip_reason=skip_reason))
                continue
            result = (
                self._conflicts.get(rule) or self._find_conflict(pattern, match) or self._build_edits(pattern, match)
            )
            if isinstance(result, Conflict):
                yield _hold_occurrence(self._source, occurrence, result)
            elif any(edit.replacement != self._source.content[edit.start : edit.end] for edit in result.edits):
                if enclosing_matches:
                    self._record_nesting(enclosing_matches[-1], pattern, match)
                enclosing_matches.append(_AppliedMatch(result.edits[-1].end, result.slots, pattern, match))
                yield occurrence._replace(edits=result.edits)

    def _record_nesting(self, outer: _AppliedMatch, pattern: Pattern, match: PatternMatch) -> None:
        """Record `match` and `outer`, if `match` is the whole of a `$NAME` capture of `outer`."""
        assert pattern.new
        if not pattern.new.is_expression or pattern.old.is_statement:
            return
        variables = outer.pattern.old.metavariables
        names = [variable.name for variable in variables if variable.is_capturing and not variable.is_variadic]
        captures = [outer.match.captures[name][0] for name in names]
        if any((capture.start, capture.end) == (match.start, match.end) for capture in captures):
            self._nested_matches.setdefault((outer.match.start, outer.match.end), (outer.pattern, outer.match))
            self._nested_matches[match.start, match.end] = pattern, match._replace(is_whole_capture=True)

    def _rebuild_nested_edits(self, occurrences: list[Occurrence]) -> list[Occurrence]:
        """Return `occurrences`, in which the parentheses of a capture suit the replacement of that capture."""
        if not self._nested_matches:
            return occurrences
        results: dict[tuple[int, int], Expression] = {}
        rebuilt_occurrences = list(occurrences)
        for index, occurrence in reversed(list(enumerate(occurrences))):
            match_range = occurrence.start, occurrence.end
            if match_range not in self._nested_matches:
                continue
            pattern, match = self._nested_matches[match_range]
            match = match._replace(nested_results=results)
            rebuilt = self._build_edits(pattern, match)
            if isinstance(rebuilt, Conflict):
                rebuilt_occurrences[index] = _hold_occurrence(self._source, occurrence, rebuilt)
                continue
            rebuilt_occurrences[index] = occurrence._replace(edits=rebuilt.edits)
            if match.is_whole_capture:
                assert pattern.new
                results[match_range] = find_result(pattern.new, match, self._code)
        return rebuilt_occurrences

    def _hold_excessive_nesting(self, occurrences: list[Occurrence]) -> list[Occurrence]:
        held_ranges = find_excessive_nesting(self._source, list(filter(is_applied, occurrences)))
        if not held_ranges:
            return occurrences
        conflict = create_conflict(PatternConflict.EXCESSIVE_NESTING, limit=str(MAX_NESTING))
        return [
            _hold_occurrence(self._source, occurrence, conflict)
            if (occurrence.start, occurrence.end) in held_ranges
            else occurrence
            for occurrence in occurrences
        ]

    @cached_property
    def _skip_filter(self) -> SkipFilter:
        return SkipFilter(self._source)

    def _find_skip_reason(self, occurrence: Occurrence) -> SkipReason | None:
        """Return what the planner will decide. Nested matches and imports depend on it."""
        if not rule_applies_at(occurrence.rule, self._source, occurrence.start):
            return SkipReason.EXCLUDED
        return self._skip_filter.find_skip_reason(occurrence)

    def _find_conflict(self, pattern: Pattern, match: PatternMatch) -> Conflict | None:
        if self._code.is_unparsed(match.terms[0]):
            return create_conflict(PatternConflict.UNPARSED_CODE)
        for name, type_name in pattern.rule.types:
            if any(self._code.has_type(term, type_name) is None for term in match.captures[name]):
                return create_conflict(PatternConflict.UNKNOWN_TYPE, name=name, type_name=type_name)
        for name in sorted(pattern.duplicated_names):
            if any(map(self._code.has_side_effects, match.captures[name])):
                return create_conflict(PatternConflict.REPEATED_EVALUATION, name=name)
        return None

    def _build_edits(self, pattern: Pattern, match: PatternMatch) -> MatchEdits | Conflict:
        template = pattern.new
        assert template
        fit: StatementFit | Conflict
        if template.is_expression and pattern.old.is_expression:
            fit = StatementFit(*find_replaced_range(template, match, self._code))
        else:
            fit = self._code.fit_statements(match.terms, template.code)
        return fit if isinstance(fit, Conflict) else build_match_edits(template, match, self._code, fit)

    def _add_import_edits(self, occurrences: list[Occurrence]) -> list[Occurrence]:
        applied = list(filter(is_applied, occurrences))
        if not applied:
            return occurrences
        imports = list(dict.fromkeys(statement for occurrence in applied for statement in occurrence.rule.imports))
        if not (imports or self._code.infers_imports):
            return occurrences
        import_edits = self._code.build_import_edits(imports, flatten_edits(deduplicate_edits(applied)))
        group = EditGroup(convert_to_copying_edit(self._source, edit) for edit in import_edits)
        if not group.edits:
            return occurrences
        return [
            occurrence._replace(shared_edits=group) if is_applied(occurrence) else occurrence
            for occurrence in occurrences
        ]


def is_applied(occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is neither skipped, held nor banned."""
    return not (occurrence.skip_reason or occurrence.conflict or occurrence.new is None)


def _remove_edits(source: SourceFile, occurrence: Occurrence) -> Occurrence:
    """Return `occurrence` with an edit that only copies its text. One without edits would exclude the edits in it."""
    start, end = occurrence.start, occurrence.end
    return occurrence._replace(edits=(create_copying_edit(source.content, start, end, [(start, end)]),))


def _hold_occurrence(source: SourceFile, occurrence: Occurrence, conflict: Conflict) -> Occurrence:
    """Return `occurrence`, held by itself for `conflict`."""
    return _remove_edits(source, occurrence._replace(conflict=conflict._replace(extent=ConflictExtent.OCCURRENCE)))


def _is_inexact(pattern: Pattern, match: PatternMatch) -> bool:
    """Return whether a `$NAME` has captured a keyword or unpacked argument, so that a later pattern may suit better."""
    return any(pattern.iter_non_positional_captures(match))


def _is_copied(match: PatternMatch, slots: Sequence[Slot]) -> bool:
    return any(slot.start <= match.start and match.end <= slot.end for slot in slots)
