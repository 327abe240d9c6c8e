"""Adds to a scan the occurrences that a check proposes, which have no search match."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from codemods.base.text import RangeSet
from codemods.changes.applicability import rule_applies_at
from codemods.changes.occurrences import FileResult, Occurrence
from codemods.changes.skip_filter import SkipFilter
from codemods.planner.collector import FileScanResult
from codemods.planner.file_restrictions import restrict_content_edits
from codemods.planner.repository_scan import RepositoryScan
from codemods.project.project import IrregularContent, Project


def add_implied_occurrences(scan: RepositoryScan, results: Iterable[FileResult], project: Project) -> RepositoryScan:
    """Return `scan` with the occurrences of `results`, except those that are skipped or overlap another occurrence."""
    occurrences_by_path: dict[str, dict[int, Occurrence]] = defaultdict(dict)
    for source, occurrences in results:
        occurrences_by_path[source.path].update((occurrence.start, occurrence) for occurrence in occurrences)
    files = {file.path: file for file in scan.files}
    for path, occurrences_by_offset in occurrences_by_path.items():
        files[path] = _add_to_file(files.get(path, FileScanResult(path)), occurrences_by_offset.values(), project)
    return scan._replace(files=sorted(files.values(), key=attrgetter("path")))


def _add_to_file(file: FileScanResult, candidates: Iterable[Occurrence], project: Project) -> FileScanResult:
    source, content = project.get_file(file.path), project.read_content(file.path)
    if source is None or project.is_excluded_file(file.path, source.content):
        return file
    assert isinstance(content, bytes | IrregularContent)
    existing_occurrences = file.result.occurrences if file.result else []
    occupied_ranges = RangeSet((occurrence.start, occurrence.end) for occurrence in existing_occurrences)
    skip_filter = SkipFilter(source)
    added_occurrences = [
        occurrence
        for occurrence in restrict_content_edits(project, source, content, list(candidates))
        if rule_applies_at(occurrence.rule, source, occurrence.start)
        if not (occurrence.skip_reason or skip_filter.find_skip_reason(occurrence))
        if not occupied_ranges.overlaps(occurrence.start, occurrence.end)
    ]
    if not added_occurrences:
        return file
    occurrences = sorted([*existing_occurrences, *added_occurrences], key=attrgetter("start"))
    encoding = None if isinstance(content, bytes) else content.encoding
    return file._replace(result=FileResult(source, occurrences), encoding=encoding)
