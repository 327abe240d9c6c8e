"""Rewrite the dotted names of one module, and remove the imports that this makes unused."""

from collections import defaultdict

from codemods.base.edits import TextEdit, minimize_edit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.python.import_planner import ImportPlanner
from codemods.refactorings.python.import_spec import make_script_relative
from codemods.refactorings.python.module_context import Binding, ModuleContext
from codemods.refactorings.python.occurrence_recorder import (
    OccurrenceRecorder,
    build_identifier_occurrence,
    build_occurrence,
)
from codemods.refactorings.python.references import Range, Reference, ReferenceKind, find_reference
from codemods.refactorings.python.renames import Match, RenameKind
from codemods.refactorings.python.variable_renames import VariableRenames
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.semantic.python.module_index import is_package_initializer
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.sites import SiteRole, find_sites
from codemods.syntax.python.symbol_table import Scope


class ReferenceRewriter:
    def __init__(
        self, context: ModuleContext, variables: VariableRenames, planner: ImportPlanner, recorder: OccurrenceRecorder
    ) -> None:
        self._context, self._renames = context, context.renames
        self._variables, self._planner, self._editor, self._recorder = variables, planner, planner.editor, recorder
        self._replaced_offsets: dict[Binding, set[int]] = defaultdict(set)
        """The references that no longer use the variable of each import."""
        self._reused_variables: set[str] = set()
        """The variables of existing imports that rewritten references use."""

    def rewrite_reference(self, reference: Reference) -> int:
        """Record the occurrences in `reference`, and return the number of its leading components that are explained."""
        binding_scope = reference.find_binding_scope()
        bindings = self._context.resolve_reference(reference)
        has_new_variable = binding_scope is not None and self._rename_variable(binding_scope, reference)
        for binding in bindings:
            match = self._renames.match_prefix((*binding.target, *reference.parts[1:]))
            if match is None:
                continue
            final_index = match.length - len(binding.target)
            if final_index > 0 or (final_index == 0 and not has_new_variable):
                self._rewrite_match(reference, binding, match, is_ambiguous=self._is_ambiguous(reference, bindings))
            return max(final_index, 0) + 1
        return 1 if binding_scope or bindings else 0

    def remove_unused_imports(self) -> None:
        """Remove the imports whose every use was replaced."""
        offsets_by_name: dict[str, set[int]] = defaultdict(set)
        for binding, offsets in self._replaced_offsets.items():
            if binding.imported:
                offsets_by_name[binding.imported.bound_name] |= offsets
        unused_names = {name for name, offsets in offsets_by_name.items() if self._is_unused(name, offsets)}
        unused_names -= self._reused_variables
        for _, statement, imported in self._replaced_offsets:
            if statement and imported and imported.bound_name in unused_names:
                is_global = statement in self._context.module.scope.bindings.imports
                if not (is_global and is_package_initializer(self._context.path) and not self._context.is_embedded):
                    self._editor.replace_alias(statement, imported, None)

    def _rename_variable(self, binding_scope: Scope, reference: Reference) -> bool:
        variable = self._variables.find_rename(binding_scope, reference.parts[0])
        if variable is None:
            return False
        if variable.conflict is None:
            self._recorder.add_occurrence(
                build_identifier_occurrence(variable.rename, reference.ranges[0], variable.new_name)
            )
        elif reference.kind is ReferenceKind.WRITE:
            self._recorder.add_conflict(variable.rename, reference.ranges[0], variable.conflict)
        return True

    def _is_ambiguous(self, reference: Reference, bindings: list[Binding]) -> bool:
        """Return whether alternative imports bind the variable, and only some of them lead to a renamed symbol."""
        targets = {binding.target for binding in bindings if binding.imported}
        return len(targets) > 1 and not all(
            self._renames.match_prefix((*target, *reference.parts[1:])) for target in targets
        )

    def _rewrite_match(self, reference: Reference, binding: Binding, match: Match, *, is_ambiguous: bool) -> None:
        rename, final_index = match.rename, match.length - len(binding.target)
        text_range = reference.start, reference.ranges[final_index][1]
        if final_index == 0 and self._keeps_variable(reference, binding, match):
            if rename.rule.new is None and reference.kind is ReferenceKind.READ:
                self._recorder.add_occurrence(build_occurrence(rename, text_range))
            return
        if not self._recorder.is_allowed(rename.rule, *text_range):
            return
        occurrence = self._rewrite_in_place(reference, binding, match, text_range)
        if occurrence:
            self._recorder.add_occurrence(
                apply_unresolved_policy(occurrence) if is_ambiguous and occurrence.new else occurrence
            )
        else:
            self._requalify_reference(reference, binding, match, text_range)

    def _keeps_variable(self, reference: Reference, binding: Binding, match: Match) -> bool:
        """Return whether the variable of `reference`, which denotes the renamed symbol, keeps its name."""
        if binding.imported and binding.statement:
            spec = self._editor.get_current_spec(binding.statement, binding.imported)
            return not binding.is_plain_import or bool(spec and spec.alias)
        if reference.find_binding_scope():
            return True
        is_single_word = len(binding.target) == len(reference.parts) == 1
        return self._context.is_embedded and is_single_word

    def _rewrite_in_place(
        self, reference: Reference, binding: Binding, match: Match, text_range: Range
    ) -> Occurrence | None:
        """Return the occurrence of `match` if its new name needs no further import."""
        final_index = match.length - len(binding.target)
        old = (*binding.target, *reference.parts[1 : final_index + 1])
        imported_module = binding.imported.name if binding.imported and binding.is_plain_import else ()
        if match.rename.is_module and len(imported_module) > final_index:
            new = make_script_relative(imported_module, old, match.new)
            return build_occurrence(match.rename, text_range, self._build_edit(text_range, ".".join(new)))
        if final_index == 0 and self._reads_moving_host_global(reference, binding, match):
            return build_identifier_occurrence(match.rename, text_range, match.new[-1])
        if self._get_new_parent(reference, binding, final_index) != match.new[:-1]:
            return None
        if final_index == 0 and self._needs_explicit_import(reference, binding, match):
            return None
        occurrence = build_identifier_occurrence(match.rename, reference.ranges[final_index], match.new[-1])
        has_renamed_prefix = not self._renames.old_names.isdisjoint(reference.parts[:final_index])
        if has_renamed_prefix or reference.kind is ReferenceKind.LOOKUP:
            return occurrence._replace(is_identifier_rename=False)
        return occurrence._replace(start=reference.start)

    def _reads_moving_host_global(self, reference: Reference, binding: Binding, match: Match) -> bool:
        """Return whether `reference` is in a doctest, and its module has a global for the definition that moves."""
        host = self._context.module.host
        is_implicit = binding.statement is None and match.rename.kind is RenameKind.DEFINITION_MOVE
        return is_implicit and host is not None and bool(host.scope.get_definitions(reference.parts[0]))

    def _get_new_parent(self, reference: Reference, binding: Binding, final_index: int) -> QualifiedName:
        """Return what the components of `reference` before `final_index` denote after the imports have changed."""
        if final_index == 0:
            return binding.target[:-1]
        target_match = self._renames.match_prefix(binding.target)
        is_rebound = target_match and (not binding.is_plain_import or len(target_match.new) == target_match.length)
        target = target_match.apply_to(binding.target) if target_match and is_rebound else binding.target
        return (*target, *reference.parts[1:final_index])

    def _needs_explicit_import(self, reference: Reference, binding: Binding, match: Match) -> bool:
        """Return whether the new name is not visible at `reference`, whose variable no statement binds by name."""
        new_name = match.new[-1]
        if binding.statement and self._renames.leaves_wildcard_export(binding.target, new_name):
            return new_name != reference.parts[0]
        binding_scope = reference.scope.find_binding_scope(new_name)
        return binding_scope is not None and match.new not in [
            visible.target for visible in self._context.resolve_variable(binding_scope, new_name)
        ]

    def _requalify_reference(self, reference: Reference, binding: Binding, match: Match, text_range: Range) -> None:
        rename = match.rename
        is_final_part = match.length - len(binding.target) == len(reference.parts) - 1
        if reference.kind is ReferenceKind.LOOKUP and is_final_part:
            self._recorder.add_conflict(rename, reference.ranges[-1], create_conflict(PythonConflict.STRING_LOOKUP))
            return
        if match.is_builtin and not reference.scope.find_binding_scope(match.new[-1]):
            text = match.new[-1]
        else:
            text = self._planner.qualify_name(reference, binding, match)
        if reference.kind is ReferenceKind.EXPORT and "." in text:
            self._recorder.add_conflict(rename, text_range, create_conflict(PythonConflict.STRING_LOOKUP))
            return
        occurrence = build_occurrence(rename, text_range, self._build_edit(text_range, text))
        self._recorder.add_with_imports(occurrence, reference.scope)
        variable = text.partition(".")[0]
        if variable not in self._planner.added_names:
            self._reused_variables.add(variable)
        if variable != reference.parts[0] or variable in self._planner.added_names:
            self._replaced_offsets[binding].add(reference.start)

    def _build_edit(self, text_range: Range, text: str) -> TextEdit:
        return minimize_edit(self._context.module.source.content, TextEdit(*text_range, encode(text)))

    def _is_unused(self, name: str, replaced_offsets: set[int]) -> bool:
        sites = find_sites(self._context.module, name)
        references = (find_reference(self._renames.model, site) for site in sites if site.role is not SiteRole.IMPORT)
        return all(
            reference.start in replaced_offsets for reference in references if reference and reference.parts[0] == name
        )
