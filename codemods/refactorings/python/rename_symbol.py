"""The Python part of [symbols] and [paths]: dotted names, resolved by scope."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.encoding import encode
from codemods.base.paths import get_module_stem, get_path_stems
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.registry import exclude_resolved_bindings, load_python_database
from codemods.refactorings.python.registry import load_rewriter
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.refactorings.python.file_rewriter import PythonRewriter

_MIN_SELECTIVE_NAME_LENGTH = 6
"""A shorter name is a prefix of too many identifiers, so its pattern requires a word boundary."""


class PythonRenameSymbol(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._unqualified_names = list(dict.fromkeys(map(_get_searched_name, rules)))
        self._unqualified_name_set = frozenset(self._unqualified_names)

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` may name a Python symbol, module or package."""
        if rule.kind == RuleKind.SYMBOLS:
            return rule.may_name_python_symbol and not rule.names_parameter
        stem, _, suffix = rule.old.rpartition("/")[2].partition(".")
        return stem.isidentifier() and suffix in ("", "py", "pyi")

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each unqualified old name, then one for the relative imports of a moved file."""
        relative_import = SearchPattern(rb"from *\.", first_match_only=True)
        return [*map(_create_name_pattern, self._unqualified_names), relative_import]

    def prepare(self) -> None:
        """Resolve the rules against the project."""
        self._rewriter.prepare()

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the references to renamed symbols in the code, the embedded code and the text of `source`."""
        if source.is_path:
            return ()
        names = self._unqualified_names
        name_ends = [(end, names[pattern_index]) for pattern_index, end in matches if pattern_index < len(names)]
        if not name_ends and self._unqualified_name_set.isdisjoint(get_path_stems(source.path)):
            return ()
        # The match of a short name may include the underscores of a mangled member.
        candidates = [(source.content.rfind(encode(name), 0, end), name) for end, name in name_ends]
        return exclude_resolved_bindings(source, self._rewriter.find_occurrences(source, candidates), self.database)

    @cached_property
    def _rewriter(self) -> "PythonRewriter":
        return load_rewriter()(self.rules, load_python_database(self.rules, self.database))


def _get_searched_name(rule: Rule) -> str:
    return get_unqualified_name(rule.old) if rule.kind == RuleKind.SYMBOLS else get_module_stem(rule.old)


def _create_name_pattern(name: str) -> SearchPattern:
    pattern = create_literal_pattern(name).pattern
    return SearchPattern(pattern + rb"(?:\b|__)" if len(pattern) < _MIN_SELECTIVE_NAME_LENGTH else pattern)
