"""The occurrences that `check` reports, with lines and columns. Held names count too, so no check runs here."""

from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.parallel import parallel_filter_map
from codemods.base.text import LineIndex
from codemods.changes.occurrences import FileResult, Occurrence, SkippedOccurrence
from codemods.changes.skip_reasons import DATA_FILE_REASONS, SkipReason
from codemods.planner.collector import OccurrenceCollector
from codemods.planner.registry import load_occurrence_analyzer
from codemods.project.project import Project
from codemods.rules.model import Rule, RuleSet
from codemods.semantic.database import SemanticDatabase
from codemods.workspace.file_tree import FileTree
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree

CONTEXT_BYTES = 200
_MAX_SHOWN_REPLACEMENT_BYTES = 120


class Finding(NamedTuple):
    path: str
    line: int
    """From 1. 0 if the old name is in the path itself."""
    column: int
    """From 1, in characters."""
    old: str
    new: str | None
    rule: Rule
    before: str
    text: str
    after: str
    """`text` is the matched text; `before` and `after` are the rest of its line, truncated if it is very long."""
    replacement: str | None = None
    """What a pattern replaces `text` with, if both are short."""

    @property
    def start(self) -> tuple[int, int]:
        """The line and column of the first character. A finding in a path is at the top of its file."""
        return (self.line, self.column) if self.line else (1, 1)

    @property
    def end(self) -> tuple[int, int]:
        """The line and column after the last character."""
        if not self.line:
            return 1, 1
        *complete_lines, final_line = self.text.split("\n")
        return self.line + len(complete_lines), (1 if complete_lines else self.column) + len(final_line)


FindingTuple = tuple[str, int, int, str, str | None, Rule, str, str, str, str | None]
"""A finding as a plain tuple, which a worker sends four times as fast."""


class SearchResult(NamedTuple):
    findings: list[Finding]
    skipped_files: list[SkippedOccurrence]
    """Files that were not searched, or were skipped as a whole although they contain an old name."""


def collect_findings(
    rules: RuleSet, tree: FileTree, path_filter: PathFilter, database: SemanticDatabase | None = None
) -> list[Finding]:
    """Return the findings in the selected paths, sorted by location. `database` is an existing one of `tree`."""
    return search_files(rules, tree, path_filter, database).findings


def search_files(
    rules: RuleSet, tree: FileTree, path_filter: PathFilter, database: SemanticDatabase | None = None
) -> SearchResult:
    """Return the findings in the selected paths, sorted by location, and the files that were skipped."""
    if not rules.rules:
        return SearchResult([], [])
    collector = OccurrenceCollector(rules, database or SemanticDatabase(Project(tree, rules.files)))
    if path_filter.directories:
        # Git is still listing the files, so this import costs no time now.
        load_occurrence_analyzer()
        paths = path_filter.select(tree.paths)
    else:
        paths = sorted(path_filter.files)

    def search_content(path: str) -> tuple[str, list[FindingTuple], list[SkippedOccurrence]] | None:
        file = collector.scan_content(path)
        if file is None:
            return None
        if file.result is None:
            return path, [], list(file.skipped_occurrences)
        return path, _build_finding_tuples(file.result), _list_data_file_skips(file.result)

    collector.prepare(len(paths))
    path_results = collector.path_occurrences if path_filter.is_unrestricted else collector.scan_paths(paths)
    tuples_by_path = {path: _build_finding_tuples(result) for path, result in path_results.items()}
    skipped_files: list[SkippedOccurrence] = []
    for path, finding_tuples, skipped_occurrences in parallel_filter_map(search_content, paths):
        tuples_by_path.setdefault(path, []).extend(finding_tuples)
        skipped_files += skipped_occurrences
    reported_paths = {path for path, finding_tuples in tuples_by_path.items() if finding_tuples}
    if reported_paths and not path_filter.directories and isinstance(tree, WorkingTree):
        # A file argument can name an ignored file.
        ignored_paths = reported_paths - tree.select_listed_paths(reported_paths)
        skipped_files += (SkippedOccurrence(SkipReason.GIT_IGNORED, "", path) for path in sorted(ignored_paths))
        reported_paths -= ignored_paths
    finding_tuples = [finding_tuple for path in sorted(reported_paths) for finding_tuple in tuples_by_path[path]]
    return SearchResult([tuple.__new__(Finding, finding_tuple) for finding_tuple in finding_tuples], skipped_files)


def _list_data_file_skips(result: FileResult) -> list[SkippedOccurrence]:
    return [
        SkippedOccurrence(occurrence.skip_reason, occurrence.old, result.source.path)
        for occurrence in result.occurrences
        if occurrence.skip_reason and occurrence.skip_reason in DATA_FILE_REASONS
    ]


def _build_finding_tuples(result: FileResult) -> list[FindingTuple]:
    source = result.source
    content = source.lf_content
    line_index = LineIndex(content)
    finding_tuples = []
    for occurrence in result.occurrences:
        if occurrence.skip_reason is not None:
            continue
        start, end = occurrence.start, occurrence.end
        line, column = line_index.get_position(start)
        if source.is_path:
            line = 0
        context_start = max(line_index.line_start, start - CONTEXT_BYTES)
        before = content[context_start:start].decode("utf-8", "replace")
        after = content[end : end + CONTEXT_BYTES].partition(b"\n")[0].decode("utf-8", "replace").removesuffix("\r")
        text = decode(content[start:end])
        rule = occurrence.rule
        replacement = _find_replacement(occurrence) if rule.spec.has_single_language else None
        finding_tuples.append(
            (source.path, line, column, occurrence.old, occurrence.new, rule, before, text, after, replacement)
        )
    return finding_tuples


def _find_replacement(occurrence: Occurrence) -> str | None:
    """Return the new text of a pattern's match, or None if it has none of its own, or either text is long."""
    if occurrence.conflict or occurrence.new is None or not occurrence.edits:
        return None
    start, end, replacement = occurrence.edits[-1]
    is_short = max(end - start, len(replacement)) <= _MAX_SHOWN_REPLACEMENT_BYTES
    return decode(replacement) if is_short and (start, end) == (occurrence.start, occurrence.end) else None
