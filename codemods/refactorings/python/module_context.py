"""The dotted names that the variables of one module denote, including old names that are no longer defined."""

import builtins
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codemods.refactorings.python.references import Reference, ReferenceKind
from codemods.refactorings.python.rename_map import PythonRenameMap
from codemods.refactorings.python.renames import BUILTINS_MODULE, is_code_like_name
from codemods.semantic.python.module_index import split_module_path
from codemods.syntax.python.definitions import Import, ImportAlias, QualifiedName
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope

NameLookup = Callable[[str], QualifiedName | None]


class Binding(NamedTuple):
    """One resolution of a variable."""

    target: QualifiedName
    statement: Import | None = None
    imported: ImportAlias | None = None
    """None if `statement` is a wildcard import."""

    @property
    def is_plain_import(self) -> bool:
        """Whether this is `import a.b`, so that references spell the module's full name."""
        return bool(self.statement and self.statement.module is None and self.imported and not self.imported.alias)


class ModuleContext:
    def __init__(self, module: ModuleSyntax, renames: PythonRenameMap, find_unique_definition: NameLookup) -> None:
        self.module, self.renames = module, renames
        self.path = module.source.path
        self.is_embedded = bool(module.scope_name)
        self.name = () if self.is_embedded else renames.modules.get_module_name(split_module_path(self.path))
        self._find_unique_definition = find_unique_definition
        self._bindings: dict[tuple[Scope, str], list[Binding]] = {}

    def resolve_reference(self, reference: Reference) -> list[Binding]:
        """Return the bindings of the variable of `reference`, the most specific import first."""
        binding_scope = reference.find_binding_scope()
        if binding_scope is None:
            return list(self._iter_implicit_bindings(reference))

        def count_matching_parts(binding: Binding) -> int:
            name = binding.imported.name if binding.imported else ()
            return len(name) if name == reference.parts[: len(name)] else 0

        return sorted(self.resolve_variable(binding_scope, reference.parts[0]), key=count_matching_parts, reverse=True)

    def resolve_variable(self, scope: Scope, name: str) -> list[Binding]:
        """Return the distinct bindings of the variable `name` of `scope`. A local assignment has none."""
        if (scope, name) not in self._bindings:
            bindings: dict[object, Binding] = {}
            for definition in scope.get_definitions(name):
                statement, imported = definition.statement, definition.import_alias
                if statement and imported:
                    target = self.renames.reexports.resolve_bound_name(statement, imported, self.path)
                    bindings.setdefault((target, imported.name, imported.alias), Binding(target, statement, imported))
                elif scope.parent is None and not self.is_embedded:
                    bindings[None] = Binding((*self.name, name))
            self._bindings[scope, name] = list(bindings.values())
        return self._bindings[scope, name]

    def resolve_global(self, name: str) -> QualifiedName | None:
        """Return what `name` denotes at module level, if a statement of the module binds it."""
        if bindings := self.resolve_variable(self.module.scope, name):
            return bindings[0].target
        wildcard_import = self.renames.reexports.find_wildcard_import(self.module, name)
        return wildcard_import[1] if wildcard_import else None

    def _iter_implicit_bindings(self, reference: Reference) -> Iterator[Binding]:
        """Yield the bindings of a variable that no scope binds by name."""
        renames, name = self.renames, reference.parts[0]
        if wildcard_import := renames.reexports.find_wildcard_import(self.module, name):
            yield Binding(wildcard_import[1], wildcard_import[0])
        elif self.is_embedded:
            yield from map(Binding, self._iter_example_targets(reference))
        elif hasattr(builtins, name) and reference.kind is not ReferenceKind.EXPORT:
            yield Binding((*BUILTINS_MODULE, name))
        elif renames.get_rename((*self.name, name)) or renames.modules.is_module((*self.name, name)):
            # A definition that has left the module, or a submodule of a package.
            yield Binding((*self.name, name))

    def _iter_example_targets(self, reference: Reference) -> Iterator[QualifiedName]:
        """Yield the possible targets of a variable whose import an example omits."""
        renames, name, host = self.renames, reference.parts[0], self.module.host
        if host and (target := ModuleContext(host, renames, self._find_unique_definition).resolve_global(name)):
            yield target
            return
        # Without an import, the name of a top-level module may be any word, as in the file name `sdk.yaml`.
        rename = renames.get_rename((name,))
        module_names = (rename.old, rename.new) if rename else ()
        if not rename or any(renames.reexports.is_defined((*module, *reference.parts[1:2])) for module in module_names):
            yield (name,)
        yield from renames.iter_implied_roots(reference.parts)
        if is_code_like_name(name) and (target := self._find_unique_definition(name)):
            yield target
