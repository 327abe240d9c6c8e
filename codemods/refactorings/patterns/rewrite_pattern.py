"""[patterns]: finds the files and the terms in which a pattern may match."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.enums import Language
from codemods.changes.conflicts import Conflict
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.patterns.file_rewriter import FileRewriter, is_applied
from codemods.refactorings.patterns.fixed_point import rewrite_to_fixed_point
from codemods.refactorings.patterns.pattern import Pattern, compile_pattern, validate_type_names
from codemods.refactorings.patterns.registry import create_file_code, load_python_type_checker
from codemods.refactorings.patterns.terms import Code, Term
from codemods.rules.model import Rule
from codemods.search.scanner import (
    NON_EMPTY_CONTENT_PATTERN,
    Scanner,
    SearchMatch,
    SearchPattern,
    create_literal_pattern,
)
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.identifiers import IDENTIFIER_PATTERN, is_whole_identifier
from codemods.syntax.source_file import SourceFile, detect_language

if TYPE_CHECKING:
    from codemods.refactorings.patterns.python_types import TypeQuery


class RewritePattern(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._patterns = list(map(compile_pattern, rules))
        for rule in rules:
            validate_type_names(rule, database)
        self._required_words = [_list_required_words(pattern) for pattern in self._patterns]
        self._typed_indexes = [
            index for index, rule in enumerate(rules) if rule.types and Language.PYTHON in rule.languages
        ]
        """The Python patterns with the option `types`, which may need ty."""
        self._is_prepared = False

    def prepare(self) -> None:
        """Ask ty, in one batch, for the types of Python captures that the project's own inference leaves unknown."""
        self._is_prepared = True
        if not self._typed_indexes:
            return
        checker = load_python_type_checker(self.database)

        def list_queries(source: SourceFile, matches: list[SearchMatch]) -> "list[TypeQuery]":
            self._find_occurrences(source, [(self._typed_indexes[index], end) for index, end in matches], {})
            return checker.pop_pending_queries()

        search_patterns = self.get_search_patterns()
        typed_patterns = [search_patterns[index] for index in self._typed_indexes]
        groups = self.project.search(typed_patterns, self.project.list_paths_by_language(Language.PYTHON), list_queries)
        checker.resolve_queries([query for group in groups for query in group])

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each rule: its longest identifier, or any text if it has none."""
        return [
            create_literal_pattern(words[0], ignore_case=Language.CMAKE in rule.languages)
            if words
            else NON_EMPTY_CONTENT_PATTERN
            for rule, words in zip(self.rules, self._required_words, strict=True)
        ]

    def may_affect(self, path: str, matches: list[SearchMatch]) -> bool:
        """Return whether the file may have the language of a rule that has a match. A script may lack a suffix."""
        language = detect_language(path)
        return language is Language.OTHER or any(language in self.rules[index].languages for index, _ in matches)

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the matches of the patterns in `source`."""
        occurrences = self._find_occurrences(source, matches, {})
        if self._resolve_pending_types():
            occurrences = self._find_occurrences(source, matches, {})
        if any(map(self._may_match_again, filter(is_applied, occurrences))):
            return rewrite_to_fixed_point(source, occurrences, self._search_file)
        return occurrences

    def _resolve_pending_types(self) -> bool:
        """Ask ty about the file that was just searched, unless `prepare` has. Return whether there was a query."""
        if self._is_prepared or not self._typed_indexes:
            return False
        checker = load_python_type_checker(self.database)
        queries = checker.pop_pending_queries()
        checker.resolve_queries(queries)
        return bool(queries)

    def _find_occurrences(
        self, source: SourceFile, matches: list[SearchMatch], conflicts: Mapping[Rule, Conflict]
    ) -> list[Occurrence]:
        ends_by_index = defaultdict(list)
        for pattern_index, end in matches:
            ends_by_index[pattern_index].append(end)
        indexes = [index for index in sorted(ends_by_index) if self._may_match(index, source)]
        if not indexes:
            return []
        code = create_file_code(source, self.database, [self._patterns[index] for index in indexes])
        candidates = [
            (self._patterns[index], self._iter_candidates(code, index, ends_by_index[index])) for index in indexes
        ]
        return FileRewriter(code, conflicts).find_occurrences(candidates)

    def _search_file(self, source: SourceFile, conflicts: Mapping[Rule, Conflict]) -> list[Occurrence]:
        return self._find_occurrences(source, self._scanner.scan(source.content, source.path), conflicts)

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.get_search_patterns())

    def _may_match_again(self, occurrence: Occurrence) -> bool:
        """Return False if the replacement of `occurrence` cannot have a match, or be a literal part of one."""
        if occurrence.rule in self._feeding_rules:
            return True
        words = set(IDENTIFIER_PATTERN.findall(occurrence.edits[-1].replacement.lower()))
        return not words.isdisjoint(self._first_words)

    @cached_property
    def _first_words(self) -> set[bytes]:
        return {words[0].lower() for words in self._required_words if words}

    @cached_property
    def _feeding_rules(self) -> set[Rule]:
        """The rules whose replacement may complete a match in the code around it."""
        if not all(self._required_words):
            return set(self.rules)
        old_words = {word.lower() for words in self._required_words for word in words}
        rules = set()
        for pattern in self._patterns:
            new_words = {word.lower() for word, _ in pattern.new.list_required_words()} if pattern.new else set()
            if not new_words or new_words & old_words:
                rules.add(pattern.rule)
        return rules

    def _may_match(self, index: int, source: SourceFile) -> bool:
        rule = self.rules[index]
        if source.is_path or source.language not in rule.languages or not rule.matches_path(source.path):
            return False
        return source.language is Language.CMAKE or all(word in source.content for word in self._required_words[index])

    def _iter_candidates(self, code: Code, index: int, ends: list[int]) -> Iterator[Term]:
        """Yield the terms around each occurrence of the pattern's first required word, each once."""
        words = self._required_words[index]
        if not words:
            yield from code.iter_all_terms()
            return
        source, length = code.source, len(words[0])
        offsets = (end - length for end in ends if is_whole_identifier(source, end - length, end))
        visited_terms = set()
        selected_offsets = code.select_offsets(self._patterns[index].old, offsets)
        for offset in code.iter_word_offsets(words[0], selected_offsets):
            for term in code.iter_enclosing_terms(offset):
                if (term.start, term.end, term.label) in visited_terms:
                    break
                visited_terms.add((term.start, term.end, term.label))
                yield term


def _list_required_words(pattern: Pattern) -> list[bytes]:
    """Return the words that a matching file has. The first is the longest one of the first statement."""
    first_root_end = pattern.old.roots[0].end
    words = sorted(pattern.old.list_required_words(), key=lambda item: (item[1] >= first_root_end, -len(item[0])))
    return [word for word, _ in words] if words and words[0][1] < first_root_end else []
