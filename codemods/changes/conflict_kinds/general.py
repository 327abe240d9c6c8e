"""Conflicts that several rule kinds, or the planner itself, report."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class GeneralConflict(ConflictKind):
    NAME_COLLISION = auto()
    DEFINITION_NOT_MOVED = auto()
    UNRESOLVED_OCCURRENCE = auto()
    SERVER_NOT_STARTED = auto()
    SERVER_EXITED = auto()
    SERVER_TIMED_OUT = auto()
    INVALID_SERVER_RESPONSE = auto()
    OVERLAPPING_EDITS = auto()
    OUTSIDE_SPARSE_CHECKOUT = auto()
    NUL_BYTE_IN_SOURCE = auto()
    UNENCODABLE_NAME = auto()
    SPLIT_MULTIBYTE_CHARACTER = auto()
