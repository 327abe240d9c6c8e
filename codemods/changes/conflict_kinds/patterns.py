"""Conflicts of one match of a structural pattern."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class PatternConflict(ConflictKind):
    DIRECTIVE_IN_MATCH = auto()
    UNPARSED_CODE = auto()
    VARIADIC_ARGUMENTS = auto()
    CALL_OR_DECLARATION = auto()
    COMPOUND_TYPE = auto()
    INVALID_VARIABLE_NAME = auto()
    BLOCK_IN_LINE = auto()
    CAPTURED_NAME = auto()
    INVALID_RESULT = auto()
    REPEATED_EVALUATION = auto()
    INVALID_SCOPE = auto()
    KEYWORD_CAPTURE = auto()
    UNPACKED_CAPTURE = auto()
    UNKNOWN_TYPE = auto()
    COMMENT_WITHOUT_POSITION = auto()
    NO_FIXED_POINT = auto()
    EXCESSIVE_NESTING = auto()
    STATEMENT_IN_EXPRESSION = auto()
