"""The usages of a flag that cannot be negated."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class OpaqueReason(ConflictKind):
    """Why a usage is not known to be a boolean test or a constant setting."""

    COMPUTED_VALUE = auto()
    ENVIRONMENT_VARIABLE = auto()
    NUMERIC_VALUE = auto()
    COMPARISON = auto()
    DEFINED_TEST = auto()
    UNPARSABLE_CONDITION = auto()
    PARTIAL_ARGUMENT = auto()
    FORWARDED_UNDER_OTHER_NAME = auto()
    UNKNOWN_COMMAND = auto()
    EXTERNAL_DEFINITION = auto()
    UNKNOWN_SCRIPT_USAGE = auto()
