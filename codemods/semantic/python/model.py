"""The semantic model of a project's Python files. It never sees the rules."""

import ast
from collections.abc import Iterable

from codemods.base.sets import union_sets
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.classes import ClassHierarchy
from codemods.semantic.python.evaluator import Evaluator
from codemods.semantic.python.name_resolver import NameResolver, Symbols
from codemods.semantic.python.symbols import Symbol, SymbolKind, Values
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.symbol_table import Scope


class PythonModel:
    def __init__(self, database: SemanticDatabase) -> None:
        self.database = database
        self.project = database.project
        self.names = database.get_model(NameResolver)
        self.classes = ClassHierarchy(self.names, self.evaluate_node)
        self.evaluator = Evaluator(self.names, self.classes)

    def evaluate_node(self, scope: Scope, node: ast.expr) -> Values:
        """Return the values of the expression `node` in `scope`, or None if scopes do not determine them."""
        return self.evaluator.evaluate_node(scope, node)

    def resolve_qualified_name(self, name: QualifiedName) -> Symbols:
        """Return what the absolute dotted `name` denotes: a module, a global, a member or an external symbol."""
        module_length = len(name)
        while module_length > 1 and not self.names.modules.is_module(name[:module_length]):
            module_length -= 1
        module = self.names.resolve_module(name[:module_length])
        return self.resolve_attribute_path(frozenset({module}), name[module_length:])

    def resolve_attribute(self, container: Symbol, name: str) -> Symbols:
        """Return the declaration of `name` in the module, class or external symbol `container`."""
        if container.kind in (SymbolKind.MODULE, SymbolKind.EXTERNAL):
            return self.names.resolve_module_attribute(container, name)
        member = self.classes.find_member(container, name) if container.kind is SymbolKind.CLASS else None
        return frozenset({member} if member else ())

    def resolve_attribute_path(self, receivers: Symbols, names: Iterable[str]) -> Symbols:
        """Return the declarations that the successive attributes `names` of `receivers` denote."""
        for name in names:
            receivers = union_sets(self.resolve_attribute(receiver, name) for receiver in receivers)
        return receivers

    def find_callee_scopes(self, callee: Symbol) -> list[Scope]:
        """Return the scopes of the function `callee`, or of the initializer of the class `callee`."""
        function = self.classes.find_member(callee, "__init__") if callee.kind is SymbolKind.CLASS else callee
        return self.names.find_scopes(function) if function else []

    def declares_local_name(self, callee: Symbol, name: str) -> bool:
        """Return whether one of the `find_callee_scopes` of `callee` has a parameter or a variable `name`."""
        return any(scope.get_definitions(name) for scope in self.find_callee_scopes(callee))
