"""[paths]: move a file or directory, and update the references to it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.paths import get_path_stems
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.files.registry import load_move_map, load_packaging_rewriter, load_reference_rewriter
from codemods.refactorings.python.rename_symbol import PythonRenameSymbol
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.refactorings.files.move_map import FileMoveMap
    from codemods.refactorings.files.reference_rewriter import PathReferenceRewriter
    from codemods.refactorings.python.packaging.rewriter import PackagingRewriter

# The relative paths in a moved file are updated too, whichever names they contain.
_ANY_PATH_PATTERN = SearchPattern(rb"[./]\w|#|__(?:file|package|name)__|packages|pythonpath", first_match_only=True)
_PYTHONPATH_PATTERN = SearchPattern(rb"PYTHONPATH", first_match_only=True)
# These can locate a package without naming it.
_PACKAGE_LOCATORS = ("pyproject.toml", "setup.cfg", "setup.py", "pytest.ini", "tox.ini", "conftest.py")


class MoveFile(Refactoring):
    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` can move a file. A [symbols] rule does if it names a Python module."""
        return rule.kind is RuleKind.PATHS or PythonRenameSymbol.supports_rule(rule)

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for the stem of each old path, then one for PYTHONPATH and one for any path."""
        return [*map(create_literal_pattern, self._stems), _PYTHONPATH_PATTERN, _ANY_PATH_PATTERN]

    def get_new_name_patterns(self) -> list[SearchPattern]:
        """Return a pattern for each `#include <...>` that a file could shadow at its new path."""
        new_paths = (rule.new for rule in self.rules if rule.kind is RuleKind.PATHS and rule.new)
        return [create_literal_pattern(f"{path.rpartition('/')[2]}>") for path in new_paths]

    def may_affect(self, path: str, matches: list[SearchMatch]) -> bool:
        """Return whether the file mentions PYTHONPATH or the stem of an old path, or its own path has that stem."""
        if path.endswith(_PACKAGE_LOCATORS):
            return True
        return min(matches)[0] <= len(self._stems) or not self._stems.keys().isdisjoint(get_path_stems(path))

    def is_applicable(self) -> bool:
        """Return whether a rule moves a file."""
        return not self._moves.is_empty

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the move of `source` if it is a path, and otherwise the path references in it that change."""
        if self._moves.is_empty:
            return ()
        if source.is_path:
            return self._moves.find_path_occurrences(source)
        match_ends = [end for pattern_index, end in matches if pattern_index < len(self._stems)]
        occurrences = self._rewriter.rewrite_path_references(source, match_ends)
        return self._packaging_rewriter.refine_occurrences(source, match_ends, occurrences)

    @cached_property
    def _packaging_rewriter(self) -> "PackagingRewriter":
        return load_packaging_rewriter()(self._moves, self.database)

    @cached_property
    def _stems(self) -> dict[str, None]:
        return dict.fromkeys(map(_get_old_stem, self.rules))

    @cached_property
    def _moves(self) -> "FileMoveMap":
        return load_move_map()(self.rules, self.database)

    @cached_property
    def _rewriter(self) -> "PathReferenceRewriter":
        return load_reference_rewriter()(self._moves)


def _get_old_stem(rule: Rule) -> str:
    """Return the last component of the path or module that `rule` moves, without its suffix."""
    separator = "/" if rule.kind is RuleKind.PATHS else "."
    basename = rule.old.rpartition(separator)[2]
    return basename.rpartition(".")[0] or basename
