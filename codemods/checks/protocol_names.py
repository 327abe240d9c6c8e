"""Holds a word that would rename a C++ declaration which the language or a library finds by its name."""

from collections.abc import Mapping

from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location
from codemods.changes.remediations import KeepText, SetOption
from codemods.rules.model import Rule
from codemods.semantic.cpp.implicit_calls import is_called_implicitly
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.database import SemanticDatabase


def hold_protocol_names(rules_by_name: Mapping[str, Rule], database: SemanticDatabase, conflicts: ConflictSet) -> None:
    """Hold each of `rules_by_name` that has such a declaration, as `begin` does for a range-based `for`."""
    model = database.get_model(CppModel)
    model.index.index_names(list(rules_by_name))
    for name, rule in rules_by_name.items():
        for declaration in model.index.list_declarations(name):
            path, offset = declaration.position
            source = model.project.get_file(path) if rule.matches_path(path) else None
            if source and is_called_implicitly(declaration, model):
                remediations = KeepText(name), SetOption.from_rule(rule, "external", True)
                conflict = create_conflict(CppConflict.STANDARD_MEMBER, *remediations, name=name)
                conflicts.hold_rename(name, conflict, [Location.from_offset(source, offset)])
