"""Run a sequence of checks, with the same result in one process or in two."""

from collections.abc import Sequence
from contextvars import Context

from codemods.base.parallel import parallel_filter_map
from codemods.changes.conflict_set import ConflictSet
from codemods.checks.context import Check, CheckContext

# Checking this many files takes about twice as long as a fork and the page faults after it.
MIN_PARALLEL_RESULTS = 100


def run_checks(checks: Sequence[Check], context: CheckContext, conflicts: ConflictSet) -> ConflictSet:
    """Return `conflicts`, to which each of `checks` has added in turn."""
    if context.active_results:
        for check in checks:
            check(context, conflicts)
    return conflicts


def run_check_groups(first_group: Sequence[Check], second_group: Sequence[Check], context: CheckContext) -> ConflictSet:
    """Return the conflicts of the occurrences themselves, of `first_group` and then of `second_group`.

    In a large plan, `second_group` runs speculatively beside `first_group`, and again if that adds a hold.
    """

    def run_group(checks: Sequence[Check]) -> ConflictSet:
        conflicts = ConflictSet()
        conflicts.add_occurrence_conflicts(context.active_results)
        return run_checks(checks, context, conflicts)

    if len(context.active_results) < MIN_PARALLEL_RESULTS:
        return run_group([*first_group, *second_group])
    # This process normally takes the first item, so a repetition of `second_group` reuses its analyses.
    # With default context variables, a check's search forks its own workers, and only this call reports progress.
    second_conflicts, first_conflicts = parallel_filter_map(
        lambda checks: Context().run(run_group, checks), [second_group, first_group], min_parallel_items=2
    )
    if first_conflicts.list_holds() == run_group(()).list_holds():
        return second_conflicts
    return run_checks(second_group, context, first_conflicts)
