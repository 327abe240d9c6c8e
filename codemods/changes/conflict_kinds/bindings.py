"""Conflicts of renames that concern the bindings of an extension module."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class BindingConflict(ConflictKind):
    SHARED_STRING = auto()
    MISSING_FROM_STUB = auto()
    STRINGIFIED_NAME = auto()
    UNKNOWN_BUILD_TARGET = auto()
    DEFINITION_NOT_FOUND = auto()
    WRAPPED_HEADER = auto()
    STALE_CYTHON_IMPORT = auto()
    UNANALYZED_OWNER = auto()
