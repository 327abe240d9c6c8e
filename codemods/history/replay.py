"""Migrate files of another version of the repository with the holds of an existing plan."""

from collections.abc import Collection

from codemods.changes.conflicts import ConflictExtent
from codemods.changes.plan import Hold, Plan
from codemods.planner.pipeline import build_plan
from codemods.rules.model import RuleSet
from codemods.workspace.file_tree import FileTree
from codemods.workspace.path_filter import ALL_PATHS, PathFilter


def collect_exempted_names(holds: Collection[Hold]) -> frozenset[tuple[str, str]]:
    """Return the `PathFilter.exempted_names` for those `holds` that apply to a whole rename."""
    return frozenset((ALL_PATHS, hold.name) for hold in holds if hold.conflict.extent is ConflictExtent.RENAME)


def replay_migration(rules: RuleSet, tree: FileTree, path_filter: PathFilter, holds: Collection[Hold]) -> Plan:
    """Return a plan that keeps the names in `holds`. It detects no collisions, which need the whole repository."""
    kept_names = tuple(hold.name for hold in holds if hold.conflict.extent is ConflictExtent.OCCURRENCE)
    exempted_names = path_filter.exempted_names | collect_exempted_names(holds)
    replay_rules = tuple(
        rule._replace(merge=True, keep=rule.keep + kept_names) if rule.spec.is_textual else rule for rule in rules.rules
    )
    return build_plan(rules._replace(rules=replay_rules), tree, path_filter._replace(exempted_names=exempted_names))
