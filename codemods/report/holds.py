"""The text of holds: each one's reason, locations and remediations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from codemods.base.escaping import escape_control_characters
from codemods.changes.plan import Hold
from codemods.report.conflicts.formatting import format_reason, get_cause_name, iter_fix_lines
from codemods.report.lists import format_truncated_list
from codemods.report.locations import format_locations
from codemods.report.style import UNSTYLED_THEME, Theme, format_count

MAX_HOLDS_PER_NAME = 5
MAX_LOCATIONS_PER_HOLD = 20
MAX_DEPENDENT_NAMES = 10


def format_holds(holds: Iterable[Hold], theme: Theme = UNSTYLED_THEME, *, is_complete: bool = False) -> Iterator[str]:
    """Yield the reason, the locations and the suggested fixes of each of `holds`, which are sorted by name.

    A name that is held only because another one is, is listed under that one. Long lists are truncated unless
    `is_complete` is set.
    """
    holds_by_name = {name: list(group) for name, group in groupby(holds, key=lambda hold: hold.name)}
    dependents_by_cause = _find_dependent_names(holds_by_name)
    dependent_names = set().union(*dependents_by_cause.values())
    for name, name_holds in holds_by_name.items():
        if name not in dependent_names:
            yield from _format_name(name_holds, theme, is_complete)
            if dependents := dependents_by_cause.get(name):
                names = format_truncated_list(dependents, len(dependents) if is_complete else MAX_DEPENDENT_NAMES)
                yield f"  Also held, until {escape_control_characters(name)} is renamed: {names}."
            yield ""


def _find_dependent_names(holds_by_name: Mapping[str, Sequence[Hold]]) -> dict[str, list[str]]:
    """Return, for each name with a conflict of its own, the names whose holds only follow from it, even indirectly."""
    root_names = []
    direct_dependents: dict[str, list[str]] = {}
    for name, holds in holds_by_name.items():
        causes = {get_cause_name(hold.conflict) for hold in holds}
        if causes <= holds_by_name.keys():
            for cause in causes:
                direct_dependents.setdefault(cause, []).append(name)
        else:
            root_names.append(name)
    dependents_by_root = {}
    for root_name in root_names:
        dependents: set[str] = set()
        pending_names = [root_name]
        while pending_names:
            new_dependents = set(direct_dependents.get(pending_names.pop(), ())) - dependents
            dependents |= new_dependents
            pending_names += new_dependents
        dependents_by_root[root_name] = sorted(dependents)
    return dependents_by_root


def _format_name(holds: Sequence[Hold], theme: Theme, is_complete: bool) -> Iterator[str]:
    """Yield the `holds` of one name, separated by empty lines."""
    shown_holds = holds if is_complete else holds[:MAX_HOLDS_PER_NAME]
    for index, hold in enumerate(shown_holds):
        if index > 0:
            yield ""
        yield from _format_hold(hold, theme, None if is_complete else MAX_LOCATIONS_PER_HOLD)
    if len(holds) > len(shown_holds):
        omitted_reasons = format_count(len(holds) - MAX_HOLDS_PER_NAME, "more reason")
        yield ""
        yield f"{escape_control_characters(holds[0].name)} has {omitted_reasons}: see `codemods scan`."


def _format_hold(hold: Hold, theme: Theme, location_limit: int | None) -> Iterator[str]:
    name = theme.heading(escape_control_characters(hold.name))
    yield f"{theme.warning('Held')} {name}: {escape_control_characters(format_reason(hold.conflict))}."
    yield from format_locations(hold.locations, location_limit)
    for line in iter_fix_lines(hold.conflict):
        text = escape_control_characters(line.text)
        yield f"    {theme.secondary(text)}" if line.is_toml else f"  {text}"
