"""Conflicts of Python parameters."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class ParameterConflict(ConflictKind):
    PARAMETER_EXISTS = auto()
    VARIABLE_CAPTURE = auto()
    KEYWORD_CAPTURE = auto()
    CONTRADICTORY_RULES = auto()
    UNPARSABLE_CALLER = auto()
    SUPPLIED_BY_NAME = auto()
    CALLED_BY_EXTERNAL_BASE = auto()
