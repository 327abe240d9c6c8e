"""The conflicts of a `[symbols]` rule that `merge = true` resolves, in any language."""

from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.remediations import SetOption
from codemods.rules.model import Rule


def create_collision_conflict(rule: Rule) -> Conflict:
    """Return the conflict of a `rule` whose new name is already declared."""
    return create_conflict(GeneralConflict.NAME_COLLISION, SetOption.enable_merge(rule), new_name=rule.new or "")


def create_unmoved_definition_conflict(rule: Rule) -> Conflict:
    """Return the conflict of a `rule` whose symbol is defined only under its old qualified name."""
    merge = SetOption.enable_merge(rule)
    return create_conflict(GeneralConflict.DEFINITION_NOT_MOVED, merge, old_name=rule.old, new_name=rule.new or "")
