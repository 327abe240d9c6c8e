"""[words]: a word inside identifiers and paths, in every case style."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from codemods.base.edits import TextEdit, apply_edits
from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.changes.applicability import rule_applies_at
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.textual.registry import load_derived_name_functions
from codemods.refactorings.textual.word_search import create_word_searches
from codemods.rules.model import Rule
from codemods.search.scanner import Scanner, SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.case_styles import WordPattern, build_word_regex, is_single_word_rename
from codemods.syntax.data_literals import is_numeric_data, may_be_numeric_data, may_occur_in_hex_data
from codemods.syntax.identifiers import (
    PHRASE_BYTES,
    WILDCARDS,
    find_identifier_range,
    has_adjacent_hyphen,
    scan_backward,
    scan_forward,
)
from codemods.syntax.multibyte import may_split_character
from codemods.syntax.source_file import SourceFile

# find_package(X) adds these to the name X, so X is converted as if it were the whole identifier.
_PACKAGE_FILE_AFFIXES = (("Find", ""), ("", "Config"), ("", "ConfigVersion"), ("", "Targets"))
_DIGITS = frozenset(b"0123456789")
_HYPHEN, _DOT, _UNDERSCORE = b"-._"
_SPLIT_CONFLICT = create_conflict(GeneralConflict.SPLIT_MULTIBYTE_CHARACTER)

WordMatch = tuple[int, int, int]
"""The start and end within the identifier, and the rule index. A plain tuple, because each match creates one."""
Identifier = tuple[int, int, tuple[WordMatch, ...]]
"""The start, the end and the word matches."""


class _IdentifierContext(NamedTuple):
    """The text around an identifier that affects its replacement."""

    hyphenated_prefix: bytes = b""
    hyphenated_suffix: bytes = b""
    is_cmake_file_name: bool = False


_NO_CONTEXT = _IdentifierContext()


class WordReplacement(NamedTuple):
    rule: Rule
    old: str
    new: str | None
    start: int = 0
    """With `end`, the range within the identifier that `text` replaces."""
    end: int = 0
    text: bytes = b""
    skip_reason: SkipReason | None = None


class RenameWord(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._words = [
            WordPattern(rule.old, rule.new or "", camel=rule.camel, anywhere=rule.anywhere) for rule in rules
        ]
        self._searches = create_word_searches(self._words)
        self._may_change_form = [not is_single_word_rename(rule.old, rule.new or "") for rule in rules]
        self._may_be_hex = [may_occur_in_hex_data(rule.old) for rule in rules]
        self._has_hex_word = any(self._may_be_hex)
        self._replacements: dict[tuple[bytes, tuple[WordMatch, ...], _IdentifierContext], WordReplacement | None] = {}

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each rule."""
        return [search.pattern for search in self._searches]

    def get_new_name_patterns(self) -> list[SearchPattern]:
        """Return a pattern for each new word."""
        regexes = (build_word_regex(word.new_subwords) for word in self._words if word.new_subwords)
        return [SearchPattern(regex.encode(), ignore_case=True, first_match_only=True) for regex in regexes]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterator[Occurrence]:
        """Yield one occurrence for each identifier that contains an old word."""
        identifiers = self._find_identifiers(source, matches)
        occurrences = {occurrence.start: occurrence for occurrence in self._replace_identifiers(source, identifiers)}
        for start, end, word_matches in identifiers:
            occurrence = occurrences.get(start)
            is_partial = occurrence is not None and occurrence.skip_reason is SkipReason.PARTIAL_WORD
            is_mangled = source.content[start] == _UNDERSCORE or source.content[start - 1] in WILDCARDS
            rule_index = word_matches[0][2]
            # Otherwise each case style gets the replacement that a tool would derive.
            may_differ = is_partial or is_mangled or self._may_change_form[rule_index]
            if may_differ and (derived := self._rewrite_derived_name(source, start, end, rule_index)) is not None:
                yield from derived
            elif occurrence and not (is_partial and self._is_coincidental(source.content[start:end], word_matches)):
                yield occurrence

    def _is_coincidental(self, identifier: bytes, matches: tuple[WordMatch, ...]) -> bool:
        name = identifier.decode("latin-1")
        return all(self._words[rule_index].is_coincidental(name, start, end) for start, end, rule_index in matches)

    def _rewrite_derived_name(
        self, source: SourceFile, start: int, end: int, rule_index: int
    ) -> list[Occurrence] | None:
        rule = self.rules[rule_index]
        may_be_derived, rewrite_derived_name = load_derived_name_functions()
        if rule.new is None or not may_be_derived(source, start, end):
            return None
        return rewrite_derived_name(self.database, source, start, end, rule, partial(self._rewrite_name, source.path))

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.get_search_patterns())

    def _rewrite_name(self, path: str, name: str) -> str:
        """Return `name` after the rules that apply in `path`, with no surrounding text."""
        # A hyphenated name is CMake's. In the language of `path`, the hyphen could be an operator.
        source = SourceFile(path, encode(name), language=Language.CMAKE if "-" in name else None)
        identifiers = self._find_identifiers(source, self._scanner.scan(source.content, path))
        edits = [edit for occurrence in self._replace_identifiers(source, identifiers) for edit in occurrence.edits]
        return decode(apply_edits(source.content, edits))

    def _replace_identifiers(self, source: SourceFile, identifiers: list[Identifier]) -> Iterator[Occurrence]:
        content, replacements = source.content, self._replacements
        size = len(content)
        for start, end, word_matches in identifiers:
            has_context = content[start - 1] == _HYPHEN or (end < size and content[end] in (_HYPHEN, _DOT))
            context = _find_context(source, start, end) if has_context else _NO_CONTEXT
            is_data = False
            if (self._has_hex_word or content[start] in _DIGITS) and may_be_numeric_data(content, start, end):
                name_matches = tuple(match for match in word_matches if not self._is_numeric_data(source, start, match))
                is_data, word_matches = not name_matches, name_matches or word_matches
            key = (content[start:end], word_matches, context)
            try:
                replacement = replacements[key]
            except KeyError:
                replacement = replacements[key] = self._build_replacement(*key)
            if replacement is None:
                continue
            rule, old, new, relative_start, relative_end, text, skip_reason = replacement
            if is_data:
                if skip_reason:
                    continue
                skip_reason = SkipReason.ENCODED_DATA
            edit_start = start + relative_start
            edits = () if new is None else (TextEdit(edit_start, start + relative_end, text),)
            may_split = content[edit_start - 1] > 127 and may_split_character(source, edit_start)
            yield Occurrence(start, end, rule, old, new, edits, _SPLIT_CONFLICT if may_split else None, skip_reason)

    def _is_numeric_data(self, source: SourceFile, identifier_start: int, match: WordMatch) -> bool:
        start, end, rule_index = match
        may_be_data = self._may_be_hex[rule_index] or source.content[identifier_start] in _DIGITS
        return may_be_data and is_numeric_data(source, identifier_start + start, identifier_start + end)

    def _find_word_ranges(self, source: SourceFile, matches: list[SearchMatch]) -> list[WordMatch]:
        """Return the start and end in `source`, and the rule index, of each word, sorted by end."""
        if len(self._searches) == 1 and (length := self._searches[0].fixed_length):
            return [(end - length, end, 0) for _, end in matches]
        content, ranges = source.content, []
        for rule_index, match_end in matches:
            search = self._searches[rule_index]
            if search.fixed_length:
                start, end = match_end - search.fixed_length, match_end
            elif word_range := search.find_range(content, match_end):
                start, end = word_range
                if b"-" in content[start:end] and source.is_python_or_cpp_code(start):
                    continue
            else:
                continue
            # Several rules can match one identifier, and the planner tests only the rule of its occurrence.
            if len(self.rules) == 1 or rule_applies_at(self.rules[rule_index], source, start):
                ranges.append((start, end, rule_index))
        return sorted(ranges, key=lambda word_range: word_range[1])

    def _find_identifiers(self, source: SourceFile, matches: list[SearchMatch]) -> list[Identifier]:
        """Return the start, the end and the word matches of each identifier that contains a word."""
        identifiers: list[Identifier] = []
        previous_end = 0
        for word_start, word_end, rule_index in self._find_word_ranges(source, matches):
            start, end = find_identifier_range(source, word_start, word_end)
            if start > word_start:
                continue
            word_matches: tuple[WordMatch, ...] = ((word_start - start, word_end - start, rule_index),)
            while previous_end > start:
                other_start, other_end, other_matches = identifiers.pop()
                new_start = min(start, other_start)
                word_matches = _shift_matches(other_matches, other_start - new_start) + _shift_matches(
                    word_matches, start - new_start
                )
                start, end = new_start, max(end, other_end)
                previous_end = identifiers[-1][1] if identifiers else 0
            identifiers.append((start, end, word_matches))
            previous_end = end
        return identifiers

    def _build_replacement(
        self, identifier: bytes, matches: tuple[WordMatch, ...], context: _IdentifierContext
    ) -> WordReplacement | None:
        # Latin-1 keeps character offsets equal to byte offsets.
        name = identifier.decode("latin-1")
        selected_matches, partial_rule = self._select_matches(_mask_caseless_letters(name), matches, context)
        old = decode(identifier)
        if not selected_matches:
            if partial_rule is None:
                return None
            return WordReplacement(partial_rule, old, None, skip_reason=SkipReason.PARTIAL_WORD)
        rules = [self.rules[rule_index] for _, _, rule_index in selected_matches]
        if ban_rule := next((rule for rule in rules if rule.new is None), None):
            return WordReplacement(ban_rule, old, None)
        selected_matches.sort()
        new = self._replace_words(name, selected_matches, context).encode("latin-1")
        if new == identifier:
            return None
        (start, _, _), (_, end, _) = selected_matches[0], selected_matches[-1]
        return WordReplacement(rules[0], old, decode(new), start, end, new[start : len(new) - len(name) + end])

    def _select_matches(
        self, name: str, matches: tuple[WordMatch, ...], context: _IdentifierContext
    ) -> tuple[list[WordMatch], Rule | None]:
        """Return the disjoint whole-word matches, longest first, and a rule that matches only part of a word."""
        prefix = context.hyphenated_prefix.decode("latin-1")
        phrase = prefix + name + context.hyphenated_suffix.decode("latin-1")
        selected_matches: list[WordMatch] = []
        partial_rule = None
        for start, end, rule_index in sorted(matches, key=lambda match: match[0] - match[1]):
            word = self._words[rule_index]
            if word.is_inside_replacement(phrase, len(prefix) + start, len(prefix) + end):
                continue
            if not word.matches_at_boundaries(name, start, end):
                partial_rule = self.rules[rule_index]
            elif all(end <= other_start or other_end <= start for other_start, other_end, _ in selected_matches):
                selected_matches.append((start, end, rule_index))
        return selected_matches, partial_rule

    def _replace_words(self, name: str, sorted_matches: list[WordMatch], context: _IdentifierContext) -> str:
        stem_start, stem_end = _find_package_name(name) if context.is_cmake_file_name else (0, len(name))
        is_hyphenated = bool(context.hyphenated_prefix or context.hyphenated_suffix) and "_" not in name
        masked_name, new_name = _mask_caseless_letters(name), name
        for start, end, rule_index in reversed(sorted_matches):
            is_in_stem = stem_start <= start and end <= stem_end
            text, offset = (masked_name[stem_start:stem_end], stem_start) if is_in_stem else (masked_name, 0)
            word = self._words[rule_index].convert_case(text, start - offset, end - offset, is_hyphenated=is_hyphenated)
            new_name = new_name[:start] + word + new_name[end:]
        return new_name


def _shift_matches(matches: tuple[WordMatch, ...], distance: int) -> tuple[WordMatch, ...]:
    return tuple((start + distance, end + distance, rule_index) for start, end, rule_index in matches)


def _find_context(source: SourceFile, start: int, end: int) -> _IdentifierContext:
    content = source.content
    is_cmake_file_name = content.startswith(b".cmake", end)
    if has_adjacent_hyphen(content, start, end) and not source.is_python_or_cpp_code(start):
        return _IdentifierContext(*_find_hyphenated_context(content, start, end), is_cmake_file_name)
    return _IdentifierContext(is_cmake_file_name=True) if is_cmake_file_name else _NO_CONTEXT


def _mask_caseless_letters(name: str) -> str:
    """Return `name`, which is UTF-8 decoded as Latin-1, with `_` for each byte of a CJK or Thai letter."""
    if name.isascii():
        return name
    return re.sub("[\xe0\xe2-\xf4][\x80-\xbf]{2,3}", lambda match: "_" * len(match[0]), name)


def _find_hyphenated_context(content: bytes, start: int, end: int) -> tuple[bytes, bytes]:
    """Return the rest of a hyphenated phrase on each side of a name. A shell variable is never part of one."""
    if content[start - 1 : start] in (b"$", b"{"):
        return b"", b""
    preceding_text = content[scan_backward(content, start, PHRASE_BYTES) : start]
    following_text = content[end : scan_forward(content, end, PHRASE_BYTES)]
    prefix = preceding_text if preceding_text.endswith(b"-") else b""
    suffix = following_text if following_text.strip(b"-") else b""
    return prefix, suffix


def _find_package_name(name: str) -> tuple[int, int]:
    for prefix, suffix in _PACKAGE_FILE_AFFIXES:
        if name.startswith(prefix) and name.endswith(suffix):
            return len(prefix), len(name) - len(suffix)
    return 0, len(name)
