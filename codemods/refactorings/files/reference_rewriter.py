"""Update the references to moved paths, and the relative paths inside moved files."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from codemods.base.copying_edits import infer_copied_words
from codemods.base.edits import TextEdit, minimize_edit
from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.files import FileConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.remediations import KeepText
from codemods.refactorings.files.bazel_labels import (
    expand_bazel_label,
    find_new_packages,
    format_file_label,
    has_default_target,
)
from codemods.refactorings.files.build_resolution import resolve_cmake_literal
from codemods.refactorings.files.include_guards import GuardRename, plan_guard_renames
from codemods.refactorings.files.move_map import FileMoveMap
from codemods.refactorings.files.path_resolution import find_targets, format_new_path, resolve_link_label
from codemods.rules.model import Rule
from codemods.semantic.path_index import PathResolution
from codemods.syntax.cmake.parser import find_command_at
from codemods.syntax.cpp.directives import INCLUDE
from codemods.syntax.path_literal_parser import parse_path_literal
from codemods.syntax.path_literals import BAZEL_FILES, PathBase, PathKind, PathLiteral
from codemods.syntax.source_file import SourceFile

_GUARD_WORD = rb"[A-Za-z0-9]+"
_PATH_CANDIDATE = re.compile(rb"[\w-][./]\w|\.\./|/\.\.|(?i:subdirectory|directories)\s*\(\s*\w")
_PARENT_DIRECTORY_ARGUMENT = re.compile(rb'(?<=[\s("])\.\.(?=[\s)"])')


class PathReferenceRewriter:
    def __init__(self, moves: FileMoveMap) -> None:
        self._moves = moves

    def rewrite_path_references(self, source: SourceFile, match_ends: list[int]) -> Iterator[Occurrence]:
        """Yield the occurrences in `source`. `match_ends` are the sorted end offsets of the stems of moved paths."""
        source_move = self._moves.find_move(source.path)
        if source_move and self._moves.get_new_file_path(source.path) != source.path:
            match_ends = sorted([*match_ends, *_find_path_candidate_ends(source)])
            if source.language is Language.CPP:
                yield from self._rename_include_guard(source, source_move.rule)
        previous_literal_end = 0
        for end in match_ends:
            literal = parse_path_literal(source, end - 1) if end > previous_literal_end else None
            if literal is None:
                continue
            previous_literal_end = literal.end
            may_be_path = literal.has_path_syntax or source.language is Language.CMAKE
            if may_be_path and (occurrence := self._rewrite_literal(source, literal)):
                yield occurrence

    @cached_property
    def _guard_renames(self) -> dict[str, GuardRename]:
        return plan_guard_renames(self._moves)

    @cached_property
    def _bazel_packages(self) -> set[str]:
        return find_new_packages(self._moves)

    def _rename_include_guard(self, source: SourceFile, rule: Rule) -> Iterator[Occurrence]:
        if rename := self._guard_renames.get(source.path):
            for match in re.finditer(rb"\b%s\b" % rename.old, source.content):
                edit = infer_copied_words(source.content, TextEdit(*match.span(), rename.new), _GUARD_WORD)
                yield Occurrence(edit.start, edit.end, rule, decode(rename.old), decode(rename.new), (edit,))

    def _rewrite_literal(self, source: SourceFile, literal: PathLiteral) -> Occurrence | None:
        literal = expand_bazel_label(source, literal, self._moves)
        resolutions_by_text = self._group_resolutions_by_new_text(source, literal)
        is_ambiguous = len(resolutions_by_text) > 1
        resolutions_by_text.pop(literal.text, None)
        if not resolutions_by_text or (is_ambiguous and not literal.is_include):
            return None
        new_text, resolution = next(iter(resolutions_by_text.items()))
        move = self._moves.find_move(resolution.target) or self._moves.find_move(source.path)
        if not move or (move.new == source.path and not move.moves_files):
            return None
        if move.rule.new is None:
            return Occurrence(literal.start, literal.end, move.rule, literal.text, None)
        occurrence = Occurrence(literal.start, literal.end, move.rule, literal.text, new_text or move.new)
        if new_text is None or is_ambiguous:
            kind = FileConflict.AMBIGUOUS_INCLUDE if new_text else FileConflict.HEADER_LEAVES_INCLUDE_DIRECTORY
            return occurrence._replace(conflict=create_conflict(kind, KeepText(literal.text)))
        return occurrence._replace(edits=(_create_edit(source, literal, new_text),))

    def _group_resolutions_by_new_text(
        self, source: SourceFile, literal: PathLiteral
    ) -> dict[str | None, PathResolution]:
        is_module = literal.kind is PathKind.CMAKE_MODULE
        file_literal = literal._replace(text=f"{literal.text}.cmake") if is_module else literal
        resolutions = resolve_cmake_literal(source, literal, self._moves)
        if resolutions:
            literal = literal._replace(base=PathBase.VARIABLE, kind=PathKind.TOOL_INPUT)
        elif literal.has_path_syntax:
            resolutions = resolve_link_label(source, literal, self._moves)
            resolutions = resolutions or find_targets(file_literal, source.path, self._moves)
        return {self._format_literal(source, literal, resolution): resolution for resolution in resolutions}

    def _format_literal(self, source: SourceFile, literal: PathLiteral, resolution: PathResolution) -> str | None:
        """Return the text of `literal` after the moves, or None if it cannot be written."""
        moves = self._moves
        new_target = moves.map_reference_path(resolution.target)
        is_target_moved = new_target != resolution.target
        depends_on_source_path = resolution.is_file_relative and literal.kind is not PathKind.TEXT
        if not (is_target_moved or depends_on_source_path) or moves.is_excluded_from_move(resolution.target):
            return literal.text
        if literal.kind is PathKind.CMAKE_MODULE:
            return self._format_cmake_module(resolution.target, new_target)
        if literal.kind is PathKind.BAZEL_FILE:
            return format_file_label(new_target, self._bazel_packages)
        new_text = format_new_path(literal, resolution, source.path, moves)
        if new_text is None or new_text == literal.text:
            return new_text
        return self._adapt_to_build_system(source, literal, resolution, new_text)

    def _format_cmake_module(self, old_path: str, new_path: str) -> str:
        # A module name resolves only while the file stays in its directory of CMAKE_MODULE_PATH.
        if posixpath.dirname(new_path) == self._moves.map_reference_path(posixpath.dirname(old_path)):
            return posixpath.basename(new_path).removesuffix(".cmake")
        return f"${{PROJECT_SOURCE_DIR}}/{new_path}"

    def _adapt_to_build_system(
        self, source: SourceFile, literal: PathLiteral, resolution: PathResolution, new_text: str
    ) -> str:
        """Return `new_text`, or a longer form where Bazel or CMake would reject the plain path."""
        new_target = self._moves.map_reference_path(resolution.target)
        leaves_directory = new_text.startswith("../")
        if leaves_directory and source.path.endswith(BAZEL_FILES):
            return f"//{format_file_label(new_target, self._bazel_packages)}"
        if leaves_directory and literal.kind is PathKind.CMAKE_SUBDIRECTORY:
            return new_text + _format_binary_directory_argument(source, literal, new_target)
        old_name = posixpath.basename(literal.text)
        omits_target_name = literal.kind is PathKind.BAZEL_PACKAGE and source.content.startswith(b'"', literal.end)
        is_renamed = posixpath.basename(new_text) != old_name
        if omits_target_name and is_renamed and has_default_target(resolution.target, self._moves.project):
            return f"{new_text}:{old_name}"
        return new_text


def _find_path_candidate_ends(source: SourceFile) -> list[int]:
    """Return an end offset inside each part of `source` that may be a path."""
    if source.language is Language.CPP:
        return [include.end() - 1 for include in INCLUDE.finditer(source.content)]
    patterns = [_PATH_CANDIDATE, _PARENT_DIRECTORY_ARGUMENT] if source.language is Language.CMAKE else [_PATH_CANDIDATE]
    return [match.end() for pattern in patterns for match in pattern.finditer(source.content)]


def _format_binary_directory_argument(source: SourceFile, literal: PathLiteral, new_path: str) -> str:
    """Return the second argument that `add_subdirectory` requires for an outer directory, unless it has one."""
    command = find_command_at(source, literal.start)
    if not command:
        return ""
    has_binary_directory = len(command.arguments) > 1 and not command.arguments[1].text.isupper()
    if has_binary_directory:
        return ""
    separator = '" "' if source.content.startswith(b'"', literal.end) else " "
    return f"{separator}${{PROJECT_BINARY_DIR}}/{new_path}"


def _create_edit(source: SourceFile, literal: PathLiteral, new_text: str) -> TextEdit:
    content = source.content
    follows_backslash = source.language is Language.OTHER and content.endswith(b"\\", 0, literal.start)
    if b"\\/" in content[max(0, literal.start - 2) : literal.end + 2]:
        new_text = new_text.replace("/", "\\/")
    elif follows_backslash or b"\\" in content[literal.start : literal.end]:
        new_text = new_text.replace("/", "\\")
    return minimize_edit(content, TextEdit(literal.start, literal.end, encode(new_text)))
