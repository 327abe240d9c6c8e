"""The conditions under which inverting a flag preserves the behaviour of every build."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from codemods.base.enums import Language
from codemods.changes.conflict_kinds.flags import FlagConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Location
from codemods.changes.remediations import SetOption
from codemods.refactorings.flags.model import FlagInversion, MacroStrategy
from codemods.semantic.build_flags.branches import DefinitionGroup
from codemods.semantic.build_flags.consumers import (
    find_installed_header_tests,
    find_tests_in_other_targets,
    find_uninitialized_installed_reads,
)
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason
from codemods.semantic.build_flags.usages import (
    FlagUsage,
    FlagUsageKind,
    filter_usages,
    get_definition_site,
)
from codemods.semantic.build_flags.visibility import (
    find_tests_outside_build_scope,
    find_uninitialized_reads,
    includes_definition,
    iter_autoconf_definitions,
)
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.parser import find_command_at
from codemods.syntax.conditionals import list_following_statements
from codemods.syntax.cpp.file_kinds import is_header
from codemods.syntax.path_references import LIST_FILE

_Violations = Iterator[tuple[FlagUsage, Conflict]]


def check_flag_preconditions(inversion: FlagInversion, database: SemanticDatabase) -> dict[FlagUsage, Conflict]:
    """Return the first conflict of each usage that has one. The flag can be inverted if the result is empty."""
    conflicts: dict[FlagUsage, Conflict] = {}
    for usage, conflict in chain(
        _check_opaque_usages(inversion),
        _check_cmake_variable(inversion),
        _check_macro(inversion, database),
        _check_consumers(inversion, database),
        _check_autoconf(inversion, database),
    ):
        conflicts.setdefault(usage, conflict)
    return conflicts


def _check_opaque_usages(inversion: FlagInversion) -> _Violations:
    for usage in inversion.usages:
        if usage.opaque_reason:
            arguments = {}
            is_unknown_command = usage.opaque_reason is OpaqueReason.UNKNOWN_COMMAND
            if is_unknown_command and (command := find_command_at(usage.source, usage.start)):
                arguments["command"] = command.name
            yield usage, Conflict(usage.opaque_reason, tuple(arguments.items()))


def _check_cmake_variable(inversion: FlagInversion) -> _Violations:
    old_settings = filter_usages(inversion.usages, FlagUsageKind.SET_VARIABLE)
    new_settings = filter_usages(inversion.new_usages, FlagUsageKind.SET_VARIABLE)
    yield from _check_new_flag_undefined(inversion, old_settings, new_settings)
    is_already_replaced = new_settings and not old_settings
    if not is_already_replaced:
        reads = filter_usages(inversion.usages, FlagUsageKind.READ_VARIABLE)
        reads += filter_usages(inversion.usages, FlagUsageKind.DEFINE_CONDITIONALLY, language=Language.CPP)
        yield from _report_missing_default(inversion, find_uninitialized_reads(reads, old_settings + new_settings))


def _check_macro(inversion: FlagInversion, database: SemanticDatabase) -> _Violations:
    conditional_definitions = filter_usages(inversion.usages, FlagUsageKind.DEFINE_CONDITIONALLY)
    old_definitions = inversion.definitions + conditional_definitions
    yield from _check_new_flag_undefined(inversion, old_definitions, inversion.new_definitions)
    yield from _check_moved_definitions(inversion.moved_groups)
    match inversion.strategy:
        case MacroStrategy.NEGATE_VALUES:
            yield from _check_valued_macro(inversion)
        case MacroStrategy.OVERRIDE_BUILD if conditional_definitions:
            yield from _check_cmakedefine01(inversion, conditional_definitions, database)
        case MacroStrategy.OVERRIDE_BUILD if inversion.build_definitions:
            # A file that never received the old definition would not receive the new one either.
            tests = find_tests_outside_build_scope(inversion.tests, inversion.build_definitions)
            yield from _report_missing_default(inversion, tests)
        case MacroStrategy.MOVE_DIRECTIVES:
            yield from _check_directive_visibility(inversion, database)
        case MacroStrategy.SWAP_DIRECTIVES:
            tests = find_uninitialized_reads(inversion.tests, inversion.directives)
            yield from _report_missing_default(inversion, tests)
            yield from _check_directive_visibility(inversion, database)


def _check_consumers(inversion: FlagInversion, database: SemanticDatabase) -> _Violations:
    """Yield the usages that another project or target evaluates with neither flag set, whose result would change."""
    if filter_usages(inversion.usages, FlagUsageKind.SET_VARIABLE):
        reads = find_uninitialized_installed_reads(inversion.usages, database)
        yield from _report_missing_default(inversion, reads, FlagConflict.READ_IN_INSTALLED_MODULE)
    definition_kinds = (FlagUsageKind.DEFINE, FlagUsageKind.DEFINE_CONDITIONALLY)
    definitions = filter_usages(inversion.usages, *definition_kinds, language=Language.CMAKE)
    templates = filter_usages(inversion.usages, FlagUsageKind.DEFINE_CONDITIONALLY, language=Language.CPP)
    has_default_value = inversion.strategy is MacroStrategy.NEGATE_VALUES and inversion.directives
    if not definitions or has_default_value or inversion.new_definitions:
        return
    tests = [
        test for test in inversion.tests if not (templates and includes_definition(database, test.source, templates))
    ]
    header_tests = find_installed_header_tests(tests, definitions, database)
    yield from _report_missing_default(inversion, header_tests, FlagConflict.TEST_IN_INSTALLED_HEADER)
    target_tests = find_tests_in_other_targets(tests, definitions, database)
    yield from _report_missing_default(inversion, target_tests, FlagConflict.TEST_IN_TARGET_WITHOUT_DEFINITION)


def _check_autoconf(inversion: FlagInversion, database: SemanticDatabase) -> _Violations:
    if not inversion.tests:
        return
    test = inversion.tests[0]
    if definition := next(iter_autoconf_definitions(database.project, test.name), None):
        location = Location.from_offset(*definition)
        yield test, create_conflict(FlagConflict.DEFINED_BY_AUTOCONF, location=str(location))


def _check_new_flag_undefined(
    inversion: FlagInversion, old_settings: Sequence[FlagUsage], new_settings: Sequence[FlagUsage]
) -> _Violations:
    if old_settings and new_settings and not inversion.rule.merge:
        location = Location.from_offset(new_settings[0].source, new_settings[0].start)
        merge = SetOption.enable_merge(inversion.rule)
        yield old_settings[0], create_conflict(FlagConflict.NEW_FLAG_ALREADY_DEFINED, merge, location=str(location))


def _check_valued_macro(inversion: FlagInversion) -> _Violations:
    for usage in filter_usages(inversion.usages, FlagUsageKind.TEST_PRESENCE):
        yield usage, create_conflict(FlagConflict.PRESENCE_TEST_OF_VALUED_MACRO)
    defining_statements = {(usage.source, get_definition_site(usage).statement) for usage in inversion.definitions}
    for usage in filter_usages(inversion.usages, FlagUsageKind.UNDEFINE):
        following = list_following_statements(usage.source, usage.start, count=1)
        is_redefined = following and (usage.source, following[0]) in defining_statements
        if not is_redefined:
            yield usage, create_conflict(FlagConflict.VALUED_MACRO_UNDEFINED)
    default_kinds = (FlagUsageKind.DEFINE_CONDITIONALLY, FlagUsageKind.GUARD_DEFAULT)
    if not inversion.new_definitions and inversion.kinds.isdisjoint(default_kinds):
        yield from _report_missing_default(inversion, find_uninitialized_reads(inversion.tests, inversion.definitions))


def _check_cmakedefine01(
    inversion: FlagInversion, conditional_definitions: Sequence[FlagUsage], database: SemanticDatabase
) -> _Violations:
    templates = [usage for usage in conditional_definitions if b"cmakedefine01" in usage.line_prefix]
    if not templates:
        return
    for test in filter_usages(inversion.usages, FlagUsageKind.TEST_PRESENCE):
        if not inversion.definitions or includes_definition(database, test.source, templates):
            yield test, create_conflict(FlagConflict.PRESENCE_TEST_OF_CMAKEDEFINE01)


def _check_moved_definitions(groups: Sequence[DefinitionGroup]) -> _Violations:
    has_several_top_level_groups = sum(group.is_top_level for group in groups) > 1
    for group in groups:
        positions = group.find_complementary_branches()
        # If the only definition is unconditional, the new macro is simply never defined.
        is_removable = group.is_top_level and len(groups) == 1
        # Outside a subdirectory's list file, the scope of a definition can overlap that of another group.
        may_overlap = not group.target and not group.usages[0].source.path.endswith(f"/{LIST_FILE}")
        if positions == [] and not is_removable:
            conflict_kind = FlagConflict.UNCONDITIONAL_DEFINITION
        elif positions is None or (has_several_top_level_groups and may_overlap):
            conflict_kind = FlagConflict.INDEPENDENT_DEFINITIONS
        else:
            continue
        for usage in group.usages:
            yield usage, create_conflict(conflict_kind)


def _check_directive_visibility(inversion: FlagInversion, database: SemanticDatabase) -> _Violations:
    is_defined_in_header = any(is_header(usage.source.path) for usage in inversion.directives)
    unreached_sources = set()
    for source in {test.source for test in inversion.tests}:
        may_rely_on_includer = is_defined_in_header and is_header(source.path)
        if not may_rely_on_includer and not includes_definition(database, source, inversion.directives):
            unreached_sources.add(source)
    return _report_missing_default(inversion, [test for test in inversion.tests if test.source in unreached_sources])


def _report_missing_default(
    inversion: FlagInversion, usages: Iterable[FlagUsage], kind: FlagConflict = FlagConflict.FLAG_HAS_NO_DEFAULT
) -> _Violations:
    """Yield a conflict for each of `usages`, unless `merge` declares that the new flag is set externally."""
    rule = inversion.rule
    if rule.merge:
        return
    conflict = create_conflict(kind, SetOption.enable_merge(rule), old_name=rule.old)
    for usage in usages:
        yield usage, conflict
