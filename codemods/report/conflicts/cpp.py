"""The wording of `CppConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.remediations import SetOption
from codemods.report.conflicts.message import EDIT_OR_SUPPRESS, ConflictMessage

_MOVE_MANUALLY = "Move that block manually, then set `merge = true` on the rule."

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    CppConflict.DUPLICATE_TARGET: ConflictMessage(
        "`{other_name}` would become `{new_name}` too", "Choose another name."
    ),
    CppConflict.KEYWORD: ConflictMessage("`{name}` is a keyword", "Choose another name."),
    CppConflict.NAME_CAPTURE: ConflictMessage(
        "it would shadow the `{name}` that {location} refers to", "Choose another name, or qualify that reference."
    ),
    CppConflict.EXTERNAL_OVERRIDE: ConflictMessage(
        "it overrides a function that the repository does not declare",
        "Rename it in its base class first, or remove the rule.",
    ),
    CppConflict.INCONSISTENT_OVERRIDE: ConflictMessage(
        "`{other_name}` is the same virtual function, and would get another name", "Keep only one of the two rules."
    ),
    CppConflict.STANDARD_MEMBER: ConflictMessage(
        "the language or a library finds it by the name `{name}`",
        "Add a declaration with the new name manually, and keep this one.",
        captions={SetOption: "If nothing relies on that:"},
    ),
    CppConflict.IMPLICIT_ENCLOSING_NAMESPACE: ConflictMessage(
        "a macro or an unnamed scope opens the enclosing namespace", _MOVE_MANUALLY
    ),
    CppConflict.MOVE_CHANGES_LOOKUP: ConflictMessage(
        "`{name}` would denote another symbol in the new namespace", _MOVE_MANUALLY
    ),
    CppConflict.DEFINITION_IN_EXITED_NAMESPACE: ConflictMessage(
        "it is defined inside a namespace that would no longer enclose it", EDIT_OR_SUPPRESS
    ),
    CppConflict.MANGLED_NAME: ConflictMessage(
        "this mangled name depends on the symbol's scope, which changes",
        "List the file under `exclude`, and take the new mangled name from `nm` after the next build.",
    ),
    CppConflict.MOVED_MEMBER_ACCESS: ConflictMessage(
        "it moves to another scope, but is accessed through an object", EDIT_OR_SUPPRESS
    ),
    CppConflict.INSEPARABLE_DECLARATION: ConflictMessage(
        "its declaration comes from a macro, declares other names too, or spans `#if` branches", _MOVE_MANUALLY
    ),
    CppConflict.SEPARATED_FRIEND: ConflictMessage(
        "its friend `{name}` would stay in the old namespace",
        "Add a rule that moves that function too, or declare it before the class.",
    ),
    CppConflict.SEPARATED_FUNCTION: ConflictMessage(
        "argument-dependent lookup would no longer find `{name}`", "Add a rule that moves that function too."
    ),
    CppConflict.UNDECLARED_FRIEND: ConflictMessage(
        "this would be its first declaration, and outside the new namespace",
        "Declare it at namespace scope before this class.",
    ),
    CppConflict.NEW_NAME_IS_MACRO: ConflictMessage("`{name}` is a macro", "Choose another name."),
    CppConflict.NEW_NAME_IS_HIDDEN: ConflictMessage("another `{name}` would hide it here", "Choose another name."),
    CppConflict.MEMBER_NAMED_AS_CLASS: ConflictMessage("`{name}` is the name of its class", "Choose another name."),
    CppConflict.NEW_OVERRIDE: ConflictMessage(
        "it would become the same virtual function as `{other_name}`", "Choose another name."
    ),
}
