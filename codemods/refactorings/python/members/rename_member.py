"""The part of [symbols] that renames or bans a member of a Python class."""

import re
from collections.abc import Iterable
from functools import cached_property

from codemods.base.encoding import encode
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.registry import exclude_resolved_bindings, load_python_database
from codemods.refactorings.python.members.registry import load_member_analysis
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.syntax.source_file import SourceFile


class RenameMember(Refactoring):
    _may_have_occurrences = True

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` has a dotted name. It may name a member, or the class or module of one."""
        return all(map(str.isidentifier, rule.old.split(".")))

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each unqualified old name, and for the attrs keyword of a private one."""
        keywords = [encode(name.lstrip("_")) for name in self._old_names if name.startswith("_")]
        return [
            *(create_literal_pattern(name, first_match_only=True) for name in self._old_names),
            *(SearchPattern(rb"""\W%s(\s*=|["'])""" % re.escape(name), first_match_only=True) for name in keywords),
        ]

    def prepare(self) -> None:
        """Classify the occurrences in the whole repository."""
        self._may_have_occurrences = bool(self._occurrences_by_path)

    def is_applicable(self) -> bool:
        """Return False if `prepare` has found no occurrence."""
        return self._may_have_occurrences

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the occurrences in `source` that refer, or may refer, to a renamed member."""
        if source.is_path:
            return ()
        return exclude_resolved_bindings(source, self._occurrences_by_path.get(source.path, ()), self.database)

    @cached_property
    def _old_names(self) -> list[str]:
        return list(dict.fromkeys(get_unqualified_name(rule.old) for rule in self.rules if rule.old.count(".") > 1))

    @cached_property
    def _occurrences_by_path(self) -> dict[str, list[Occurrence]]:
        if not self._old_names:
            return {}
        return load_member_analysis()(self.rules, load_python_database(self.rules, self.database)).find_occurrences()
