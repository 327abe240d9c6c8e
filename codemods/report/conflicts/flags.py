"""The wording of `OpaqueReason`, `FlagConflict` and `RetirementConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.flags import FlagConflict, RetirementConflict
from codemods.changes.remediations import SetOption
from codemods.report.conflicts.message import ConflictMessage
from codemods.semantic.build_flags.opaque_reasons import OpaqueReason

_REWRITE_OR_SUPPRESS = (
    "Rewrite that usage manually, with the new flag or as a boolean test of the old flag. "
    "To skip it, mark its line with a `codemods: ignore` comment."
)
_MERGE_CAPTIONS = {SetOption: "Or, if the new flag is set outside the repository:"}
_USAGE_REASONS: dict[ConflictKind, str] = {
    OpaqueReason.COMPUTED_VALUE: "its value is computed",
    OpaqueReason.ENVIRONMENT_VARIABLE: "it is an environment, shell or make variable",
    OpaqueReason.NUMERIC_VALUE: "it is used as a number",
    OpaqueReason.COMPARISON: "it is an operand of a comparison, not a boolean test",
    OpaqueReason.DEFINED_TEST: "`DEFINED` is true for both ON and OFF, so this test cannot be negated",
    OpaqueReason.UNPARSABLE_CONDITION: "the condition cannot be parsed",
    OpaqueReason.PARTIAL_ARGUMENT: "it is part of a longer argument",
    OpaqueReason.FORWARDED_UNDER_OTHER_NAME: "its value is assigned to another name",
    OpaqueReason.UNKNOWN_COMMAND: "it is an argument of {command}() that cannot be negated",
    OpaqueReason.EXTERNAL_DEFINITION: "it is defined for the compiler outside CMake",
    OpaqueReason.UNKNOWN_SCRIPT_USAGE: "this usage does not set the flag to a constant",
    FlagConflict.DEFINED_BY_AUTOCONF: "autoconf also defines it, at {location}",
    FlagConflict.PRESENCE_TEST_OF_VALUED_MACRO: "it is also defined when it is 0, so this test cannot be negated",
    FlagConflict.PRESENCE_TEST_OF_CMAKEDEFINE01: "#cmakedefine01 always defines it, so this test cannot be negated",
    FlagConflict.VALUED_MACRO_UNDEFINED: "it is undefined here, but has a value elsewhere",
    FlagConflict.UNCONDITIONAL_DEFINITION: "it is always defined here, so no branch can define the new flag",
    FlagConflict.INDEPENDENT_DEFINITIONS: "it is defined under several independent conditions",
}
_REMOVE_OR_SUPPRESS = "Remove that usage manually. To skip it, mark its line with a `codemods: ignore` comment."
_RETIREMENT_REASONS: dict[ConflictKind, str] = {
    RetirementConflict.USED_AS_VALUE: "this usage cannot be evaluated as a boolean test",
    RetirementConflict.COMPUTED_DEFINITION: "it is defined with a value that is not a boolean constant",
    RetirementConflict.SET_TO_OTHER_VALUE: "the build can override the retired value here",
    RetirementConflict.EXPANDED_CHECK_RESULT: "a check sets it to 1, but this reference would become ON",
    RetirementConflict.DEFINED_WHEN_FALSE: "it is defined as 0 when it is false, so this test may be true",
    RetirementConflict.NAME_PASSED_TO_COMMAND: "its name is passed to a command that may read or set it",
    RetirementConflict.PASSED_TO_EXTERNAL_PROJECT: "it is passed to an external project, which may still need it",
    RetirementConflict.INSEPARABLE_ARGUMENT: "it is part of an expression from which it cannot be deleted",
    RetirementConflict.TESTED_IN_STRING: "generated code tests it, and would no longer receive its definition",
    RetirementConflict.UNTERMINATED_BLOCK: "the conditional that tests it is not terminated",
}

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    **{kind: ConflictMessage(reason, _REMOVE_OR_SUPPRESS) for kind, reason in _RETIREMENT_REASONS.items()},
    **{kind: ConflictMessage(reason, _REWRITE_OR_SUPPRESS) for kind, reason in _USAGE_REASONS.items()},
    RetirementConflict.STANDARD_FLAG: ConflictMessage(
        "CMake or the system headers read it too, so the build still needs a setting",
        "Set it to the retired value unconditionally, mark that line with a `codemods: ignore` comment, "
        "and remove its other settings.",
    ),
    RetirementConflict.FORCED_ON: ConflictMessage(
        "this command forces it on, so retiring its tests changes the builds that run the command",
        "If those builds no longer need the flag, delete the command. Otherwise, do not retire the flag: "
        "`codemods undo` reverts an applied retirement.",
    ),
    FlagConflict.FLAG_HAS_NO_DEFAULT: ConflictMessage(
        "`{old_name}` has no default value at this location, so inverting it would change the default build",
        "Give the flag a default value first.",
        _MERGE_CAPTIONS,
    ),
    FlagConflict.READ_IN_INSTALLED_MODULE: ConflictMessage(
        "this module is installed, and a consumer that does not set `{old_name}` would take the other branch",
        "Set the flag in an installed module first, for example with `set({old_name} @{old_name}@)` in its template.",
        _MERGE_CAPTIONS,
    ),
    FlagConflict.TEST_IN_INSTALLED_HEADER: ConflictMessage(
        "this header is installed, and its consumers would not receive the definition of the new macro",
        "Define `{old_name}` with `target_compile_definitions(... PUBLIC ...)` or `#cmakedefine` first.",
        _MERGE_CAPTIONS,
    ),
    FlagConflict.TEST_IN_TARGET_WITHOUT_DEFINITION: ConflictMessage(
        "a target that compiles this file would not receive the definition of the new macro",
        "Define `{old_name}` for every such target first, for example as PUBLIC in a library that they link to.",
        _MERGE_CAPTIONS,
    ),
    FlagConflict.NEW_FLAG_ALREADY_DEFINED: ConflictMessage(
        "the new flag is already set, at {location}", captions={SetOption: "If it is already the exact inverse:"}
    ),
}
