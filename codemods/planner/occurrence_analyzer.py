"""From the search matches in one file or path to its occurrences, each with its skip reason."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.changes.applicability import rule_applies_at
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import FileResult, Occurrence
from codemods.changes.skip_filter import SkipFilter
from codemods.changes.skip_reasons import SkipReason
from codemods.planner.file_restrictions import restrict_content_edits, restrict_path_edits
from codemods.planner.registry import create_file_reference_resolver, load_overlap_resolver
from codemods.project.project import IrregularContent, Project
from codemods.rules.kinds import TEXTUAL_KINDS
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch
from codemods.syntax.path_references import parse_path_reference
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.file_references import FileReferenceResolver

MatchGroups = Sequence[tuple[Refactoring, list[SearchMatch]]]


class OccurrenceAnalyzer:
    def __init__(
        self, rules: Sequence[Rule], project: Project, get_path_results: Callable[[], Mapping[str, FileResult]]
    ) -> None:
        self._project = project
        self._get_path_results = get_path_results
        self._explicit_new_names = {
            rule.new for rule in rules if rule.spec.replaces_identifier and not rule.spec.renames_each_variant
        }

    @cached_property
    def file_references(self) -> "FileReferenceResolver":
        """Tells whether the file that a reference denotes moves."""
        return create_file_reference_resolver(self._get_path_results())

    def analyze_content(
        self, source: SourceFile, content: bytes | IrregularContent, match_groups: MatchGroups
    ) -> FileResult | None:
        """Return the occurrences in the content of `source`, or None if there is none."""
        occurrences = self._collect_occurrences(source, match_groups)
        if not occurrences:
            return None
        return FileResult(source, restrict_content_edits(self._project, source, content, occurrences))

    def analyze_path(self, source: SourceFile, match_groups: MatchGroups) -> FileResult:
        """Return the occurrences in `source`, which is a path. There may be none."""
        occurrences = self._collect_occurrences(source, match_groups)
        return FileResult(source, restrict_path_edits(self._project, source, occurrences) if occurrences else [])

    def _collect_occurrences(self, source: SourceFile, match_groups: MatchGroups) -> list[Occurrence]:
        candidate_groups = [
            (refactoring, candidates)
            for refactoring, matches in match_groups
            if (candidates := list(refactoring.analyze_file(source, matches)))
        ]
        if not candidate_groups:
            return []
        skip_filter = SkipFilter(source)
        occurrences = []
        for refactoring, candidates in candidate_groups:
            spec = refactoring.rules[0].spec
            may_name_a_file = spec.replaces_identifier and not source.is_path
            # An explicit rule may give a name that still contains an old word.
            final_names = self._explicit_new_names if spec.renames_each_variant else ()
            for occurrence in candidates:
                if occurrence.old in final_names:
                    continue
                if rule_applies_at(occurrence.rule, source, occurrence.start):
                    skip_reason = skip_filter.find_skip_reason(occurrence)
                else:
                    skip_reason = SkipReason.EXCLUDED
                if skip_reason is None and may_name_a_file:
                    reference = parse_path_reference(source, occurrence)
                    if reference and self.file_references.is_target_unmoved(reference):
                        skip_reason = SkipReason.TARGET_NOT_MOVED
                occurrences.append(occurrence if skip_reason is None else occurrence._replace(skip_reason=skip_reason))
        if len(occurrences) <= 1 or _are_disjoint_and_textual(occurrences):
            return occurrences
        return load_overlap_resolver()(occurrences, source)


def _are_disjoint_and_textual(occurrences: Sequence[Occurrence]) -> bool:
    previous_end = 0
    for occurrence in occurrences:
        if occurrence.start < previous_end or occurrence.rule.kind not in TEXTUAL_KINDS:
            return False
        previous_end = occurrence.end
    return True
