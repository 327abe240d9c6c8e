"""The wording of `PythonConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.report.conflicts.message import EDIT_OR_SUPPRESS, ConflictMessage

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    PythonConflict.INVALID_MODULE_NAME: ConflictMessage(
        "`{module}` cannot be imported", "Choose a path whose components are identifiers."
    ),
    PythonConflict.NAME_CAPTURE: ConflictMessage(
        "the new name `{new_name}` already has another binding in this file", EDIT_OR_SUPPRESS
    ),
    PythonConflict.WILDCARD_CAPTURE: ConflictMessage(
        "{path} imports `{old_name}` with `import *`, and already uses the name `{new_name}`",
        "Choose another name, or replace that wildcard import.",
    ),
    PythonConflict.WILDCARD_OVERRIDE: ConflictMessage(
        "{path} defines `{old_name}`, and a later `import *` overrides it",
        "Rename both definitions with a [names] rule, or replace that wildcard import.",
    ),
    PythonConflict.COMPUTED_GLOBAL_NAME: ConflictMessage(
        "{location} may compute its name, or a name derived from it, at run time", "Rename it manually."
    ),
    PythonConflict.COPIED_DOCTEST: ConflictMessage(
        "{location} copies a doctest in which the name denotes another definition", "Give that docstring its own text."
    ),
    PythonConflict.DEBUG_LABEL: ConflictMessage(
        "an f-string prints the name as the label of a field that ends with `=`", "Write that label as literal text."
    ),
    PythonConflict.IMPLICIT_NAME: ConflictMessage(
        "{consumer} looks up the old or the new name, so the rename changes behaviour", "Choose another name."
    ),
    PythonConflict.STRING_LOOKUP: ConflictMessage("a string looks it up in its old module", EDIT_OR_SUPPRESS),
    PythonConflict.UNPARSABLE_FILE: ConflictMessage(
        "{path} may refer to it, and does not parse (line {line})", "Fix the syntax error."
    ),
    PythonConflict.SCRIPT_PARSE_ERROR: ConflictMessage(
        "the script's parser rejects this file", "Fix the file, or list it under `exclude`."
    ),
}
