"""Conflicts of renaming a C++ symbol."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class CppConflict(ConflictKind):
    DUPLICATE_TARGET = auto()
    KEYWORD = auto()
    NEW_NAME_IS_MACRO = auto()
    NEW_NAME_IS_HIDDEN = auto()
    MEMBER_NAMED_AS_CLASS = auto()
    NEW_OVERRIDE = auto()
    NAME_CAPTURE = auto()
    EXTERNAL_OVERRIDE = auto()
    INCONSISTENT_OVERRIDE = auto()
    STANDARD_MEMBER = auto()
    IMPLICIT_ENCLOSING_NAMESPACE = auto()
    MOVE_CHANGES_LOOKUP = auto()
    DEFINITION_IN_EXITED_NAMESPACE = auto()
    MANGLED_NAME = auto()
    MOVED_MEMBER_ACCESS = auto()
    INSEPARABLE_DECLARATION = auto()
    SEPARATED_FRIEND = auto()
    SEPARATED_FUNCTION = auto()
    UNDECLARED_FRIEND = auto()
