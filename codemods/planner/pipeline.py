"""The stages that turn rules and files into one plan."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.changes.conflict_set import ConflictSet
from codemods.changes.occurrences import FileResult, Location, filter_results
from codemods.changes.plan import Hold, Plan
from codemods.changes.skip_reasons import SkipReason
from codemods.checks.context import CheckContext
from codemods.checks.move_collisions import resolve_file_moves
from codemods.checks.syntax_errors import check_syntax
from codemods.planner.change_builder import build_changes
from codemods.planner.check_runner import run_check_groups, run_checks
from codemods.planner.implied_occurrences import add_implied_occurrences
from codemods.planner.registry import load_checks, load_deprecation_planner, load_leftover_finder
from codemods.planner.relocations import apply_relocations, find_coupled_paths
from codemods.planner.repository_scan import RepositoryScan, find_paths_to_rescan, scan_repository, withdraw_rules
from codemods.planner.selection import Selection
from codemods.planner.suggestions import suggest_similar_names
from codemods.project.project import Project
from codemods.rules.kinds import RuleKind
from codemods.rules.loader import list_packs
from codemods.rules.model import Rule, RuleSet, get_unqualified_name
from codemods.semantic.database import SemanticDatabase
from codemods.workspace.file_tree import FileTree
from codemods.workspace.path_filter import PathFilter

if TYPE_CHECKING:
    from codemods.refactorings.deprecations.shims import DeprecationPlan


class _CheckedScan(NamedTuple):
    scan: RepositoryScan
    selection: Selection
    conflicts: ConflictSet
    moves: dict[str, str]
    deprecations: "DeprecationPlan | None"


def build_plan(
    rules: RuleSet, tree: FileTree, path_filter: PathFilter, database: SemanticDatabase | None = None
) -> Plan:
    """Return the plan for the selected paths. Conflicts are detected in the whole repository.

    `database` is an existing database of `tree`, whose analyses are reused.
    """
    database = database or SemanticDatabase(Project(tree, rules.files))
    project = database.project
    coupled_paths = find_coupled_paths(rules, database)
    if path_filter.analyzed_paths and path_filter.analyzed_paths & coupled_paths:
        path_filter = path_filter._replace(analyzed_paths=path_filter.analyzed_paths | coupled_paths)
    analyzed_paths = path_filter.analyzed_paths
    paths = tree.paths if analyzed_paths is None else sorted(analyzed_paths & project.files)
    first_pass = _run_checks(scan_repository(rules, database, paths), database, path_filter)
    plan = _plan_until_consistent(first_pass, database, path_filter)
    if plan.changes and any(rule.is_retirement for rule in rules.rules):
        plan = plan._replace(leftovers=load_leftover_finder()(plan, project))
    selection = first_pass.selection
    unmatched_rules = _find_unmatched_rules(rules, selection.all_results) if path_filter == PathFilter() else []
    return plan._replace(
        coupled_paths=coupled_paths,
        all_occurrences=selection.restrict_to_analyzed_paths(selection.selected_results),
        unmatched_rules=suggest_similar_names(unmatched_rules, database) if unmatched_rules else {},
    )


def _plan_until_consistent(checked: _CheckedScan, database: SemanticDatabase, path_filter: PathFilter) -> Plan:
    """Withdraw rules until no edit depends on a held rule and every changed file is valid."""
    holds: set[Hold] = set()
    while True:
        scan, conflicts = checked.scan, checked.conflicts
        holds.update(checked.selection.filter_holds(conflicts.list_holds()))
        withdrawn_rules = {
            rule for rule in scan.rules.rules if rule.spec.composes_with_other_rules and rule.old in conflicts.held_keys
        }
        stale_paths = find_paths_to_rescan(scan, withdrawn_rules)
        stale_paths |= _find_paths_with_rules(scan, _find_predecessor_rules(scan, withdrawn_rules))
        if retirements := _find_retirements_to_withdraw(scan, conflicts):
            withdrawn_rules |= retirements
            stale_paths |= _find_paths_with_rules(scan, retirements)
        if not stale_paths:
            plan = _assemble_plan(checked, database.project, path_filter)
            late_holds = list(check_syntax(plan))
            if not late_holds:
                plan, late_holds = apply_relocations(plan, scan.rules, database)
            holds.update(late_holds)
            if not late_holds:
                return plan._replace(holds=sorted(holds, key=Hold.get_sort_key))
            invalid_names = {hold.name for hold in late_holds}
            invalid_rules = {rule for rule in scan.rules.rules if rule.old in invalid_names}
            withdrawn_rules |= invalid_rules
            stale_paths = _find_paths_with_rules(scan, invalid_rules | _find_predecessor_rules(scan, withdrawn_rules))
        checked = _run_checks(withdraw_rules(scan, database, withdrawn_rules, stale_paths), database, path_filter)


def _run_checks(scan: RepositoryScan, database: SemanticDatabase, path_filter: PathFilter) -> _CheckedScan:
    """Return `scan` with its conflicts. If a check proposes occurrences, they are added and the checks run again."""
    checked = _run_checks_once(scan, database, path_filter)
    if implied_results := checked.conflicts.implied_results:
        return _run_checks_once(add_implied_occurrences(scan, implied_results, database.project), database, path_filter)
    return checked


def _run_checks_once(scan: RepositoryScan, database: SemanticDatabase, path_filter: PathFilter) -> _CheckedScan:
    selection = Selection(scan, path_filter)
    context = _build_check_context(scan, selection, database)._replace(analyzed_paths=path_filter.analyzed_paths)
    checks, collision_checks, dependent_checks = load_checks()
    conflicts = run_check_groups(checks, collision_checks, context)
    deprecations = None
    if any(rule.alias for rule in scan.rules.rules):
        deprecations = load_deprecation_planner()(selection.active_results, database, conflicts)
    run_checks(dependent_checks, context, conflicts)
    moves = resolve_file_moves(context.list_selected_path_results(), database.project, conflicts)
    return _CheckedScan(scan, selection, conflicts, moves, deprecations)


def _build_check_context(scan: RepositoryScan, selection: Selection, database: SemanticDatabase) -> CheckContext:
    skipped_files = (skipped for file in scan.files for skipped in file.skipped_occurrences)
    return CheckContext(
        database,
        selection.all_results,
        selection.active_results,
        selection.selected_results,
        scan.file_references,
        paths_with_new_names=[file.path for file in scan.files if file.contains_new_name],
        macros=[macro for file in scan.files for macro in file.macros],
        unsearched_paths=[skipped.path for skipped in skipped_files if skipped.reason is SkipReason.UNSEARCHED],
    )


def _assemble_plan(checked: _CheckedScan, project: Project, path_filter: PathFilter) -> Plan:
    selection = checked.selection
    conflict_free_results = map(checked.conflicts.filter_accepted, selection.selected_results)
    accepted_results = filter_results(conflict_free_results, lambda _, occurrence: occurrence.new is not None)
    changes = build_changes(project, checked.scan.files, accepted_results, checked.moves, checked.deprecations)
    if path_filter.analyzed_paths is not None:
        changes = [change for change in changes if change.primary_path in path_filter.analyzed_paths]
    applied_results = selection.restrict_to_analyzed_paths(accepted_results)
    return Plan(
        changes=changes,
        skipped_occurrences=list(selection.iter_skipped_occurrences()),
        review_locations=_list_review_locations(applied_results),
        applied_occurrences=applied_results,
        shim_paths_by_key=checked.deprecations.get_shim_paths() if checked.deprecations else {},
    )


def _list_review_locations(results: Iterable[FileResult]) -> list[Location]:
    return sorted(
        {
            Location.from_offset(source, occurrence.start)
            for source, occurrences in results
            for occurrence in occurrences
            if occurrence.needs_review and not occurrence.rule.is_retirement
        }
    )


def _find_retirements_to_withdraw(scan: RepositoryScan, conflicts: ConflictSet) -> set[Rule]:
    """Return the retirements that a check holds. The edits of other rules assume that their dead code is deleted."""
    held_rules = {rule for rule in scan.rules.rules if rule.is_retirement and rule.old in conflicts.held_keys}
    if not held_rules:
        return held_rules
    occurrences = (occurrence for result in scan.list_results() for occurrence in result.occurrences)
    return held_rules & {occurrence.rule for occurrence in occurrences if occurrence.shared_edits}


def _find_predecessor_rules(scan: RepositoryScan, withdrawn_rules: set[Rule]) -> set[Rule]:
    """Return the other rules of a swap or a chain, whose new name remains defined without `withdrawn_rules`."""
    old_names = {get_unqualified_name(rule.old) for rule in withdrawn_rules}
    return {
        rule
        for rule in scan.rules.rules
        if rule.kind is RuleKind.SYMBOLS and rule not in withdrawn_rules
        if rule.new and get_unqualified_name(rule.new) in old_names
    }


def _find_paths_with_rules(scan: RepositoryScan, rules: set[Rule]) -> set[str]:
    if not rules:
        return set()
    results = filter_results(scan.list_results(), lambda _, occurrence: occurrence.rule in rules)
    return {result.source.path for result in results}


def _find_unmatched_rules(rules: RuleSet, results: Sequence[FileResult]) -> list[Rule]:
    matched_rules = {
        occurrence.rule
        for _, occurrences in results
        for occurrence in occurrences
        if occurrence.skip_reason not in (SkipReason.EXCLUDED, SkipReason.MENTION)
    }
    # A pack serves many repositories, so most of its rules match nothing in any one.
    packs = list_packs()
    own_rules = (rule for rule in rules.rules if rule.source_name not in packs)
    return [rule for rule in own_rules if rule.new is not None and rule not in matched_rules]
