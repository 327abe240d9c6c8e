"""pytest: fixtures, which are requested by name, and the argument names of `parametrize`."""

import ast
import re
from collections.abc import Iterator, Sequence
from posixpath import dirname, join

from codemods.semantic.python.conventions.top_level_index import TopLevelIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_scope_symbol, get_variable_symbol
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.semantic.python.usages import OpaqueUsage, SymbolUsage, Usage
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.nodes import (
    find_call_argument,
    find_indexed_mapping,
    get_argument,
    get_string,
    get_unqualified_name,
    list_decorator_names,
    map_default_values,
    strip_sequence_literals,
)
from codemods.syntax.python.sites import Site
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

_FIXTURE_DECORATORS = ("fixture", "yield_fixture")
_FIXTURE_CONTAINERS = ("fixturenames", "funcargs")
_TEST_FILE = re.compile(r"(?:^|/)(?:conftest|test_[^/]*|[^/]*_test)\.py$")


def explain_fixture_parameter(model: PythonModel, site: Site) -> Usage | None:
    """Explain a parameter that requests a fixture, and its uses in the function."""
    function_scope = site.scope.find_binding_scope(site.name, site.start)
    fixtures = _find_requested_fixtures(model, function_scope, site.name) if function_scope else None
    return SymbolUsage(fixtures) if fixtures else None


def explain_fixture_override(model: PythonModel, site: Site) -> Usage | None:
    """Explain the definition of a fixture that overrides others, whose name it must keep."""
    if not _is_fixture_function(site.node):
        return None
    fixtures = frozenset(_iter_visible_fixtures(model, site.scope, site.name))
    return SymbolUsage(fixtures) if len(fixtures) > 1 else None


def list_overridden_fixtures(model: PythonModel, symbol: Symbol) -> list[Symbol]:
    """Return the other fixtures of the same name that are visible where the fixture `symbol` is defined."""
    name = symbol.name[-1]
    if not (_TEST_FILE.search(symbol.path) and _is_fixture(model, symbol, name)):
        return []
    fixtures = _iter_visible_fixtures(model, model.names.find_scopes(symbol)[0], name)
    return [fixture for fixture in fixtures if fixture != symbol]


def explain_fixture_string(model: PythonModel, site: Site) -> Usage | None:
    """Explain a name in `usefixtures`, in `getfixturevalue`, or among the argument names of `parametrize`."""
    if site.is_whole_string and get_unqualified_name(find_indexed_mapping(site.nodes)) in _FIXTURE_CONTAINERS:
        fixtures = frozenset(_iter_visible_fixtures(model, site.scope, site.name))
        return SymbolUsage(fixtures) if fixtures else None
    argument = find_call_argument(strip_sequence_literals(site.nodes))
    if argument is None:
        return None
    callee = get_unqualified_name(argument.call.func)
    if callee == "parametrize" and argument.key in (0, "argnames", "indirect"):
        return _explain_parametrized_name(model, site, argument.call)
    return find_fixture_request(model, site.scope, site.nodes, site.name) if site.is_whole_string else None


def find_fixture_request(model: PythonModel, scope: Scope, nodes: Sequence[ast.AST], name: str) -> Usage | None:
    """Return the fixture `name` if the last of the nested `nodes` is the argument of a call that requests one."""
    argument = find_call_argument(nodes)
    callee = get_unqualified_name(argument.call.func) if argument else ""
    if callee not in ("usefixtures", "getfixturevalue", "lazy_fixture"):
        return None
    decorated = next((node for node in reversed(nodes) if isinstance(node, ast.ClassDef)), None)
    if decorated and scope.kind is ScopeKind.MODULE:
        scope = scope.module.get_scope(decorated, scope)
    fixtures = frozenset(_iter_visible_fixtures(model, scope, name))
    return SymbolUsage(fixtures) if fixtures else OpaqueUsage.DATA


def _find_requested_fixtures(model: PythonModel, function_scope: Scope, name: str) -> Symbols | None:
    """Return the fixture that supplies the parameter `name` of `function_scope`, and those that it overrides."""
    function = function_scope.node
    if not isinstance(function, FUNCTIONS) or not (function.name.startswith("test") or _is_fixture_function(function)):
        return None
    if name not in _list_required_parameters(function) or find_parametrize_calls(function_scope, name):
        return None
    return frozenset(_iter_visible_fixtures(model, function_scope, name))


def find_parametrize_calls(function_scope: Scope, name: str) -> list[ast.Call]:
    """Return the marks of a test function, or of its class, that supply the parameter `name` directly."""
    scopes = filter(None, (function_scope, function_scope.parent))
    calls = (call for scope in scopes for call in _find_marks(scope.node, "parametrize"))
    return [call for call in calls if name in list_argument_names(call) and not _is_indirect(call, name)]


def list_argument_names(parametrize_call: ast.Call) -> list[str]:
    """Return the names of the parameters that `parametrize_call` supplies."""
    return _list_names(get_argument(parametrize_call, 0, "argnames"))


def _explain_parametrized_name(model: PythonModel, site: Site, call: ast.Call) -> Usage | None:
    fixture = next(_iter_visible_fixtures(model, site.scope, site.name), None)
    if fixture and _is_indirect(call, site.name):
        return SymbolUsage(frozenset({fixture}))
    function = site.nodes[site.nodes.index(call) - 1]
    if not isinstance(function, FUNCTIONS):
        return OpaqueUsage.DATA
    function_scope = site.module.get_scope(function, site.scope)
    if function_scope.get_definitions(site.name):
        parameter = get_variable_symbol(function_scope, site.name)
        # The value also replaces a fixture of that name for the other fixtures of the test.
        is_override = fixture is not None and len(_list_required_parameters(function)) > len(list_argument_names(call))
        return SymbolUsage(frozenset({parameter, fixture} if fixture and is_override else {parameter}))
    return SymbolUsage(frozenset({fixture})) if fixture else OpaqueUsage.DATA


def _iter_visible_fixtures(model: PythonModel, scope: Scope, name: str) -> Iterator[Symbol]:
    """Yield the fixture functions `name` that `scope` can request, the one that takes precedence first."""
    definitions = model.database.get_model(TopLevelIndex).find_definitions(name)
    plugin_functions = sorted((symbol for symbol in definitions if not _TEST_FILE.search(symbol.path)), key=str)
    for symbols in (*_iter_candidates(model, scope, name), plugin_functions):
        yield from (symbol for symbol in symbols if _is_fixture(model, symbol, name))


def _iter_candidates(model: PythonModel, scope: Scope, name: str) -> Iterator[Symbols]:
    outer_scope: Scope | None = scope
    while outer_scope:
        if outer_scope.kind is ScopeKind.CLASS:
            yield model.resolve_attribute(get_scope_symbol(outer_scope), name)
        outer_scope = outer_scope.parent
    path = scope.module.source.path
    yield model.resolve_attribute(model.names.get_module_symbol(path), name)
    while path:
        path = dirname(path)
        if (conftest_path := join(path, "conftest.py")) in model.project.files:
            yield model.resolve_attribute(model.names.get_module_symbol(conftest_path), name)


def _is_fixture(model: PythonModel, symbol: Symbol, name: str) -> bool:
    """Return whether `symbol` is a fixture that is requested by its function's `name`."""
    if symbol.kind is not SymbolKind.FUNCTION or symbol.name[-1] != name:
        return False
    functions = [scope.node for scope in model.names.find_scopes(symbol)]
    has_explicit_name = any(
        get_argument(call, None, "name") for function in functions for call in _find_marks(function, "fixture")
    )
    return any(map(_is_fixture_function, functions)) and not has_explicit_name


def _is_fixture_function(node: ast.AST) -> bool:
    return any(name in _FIXTURE_DECORATORS for name in list_decorator_names(node))


def _find_marks(node: ast.AST, name: str) -> list[ast.Call]:
    decorators = getattr(node, "decorator_list", ())
    return [call for call in decorators if isinstance(call, ast.Call) and get_unqualified_name(call.func) == name]


def _list_required_parameters(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    defaults = map_default_values(function.args)
    names = (parameter.arg for parameter in (*function.args.args, *function.args.kwonlyargs))
    return [name for name in names if name not in defaults and name != "self"]


def _is_indirect(parametrize_call: ast.Call, name: str) -> bool:
    indirect = get_argument(parametrize_call, 2, "indirect")
    return indirect.value is True if isinstance(indirect, ast.Constant) else name in _list_names(indirect)


def _list_names(node: ast.expr | None) -> list[str]:
    texts = [get_string(element) or "" for element in getattr(node, "elts", [node])]
    return [name for text in texts for name in text.replace(",", " ").split()]
