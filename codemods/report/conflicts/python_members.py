"""The wording of `MemberConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.python_members import MemberConflict
from codemods.report.conflicts.message import ConflictMessage

_CHOOSE_NAME = "Choose another name."
_OVERRIDE_HOLD = 'If it does not, set `unresolved = "skip"` on the rule.'

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    MemberConflict.INVALID_NAME: ConflictMessage("`{new_name}` is not a valid name for this member", _CHOOSE_NAME),
    MemberConflict.SPECIAL_NAME: ConflictMessage(
        "Python or a framework gives the name `{name}` a special meaning", "Rename the member manually."
    ),
    MemberConflict.MANGLED_NAME: ConflictMessage(
        "Python mangles `{new_name}`, so references from outside its class would fail",
        "Choose a name with at most one leading underscore.",
    ),
    MemberConflict.SPLIT_OVERRIDE_SET: ConflictMessage(
        "`{other_name}` is in the same override set, and its rule has a different new name",
        "Keep only one of the two rules.",
    ),
    MemberConflict.DUPLICATE_DEFINITION: ConflictMessage(
        "the class would define `{new_name}` twice", "Delete one of the two definitions first."
    ),
    MemberConflict.SHADOWS_VARIABLE: ConflictMessage(
        "the member would shadow the variable `{new_name}` that {path}:{line} reads", _CHOOSE_NAME
    ),
    MemberConflict.EXTERNAL_BASE: ConflictMessage(
        "the base class `{base}` may declare or call a member with the old or the new name", _OVERRIDE_HOLD
    ),
    MemberConflict.INFORMAL_PROTOCOL: ConflictMessage(
        "a library that receives the object may call `{name}`", _OVERRIDE_HOLD
    ),
    MemberConflict.COMPUTED_NAME: ConflictMessage("{path}:{line} may compute its name at run time", _OVERRIDE_HOLD),
    MemberConflict.STRING_DECLARATION: ConflictMessage(
        "a string or a call declares the member", "Declare it with the class syntax, or rename it manually."
    ),
    MemberConflict.NAME_IS_DATA: ConflictMessage(
        "`{class_name}` derives the member's value from its name", "Give the member an explicit value first."
    ),
}
