"""The reasons that a build flag cannot be replaced by its inverse, or retired."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class FlagConflict(ConflictKind):
    """Why the usages cannot be negated consistently. `OpaqueReason` tells why a single usage cannot be."""

    FLAG_HAS_NO_DEFAULT = auto()
    READ_IN_INSTALLED_MODULE = auto()
    TEST_IN_INSTALLED_HEADER = auto()
    TEST_IN_TARGET_WITHOUT_DEFINITION = auto()
    NEW_FLAG_ALREADY_DEFINED = auto()
    DEFINED_BY_AUTOCONF = auto()
    PRESENCE_TEST_OF_VALUED_MACRO = auto()
    PRESENCE_TEST_OF_CMAKEDEFINE01 = auto()
    VALUED_MACRO_UNDEFINED = auto()
    UNCONDITIONAL_DEFINITION = auto()
    INDEPENDENT_DEFINITIONS = auto()


class RetirementConflict(ConflictKind):
    """Why a usage cannot be reduced to the value of its retired flag."""

    USED_AS_VALUE = auto()
    COMPUTED_DEFINITION = auto()
    SET_TO_OTHER_VALUE = auto()
    FORCED_ON = auto()
    """A conditional `set(... FORCE)` requests a flag that is retired as false. Only that usage is held."""
    STANDARD_FLAG = auto()
    EXPANDED_CHECK_RESULT = auto()
    DEFINED_WHEN_FALSE = auto()
    NAME_PASSED_TO_COMMAND = auto()
    PASSED_TO_EXTERNAL_PROJECT = auto()
    INSEPARABLE_ARGUMENT = auto()
    TESTED_IN_STRING = auto()
    UNTERMINATED_BLOCK = auto()
