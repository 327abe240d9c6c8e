"""The wording of `GeneralConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.remediations import SetOption
from codemods.report.conflicts.message import ConflictMessage
from codemods.rules.model import UnresolvedPolicy


def _create_server_message(failure_phrase: str) -> ConflictMessage:
    return ConflictMessage(
        f"the types at these occurrences are unknown, because the language server {{server}} {failure_phrase}",
        "Check that {server} is installed and works, or edit these lines manually.",
    )


MESSAGES: dict[ConflictKind, ConflictMessage] = {
    GeneralConflict.NAME_COLLISION: ConflictMessage("the new name `{new_name}` already exists"),
    GeneralConflict.DEFINITION_NOT_MOVED: ConflictMessage(
        "`{old_name}` is defined, but the target `{new_name}` is not",
        "Move the definition first.",
        {SetOption: "Or, to update the references now:"},
    ),
    GeneralConflict.UNRESOLVED_OCCURRENCE: ConflictMessage(
        "cannot determine whether these occurrences refer to it",
        "Mark each line that refers to something else with a `codemods: ignore` comment.",
        {
            UnresolvedPolicy.RENAME: "If all the unmarked lines refer to it:",
            UnresolvedPolicy.SKIP: "If none of them refers to it:",
        },
    ),
    GeneralConflict.SERVER_NOT_STARTED: _create_server_message("could not be started"),
    GeneralConflict.SERVER_EXITED: _create_server_message("exited unexpectedly"),
    GeneralConflict.SERVER_TIMED_OUT: _create_server_message("timed out"),
    GeneralConflict.INVALID_SERVER_RESPONSE: _create_server_message("sent an invalid response"),
    GeneralConflict.OVERLAPPING_EDITS: ConflictMessage(
        "another rule rewrites the same text", "Apply the two rules in separate runs."
    ),
    GeneralConflict.OUTSIDE_SPARSE_CHECKOUT: ConflictMessage(
        "it occurs in a file outside the sparse checkout",
        "Add its directory with `git sparse-checkout add`, or list the file under `exclude`.",
    ),
    GeneralConflict.NUL_BYTE_IN_SOURCE: ConflictMessage(
        "it occurs in a source file that contains a NUL byte",
        "Remove the byte, declare the file's working-tree-encoding in .gitattributes, or list it under `exclude`.",
    ),
    GeneralConflict.UNENCODABLE_NAME: ConflictMessage(
        "{encoding} cannot encode the new name", "Convert the file to UTF-8."
    ),
    GeneralConflict.SPLIT_MULTIBYTE_CHARACTER: ConflictMessage(
        "the file is not UTF-8, and the edit may split a multi-byte character",
        "Convert the file to UTF-8, or mark the line with a `codemods: ignore` comment.",
    ),
}
