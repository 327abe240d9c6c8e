"""The intermediate states of `--split rule`: HEAD with a growing subset of the rules applied."""

from collections.abc import Iterable, Sequence

from codemods.changes.plan import Change, Plan
from codemods.git.objects import Entries
from codemods.history.filters import DecodedTree
from codemods.history.replay import collect_exempted_names
from codemods.history.rule_dependencies import RuleDependencies
from codemods.planner.pipeline import build_plan
from codemods.project.project import Project
from codemods.rules.model import Rule, RuleSet
from codemods.semantic.database import SemanticDatabase
from codemods.workspace.path_filter import PathFilter


class PartialMigration:
    """Each step plans only the files that its rules affect, so that the total time is linear in the rule count."""

    def __init__(
        self, rules: RuleSet, head_tree: DecodedTree, path_filter: PathFilter, plan: Plan, head_plan: Plan
    ) -> None:
        """`plan` applies all `rules` to the working tree, and `head_plan` to HEAD's version of the modified files."""
        self._rules = rules
        self._head_tree = head_tree
        self._path_filter = path_filter._replace(exempted_names=collect_exempted_names(plan.holds))
        self._held_names = {hold.name for hold in plan.holds}
        self._database = SemanticDatabase(Project(head_tree, rules.files))
        self._dependencies = RuleDependencies(rules.rules, self._database.project, (plan, head_plan))
        self._applied_rules: dict[Rule, int] = {}
        """Each with its index in the order of the commits."""
        self._changes: list[Change] = []
        self._new_entries: Entries = {}

    def add_rules(self, rules: Sequence[Rule]) -> Entries | None:
        """Apply `rules` too, and return every entry that differs from HEAD. If they cause a new hold, return None."""
        indexes = self._applied_rules | {rule: index for index, rule in enumerate(rules, len(self._applied_rules))}
        if self._dependencies.is_complete:
            scope = self._dependencies.compute_scope(rules, indexes)
            scope_rules = sorted(scope.rules, key=indexes.__getitem__)
            if plan := self._plan_without_new_holds(scope_rules, scope.paths | scope.context_paths):
                self._applied_rules = indexes
                changes = [change for change in plan.changes if change.primary_path in scope.paths]
                return self._replace_changes(scope.paths, changes)
        # A hold in a subset of the files may be due to a definition outside it.
        if plan := self._plan_without_new_holds(indexes, self._dependencies.all_paths):
            self._applied_rules = indexes
            return self._replace_changes(self._dependencies.all_paths, plan.changes)
        return None

    def _plan_without_new_holds(self, rules: Iterable[Rule], paths: set[str]) -> Plan | None:
        path_filter = self._path_filter._replace(analyzed_paths=frozenset(paths))
        plan = build_plan(self._rules._replace(rules=tuple(rules)), self._head_tree, path_filter, self._database)
        return plan if self._held_names.issuperset(hold.name for hold in plan.holds) else None

    def _replace_changes(self, planned_paths: set[str], changes: Sequence[Change]) -> Entries:
        """Replace the earlier changes of `planned_paths` with `changes`, and return the entries of all changes."""
        self._new_entries |= {path: entry for path, entry in self._head_tree.store_changes(changes).items() if entry}
        self._changes = [change for change in self._changes if change.primary_path not in planned_paths]
        self._changes += changes
        entries: Entries = {change.path: None for change in self._changes if change.path}
        return entries | {
            change.new_path: self._new_entries[change.new_path] for change in self._changes if change.new_path
        }
