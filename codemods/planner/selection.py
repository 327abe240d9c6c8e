"""The part of a repository-wide analysis that the path arguments select."""

from collections.abc import Iterator, Sequence

from codemods.changes.occurrences import (
    FileResult,
    Location,
    Occurrence,
    SkippedOccurrence,
    filter_results,
    get_rename_key,
)
from codemods.changes.plan import Hold
from codemods.changes.skip_reasons import SkipReason
from codemods.planner.repository_scan import RepositoryScan
from codemods.syntax.path_references import PathReference, parse_path_reference
from codemods.syntax.source_file import SourceFile
from codemods.workspace.path_filter import ALL_PATHS, PathFilter


class Selection:
    def __init__(self, scan: RepositoryScan, path_filter: PathFilter) -> None:
        self._scan = scan
        self._path_filter = path_filter
        self._is_selected_by_reference: dict[PathReference, bool] = {}
        self.all_results = scan.list_results()
        self.active_results = filter_results(self.all_results, self._is_active)
        """The occurrences that are neither skipped nor exempted, in the whole repository."""
        self.selected_results = self.active_results
        if not path_filter.is_unrestricted:
            self.selected_results = filter_results(self.active_results, self._is_selected)

    def filter_holds(self, holds: Sequence[Hold]) -> Sequence[Hold]:
        """Return those of `holds` that concern a selected name or path."""
        path_filter = self._path_filter
        if path_filter.is_unrestricted:
            return holds
        selected_keys = self._get_selected_keys()
        selects_by_path = path_filter.selected_names is None
        return [
            hold
            for hold in holds
            if hold.name in selected_keys
            or (selects_by_path and any(path_filter.contains(location.path) for location in hold.locations))
        ]

    def iter_skipped_occurrences(self) -> Iterator[SkippedOccurrence]:
        """Yield what was skipped in the selected paths, and the occurrences of selected names outside them."""
        for file in self._scan.files:
            if file.skipped_occurrences and self._path_filter.contains(file.path):
                yield from file.skipped_occurrences
        for source, occurrences in self.all_results:
            if self._path_filter.contains(source.path):
                for occurrence in occurrences:
                    if occurrence.skip_reason and occurrence.skip_reason is not SkipReason.EXCLUDED:
                        is_mention = occurrence.skip_reason is SkipReason.MENTION
                        location = Location.from_offset(source, occurrence.start) if is_mention else None
                        yield SkippedOccurrence(occurrence.skip_reason, occurrence.old, source.path, location)
        if not self._path_filter.is_unrestricted:
            yield from self._iter_unselected_occurrences()

    def restrict_to_analyzed_paths(self, results: Sequence[FileResult]) -> Sequence[FileResult]:
        """Return those of `results` whose file may change."""
        paths = self._path_filter.analyzed_paths
        return results if paths is None else [result for result in results if result.source.path in paths]

    def _iter_unselected_occurrences(self) -> Iterator[SkippedOccurrence]:
        selected_keys = self._get_selected_keys()
        for source, occurrences in self.active_results:
            for occurrence in occurrences:
                if get_rename_key(occurrence) in selected_keys and not self._is_selected(source, occurrence):
                    yield SkippedOccurrence(SkipReason.NOT_SELECTED, occurrence.old, source.path)

    def _get_selected_keys(self) -> set[str]:
        return {get_rename_key(occurrence) for _, occurrences in self.selected_results for occurrence in occurrences}

    def _is_active(self, source: SourceFile, occurrence: Occurrence) -> bool:
        if occurrence.skip_reason is not None:
            return False
        exempted_names = self._path_filter.exempted_names
        if not exempted_names:
            return True
        key = get_rename_key(occurrence)
        return (ALL_PATHS, key) not in exempted_names and (source.path, key) not in exempted_names

    def _is_selected(self, source: SourceFile, occurrence: Occurrence) -> bool:
        """A reference to a file changes if and only if that file moves, wherever the reference is."""
        path_filter = self._path_filter
        if path_filter.selected_names is not None:
            return get_rename_key(occurrence) in path_filter.selected_names
        reference = None if source.is_path else parse_path_reference(source, occurrence)
        moved_targets = self._scan.file_references.find_moved_targets(reference) if reference else []
        if reference is None or not moved_targets:
            return path_filter.contains(source.path)
        if reference not in self._is_selected_by_reference:
            self._is_selected_by_reference[reference] = all(map(path_filter.contains, moved_targets))
        return self._is_selected_by_reference[reference]
