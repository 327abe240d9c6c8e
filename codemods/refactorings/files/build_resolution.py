"""Resolve path literals with what the build declares: directory variables and include directories."""

import posixpath

from codemods.base.enums import Language
from codemods.refactorings.files.move_map import FileMoveMap
from codemods.semantic.cmake.build_paths import BuildPaths
from codemods.semantic.cmake.computed_paths import ComputedPaths
from codemods.semantic.cmake.values import (
    CMakeEvaluator,
    Fragment,
    FragmentKind,
    Value,
    iter_leaf_fragments,
    resolve_value,
)
from codemods.semantic.path_index import PathResolution, join_path
from codemods.semantic.system_headers import SYSTEM_HEADERS
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import Command, find_command_at
from codemods.syntax.cmake.path_arguments import find_preceding_keyword
from codemods.syntax.path_literals import PathKind, PathLiteral
from codemods.syntax.source_file import SourceFile

_SLASH = Fragment(FragmentKind.CONSTANT, "/")


def resolve_cmake_literal(source: SourceFile, literal: PathLiteral, moves: FileMoveMap) -> list[PathResolution]:
    """Return the existing paths that `literal` denotes according to the values of CMake variables, if any."""
    command = find_command_at(source, literal.start) if source.language is Language.CMAKE else None
    if not command or (literal.is_install_destination and command.name in ("install", "set")):
        return []
    if source.content.endswith((b"}/", b"}"), 0, literal.start):
        return _resolve_after_variable(source, command, literal, moves)
    if working_directory := _find_working_directory(command, literal):
        directories = moves.database.get_model(CMakeEvaluator).evaluate_arguments(source, command, [working_directory])
        return _resolve_after_prefixes(source, [(*value, _SLASH) for value in directories], literal, moves)
    return _resolve_by_usages(source, command, literal, moves)


def _find_working_directory(command: Command, literal: PathLiteral) -> Token | None:
    """Return the WORKING_DIRECTORY of `command` if `literal` is a path in the command line that runs there."""
    directories = command.list_keyword_values(b"WORKING_DIRECTORY") if literal.has_path_syntax else []
    if directories and find_preceding_keyword(command, command.find_argument_index(literal.start)) == b"COMMAND":
        return directories[0]
    return None


def _resolve_by_usages(
    source: SourceFile, command: Command, literal: PathLiteral, moves: FileMoveMap
) -> list[PathResolution]:
    """Resolve `literal`, which becomes the value of a variable, against the directories that precede that variable."""
    resolutions = []
    for usage in moves.database.get_model(ComputedPaths).find_usages(source, command, literal.start):
        prefix = _extract_prefix(usage.value, source, literal)
        base = _resolve_base(prefix)
        is_path = usage.may_be_source_path and resolve_value(usage.value) is not None
        if is_path and base is not None and moves.exists(target := join_path(base, literal.text)):
            resolutions.append(_create_resolution(source, prefix, base, target))
        elif not literal.has_path_syntax:
            return []  # The word also has a role that must not change.
    return resolutions


def _extract_prefix(value: Value, source: SourceFile, literal: PathLiteral) -> Value:
    """Return the part of `value` before `literal`. It is empty if `literal` is only an operand of a computation."""
    for index, fragment in enumerate(value):
        if fragment.path == source.path and fragment.start <= literal.start < fragment.end:
            return value[:index] if fragment.start == literal.start else (*value[:index], _SLASH)
    return ()


def _resolve_base(prefix: Value) -> str | None:
    """Return the directory that `prefix` denotes, if it ends with a slash and is the same on every platform."""
    if not (prefix and prefix[-1].text.endswith("/")):
        return None
    is_platform_specific = any(fragment.kind is FragmentKind.PLATFORM for fragment in iter_leaf_fragments(prefix))
    return None if is_platform_specific else resolve_value(prefix)


def _create_resolution(source: SourceFile, prefix: Value, base: str, target: str) -> PathResolution:
    starts_at_file = prefix[0].kind is FragmentKind.DIRECTORY and prefix[0].path == source.path
    return PathResolution(target, base, is_file_relative=starts_at_file and base == posixpath.dirname(source.path))


def _resolve_after_variable(
    source: SourceFile, command: Command, literal: PathLiteral, moves: FileMoveMap
) -> list[PathResolution]:
    argument_index = command.find_argument_index(literal.start)
    if argument_index < 0 or literal.end > command.arguments[argument_index].end:
        return []
    argument = command.arguments[argument_index]
    evaluator = moves.database.get_model(CMakeEvaluator)
    start = max(argument.value_range[0], source.content.rfind(b";", argument.start, literal.start) + 1)
    prefixes = evaluator.evaluate_range(source, command, start, literal.start)
    return _resolve_after_prefixes(source, prefixes, literal, moves)


def _resolve_after_prefixes(
    source: SourceFile, prefixes: list[Value], literal: PathLiteral, moves: FileMoveMap
) -> list[PathResolution]:
    evaluator = moves.database.get_model(CMakeEvaluator)
    resolutions = []
    for value in prefixes:
        prefix = evaluator.make_absolute(value, source)
        base = _resolve_base(prefix)
        if base is not None and moves.exists(target := join_path(base, literal.text)):
            resolutions.append(_create_resolution(source, prefix, base, target))
    return resolutions


def is_external_include(literal: PathLiteral, resolution: PathResolution, moves: FileMoveMap) -> bool:
    """Return whether the compiler finds an external header for `literal`, and not the target of `resolution`."""
    if not literal.is_include or resolution.is_file_relative:
        return False
    is_system_header = literal.text in SYSTEM_HEADERS
    is_bare_name = literal.kind is PathKind.ANGLE_INCLUDE and "/" not in literal.text
    if not (is_system_header or is_bare_name) or posixpath.basename(resolution.base) == "include":
        return False
    build_paths = moves.database.get_model(BuildPaths)
    if not build_paths.include_directories.isdisjoint((resolution.base, moves.map_reference_path(resolution.base))):
        return False
    is_generated = moves.project.files.isdisjoint((resolution.target, moves.map_reference_path(resolution.target)))
    return not is_generated and (is_system_header or build_paths.has_complete_include_path)


def find_include_name(old_base: str, new_path: str, moves: FileMoveMap) -> str | None:
    """Return `new_path` relative to an include directory that is declared wherever `old_base` is, if there is one."""
    groups = [
        set(group) for group in moves.database.get_model(BuildPaths).include_directory_groups if old_base in group
    ]
    if not groups:
        return None
    prefixes = [posixpath.join(moves.map_reference_path(directory), "") for directory in set.intersection(*groups)]
    names = [new_path.removeprefix(prefix) for prefix in prefixes if new_path.startswith(prefix)]
    return min(names, key=len, default=None)
