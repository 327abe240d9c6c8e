"""Holds a move after which a module would shadow the standard library or an imported dependency."""

import posixpath
import re
import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.paths import iter_parent_directories
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import Location, Occurrence, get_rename_key
from codemods.checks.context import CheckContext
from codemods.project.project import Project
from codemods.search.scanner import SearchPattern

_SOURCE_ROOTS = ("", "src", "python", "lib")
_REQUIREMENT_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "requirements.txt")


class _TopLevelModule(NamedTuple):
    directory: str
    """The `sys.path` entry from which it is imported."""
    name: str
    old_path: str
    occurrence: Occurrence


def check_module_shadowing(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each move that gives a top-level module the name of a standard or an imported external module."""
    project = context.database.project
    for module in _iter_new_top_level_modules(context):
        if module.name in sys.stdlib_module_names:
            kind = FileConflict.SHADOWS_STANDARD_MODULE
            locations = [Location(module.old_path)] if _is_on_sys_path(module, project) else []
        else:
            kind, locations = FileConflict.SHADOWS_DEPENDENCY, _find_dependency_imports(module, context)
        if locations:
            conflict = create_conflict(kind, module=module.name, path=module.old_path)
            conflicts.hold_rename(get_rename_key(module.occurrence), conflict, locations)


def _iter_new_top_level_modules(context: CheckContext) -> Iterator[_TopLevelModule]:
    files = context.database.project.files
    results = [result for result in context.list_active_path_results() if result.source.path.endswith(".py")]
    new_paths = {result.source.path: compute_new_path(result) for result in results}
    for source, occurrences in results:
        old_directory, old_name = _split_module_file(source.path)
        directory, name = _split_module_file(new_paths[source.path])
        was_top_level = posixpath.join(old_directory, "__init__.py") not in files
        if (was_top_level and name == old_name) or not name.isidentifier() or name.startswith("test_"):
            continue
        edited = [occurrence for occurrence in occurrences if occurrence.edits and not occurrence.rule.merge]
        if edited and not _is_package(directory, old_directory, new_paths, files):
            yield _TopLevelModule(directory, name, source.path, edited[-1])


def _split_module_file(path: str) -> tuple[str, str]:
    return posixpath.split(path.removesuffix("/__init__.py").removesuffix(".py"))


def _is_package(directory: str, old_directory: str, new_paths: Mapping[str, str], files: frozenset[str]) -> bool:
    """Return whether `directory` is a package after the moves, or is inside one."""
    if new_paths.get(f"{old_directory}/__init__.py") == f"{directory}/__init__.py":
        return True
    return any(f"{parent}/__init__.py" in files for parent in iter_parent_directories(f"{directory}/"))


def _list_possible_importers(module: _TopLevelModule, paths: list[str]) -> list[str]:
    """Return the Python files among `paths` that may run with the directory of `module` on `sys.path`."""
    is_global = module.directory in _SOURCE_ROOTS
    return [
        path for path in paths if path.endswith(".py") and (is_global or posixpath.dirname(path) == module.directory)
    ]


def _is_on_sys_path(module: _TopLevelModule, project: Project) -> bool:
    """Return False for a namespace package: a directory that is imported by its name, and that has no script."""
    if module.directory in _SOURCE_ROOTS:
        return True
    siblings = _list_possible_importers(module, list(project.tree.paths))
    if any(b"__main__" in project.read_text(path) for path in siblings):
        return True
    pattern = rb"(?:from|import) +(?:\w+\.)*%s(?:\.| +import)" % re.escape(encode(posixpath.basename(module.directory)))
    python_files = [path for path in project.tree.paths if path.endswith(".py")]
    return not project.find_matching_paths([SearchPattern(pattern, first_match_only=True)], python_files)


def _find_dependency_imports(module: _TopLevelModule, context: CheckContext) -> list[Location]:
    """Return the imports of the new name, unless they are references that were migrated before the move."""
    project, name = context.database.project, re.escape(encode(module.name))
    candidates = context.paths_with_new_names if module.occurrence.rule.spec.replaces_identifier else project.tree.paths
    locations = []
    for path in _list_possible_importers(module, list(candidates)):
        text = project.read_text(path)
        if encode(module.name) not in text:
            continue
        statement = re.search(rb"(?m)^[ \t]*(?:from|import(?: +[\w.]+,)*) +%s\b" % name, text)
        source = project.get_file(path) if statement else None
        if source and statement and (path == module.old_path or _is_dependency(module, text, project)):
            locations.append(Location.from_offset(source, statement.start()))
    return locations


def _is_dependency(module: _TopLevelModule, importer_text: bytes, project: Project) -> bool:
    """Return whether the project requires the name of `module`, or the importer uses nothing that `module` defines."""
    name = re.escape(encode(module.name))
    requirement = rb"""(?im)(?:^\s*|(?<!name = )["'])%s\s*(?:[<>~!\[]|==|["']?,?\s*$|["']\s*[],])""" % name
    if any(re.search(requirement, project.read_text(path)) for path in _REQUIREMENT_FILES if path in project.files):
        return True
    members = set(re.findall(rb"\b%s(?:\.| +import[\s(]+)(\w+)" % name, importer_text))
    definitions = set(re.findall(rb"\w+", project.read_text(module.old_path)))
    package = posixpath.dirname(module.old_path)
    submodules = (f"{package}/{decode(member)}" for member in members)
    has_submodule = any(f"{path}.py" in project.files or path in project.directories for path in submodules)
    return not (members and (members <= definitions or has_submodule))
