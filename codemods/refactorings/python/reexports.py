"""Module attributes by dotted name. Unlike the semantic model, this includes old names that are no longer defined."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import SymbolUsage
from codemods.syntax.python.definitions import Definition, Import, ImportAlias, QualifiedName
from codemods.syntax.python.export_list import may_export
from codemods.syntax.python.sites import find_sites
from codemods.syntax.python.symbol_table import ModuleSyntax


class ImplicitReexport(NamedTuple):
    """The origin of a module attribute that no statement binds by name."""

    origin: QualifiedName
    is_wildcard: bool
    """False for an entry of a lazy export table."""


class Reexports:
    def __init__(self, model: PythonModel, modules: ModuleResolver, old_names: Collection[QualifiedName]) -> None:
        """A wildcard import is assumed to bind each of `old_names` that its module does not define."""
        self._model, self._modules, self._old_names = model, modules, old_names
        self._active_queries: set[QualifiedName] = set()

    def get_module(self, name: QualifiedName, *required_texts: bytes) -> ModuleSyntax | None:
        """Return the scopes of the module `name`. With `required_texts`, only if it contains one of them."""
        path = self._modules.get_module_file(name)
        source = self._model.project.get_file(path) if path else None
        if source is None or (required_texts and not any(text in source.content for text in required_texts)):
            return None
        return self._model.names.get_module(source.path)

    def get_definitions(self, name: QualifiedName) -> list[Definition]:
        """Return the statements that bind `name` in its module."""
        module = self.get_module(name[:-1], encode(name[-1]))
        return module.scope.get_definitions(name[-1]) if module else []

    def is_defined(self, name: QualifiedName) -> bool:
        """Return whether `name` is a module of the project, or an attribute of one."""
        return self._modules.is_module(name) or bool(self.get_definitions(name) or self.find_implicit_reexport(name))

    def get_symbol_name(self, symbol: Symbol) -> QualifiedName:
        """Return the absolute dotted name of `symbol`."""
        if not symbol.path:
            return symbol.name
        module_name = self._modules.get_module_name(split_module_path(symbol.path))
        return module_name if symbol.kind is SymbolKind.MODULE else (*module_name, *symbol.name)

    def resolve_definition(self, name: QualifiedName) -> QualifiedName:
        """Return the name under which `name` is defined, or `name` itself if that is ambiguous or unknown."""
        if not name or self._modules.is_module(name) or not self._modules.is_module(name[:1]):
            return name
        symbols = self._model.resolve_qualified_name(name)
        return self.get_symbol_name(next(iter(symbols))) if len(symbols) == 1 else name

    def resolve_source_module(self, statement: Import, path: str) -> QualifiedName:
        """Return the absolute name of the module after `from` in `statement`, which is in the file at `path`."""
        module = statement.module or ()
        if statement.level:
            return self._modules.get_package_name((*path.split("/")[: -statement.level], *module))
        return self._modules.resolve_import(module, path) if module else ()

    def resolve_imported_name(self, statement: Import, imported: ImportAlias, path: str) -> QualifiedName:
        """Return the absolute form of the name `imported`."""
        if statement.module is None:
            return self._modules.resolve_import(imported.name, path)
        return (*self.resolve_source_module(statement, path), *imported.name)

    def resolve_bound_name(self, statement: Import, imported: ImportAlias, path: str) -> QualifiedName:
        """Return what the variable of `imported` denotes. For `import a.b`, that is `a`."""
        name = self.resolve_imported_name(statement, imported, path)
        binds_top_level_package = statement.module is None and not imported.alias
        return name[: len(name) - len(imported.name) + 1] if binds_top_level_package else name

    def iter_reexport_chain(self, name: QualifiedName) -> Iterator[QualifiedName]:
        """Yield `name`, then each name with the same final component from which it is imported."""
        visited_names = set()
        current: QualifiedName | None = name
        while current and current[-1] == name[-1] and current not in visited_names:
            visited_names.add(current)
            yield current
            current = self.find_origin(current)

    def find_origin(self, name: QualifiedName) -> QualifiedName | None:
        """Return the name from which its module takes `name`, if there is exactly one."""
        parent = self.resolve_definition(name[:-1])
        if parent != name[:-1]:
            return (*parent, name[-1])
        definitions = self.get_definitions(name)
        if not definitions:
            reexport = self.find_implicit_reexport(name)
            return reexport.origin if reexport else None
        path = self._modules.get_module_file(parent) or ""
        origins = {
            self.resolve_bound_name(definition.statement, definition.import_alias, path)
            if definition.statement and definition.import_alias
            else None
            for definition in definitions
        }
        return origins.pop() if len(origins) == 1 else None

    def find_implicit_reexport(self, name: QualifiedName) -> ImplicitReexport | None:
        """Return the wildcard import or the lazy export that provides `name`, which its module does not bind."""
        module = self.get_module(name[:-1], b"import *", encode(name[-1]))
        if module is None or name in self._active_queries:
            return None
        self._active_queries.add(name)
        try:
            origin = self.find_wildcard_import(module, name[-1])
            # An assumed name does not hide a submodule.
            if origin and (not self._modules.is_module(name) or self.is_defined(origin[1])):
                return ImplicitReexport(origin[1], is_wildcard=True)
            return self._find_lazy_export(module, name)
        finally:
            self._active_queries.remove(name)

    def find_wildcard_import(self, module: ModuleSyntax, name: str) -> tuple[Import, QualifiedName] | None:
        """Return the wildcard import that binds `name` in `module`, and the absolute name that it imports."""
        for statement in reversed(module.scope.bindings.imports):
            if statement.is_wildcard:
                origin = (*self.resolve_source_module(statement, module.source.path), name)
                if self.is_wildcard_exported(origin):
                    return statement, origin
        return None

    def is_wildcard_exported(self, name: QualifiedName) -> bool:
        """Return whether a wildcard import of its module binds `name`."""
        if name in self._old_names and not self.get_definitions(name):
            return True
        module = self.get_module(name[:-1]) if self.is_defined(name) else None
        return module is not None and may_export(module, name[-1])

    def imports_submodule(self, package: QualifiedName, module: QualifiedName) -> bool:
        """Return whether importing `package` certainly imports its submodule `module`."""
        if len(module) <= len(package):
            return True
        child, syntax = module[: len(package) + 1], self.get_module(package)
        if syntax is None:
            return False
        imported_names = (
            self.resolve_imported_name(statement, imported, syntax.source.path)
            for statement in syntax.scope.bindings.imports
            for imported in statement.names
        )
        return any(name[: len(child)] == child for name in imported_names) and self.imports_submodule(child, module)

    def _find_lazy_export(self, module: ModuleSyntax, name: QualifiedName) -> ImplicitReexport | None:
        content = module.source.content
        if b"__getattr__" not in content and b"sys.modules" not in content:
            return None
        for site in find_sites(module, name[-1]):
            usage = find_usage(self._model, site) if site.is_whole_string else None
            if isinstance(usage, SymbolUsage) and len(usage.symbols) == 1:
                origin = self.get_symbol_name(next(iter(usage.symbols)))
                if origin != name and origin[-1] == name[-1]:
                    return ImplicitReexport(origin, is_wildcard=False)
        return None
