"""Holds the move of a header to a path at which the compiler would find it instead of an external header."""

import posixpath
from collections.abc import Iterator

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.base.paths import get_module_stem, has_path_suffix
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import FileResult, Location, get_rename_key
from codemods.checks.context import CheckContext
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cmake.build_paths import COMPILED_SUFFIXES, BuildPaths
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.path_index import list_prefix_splits
from codemods.semantic.system_headers import SYSTEM_HEADERS
from codemods.syntax.cpp.directives import find_include_at
from codemods.syntax.source_file import SourceFile, detect_language


def check_shadowed_headers(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each move that gives a header the name of a system header, or of one that `#include <...>` names."""
    database = context.database
    moves = [(result, compute_new_path(result)) for result in context.active_results if _is_header_path(result.source)]
    basenames = {posixpath.basename(new_path) for result, new_path in moves if _is_named_by_rule(result, new_path)}
    locations_by_header = _find_angle_includes(sorted(basenames), context)
    for result, new_path in moves:
        for directory, header in _iter_include_names(new_path):
            is_included = header in SYSTEM_HEADERS or header in locations_by_header
            if not is_included or not _shadows_header(result.source.path, directory, header, database):
                continue
            conflict = create_conflict(FileConflict.HEADER_SHADOWS_EXTERNAL, header=header)
            locations = locations_by_header.get(header, [Location(result.source.path)])
            for occurrence in result.occurrences:
                conflicts.hold_rename(get_rename_key(occurrence), conflict, locations)


def _is_header_path(source: SourceFile) -> bool:
    return (
        source.is_path and detect_language(source.path) is Language.CPP and not source.path.endswith(COMPILED_SUFFIXES)
    )


def _is_named_by_rule(result: FileResult, new_path: str) -> bool:
    """Return whether a rule supplies the whole new name of the file, for which the scan has then searched."""
    return any(occurrence.new in (new_path, get_module_stem(new_path)) for occurrence in result.occurrences)


def _iter_include_names(path: str) -> Iterator[tuple[str, str]]:
    """Yield each directory above `path`, with the name by which it is included from there."""
    yield "", path
    for split in list_prefix_splits(path):
        yield split.prefix.removesuffix("/"), split.target


def _shadows_header(old_path: str, directory: str, header: str, database: SemanticDatabase) -> bool:
    """Return whether `header`, which is now external, would be found in `directory`."""
    had_same_name = has_path_suffix(old_path, header)
    is_in_own_directory = (
        "/" in header and posixpath.join(directory, header.partition("/")[0]) in database.project.directories
    )
    if is_in_own_directory and header not in SYSTEM_HEADERS:
        return False
    if had_same_name and header not in SYSTEM_HEADERS:
        return False
    include_directories = database.get_model(BuildPaths).include_directories
    was_shadowed = had_same_name and old_path.removesuffix(header).removesuffix("/") in include_directories
    return directory in include_directories and not was_shadowed


def _find_angle_includes(basenames: list[str], context: CheckContext) -> dict[str, list[Location]]:
    def list_includes(source: SourceFile, matches: list[SearchMatch]) -> list[tuple[str, Location]]:
        includes = filter(None, (find_include_at(source, end - 2) for _, end in matches))
        return [(decode(include[2]), Location.from_offset(source, include.start())) for include in includes]

    if not basenames:
        return {}
    patterns = [create_literal_pattern(encode(f"{basename}>")) for basename in basenames]
    locations_by_header: dict[str, list[Location]] = {}
    for file_includes in context.database.project.search(patterns, context.paths_with_new_names, list_includes):
        for header, location in file_includes:
            locations_by_header.setdefault(header, []).append(location)
    return locations_by_header
