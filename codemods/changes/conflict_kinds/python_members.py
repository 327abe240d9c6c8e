"""Conflicts of Python members."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class MemberConflict(ConflictKind):
    INVALID_NAME = auto()
    SPECIAL_NAME = auto()
    MANGLED_NAME = auto()
    SPLIT_OVERRIDE_SET = auto()
    DUPLICATE_DEFINITION = auto()
    SHADOWS_VARIABLE = auto()
    EXTERNAL_BASE = auto()
    INFORMAL_PROTOCOL = auto()
    COMPUTED_NAME = auto()
    NAME_IS_DATA = auto()
    STRING_DECLARATION = auto()
