"""Resolve a path that is written in text to the files and directories of the repository."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

from codemods.base.paths import iter_parent_directories
from codemods.semantic.path_index import PathIndex, PathResolution, join_path
from codemods.syntax.path_literals import PathBase, PathKind, PathLiteral
from codemods.syntax.path_references import PathReference


class KnownPaths(Protocol):
    """The files and directories to which a path literal can resolve."""

    @property
    def path_index(self) -> PathIndex:
        """The index of all of them."""

    def exists(self, path: str) -> bool:
        """Return whether `path` is one of them."""


def list_direct_resolutions(literal: PathLiteral, source_path: str) -> list[PathResolution]:
    """Return `literal` joined to each base that it may have, the likeliest first. The targets need not exist."""
    directory = posixpath.dirname(source_path)
    file_relative = PathResolution(join_path(directory, literal.text), directory, is_file_relative=True)
    root_relative = PathResolution(join_path("", literal.text), "")
    if literal.base is PathBase.FILE_DIRECTORY:
        return [file_relative]
    if literal.base is PathBase.ROOT or literal.kind is PathKind.ANGLE_INCLUDE:
        return [root_relative]
    prefers_root = literal.kind in (PathKind.TEXT, PathKind.BAZEL_PACKAGE) and not literal.text.startswith(".")
    return [root_relative, file_relative] if prefers_root else [file_relative, root_relative]


def may_have_other_base(literal: PathLiteral) -> bool:
    """Return whether `literal` may be relative to a directory other than those of its direct resolutions."""
    return literal.base is not PathBase.FILE_DIRECTORY and ".." not in literal.text.split("/")


def resolve_path_literal(literal: PathLiteral, source_path: str, known_paths: KnownPaths) -> list[PathResolution]:
    """Return the known paths that `literal` in `source_path` denotes: several if it is ambiguous."""
    for resolution in list_direct_resolutions(literal, source_path):
        if known_paths.exists(resolution.target):
            return [resolution]
    is_distinctive = "/" in literal.text or ("." in literal.text and literal.base is PathBase.UNKNOWN)
    if not (is_distinctive and may_have_other_base(literal)):
        return []
    resolutions = [resolution for resolution in known_paths.path_index.resolve_path(literal.text) if resolution.base]
    return _select_nearest(resolutions, source_path) if literal.is_include and resolutions else resolutions


def _select_nearest(resolutions: list[PathResolution], source_path: str) -> list[PathResolution]:
    """Return the `resolutions` whose base has the longest common prefix with `source_path`."""
    lengths = [len(posixpath.commonpath([resolution.base, source_path])) for resolution in resolutions]
    max_length = max(lengths)
    return [resolution for resolution, length in zip(resolutions, lengths, strict=True) if length == max_length]


class FileReferenceResolver:
    """Tells whether the file that a reference denotes is renamed, because the reference changes only with it."""

    def __init__(self, new_paths: Mapping[str, str]) -> None:
        """`new_paths` maps each path that contains an old name to its new path, which may be the same."""
        self._new_paths = new_paths
        self._files_by_path: dict[str, list[str]] = defaultdict(list)
        self._unrenamed_components: set[str] = set()
        for file in new_paths:
            for path in (file, *iter_parent_directories(file)):
                self._files_by_path[path].append(file)
            self._unrenamed_components.update(
                component for index, component in enumerate(file.split("/")) if not self._is_renamed(file, index)
            )
        self._path_index = PathIndex(self._files_by_path)
        self._moved_files_by_target: dict[tuple[str, int], list[str]] = {}
        self._matches_by_text: dict[tuple[str, int], dict[int, list[str]]] = {}
        self._moved_files_by_reference: dict[PathReference, list[str] | None] = {}

    def is_target_unmoved(self, reference: PathReference) -> bool:
        """Return whether `reference` denotes a file or directory of the repository that keeps its `component`."""
        return reference.component in self._unrenamed_components and self._resolve_reference(reference) == []

    def find_moved_targets(self, reference: PathReference) -> list[str]:
        """Return the moved files that `reference` denotes, or that are in the directory that it denotes."""
        return self._resolve_reference(reference) or []

    def _resolve_reference(self, reference: PathReference) -> list[str] | None:
        """Return the moved files of the paths that share the most components with `reference`, or None if none does."""
        if reference not in self._moved_files_by_reference:
            groups_by_score = defaultdict(list)
            leading, component, trailing = reference
            # A generated file resolves to its innermost existing directory.
            for trailing_count in range(len(trailing) + 1):
                text = "/".join((*leading, component, *trailing[:trailing_count]))
                for score, moved_files in self._match_text(text, trailing_count).items():
                    groups_by_score[score].append(moved_files)
            best_files = _concatenate_groups(groups_by_score[max(groups_by_score)]) if groups_by_score else None
            self._moved_files_by_reference[reference] = best_files
        return self._moved_files_by_reference[reference]

    def _match_text(self, text: str, trailing_count: int) -> dict[int, list[str]]:
        """Return, by score, the moved files of the paths that `text` may denote.

        `trailing_count` components of `text` follow the renamed one. Each adds 1 to the score, and each component
        before the repository root subtracts 1.
        """
        key = text, trailing_count
        if key not in self._matches_by_text:
            groups_by_score = defaultdict(list)
            for resolution in self._path_index.resolve_path(text):
                component_index = resolution.target.count("/") - trailing_count
                if component_index >= 0:
                    score = trailing_count - resolution.prefix.count("/")
                    groups_by_score[score].append(self._list_moved_files(resolution.target, component_index))
            self._matches_by_text[key] = {
                score: _concatenate_groups(groups) for score, groups in groups_by_score.items()
            }
        return self._matches_by_text[key]

    def _list_moved_files(self, target: str, component_index: int) -> list[str]:
        """Return the files at or below `target` whose component at `component_index` is renamed."""
        key = target, component_index
        if key not in self._moved_files_by_target:
            files = self._files_by_path[target]
            self._moved_files_by_target[key] = [file for file in files if self._is_renamed(file, component_index)]
        return self._moved_files_by_target[key]

    def _is_renamed(self, file: str, component_index: int) -> bool:
        components, new_components = file.split("/"), self._new_paths[file].split("/")
        return len(components) != len(new_components) or components[component_index] != new_components[component_index]


def _concatenate_groups(groups: Sequence[list[str]]) -> list[str]:
    """Return the paths of all `groups`. A single group is not copied, because many references share it."""
    return groups[0] if len(groups) == 1 else [path for group in groups for path in group]
