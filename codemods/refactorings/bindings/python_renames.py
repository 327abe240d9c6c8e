"""What the Python refactorings do to the declaration of a bound name. Its binding does the same."""

from collections.abc import Sequence

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.changes.symbol_conflicts import create_collision_conflict, create_unmoved_definition_conflict
from codemods.refactorings.bindings.registry import load_python_database
from codemods.refactorings.python.members.rename_member import RenameMember
from codemods.refactorings.python.parameters.rename_parameter import RenameParameter
from codemods.refactorings.python.rename_symbol import PythonRenameSymbol
from codemods.rules.model import Rule, split_python_name
from codemods.search.scanner import Scanner
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.cpp.bound_names import BindingKind
from codemods.syntax.python.definitions import QualifiedName

PythonRename = tuple[Rule, Conflict | None]


class PythonRenames:
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self.model = load_python_database(rules, database).get_model(PythonModel)
        self._rules_by_old_name = {self._normalize_name(split_python_name(rule.old)): rule for rule in rules}
        self._refactorings: list[Refactoring] = [
            refactoring_class(supported_rules, database)
            for refactoring_class in (PythonRenameSymbol, RenameMember, RenameParameter)
            if (supported_rules := list(filter(refactoring_class.supports_rule, rules)))
        ]
        self._occurrences_by_path: dict[str, dict[int, Occurrence]] = {}

    def find_rename(self, name: QualifiedName, kind: BindingKind) -> PythonRename | None:
        """Return the rule that renames the declaration of the absolute `name`, and its conflict."""
        if kind in (BindingKind.MODULE, BindingKind.SUBMODULE):
            return self._find_module_rename(name)
        symbols = self._resolve_name(name, kind)
        for symbol in symbols:
            for _, definition in self.model.names.find_definitions(symbol):
                occurrence = self._get_occurrences(symbol.path).get(definition.name_start + len(encode(name[-1])))
                if occurrence and not occurrence.skip_reason:
                    return occurrence.rule, occurrence.conflict or self._find_move_conflict(occurrence.rule)
        rule = self._find_rule(name)
        if rule is None or rule.merge or not rule.move or kind is BindingKind.ATTRIBUTE_LOOKUP:
            return None
        if not symbols:
            return rule, create_conflict(BindingConflict.MISSING_FROM_STUB, name=".".join(name))
        return rule, self._find_move_conflict(rule) or create_collision_conflict(rule)

    def _normalize_name(self, name: QualifiedName) -> QualifiedName:
        """Return a key for `name` that does not depend on the import root."""
        return self.model.names.modules.get_module_path(name) or name

    def _find_rule(self, name: QualifiedName) -> Rule | None:
        return self._rules_by_old_name.get(self._normalize_name(name))

    def _resolve_name(self, name: QualifiedName, kind: BindingKind) -> list[Symbol]:
        if kind is BindingKind.PARAMETER:
            functions = filter(_is_in_project, self.model.resolve_qualified_name(name[:-1]))
            return [Symbol(SymbolKind.PARAMETER, function.path, (*function.name, name[-1])) for function in functions]
        return list(filter(_is_in_project, self.model.resolve_qualified_name(name)))

    def _find_module_rename(self, name: QualifiedName) -> PythonRename | None:
        rule = self._find_rule(name)
        if rule is None or rule.merge or not rule.move:
            return None
        if self.model.names.modules.is_module(split_python_name(rule.new or "")):
            return rule, create_collision_conflict(rule)
        return rule, self._find_move_conflict(rule)

    def _find_move_conflict(self, rule: Rule) -> Conflict | None:
        """Return a conflict if `rule` changes the owner of a binding, and no other rule renames that owner."""
        old_owner, new_owner = split_python_name(rule.old)[:-1], split_python_name(rule.new or "")[:-1]
        allowed_owners = {old_owner}
        for length in range(1, len(old_owner) + 1):
            if owner_rule := self._find_rule(old_owner[:length]):
                allowed_owners.add((*split_python_name(owner_rule.new or ""), *old_owner[length:]))
        return None if new_owner in allowed_owners else create_unmoved_definition_conflict(rule)

    def _get_occurrences(self, path: str) -> dict[int, Occurrence]:
        """Return the occurrences in the Python file at `path`, by end offset."""
        if path not in self._occurrences_by_path:
            source = self.model.project.get_file(path)
            assert source is not None
            occurrences = self._occurrences_by_path[path] = {}
            for refactoring in self._refactorings:
                patterns = refactoring.get_search_patterns()
                if patterns and (matches := Scanner(patterns).scan(source.content, path)):
                    refactoring.prepare()
                    occurrences.update(
                        (occurrence.end, occurrence) for occurrence in refactoring.analyze_file(source, matches)
                    )
        return self._occurrences_by_path[path]


def _is_in_project(symbol: Symbol) -> bool:
    return bool(symbol.path) and symbol.kind is not SymbolKind.MODULE
