"""Holds a rename that would be partial, because a file that is not edited depends on the old name."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import FileResult, Location, Occurrence, get_rename_key
from codemods.changes.remediations import ExcludePath, ForceIncludePath
from codemods.changes.skip_reasons import DATA_FILE_REASONS, SkipReason
from codemods.checks.context import CheckContext
from codemods.syntax.local_variables import are_local_variables
from codemods.syntax.reference_roles import PROSE, classify_reference, is_documentation_file
from codemods.syntax.source_file import SourceFile

_MANIFEST_NAMES = (
    "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "pixi.toml", "environment.yml", "package.json", "Cargo.toml",
    "go.mod", "Gemfile", "composer.json", "conanfile.py", "conanfile.txt", "MODULE.bazel", "flake.nix", "Package.swift",
)  # fmt: skip

Occurrences = list[tuple[SourceFile, Occurrence]]


def check_partial_renames(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each name that occurs in editable code, and on which a generated, vendored or lock file depends."""
    skipped_by_key = _collect_data_file_occurrences(context.all_results)
    if not skipped_by_key:
        return
    edited_by_key: dict[str, Occurrences] = defaultdict(list)
    for source, occurrences in context.active_results:
        for occurrence in occurrences:
            key = get_rename_key(occurrence)
            if key in skipped_by_key and not _is_documentation(source, occurrence):
                edited_by_key[key].append((source, occurrence))
    for key, edited in edited_by_key.items():
        for source, occurrence in _find_dependents(skipped_by_key[key], edited):
            remediations = ForceIncludePath(source.path), ExcludePath(source.path)
            conflict = create_conflict(CheckConflict.PARTIAL_RENAME, *remediations)
            conflicts.hold_rename(key, conflict, [Location.from_offset(source, occurrence.start)])


def _collect_data_file_occurrences(results: Sequence[FileResult]) -> dict[str, Occurrences]:
    """Return, by rename key, the occurrences in data files that must change together with the others."""
    occurrences_by_key: dict[str, Occurrences] = defaultdict(list)
    for source, occurrences in results:
        for occurrence in occurrences:
            is_in_data_file = occurrence.skip_reason in DATA_FILE_REASONS
            if is_in_data_file and occurrence.new and not occurrence.rule.spec.has_independent_matches:
                occurrences_by_key[get_rename_key(occurrence)].append((source, occurrence))
    return occurrences_by_key


def _is_documentation(source: SourceFile, occurrence: Occurrence) -> bool:
    return not source.is_path and (
        is_documentation_file(source) or source.get_lexical_context(occurrence.start) == LexicalContext.COMMENTS
    )


def _find_dependents(skipped: Occurrences, edited: Occurrences) -> Iterator[tuple[SourceFile, Occurrence]]:
    """Yield the `skipped` occurrences of one name that can refer to the same entity as the `edited` ones."""
    skipped_by_file: dict[SourceFile, list[Occurrence]] = defaultdict(list)
    for source, occurrence in skipped:
        if _can_be_reference(source, occurrence):
            skipped_by_file[source].append(occurrence)
    manifest_paths = [source.path for source, _ in edited if posixpath.basename(source.path) in _MANIFEST_NAMES]
    for source, occurrences in skipped_by_file.items():
        if occurrences[0].skip_reason is SkipReason.LOCK_FILE:
            # A lock file records only what the manifests of its workspace declare.
            workspace_prefix = source.path.removesuffix(posixpath.basename(source.path))
            is_dependent = any(path.startswith(workspace_prefix) for path in manifest_paths)
        else:
            ranges = [(occurrence.start, occurrence.end) for occurrence in occurrences]
            is_dependent = source.is_path or not are_local_variables(source, ranges)
        if is_dependent:
            yield from ((source, occurrence) for occurrence in occurrences)


def _can_be_reference(source: SourceFile, occurrence: Occurrence) -> bool:
    if source.is_path:
        # An import is not recognized as a path, so it would be renamed although its module does not move.
        return source.language == Language.PYTHON
    if occurrence.skip_reason is SkipReason.VENDORED:
        return classify_reference(source, occurrence.start, occurrence.end) != PROSE
    # In generated files, a name inside a longer string is serialized data and not prose.
    return not _is_documentation(source, occurrence)
