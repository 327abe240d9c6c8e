"""Holds the edit of an `#include` whose header is not part of the repository."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from codemods.base.edits import apply_edits_in_range
from codemods.base.encoding import decode
from codemods.base.enums import Language, LexicalContext
from codemods.base.paths import has_path_suffix
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.remediations import AddRule, KeepText, Remediation, SetOption
from codemods.checks.context import CheckContext
from codemods.checks.migrated_values import ValueMigrator
from codemods.rules.kinds import RuleKind
from codemods.semantic.cmake.build_paths import BuildPaths
from codemods.semantic.cmake.values import Value, format_value
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.derived_names import is_export_header
from codemods.semantic.path_index import index_project_files, strip_relative_prefix
from codemods.syntax.cmake.parser import parse_commands
from codemods.syntax.cpp.directives import find_include_at
from codemods.syntax.path_references import parse_path_reference
from codemods.syntax.source_file import SourceFile, detect_language

_GENERATOR_SUFFIXES = (".proto", ".fbs", ".td", ".idl", ".thrift", ".capnp", ".y", ".yy", ".l", ".ll", ".ui", ".glsl")
_TEMPLATE_SUFFIXES = (
    ".in",
    ".cmake",
    ".cmakein",
    ".cmake.in",
    ".j2",
    ".jinja",
    ".jinja2",
    ".tpl",
    ".tmpl",
    ".template",
)
_BUILD_FILE_SUFFIXES = (".sh", ".bzl", ".bazel", "BUILD", "BUCK", "TARGETS", "Makefile", ".mk", ".am", ".build", ".gn")
_GENERATOR_WITH_VARIABLE = rb"(?:configure_file|CONFIGURE_FILE|EXPORT_FILE_NAME)[^)]*\$\{(?!\w*_DIR\})"
_HEADER_LOOKUP = rb"(?i)find_(?:path|file)|check_\w*(?:include|header|symbol)|#\s*include|\bif\s*\(.*EXISTS"


def check_external_headers(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each occurrence in an `#include` of a header that the repository neither contains nor generates."""
    is_internal_by_header: dict[str, bool] = {}
    outputs = _BuildOutputs(context)
    for source, occurrences in context.active_results:
        if source.language != Language.CPP:
            continue
        for occurrence, include in _iter_edited_includes(source, occurrences):
            header, new_header = decode(include[2]), _compute_new_header(include, occurrences)
            if header not in is_internal_by_header:
                is_internal = _is_project_header(header, new_header, context.database, outputs)
                is_internal_by_header[header] = is_internal or is_export_header(context.database, header)
            # The lexical context is tested last, because it requires lexing the file.
            if not is_internal_by_header[header] and source.get_lexical_context(include.start()) == LexicalContext.CODE:
                remediations: list[Remediation] = [KeepText(header), AddRule(RuleKind.TEXT, header, new_header)]
                if occurrence.rule.spec.renames_each_variant:
                    remediations.append(SetOption.from_rule(occurrence.rule, "external", True))
                conflict = create_conflict(CheckConflict.EXTERNAL_HEADER, *remediations)
                conflicts.hold_occurrence(source, occurrence, header, conflict)


def _iter_edited_includes(
    source: SourceFile, occurrences: Sequence[Occurrence]
) -> Iterator[tuple[Occurrence, re.Match[bytes]]]:
    for occurrence in occurrences:
        is_unconfirmed_rename = occurrence.rule.spec.replaces_identifier and not (
            occurrence.rule.merge or occurrence.rule.external
        )
        if is_unconfirmed_rename and occurrence.edits and (include := find_include_at(source, occurrence.start)):
            yield occurrence, include


def _compute_new_header(include: re.Match[bytes], occurrences: Sequence[Occurrence]) -> str:
    """Return the header name of `include` after the edits of the `occurrences` inside it."""
    start, end = include.span(2)
    start_index, end_index = (bisect_left(occurrences, offset, key=attrgetter("start")) for offset in (start, end))
    edits = [edit for occurrence in occurrences[start_index:end_index] for edit in occurrence.edits]
    return decode(apply_edits_in_range(include.string, start, end, edits))


def _is_project_header(header: str, new_header: str, database: SemanticDatabase, outputs: "_BuildOutputs") -> bool:
    old_path, new_path = _normalize_header(header), _normalize_header(new_header)
    return (
        _has_header_source(old_path, database)
        or _has_header_source(new_path, database)
        or outputs.has_literal_output(header)
        or _renames_only_project_directory(old_path, new_path, database)
        or outputs.has_computed_output(old_path, new_path)
    )


def _normalize_header(header: str) -> str:
    return strip_relative_prefix(posixpath.normpath(header.replace("\\", "/")))


def _has_header_source(header: str, database: SemanticDatabase) -> bool:
    """Return whether the repository contains `header`, its template or the input of its generator."""
    if database.get_model(index_project_files).resolve_path(header):
        return True
    paths_by_basename = database.project.paths_by_basename
    directory, basename = posixpath.split(header)
    # A header is often installed, or copied into the build, under a directory that the source tree lacks.
    if any(posixpath.basename(directory) in path.split("/") for path in paths_by_basename.get(basename, ())):
        return True
    stem = basename.partition(".")[0]
    input_stems = (stem, stem.removesuffix("_generated"), stem.removeprefix("ui_"))
    source_names = [basename + suffix for suffix in _TEMPLATE_SUFFIXES]
    source_names += [input_stem + suffix for input_stem in input_stems for suffix in _GENERATOR_SUFFIXES]
    return any(name in paths_by_basename for name in source_names)


def _renames_only_project_directory(header: str, new_header: str, database: SemanticDatabase) -> bool:
    """Return whether only a directory of the repository changes, in which case the header is generated under it."""
    old_parts, new_parts = header.split("/"), new_header.split("/")
    changed_indexes = [index for index, part in enumerate(old_parts) if new_parts[index : index + 1] != [part]]
    if not changed_indexes or not 0 < changed_indexes[-1] < len(old_parts) - 1:
        return False
    suffix = "/".join(old_parts[: changed_indexes[-1] + 1])
    return any(has_path_suffix(directory, suffix) for directory in database.project.directories)


class _BuildOutputs:
    """The files that the edited build files generate."""

    def __init__(self, context: CheckContext) -> None:
        self._database = context.database
        self._results = context.active_results

    def has_literal_output(self, header: str) -> bool:
        """Return whether an occurrence in a build file names `header` as an output."""
        references = self._references_by_basename.get(posixpath.basename(header), ())
        return any(_is_output_reference(source, occurrence) for source, occurrence in references)

    def has_computed_output(self, header: str, new_header: str) -> bool:
        """Return whether an edited CMake file generates `header` from variables, and `new_header` after the edits."""
        for path, output in self._computed_outputs:
            if path.endswith(f"/{header}"):
                new_output = ValueMigrator(self._results).migrate_value(output)
                return (format_value(new_output) or "").endswith(f"/{new_header}")
        return False

    @cached_property
    def _references_by_basename(self) -> dict[str, list[tuple[SourceFile, Occurrence]]]:
        references = defaultdict(list)
        for source, occurrences in self._results:
            if source.language is Language.CPP or not _is_build_file(source):
                continue
            for occurrence in occurrences:
                if reference := parse_path_reference(source, occurrence):
                    references[(reference.component, *reference.trailing_components)[-1]].append((source, occurrence))
        return references

    @cached_property
    def _computed_outputs(self) -> list[tuple[str, Value]]:
        build_paths = self._database.get_model(BuildPaths)
        return [
            (format_value(output) or "", output)
            for source, _ in self._results
            if source.language is Language.CMAKE and re.search(_GENERATOR_WITH_VARIABLE, source.content)
            for command in parse_commands(source)
            for output in build_paths.evaluate_outputs(source, command)
        ]


def _is_build_file(source: SourceFile) -> bool:
    if source.is_path:
        return False
    return detect_language(source.path) != Language.OTHER or source.path.endswith(_BUILD_FILE_SUFFIXES)


def _is_output_reference(source: SourceFile, occurrence: Occurrence) -> bool:
    """Return whether `occurrence`, which names a file, is in a statement that does not merely look it up."""
    if source.get_lexical_context(occurrence.start) == LexicalContext.COMMENTS:
        return False
    terminator = b")" if source.language == Language.CMAKE else b"\n"
    statement = source.content[source.content.rfind(terminator, 0, occurrence.start) + 1 : occurrence.start]
    return not re.search(_HEADER_LOOKUP, statement)
