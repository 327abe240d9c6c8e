"""The wording of `DefinitionMoveConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.report.conflicts.message import ConflictMessage

_MOVE_MANUALLY = "Move the definition manually. The rule then updates its references."

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    DefinitionMoveConflict.IMPORT_CYCLE: ConflictMessage(
        "moving it would create the import cycle {cycle}",
        "Move the globals that it uses too, or choose another module.",
    ),
    DefinitionMoveConflict.TARGET_NAME_COLLISION: ConflictMessage(
        "it needs the name `{variable}`, which has another meaning in {path}",
        "Rename one of the two, or choose another module.",
    ),
    DefinitionMoveConflict.TARGET_ORDER: ConflictMessage(
        "{path} uses it before `{variable}`, which it needs, is defined", "Reorder the statements of that module."
    ),
    DefinitionMoveConflict.REBOUND_GLOBAL: ConflictMessage(
        "the global `{variable}` is reassigned, and an import of it would keep the old value",
        "Move that variable together with all of its users.",
    ),
    DefinitionMoveConflict.PATCHED_GLOBAL: ConflictMessage(
        "{path} replaces the global `{variable}`, which would no longer affect all of its users", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.MODULE_DEPENDENT: ConflictMessage(
        "it uses `{variable}`, whose result depends on the module", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.NOT_SINGLE_DEFINITION: ConflictMessage(
        "its definition is conditional, is repeated, or shares a statement or a line with another", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.LATER_MUTATION: ConflictMessage(
        "the statement `{statement}` modifies `{variable}`, and would run in a different order", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.REGISTERING_DECORATOR: ConflictMessage(
        "`@{decorator}` may register it, which importing {path} would no longer do", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.DISCOVERED_DEFINITION: ConflictMessage(
        "`{mechanism}` finds it when {path} is imported, and would not find it after the move", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.UNEDITABLE_MODULE: ConflictMessage(
        "{path} is excluded, is generated, is not a regular UTF-8 file, or does not parse", _MOVE_MANUALLY
    ),
    DefinitionMoveConflict.MISSING_STUB: ConflictMessage(
        "a stub declares it, and {path} does not exist", "Create that stub file."
    ),
}
