"""Deferred imports: most runs involve no binding."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from codemods.base.enums import Language
from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.binding_patterns import BINDING_FILE_PATTERN
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.refactorings.bindings.foreign_cpp_references import ForeignCppReferences
    from codemods.refactorings.bindings.foreign_python_references import ForeignPythonReferences
    from codemods.refactorings.bindings.rewriter import BindingRewriter


def load_python_database(rules: Sequence[Rule], database: SemanticDatabase) -> SemanticDatabase:
    """Return `database`, with stubs for the extension modules if one of `rules` may name a part of one."""
    if not database.project.list_paths_by_language(Language.CPP):
        return database
    from codemods.refactorings.bindings.selection import select_extension_rules

    return load_stub_database(database) if select_extension_rules(rules, database) else database


def exclude_resolved_bindings(
    source: SourceFile, occurrences: Iterable[Occurrence], database: SemanticDatabase
) -> Iterable[Occurrence]:
    """Return the `occurrences` of a Python refactoring, without the strings that `RenameBinding` resolves exactly."""
    if source.path.endswith(".pyi"):
        # The generated declarations follow the content of the stub.
        return [occurrence for occurrence in occurrences if occurrence.end <= len(source.content)]
    if source.language is not Language.CPP or not re.search(BINDING_FILE_PATTERN, source.content):
        return occurrences

    def is_resolved_binding(occurrence: Occurrence) -> bool:
        is_string = source.content.endswith(b'"', 0, occurrence.start)
        if not is_string or occurrence.rule.new is None:
            return False
        return load_binding_rewriter()([occurrence.rule], database).is_resolved_binding(source, occurrence)

    return [occurrence for occurrence in occurrences if not is_resolved_binding(occurrence)]


def load_stub_database(database: SemanticDatabase) -> SemanticDatabase:
    """Return `database` with a stub for each extension module."""
    from codemods.semantic.bindings.stubs import ExtensionStubs

    return database.get_model(ExtensionStubs).database


def load_binding_rewriter() -> "type[BindingRewriter]":
    """Return the class `BindingRewriter`."""
    from codemods.refactorings.bindings.rewriter import BindingRewriter

    return BindingRewriter


def load_foreign_cpp_references(database: SemanticDatabase) -> "ForeignCppReferences":
    """Return the finder of references to C++ symbols from other languages."""
    from codemods.refactorings.bindings.foreign_cpp_references import ForeignCppReferences

    return database.get_model(ForeignCppReferences)


def load_foreign_python_references(database: SemanticDatabase) -> "ForeignPythonReferences":
    """Return the finder of references to Python symbols from other languages."""
    from codemods.refactorings.bindings.foreign_python_references import ForeignPythonReferences

    return database.get_model(ForeignPythonReferences)
