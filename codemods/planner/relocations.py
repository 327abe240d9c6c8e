"""The stage that moves text between files, after the edits of all occurrences."""

from collections.abc import Mapping, Sequence

from codemods.base.edits import compute_edits
from codemods.changes.interfaces import RelocatingRefactoring
from codemods.changes.plan import Change, Hold, Plan
from codemods.planner.registry import create_refactorings
from codemods.rules.model import RuleSet
from codemods.semantic.database import SemanticDatabase
from codemods.workspace.file_tree import FileTree
from codemods.workspace.overlay_tree import OverlayTree


def find_coupled_paths(rules: RuleSet, database: SemanticDatabase) -> frozenset[str]:
    """Return the files between which `rules` move text. None of them can be planned without the others."""
    refactorings = create_refactorings(rules.rules, database, RelocatingRefactoring)
    return frozenset(path for refactoring in refactorings for path in refactoring.list_coupled_paths())


def apply_relocations(plan: Plan, rules: RuleSet, database: SemanticDatabase) -> tuple[Plan, list[Hold]]:
    """Return `plan` with the text moved that its applied rules move, and the holds that prevent that."""
    tree = database.project.tree
    holds: list[Hold] = []
    for refactoring in create_refactorings(rules.rules, database, RelocatingRefactoring):
        moves = {change.path: change.new_path for change in plan.changes if change.path not in ("", change.new_path)}
        contents = {change.new_path: change.after for change in plan.changes if change.edits and not change.is_link}
        relocation = refactoring.relocate(OverlayTree(tree, contents, moves), moves, plan.applied_occurrences)
        holds += relocation.holds
        plan = plan._replace(changes=_replace_contents(plan.changes, relocation.contents, tree))
    return plan, holds


def _replace_contents(changes: Sequence[Change], contents: Mapping[str, bytes], tree: FileTree) -> list[Change]:
    """Return `changes`, extended so that they result in `contents`, which is keyed by new path."""
    old_paths = {change.new_path: change.path for change in changes}
    moved_paths = {change.path for change in changes}
    new_changes = [change for change in changes if change.new_path not in contents]
    for new_path, content in contents.items():
        path = old_paths.get(new_path, "" if new_path in moved_paths else new_path)
        before = tree.read(path) if path else None
        if not isinstance(before, bytes):
            new_changes.append(Change.create_file(new_path, content))
        elif before != content or path != new_path:
            new_changes.append(Change(path, new_path, before, tuple(compute_edits(before, content))))
    return sorted(new_changes, key=lambda change: (not change.path, change.primary_path))
