"""One flag rule with its usages, and the strategy that inverts the macro of that name."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.rules.model import Rule
from codemods.semantic.build_flags.branches import DefinitionGroup, group_definitions, is_conditional_definition
from codemods.semantic.build_flags.usages import FlagUsage, FlagUsageKind, filter_usages, is_true_literal


class MacroStrategy(Enum):
    NEGATE_VALUES = auto()
    """The macro is always defined, as 0 or 1. Each value is negated."""
    OVERRIDE_BUILD = auto()
    """The build defines the macro. Its definitions move, and `#define` and `#undef` are swapped."""
    MOVE_DIRECTIVES = auto()
    """One source file defines the macro conditionally. Its directives move to the complementary branches."""
    SWAP_DIRECTIVES = auto()
    """Only source files define the macro. `#define` and `#undef` are swapped."""


def get_new_name(rule: Rule) -> str:
    """Return the name of the inverse flag of `rule`. Empty if the rule only bans the old name."""
    return (rule.new or "").removeprefix("!")


@dataclass(frozen=True, eq=False)
class FlagInversion:
    rule: Rule
    usages: Sequence[FlagUsage]
    new_usages: Sequence[FlagUsage]
    """The existing usages of the new name."""

    @cached_property
    def new_name(self) -> bytes:
        """The name of the inverse flag."""
        return encode(get_new_name(self.rule))

    @cached_property
    def kinds(self) -> frozenset[FlagUsageKind]:
        """The kinds of `usages`."""
        return frozenset(usage.kind for usage in self.usages)

    @cached_property
    def definitions(self) -> list[FlagUsage]:
        """The usages that define the macro, except those that contain their own condition."""
        return filter_usages(self.usages, FlagUsageKind.DEFINE)

    @cached_property
    def build_definitions(self) -> list[FlagUsage]:
        """The `definitions` in CMake files."""
        return filter_usages(self.usages, FlagUsageKind.DEFINE, language=Language.CMAKE)

    @cached_property
    def directives(self) -> list[FlagUsage]:
        """The usages in `#define` and `#undef`."""
        return filter_usages(self.usages, FlagUsageKind.DEFINE, FlagUsageKind.UNDEFINE, language=Language.CPP)

    @cached_property
    def new_definitions(self) -> list[FlagUsage]:
        """The existing definitions of the new macro."""
        return filter_usages(self.new_usages, FlagUsageKind.DEFINE, FlagUsageKind.DEFINE_CONDITIONALLY)

    @cached_property
    def tests(self) -> list[FlagUsage]:
        """The usages in preprocessor conditions."""
        return filter_usages(self.usages, FlagUsageKind.TEST_PRESENCE, FlagUsageKind.TEST_TRUTH)

    @cached_property
    def strategy(self) -> MacroStrategy:
        """How the definitions of the macro are inverted."""
        if self._is_always_defined():
            return MacroStrategy.NEGATE_VALUES
        is_defined_by_build = self.build_definitions or FlagUsageKind.DEFINE_CONDITIONALLY in self.kinds
        if is_defined_by_build or self.new_definitions or self.rule.merge:
            return MacroStrategy.OVERRIDE_BUILD
        is_defined_in_one_file = len({usage.source for usage in self.definitions}) == 1
        is_never_undefined = FlagUsageKind.UNDEFINE not in self.kinds
        if is_defined_in_one_file and is_never_undefined and any(map(is_conditional_definition, self.definitions)):
            return MacroStrategy.MOVE_DIRECTIVES
        return MacroStrategy.SWAP_DIRECTIVES

    @cached_property
    def moved_groups(self) -> list[DefinitionGroup]:
        """The definitions that must move to the complementary branches."""
        definitions_by_strategy = {
            MacroStrategy.OVERRIDE_BUILD: self.build_definitions,
            MacroStrategy.MOVE_DIRECTIVES: self.definitions,
        }
        definitions = definitions_by_strategy.get(self.strategy, [])
        return group_definitions(usage for usage in definitions if not usage.opaque_reason)

    def _is_always_defined(self) -> bool:
        """Return whether the value of the macro, and not its presence, represents the flag."""
        if any(usage.macro_value and not is_true_literal(usage.macro_value) for usage in self.definitions):
            return True
        depends_on_presence = FlagUsageKind.TEST_PRESENCE in self.kinds or FlagUsageKind.UNDEFINE in self.kinds
        if depends_on_presence or not self.definitions or FlagUsageKind.TEST_TRUTH not in self.kinds:
            return False
        if FlagUsageKind.GUARD_DEFAULT in self.kinds:
            return True
        return not self.build_definitions and all(
            usage.macro_value and not is_conditional_definition(usage) for usage in self.definitions
        )
