"""Rename the include guard of a moved header, if the guard is derived from the header's path."""

import re
from typing import NamedTuple

from codemods.base.enums import Language
from codemods.project.project import Project
from codemods.refactorings.files.move_map import FileMoveMap
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.syntax.cpp.include_guards import find_include_guard
from codemods.syntax.identifiers import is_whole_identifier
from codemods.syntax.source_file import SourceFile, detect_language


class GuardRename(NamedTuple):
    old: bytes
    new: bytes


def plan_guard_renames(moves: FileMoveMap) -> dict[str, GuardRename]:
    """Return the guard renames by header path. A guard is kept if another file contains its old or new name."""
    renames = {}
    for path in moves.list_moved_files():
        source = moves.project.get_file(path) if detect_language(path) is Language.CPP else None
        guard = find_include_guard(source) if source else None
        if guard and (new_name := _derive_guard_name(guard.name, path, moves.get_new_file_path(path))) != guard.name:
            renames[path] = GuardRename(guard.name, new_name)
    excluded_paths = _find_headers_with_shared_guards(renames, moves.project)
    return {path: rename for path, rename in renames.items() if path not in excluded_paths}


def _find_headers_with_shared_guards(renames: dict[str, GuardRename], project: Project) -> set[str]:
    guards = [(path, name) for path, rename in renames.items() for name in (rename.old, rename.new)]

    def find_referenced_headers(source: SourceFile, matches: list[SearchMatch]) -> set[str]:
        header_paths = set()
        for pattern_index, end in matches:
            path, name = guards[pattern_index]
            is_external_code = path != source.path and source.is_python_or_cpp_code(end - 1)
            if is_external_code and is_whole_identifier(source, end - len(name), end):
                header_paths.add(path)
        return header_paths

    patterns = [create_literal_pattern(name) for _, name in guards]
    return set().union(*project.search(patterns, project.list_paths_by_language(Language.CPP), find_referenced_headers))


def _derive_guard_name(guard_name: bytes, old_path: str, new_path: str) -> bytes:
    """Return `guard_name` with the longest suffix of `old_path` that it contains replaced by that of `new_path`."""

    def format_components(components: list[str]) -> bytes:
        text = re.sub(r"[^A-Za-z0-9]", "_", "/".join(components)).encode()
        return text.upper() if guard_name.isupper() else text

    old_components, new_components = old_path.removesuffix(".in").split("/"), new_path.removesuffix(".in").split("/")
    for omitted_count in range(len(old_components)):
        old_suffix = old_components[omitted_count:]
        match = re.search(rb"(?<![A-Za-z0-9])%s(?![A-Za-z0-9])" % format_components(old_suffix), guard_name)
        if not match:
            continue
        has_same_base = new_components[:omitted_count] == old_components[:omitted_count] and len(old_suffix) > 1
        is_full_path = omitted_count == 0
        first_index = omitted_count if has_same_base or is_full_path else -len(old_suffix)
        new_name = guard_name[: match.start()] + format_components(new_components[first_index:])
        new_name += guard_name[match.end() :]
        return guard_name if new_name[:1].isdigit() else new_name
    return guard_name
