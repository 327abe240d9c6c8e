"""[flags]: a build flag replaced by its inverse."""

from collections.abc import Mapping, Sequence

from codemods.changes.occurrences import Occurrence
from codemods.refactorings.flags.flag_refactoring import FlagRefactoring
from codemods.refactorings.flags.registry import load_flag_inverter
from codemods.rules.model import Rule


class InvertFlag(FlagRefactoring):
    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` inverts or bans a flag."""
        return not rule.is_retirement

    def analyze_repository(self) -> Mapping[str, Sequence[Occurrence]]:
        """Return the occurrences of all files, by path."""
        return load_flag_inverter()(self.rules, self.database)
