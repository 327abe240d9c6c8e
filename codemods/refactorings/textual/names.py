"""[names]: one whole identifier, in its exact case, and the names that tools derive from it."""

from collections.abc import Iterator, Sequence
from functools import partial

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.textual.derived_names import may_be_derived, replace_name, rewrite_derived_name
from codemods.refactorings.textual.registry import load_cmake_name_rewriter
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.data_literals import is_numeric_data, may_occur_in_hex_data
from codemods.syntax.derived_names import iter_stems
from codemods.syntax.identifiers import find_identifier_range, has_adjacent_hyphen
from codemods.syntax.source_file import SourceFile, is_cmake_file


class RenameName(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._old_names = [encode(rule.old) for rule in rules]
        self._new_names = [encode(rule.new or "") for rule in rules]
        self._explicit_names = frozenset(self._old_names)
        self._may_be_hex = [may_occur_in_hex_data(rule.old) for rule in rules]
        self._option_rule_indexes = [
            index for index, rule in enumerate(rules) if rule.new and "_" in rule.old.strip("_")
        ]
        """The rules whose name can be the destination of a hyphenated command-line option."""

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one literal for each rule, in any case as derived names need, and then the hyphenated names."""
        patterns = [create_literal_pattern(rule.old, ignore_case=rule.new is not None) for rule in self.rules]
        option_names = (self.rules[index].old.replace("_", "-") for index in self._option_rule_indexes)
        return [*patterns, *map(create_literal_pattern, option_names)]

    def get_new_name_patterns(self) -> list[SearchPattern]:
        """Return a literal for each new name. CMake commands collide in any case."""
        new_names = (rule.new for rule in self.rules if rule.new)
        return [create_literal_pattern(name, ignore_case=True, first_match_only=True) for name in new_names]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterator[Occurrence]:
        """Yield the matches that are whole identifiers, and the names that are derived from them."""
        content, rule_count = source.content, len(self.rules)
        for pattern_index, match_end in matches:
            is_option = pattern_index >= rule_count
            rule_index = self._option_rule_indexes[pattern_index - rule_count] if is_option else pattern_index
            old_name = self._old_names[rule_index]
            start, end = find_identifier_range(source, match_end - len(old_name), match_end)
            identifier = content[start:end]
            is_exact = identifier == old_name and end == match_end
            if is_exact:
                # Only a hyphen can join the name itself to the affix of a derived name.
                is_candidate = has_adjacent_hyphen(content, start, end) and any(iter_stems(source, start, end))
            else:
                is_candidate = identifier not in self._explicit_names and may_be_derived(source, start, end)
            derived = self._rewrite_derived_name(source, start, end, rule_index, is_exact) if is_candidate else None
            if derived is not None:
                yield from derived
            elif is_exact:
                yield self._create_occurrence(source, start, end, rule_index)

    def _rewrite_derived_name(
        self, source: SourceFile, start: int, end: int, rule_index: int, is_exact: bool
    ) -> list[Occurrence] | None:
        """Return the occurrences in the identifier at `start:end`, or None if it is not a derived name."""
        rule = self.rules[rule_index]
        if rule.new is None:
            return None
        may_be_cmake_name = not is_exact and is_cmake_file(source)
        if may_be_cmake_name and (occurrences := load_cmake_name_rewriter()(self.database, source, start, end, rule)):
            return occurrences
        return rewrite_derived_name(self.database, source, start, end, rule, partial(replace_name, rule))

    def _create_occurrence(self, source: SourceFile, start: int, end: int, rule_index: int) -> Occurrence:
        rule = self.rules[rule_index]
        edits = () if rule.new is None else (TextEdit(start, end, self._new_names[rule_index]),)
        is_data = self._may_be_hex[rule_index] and is_numeric_data(source, start, end)
        return Occurrence(
            start, end, rule, rule.old, rule.new, edits, None, SkipReason.ENCODED_DATA if is_data else None
        )
