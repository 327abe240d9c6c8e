"""[flags]: a build flag replaced by a constant."""

from collections.abc import Mapping, Sequence

from codemods.changes.occurrences import Occurrence
from codemods.refactorings.flags.flag_refactoring import FlagRefactoring
from codemods.refactorings.flags.registry import load_flag_retirer
from codemods.rules.model import Rule


class RetireFlag(FlagRefactoring):
    searches_all_candidates = True

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` retires a flag."""
        return rule.is_retirement

    def analyze_repository(self) -> Mapping[str, Sequence[Occurrence]]:
        """Return the occurrences of all files, by path."""
        paths = self.project.tree.paths if self.candidate_paths is None else self.candidate_paths
        return load_flag_retirer()(self.rules, self.project, paths)
