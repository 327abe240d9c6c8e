"""Holds a move after which CMake would no longer find the file, or would select it for another target."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.paths import collect_directories, get_module_stem, iter_parent_directories
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import compute_new_path
from codemods.changes.occurrences import Location, get_rename_key
from codemods.checks.context import CheckContext
from codemods.checks.migrated_values import ValueMigrator
from codemods.semantic.cmake.build_paths import (
    COMPILED_SUFFIXES,
    BuildPaths,
    Glob,
    list_enclosing_list_files,
    list_glob_filters,
    matches_glob,
)
from codemods.semantic.cmake.computed_paths import ComputedArgument, ComputedPaths
from codemods.semantic.cmake.values import (
    SOURCE_ROOT,
    CMakeEvaluator,
    Fragment,
    FragmentKind,
    Value,
    compute_value,
    format_value,
    resolve_value,
)
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.operations import Operator, parse_operation
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.path_references import LIST_FILE
from codemods.syntax.source_file import SourceFile, cache_per_file

_FILE_SYSTEM_COMMANDS = ("file", "add_test", "add_custom_command", "add_custom_target", "execute_process")


class _FileMove(NamedTuple):
    new_path: str
    rename_key: str


class _BrokenReference(NamedTuple):
    kind: FileConflict
    rename_key: str
    source: SourceFile
    offset: int


def check_cmake_moves(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each move of a [paths] rule that a glob, a computed path or `find_package` does not follow."""
    moves = {
        result.source.path: _FileMove(compute_new_path(result), get_rename_key(occurrence))
        for result in context.list_active_path_results()
        for occurrence in result.occurrences
        if occurrence.edits and not occurrence.rule.spec.replaces_identifier
    }
    if not moves:
        return
    for kind, rename_key, source, offset in _MoveVerifier(context, moves).iter_broken_references():
        conflicts.hold_rename(rename_key, create_conflict(kind), [Location.from_offset(source, offset)])


class _MoveVerifier:
    def __init__(self, context: CheckContext, moves: dict[str, _FileMove]) -> None:
        self._moves = moves
        self._project = context.database.project
        self._evaluator = context.database.get_model(CMakeEvaluator)
        self._build_paths = context.database.get_model(BuildPaths)
        self._computed_paths = context.database.get_model(ComputedPaths)
        self._rename_keys = {move.rename_key for move in moves.values()}
        self._stems = set(map(get_module_stem, self._rename_keys))
        self._lower_case_stems = {stem.lower() for stem in self._stems}
        self._migrator = ValueMigrator(context.active_results)

    def iter_broken_references(self) -> Iterator[_BrokenReference]:
        """Yield each CMake command whose relation to a moved file would change."""
        yield from self._iter_changed_globs()
        yield from self._iter_lost_modules()
        for source in self._list_referring_files():
            for argument in self._iter_computed_arguments(source):
                if key := self._find_stale_file(argument) or self._find_stale_directory(argument):
                    yield _BrokenReference(FileConflict.COMPUTED_PATH, key, source, argument.offset)
                elif key := self._find_removed_directory(argument):
                    yield _BrokenReference(FileConflict.DIRECTORY_REMOVED, key, source, argument.offset)

    def _resolve_new_value(self, value: Value) -> str | None:
        return resolve_value(self._migrator.migrate_value(value))

    def _iter_changed_globs(self) -> Iterator[_BrokenReference]:
        globs_by_consumers = defaultdict(list)
        new_paths = (move.new_path for move in self._moves.values())
        for glob in self._build_paths.iter_globs([*self._moves, *new_paths]):
            globs_by_consumers[glob.consumers].append(glob)
        for globs in globs_by_consumers.values():
            old_patterns = [(glob, resolve_value(glob.pattern)) for glob in globs]
            new_patterns = [(glob, self._resolve_new_value(glob.pattern)) for glob in globs]
            for path, move in self._globbed_moves.items():
                old_glob, new_glob = _find_glob(path, old_patterns), _find_glob(move.new_path, new_patterns)
                key = move.rename_key
                if old_glob and new_glob:
                    yield from self._iter_changed_filters(old_glob, path)
                    yield from self._iter_stale_stems(old_glob, path)
                elif old_glob:
                    yield _BrokenReference(FileConflict.FILE_LEAVES_GLOB, key, old_glob.source, old_glob.command.start)
                elif new_glob and move.new_path.endswith(COMPILED_SUFFIXES) and not new_glob.is_copy:
                    yield _BrokenReference(FileConflict.FILE_ENTERS_GLOB, key, new_glob.source, new_glob.command.start)

    def _iter_changed_filters(self, glob: Glob, path: str) -> Iterator[_BrokenReference]:
        """Yield each filter of `glob` that would treat the moved file `path` differently."""
        move = self._globbed_moves[path]
        for command in list_glob_filters(glob):
            regex = command.arguments[-1]
            old_regex, new_regex = decode(regex.value), self._migrate_argument(glob.source, regex)
            if _matches_regex(old_regex, path) != _matches_regex(new_regex, move.new_path):
                yield _BrokenReference(FileConflict.GLOB_FILTER_CHANGES, move.rename_key, glob.source, command.start)

    def _iter_stale_stems(self, glob: Glob, path: str) -> Iterator[_BrokenReference]:
        """Yield each argument that would retain the stem of `path`, if the file of `glob` derives names from stems."""
        move = self._globbed_moves[path]
        old_stem, new_stem = get_module_stem(path), get_module_stem(move.new_path)
        if old_stem == new_stem or glob.is_copy or not _computes_stems(glob.source):
            return
        for command in parse_commands(glob.source):
            for argument in command.arguments:
                is_old_stem = decode(argument.value) == old_stem and command.name != "message"
                if is_old_stem and self._migrate_argument(glob.source, argument) != new_stem:
                    yield _BrokenReference(FileConflict.STEM_IS_NAME, move.rename_key, glob.source, argument.start)

    def _migrate_argument(self, source: SourceFile, argument: Token) -> str:
        """Return the text of `argument` after the edits. Its variables are not evaluated."""
        fragment = Fragment(FragmentKind.TEXT, decode(argument.value), source.path, *argument.value_range)
        return self._migrator.migrate_value((fragment,))[0].text

    def _iter_lost_modules(self) -> Iterator[_BrokenReference]:
        """Yield each command that would no longer find the module or the configuration file that it loads."""
        if not any(path.endswith(".cmake") for path in self._moves):
            return
        for source, command in self._evaluator.find_commands("find_package", "find_dependency", "include"):
            # The literal name of an included module is replaced by a path if necessary.
            if command.name == "include" and not any(b"${" in argument.text for argument in command.arguments[:1]):
                continue
            for name in self._evaluator.evaluate_arguments(source, command, command.arguments[:1]):
                candidates = self._list_module_candidates(source, command, name)
                for path in self._moves.keys() & map(resolve_value, candidates):
                    new_path, key = self._moves[path]
                    if new_path not in map(self._resolve_new_value, candidates):
                        yield _BrokenReference(FileConflict.MODULE_LEAVES_SEARCH_PATH, key, source, command.start)

    def _list_module_candidates(self, source: SourceFile, command: Command, name: Value) -> list[Value]:
        """Return the paths at which `command` searches for the module or the package `name`."""
        name_text = format_value(name)
        if name_text is None or "/" in name_text:
            return []
        if command.name == "include":
            searches = [("CMAKE_MODULE_PATH", "/", name, ".cmake")]
        else:
            searches = [
                ("CMAKE_MODULE_PATH", "/Find", name, ".cmake"),
                (f"{name_text}_DIR", "/", name, "Config.cmake"),
                (f"{name_text}_DIR", "/", compute_value(Operator.LOWER_CASE, [name]), "-config.cmake"),
            ]
        return [
            (*directory, Fragment(FragmentKind.CONSTANT, prefix), *stem, Fragment(FragmentKind.CONSTANT, suffix))
            for variable, prefix, stem, suffix in searches
            for directory in self._evaluator.evaluate_variable(variable, source, command.start)
        ]

    def _list_referring_files(self) -> list[SourceFile]:
        """Return the CMake files that contain the stem of a moved path, the list files above one, and moved ones."""
        stems = [re.escape(encode(stem)) for stem in self._stems]
        list_files = sorted(list_enclosing_list_files(self._moves) & self._project.files)
        paths = [*list_files, *(path for path in self._moves if path.endswith(".cmake"))]
        sources = [*self._evaluator.find_files(b"|".join(stems)), *map(self._project.get_file, paths)]
        return list(dict.fromkeys(filter(None, sources)))

    def _iter_computed_arguments(self, source: SourceFile) -> Iterator[ComputedArgument]:
        yield from self._computed_paths.iter_arguments(source)
        for command in parse_commands(source):
            stems = (get_module_stem(decode(argument.value)).lower() for argument in command.arguments)
            if not self._lower_case_stems.isdisjoint(stems):
                yield from self._computed_paths.iter_call_arguments(source, command)

    def _find_stale_file(self, argument: ComputedArgument) -> str | None:
        """Return the key of the move after which `argument` would not denote the file that it denotes now."""
        value = argument.value
        if argument.command.name == "add_subdirectory":
            value = (*value, Fragment(FragmentKind.CONSTANT, f"/{LIST_FILE}"))
        path = resolve_value(value) or ""
        # A name without a suffix is more often that of a target than that of a file.
        if not (argument.may_be_source_path and path in self._project.files and "." in posixpath.basename(path)):
            return None
        if _is_edited_literal(argument, self._migrator):
            return None
        new_value_path = self._resolve_new_value(value)
        if move := self._moves.get(path):
            return move.rename_key if new_value_path != move.new_path else None
        if new_value_path == self._migrator.get_new_path(path):
            return None
        keys = map(get_rename_key, self._migrator.iter_occurrences(value))
        return next((key for key in keys if key in self._rename_keys), None)

    def _find_stale_directory(self, argument: ComputedArgument) -> str | None:
        """Return the key of the move of the include directory `argument`, if `argument` would not change."""
        if not (argument.may_be_source_path and argument.command.name.endswith("include_directories")):
            return None
        path = resolve_value(argument.value) or ""
        if path not in self._emptied_directories or self._resolve_new_value(argument.value) != path:
            return None
        key = self._emptied_directories[path]
        return key if f"{path}/".startswith(f"{key}/") else None

    def _find_removed_directory(self, argument: ComputedArgument) -> str | None:
        """Return the key of a move that removes the WORKING_DIRECTORY `argument`, or a directory before its `..`."""
        new_text = format_value(self._migrator.migrate_value(argument.value)) or ""
        directories = [new_text] if argument.preceding_text == b"WORKING_DIRECTORY" else []
        has_new_ascent = new_text.count("/..") > (format_value(argument.value) or "").count("/..")
        # CMake normalizes the paths of sources and of include directories, but the operating system resolves others.
        if has_new_ascent and argument.command.name in _FILE_SYSTEM_COMMANDS:
            directories += (new_text[: ascent.start()] for ascent in re.finditer(r"/\.\.", new_text))
        paths = (resolve_value((Fragment(FragmentKind.CONSTANT, directory),)) for directory in directories)
        return next(
            (self._emptied_directories[path] for path in paths if path and path in self._emptied_directories), None
        )

    @cached_property
    def _globbed_moves(self) -> dict[str, _FileMove]:
        """The moves of the files, and of the directories that `add_subdirectory` can receive from a glob."""
        directory_moves = {
            posixpath.dirname(path): move._replace(new_path=posixpath.dirname(move.new_path))
            for path, move in self._moves.items()
            if path.endswith(f"/{LIST_FILE}")
        }
        return self._moves | directory_moves

    @cached_property
    def _emptied_directories(self) -> dict[str, str]:
        """The directories that contain no file after the moves, each with the key of a move out of it."""
        keys = {
            directory: move.rename_key
            for path, move in self._moves.items()
            for directory in iter_parent_directories(path)
        }
        new_directories = {self._migrator.get_new_path(path).rpartition("/")[0] for path in self._project.files}
        new_directories |= collect_directories(new_directories)
        return {directory: key for directory, key in keys.items() if directory not in new_directories}


def _is_edited_literal(argument: ComputedArgument, migrator: ValueMigrator) -> bool:
    """Return whether `argument` is an edited literal of `add_subdirectory`, whose edit may add a second argument."""
    command = argument.command
    if command.name != "add_subdirectory" or b"${" in command.arguments[0].text:
        return False
    return any(migrator.iter_occurrences(argument.value[-1:]))


@cache_per_file
def _computes_stems(source: SourceFile) -> bool:
    operations = filter(None, map(parse_operation, parse_commands(source)))
    return any(operation.operator is Operator.STEM for operation in operations)


def _matches_regex(argument_text: str, path: str) -> bool | None:
    """Return whether the CMake regular expression matches the absolute `path`, or None if it cannot be evaluated."""
    # Directory variables only anchor the expression. CMake removes one level of backslashes from an argument.
    regex = re.sub(r"\\(.)", r"\1", re.sub(r"\$\{\w+\}", ".*", argument_text))
    try:
        return re.search(regex, f"{SOURCE_ROOT}/{path}") is not None
    except re.error:
        return None


def _find_glob(path: str, patterns: Sequence[tuple[Glob, str | None]]) -> Glob | None:
    for glob, pattern in patterns:
        if pattern and matches_glob(path, pattern, is_recursive=glob.is_recursive):
            return glob
    return None
