"""Plan some of the names of a migration, with rules from which the other names are removed."""

from collections.abc import Collection
from typing import NamedTuple

from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import ConflictExtent
from codemods.changes.occurrences import get_rename_key
from codemods.changes.plan import Hold, Plan
from codemods.checks.context import CheckContext
from codemods.checks.name_derivations import check_derived_names
from codemods.planner.pipeline import build_plan
from codemods.rules.model import Rule, RuleSet
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.file_references import FileReferenceResolver
from codemods.workspace.path_filter import ALL_PATHS, PathFilter


class Migration(NamedTuple):
    """A plan, and the input from which it can be replayed on another tree."""

    rules: RuleSet
    path_filter: PathFilter
    plan: Plan


def collect_applied_keys(plan: Plan) -> set[str]:
    """Return the rename keys of which `plan` changes at least one occurrence."""
    return {get_rename_key(occurrence) for _, occurrences in plan.applied_occurrences for occurrence in occurrences}


def plan_subset(migration: Migration, keys: Collection[str], database: SemanticDatabase) -> Migration:
    """Return `migration` restricted to the rename keys `keys`. `database` describes the tree of its plan.

    Every check runs again, so a key that requires an omitted one, as in a swap or a chain, is held.
    """
    full_plan = migration.plan
    omitted_keys = collect_applied_keys(full_plan).difference(keys)
    derivation_holds = _hold_derivation_units(full_plan, omitted_keys, database)
    selected_keys = set(keys) - {hold.name for hold in derivation_holds}
    omitted_keys |= {hold.name for hold in (*full_plan.holds, *derivation_holds)} - selected_keys
    while True:
        rules = migration.rules._replace(rules=_restrict_rules(migration.rules.rules, selected_keys, omitted_keys))
        exempted_names = migration.path_filter.exempted_names | {(ALL_PATHS, key) for key in omitted_keys}
        path_filter = migration.path_filter._replace(exempted_names=exempted_names)
        plan = build_plan(rules, database.project.tree, path_filter, database) if selected_keys else Plan()
        # A word rule takes over the occurrences of an omitted rule that had precedence.
        unexpected_keys = collect_applied_keys(plan) - selected_keys
        if not unexpected_keys:
            break
        omitted_keys |= unexpected_keys
    plan = plan._replace(
        holds=sorted({*full_plan.holds, *derivation_holds, *plan.holds}, key=Hold.get_sort_key),
        skipped_occurrences=full_plan.skipped_occurrences,
        unmatched_rules=full_plan.unmatched_rules,
    )
    return Migration(rules, path_filter, plan)


def _restrict_rules(rules: Collection[Rule], selected_keys: set[str], omitted_keys: set[str]) -> tuple[Rule, ...]:
    """Return the word rules, which keep the `omitted_keys`, and the other rules that are in `selected_keys`."""
    kept_names = tuple(sorted(omitted_keys))
    restricted_rules = []
    for rule in rules:
        if rule.spec.renames_each_variant:
            restricted_rules.append(rule._replace(keep=rule.keep + kept_names))
        elif rule.old in selected_keys:
            restricted_rules.append(rule)
    return tuple(restricted_rules)


def _hold_derivation_units(plan: Plan, omitted_keys: set[str], database: SemanticDatabase) -> list[Hold]:
    """Return the holds of the names that derive from `omitted_keys`, or from which those derive.

    To the pipeline, a derived name under `keep` is the user's decision, and does not hold its original.
    """
    results = plan.applied_occurrences
    context = CheckContext(database, results, results, results, FileReferenceResolver({}), (), (), ())
    conflicts = ConflictSet()
    conflicts.held_keys |= omitted_keys
    check_derived_names(context, conflicts, set())
    holds = conflicts.list_holds()
    return [hold for hold in holds if hold.conflict.extent is ConflictExtent.RENAME and hold.name not in omitted_keys]
