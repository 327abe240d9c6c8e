"""The classes that a base expression may denote if scopes do not resolve it, as in `class Custom(factory.product)`."""

import ast

from codemods.base.sets import union_sets
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.classes import UNKNOWN_BASE
from codemods.semantic.python.flow.types import CLIENT_TYPE, UNKNOWN_TYPE, Types, convert_values
from codemods.semantic.python.flow.value_flow import ValueFlow
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.symbols import Symbol, SymbolKind, ValueKind
from codemods.syntax.python.symbol_table import Scope


class ComputedBases:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(PythonModel)
        self._flow = ValueFlow(self._model)
        self._bases: dict[Symbol, Symbols] = {}

    def find_bases(self, class_symbol: Symbol) -> Symbols:
        """Return the possible computed bases of the class and its ancestors. `UNKNOWN_BASE` stands for any class."""
        if class_symbol not in self._bases:
            classes = self._model.classes
            types = union_sets(
                self._infer_base(scope.parent, node)
                for ancestor in classes.get_ancestors(class_symbol)
                if UNKNOWN_BASE in classes.get_bases(ancestor)
                for scope in self._model.names.find_scopes(ancestor)
                if scope.parent
                for node in getattr(scope.node, "bases", ())
                if not self._is_static(scope.parent, node)
            )
            self._bases[class_symbol] = frozenset(
                UNKNOWN_BASE if type_ == UNKNOWN_TYPE else type_.symbol for type_ in types - {CLIENT_TYPE}
            )
        return self._bases[class_symbol]

    def _is_static(self, scope: Scope, node: ast.expr) -> bool:
        values = self._model.evaluate_node(scope, node.value if isinstance(node, ast.Subscript) else node)
        return values is not None and all(value.kind is ValueKind.OBJECT for value in values)

    def _infer_base(self, scope: Scope, node: ast.expr) -> Types:
        value_scope, value = self._find_value(scope, node)
        if not (isinstance(value, ast.Call) and self._is_library_function(value_scope, value.func)):
            return self._flow.infer_types(scope, node)
        # A class factory, such as `namedtuple` or `with_metaclass`, derives only from the classes that it receives.
        arguments = (child for child in ast.walk(value) if isinstance(child, ast.Name | ast.Attribute))
        types = union_sets(convert_values(self._model.evaluate_node(value_scope, argument)) for argument in arguments)
        factories = convert_values(self._model.evaluate_node(value_scope, value.func))
        return factories | {type_ for type_ in types if type_.symbol.kind is SymbolKind.CLASS}

    def _find_value(self, scope: Scope, node: ast.expr) -> tuple[Scope, ast.expr]:
        """Return the one value of the variable `node`, which may be imported, and otherwise `node` itself."""
        names = self._model.names
        symbols = names.resolve_variable(scope, node.id) if isinstance(node, ast.Name) else ()
        match [definition for symbol in symbols for definition in names.find_definitions(symbol)]:
            case [(value_scope, definition)] if definition.value:
                return value_scope, definition.value
        return scope, node

    def _is_library_function(self, scope: Scope, node: ast.expr) -> bool:
        callees = self._model.evaluate_node(scope, node)
        return callees is not None and all(
            callee.symbol.kind is SymbolKind.EXTERNAL and callee.symbol.name[0] != "builtins" for callee in callees
        )
