"""The types that an annotation allows."""

import ast
from typing import NamedTuple

from codemods.base.sets import union_sets
from codemods.semantic.python.flow.types import (
    CALLABLE,
    LIST,
    NOTHING,
    TUPLE,
    UNKNOWN,
    Type,
    Types,
    assume_types,
    create_container,
)
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.syntax.python.symbol_table import Scope

_MAX_DEPTH = 8
_UNIONS = frozenset({"Optional", "Union"})
_WRAPPERS = frozenset({"Annotated", "ClassVar", "Final", "Required", "NotRequired", "InitVar", "Awaitable"})
_OPEN_TYPES = frozenset({"Any", "object", "Self", "type", "Type", "Hashable", "Sized", "TypeAlias", *_WRAPPERS})
_EMPTY_TYPES = frozenset({"NoReturn", "Never"})
_CONTAINER_MODULES = frozenset({"builtins", "typing", "typing_extensions", "collections"})


class AnnotationReader(NamedTuple):
    model: PythonModel
    scope: Scope
    depth: int = 0

    def read_types(self, node: ast.expr) -> Types:
        """Return the instances that the annotation `node` allows. None is not among them."""
        if self.depth > _MAX_DEPTH:
            return UNKNOWN
        match node:
            case ast.Constant(value=None):
                return NOTHING
            case ast.Constant(value=str(text)):
                return self._read_string(text)
            case ast.BinOp(op=ast.BitOr()):
                return self.read_types(node.left) | self.read_types(node.right)
            case ast.Subscript():
                arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
                return union_sets(self._read_generic(symbol, arguments) for symbol in self._resolve_name(node.value))
            case ast.Call(keywords=keywords):
                # A type variable.
                return next((self.read_types(keyword.value) for keyword in keywords if keyword.arg == "bound"), UNKNOWN)
        return union_sets(map(self._read_symbol, self._resolve_name(node)))

    def _resolve_name(self, node: ast.expr) -> frozenset[Symbol]:
        symbols: frozenset[Symbol] = frozenset()
        if isinstance(node, ast.Name):
            symbols = self.model.names.resolve_variable(self.scope, node.id, 0)
            symbols = symbols or self.model.names.resolve_variable(self.scope, node.id)
        elif isinstance(node, ast.Attribute):
            symbols = self.model.resolve_attribute_path(self._resolve_name(node.value), [node.attr])
        return symbols or frozenset({Symbol.create_builtin("object")})

    def _read_string(self, text: str) -> Types:
        try:
            node = ast.parse(" ".join(text.split()), mode="eval").body
        except (SyntaxError, ValueError):
            return UNKNOWN
        return self._replace(depth=self.depth + 1).read_types(node)

    def _read_symbol(self, symbol: Symbol) -> Types:
        if symbol.kind is SymbolKind.VARIABLE:
            aliases = [
                AnnotationReader(self.model, scope, self.depth + 1).read_types(definition.value)
                for scope, definition in self.model.names.find_definitions(symbol)
                if definition.value
            ]
            return union_sets(aliases) if aliases else UNKNOWN
        if symbol.kind is SymbolKind.EXTERNAL and symbol.name[-1] in _EMPTY_TYPES:
            return NOTHING
        is_external_class = symbol.kind is SymbolKind.EXTERNAL and symbol.name[-1] not in _OPEN_TYPES
        return frozenset({Type(symbol)}) if is_external_class or symbol.kind is SymbolKind.CLASS else UNKNOWN

    def _read_generic(self, symbol: Symbol, arguments: list[ast.expr]) -> Types:
        name = symbol.name[-1]
        if symbol.kind is not SymbolKind.EXTERNAL or not arguments:
            return self._read_symbol(symbol)
        if name in _UNIONS:
            return union_sets(map(self.read_types, arguments))
        if name in _WRAPPERS:
            return self.read_types(arguments[0])
        if name in ("type", "Type"):
            classes = self.read_types(arguments[0])
            return frozenset(type_ if type_ in UNKNOWN else type_._replace(kind=ValueKind.OBJECT) for type_ in classes)
        if symbol.name[0] not in _CONTAINER_MODULES or name == "Literal":
            return self._read_symbol(symbol)
        return self._read_container(symbol, arguments)

    def _read_container(self, symbol: Symbol, arguments: list[ast.expr]) -> Types:
        name = symbol.name[-1]
        if name == "Callable":
            symbol, arguments = CALLABLE, arguments[-1:]
        elif name in ("tuple", "Tuple"):
            is_variadic = isinstance(arguments[-1], ast.Constant) and arguments[-1].value is Ellipsis
            symbol, arguments = (LIST, arguments[:1]) if is_variadic else (TUPLE, arguments)
        elif name.endswith("Generator"):
            arguments = arguments[:1]
        return create_container(symbol, *(assume_types(self.read_types(argument)) for argument in arguments))
