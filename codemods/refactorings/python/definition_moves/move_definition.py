"""The part of [symbols] that moves a Python function, class or variable to another module.

`PythonRenameSymbol` updates the references, and renames the definition where it is. This refactoring then moves it.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.changes.interfaces import RelocatingRefactoring, Relocation
from codemods.changes.occurrences import FileResult
from codemods.refactorings.python.definition_moves.registry import load_move_planner
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.workspace.file_tree import FileTree

if TYPE_CHECKING:
    from codemods.refactorings.python.definition_moves.move_planner import MovePlanner


class MoveDefinition(RelocatingRefactoring):
    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether the text and the options of `rule` permit it to move a Python definition."""
        if rule.kind is not RuleKind.SYMBOLS or rule.new is None or rule.merge or not rule.move:
            return False
        old, new = rule.old.split("."), rule.new.split(".")
        return min(len(old), len(new)) > 1 and old[:-1] != new[:-1] and all(map(str.isidentifier, old + new))

    def list_coupled_paths(self) -> Iterable[str]:
        """Return the old and the new module of each definition that moves, and the new packages."""
        return self._planner.list_paths(self.rules)

    def relocate(self, tree: FileTree, moves: Mapping[str, str], applied_results: Sequence[FileResult]) -> Relocation:
        """Return the modules of `tree` after moving each definition that is among `applied_results`."""
        return self._planner.relocate(self.rules, tree, moves, applied_results)

    @cached_property
    def _planner(self) -> "MovePlanner":
        return load_move_planner()(self.database)
