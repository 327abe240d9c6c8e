"""Rewrite the import statements that name a renamed symbol, and the relative imports of a file that moves."""

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import create_conflict
from codemods.refactorings.python.import_planner import ImportPlanner
from codemods.refactorings.python.import_spec import (
    ImportSpec,
    format_source_module,
    get_import_spec,
    make_script_relative,
)
from codemods.refactorings.python.module_context import ModuleContext
from codemods.refactorings.python.occurrence_recorder import OccurrenceRecorder, build_occurrence, is_identifier_rename
from codemods.refactorings.python.references import find_reference
from codemods.refactorings.python.renames import BUILTINS_MODULE, Match, Rename, RenameKind
from codemods.refactorings.python.variable_renames import VariableRename, VariableRenames
from codemods.syntax.python.definitions import DefinitionKind, Import, ImportAlias, QualifiedName
from codemods.syntax.python.symbol_table import Scope
from codemods.syntax.python.variables import iter_variable_sites


class ImportRewriter:
    def __init__(
        self, context: ModuleContext, variables: VariableRenames, planner: ImportPlanner, recorder: OccurrenceRecorder
    ) -> None:
        self._context, self._renames = context, context.renames
        self._variables, self._planner, self._editor, self._recorder = variables, planner, planner.editor, recorder
        self._recorded_ranges: set[tuple[int, int]] = set()

    def rewrite_statement(self, scope: Scope, statement: Import) -> None:
        """Record the occurrences in `statement`, which is in `scope`, and pass its changes to the editor."""
        for imported in statement.names:
            own_name = (*self._context.name, imported.bound_name)
            if scope.parent or not self._renames.is_reexport_of_new_name(own_name):
                self._rewrite_name(scope, statement, imported)

    def _rewrite_name(self, scope: Scope, statement: Import, imported: ImportAlias) -> None:
        target = self._renames.reexports.resolve_imported_name(statement, imported, self._context.path)
        is_from_import = statement.module is not None
        match = self._renames.match_prefix(target, len(target) - 1 if is_from_import else len(target))
        changes_source_module = match is not None and is_from_import and match.length < len(target)
        text_range = statement.module_range if changes_source_module else (imported.start, imported.name_end)
        variable = self._find_variable_rename(scope, imported)
        if variable and variable.conflict:
            self._recorder.add_conflict(variable.rename, (imported.start, imported.end), variable.conflict)
            return
        if match is None or not self._recorder.is_allowed(match.rename.rule, *text_range):
            self._rewrite_unmatched_name(scope, statement, imported, target, variable)
            return
        identifier_edits = None
        if is_from_import:
            spec = self._build_from_import(statement, imported, match.apply_to(target), variable)
            identifier_edits = self._find_identifier_edits(scope, statement, imported, match.rename, spec)
        else:
            spec = self._build_plain_import(scope, imported, target, match)
            self._keep_package_imported(scope, statement, imported, target, match, spec)
        if match.rename.rule.new is not None:
            self._editor.replace_alias(statement, imported, spec)
        if text_range not in self._recorded_ranges:
            self._recorded_ranges.add(text_range)
            self._recorder.add_with_imports(build_occurrence(match.rename, text_range), scope, identifier_edits)

    def _find_variable_rename(self, scope: Scope, imported: ImportAlias) -> VariableRename | None:
        binding_scope = scope.find_binding_scope(imported.bound_name)
        return self._variables.find_rename(binding_scope, imported.bound_name) if binding_scope else None

    def _build_plain_import(
        self, scope: Scope, imported: ImportAlias, target: QualifiedName, match: Match
    ) -> ImportSpec:
        new = make_script_relative(imported.name, target, match.apply_to(target))
        alias = None if (imported.alias,) == new else imported.alias
        changes_variable = not imported.alias and new[0] != imported.bound_name
        if changes_variable and self._renames.would_capture(scope, imported.bound_name, new[:1]):
            if len(imported.name) == 1:
                return ImportSpec(None, ".".join(new), imported.bound_name)
            conflict = create_conflict(PythonConflict.NAME_CAPTURE, new_name=new[0])
            self._recorder.add_conflict(match.rename, (imported.start, imported.name_end), conflict)
        return ImportSpec(None, ".".join(new), alias)

    def _keep_package_imported(
        self,
        scope: Scope,
        statement: Import,
        imported: ImportAlias,
        target: QualifiedName,
        match: Match,
        spec: ImportSpec,
    ) -> None:
        """Add `import a` if `import a.b` was its only import, `b` leaves the package, and `a` has other uses."""
        name = imported.bound_name
        package = imported.name[: max(0, match.length - 1 - (len(target) - len(imported.name)))]
        if imported.alias or not package or spec.name.partition(".")[0] == name:
            return
        renames, context = self._renames, self._context
        imported_names = [
            binding.imported.name for binding in context.resolve_variable(scope, name) if binding.imported
        ]
        references = (find_reference(renames.model, site) for site in iter_variable_sites(context.module, name))
        is_used = any(reference and not renames.match_prefix(reference.parts) for reference in references)
        if is_used and all(renames.match_prefix(module, len(module)) for module in imported_names):
            self._editor.insert_after(statement, ImportSpec(None, ".".join(package)))

    def _build_from_import(
        self,
        statement: Import,
        imported: ImportAlias,
        new: QualifiedName,
        variable: VariableRename | None,
    ) -> ImportSpec | None:
        """Return the import of `new` that replaces `imported`, or None if the name needs no import."""
        variable_name = variable.new_name if variable else imported.bound_name
        is_explicit_reexport = imported.alias == imported.name[0]
        alias = variable_name if variable_name != new[-1] or is_explicit_reexport else None
        if variable_name == new[-1]:
            definitions = self._context.module.scope.get_definitions(variable_name)
            is_defined = any(definition.kind is not DefinitionKind.IMPORT for definition in definitions)
            is_own_global = new[:-1] == self._context.name and (is_defined or self._is_move_target(new))
            is_builtin = variable is not None and new[:-1] == BUILTINS_MODULE
            if is_builtin or is_own_global:
                return None
        if not statement.level:
            source_module = self._renames.reexports.resolve_source_module(statement, self._context.path)
            new = make_script_relative(statement.module or (), source_module, new)
        return self._planner.build_import_spec(new, alias, is_relative=statement.level > 0)

    def _is_move_target(self, name: QualifiedName) -> bool:
        return any(rename.kind is RenameKind.DEFINITION_MOVE for rename in self._renames.list_renames_to(name))

    @staticmethod
    def _find_identifier_edits(
        scope: Scope, statement: Import, imported: ImportAlias, rename: Rename, spec: ImportSpec | None
    ) -> tuple[TextEdit, ...] | None:
        """Return the edit that turns `imported` into `spec`, if it is the replacement of one identifier."""
        if spec is None or not is_identifier_rename(rename) or scope.get_definitions(spec.name):
            return None
        is_in_place = spec.module == format_source_module(statement) and spec.alias == imported.alias
        # With an alias, the same import may exist already.
        if not is_in_place or (spec.alias and len(scope.get_definitions(spec.alias)) > 1):
            return None
        return (TextEdit(imported.start, imported.name_end, encode(spec.name)),)

    def _rewrite_unmatched_name(
        self,
        scope: Scope,
        statement: Import,
        imported: ImportAlias,
        target: QualifiedName,
        variable: VariableRename | None,
    ) -> None:
        """What is imported stays, but its variable may be renamed, or the importer may move."""
        text_range = imported.start, imported.end
        spec = get_import_spec(statement, imported)
        if variable and variable.rename.kind is RenameKind.DEFINITION:
            spec = spec._replace(alias=None if variable.new_name == spec.name else variable.new_name)
            self._editor.replace_alias(statement, imported, spec)
            self._recorder.add_with_imports(build_occurrence(variable.rename, text_range), scope)
        move = self._planner.file_move
        if move and statement.level and self._recorder.is_allowed(move.rule, *text_range):
            moved_spec = self._planner.build_import_spec(target, spec.alias, is_relative=True)
            if moved_spec.module != spec.module:
                self._editor.replace_alias(statement, imported, moved_spec)
                rename = Rename(move.rule, (spec.module or "",), (moved_spec.module or "",), RenameKind.MODULE)
                self._recorder.add_with_imports(build_occurrence(rename, text_range), scope)
