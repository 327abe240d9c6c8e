"""One scan for all rules, whose matches each refactoring turns into occurrences."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_FILE_BYTES
from codemods.base.parallel import MIN_PARALLEL_ITEMS, parallel_filter_map
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import FileResult, SkippedOccurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.planner.registry import create_refactorings, load_macro_parser, load_occurrence_analyzer
from codemods.project.project import IrregularContent
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, RuleSet
from codemods.search.scanner import Scanner, SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile, detect_language
from codemods.workspace.file_tree import EntryKind, UnreadableEntry

if TYPE_CHECKING:
    from codemods.planner.occurrence_analyzer import OccurrenceAnalyzer
    from codemods.syntax.cpp.macros import Macro

_FUNCTION_MACRO = rb"define[ \t]+\w+\("
_MAX_BINARY_MATCHES = 1000
_MIN_BINARY_PARTIAL_MATCH_LENGTH = 6  # A shorter word occurs in binary data by chance.


class FileScanResult(NamedTuple):
    """What the scan found in the content at one path."""

    path: str
    result: FileResult | None = None
    skipped_occurrences: tuple[SkippedOccurrence, ...] = ()
    """Set for a file that was not analysed."""
    link_target: str | None = None
    contains_new_name: bool = False
    macros: "Sequence[Macro]" = ()
    """The function-like macros that the file defines."""
    encoding: str | None = None


def _find_ignored_languages(rules: Sequence[Rule]) -> frozenset[Language]:
    """Return the languages whose files need not be read. A script without a suffix may have any language."""
    if not all(rule.spec.has_single_language for rule in rules):
        return frozenset()
    return frozenset(Language).difference([Language.OTHER], *(rule.languages for rule in rules))


class OccurrenceCollector:
    """Scans contents and paths. With `for_plan`, it also records what the checks need: new names and macros."""

    def __init__(self, rules: RuleSet, database: SemanticDatabase, *, for_plan: bool = False) -> None:
        self.project = database.project
        self._rules = rules.rules
        self._is_for_plan = for_plan
        self._refactorings = create_refactorings(rules.rules, database, Refactoring)
        self._ignored_languages = _find_ignored_languages(rules.rules)
        # The checks follow renamed identifiers through macros, and a pattern renames none.
        self._needs_macros = any(rule.kind is not RuleKind.PATTERNS for rule in rules.rules)
        self._select_patterns()

    def _select_patterns(self) -> None:
        pattern_groups = [refactoring.get_search_patterns() for refactoring in self._refactorings]
        if self._is_for_plan:
            pattern_groups = [
                group + refactoring.get_conflict_patterns()
                for group, refactoring in zip(pattern_groups, self._refactorings, strict=True)
            ]
        # The scanner has the patterns of each refactoring in turn, then the macro pattern, then the new names.
        self._pattern_offsets = [0, *accumulate(map(len, pattern_groups))]
        self._macro_pattern_index = self._pattern_offsets[-1]
        patterns = [pattern for group in pattern_groups for pattern in group]
        if self._is_for_plan:
            patterns.append(SearchPattern(_FUNCTION_MACRO, first_match_only=True))
            new_name_groups = (refactoring.get_new_name_patterns() for refactoring in self._refactorings)
            patterns += dict.fromkeys(pattern for group in new_name_groups for pattern in group)
        self._patterns = patterns

    def select_candidates(self, paths: Sequence[str]) -> Sequence[str]:
        """Return the `paths` to scan. If the refactorings would search the whole tree too, one pass serves both."""
        is_whole_tree = len(paths) >= MIN_PARALLEL_ITEMS and paths == self.project.tree.paths
        if not (is_whole_tree and all(refactoring.searches_all_candidates for refactoring in self._refactorings)):
            return paths
        scanner = self._scanner
        candidates = parallel_filter_map(lambda path: path if self.project.scan_file(path, scanner) else None, paths)
        for refactoring in self._refactorings:
            refactoring.candidate_paths = candidates
        return candidates

    def prepare(self, path_count: int) -> None:
        """Compute what all workers need, if `path_count` files are enough to fork, and drop unneeded patterns."""
        forks_workers = path_count >= MIN_PARALLEL_ITEMS
        # A plan scans every path of the tree, however few files it analyses.
        if not (forks_workers or self._is_for_plan):
            return
        for refactoring in self._refactorings:
            if forks_workers and (self._is_for_plan or refactoring.prepares_for_check):
                refactoring.prepare()
        applicable_refactorings = [refactoring for refactoring in self._refactorings if refactoring.is_applicable()]
        # A scanner needs at least one pattern.
        self._refactorings = applicable_refactorings or self._refactorings
        self._select_patterns()
        self._scanner = Scanner(self._patterns)

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self._patterns)

    def scan_content(self, path: str) -> FileScanResult | None:
        """Return what the file at `path` contains, or None if nothing in it is of interest."""
        if self._ignored_languages and detect_language(path) in self._ignored_languages:
            return None
        scanned_file = self.project.scan_file(path, self._scanner)
        if scanned_file is None:
            return None
        content, matches = scanned_file
        if isinstance(content, UnreadableEntry):
            return self._scan_unreadable_entry(path, content)
        text = content if isinstance(content, bytes) else content.data
        if isinstance(content, IrregularContent) and content.is_binary:
            if detect_language(path) is Language.OTHER:
                return self._scan_binary_file(path, text)
            # A source with a stray NUL, or in undeclared UTF-16, can be searched but not edited.
            text = text.replace(b"\0", b"")
            matches = self._scanner.scan(text, path)
        if not matches or self.project.is_excluded_file(path, text):
            return None
        return self._analyze_content(path, text, content, matches)

    def scan_paths(self, paths: Sequence[str]) -> dict[str, FileResult]:
        """Return a result, possibly without occurrences, for each of `paths` whose own text has a match."""
        results = {}
        for path in self._iter_candidate_paths(paths):
            source = SourceFile(path, encode(path), is_path=True)
            if matches := self._scanner.scan(source.content, path):
                results[path] = self.analyzer.analyze_path(source, self._select_match_groups(path, matches))
        return results

    @cached_property
    def path_occurrences(self) -> dict[str, FileResult]:
        """`scan_paths` of the whole tree."""
        return self.scan_paths(self.project.tree.paths)

    @cached_property
    def analyzer(self) -> "OccurrenceAnalyzer":
        """The analysis of matches, which a hook without a match never imports."""
        return load_occurrence_analyzer()(self._rules, self.project, lambda: self.path_occurrences)

    def _analyze_content(
        self, path: str, text: bytes, content: bytes | IrregularContent, matches: list[SearchMatch]
    ) -> FileScanResult | None:
        pattern_indexes = {pattern_index for pattern_index, _ in matches}
        result = None
        if min(pattern_indexes) < self._macro_pattern_index and (groups := self._select_match_groups(path, matches)):
            result = self.analyzer.analyze_content(self.project.open_match(path, text), content, groups)
        contains_new_name = max(pattern_indexes) > self._macro_pattern_index
        has_needed_macros = self._needs_macros and self._macro_pattern_index in pattern_indexes
        defines_macros = has_needed_macros and detect_language(path) is Language.CPP
        if not (result or contains_new_name or defines_macros):
            return None
        return FileScanResult(
            path,
            result,
            contains_new_name=contains_new_name,
            macros=[macro for macro in load_macro_parser()(text, path) if macro.is_function_like]
            if defines_macros
            else (),
            encoding=None if isinstance(content, bytes) else content.encoding,
        )

    def _iter_candidate_paths(self, paths: Sequence[str]) -> Iterator[str]:
        if any(refactoring.uses_prefilter_patterns for refactoring in self._refactorings):
            yield from paths
            return
        # One scan of the joined list is much faster than one for each path.
        joined_paths = encode("\0".join(paths)) + b"\0"
        path_end = 0
        for pattern_index, offset in self._scanner.scan(joined_paths, "the list of paths"):
            if offset > path_end and pattern_index < self._macro_pattern_index:
                path_end = joined_paths.find(0, offset - 1)
                yield decode(joined_paths[joined_paths.rfind(0, 0, path_end) + 1 : path_end])

    def _scan_unreadable_entry(self, path: str, entry: UnreadableEntry) -> FileScanResult | None:
        if entry.kind is EntryKind.LINK:
            return FileScanResult(path, link_target=entry.detail)
        if not any(rule.matches_path(path) for rule in self._rules):
            return None
        if entry.kind is EntryKind.SPARSE:
            return FileScanResult(path, skipped_occurrences=(SkippedOccurrence(SkipReason.UNSEARCHED, "", path),))
        if entry.kind in (EntryKind.UNREADABLE, EntryKind.OVERSIZE):
            cause = entry.detail or f"larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            raise CodemodsError(f"{path}: cannot be read: {cause}. Fix that, or list it under `exclude`.")
        return None

    def _scan_binary_file(self, path: str, data: bytes) -> FileScanResult | None:
        # In UTF-16, every second byte spells the ASCII text.
        source = SourceFile(path, b"\0".join((data, data[::2], data[1::2])), language=Language.OTHER)
        matches = self._scanner.scan(source.content, path, stop_after=_MAX_BINARY_MATCHES)
        rules = {
            occurrence.rule: None
            for refactoring, own_matches in self._group_matches(matches)
            if refactoring.rules[0].spec.is_textual and not refactoring.uses_prefilter_patterns
            for occurrence in refactoring.analyze_file(source, own_matches)
            if not occurrence.skip_reason or len(occurrence.rule.old) >= _MIN_BINARY_PARTIAL_MATCH_LENGTH
        }
        skipped_occurrences = tuple(
            SkippedOccurrence(SkipReason.BINARY_CONTENT, rule.old, path) for rule in rules if rule.matches_path(path)
        )
        return FileScanResult(path, skipped_occurrences=skipped_occurrences) if skipped_occurrences else None

    def _select_match_groups(
        self, path: str, matches: list[SearchMatch]
    ) -> list[tuple[Refactoring, list[SearchMatch]]]:
        groups = self._group_matches(matches)
        return [(refactoring, matches) for refactoring, matches in groups if refactoring.may_affect(path, matches)]

    def _group_matches(self, matches: list[SearchMatch]) -> list[tuple[Refactoring, list[SearchMatch]]]:
        """Return each refactoring that has matches, with indexes into its own patterns."""
        if len(self._refactorings) == 1:
            own_matches = [match for match in matches if match[0] < self._macro_pattern_index]
            return [(self._refactorings[0], own_matches)] if own_matches else []
        matches_by_index = defaultdict(list)
        for pattern_index, end in matches:
            if pattern_index < self._macro_pattern_index:
                index = bisect_right(self._pattern_offsets, pattern_index) - 1
                matches_by_index[index].append((pattern_index - self._pattern_offsets[index], end))
        return [(self._refactorings[index], own_matches) for index, own_matches in matches_by_index.items()]
