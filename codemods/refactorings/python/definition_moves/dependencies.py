"""How the target module provides each global that the moved code uses."""

import ast
from collections.abc import Iterator, Sequence
from posixpath import dirname

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.refactorings.python.definition_moves.import_changes import RequiredImport
from codemods.refactorings.python.definition_moves.model import Destinations, UnsafeMoveError
from codemods.refactorings.python.definition_moves.moved_code import MovedCode
from codemods.refactorings.python.import_header import find_header_end
from codemods.refactorings.python.import_spec import (
    LINTER_PRAGMA,
    ImportSpec,
    format_module_name,
    format_source_module,
    get_import_spec,
    iter_variable_names,
)
from codemods.semantic.python.global_references import GlobalReference, find_global_references
from codemods.semantic.python.name_resolver import NameResolver
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.definitions import Definition, Import, ImportAlias, QualifiedName
from codemods.syntax.python.execution import is_type_checking_block
from codemods.syntax.python.export_list import may_export
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.symbol_table import ModuleSyntax


class TargetDependencies:
    def __init__(self, code: MovedCode, target: ModuleSyntax, destinations: Destinations) -> None:
        """Resolve the dependencies of `code` in `target`, or raise `UnsafeMoveError` for a name collision."""
        self._code, self._source, self._target, self._destinations = code, code.module, target, destinations
        self._names = code.model.names
        self.imports: list[RequiredImport] = []
        """The imports that `target` lacks."""
        self.superseded_imports: list[Definition] = []
        """The `TYPE_CHECKING` imports of `target` that `imports` make at run time."""
        self.existing_definitions: dict[str, Definition] = {}
        """The globals of `target` that must be bound before the moved code runs."""
        self.edits: list[TextEdit] = []
        """The changes to the moved code, for the names that have another meaning in `target`."""
        for name, references in code.dependencies.items():
            self._resolve_dependency(name, references)

    def rebase_module(self, statement: Import) -> str | None:
        """Return the text after `from` with which the target imports the source module of `statement`."""
        path = self._source.source.path
        if not statement.level or dirname(path) == dirname(self._target.source.path):
            return format_source_module(statement)
        module = self._names.resolve_source_module(statement, path)
        return format_module_name(module.name, _get_package(self._names, self._target))

    def _resolve_dependency(self, name: str, references: Sequence[GlobalReference]) -> None:
        imports = list(self._iter_imports(name, references))
        definitions = self._target.scope.get_definitions(name)
        symbols = self._resolve_variable(self._source, name)
        target_symbols = self._resolve_variable(self._target, name)
        is_visible = bool(definitions or target_symbols) and (not imports or self._is_name_in_use(name))
        is_equivalent = symbols == target_symbols or self._is_own_import(name) or self._is_same_type_variable(name)
        if is_visible and not is_equivalent:
            self._resolve_collision(name, references, imports)
            return
        runtime_definitions = [definition for definition in definitions if not is_type_only(self._target, definition)]
        if not runtime_definitions and not all(required.is_type_only for required in imports):
            self.superseded_imports += definitions
            definitions = []
        if runtime_definitions and any(reference.is_eager for reference in references):
            self.existing_definitions[name] = runtime_definitions[-1]
        # `import a.b` and `import a.c` bind the same variable.
        imported_names = {
            ".".join(definition.import_alias.name) for definition in definitions if definition.import_alias
        }
        for required in imports:
            spec = required.spec
            is_new_submodule = spec.module is None and not spec.alias and spec.name not in imported_names
            if is_new_submodule or not definitions:
                self.imports.append(required)

    def _is_same_type_variable(self, name: str) -> bool:
        """Return whether both modules define `name` as `TypeVar` or `ParamSpec`, with the same literal arguments."""
        values = [
            definition.value
            for module in (self._source, self._target)
            for definition in module.scope.get_definitions(name)
        ]
        match values:
            case [ast.Call() as source_call, ast.Call() as target_call]:
                arguments = (*source_call.args, *(keyword.value for keyword in source_call.keywords))
                return (
                    get_unqualified_name(source_call.func) in ("TypeVar", "ParamSpec")
                    and all(isinstance(argument, ast.Constant) for argument in arguments)
                    and ast.dump(source_call) == ast.dump(target_call)
                )
        return False

    def _resolve_collision(
        self, name: str, references: Sequence[GlobalReference], imports: Sequence[RequiredImport]
    ) -> None:
        """Give the imported `name`, which has another meaning in the target, another spelling in the moved code."""
        definitions = self._source.scope.get_definitions(name)
        is_imported = len(definitions) == len(imports) == 1 and is_copyable_import(self._source, definitions[0])
        # `import a.b as c` binds `a.b`, and not `a`.
        if not is_imported or (imports[0].spec.alias is None and "." in imports[0].spec.name):
            kind, moved_name = DefinitionMoveConflict.TARGET_NAME_COLLISION, self._code.get_moved_name(references[0])
            raise UnsafeMoveError(kind, moved_name, variable=name, path=self._target.source.path)
        spec, replaced_length = imports[0].spec, len(encode(name))
        target_spec = self._find_unconditional_import(name)
        if spec == ImportSpec(name, name) and target_spec == ImportSpec(None, name):
            replacement = f"{name}.{name}"
        elif (spec, target_spec) == (ImportSpec(None, name), ImportSpec(name, name)) and self._only_reads_member(
            references
        ):
            replacement, replaced_length = name, len(encode(f"{name}.{name}"))
        else:
            replacement = self._select_alias(spec)
            self.imports.append(imports[0]._replace(spec=spec._replace(alias=replacement)))
        self.edits += (
            TextEdit(reference.start, reference.start + replaced_length, encode(replacement))
            for reference in references
        )

    def _find_unconditional_import(self, name: str) -> ImportSpec | None:
        """Return the only binding of `name` in the target, if it is an import in the header."""
        match self._target.scope.get_definitions(name):
            case [Definition(statement=Import() as statement, import_alias=ImportAlias() as imported)]:
                if statement.end <= find_header_end(self._target):
                    return get_import_spec(statement, imported)
        return None

    def _only_reads_member(self, references: Sequence[GlobalReference]) -> bool:
        """Return whether all `references` to a module read its member of the same name, as in `datetime.datetime`."""
        for reference in references:
            name, parent = reference.site.name, reference.site.get_ancestor(1)
            is_read = isinstance(parent, ast.Attribute) and parent.attr == name and isinstance(parent.ctx, ast.Load)
            if not (is_read and self._source.source.content.startswith(encode(f"{name}.{name}"), reference.start)):
                return False
        return True

    def _select_alias(self, spec: ImportSpec) -> str:
        """Return a variable for `spec` that neither module nor another new import has."""
        qualifier = (spec.module or "").rpartition(".")[2]
        stem = f"{qualifier}_{spec.name}" if spec.module else f"{spec.name.rpartition('.')[2]}_module"
        used_names = {required.spec.alias for required in self.imports}
        return next(
            name
            for name in iter_variable_names((stem,))
            if name not in used_names
            and not any(any(find_whole_identifiers(module.source, name)) for module in (self._source, self._target))
        )

    def _is_name_in_use(self, name: str) -> bool:
        """Return whether a new import of `name` would replace a binding that the target has or uses."""
        return bool(
            self._target.scope.get_definitions(name) or find_global_references(self._code.model, self._target, name)
        )

    def _is_own_import(self, name: str) -> bool:
        """Return whether the source module imports `name` from the target."""
        definitions = self._source.scope.get_definitions(name)
        return bool(definitions) and all(map(self._imports_from_target, definitions))

    def _imports_from_target(self, definition: Definition) -> bool:
        statement, imported = definition.statement, definition.import_alias
        if not (statement and imported) or statement.module is None or imported.bound_name != imported.name[0]:
            return False
        target_path = self._target.source.path
        is_target = self._names.resolve_source_module(statement, self._source.source.path).path == target_path
        is_submodule = not self._target.scope.get_definitions(imported.bound_name) and any(
            symbol.kind is SymbolKind.MODULE for symbol in self._resolve_variable(self._source, imported.bound_name)
        )
        return is_target and not is_submodule

    def _resolve_variable(self, module: ModuleSyntax, name: str) -> set[Symbol]:
        """Return the symbols of the global `name` of `module`, except for those that have yet to move."""
        symbols = self._names.resolve_variable(module.scope, name)
        return {symbol for symbol in symbols if (symbol.path, symbol.name[-1]) not in self._destinations}

    def _iter_imports(self, name: str, references: Sequence[GlobalReference]) -> Iterator[RequiredImport]:
        """Yield the imports that bind `name` in the target. A builtin needs none."""
        source = self._source
        definitions = source.scope.get_definitions(name)
        if self._is_own_import(name):
            return
        if not definitions:
            yield from self._iter_wildcard_replacement(name)
        elif all(is_copyable_import(source, definition) for definition in definitions):
            yield from map(self._copy_import, select_used_imports(definitions, references))
        else:
            path = self._destinations.get((source.source.path, name), source.source.path)
            spec = build_global_import(self._names, self._target, path, name, style_module=source)
            is_guarded = all(is_type_only(source, definition) for definition in definitions)
            # The source module would import the target, which then cannot import it at run time.
            is_circular = any(map(self._code.list_remaining_references, self._code.names))
            yield RequiredImport(spec, is_guarded or (is_circular and all(map(_is_unevaluated_annotation, references))))

    def _iter_wildcard_replacement(self, name: str) -> Iterator[RequiredImport]:
        """Yield an explicit import of `name`, if a wildcard import of the source module binds it."""
        source = self._source
        symbols = self._names.resolve_variable(source.scope, name)
        if symbols == {Symbol.create_builtin(name)}:
            return
        providers = []
        for statement in source.scope.bindings.imports:
            if statement.is_wildcard:
                module = self._names.resolve_source_module(statement, source.source.path)
                syntax = self._names.get_module(module.path)
                if syntax is None:
                    is_provider = not symbols
                else:
                    is_provider = may_export(syntax, name) and bool(self._names.resolve_module_attribute(module, name))
                if is_provider:
                    providers.append((statement, module))
        if len(providers) > 1:
            yield RequiredImport(build_global_import(self._names, self._target, source.source.path, name, source))
        elif providers and providers[0][1].path != self._target.source.path:
            yield RequiredImport(ImportSpec(self.rebase_module(providers[0][0]), name))

    def _copy_import(self, definition: Definition) -> RequiredImport:
        statement, imported = definition.statement, definition.import_alias
        assert statement is not None
        assert imported is not None
        pragma = LINTER_PRAGMA.match(self._source.source.content, statement.end)
        spec = ImportSpec(self.rebase_module(statement), ".".join(imported.name), imported.alias)
        return RequiredImport(spec, is_type_only(self._source, definition), pragma[0] if pragma else b"")


def build_global_import(
    names: NameResolver, importer: ModuleSyntax, path: str, name: str, style_module: ModuleSyntax
) -> ImportSpec:
    """Return the import in `importer` of the global `name` of the file at `path`.

    It is relative if `importer` or `style_module` has a relative import.
    """
    is_relative = any(
        statement.level for module in (importer, style_module) for statement in module.scope.bindings.imports
    )
    module_name = names.get_module_symbol(path).name
    is_sibling = dirname(path) == dirname(importer.source.path)
    if is_sibling and not is_relative and _imports_siblings_as_script(names, importer, style_module):
        return ImportSpec(module_name[-1], name)
    return ImportSpec(format_module_name(module_name, _get_package(names, importer) if is_relative else None), name)


def _imports_siblings_as_script(names: NameResolver, *modules: ModuleSyntax) -> bool:
    return any(
        statement.module and names.modules.resolve_import(statement.module, module.source.path) != statement.module
        for module in modules
        for statement in module.scope.bindings.imports
    )


def is_type_only(module: ModuleSyntax, definition: Definition) -> bool:
    """Return whether the global `definition` is in the body of an `if TYPE_CHECKING`."""
    nodes = module.tree.find_enclosing_nodes(definition.name_start)
    return is_type_checking_block(nodes[1]) and nodes[2] in nodes[1].body


def is_copyable_import(module: ModuleSyntax, definition: Definition) -> bool:
    """Return whether `definition` is an import whose only condition, if any, is `TYPE_CHECKING`."""
    nodes = module.tree.find_enclosing_nodes(definition.name_start)
    statement = nodes[2] if is_type_only(module, definition) else nodes[1]
    return isinstance(statement, ast.Import | ast.ImportFrom)


def select_used_imports(definitions: Sequence[Definition], references: Sequence[GlobalReference]) -> list[Definition]:
    """Return those of `definitions`, which are imports of one variable, that `references` need."""
    if not references:
        return []
    modules = {
        definition: definition.import_alias.name
        for definition in definitions
        if definition.import_alias and isinstance(definition.node, ast.Import) and not definition.import_alias.alias
    }
    if len(modules) < len(definitions):
        return [definitions[-1]]
    used: set[Definition] = set()
    for reference in references:
        dotted_name = reference.get_dotted_name()
        matches = [definition for definition, name in modules.items() if dotted_name[: len(name)] == name]
        used.update(matches or definitions)
    return [definition for definition in definitions if definition in used]


def _is_unevaluated_annotation(reference: GlobalReference) -> bool:
    """Return whether `reference` is a deferred annotation in the signature of a function that no decorator inspects."""
    nodes = reference.site.nodes
    if reference.is_eager or reference.is_example or any(getattr(node, "decorator_list", None) for node in nodes):
        return False
    return any(isinstance(node, ast.arg) or getattr(node, "returns", None) in nodes for node in nodes)


def _get_package(names: NameResolver, module: ModuleSyntax) -> QualifiedName:
    return names.modules.get_package_name(module.source.path.split("/")[:-1])
