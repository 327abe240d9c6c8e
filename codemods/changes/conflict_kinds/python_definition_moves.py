"""Conflicts of Python definition moves."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class DefinitionMoveConflict(ConflictKind):
    IMPORT_CYCLE = auto()
    TARGET_NAME_COLLISION = auto()
    TARGET_ORDER = auto()
    REBOUND_GLOBAL = auto()
    PATCHED_GLOBAL = auto()
    MODULE_DEPENDENT = auto()
    NOT_SINGLE_DEFINITION = auto()
    LATER_MUTATION = auto()
    REGISTERING_DECORATOR = auto()
    DISCOVERED_DEFINITION = auto()
    UNEDITABLE_MODULE = auto()
    MISSING_STUB = auto()
