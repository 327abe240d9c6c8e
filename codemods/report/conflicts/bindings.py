"""The wording of `BindingConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.report.conflicts.message import EDIT_OR_SUPPRESS, ConflictMessage
from codemods.rules.model import UnresolvedPolicy

MESSAGES: dict[ConflictKind, ConflictMessage] = {
    BindingConflict.SHARED_STRING: ConflictMessage(
        "the same binding also declares `{other_name}`", "Add a rule that gives it the same new name."
    ),
    BindingConflict.MISSING_FROM_STUB: ConflictMessage(
        "the stub of the extension module does not declare `{name}`", "Add the declaration to the stub."
    ),
    BindingConflict.STRINGIFIED_NAME: ConflictMessage(
        "a macro derives the Python name from the C++ name",
        "Expand this macro call, or rename both names with a [names] rule.",
    ),
    BindingConflict.UNKNOWN_BUILD_TARGET: ConflictMessage(
        "no CMake target, `OUTPUT_NAME` or dotted name in setup.py gives the extension module `{name}` its file name",
        "Rename the module and its build target with a [names] rule.",
    ),
    BindingConflict.DEFINITION_NOT_FOUND: ConflictMessage(
        "its definition in the compiled module `{module}` cannot be resolved",
        "Use a [names] rule, or rename the definition manually and run the command again.",
        {False: "Or, to update only the references:"},
    ),
    BindingConflict.STALE_CYTHON_IMPORT: ConflictMessage(
        "Cython is not analysed, so these references to the module `{name}` would not change", EDIT_OR_SUPPRESS
    ),
    BindingConflict.UNANALYZED_OWNER: ConflictMessage(
        "the source of the compiled module `{module}` is not analysed, so its uses cannot be resolved",
        "Use a [names] rule, with `include` if the name has other meanings.",
    ),
    BindingConflict.WRAPPED_HEADER: ConflictMessage(
        "SWIG derives a Python name from it",
        "To keep the Python name, add a `%rename` directive for the new C++ name, then skip these occurrences.",
        {
            UnresolvedPolicy.RENAME: "To rename the Python name and its uses too:",
            UnresolvedPolicy.SKIP: "If the Python name is kept, or SWIG does not wrap the symbol:",
        },
    ),
}
