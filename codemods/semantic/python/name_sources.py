"""Which string literals can supply the name of a dynamic lookup."""

import ast
from collections.abc import Iterator

from codemods.base.enums import Language
from codemods.base.recursion import RecursionGuard
from codemods.base.sets import merge_known_sets
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.python.conventions.fixtures import find_parametrize_calls
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.signatures import read_signature
from codemods.syntax.python.definitions import Definition, DefinitionKind
from codemods.syntax.python.nodes import (
    SEQUENCE_LITERALS,
    get_argument,
    get_string,
    get_unqualified_name,
    map_default_values,
)
from codemods.syntax.python.sites import Site, find_sites
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.syntax_tree import FUNCTIONS

Strings = frozenset[str] | None
"""The literals that a value may be or contain, or None if they are not known."""

_MAX_DEPTH = 10
_MAX_CALLER_FILES = 20
_SPLIT_METHODS = ("rsplit", "rpartition")
_VIEW_METHODS = ("items", "keys", "values", "copy")
_COPY_FUNCTIONS = ("list", "tuple", "set", "frozenset", "sorted", "reversed", "enumerate", "zip", "param")
_DECLARED_NAME_LISTS = ("__slots__", "__annotations__", "__dataclass_fields__", "__all__")
"""A rename updates these along with the declaration."""
_ENUMERATORS = ("dir", "vars", "getmembers", "globals", "fields")


class NameSources:
    def __init__(self, model: PythonModel, *, includes_keywords: bool) -> None:
        """With `includes_keywords`, the keys of `**kwargs` count as unknown strings."""
        self._includes_keywords = includes_keywords
        self._model = model
        self._guard = RecursionGuard[Strings](max_depth=_MAX_DEPTH, cycle_result=frozenset(), overflow_result=None)

    def find_strings(self, scope: Scope, node: ast.expr | None) -> Strings:
        """Return the whole string literals that `node` may evaluate to, or contain."""
        match node:
            case None | ast.Lambda() | ast.Attribute(attr="__dict__" | "__name__"):
                return frozenset()
            case ast.Attribute(attr=name) if name in _DECLARED_NAME_LISTS:
                return frozenset()
            case ast.Constant():
                return frozenset(filter(None, [get_string(node)]))
            case ast.Name():
                return self._find_in_variable(scope, node.id)
            case ast.Call():
                return self._find_in_result(scope, node)
            case ast.Subscript(value=container) | ast.Starred(value=container):
                return self.find_strings(scope, container)
        operands = _list_operands(node)
        return None if operands is None else merge_known_sets(self.find_strings(scope, operand) for operand in operands)

    def _find_in_result(self, scope: Scope, call: ast.Call) -> Strings:
        name = get_unqualified_name(call.func)
        if name in _ENUMERATORS:
            return frozenset()
        if isinstance(call.func, ast.Attribute) and name in _VIEW_METHODS:
            return self.find_strings(scope, call.func.value)
        # The last component of a dotted name is not a whole literal.
        if name in _SPLIT_METHODS:
            return frozenset()
        if name in _COPY_FUNCTIONS:
            return merge_known_sets(self.find_strings(scope, argument) for argument in call.args)
        return None

    def _find_in_variable(self, scope: Scope, name: str) -> Strings:
        binding_scope = scope.find_binding_scope(name)
        if binding_scope is None or _is_mutated(binding_scope, name):
            return None
        definitions = binding_scope.get_definitions(name)
        alternatives = (self._find_in_definition(binding_scope, name, definition) for definition in definitions)
        return self._guard.run_query((binding_scope, name), lambda: merge_known_sets(alternatives))

    def _find_in_definition(self, scope: Scope, name: str, definition: Definition) -> Strings:
        if definition.kind is DefinitionKind.PARAMETER:
            return self._find_in_parameter(scope, name)
        if definition.kind is DefinitionKind.ASSIGNMENT:
            return self.find_strings(scope, definition.value)
        nodes = scope.module.tree.find_enclosing_nodes(definition.name_start)
        match next(node for node in reversed(nodes) if not isinstance(node, ast.expr)):
            case ast.For(iter=source) | ast.comprehension(iter=source) | ast.Assign(value=source):
                return self.find_strings(scope, source)
        return None

    def _find_in_parameter(self, scope: Scope, name: str) -> Strings:
        function = scope.node
        if not isinstance(function, FUNCTIONS) or scope.parent is None:
            return None
        if calls := find_parametrize_calls(scope, name):
            return merge_known_sets(
                self._find_in_table(scope.parent, get_argument(call, 1, "argvalues")) for call in calls
            )
        if name == read_signature(scope).kwargs_name:
            return None if self._includes_keywords else frozenset()
        if function.name.endswith("__") or function.decorator_list:
            return None
        default_values = map_default_values(function.args).values()
        defaults = (self._find_in_table(scope.parent, ast.Tuple([value])) for value in default_values)
        return merge_known_sets([*defaults, merge_known_sets(self._iter_argument_strings(scope, name))])

    def _find_in_table(self, scope: Scope, table: ast.expr | None) -> Strings:
        """Return the strings of a literal table. Its other cells are taken for objects."""
        if isinstance(table, SEQUENCE_LITERALS):
            return frozenset(filter(None, map(get_string, ast.walk(table))))
        return self.find_strings(scope, table)

    def _iter_argument_strings(self, function_scope: Scope, name: str) -> Iterator[Strings]:
        signature = read_signature(function_scope)
        for site in self._iter_references(function_scope.name[-1]):
            call = site.find_call() if site else None
            if not (site and call):
                yield None
            elif argument := signature.bind_arguments(call).get(name):
                yield self.find_strings(site.scope, argument)
            elif name not in signature.keyword_names or any(
                isinstance(argument, ast.Starred) for argument in call.args
            ):
                yield None

    def _iter_references(self, name: str) -> Iterator[Site | None]:
        """Yield each read of a variable or attribute `name`, or None if there are too many."""
        project = self._model.project
        patterns = [create_literal_pattern(name, first_match_only=True)]
        paths = project.find_matching_paths(patterns, project.list_paths_by_language(Language.PYTHON))
        if len(paths) > _MAX_CALLER_FILES:
            yield None
            return
        for module in filter(None, map(self._model.names.get_module, paths)):
            yield from (site for site in find_sites(module, name) if isinstance(site.node, ast.Name | ast.Attribute))


def _list_operands(node: ast.expr) -> list[ast.expr | None] | None:
    match node:
        case ast.List(elts=operands) | ast.Tuple(elts=operands) | ast.Set(elts=operands) | ast.BoolOp(values=operands):
            return [*operands]
        case ast.Dict(keys=keys, values=values):
            return [*keys, *values]
        case ast.IfExp(body=first, orelse=second) | ast.BinOp(left=first, right=second):
            return [first, second]
    return None


def _is_mutated(scope: Scope, name: str) -> bool:
    """Return whether the variable `name` is a container to which `scope` adds elements."""
    for node in ast.walk(scope.node):
        match node:
            case ast.Attribute(value=ast.Name(id=identifier), attr="append" | "extend" | "add" | "update" | "insert"):
                if identifier == name:
                    return True
            case ast.Subscript(value=ast.Name(id=identifier), ctx=ast.Store()) if identifier == name:
                return True
    return False
