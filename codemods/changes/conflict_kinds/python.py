"""Conflicts of Python symbol renames, module moves and scripts."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class PythonConflict(ConflictKind):
    INVALID_MODULE_NAME = auto()
    NAME_CAPTURE = auto()
    WILDCARD_CAPTURE = auto()
    WILDCARD_OVERRIDE = auto()
    COMPUTED_GLOBAL_NAME = auto()
    COPIED_DOCTEST = auto()
    DEBUG_LABEL = auto()
    IMPLICIT_NAME = auto()
    STRING_LOOKUP = auto()
    UNPARSABLE_FILE = auto()
    SCRIPT_PARSE_ERROR = auto()
