"""The wording of `FileConflict` and `DeprecationConflict`."""

from codemods.base.conflict_kind import ConflictKind
from codemods.changes.conflict_kinds.files import DeprecationConflict, FileConflict
from codemods.changes.remediations import KeepText
from codemods.report.conflicts.message import ConflictMessage


def _create_include_message(reason: str) -> ConflictMessage:
    return ConflictMessage(
        reason, "Make the include relative to the repository root first.", {KeepText: "Or, to keep the include:"}
    )


def _create_alias_message(subject: str) -> ConflictMessage:
    return ConflictMessage(
        f"no alias can be written for {subject}",
        "Write the alias manually if it is needed. Then remove `alias` from the rule.",
    )


MESSAGES: dict[ConflictKind, ConflictMessage] = {
    FileConflict.UNSUPPORTED_PATH_EXPRESSION: ConflictMessage(
        "this path expression cannot be updated for the move of {old_path} to {new_path}",
        "Build the path with `pathlib` or `os.path` from `__file__` first, or move the module and its data together.",
    ),
    FileConflict.PACKAGE_DISCOVERY: ConflictMessage(
        "the build configuration would not find the package at {new_path}",
        "Move all distributed packages to one source root, or map the directory of this package explicitly first.",
    ),
    FileConflict.SHADOWS_STANDARD_MODULE: ConflictMessage(
        "{path} would shadow the standard library module `{module}`", "Choose another name."
    ),
    FileConflict.SHADOWS_DEPENDENCY: ConflictMessage(
        "{path} would shadow the imported module `{module}`",
        "Choose another name, or set `merge = true` if these imports already denote the moved module.",
    ),
    FileConflict.AMBIGUOUS_INCLUDE: _create_include_message("this include could resolve to several headers"),
    FileConflict.HEADER_LEAVES_INCLUDE_DIRECTORY: _create_include_message(
        "the header would leave the directory from which this include is resolved"
    ),
    FileConflict.HEADER_SHADOWS_EXTERNAL: ConflictMessage(
        "at its new path, the header would shadow the external header <{header}>",
        "Choose another name, or a directory that is not on the include path.",
    ),
    FileConflict.FILE_LEAVES_GLOB: ConflictMessage(
        "a moved file would no longer match this pattern, and would drop out of the build",
        "Add the new path to this command first. If the file should drop out, move it with `git mv` and apply again.",
    ),
    FileConflict.FILE_ENTERS_GLOB: ConflictMessage(
        "a moved source would start to match this pattern, and would be compiled where it is not now",
        "Narrow the pattern first. If the source should match, move it with `git mv` and apply again.",
    ),
    FileConflict.MODULE_LEAVES_SEARCH_PATH: ConflictMessage(
        "this command would no longer find its module or configuration file on its search path",
        "Add the new directory to CMAKE_MODULE_PATH or <Package>_DIR first, and keep the name of the file.",
    ),
    FileConflict.COMPUTED_PATH: ConflictMessage(
        "this argument would no longer yield the path of the file or directory that it denotes",
        "Write that path literally first. A CMakeLists.txt moves only with its directory.",
    ),
    FileConflict.GLOB_FILTER_CHANGES: ConflictMessage(
        "this filter matches only one of the old and the new path of a moved file",
        "Change the regular expression to match both paths, or neither, first.",
    ),
    FileConflict.STEM_IS_NAME: ConflictMessage(
        "this name is derived from the stem of a globbed file, which would change",
        "Add a [names] rule from the old stem to the new one.",
    ),
    FileConflict.DIRECTORY_REMOVED: ConflictMessage(
        "this path would lead to or through a directory that no longer exists",
        "Move the directory instead of its files, or change this path first.",
    ),
    DeprecationConflict.NO_PUBLIC_DEFINITION: _create_alias_message(
        "a name that has no public definition in the repository"
    ),
    DeprecationConflict.SYNTAX_ERROR: _create_alias_message("a file that does not parse"),
    DeprecationConflict.ABSTRACT_MEMBER: _create_alias_message("an abstract or protocol member, which users implement"),
    DeprecationConflict.RECORD_FIELD: _create_alias_message("a field from which a constructor is generated"),
    DeprecationConflict.SHADOWED_SUBMODULE: _create_alias_message(
        "a module whose package exports a name equal to its own"
    ),
    DeprecationConflict.SINGLE_LINE_CLASS: _create_alias_message("a class whose body is on its `class` line"),
    DeprecationConflict.UNWRAPPABLE_FUNCTION: _create_alias_message("a parameter of a lambda or a compiled function"),
    DeprecationConflict.INVERTED_MACRO: _create_alias_message("an inverted macro"),
    DeprecationConflict.UNSUPPORTED_DECLARATION: _create_alias_message("this {declaration_kind}"),
    DeprecationConflict.UNNAMED_TEMPLATE_PARAMETER: _create_alias_message("a template with an unnamed parameter"),
    DeprecationConflict.UNFORWARDABLE_FUNCTION: _create_alias_message(
        "a function that is a template, is virtual, or is declared in several headers"
    ),
}
