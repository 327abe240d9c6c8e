"""Resolve variables, imports and module attributes to the symbols that define them."""

import builtins
from collections.abc import Iterable, Iterator, Sequence

from codemods.base.encoding import encode
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.conventions.lazy_exports import find_lazy_export
from codemods.semantic.python.module_index import is_package_initializer, split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import Definition, DefinitionKind, Import, ImportAlias, QualifiedName
from codemods.syntax.python.embedded_modules import find_file_scopes
from codemods.syntax.python.export_list import may_export
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope, get_module_syntax

Symbols = frozenset[Symbol]
"""Several if a name has alternative definitions. Empty if it is undefined or cannot be resolved."""

_SYMBOL_KINDS = {
    DefinitionKind.CLASS: SymbolKind.CLASS,
    DefinitionKind.FUNCTION: SymbolKind.FUNCTION,
    DefinitionKind.PARAMETER: SymbolKind.PARAMETER,
}


class NameResolver:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self.modules = database.get_model(ModuleResolver)
        self._module_attributes: dict[tuple[Symbol, str], Symbols] = {}
        self._active_queries: set[tuple[Symbol, str]] = set()
        self._cycle_count = 0

    def get_module(self, path: str) -> ModuleSyntax | None:
        """Return the scopes of the file at `path`, or None if it is absent or does not parse."""
        source = self._project.get_file(path) if path else None
        try:
            return get_module_syntax(source) if source else None
        except PythonSyntaxError:
            return None

    def get_module_symbol(self, path: str) -> Symbol:
        """Return the symbol of the module in the file at `path`."""
        return Symbol(SymbolKind.MODULE, path, self.modules.get_module_name(split_module_path(path)))

    def find_scopes(self, symbol: Symbol) -> list[Scope]:
        """Return the scopes that the class or function `symbol` opens."""
        source = self._project.get_file(symbol.path) if symbol.path else None
        try:
            return find_file_scopes(source, symbol.name) if source else []
        except PythonSyntaxError:
            return []

    def find_definitions(self, symbol: Symbol) -> list[tuple[Scope, Definition]]:
        """Return the definitions of `symbol`, each with the scope of its variable."""
        scopes = self.find_scopes(symbol._replace(name=symbol.name[:-1]))
        return [(scope, definition) for scope in scopes for definition in scope.get_definitions(symbol.name[-1])]

    def resolve_module(self, name: QualifiedName) -> Symbol:
        """Return the project's module with the absolute `name`, or else an external symbol."""
        if not self.modules.is_module(name):
            return Symbol(SymbolKind.EXTERNAL, "", name)
        path = self.modules.get_module_file(name)
        return self.get_module_symbol(path) if path else Symbol(SymbolKind.MODULE, "", name)

    def resolve_source_module(self, statement: Import, path: str) -> Symbol:
        """Return the module that follows `from` in `statement`, which is in the file at `path`."""
        if not statement.level:
            return self.resolve_module(self.modules.resolve_import(statement.module or (), path))
        module_path = (*path.split("/")[: -statement.level], *(statement.module or ()))
        if file_path := self.modules.get_file_at(module_path):
            return self.get_module_symbol(file_path)
        return self.resolve_module(self.modules.get_package_name(module_path))

    def resolve_import(self, statement: Import, imported: ImportAlias, path: str) -> Symbols:
        """Return what the variable denotes that `imported` binds in the file at `path`."""
        if statement.module is not None:
            return self.resolve_module_attribute(self.resolve_source_module(statement, path), imported.name[0])
        name = imported.name if imported.alias else imported.name[:1]
        return frozenset({self.resolve_module(self.modules.resolve_import(name, path))})

    def resolve_module_attribute(self, module: Symbol, name: str) -> Symbols:
        """Return what `module.name` denotes, through re-exports and wildcard imports."""
        if module.kind is SymbolKind.EXTERNAL:
            return frozenset({module._replace(name=(*module.name, name))})
        query = module, name
        if query in self._module_attributes:
            return self._module_attributes[query]
        if query in self._active_queries:
            self._cycle_count += 1
            return self._find_submodule(module, name)
        self._active_queries.add(query)
        cycle_count = self._cycle_count
        try:
            symbols = self._find_global(module, name) or self._find_submodule(module, name)
        finally:
            self._active_queries.remove(query)
        # A result inside an import cycle depends on where the query entered it.
        if cycle_count == self._cycle_count or not self._active_queries:
            self._module_attributes[query] = symbols
        return symbols

    def resolve_variable(self, scope: Scope, name: str, offset: int | None = None) -> Symbols:
        """Return what the variable `name` denotes in `scope`, where it is read at `offset`."""
        if binding_scope := scope.find_binding_scope(name, offset):
            return self.resolve_definitions(binding_scope, name, binding_scope.get_definitions(name))
        if symbols := self._find_in_wildcard_imports(scope.module, name):
            return symbols
        if host := scope.module.host:
            return self.resolve_variable(host.scope, name)
        if hasattr(builtins, name):
            return frozenset({Symbol.create_builtin(name)})
        # Importing a submodule binds it in the namespace of its package.
        path = scope.module.source.path
        return self._find_submodule(self.get_module_symbol(path), name) if is_package_initializer(path) else frozenset()

    def resolve_definitions(self, scope: Scope, name: str, definitions: Sequence[Definition]) -> Symbols:
        """Return the targets of the imports among `definitions`, and the variable's own symbol if it has others."""
        path = scope.module.source.path
        symbols: set[Symbol] = set()
        for definition in definitions:
            if definition.statement and definition.import_alias:
                symbols |= self.resolve_import(definition.statement, definition.import_alias, path)
            else:
                symbols.add(get_variable_symbol(scope, name))
        return frozenset(symbols)

    def _find_global(self, module: Symbol, name: str) -> Symbols:
        source = self._project.get_file(module.path) if module.path else None
        may_bind_name = source is not None and (encode(name) in source.content or b"import *" in source.content)
        syntax = self.get_module(module.path) if may_bind_name else None
        if syntax is None:
            return frozenset()
        if definitions := syntax.scope.get_definitions(name):
            # An unconditional class or function replaces what was imported before it.
            final_node = definitions[-1].node
            if definitions[-1].kind in _SYMBOL_KINDS and getattr(final_node, "col_offset", None) == 0:
                definitions = definitions[-1:]
            return self.resolve_definitions(syntax.scope, name, definitions)
        return self._find_in_wildcard_imports(syntax, name) or find_lazy_export(self, module, name)

    def _find_submodule(self, module: Symbol, name: str) -> Symbols:
        if module.path and (path := self.modules.get_file_at((*split_module_path(module.path), name))):
            return frozenset({self.get_module_symbol(path)})
        submodule_name = (*module.name, name)
        return frozenset({self.resolve_module(submodule_name)} if self.modules.is_module(submodule_name) else ())

    def _find_in_wildcard_imports(self, module: ModuleSyntax, name: str) -> Symbols:
        for source_module in self.iter_wildcard_sources(module):
            syntax = self.get_module(source_module.path)
            if syntax and may_export(syntax, name) and (symbols := self.resolve_module_attribute(source_module, name)):
                return symbols
        return frozenset()

    def iter_wildcard_sources(self, module: ModuleSyntax) -> Iterator[Symbol]:
        """Yield the modules of the wildcard imports of `module`, the one that takes precedence first."""
        for statement in reversed(module.scope.bindings.imports):
            if statement.is_wildcard:
                yield self.resolve_source_module(statement, module.source.path)


def get_variable_symbol(scope: Scope, name: str) -> Symbol:
    """Return the symbol of the variable `name` of `scope`. A `def` or `class` determines its kind."""
    kinds: Iterable[SymbolKind | None] = (
        _SYMBOL_KINDS.get(definition.kind) for definition in scope.get_definitions(name)
    )
    return Symbol(next(filter(None, kinds), SymbolKind.VARIABLE), scope.module.source.path, (*scope.name, name))


def get_scope_symbol(scope: Scope) -> Symbol:
    """Return the symbol of the class or function that opens `scope`."""
    declaring_scope = scope.declaring_scope
    assert declaring_scope is not None
    return get_variable_symbol(declaring_scope, scope.name[-1])


def get_function_symbol(scope: Scope) -> Symbol:
    """Return the symbol of the function or lambda that opens `scope`."""
    return Symbol(SymbolKind.FUNCTION, scope.module.source.path, scope.name)
