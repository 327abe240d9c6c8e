"""A parameter rule, resolved to the functions that share the parameter."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule, get_unqualified_name
from codemods.rules.parameter_names import parse_parameter_name
from codemods.semantic.python.calls import CONSTRUCTOR_NAMES, CallResolver
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols, get_variable_symbol
from codemods.semantic.python.overrides import find_member_declarations, find_override_set
from codemods.semantic.python.symbols import Symbol, SymbolKind, Value
from codemods.syntax.python.nodes import list_decorator_names
from codemods.syntax.python.sites import find_sites
from codemods.syntax.python.syntax_tree import FUNCTIONS

_TEST_DOUBLE_NAME = re.compile(r"Fake|Mock|Stub|Dummy|Spy")


class ParameterRename(NamedTuple):
    rule: Rule
    functions: Symbols
    """The function with its overrides and stubs. Some may lack the parameter, and a dependency's is external."""
    external_bases: Symbols = frozenset()

    @property
    def old_name(self) -> str:
        """The old name of the parameter."""
        return get_unqualified_name(self.rule.old)

    @property
    def new_name(self) -> str:
        """The new name of the parameter, which is empty for a ban."""
        return get_unqualified_name(self.rule.new or "")

    def create_occurrence(self, start: int, end: int, conflict: Conflict | None = None) -> Occurrence:
        """Return the occurrence that replaces `start:end` with the new name."""
        edits = (TextEdit(start, end, encode(self.new_name)),) if self.rule.new else ()
        return Occurrence(start, end, self.rule, self.rule.old, self.rule.new, edits, conflict)


class LocatedOccurrence(NamedTuple):
    path: str
    occurrence: Occurrence


def resolve_parameter_rule(model: PythonModel, rule: Rule) -> ParameterRename:
    """Return the rename of `rule`. It has no functions if the rule names none."""
    parameter_name = parse_parameter_name(rule.old)
    assert parameter_name is not None
    functions: set[Symbol] = set()
    external_bases: set[Symbol] = set()
    for function in _resolve_functions(model, tuple(parameter_name.function.split("."))):
        functions |= {
            function,
            *_find_counterparts(model, function),
            *_iter_registered_implementations(model, function),
        }
        if is_method(function) and function.name[-1] not in CONSTRUCTOR_NAMES:
            override_set = find_override_set(model, function)
            functions |= {member for member in override_set.members if member.kind is SymbolKind.FUNCTION}
            functions |= _find_test_doubles(model, function, parameter_name.parameter)
            external_bases |= override_set.external_bases
    return ParameterRename(rule, frozenset(functions), frozenset(external_bases))


def is_method(function: Symbol) -> bool:
    """Return whether the project's `function` is not at the top level of its module."""
    return function.kind is SymbolKind.FUNCTION and len(function.name) > 1


def _resolve_functions(model: PythonModel, name: tuple[str, ...]) -> set[Symbol]:
    calls = model.database.get_model(CallResolver)
    if name[-1] in CONSTRUCTOR_NAMES:
        name = name[:-1]
    functions = set()
    symbols = set(model.resolve_qualified_name(name))
    # A package may define a function with the name of one of its modules.
    symbols.update(
        *(model.resolve_attribute(container, name[-1]) for container in model.resolve_qualified_name(name[:-1] or name))
    )
    for symbol in symbols:
        if symbol.kind is SymbolKind.EXTERNAL:
            functions |= {symbol, symbol._replace(name=(*symbol.name, "__init__"))}
        elif symbol.kind is SymbolKind.FUNCTION:
            functions.add(symbol)
        else:
            callees = calls.resolve_symbol(symbol)
            functions |= {callee.symbol for callee in callees if callee.symbol.kind is SymbolKind.FUNCTION}
    return functions


def _find_test_doubles(model: PythonModel, method: Symbol, parameter: str) -> set[Symbol]:
    """Return the same method of fakes and stubs, which substitute for the class without inheriting from it."""
    calls = model.database.get_model(CallResolver)
    return {
        member
        for member in find_member_declarations(model, method.name[-1])
        if _TEST_DOUBLE_NAME.search(member.name[-2])
        and not _TEST_DOUBLE_NAME.search(method.name[-2])
        and calls.declares_keyword(member, parameter)
        and calls.get_signatures(member)[-1:] == calls.get_signatures(method)[-1:]
    }


def _iter_registered_implementations(model: PythonModel, function: Symbol) -> Iterator[Symbol]:
    """Yield the functions that `@function.register` decorates, if `function` is a single-dispatch function."""
    decorator_names = (name for scope in model.names.find_scopes(function) for name in list_decorator_names(scope.node))
    if not any(name.startswith("singledispatch") for name in decorator_names):
        return
    paths = model.database.get_model(IdentifierIndex).list_paths("register")
    for module in filter(None, map(model.names.get_module, paths)):
        for site in find_sites(module, "register"):
            decorated = site.get_statement()
            receivers = (
                model.evaluate_node(site.scope, site.node.value) if isinstance(site.node, ast.Attribute) else None
            )
            if isinstance(decorated, FUNCTIONS) and Value(function) in (receivers or ()):
                yield get_variable_symbol(site.scope, decorated.name)


def _find_counterparts(model: PythonModel, function: Symbol) -> set[Symbol]:
    """Return the function's stub, or the implementation of a stub."""
    if function.kind is SymbolKind.EXTERNAL:
        return set()
    path = function.path.removesuffix("i") if function.path.endswith(".pyi") else function.path + "i"
    counterpart = function._replace(path=path)
    return {counterpart} if path in model.project.files and model.names.find_scopes(counterpart) else set()


def get_constructed_class(function: Symbol) -> Symbol | None:
    """Return the class of which the project's `function` is `__init__` or `__new__`."""
    return get_declaring_class(function) if is_method(function) and function.name[-1] in CONSTRUCTOR_NAMES else None
