"""The wording of `PatternConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.patterns import PatternConflict
from codemods.report.conflicts.message import EDIT_OR_SUPPRESS, ConflictMessage

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    PatternConflict.DIRECTIVE_IN_MATCH: ConflictMessage(
        "the replacement would remove a preprocessor directive that is inside the match", EDIT_OR_SUPPRESS
    ),
    PatternConflict.VARIADIC_ARGUMENTS: ConflictMessage(
        "the replacement depends on the number of arguments in `__VA_ARGS__`", EDIT_OR_SUPPRESS
    ),
    PatternConflict.CALL_OR_DECLARATION: ConflictMessage(
        "this may be a call, or else a declaration or a function type", EDIT_OR_SUPPRESS
    ),
    PatternConflict.COMPOUND_TYPE: ConflictMessage(
        "the new type would be invalid here, or change the meaning of a qualifier or another declarator",
        EDIT_OR_SUPPRESS,
    ),
    PatternConflict.INVALID_VARIABLE_NAME: ConflictMessage(
        "the replacement would use an argument that is not a variable name in `${...}`", EDIT_OR_SUPPRESS
    ),
    PatternConflict.UNPARSED_CODE: ConflictMessage(
        "this code has the words of the pattern, but cannot be parsed", EDIT_OR_SUPPRESS
    ),
    PatternConflict.BLOCK_IN_LINE: ConflictMessage(
        "the replacement needs its own lines, but the match shares one with another statement",
        "Put the statement on its own line first.",
    ),
    PatternConflict.CAPTURED_NAME: ConflictMessage(
        "the replacement uses `{name}`, which has another meaning here", "Rename that variable first."
    ),
    PatternConflict.INVALID_RESULT: ConflictMessage(
        "the replacement is not valid here, as with a repeated keyword argument, a quoted type in a union, "
        "or in some f-string fields",
        EDIT_OR_SUPPRESS,
    ),
    PatternConflict.REPEATED_EVALUATION: ConflictMessage(
        "the replacement would evaluate ${name}, which has a call or a side effect, more than once",
        "Assign it to a variable first.",
    ),
    PatternConflict.COMMENT_WITHOUT_POSITION: ConflictMessage(
        "a line comment in the match or in the replacement would comment out code", EDIT_OR_SUPPRESS
    ),
    PatternConflict.NO_FIXED_POINT: ConflictMessage(
        "the result matches a pattern again without end, so each run would change it",
        "Give the replacement a new name, or restrict the pattern with `where`.",
    ),
    PatternConflict.EXCESSIVE_NESTING: ConflictMessage(
        "the result would nest brackets deeper than the limit of {limit}",
        "Split the expression, or mark its line with a `codemods: ignore` comment.",
    ),
    PatternConflict.INVALID_SCOPE: ConflictMessage(
        "the enclosing scope does not allow the replacement's `await`, `yield`, `yield from` or `return`",
        EDIT_OR_SUPPRESS,
    ),
    PatternConflict.KEYWORD_CAPTURE: ConflictMessage(
        "${name} is a keyword argument here, and which parameter it binds is unknown",
        "Add a pattern with that keyword, or use a `$$$` metavariable.",
    ),
    PatternConflict.UNPACKED_CAPTURE: ConflictMessage(
        "${name} is an unpacked argument here, and the replacement needs exactly one value", EDIT_OR_SUPPRESS
    ),
    PatternConflict.UNKNOWN_TYPE: ConflictMessage(
        "cannot determine whether ${name} has the type `{type_name}`", EDIT_OR_SUPPRESS
    ),
    PatternConflict.STATEMENT_IN_EXPRESSION: ConflictMessage(
        "the replacement is not an expression, but the match is inside one", EDIT_OR_SUPPRESS
    ),
}
