"""Holds a move that changes the name of a module, if a reference that involves Cython would keep the old name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.base.text import RangeSet
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import Location, deduplicate_edits, get_rename_key
from codemods.checks.context import CheckContext
from codemods.rules.kinds import RuleKind
from codemods.search.scanner import create_literal_pattern
from codemods.syntax.foreign_languages import CYTHON_SUFFIXES
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.source_file import SourceFile
from codemods.syntax.suppressions import find_suppressed_ranges

_IMPORT_PREFIX = re.compile(rb"[ \t]*(?:from (\.?)[\w.]*(?: c?import [\w, (]*)?|c?import [\w., ]*)")


class _ModuleMove(NamedTuple):
    key: str
    path: str
    package: str
    """The unqualified name of the old directory."""
    stem: str
    keeps_stem: bool


def check_cython_imports(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each [paths] rule that leaves an import of a Cython module, or a module reference in Cython, unchanged."""
    if context.analyzed_paths is not None:
        return
    moves = list(_iter_module_moves(context))
    moves_by_stem = defaultdict(list)
    for move in moves:
        moves_by_stem[move.stem].append(move)
    moved_paths = {move.path for move in moves}
    results = context.index_active_content_results()
    project, stems = context.database.project, list(moves_by_stem)
    paths = [path for path in project.tree.paths if path.endswith(CYTHON_SUFFIXES)]
    if any(path.endswith(".pyx") for path in moved_paths):
        paths += project.list_paths_by_language(Language.PYTHON)
    patterns = [create_literal_pattern(stem, first_match_only=True) for stem in stems]
    for path, matches in project.search(patterns, paths, lambda source, matches: (source.path, matches)):
        source = project.get_file(path)
        assert source is not None
        edits = deduplicate_edits(results[path].occurrences) if path in results else ()
        handled_ranges = RangeSet([*((edit.start, edit.end) for edit in edits), *find_suppressed_ranges(source)])
        for move in (move for index, _ in matches for move in moves_by_stem[stems[index]]):
            if not (path.endswith(CYTHON_SUFFIXES) or move.path.endswith(".pyx")):
                continue
            for start, end in _iter_references(source, move, is_importer_moved=path in moved_paths):
                if not handled_ranges.overlaps(start, end):
                    conflict = create_conflict(BindingConflict.STALE_CYTHON_IMPORT, name=move.stem)
                    conflicts.hold_rename(move.key, conflict, [Location.from_offset(source, start)])


def _iter_module_moves(context: CheckContext) -> Iterator[_ModuleMove]:
    for result in context.active_results:
        path, occurrences = result.source.path, result.occurrences
        if not (result.source.is_path and path.endswith((".py", ".pyx", ".pxd"))):
            continue
        occurrence = next((occurrence for occurrence in occurrences if occurrence.rule.kind is RuleKind.PATHS), None)
        old_name, new_name = _get_package_and_stem(path), _get_package_and_stem(compute_new_path(result))
        if occurrence and old_name != new_name and old_name[1] != "__init__":
            yield _ModuleMove(get_rename_key(occurrence), path, *old_name, keeps_stem=old_name[1] == new_name[1])


def _get_package_and_stem(path: str) -> tuple[str, str]:
    *_, package, file_name = f"/{path}".split("/")
    return package, file_name.partition(".")[0]


def _iter_references(source: SourceFile, move: _ModuleMove, *, is_importer_moved: bool) -> Iterator[tuple[int, int]]:
    """Yield the ranges that need an edit: each import of the module, and each use of the variable that one binds."""
    content, is_bound = source.content, False
    for start, end in find_whole_identifiers(source, move.stem):
        line_start = source.get_line_range(start)[0]
        statement = _IMPORT_PREFIX.fullmatch(content, line_start, start)
        is_qualified = content.endswith(b".", 0, start)
        if statement is None:
            if is_bound and not (move.keeps_stem or is_qualified) and content.startswith(b".", end):
                yield start, end
            continue
        is_relative = bool(statement[1])
        has_package = bool(move.package) and bool(find_whole_identifiers(source, move.package, line_start, start))
        is_top_level = not move.keeps_stem and statement[0].split() in ([b"from"], [b"import"], [b"cimport"])
        if has_package or is_top_level or (is_relative and not (move.keeps_stem and is_importer_moved)):
            is_bound = is_bound or (b"import " in statement[0] and not is_qualified)
            yield line_start, end
