"""The conflicts of one plan, and the occurrences that they hold."""

from collections.abc import Iterable

from codemods.changes.conflicts import Conflict, ConflictExtent
from codemods.changes.occurrences import FileResult, Location, Occurrence, get_rename_key
from codemods.changes.plan import Hold
from codemods.syntax.source_file import SourceFile


class ConflictSet:
    def __init__(self) -> None:
        self.held_keys: set[str] = set()
        """The rename keys of which every occurrence is held."""
        self.implied_results: list[FileResult] = []
        """Occurrences without a search match that would resolve a conflict, such as a pasted macro argument."""
        self._held_occurrences: set[tuple[str, bool, int]] = set()
        self._locations: dict[tuple[str, Conflict], dict[Location, None]] = {}

    def hold_rename(self, key: str, conflict: Conflict, locations: Iterable[Location]) -> None:
        """Hold every occurrence whose rename key is `key`."""
        self.held_keys.add(key)
        self._locations.setdefault((key, conflict), {}).update(dict.fromkeys(locations))

    def hold_occurrence(self, source: SourceFile, occurrence: Occurrence, name: str, conflict: Conflict) -> None:
        """Hold only `occurrence`, and report it under `name`."""
        self._held_occurrences.add((source.path, source.is_path, occurrence.start))
        self._locations.setdefault((name, conflict), {})[Location.from_offset(source, occurrence.start)] = None

    def add_occurrence_conflicts(self, results: Iterable[FileResult]) -> None:
        """Hold what the conflicts that refactorings attached to the occurrences of `results` require."""
        for source, occurrences in results:
            for occurrence in occurrences:
                conflict = occurrence.conflict
                if conflict is None:
                    continue
                key = get_rename_key(occurrence)
                if conflict.extent is ConflictExtent.OCCURRENCE:
                    self.hold_occurrence(source, occurrence, key, conflict)
                else:
                    self.hold_rename(key, conflict, [Location.from_offset(source, occurrence.start)])

    def index_accepted_results(self, results: Iterable[FileResult]) -> dict[str, FileResult]:
        """Return, by path, the `results` that have accepted occurrences, without the held ones."""
        return {result.source.path: result for result in map(self.filter_accepted, results) if result.occurrences}

    def filter_accepted(self, result: FileResult) -> FileResult:
        """Return `result` without the occurrences that are held."""
        source, occurrences = result
        if self.held_keys:
            occurrences = [occurrence for occurrence in occurrences if get_rename_key(occurrence) not in self.held_keys]
        if self._held_occurrences:
            occurrences = [
                occurrence
                for occurrence in occurrences
                if (source.path, source.is_path, occurrence.start) not in self._held_occurrences
            ]
        return FileResult(source, occurrences)

    def list_holds(self) -> list[Hold]:
        """Return one hold for each name and conflict. Its extent tells whether the whole name is held."""
        holds = []
        for (name, conflict), locations in self._locations.items():
            extent = ConflictExtent.RENAME if name in self.held_keys else ConflictExtent.OCCURRENCE
            holds.append(Hold(name, conflict._replace(extent=extent), tuple(locations)))
        return sorted(holds, key=Hold.get_sort_key)
