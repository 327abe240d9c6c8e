"""The wording of `VerificationConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.verification import VerificationConflict
from codemods.report.conflicts.message import ConflictMessage

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    VerificationConflict.COMMAND_FAILED: ConflictMessage(
        "`{command}` exits with {exit_code} when it is renamed", "The end of the command's output:\n{output}"
    ),
    VerificationConflict.COMMAND_NOT_STARTED: ConflictMessage(
        "`{command}` cannot start when it is renamed: {output}",
        "If the rename moves the program, start it through a script that does not move.",
    ),
}
