"""The retirement of flags in one file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.enums import Language, LexicalContext
from codemods.base.text import RangeSet
from codemods.changes.conflict_kinds.flags import RetirementConflict
from codemods.changes.conflicts import Conflict, ConflictExtent, create_conflict
from codemods.changes.occurrences import EditGroup, Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.flags.retirement.branches import BranchPruner
from codemods.refactorings.flags.retirement.callers import (
    absorb_dangling_separator,
    find_bazel_definition_range,
    find_option_range,
    retire_script_usage,
)
from codemods.refactorings.flags.retirement.cmake import (
    is_check_result,
    is_option_declaration,
    iter_emptied_command_edits,
    may_override,
    retire_cmake_usage,
)
from codemods.refactorings.flags.retirement.default_guards import find_default_guards
from codemods.refactorings.flags.retirement.layout import absorb_blank_line, delete_statements, merge_overlapping_edits
from codemods.refactorings.flags.retirement.model import (
    Outcome,
    RetiredName,
    RetiredNames,
    Rewrite,
    format_cmake_value,
)
from codemods.semantic.build_flags.classifier import classify_usage
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.standard_flags import requires_setting
from codemods.semantic.build_flags.usages import TRUE_MACRO_VALUES, FlagUsage, FlagUsageKind, is_true_literal
from codemods.syntax.cmake.parser import Command, find_command_at
from codemods.syntax.conditionals import find_preceding_statement
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile

_CONDITIONAL_DIRECTIVE = re.compile(rb"[ \t]*#(?:(?:el)?if\b|[ \t]*(?:ifn?def\b|(?:el)?if\b.*\bdefined\b)|cmakedefine)")
_BLOCK_COMMANDS = ("if", "elseif", "else", "endif", "while", "endwhile")
_DEFINITION_KINDS = (FlagUsageKind.DEFINE, FlagUsageKind.DEFINE_CONDITIONALLY, FlagUsageKind.UNDEFINE)
_TEST_KINDS = (FlagUsageKind.TEST_PRESENCE, FlagUsageKind.TEST_TRUTH, FlagUsageKind.GUARD_DEFAULT)


class FileRetirement(NamedTuple):
    occurrences: list[Occurrence]
    latent_conflicts: Mapping[int, RetirementConflict]
    """By offset, the conflicts that arise only if some file activates them."""
    activated_conflicts: set[tuple[str, RetirementConflict]]
    """Pairs of a flag and a latent conflict."""


def retire_in_file(source: SourceFile, occurrences: Sequence[Occurrence]) -> FileRetirement:
    """Return `occurrences`, which are sorted, each with its edits, its conflict or the skip reason of a mention."""
    return _FileRewriter(_detect_preprocessed_file(source, occurrences), occurrences).rewrite()


def _detect_preprocessed_file(source: SourceFile, occurrences: Sequence[Occurrence]) -> SourceFile:
    """Return `source` as C++ if a directive tests a flag, as in an assembly file or a shader."""
    if source.language is not Language.OTHER or is_documentation_file(source):
        return source
    line_starts = (source.get_line_range(occurrence.start)[0] for occurrence in occurrences)
    has_only_directives_and_comments = all(source.content.startswith((b"#", b"/"), start) for start in line_starts)
    offsets = (occurrence.start for occurrence in occurrences)
    if has_only_directives_and_comments and any(_is_in_directive(source, offset) for offset in offsets):
        return SourceFile(source.path, source.content, language=Language.CPP)
    return source


def _is_in_directive(source: SourceFile, offset: int) -> bool:
    return bool(_CONDITIONAL_DIRECTIVE.match(source.content, source.get_line_range(offset)[0], offset))


class _FileRewriter:
    def __init__(self, source: SourceFile, occurrences: Sequence[Occurrence]) -> None:
        self._source = source
        self._occurrences = occurrences
        self._usages = [classify_usage(source, occurrence.start, occurrence.end) for occurrence in occurrences]
        self._guard_offsets = find_default_guards(self._usages)
        # Only `-DFLAG=0` overrides a default value, so its guard finds a false flag defined too.
        self._names = RetiredNames(
            RetiredName(
                occurrence.start,
                occurrence.end,
                bool(occurrence.rule.retired_value) or occurrence.start in self._guard_offsets,
            )
            for occurrence in occurrences
        )
        self._rewrites: list[Rewrite] = []
        self._conflicts: dict[int, RetirementConflict] = {}
        self._review_offsets: set[int] = set()
        self._latent_conflicts: dict[int, RetirementConflict] = {}
        self._activated_conflicts: set[tuple[str, RetirementConflict]] = set()
        self._edits_by_command: dict[Command, list[TextEdit]] = defaultdict(list)

    def rewrite(self) -> FileRetirement:
        """Return the result for the whole file."""
        source = self._source
        for usage, occurrence in zip(self._usages, self._occurrences, strict=True):
            self._retire_usage(usage, occurrence)
        for command, edits in self._edits_by_command.items():
            self._rewrites += map(Rewrite.from_edit, iter_emptied_command_edits(source, command, edits))
        if source.language in (Language.CMAKE, Language.CPP):
            pruner = BranchPruner(source, self._names, self._rewrites)
            self._rewrites += pruner.rewrites
            self._conflicts.update((name.start, RetirementConflict.USED_AS_VALUE) for name in pruner.undecided_names)
            dead_code = RangeSet(pruner.dead_ranges)
            for occurrence in self._occurrences:
                if dead_code.overlaps(occurrence.start, occurrence.end):
                    self._review_offsets.discard(occurrence.start)
                    self._latent_conflicts.pop(occurrence.start, None)
        return FileRetirement(list(self._iter_occurrences()), self._latent_conflicts, self._activated_conflicts)

    def _retire_usage(self, usage: FlagUsage, occurrence: Occurrence) -> None:
        source, value = self._source, bool(occurrence.rule.retired_value)
        command = find_command_at(source, usage.start) if source.language is Language.CMAKE else None
        outcome = self._find_outcome(usage, command, value)
        if isinstance(outcome, Rewrite) and requires_setting(occurrence.old, value) and _is_setting(usage):
            outcome = RetirementConflict.STANDARD_FLAG
        if isinstance(outcome, Rewrite):
            self._rewrites.append(outcome)
            if _expands_to_on(usage, outcome):
                self._latent_conflicts[usage.start] = RetirementConflict.EXPANDED_CHECK_RESULT
            if command:
                self._edits_by_command[command] += outcome.edits
            if _may_request_other_value(usage, command, value):
                self._review_offsets.add(usage.start)
        elif outcome:
            self._conflicts[usage.start] = outcome
        self._record_latent_conflicts(usage, command, occurrence.old, value)

    def _record_latent_conflicts(self, usage: FlagUsage, command: Command | None, flag: str, value: bool) -> None:
        if not value and usage.kind is FlagUsageKind.TEST_PRESENCE and usage.start not in self._guard_offsets:
            self._latent_conflicts[usage.start] = RetirementConflict.DEFINED_WHEN_FALSE
        if _is_defined_when_false(usage):
            self._activated_conflicts.add((flag, RetirementConflict.DEFINED_WHEN_FALSE))
        if command and is_check_result(command, command.find_argument_index(usage.start)):
            self._activated_conflicts.add((flag, RetirementConflict.EXPANDED_CHECK_RESULT))
        if command and usage.kind is FlagUsageKind.SET_VARIABLE:
            if is_option_declaration(command):
                self._activated_conflicts.add((flag, RetirementConflict.SET_TO_OTHER_VALUE))
            elif self._is_deleted_override(usage, command, value):
                self._latent_conflicts[usage.start] = RetirementConflict.SET_TO_OTHER_VALUE

    def _is_deleted_override(self, usage: FlagUsage, command: Command, value: bool) -> bool:
        """Return whether `command` assigns the other value, and is deleted as the declaration of the flag."""
        is_deleted = usage.start not in self._conflicts
        return is_deleted and may_override(command, value)

    def _find_outcome(self, usage: FlagUsage, command: Command | None, value: bool) -> Outcome:
        source = self._source
        context = source.get_lexical_context(usage.start)
        if reference_range := _find_template_reference(usage):
            return Rewrite.from_edit(TextEdit(*reference_range, format_cmake_value(value)))
        is_code = context is LexicalContext.CODE
        if context is not LexicalContext.COMMENTS and not is_code and _is_in_directive(source, usage.start):
            # Generated code still sees an undefined macro as false.
            return RetirementConflict.TESTED_IN_STRING if value and not is_documentation_file(source) else None
        if source.language is Language.CPP:
            return _retire_cpp_usage(usage, value) if is_code else None
        if source.language is not Language.CMAKE:
            return retire_script_usage(usage)
        if not command or context is LexicalContext.COMMENTS:
            return None
        if command.name in _BLOCK_COMMANDS:
            # An edit of the block overrides this conflict.
            return RetirementConflict.UNTERMINATED_BLOCK if usage.condition else None
        return retire_cmake_usage(usage, command, value, self._names)

    def _iter_occurrences(self) -> Iterator[Occurrence]:
        groups_by_offset: dict[int, EditGroup] = {}
        is_script = self._source.language not in (Language.CMAKE, Language.CPP)
        extend_deletion = absorb_dangling_separator if is_script else absorb_blank_line
        for rewrite in _merge_rewrites(self._rewrites):
            merged_edits = merge_overlapping_edits(rewrite.edits)
            group = EditGroup(merge_overlapping_edits(extend_deletion(self._source, edit) for edit in merged_edits))
            for edit in group.edits:
                groups_by_offset.update((name.start, group) for name in self._names.find_in_range(edit.start, edit.end))
        for occurrence in self._occurrences:
            start = occurrence.start
            if start in groups_by_offset:
                yield occurrence._replace(
                    shared_edits=groups_by_offset[start], needs_review=start in self._review_offsets
                )
            elif start in self._conflicts:
                yield occurrence._replace(conflict=_create_usage_conflict(self._conflicts[start]))
            else:
                yield occurrence._replace(skip_reason=SkipReason.MENTION)


def _create_usage_conflict(kind: RetirementConflict) -> Conflict:
    extent = ConflictExtent.OCCURRENCE if kind is RetirementConflict.FORCED_ON else ConflictExtent.RENAME
    return create_conflict(kind, extent=extent)


def _retire_cpp_usage(usage: FlagUsage, value: bool) -> Outcome:
    if usage.kind in _TEST_KINDS:
        # An edit of the block overrides this conflict.
        return RetirementConflict.UNTERMINATED_BLOCK
    if usage.kind not in _DEFINITION_KINDS:
        return RetirementConflict.USED_AS_VALUE if usage.opaque_reason else None
    if usage.kind is FlagUsageKind.UNDEFINE and value:
        return RetirementConflict.SET_TO_OTHER_VALUE
    if usage.opaque_reason:
        return RetirementConflict.COMPUTED_DEFINITION
    directive = find_preceding_statement(usage.source, usage.start)
    assert directive
    return Rewrite.from_edit(delete_statements(usage.source, directive.start, directive.end))


def _find_template_reference(usage: FlagUsage) -> tuple[int, int] | None:
    """Return the range of `@FLAG@` or `${FLAG}` if `configure_file` replaces it, or None."""
    if usage.is_preceded_by(b"@") and usage.match_following(b"@") and not is_documentation_file(usage.source):
        return usage.start - len(b"@"), usage.end + len(b"@")
    has_template_suffix = usage.source.path.endswith((".in", ".cmake"))
    is_template = has_template_suffix and usage.source.language in (Language.CPP, Language.PYTHON)
    if is_template and usage.is_preceded_by(b"${") and usage.match_following(rb"\}"):
        return usage.start - len(b"${"), usage.end + len(b"}")
    return None


def _is_setting(usage: FlagUsage) -> bool:
    """Return whether `usage` gives a value to the flag in some build."""
    if usage.kind in (FlagUsageKind.SET_VARIABLE, *_DEFINITION_KINDS):
        return True
    is_caller = usage.literal_ranges or find_option_range(usage) or find_bazel_definition_range(usage)
    return bool(is_caller) and not is_documentation_file(usage.source)


def _expands_to_on(usage: FlagUsage, rewrite: Rewrite) -> bool:
    """Return whether `rewrite` puts the text ON in place of `usage`, outside a condition or a message."""
    if usage.condition or usage.has_description:
        return False
    return any(edit.replacement == format_cmake_value(True) for edit in rewrite.edits)


def _is_defined_when_false(usage: FlagUsage) -> bool:
    """Return whether `usage` shows that a disabled flag is a macro with the value 0."""
    if usage.kind is FlagUsageKind.DEFINE_CONDITIONALLY:
        return b"cmakedefine01" in usage.line_prefix
    if usage.kind is FlagUsageKind.DEFINE:
        return usage.macro_value not in TRUE_MACRO_VALUES
    if usage.opaque_reason is OpaqueReason.EXTERNAL_DEFINITION:
        return bool(usage.match_following(rb"=0"))
    return usage.kind is FlagUsageKind.GUARD_DEFAULT


def _may_request_other_value(usage: FlagUsage, command: Command | None, value: bool) -> bool:
    """Return whether `usage`, which is deleted, is a caller or a definition that does not always select `value`."""
    if usage.kind is FlagUsageKind.SET_VARIABLE:
        return bool(command and may_override(command, value))
    if usage.kind is FlagUsageKind.DEFINE:
        return usage.macro_value in ((b"0", b"false") if value else TRUE_MACRO_VALUES)
    if command and usage.kind is FlagUsageKind.DEFINE_CONDITIONALLY:
        # The condition of the generator expression may be independent of the flag.
        return b"${%s}" % usage.name not in command.arguments[command.find_argument_index(usage.start)].text
    if usage.literal_ranges:
        return is_true_literal(usage.source.content[slice(*usage.literal_ranges[0])]) is not value
    if command or not (find_option_range(usage) or find_bazel_definition_range(usage)):
        return False
    if literal := usage.match_following(rb"=([01])\b"):
        return is_true_literal(literal[1]) is not value
    return not value or bool(usage.match_following(rb"[:=]"))


def _merge_rewrites(rewrites: Sequence[Rewrite]) -> Iterator[Rewrite]:
    """Yield one rewrite for each run of `rewrites` that overlap, or that at most a blank line separates."""
    start = end = 0
    edits: list[TextEdit] = []
    for rewrite in sorted(map(_extend_to_edits, rewrites), key=lambda rewrite: rewrite.start):
        if edits and rewrite.start > end + len(b"\r\n"):
            yield Rewrite(start, end, edits)
            edits = []
        if not edits:
            start = rewrite.start
        end = max(end, rewrite.end)
        edits += rewrite.edits
    if edits:
        yield Rewrite(start, end, edits)


def _extend_to_edits(rewrite: Rewrite) -> Rewrite:
    offsets = [rewrite.start, rewrite.end, *(offset for edit in rewrite.edits for offset in edit[:2])]
    return Rewrite(min(offsets), max(offsets), rewrite.edits)
