"""Divide a migration into commits, and write their messages."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from codemods.base.errors import CodemodsError, format_suggestion
from codemods.changes.occurrences import get_rename_key
from codemods.changes.plan import Change, Plan
from codemods.git.objects import Entries
from codemods.history.partial_migration import PartialMigration
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule

INTERDEPENDENT_COMMITS_NOTE = (
    "These commits only work together: a name is defined in one and used in another. Merge them as one."
)
MAX_SUBJECT_LENGTH = 72

OwnerLookup = Callable[[str], str]


class SplitMode(StrEnum):
    RULE = "rule"
    OWNER = "owner"


class CommitSpec(NamedTuple):
    entries: Entries
    """Every difference from the old HEAD, including those of earlier commits."""
    rules: Sequence[Rule]
    owners: str | None = None


def parse_split_mode(value: str) -> SplitMode:
    """Return the mode that `value` names. Raise CodemodsError for an unknown value."""
    try:
        return SplitMode(value)
    except ValueError:
        raise CodemodsError(f"split={value!r}: unknown mode. {format_suggestion(value, SplitMode)}") from None


def split_by_rule(rules: Sequence[Rule], migration: PartialMigration, final_entries: Entries) -> Iterator[CommitSpec]:
    """Yield a commit for each rule. A rule that is held without a later rule shares the commit of that rule."""
    kind_order = list(RuleKind)
    ordered_rules = sorted(rules, key=lambda rule: kind_order.index(rule.kind))
    last_index_by_old_name: dict[str | None, int] = {rule.old: index for index, rule in enumerate(ordered_rules)}
    start = required_index = 0
    for index, rule in enumerate(ordered_rules[:-1]):
        # A rule whose new name is the old name of a later rule must not be committed before that rule.
        required_index = max(required_index, last_index_by_old_name.get(rule.new, index))
        pending_rules = ordered_rules[start : index + 1]
        if required_index <= index and (entries := migration.add_rules(pending_rules)) is not None:
            yield CommitSpec(entries, pending_rules)
            start = index + 1
    yield CommitSpec(final_entries, ordered_rules[start:])


def split_by_owner(
    rules: Sequence[Rule], get_owners: OwnerLookup, changes: Sequence[Change], plan: Plan, final_entries: Entries
) -> Iterator[CommitSpec]:
    """Yield a commit for each set of owners. The files with no owner are last."""
    paths_by_owners: dict[str, set[str]] = defaultdict(set)
    for change in changes:
        paths_by_owners[get_owners(change.primary_path)] |= {change.path, change.new_path} - {""}
    rule_ids_by_path: dict[str, set[str]] = defaultdict(set)
    for source, occurrences in plan.applied_occurrences:
        rule_ids_by_path[source.path].update(occurrence.rule.id for occurrence in occurrences)
    entries: Entries = {}
    for owners in sorted(paths_by_owners, key=lambda owners: (not owners, owners)):
        paths = paths_by_owners[owners]
        entries = entries | {path: final_entries[path] for path in paths}
        rule_ids = {rule_id for path in paths for rule_id in rule_ids_by_path[path]}
        yield CommitSpec(entries, [rule for rule in rules if rule.id in rule_ids] or rules, owners)


def has_name_with_several_owners(plan: Plan, get_owners: OwnerLookup) -> bool:
    """Return True if a renamed name occurs in files with different owners."""
    owners_by_name = defaultdict(set)
    for source, occurrences in plan.applied_occurrences:
        owners = get_owners(source.path)
        for occurrence in occurrences:
            owners_by_name[get_rename_key(occurrence)].add(owners)
    return any(len(owner_sets) > 1 for owner_sets in owners_by_name.values())


def format_message(spec: CommitSpec, *, is_interdependent: bool) -> str:
    """Return the commit message, which lists the rules."""
    lines = [_format_subject(spec), "", "Made by codemods, with these rules:"]
    for rule in spec.rules:
        description = f"{rule.label} -> {rule.new}"
        lines.append(f"{description}: {rule.why}" if rule.why else description)
    if is_interdependent:
        lines += ["", INTERDEPENDENT_COMMITS_NOTE]
    return "\n".join(line.replace("\r", "\\r").replace("\n", "\\n").replace("\0", "\\0") for line in lines)


def _format_subject(spec: CommitSpec) -> str:
    subject = _describe_rule(spec.rules[0])
    if len(spec.rules) > 1:
        subject = f"Apply {len(spec.rules):,} rename rules"
    elif len(subject) > MAX_SUBJECT_LENGTH:
        subject = "Apply 1 rename rule"
    if spec.owners is not None:
        subject += f" for {spec.owners or 'files with no owner'}"
    return subject


def _describe_rule(rule: Rule) -> str:
    if rule.kind is RuleKind.SCRIPTS:
        return f"Run {rule.old}"
    if rule.is_retirement:
        return f"Retire {rule.old} as {rule.new}"
    if rule.kind is RuleKind.FLAGS and rule.new:
        return f"Replace {rule.old} with the inverse of {rule.new.removeprefix('!')}"
    if rule.spec.has_single_language:
        old, new = (" ".join(template.split()) for template in (rule.old, rule.new or ""))
        return f"Replace {old} with {new}" if new else f"Delete {old}"
    return f"Rename {rule.old} to {rule.new}"
