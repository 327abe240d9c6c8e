"""Conflicts of file moves and deprecation shims."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class FileConflict(ConflictKind):
    UNSUPPORTED_PATH_EXPRESSION = auto()
    PACKAGE_DISCOVERY = auto()
    SHADOWS_STANDARD_MODULE = auto()
    SHADOWS_DEPENDENCY = auto()
    AMBIGUOUS_INCLUDE = auto()
    HEADER_LEAVES_INCLUDE_DIRECTORY = auto()
    HEADER_SHADOWS_EXTERNAL = auto()
    FILE_LEAVES_GLOB = auto()
    FILE_ENTERS_GLOB = auto()
    MODULE_LEAVES_SEARCH_PATH = auto()
    COMPUTED_PATH = auto()
    GLOB_FILTER_CHANGES = auto()
    STEM_IS_NAME = auto()
    DIRECTORY_REMOVED = auto()


class DeprecationConflict(ConflictKind):
    """Why no shim can be generated for a rule that has `alias = true`."""

    NO_PUBLIC_DEFINITION = auto()
    SYNTAX_ERROR = auto()
    ABSTRACT_MEMBER = auto()
    RECORD_FIELD = auto()
    SHADOWED_SUBMODULE = auto()
    SINGLE_LINE_CLASS = auto()
    UNWRAPPABLE_FUNCTION = auto()
    INVERTED_MACRO = auto()
    UNSUPPORTED_DECLARATION = auto()
    UNNAMED_TEMPLATE_PARAMETER = auto()
    UNFORWARDABLE_FUNCTION = auto()
