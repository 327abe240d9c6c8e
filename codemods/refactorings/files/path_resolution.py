"""The effect of the moves on a path literal: whether it denotes a moved path, and its new text."""

import posixpath
from collections.abc import Iterator
from itertools import pairwise

from codemods.base.paths import has_path_suffix
from codemods.refactorings.files.build_resolution import find_include_name, is_external_include
from codemods.refactorings.files.move_map import FileMoveMap
from codemods.semantic.file_references import (
    list_direct_resolutions,
    may_have_other_base,
    resolve_path_literal,
)
from codemods.semantic.path_index import PathResolution, join_path, list_prefix_splits
from codemods.syntax.path_literal_parser import find_link_destination
from codemods.syntax.path_literals import PathBase, PathKind, PathLiteral
from codemods.syntax.source_file import SourceFile


def find_targets(literal: PathLiteral, source_path: str, moves: FileMoveMap) -> list[PathResolution]:
    """Return the existing paths that `literal` denotes, or else a plausible path inside a moved directory."""
    if literal.is_install_destination:
        return _resolve_installed_header_directory(literal, moves)
    if resolutions := resolve_path_literal(literal, source_path, moves):
        return [resolution for resolution in resolutions if not is_external_include(literal, resolution, moves)]
    candidates = list_direct_resolutions(literal, source_path)
    if may_have_other_base(literal):
        candidates += _resolve_without_prefix(literal, moves)
        if moves.find_move(source_path):
            # In a moved file, any text would be plausible as a path below the file's directory.
            candidates.sort(key=lambda candidate: candidate.is_file_relative)
    return [candidate for candidate in candidates if _is_candidate_target(candidate, literal, moves)][:1]


def resolve_link_label(source: SourceFile, literal: PathLiteral, moves: FileMoveMap) -> list[PathResolution]:
    """Return the target of the Markdown link whose label is `literal`, if the label is a suffix of that path."""
    destination = find_link_destination(source, literal)
    if destination is None:
        return []
    resolutions = []
    for resolution in find_targets(destination, source.path, moves):
        if has_path_suffix(resolution.target, literal.text):
            base = resolution.target.removesuffix(literal.text).removesuffix("/")
            resolutions.append(PathResolution(resolution.target, base))
    return resolutions


def _resolve_installed_header_directory(literal: PathLiteral, moves: FileMoveMap) -> list[PathResolution]:
    """Return the directory below `include` that the install destination `literal` mirrors, if it stays below it.

    The includes in the installed headers spell the name of that directory, so the destination must follow it.
    """
    is_below_include = literal.base is PathBase.INSTALL_INCLUDE_DIRECTORY
    suffix = f"include/{literal.text}" if is_below_include else literal.text
    if not suffix.startswith("include/"):
        return []
    resolutions = []
    for path in moves.path_index.find_by_suffix(suffix):
        new_path, include_prefix = moves.map_reference_path(path), f"{path.removesuffix(suffix)}include/"
        if new_path.startswith(include_prefix) and not moves.project.directories.isdisjoint((path, new_path)):
            resolutions.append(PathResolution(path, path.removesuffix(literal.text).removesuffix("/")))
    return resolutions


def _resolve_without_prefix(literal: PathLiteral, moves: FileMoveMap) -> Iterator[PathResolution]:
    adjacent_components = pairwise(literal.text.split("/"))
    for resolution, (parent_name, name) in zip(list_prefix_splits(literal.text), adjacent_components, strict=True):
        # If some directory `examples` contains `sdk`, then `examples/sdk` does not denote the top-level `sdk`.
        parents = moves.path_index.find_by_suffix(parent_name)
        if not any(moves.exists(join_path(parent, name)) for parent in parents):
            yield resolution


def _is_candidate_target(resolution: PathResolution, literal: PathLiteral, moves: FileMoveMap) -> bool:
    """Return whether `literal` denotes a moved path although it is generated, is a glob, or has a prefix."""
    move = moves.find_move(resolution.target)
    if not move:
        return False
    child_name = resolution.target[len(move.old) + 1 :].partition("/")[0]
    has_existing_child = bool(child_name) and moves.exists(f"{move.old}/{child_name}")
    if has_existing_child or "/" in move.old:
        return True
    if resolution.prefix:
        return posixpath.basename(resolution.prefix.rstrip("/")).lower() in moves.repository_names
    return bool(child_name) and literal.kind is not PathKind.ANGLE_INCLUDE


def format_new_path(
    literal: PathLiteral, resolution: PathResolution, source_path: str, moves: FileMoveMap
) -> str | None:
    """Return the text of `literal` after the moves, or None if its target is no longer below its base."""
    new_target, text = moves.map_reference_path(resolution.target), literal.text
    dot_prefix = "./" if text.startswith("./") else ""
    if not resolution.base and not resolution.is_file_relative:
        return text if new_target == resolution.target else resolution.prefix + dot_prefix + new_target
    new_directory = posixpath.dirname(moves.get_new_file_path(source_path))
    new_base = new_directory if resolution.is_file_relative else moves.map_reference_path(resolution.base)
    if join_path(new_base, text) == new_target:
        return text
    follows_variable = literal.base is PathBase.VARIABLE
    is_plain_text = literal.kind is PathKind.TEXT and not follows_variable
    if is_plain_text and "/" not in text and "." in text:
        return posixpath.basename(new_target)
    relative_path = posixpath.relpath(f"/{new_target}", f"/{new_base}")
    may_leave_base = follows_variable or (resolution.is_file_relative and not is_plain_text)
    if may_leave_base or not relative_path.startswith("../"):
        return relative_path if relative_path.startswith(".") else dot_prefix + relative_path
    if literal.is_include and (include_name := find_include_name(resolution.base, new_target, moves)):
        return include_name
    if literal.kind is PathKind.QUOTED_INCLUDE:
        return posixpath.relpath(f"/{new_target}", f"/{new_directory}")
    return None if literal.kind is PathKind.ANGLE_INCLUDE else new_target
