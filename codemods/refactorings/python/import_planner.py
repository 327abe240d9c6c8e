"""Chooses the expression for a new name: through an import that is visible, or through one that is added."""

from collections import defaultdict
from collections.abc import Iterator

from codemods.refactorings.python.import_editor import ImportEditor
from codemods.refactorings.python.import_spec import (
    ImportSpec,
    format_module_name,
    get_common_prefix_length,
    iter_variable_names,
)
from codemods.refactorings.python.module_context import Binding, ModuleContext
from codemods.refactorings.python.references import Reference, ReferenceKind
from codemods.refactorings.python.renames import Match, RenameKind
from codemods.syntax.python.definitions import DefinitionKind, ImportAlias, QualifiedName
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import iter_variable_sites


class ImportPlanner:
    def __init__(self, context: ModuleContext) -> None:
        self._context, self._renames = context, context.renames
        self._modules, self._reexports = context.renames.modules, context.renames.reexports
        self._added_bindings: dict[Scope, list[tuple[str, Binding]]] = defaultdict(list)
        self.editor = ImportEditor(context.module)
        self.file_move = None if context.is_embedded else context.renames.find_file_move(context.path)
        self.added_names: dict[str, set[QualifiedName]] = {}
        """The targets of each variable that an added import binds."""

    def qualify_name(self, reference: Reference, binding: Binding, match: Match) -> str:
        """Return an expression for `match.new` at `reference`, and add the import that it requires, if any.

        `binding` is that of the variable of `reference`.
        """
        new_name, module = match.new, self._find_defining_module(match)
        if self._is_visible_global(reference, match, module):
            return ".".join(new_name[len(module) :])
        if expressions := list(self._iter_existing_expressions(reference, binding, new_name, module)):
            return min(expressions, key=len)
        if self._context.is_embedded and binding.statement is None:
            # An example may omit its imports. One that uses a global of its module can run, so it needs them.
            if self._needs_import_in_example(reference, module):
                self.editor.add_global_import(ImportSpec(None, ".".join(module)))
            return ".".join(new_name)
        scope = reference.find_binding_scope() or self._context.module.scope
        if binding.is_plain_import and self._is_name_available(module[0], reference, module[:1]):
            added_binding = Binding(module[:1], binding.statement, ImportAlias(module, None, 0, 0, 0))
            self._add_import(scope, module[0], added_binding, ImportSpec(None, ".".join(module)))
            return ".".join(new_name)
        target = module if binding.imported else new_name
        variable = self._select_variable_name(reference, binding, target)
        statements = [binding.statement] if binding.statement else scope.bindings.imports
        is_relative = any(statement.level for statement in statements)
        spec = self.build_import_spec(target, None if variable == target[-1] else variable, is_relative=is_relative)
        self._add_import(scope, variable, Binding(target, binding.statement), spec)
        return ".".join((variable, *new_name[len(target) :]))

    def build_import_spec(self, target: QualifiedName, alias: str | None, *, is_relative: bool) -> ImportSpec:
        """Return an import of `target`. It is relative only within one top-level package."""
        if len(target) == 1:
            return ImportSpec(None, target[0], alias)
        package = self._get_new_package() if is_relative else None
        return ImportSpec(format_module_name(target[:-1], package), target[-1], alias)

    def _needs_import_in_example(self, reference: Reference, module: QualifiedName) -> bool:
        host = self._context.module.host
        if host is None or not host.scope.get_definitions(reference.parts[0]):
            return False
        statements = host.scope.bindings.imports
        imported_modules = {
            imported.name
            for statement in statements
            if statement.module is None
            for imported in statement.names
            if not imported.alias
        }
        return module not in imported_modules

    def _get_new_package(self) -> QualifiedName:
        directory = self.file_move.new_directory if self.file_move else self._context.path.split("/")[:-1]
        return self._modules.get_package_name(directory)

    def _find_defining_module(self, match: Match) -> QualifiedName:
        """Return the new name without the symbol and its enclosing classes."""
        name = match.new if match.rename.is_module else match.new[:-1]
        if self._modules.is_module(name[:1]):
            while len(name) > 1 and not self._modules.is_module(name) and self._reexports.get_definitions(name):
                name = name[:-1]
        return name

    def _is_visible_global(self, reference: Reference, match: Match, module: QualifiedName) -> bool:
        if module != self._context.name or len(match.new) == len(module):
            return False
        binding_scope = reference.scope.find_binding_scope(match.new[len(module)])
        is_defined_by_move = binding_scope is None and match.rename.kind is RenameKind.DEFINITION_MOVE
        return is_defined_by_move or binding_scope is self._context.module.scope

    def _add_import(self, scope: Scope, variable: str, binding: Binding, spec: ImportSpec) -> None:
        if binding.statement:
            self.editor.insert_after(binding.statement, spec)
        else:
            self.editor.add_global_import(spec)
        self._added_bindings[scope].append((variable, binding))
        self.added_names.setdefault(variable, set()).add(binding.target)

    def _iter_existing_expressions(
        self, reference: Reference, old_binding: Binding, new_name: QualifiedName, module: QualifiedName
    ) -> Iterator[str]:
        """Yield the expressions for `new_name`, defined in `module`, that need no further import."""
        for scope, variable, binding in self._iter_visible_imports(reference.scope, new_name):
            # `__all__` lists variables.
            is_usable = reference.kind is not ReferenceKind.EXPORT or binding.target == new_name
            if (
                is_usable
                and _is_executed_before(binding, scope, reference, old_binding)
                and self._loads_module(binding, module)
            ):
                yield ".".join((variable, *new_name[len(binding.target) :]))

    def _iter_visible_imports(
        self, reference_scope: Scope, name: QualifiedName
    ) -> Iterator[tuple[Scope, str, Binding]]:
        """Yield the imports of prefixes of `name`: the added ones, then the existing ones that no rule changes."""
        scopes = list(reference_scope.iter_visible_scopes())
        for scope in scopes:
            for variable, binding in self._added_bindings[scope]:
                is_shadowed = reference_scope.find_binding_scope(variable) not in (None, scope)
                if name[: len(binding.target)] == binding.target and not is_shadowed:
                    yield scope, variable, binding
        for scope in scopes:
            for variable, definitions in scope.bindings.definitions.items():
                is_imported = all(definition.kind is DefinitionKind.IMPORT for definition in definitions)
                if not is_imported or reference_scope.find_binding_scope(variable) is not scope:
                    continue
                for binding in self._context.resolve_variable(scope, variable):
                    if name[: len(binding.target)] == binding.target and not self._is_renamed(binding):
                        yield scope, variable, binding

    def _is_renamed(self, binding: Binding) -> bool:
        name = binding.target
        if binding.statement and binding.imported:
            name = self._reexports.resolve_imported_name(binding.statement, binding.imported, self._context.path)
        return self._renames.match_prefix(name) is not None

    def _loads_module(self, binding: Binding, module: QualifiedName) -> bool:
        """Return whether the import of `binding` certainly loads `module`."""
        if len(binding.target) >= len(module):
            return True
        # `import a.b` binds `a`, but loads `a.b`.
        loaded_module = binding.imported.name if binding.imported and len(binding.target) == 1 else binding.target
        package = module[: max(get_common_prefix_length(loaded_module, module), 1)]
        return self._reexports.imports_submodule(package, module)

    def _select_variable_name(self, reference: Reference, old_binding: Binding, target: QualifiedName) -> str:
        # A name that no explicit import binds is replaced, so the new import can take it over.
        replaced_name = None if old_binding.imported else reference.parts[0]
        return next(
            name
            for name in iter_variable_names(target)
            if name == replaced_name or self._is_name_available(name, reference, target)
        )

    def _is_name_available(self, name: str, reference: Reference, target: QualifiedName) -> bool:
        if self.added_names.get(name, set()) - {target}:
            return False
        if binding_scope := reference.scope.find_binding_scope(name):
            return {binding.target for binding in self._context.resolve_variable(binding_scope, name)} == {target}
        return not any(iter_variable_sites(self._context.module, name))


def _is_executed_before(binding: Binding, scope: Scope, reference: Reference, old_binding: Binding) -> bool:
    """Return whether the import of `binding` in `scope` has run whenever `reference` is evaluated."""
    statement = binding.statement
    if statement is None:
        return True
    has_same_condition = old_binding.statement is not None and statement.suite is old_binding.statement.suite
    precedes_reference = statement.start < reference.start or scope is not reference.scope
    return precedes_reference and (has_same_condition or not statement.suite.is_nested)
