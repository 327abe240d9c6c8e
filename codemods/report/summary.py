"""The summary of a plan: its holds, skipped occurrences, totals and next steps."""

from collections.abc import Iterator, Sequence
from itertools import islice

from codemods.base.escaping import escape_control_characters
from codemods.changes.plan import FileOperation, Plan, RetirementLeftovers
from codemods.report.lists import format_truncated_list
from codemods.report.locations import format_locations, format_mention_summary
from codemods.report.registry import load_hold_formatter
from codemods.report.skips import format_skipped_occurrences
from codemods.report.style import UNSTYLED_THEME, Theme, format_count

MAX_UNMATCHED_RULES = 10


def render_summary(
    plan: Plan, *, is_applied: bool, theme: Theme = UNSTYLED_THEME, next_steps: Sequence[str] = ()
) -> str:
    """Return the summary of `plan`. A non-empty `next_steps` replaces the default final lines."""
    hold_lines = load_hold_formatter()(plan.holds, theme) if plan.holds else ()
    lines = [
        *hold_lines,
        *format_unmatched_rules(plan),
        *_format_review_locations(plan, theme),
        *_format_leftovers(plan.leftovers, theme),
        *format_mention_summary(plan.skipped_occurrences, theme),
        *format_skipped_occurrences([skipped for skipped in plan.skipped_occurrences if not skipped.location]),
        theme.heading(_format_totals(plan, is_applied)),
        *(next_steps or _format_next_steps(plan, is_applied)),
    ]
    return "\n".join(lines)


def format_unmatched_rules(plan: Plan) -> Iterator[str]:
    """Yield one line for each rule of `plan` that matches nothing, with similar names that do occur."""
    for rule, similar_names in islice(plan.unmatched_rules.items(), MAX_UNMATCHED_RULES):
        line = f"{escape_control_characters(rule.label)} matches nothing."
        yield f"{line} Did you mean {format_truncated_list(similar_names)}?" if similar_names else line
    if len(plan.unmatched_rules) > MAX_UNMATCHED_RULES:
        yield f"{len(plan.unmatched_rules) - MAX_UNMATCHED_RULES:,} more rules match nothing."


def _format_review_locations(plan: Plan, theme: Theme) -> Iterator[str]:
    if plan.review_locations:
        yield f"{theme.warning('Review')} these lines: the flag was inverted, but the surrounding text was not."
    yield from format_locations(plan.review_locations)


def _format_leftovers(leftovers: RetirementLeftovers, theme: Theme) -> Iterator[str]:
    heading = theme.warning("Review")
    if leftovers.other_value_locations:
        yield f"{heading} these lines: they could request the other value of a retired flag, which no longer exists."
        yield from format_locations(leftovers.other_value_locations)
    if leftovers.undefined_macros:
        yield f"{heading} these macros: they are still tested, but are now never defined. To retire them too:"
        yield "  [flags]"
        yield from (f"  {macro} = false" for macro in leftovers.undefined_macros)
    if leftovers.unreferenced_paths:
        yield f"{heading} these files: nothing references them any more. They are not deleted."
        yield from (f"  {escape_control_characters(path)}" for path in leftovers.unreferenced_paths)


def _format_totals(plan: Plan, is_applied: bool) -> str:
    held_count = len({hold.name for hold in plan.holds})
    unapplied_counts = f"{held_count:,} held, {len(plan.skipped_occurrences):,} skipped"
    if not plan.changes:
        return f"Nothing to change; {unapplied_counts}."
    edit_count = sum(len(result.occurrences) for result in plan.applied_occurrences if not result.source.is_path)
    file_count = sum(1 for change in plan.changes if change.edits)
    move_count = sum(1 for change in plan.changes if change.operation is FileOperation.MOVE)
    verb = "Applied" if is_applied else "Would apply"
    edits = f"{format_count(edit_count, 'edit')} in {format_count(file_count, 'file')}"
    return f"{verb} {edits}, {format_count(move_count, 'move')}; {unapplied_counts}."


def _format_next_steps(plan: Plan, is_applied: bool) -> Iterator[str]:
    if plan.holds:
        yield "Next: resolve each held name as shown above, then run the command again."
    if plan.changes and is_applied:
        yield "Next: build and test. `codemods undo` reverts this; `codemods check` reports old names."
    elif plan.changes and not plan.holds:
        yield "Next: `codemods apply`, with the same options, writes this."
