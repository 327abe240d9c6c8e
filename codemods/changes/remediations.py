"""Changes to the rule file that resolve a conflict."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.rules.options import OPTIONS, OptionType, OptionValue


class AddRule(NamedTuple):
    kind: RuleKind
    old: str
    new: str


class SetOption(NamedTuple):
    """Set an option of the rule `old = new`, which is added if it is absent."""

    kind: RuleKind
    old: str
    new: str
    option: str
    value: bool | str
    other_options: tuple[tuple[str, OptionValue], ...] = ()
    """Options that the rule already has, and that the suggested text must retain."""

    @classmethod
    def from_rule(cls, rule: Rule, option: str, value: bool | str) -> "SetOption":
        """Return the remediation that sets `option` on `rule`, and retains its other options."""
        other_options = tuple((name, other_value) for name, other_value in _iter_rule_options(rule) if name != option)
        return cls(rule.kind, rule.old, rule.new or "", option, value, other_options)

    @classmethod
    def enable_merge(cls, rule: Rule) -> "SetOption":
        """Return the remediation that sets `merge = true` on `rule`."""
        return cls.from_rule(rule, "merge", True)

    @classmethod
    def merge_name(cls, rule: Rule, old: str, new: str) -> "SetOption":
        """Return the remediation that merges the identifier `old` into `new`, wherever `rule` applies."""
        options = cls.enable_merge(rule).other_options
        name_options = tuple((name, value) for name, value in options if RuleKind.NAMES in OPTIONS[name].kinds)
        return cls(RuleKind.NAMES, old, new, "merge", True, name_options)


class KeepText(NamedTuple):
    text: str


class ExcludePath(NamedTuple):
    path: str


class ForceIncludePath(NamedTuple):
    path: str


Remediation = AddRule | SetOption | KeepText | ExcludePath | ForceIncludePath


def _iter_rule_options(rule: Rule) -> Iterator[tuple[str, OptionValue]]:
    """Yield the name and value of each option in the inline table of `rule`, except `to`."""
    yield from rule.own_settings
    for option in OPTIONS.values():
        if option.name == "to" or option.is_setting:
            continue
        value = getattr(rule, option.field)
        if value != Rule._field_defaults[option.field]:
            yield option.name, tuple(sorted(value)) if option.type is OptionType.CHOICE_LIST else value
