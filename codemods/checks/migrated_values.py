"""The values of CMake arguments after the planned edits and moves."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from codemods.base.edits import TextEdit, apply_edits_in_range
from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import FileResult, Occurrence, deduplicate_edits
from codemods.semantic.cmake.values import Fragment, FragmentKind, Value, compute_value, iter_leaf_fragments


class ValueMigrator:
    def __init__(self, results: Iterable[FileResult]) -> None:
        self._new_paths: dict[str, str] = {}
        self._edited_files: dict[str, tuple[bytes, list[TextEdit]]] = {}
        self._occurrences: dict[tuple[str, bool], list[Occurrence]] = {}
        for result in results:
            source = result.source
            self._occurrences[source.path, source.is_path] = result.occurrences
            if source.is_path:
                self._new_paths[source.path] = compute_new_path(result)
            elif source.language is Language.CMAKE:
                self._edited_files[source.path] = source.content, sorted(deduplicate_edits(result.occurrences))

    def migrate_value(self, value: Value) -> Value:
        """Return what the text from which `value` was evaluated yields after the migration."""
        return tuple(map(self._migrate_fragment, value))

    def get_new_path(self, path: str) -> str:
        """Return the path of the file `path` after the migration."""
        return self._new_paths.get(path, path)

    def iter_occurrences(self, value: Value) -> Iterator[Occurrence]:
        """Yield the occurrences whose edits `migrate_value` applies to `value`."""
        for fragment in iter_leaf_fragments(value):
            is_path = fragment.kind is FragmentKind.DIRECTORY
            for occurrence in self._occurrences.get((fragment.path, is_path), ()):
                if is_path or (occurrence.start < fragment.end and fragment.start < occurrence.end):
                    yield occurrence

    def _migrate_fragment(self, fragment: Fragment) -> Fragment:
        if fragment.kind is FragmentKind.COMPUTED:
            return compute_value(fragment.operator, [*map(self.migrate_value, fragment.operands)])[0]
        if fragment.kind is FragmentKind.DIRECTORY:
            return fragment._replace(path=self.get_new_path(fragment.path))
        if fragment.path not in self._edited_files:
            return fragment
        content, edits = self._edited_files[fragment.path]
        start, end = fragment.start, fragment.end
        start_index, end_index = (
            bisect_left(edits, offset, key=lambda edit: edit.start) for offset in (start, end + 1)
        )
        inner_edits = [edit for edit in edits[start_index:end_index] if edit.end <= end]
        return fragment._replace(text=decode(apply_edits_in_range(content, start, end, inner_edits)))
