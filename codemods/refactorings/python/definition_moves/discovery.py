"""Definitions that code finds without importing them: pytest fixtures, and subclasses."""

import ast
from posixpath import basename, dirname

from codemods.base.enums import Language
from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.refactorings.python.definition_moves.model import UnsafeMoveError
from codemods.refactorings.python.definition_moves.moved_code import MovedCode
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_variable_symbol
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.nodes import list_decorator_names


def check_discovery(code: MovedCode, target_path: str) -> None:
    """Raise `UnsafeMoveError` if `code` is discovered in its old module, which does not import `target_path`."""
    path = code.module.source.path
    for statement, name in code.names_by_statement.items():
        mechanism = None
        if "fixture" in list_decorator_names(statement) and not _is_enclosing_conftest(target_path, path):
            mechanism = "pytest"
        elif isinstance(statement, ast.ClassDef):
            mechanism = _find_subclass_registry(code.model, get_variable_symbol(code.module.scope, statement.name))
        if mechanism:
            raise UnsafeMoveError(DefinitionMoveConflict.DISCOVERED_DEFINITION, name, mechanism=mechanism, path=path)


def _is_enclosing_conftest(conftest_path: str, path: str) -> bool:
    directory = dirname(conftest_path)
    return basename(conftest_path) == "conftest.py" and (not directory or path.startswith(directory + "/"))


def _find_subclass_registry(model: PythonModel, class_symbol: Symbol) -> str | None:
    """Return the special method by which a base of `class_symbol` in the project may collect its subclasses."""
    bases = [base for base in model.classes.get_ancestors(class_symbol)[1:] if base.kind is SymbolKind.CLASS]
    if any(model.classes.find_own_member(base, "__init_subclass__") for base in bases):
        return "__init_subclass__"
    paths = model.project.list_paths_by_language(Language.PYTHON)
    for base in bases:
        for receiver, searched_paths in ((base.name[-1], paths), ("cls", [base.path])):
            pattern = create_literal_pattern(f"{receiver}.__subclasses__", first_match_only=True)
            if model.project.search([pattern], searched_paths, lambda *_: True):
                return "__subclasses__"
    return None
