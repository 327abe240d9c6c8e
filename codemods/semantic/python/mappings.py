"""Variables and attributes that store keyword arguments: their references, and the origins of their keys."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.sets import merge_known_sets
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_function_symbol, get_scope_symbol, get_variable_symbol
from codemods.semantic.python.parametrization import iter_parametrizations
from codemods.semantic.python.signatures import read_signature
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import DefinitionKind, ScopeKind
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, find_sites, find_sites_in_node
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope

COPYING_FUNCTIONS = frozenset({"dict", "OrderedDict", "copy", "deepcopy", "MappingProxyType"})
_UNPACKED_NAME = re.compile(rb"\*\*(?:\w+\.)*(\w+)")
KEY_METHODS = frozenset({"get", "pop", "setdefault"})


class MappingVariable(NamedTuple):
    """A variable or an attribute. It contains syntax nodes, and so is never a result of a model query."""

    symbol: Symbol
    scope: Scope | None
    """None for an attribute or an imported variable."""

    @property
    def is_kwargs(self) -> bool:
        """Whether it is the `**` parameter of its function."""
        if self.scope is None or self.symbol.kind is not SymbolKind.PARAMETER:
            return False
        return read_signature(self.scope).kwargs_name == self.symbol.name[-1]

    @property
    def is_local(self) -> bool:
        """Whether only its own function can refer to it."""
        return self.scope is not None and self.scope.kind not in (ScopeKind.MODULE, ScopeKind.CLASS)


MappingOrigins = frozenset[Symbol] | None
"""The functions whose `**` parameters supply the keys that are not literals, or None if that is unknown."""


class MappingIndex:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._identifiers = database.get_model(IdentifierIndex)
        self._active_variables: set[Symbol] = set()

    def resolve_variable(self, scope: Scope, node: ast.AST) -> MappingVariable | None:
        """Return the variable or attribute that the expression `node` names, or None if that is unknown."""
        symbols: set[Symbol | None] = set()
        if isinstance(node, ast.Name):
            binding_scope = scope.find_binding_scope(node.id)
            if binding_scope and binding_scope.kind is ScopeKind.CLASS:
                symbols.update(self._resolve_attribute(get_scope_symbol(binding_scope), node.id))
            elif binding_scope and binding_scope.get_definitions(node.id)[0].kind is not DefinitionKind.IMPORT:
                return MappingVariable(get_variable_symbol(binding_scope, node.id), binding_scope)
            else:
                symbols.update(self._model.names.resolve_variable(scope, node.id))
        elif isinstance(node, ast.Attribute):
            for receiver in self._model.evaluate_node(scope, node.value) or ():
                symbols.update(self._resolve_attribute(receiver.symbol, node.attr))
        symbol = symbols.pop() if len(symbols) == 1 else None
        return MappingVariable(symbol, None) if symbol and symbol.kind is SymbolKind.VARIABLE else None

    def list_references(self, variable: MappingVariable) -> list[Site]:
        """Return the expressions in the defining file that may name `variable`, assignments included."""
        module = variable.scope.module if variable.scope else self._model.names.get_module(variable.symbol.path)
        return list(self._iter_references(variable, module)) if module else []

    def iter_remote_references(self, variable: MappingVariable) -> Iterator[Site]:
        """Yield the expressions in other files that may name `variable`. This searches the project."""
        if variable.is_local:
            return
        for path in self._identifiers.list_paths(variable.symbol.name[-1]):
            if path != variable.symbol.path and (module := self._model.names.get_module(path)):
                yield from self._iter_references(variable, module)

    def is_unpacked(self, variable: MappingVariable) -> bool:
        """Return whether any file has a `**` argument with the name of `variable`."""
        return encode(variable.symbol.name[-1]) in self._unpacked_names

    @cached_property
    def _unpacked_names(self) -> set[bytes]:
        project = self._model.project
        patterns = [create_literal_pattern("**", first_match_only=True)]
        paths = project.list_paths_by_language(Language.PYTHON)
        return set[bytes]().union(
            *project.search(patterns, paths, lambda source, _: _UNPACKED_NAME.findall(source.content))
        )

    def find_origins(self, scope: Scope, node: ast.expr) -> MappingOrigins:
        """Return where the keys of the mapping expression `node` come from."""
        if isinstance(node, ast.Name | ast.Attribute):
            variable = self.resolve_variable(scope, node)
            # `KeywordFlow` follows a key into another file only under the same condition.
            is_followed = variable and (variable.symbol.path == scope.module.source.path or self.is_unpacked(variable))
            return self._find_variable_origins(variable) if variable and is_followed else None
        return self._merge_origins(scope, _list_operands(node))

    def _resolve_attribute(self, receiver: Symbol, name: str) -> Iterable[Symbol | None]:
        if receiver.kind is not SymbolKind.CLASS:
            return self._model.resolve_attribute(receiver, name)
        # All classes of a hierarchy share the attribute, so its outermost declaration identifies it.
        classes = self._model.classes
        members = (classes.find_own_member(ancestor, name) for ancestor in reversed(classes.get_ancestors(receiver)))
        return [next(filter(None, members), None)]

    def _iter_references(self, variable: MappingVariable, module: ModuleSyntax) -> Iterator[Site]:
        name = variable.symbol.name[-1]
        if variable.scope and variable.is_local:
            sites = find_sites_in_node(module, variable.scope.node, name)
        else:
            sites = find_sites(module, name)
        for site in sites:
            is_attribute = isinstance(site.node, ast.Attribute)
            if not site.is_code or get_unqualified_name(site.node) != name or (is_attribute and variable.is_local):
                continue
            referenced_variable = self.resolve_variable(site.scope, site.node)
            is_same = referenced_variable is not None and referenced_variable.symbol == variable.symbol
            if is_same or (referenced_variable is None and self._has_unknown_receiver(site)):
                yield site

    def _has_unknown_receiver(self, site: Site) -> bool:
        return isinstance(site.node, ast.Attribute) and self._model.evaluate_node(site.scope, site.node.value) is None

    def _find_variable_origins(self, variable: MappingVariable) -> MappingOrigins:
        if variable.symbol in self._active_variables:
            return frozenset()
        self._active_variables.add(variable.symbol)
        try:
            # The first unknown origin ends the search, usually before another file is parsed.
            references = chain(self.list_references(variable), self.iter_remote_references(variable))
            stored_origins = map(self._find_stored_origins, references)
            return merge_known_sets(chain([self._find_argument_origins(variable)], stored_origins))
        finally:
            self._active_variables.remove(variable.symbol)

    def _find_argument_origins(self, variable: MappingVariable) -> MappingOrigins:
        scope, name = variable.scope, variable.symbol.name[-1]
        if scope is None or scope.parent is None or variable.symbol.kind is not SymbolKind.PARAMETER:
            return frozenset()
        if variable.is_kwargs:
            return frozenset({get_function_symbol(scope)})
        for parametrization in iter_parametrizations(scope.node):
            if name in parametrization.names and (values := parametrization.list_values(name)):
                return merge_known_sets(self.find_origins(scope.parent, value) for value in values)
        return None

    def _find_stored_origins(self, site: Site) -> MappingOrigins:
        """Return the origins of the keys that one reference to a variable adds to it."""
        operands: Sequence[ast.expr] | None = ()
        match site.get_ancestor(1), site.get_ancestor(2):
            case ast.Subscript(ctx=ast.Store(), slice=key), _:
                operands = () if isinstance(key, ast.Constant) else None
            case ast.Attribute(attr="update"), ast.Call() as call:
                operands = _list_merged_arguments(call)
            case ast.Attribute(attr="setdefault"), ast.Call(args=[key, *_]):
                operands = () if isinstance(key, ast.Constant) else None
            case statement, _ if isinstance(getattr(site.node, "ctx", None), ast.Store):
                is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr)
                value = getattr(statement, "value", None) if is_assignment else find_paired_element(site.nodes)
                operands = [value] if value else None
        return self._merge_origins(site.scope, operands)

    def _merge_origins(self, scope: Scope, operands: Sequence[ast.expr] | None) -> MappingOrigins:
        if operands is None:
            return None
        return merge_known_sets(self.find_origins(scope, operand) for operand in operands)


def find_paired_element(nodes: Sequence[ast.AST]) -> ast.expr | None:
    """Return the element on the other side of `a, b = c, d` that corresponds to the last of `nodes`."""
    match nodes[-3:]:
        case [ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)), ast.Tuple(), element]:
            pairs: dict[ast.AST, ast.expr] = dict(zip((*targets, *values), (*values, *targets), strict=True))
            return pairs.get(element) if len(targets) == len(values) else None
    return None


def find_filtered_mapping(node: ast.AST | None) -> ast.expr | None:
    """Return `mapping` if `node` is `{key: ... for key, ... in mapping.items() ...}`."""
    match node:
        case ast.DictComp(
            key=ast.Name(id=key),
            generators=[
                ast.comprehension(
                    target=ast.Tuple(elts=[ast.Name(id=loop_variable), _]),
                    iter=ast.Call(func=ast.Attribute(value=mapping, attr="items")),
                )
            ],
        ) if key == loop_variable:
            return mapping
    return None


def _list_operands(node: ast.expr) -> Sequence[ast.expr] | None:
    """Return the mappings whose keys `node` copies, or None if it computes keys in any other way."""
    match node:
        case ast.Dict() if all(key is None or isinstance(key, ast.Constant) for key in node.keys):
            return [value for key, value in zip(node.keys, node.values, strict=True) if key is None]
        case ast.Call(func=ast.Attribute(value=mapping, attr="copy"), args=[]):
            return [mapping]
        case ast.Call() if get_unqualified_name(node.func) in COPYING_FUNCTIONS:
            return _list_merged_arguments(node)
        case ast.BinOp(op=ast.BitOr()):
            return node.left, node.right
        case ast.BoolOp():
            return node.values
        case ast.IfExp():
            return node.body, node.orelse
        case ast.Constant(value=None):
            return ()
    filtered_mapping = find_filtered_mapping(node)
    return [filtered_mapping] if filtered_mapping else None


def _list_merged_arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg is None)]
