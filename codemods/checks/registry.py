"""The checks, in the order in which they run. They are imported while the workers scan the files."""

from codemods.base.enums import Language
from codemods.changes.conflict_set import ConflictSet
from codemods.checks.ambiguous_languages import check_ambiguous_languages
from codemods.checks.cmake_moves import check_cmake_moves
from codemods.checks.context import Check, CheckContext
from codemods.checks.duplicate_definitions import check_duplicate_definitions
from codemods.checks.excluded_includers import check_excluded_includers
from codemods.checks.external_headers import check_external_headers
from codemods.checks.external_names.check import check_external_names
from codemods.checks.file_extensions import check_file_extensions
from codemods.checks.flag_polarity import check_flag_polarity
from codemods.checks.ignore_rules import check_ignore_rules
from codemods.checks.module_shadowing import check_module_shadowing
from codemods.checks.move_collisions import check_move_collisions
from codemods.checks.name_collisions import check_name_collisions
from codemods.checks.name_commands import check_command_collisions, check_standard_commands
from codemods.checks.name_interpolation import check_interpolated_flags
from codemods.checks.name_units import check_name_units
from codemods.checks.partial_renames import check_partial_renames
from codemods.checks.reserved_words import check_reserved_words
from codemods.checks.shadowed_headers import check_shadowed_headers
from codemods.checks.submodules import check_submodules
from codemods.checks.token_pasting import check_token_pasting
from codemods.checks.unsearched_files import check_unsearched_files
from codemods.checks.version_scripts import check_version_scripts
from codemods.rules.kinds import RuleKind
from codemods.syntax.cpp.protocols import PROTOCOL_NAMES


def _check_compiled_symbols(context: CheckContext, conflicts: ConflictSet) -> None:
    rules = (occurrence.rule for _, occurrences in context.active_results for occurrence in occurrences)
    if any(rule.kind is RuleKind.SYMBOLS and "::" not in rule.old for rule in rules):
        from codemods.checks.compiled_symbols import check_compiled_symbols

        check_compiled_symbols(context, conflicts)


def _check_cython_imports(context: CheckContext, conflicts: ConflictSet) -> None:
    occurrences = (occurrence for result in context.list_active_path_results() for occurrence in result.occurrences)
    has_move = any(occurrence.rule.kind is RuleKind.PATHS for occurrence in occurrences)
    if has_move and any(path.endswith((".pyx", ".pxd")) for path in context.database.project.tree.paths):
        from codemods.checks.cython_imports import check_cython_imports

        check_cython_imports(context, conflicts)


def _check_protocol_names(context: CheckContext, conflicts: ConflictSet) -> None:
    rules_by_name = {
        occurrence.old: occurrence.rule
        for source, occurrences in context.active_results
        if source.language is Language.CPP
        for occurrence in occurrences
        if occurrence.old in PROTOCOL_NAMES and occurrence.new and occurrence.old not in conflicts.held_keys
        if occurrence.rule.spec.renames_each_variant and not occurrence.rule.external
    }
    if rules_by_name:
        from codemods.checks.protocol_names import hold_protocol_names

        hold_protocol_names(rules_by_name, context.database, conflicts)


CHECKS: tuple[Check, ...] = (
    check_partial_renames,
    check_unsearched_files,
    check_flag_polarity,
    check_interpolated_flags,
    check_excluded_includers,
    check_external_headers,
    check_external_names,
    check_file_extensions,
    _check_protocol_names,
    _check_compiled_symbols,
    _check_cython_imports,
    check_shadowed_headers,
    check_cmake_moves,
    check_move_collisions,
    check_module_shadowing,
    check_reserved_words,
    check_ambiguous_languages,
)
COLLISION_CHECKS: tuple[Check, ...] = (
    check_name_collisions,
    check_command_collisions,
    check_standard_commands,
    check_duplicate_definitions,
    check_version_scripts,
)
"""These follow `CHECKS`. A large plan runs both groups concurrently, so they should take about as long."""
DEPENDENT_CHECKS: tuple[Check, ...] = (check_token_pasting, check_name_units, check_submodules, check_ignore_rules)
"""These run last, because their result depends on which renames are held."""
