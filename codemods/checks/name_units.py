"""Selects the names that can become inconsistent with a derived or an interpolated name. Most runs have none."""

from functools import cache

from codemods.base.enums import LexicalContext
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.skip_reasons import SkipReason
from codemods.checks.context import CheckContext
from codemods.checks.name_derivations import check_derived_names
from codemods.checks.name_interpolation import check_interpolated_names
from codemods.checks.token_pasting import check_token_pasting
from codemods.rules.model import Rule
from codemods.semantic.cmake.interpolation import Operand
from codemods.syntax.case_styles import is_single_word_rename
from codemods.syntax.derived_names import find_phrase_range
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import is_cmake_file

_DELIBERATE_SKIP_REASONS = (SkipReason.KEPT, SkipReason.SUPPRESSED, SkipReason.EXCLUDED)


def check_name_units(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold the names that must change together with one that does not change."""
    kept_names = _collect_kept_names(context)
    while True:
        held_count = len(conflicts.held_keys)
        if conflicts.held_keys or kept_names:
            check_derived_names(context, conflicts, kept_names)
        if names := _list_unsafe_operands(context, conflicts.held_keys | kept_names):
            check_interpolated_names(context, conflicts, names)
        if held_count == len(conflicts.held_keys):
            return
        check_token_pasting(context, conflicts)


def _collect_kept_names(context: CheckContext) -> set[str]:
    """Return the names that a word rule deliberately skips wherever they occur in CMake files."""
    kept_names, renamed_names = set(), set()
    for source, occurrences in context.all_results:
        if is_cmake_file(source):
            for occurrence in occurrences:
                if occurrence.skip_reason is None:
                    renamed_names.add(occurrence.old)
                elif occurrence.skip_reason in _DELIBERATE_SKIP_REASONS and occurrence.rule.spec.renames_each_variant:
                    kept_names.add(occurrence.old)
    return kept_names - renamed_names


def _commutes_with_concatenation(rule: Rule) -> bool:
    """Return whether `rule` gives a word the same replacement alone and inside a longer name."""
    return rule.spec.renames_each_variant and is_single_word_rename(rule.old, rule.new or "")


def _list_unsafe_operands(context: CheckContext, unchanged_names: set[str]) -> list[Operand]:
    """Return one occurrence of each name that may change differently from an interpolation that involves it."""
    is_unsafe_by_rule = cache(lambda rule: rule.spec.replaces_identifier and not _commutes_with_concatenation(rule))
    operands: dict[bytes, Operand] = {}
    # An occurrence in CMake code is preferred, so it comes first.
    for source, occurrences in sorted(context.all_results, key=lambda result: not is_cmake_file(result.source)):
        if is_documentation_file(source):
            continue
        is_cmake = is_cmake_file(source)
        for occurrence in occurrences:
            # CMake can also build the name of a macro that only other languages spell.
            is_unchanged = occurrence.old in unchanged_names and (is_cmake or occurrence.old.isupper())
            if not (is_unchanged or (is_unsafe_by_rule(occurrence.rule) and not occurrence.skip_reason)):
                continue
            start, end = find_phrase_range(source, occurrence.start, occurrence.end)
            text = source.content[start:end]
            if text not in operands and not (is_cmake and source.get_lexical_context(start) is LexicalContext.COMMENTS):
                operands[text] = Operand(source, start, end)
    return list(operands.values())
