"""The new contents of the two modules between which a group of definitions moves."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.base.edits import TextEdit
from codemods.base.encoding import BOM, encode
from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.refactorings.python.definition_moves import preconditions
from codemods.refactorings.python.definition_moves.dependencies import (
    TargetDependencies,
    build_global_import,
    is_copyable_import,
    is_type_only,
    select_used_imports,
)
from codemods.refactorings.python.definition_moves.discovery import check_discovery
from codemods.refactorings.python.definition_moves.export_changes import add_export, remove_export
from codemods.refactorings.python.definition_moves.import_changes import (
    RequiredImport,
    add_imports,
    insert_imports_after,
    remove_imports,
)
from codemods.refactorings.python.definition_moves.model import (
    Destinations,
    MoveGroup,
    UnsafeMoveError,
    list_enclosing_initializers,
)
from codemods.refactorings.python.definition_moves.module_layout import (
    apply_line_edits,
    insert_lines,
    join_ranges,
    parse_content,
)
from codemods.refactorings.python.definition_moves.moved_code import MovedCode
from codemods.refactorings.python.import_spec import ImportSpec, format_source_module
from codemods.semantic.python.global_references import find_global_references
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_accesses import find_module_accesses
from codemods.semantic.python.module_index import is_package_initializer
from codemods.syntax.python.definitions import Definition
from codemods.syntax.python.execution import is_main_block, list_future_features
from codemods.syntax.python.export_list import is_listed_export, may_export
from codemods.syntax.python.statement_ranges import get_statement_lines, is_function_or_class
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.source_file import SourceFile


class GroupMover:
    def __init__(self, model: PythonModel, group: MoveGroup, destinations: Destinations) -> None:
        source, target = map(model.names.get_module, (group.source_path, group.target_path))
        assert source is not None
        assert target is not None
        self._model, self._names, self._destinations = model, group.names, destinations
        self._source, self._target = source, target
        self._code = MovedCode(model, source, group.names)

    def build_contents(self) -> dict[str, bytes]:
        """Return the source and the target module after the move, by path, or raise `UnsafeMoveError`."""
        code, source_path, target_path = self._code, self._source.source.path, self._target.source.path
        preconditions.check_moved_code(code)
        used_globals = [name for name in code.dependencies if self._source.scope.get_definitions(name)]
        accesses = find_module_accesses(self._model, source_path, [*used_globals, *self._names])
        preconditions.check_patches(code, accesses, find_module_accesses(self._model, target_path, self._names))
        contents = {target_path: self._build_target()}
        retained_names = {access.name for access in accesses if access.name not in self._names}
        retained_names.update(filter(code.is_named_by_remaining_string, self._names))
        names_by_importer = defaultdict(list)
        for access in accesses:
            if access.is_wildcard and access.name in self._names and access.path != target_path:
                names_by_importer[access.path].append(access.name)
        for path, names in names_by_importer.items():
            importer = self._model.names.get_module(path)
            if importer and self._can_import_explicitly(importer):
                contents[path] = self._build_wildcard_importer(importer, names)
            else:
                retained_names.update(names)
        return contents | {source_path: self._build_source(retained_names)}

    def _can_import_explicitly(self, importer: ModuleSyntax) -> bool:
        """Return whether `importer` is an editable package of the source that does not compute its `__all__`."""
        source = importer.source
        return (
            source.path in list_enclosing_initializers(self._source.source.path)
            and isinstance(self._model.project.read_content(source.path), bytes)
            and b".__all__" not in source.masked_code
        )

    def _build_wildcard_importer(self, importer: ModuleSyntax, names: Sequence[str]) -> bytes:
        """Return `importer` with an import of `names` from the target after its wildcard import of the source."""
        resolver, source_path = self._model.names, self._source.source.path
        statement = next(
            statement
            for statement in importer.scope.bindings.imports
            if statement.is_wildcard
            and resolver.resolve_source_module(statement, importer.source.path).path == source_path
        )
        specs = [build_global_import(resolver, importer, self._target.source.path, name, importer) for name in names]
        return insert_imports_after(importer, statement, specs).source.content

    def _build_target(self) -> bytes:
        preconditions.check_registered_functions(self._code, self._target)
        dependencies = TargetDependencies(self._code, self._target, self._destinations)
        own_imports = [definition for name in self._names for definition in self._list_own_imports(name)]
        target_source = self._target.source
        has_blocks = any(map(is_function_or_class, self._code.names_by_statement))
        offset = self._find_insertion_offset(dependencies)
        blank_count = 2 if has_blocks or self._follows_block(offset) else 1
        if not target_source.content.removeprefix(BOM):
            target_source = SourceFile(target_source.path, target_source.content + self._source.source.newline)
        content = insert_lines(target_source, offset, self._build_moved_text(dependencies), (blank_count, 2))
        target = parse_content(self._target, content)
        removed_names = {
            definition.import_alias.bound_name
            for definition in (*own_imports, *dependencies.superseded_imports)
            if definition.import_alias
        }
        target = remove_imports(
            target, [definition for name in removed_names for definition in target.scope.get_definitions(name)]
        )
        target = add_imports(
            target, [*self._iter_future_imports(), *dependencies.imports], self._get_top_level_package(target)
        )
        for name in self._names:
            if may_export(self._source, name):
                target = add_export(target, name)
        return target.source.content

    def _list_own_imports(self, name: str) -> list[Definition]:
        """Return the target's imports of the moved `name`. Raise `UnsafeMoveError` if it has another meaning there."""
        names, target = self._model.names, self._target
        definitions = target.scope.get_definitions(name)
        own_symbols = names.resolve_variable(self._source.scope, name)
        resolves_to_other_symbol = bool(names.resolve_variable(target.scope, name) - own_symbols)
        is_defined = any(definition.statement is None for definition in definitions)
        if is_defined or (
            resolves_to_other_symbol and (definitions or find_global_references(self._model, target, name))
        ):
            kind = DefinitionMoveConflict.TARGET_NAME_COLLISION
            raise UnsafeMoveError(kind, name, variable=name, path=target.source.path)
        return definitions

    def _find_insertion_offset(self, dependencies: TargetDependencies) -> int:
        """Return the last line start of the target that precedes its main block and every reference to the names."""
        target = self._target
        references = [
            (reference, name) for name in self._names for reference in find_global_references(self._model, target, name)
        ]
        followers = [
            reference.statement for reference, _ in references if reference.statement and not reference.is_example
        ]
        followers += filter(is_main_block, target.tree.root.body)
        offset = min((get_statement_lines(target, node)[0] for node in followers), default=len(target.source.content))
        for variable, definition in dependencies.existing_definitions.items():
            _, end = get_statement_lines(target, target.tree.find_enclosing_nodes(definition.name_start)[1])
            offset = max(offset, end)
            early_names = [name for reference, name in references if reference.is_eager and reference.start < end]
            if early_names:
                kind = DefinitionMoveConflict.TARGET_ORDER
                raise UnsafeMoveError(kind, early_names[0], variable=variable, path=target.source.path)
        return offset

    def _follows_block(self, offset: int) -> bool:
        """Return whether the last statement of the target before `offset` is a function or a class."""
        tree = self._target.tree
        preceding = [statement for statement in tree.root.body if tree.get_range(statement)[0] < offset]
        return bool(preceding) and is_function_or_class(preceding[-1])

    def _build_moved_text(self, dependencies: TargetDependencies) -> bytes:
        """Return the moved lines, in which names and relative imports resolve as they did in the source."""
        source, code = self._source, self._code
        edits = list(dependencies.edits)
        for _, statement in source.list_imports():
            module = dependencies.rebase_module(statement) if code.contains_offset(statement.start) else None
            if module and module != format_source_module(statement):
                edits.append(TextEdit(*statement.module_range, encode(module)))
        blocks = filter(is_function_or_class, code.names_by_statement)
        block_starts = {get_statement_lines(source, node)[0] for node in blocks}
        return join_ranges(source.source.content, code.ranges, block_starts, edits)

    def _iter_future_imports(self) -> Iterator[RequiredImport]:
        """Yield every `__future__` import of the source for an empty target, and otherwise those that matter."""
        for feature in sorted(list_future_features(self._source) - list_future_features(self._target)):
            if not self._target.tree.root.body or (feature == "annotations" and self._needs_deferred_annotations()):
                yield RequiredImport(ImportSpec("__future__", feature))

    def _needs_deferred_annotations(self) -> bool:
        """Return whether evaluating an annotation of the moved code might fail. That of a builtin name does not."""
        nodes = (node for statement in self._code.names_by_statement for node in ast.walk(statement))
        annotations = (getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes)
        return any(
            self._source.scope.get_definitions(node.id) if isinstance(node, ast.Name) else True
            for node in annotations
            if node and not isinstance(node, ast.Constant)
        )

    def _build_source(self, retained_names: set[str]) -> bytes:
        code, source = self._code, self._source
        edits = [TextEdit(start, end, b"") for start, end in code.ranges]
        source = parse_content(source, apply_line_edits(source.source.content, edits))
        imports = []
        for name in self._names:
            if name not in retained_names:
                source = remove_export(source, name)
            if name in retained_names or is_listed_export(source, name) or code.list_remaining_references(name):
                spec = build_global_import(
                    self._model.names, self._source, self._target.source.path, name, self._target
                )
                imports.append(RequiredImport(spec))
        if not imports:
            preconditions.check_decorators(code)
            check_discovery(code, self._target.source.path)
        source = add_imports(source, imports, self._get_top_level_package(source))
        unused_names = [name for name in code.dependencies if name not in retained_names]
        unused_imports = [definition for name in unused_names for definition in self._list_unused_imports(source, name)]
        return remove_imports(source, unused_imports).source.content

    def _list_unused_imports(self, source: ModuleSyntax, name: str) -> list[Definition]:
        """Return the imports of `name` in `source`, the module after the move, that only the moved code used."""
        definitions = source.scope.get_definitions(name)
        is_only_imported = all(is_copyable_import(source, definition) for definition in definitions)
        if not is_only_imported or is_listed_export(source, name):
            return []
        remaining_references = self._code.list_remaining_references(name)
        if remaining_references and any(isinstance(definition.node, ast.ImportFrom) for definition in definitions):
            return []
        still_used = select_used_imports(definitions, remaining_references)
        return [
            definition
            for definition in select_used_imports(definitions, self._code.dependencies[name])
            if definition not in still_used and not self._is_reexport(source, definition)
        ]

    def _is_reexport(self, source: ModuleSyntax, definition: Definition) -> bool:
        """Return whether the import `definition` has the form `a as a`, or exports a part of a package."""
        statement, imported, path = definition.statement, definition.import_alias, source.source.path
        if statement is None or imported is None or is_type_only(source, definition):
            return False
        is_internal = statement.level > 0 or (statement.module or ())[:1] == (self._get_top_level_package(source),)
        return imported.name == (imported.alias,) or (is_internal and is_package_initializer(path))

    def _get_top_level_package(self, module: ModuleSyntax) -> str:
        return self._model.names.get_module_symbol(module.source.path).name[0]
