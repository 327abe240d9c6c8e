"""The wording of `ParameterConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.python_parameters import ParameterConflict
from codemods.changes.remediations import SetOption
from codemods.report.conflicts.message import ConflictMessage

_CHOOSE_ANOTHER_NAME = "Choose another name, or rename the existing one first."

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    ParameterConflict.PARAMETER_EXISTS: ConflictMessage(
        "`{function}` already has a parameter `{new_name}`", _CHOOSE_ANOTHER_NAME
    ),
    ParameterConflict.VARIABLE_CAPTURE: ConflictMessage(
        "the body of `{function}` already uses a variable `{new_name}`", _CHOOSE_ANOTHER_NAME
    ),
    ParameterConflict.KEYWORD_CAPTURE: ConflictMessage(
        "the keyword `{new_name}` is already passed to the `**` parameter of `{function}`", _CHOOSE_ANOTHER_NAME
    ),
    ParameterConflict.CONTRADICTORY_RULES: ConflictMessage(
        "`{other_rule}` renames the same parameter differently", "Keep only one of the two rules."
    ),
    ParameterConflict.UNPARSABLE_CALLER: ConflictMessage(
        "{path} may pass the keyword, and does not parse (line {line})", "Fix the syntax error."
    ),
    ParameterConflict.SUPPLIED_BY_NAME: ConflictMessage(
        "{framework} supplies this parameter by its name",
        "Rename the fixture, option or request field too.",
        {SetOption: "Then, to rename the parameter:"},
    ),
    ParameterConflict.CALLED_BY_EXTERNAL_BASE: ConflictMessage(
        "the method overrides one of `{base}`, which may call it with this keyword",
        "Check that the base class passes the argument by position.",
        {SetOption: "Then, to rename the parameter:"},
    ),
}
