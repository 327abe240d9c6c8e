"""The wording of `CheckConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.remediations import AddRule, ExcludePath, KeepText, SetOption
from codemods.report.conflicts.message import ConflictMessage

_NEW_NAME_EXISTS = "`{new_name}` already exists"
_SHARED_TARGET = "`{other_name}` would also become `{new_name}`"
_SAME_FILE = ", and both occur in one file"
_SAME_NAMESPACE = ", and both are defined in the {namespace} namespace"
_INCONSISTENT_PASTE = (
    "token pasting in the macro {macro} produces `{pasted_name}` from `{expression}`, and only one side would change"
)
_OR_KEEP: dict[type, str] = {KeepText: "Or, to keep the name:"}
_FOLLOW_DEPENDENCY = "If the dependency has been renamed too:"
_EXTERNAL_CAPTIONS: dict[type, str] = {KeepText: "To keep the dependency's name:", SetOption: _FOLLOW_DEPENDENCY}

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    CheckConflict.NEW_NAME_IN_SAME_FILE: ConflictMessage(_NEW_NAME_EXISTS + _SAME_FILE),
    CheckConflict.NEW_NAME_IN_SAME_NAMESPACE: ConflictMessage(_NEW_NAME_EXISTS + _SAME_NAMESPACE),
    CheckConflict.SHARED_TARGET_IN_SAME_FILE: ConflictMessage(_SHARED_TARGET + _SAME_FILE),
    CheckConflict.SHARED_TARGET_IN_SAME_NAMESPACE: ConflictMessage(_SHARED_TARGET + _SAME_NAMESPACE),
    CheckConflict.DUPLICATE_DEFINITION: ConflictMessage(
        "the merge would leave two definitions of `{new_name}` in one scope", "Remove one of them first.", _OR_KEEP
    ),
    CheckConflict.AMBIGUOUS_LANGUAGE: ConflictMessage(
        "it names both a C++ symbol and the Python module `{module_path}`",
        "Replace the rule. For C++, write `::{old_name}` and `::{new_name}`. For Python, move `{module_path}` with a "
        "[paths] rule. To rename both, use both rules.",
    ),
    CheckConflict.RESERVED_WORD: ConflictMessage(
        "`{new_name}` is a keyword in the language of that file", "Choose another name.", _OR_KEEP
    ),
    CheckConflict.OPPOSITE_FLAG_POLARITY: ConflictMessage(
        "it appears to be the opposite of `{new_name}`",
        captions={AddRule: "To invert it and preserve its meaning:", SetOption: "If both have the same meaning:"},
    ),
    CheckConflict.PARTIAL_RENAME: ConflictMessage(
        "the rename would be partial, because the name also occurs in a file that is not edited",
        captions={ExcludePath: "If you will regenerate it, or it does not depend on this name:"},
    ),
    CheckConflict.UNSEARCHED_FILE: ConflictMessage(
        "it may occur in a file outside the sparse checkout, which this partial clone has not fetched",
        "Add its directory with `git sparse-checkout add`, or list the file under `exclude`.",
    ),
    CheckConflict.EXTERNAL_HEADER: ConflictMessage(
        "the repository neither contains nor generates this header",
        captions={
            KeepText: "If it is a third-party header:",
            AddRule: "If it has been renamed too:",
            SetOption: _FOLLOW_DEPENDENCY,
        },
    ),
    CheckConflict.EXTERNAL_NAME: ConflictMessage("a dependency declares it", captions=_EXTERNAL_CAPTIONS),
    CheckConflict.EXTERNAL_REFERENCE: ConflictMessage(
        "in `{text}`, it refers to a dependency", captions=_EXTERNAL_CAPTIONS
    ),
    CheckConflict.FILE_EXTENSION: ConflictMessage(
        "other tools recognise a file by the extension `{suffix}`",
        captions={KeepText: "To keep the extension:", SetOption: "To change it too:"},
    ),
    CheckConflict.EXCLUDED_INCLUDER: ConflictMessage(
        "a file that the rule does not cover includes it", "Extend the rule to that file.", _OR_KEEP
    ),
    CheckConflict.PASTE_DEPENDS_ON_HELD_NAME: ConflictMessage(
        _INCONSISTENT_PASTE,
        "Resolve the hold on `{held_name}`, and this name is renamed with it.",
        _OR_KEEP,
        cause="{held_name}",
    ),
    CheckConflict.PASTE_RESULT_NOT_RENAMED: ConflictMessage(_INCONSISTENT_PASTE),
    CheckConflict.PASTE_ARGUMENT_NOT_RENAMED: ConflictMessage(
        _INCONSISTENT_PASTE, captions={AddRule: "To rename the argument too:"}
    ),
    CheckConflict.PASTE_NOT_REWRITABLE: ConflictMessage(
        _INCONSISTENT_PASTE, "First replace the token pasting with the full name manually.", _OR_KEEP
    ),
    CheckConflict.INCONSISTENT_INTERPOLATION: ConflictMessage(
        "CMake builds `{name}` from `{expression}`, and the two would change differently",
        "Rename both consistently, or first replace the interpolation with the full name manually.",
        _OR_KEEP,
    ),
    CheckConflict.INTERPOLATED_FLAG: ConflictMessage(
        "CMake builds `{name}` from `{expression}`, so this usage cannot be rewritten",
        "Write the full name of the flag in a separate command first.",
    ),
    CheckConflict.UNDEFINED_COMMAND: ConflictMessage(
        "it is a command of CMake itself, and the repository defines no command `{new_name}`",
        "Restrict the rule with `languages`.",
        {SetOption: "Or, if a dependency defines that command:"},
    ),
    CheckConflict.ORIGINAL_NAME_UNCHANGED: ConflictMessage(
        "it is derived from `{original_name}`, which is not renamed",
        "It is renamed together with `{original_name}`.",
        _OR_KEEP,
        cause="{original_name}",
    ),
    CheckConflict.DERIVED_NAME_HELD: ConflictMessage(
        "`{derived_name}` is derived from it, and is held",
        "Resolve the hold on `{derived_name}`, and this name is renamed with it.",
        _OR_KEEP,
        cause="{derived_name}",
    ),
    CheckConflict.SYMBOL_NOT_EXPORTED: ConflictMessage(
        "the linker version script exports it by the pattern `{pattern}`, which does not match `{new_name}`",
        "First add `{new_name}` to the script.",
        _OR_KEEP,
    ),
    CheckConflict.COMMAND_COLLISION: ConflictMessage("`{new_name}` would be the same CMake command as `{other_name}`"),
    CheckConflict.MOVE_COLLISION: ConflictMessage(
        "{path} would move to {new_path}, which collides with {existing_path}",
        "Merge or remove one of the two manually.",
        _OR_KEEP,
    ),
    CheckConflict.NESTED_REPOSITORY: ConflictMessage(
        "{directory} contains the submodule or nested repository {repository_path}, which would not move",
        "Move {repository_path} to its new path first (`git mv` moves a submodule).",
        _OR_KEEP,
    ),
    CheckConflict.IGNORED_FILE_EXPOSED: ConflictMessage(
        "{path} is ignored by `{pattern}`, and `git add -A` would add it after the rename",
        "Move, rename or delete the files that `{pattern}` ignores, or add their current paths to .git/info/exclude.",
    ),
    CheckConflict.MOVE_TARGET_IGNORED: ConflictMessage(
        "`{pattern}` in {ignore_path} ignores the target of a move, so `git add -A` would omit the moved file",
        "Narrow that pattern, negate it with a `!` line, or choose another name than `{new_name}`.",
        _OR_KEEP,
    ),
    CheckConflict.SYNTAX_ERROR: ConflictMessage(
        "this file would no longer parse", "Fix the rule, or list the file under `exclude`."
    ),
}
