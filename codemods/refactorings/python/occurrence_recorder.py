"""Collects the occurrences of one module, and gives each the import edits that it requires."""

import keyword
from collections.abc import Callable
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import EditGroup, Occurrence
from codemods.refactorings.python.import_editor import ImportEditor
from codemods.refactorings.python.references import Range
from codemods.refactorings.python.renames import Rename
from codemods.rules.model import Rule
from codemods.syntax.python.symbol_table import Scope

RuleFilter = Callable[[Rule, int, int], bool]
"""Whether a rule may edit a range of the module."""


class _ImportDependency(NamedTuple):
    scope: Scope
    identifier_edits: tuple[TextEdit, ...] | None
    """The equivalent of the import edits, if they only replace identifiers."""


def build_occurrence(rename: Rename, text_range: Range, *edits: TextEdit) -> Occurrence:
    """Return the occurrence of `rename` at `text_range`. That of a ban has no edits."""
    old = ".".join(rename.old)
    if rename.rule.new is None:
        return Occurrence(*text_range, rename.rule, old, None, conflict=rename.conflict)
    return Occurrence(*text_range, rename.rule, old, ".".join(rename.new), edits, rename.conflict)


def build_identifier_occurrence(rename: Rename, text_range: Range, new_name: str) -> Occurrence:
    """Return the occurrence that replaces the identifier at `text_range` with `new_name`."""
    occurrence = build_occurrence(rename, text_range, TextEdit(*text_range, encode(new_name)))
    return occurrence._replace(is_identifier_rename=is_identifier_rename(rename))


def is_identifier_rename(rename: Rename) -> bool:
    """Return whether `rename` replaces one valid identifier with another, in a symbol's unchanged module."""
    new_name = rename.new[-1]
    return rename.keeps_parent and not rename.is_module and new_name.isidentifier() and not keyword.iskeyword(new_name)


class OccurrenceRecorder:
    def __init__(self, editor: ImportEditor, is_allowed: RuleFilter) -> None:
        self.is_allowed = is_allowed
        self._editor = editor
        self._occurrences: list[Occurrence] = []
        self._import_dependencies: dict[int, _ImportDependency] = {}
        """By the index of the occurrence."""

    def add_occurrence(self, occurrence: Occurrence) -> None:
        """Record `occurrence`, which needs no change of an import."""
        self._occurrences.append(occurrence)

    def add_conflict(self, rename: Rename, text_range: Range, conflict: Conflict) -> None:
        """Record an occurrence of `rename` that cannot be edited."""
        occurrence = build_occurrence(rename, text_range)
        self.add_occurrence(occurrence._replace(conflict=conflict, is_identifier_rename=is_identifier_rename(rename)))

    def add_with_imports(
        self, occurrence: Occurrence, scope: Scope, identifier_edits: tuple[TextEdit, ...] | None = None
    ) -> None:
        """Record `occurrence`, which needs the edits of the imports that `scope` can see."""
        self._import_dependencies[len(self._occurrences)] = _ImportDependency(scope, identifier_edits)
        self.add_occurrence(occurrence)

    def list_occurrences(self) -> list[Occurrence]:
        """Return the occurrences. Each carries the import edits that make it a complete fix."""
        occurrences = list(self._occurrences)
        dependencies = {
            index: dependency for index, dependency in self._import_dependencies.items() if occurrences[index].new
        }
        if all(dependency.identifier_edits for dependency in dependencies.values()):
            for index, (_, edits) in dependencies.items():
                occurrences[index] = occurrences[index]._replace(edits=edits or (), is_identifier_rename=True)
            return occurrences
        groups = self._group_import_edits({dependency.scope for dependency in dependencies.values()})
        for index, (scope, _) in dependencies.items():
            occurrences[index] = occurrences[index]._replace(shared_edits=groups[scope])
        return occurrences

    def _group_import_edits(self, scopes: set[Scope]) -> dict[Scope, EditGroup]:
        edits = self._editor.build_edits()
        unreferenced_scopes = edits.keys() - {outer for scope in scopes for outer in scope.iter_visible_scopes()}
        return {
            scope: EditGroup(
                edit
                for import_scope in (*scope.iter_visible_scopes(), *unreferenced_scopes)
                for edit in edits.get(import_scope, ())
            )
            for scope in scopes
        }
