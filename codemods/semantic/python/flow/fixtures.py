"""What pytest passes to a test other than the fixture that it sees: parameters, overrides and pytest's own objects."""

import ast
import re

from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_scope_symbol
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import get_argument, get_unqualified_name
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

_PYTEST_OBJECT_IMPORT = re.compile(rb"\b_pytest\b|import pytest as|from pytest import")
_PYTEST_RESULT = re.compile(rb"pytest\.(?!(?:raises|warns)\(.*\):|mark\.|skip\(|fail\()")
_BUILTIN_FIXTURES = frozenset(
    """
    cache capfd capfdbinary caplog capsys capsysbinary capteesys doctest_namespace monkeypatch pytestconfig pytester
    record_property recwarn request subtests testdir tmp_path_factory tmpdir tmpdir_factory
    """.split()
)


def may_receive_pytest_objects(scope: Scope) -> bool:
    """Return False in a test that requests no built-in fixture, and stores no result of a call of pytest."""
    outer_scope: Scope | None = scope
    while outer_scope and not (isinstance(outer_scope.node, FUNCTIONS) and outer_scope.node.name.startswith("test")):
        outer_scope = outer_scope.parent
    if outer_scope is None or _PYTEST_OBJECT_IMPORT.search(scope.module.source.content):
        return True
    if not _BUILTIN_FIXTURES.isdisjoint(outer_scope.bindings.definitions):
        return True
    content = scope.module.source.content[slice(*scope.module.tree.get_range(outer_scope.node))]
    return _PYTEST_RESULT.search(content) is not None


def find_fixture_parameters(scope: Scope, node: ast.Attribute) -> list[ast.expr]:
    """Return the literal `params` of the fixture of `scope` if `node` is `request.param`."""
    is_request = isinstance(node.value, ast.Name) and node.value.id == "request"
    # An indirect `parametrize` mark replaces `params`.
    if not (is_request and node.attr == "param") or b"indirect" in scope.module.source.content:
        return []
    for decorator in getattr(scope.node, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and get_unqualified_name(decorator.func) == "fixture":
            parameters = get_argument(decorator, None, "params")
            return parameters.elts if isinstance(parameters, ast.List | ast.Tuple) else []
    return []


def list_subclass_fixtures(model: PythonModel, function_scope: Scope, name: str) -> list[Symbol]:
    """Return the fixtures `name` that the method of `function_scope` receives when a subclass inherits it."""
    class_scope = function_scope.declaring_scope
    if class_scope is None or class_scope.kind is not ScopeKind.CLASS:
        return []
    subclasses = model.database.get_model(SubclassIndex).find_descendants(get_scope_symbol(class_scope))
    members = {model.classes.find_member(subclass, name) for subclass in subclasses}
    return sorted((member for member in members if member and member.kind is SymbolKind.FUNCTION), key=repr)
