"""Conflicts that the checks find by comparing the occurrences of all rules."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class CheckConflict(ConflictKind):
    NEW_NAME_IN_SAME_FILE = auto()
    NEW_NAME_IN_SAME_NAMESPACE = auto()
    SHARED_TARGET_IN_SAME_FILE = auto()
    """Two old names have the same new name."""
    SHARED_TARGET_IN_SAME_NAMESPACE = auto()
    DUPLICATE_DEFINITION = auto()
    RESERVED_WORD = auto()
    AMBIGUOUS_LANGUAGE = auto()
    OPPOSITE_FLAG_POLARITY = auto()
    PARTIAL_RENAME = auto()
    UNSEARCHED_FILE = auto()
    EXTERNAL_HEADER = auto()
    EXTERNAL_NAME = auto()
    EXTERNAL_REFERENCE = auto()
    """One qualified use of a name that also has a meaning in the repository."""
    FILE_EXTENSION = auto()
    EXCLUDED_INCLUDER = auto()
    PASTE_DEPENDS_ON_HELD_NAME = auto()
    PASTE_RESULT_NOT_RENAMED = auto()
    PASTE_ARGUMENT_NOT_RENAMED = auto()
    PASTE_NOT_REWRITABLE = auto()
    INCONSISTENT_INTERPOLATION = auto()
    INTERPOLATED_FLAG = auto()
    UNDEFINED_COMMAND = auto()
    ORIGINAL_NAME_UNCHANGED = auto()
    DERIVED_NAME_HELD = auto()
    COMMAND_COLLISION = auto()
    SYMBOL_NOT_EXPORTED = auto()
    MOVE_COLLISION = auto()
    NESTED_REPOSITORY = auto()
    IGNORED_FILE_EXPOSED = auto()
    MOVE_TARGET_IGNORED = auto()
    SYNTAX_ERROR = auto()
