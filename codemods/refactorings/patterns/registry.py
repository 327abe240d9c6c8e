"""The implementation of `Code` for each language, which is imported when a pattern has that language."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from codemods.base.enums import Language

if TYPE_CHECKING:
    from codemods.refactorings.patterns.pattern import Pattern
    from codemods.refactorings.patterns.python_types import TypeChecker
    from codemods.refactorings.patterns.terms import Code
    from codemods.semantic.cpp.model import CppModel
    from codemods.semantic.database import SemanticDatabase
    from codemods.syntax.source_file import SourceFile


def load_cpp_model(database: SemanticDatabase) -> CppModel:
    """Return the C++ model, which only `types` and names that their spelling does not identify need."""
    from codemods.semantic.cpp.model import CppModel

    return database.get_model(CppModel)


def load_python_type_checker(database: SemanticDatabase) -> TypeChecker:
    """Return the checker of the option `types` in Python."""
    from codemods.refactorings.patterns.python_types import TypeChecker

    return database.get_model(TypeChecker)


def is_valid_type_name(language: Language, type_name: str, database: SemanticDatabase) -> bool:
    """Return False if `type_name`, a value of the option `types`, certainly names no type."""
    if language is Language.CPP:
        from codemods.refactorings.patterns.cpp_types import is_known_type

        return is_known_type(load_cpp_model(database), type_name)
    if language is Language.PYTHON:
        from codemods.refactorings.patterns.python_types import is_valid_type

        return is_valid_type(type_name, database)
    return True


def load_code_class(language: Language) -> Callable[[SourceFile], Code]:
    """Return the class of the terms of `language`, without names or types from other files."""
    if language is Language.PYTHON:
        from codemods.refactorings.patterns.python_template import PythonTemplateCode

        return PythonTemplateCode
    if language is Language.CPP:
        from codemods.refactorings.patterns.cpp_code import CppCode

        return CppCode
    from codemods.refactorings.patterns.cmake_code import CMakeCode

    return CMakeCode


def create_file_code(source: SourceFile, database: SemanticDatabase, patterns: Sequence[Pattern]) -> Code:
    """Return the terms of the project's file `source`, in which `patterns` are searched."""
    if source.language is Language.CPP:
        from codemods.refactorings.patterns.cpp_file import CppFileCode

        return CppFileCode(source, database, patterns)
    if source.language is Language.PYTHON:
        from codemods.refactorings.patterns.python_file import PythonFileCode

        return PythonFileCode(source, database, patterns)
    return load_code_class(source.language)(source)
