"""The part of [symbols] that keeps the bindings of an extension module consistent with Python and C++."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.registry import load_binding_rewriter
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.binding_patterns import BINDING_FILE_PATTERN
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.refactorings.bindings.rewriter import BindingRewriter


class RenameBinding(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._old_names = list(dict.fromkeys(get_unqualified_name(rule.old) for rule in rules))

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` has a new name. A ban changes no declaration."""
        return rule.new is not None

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each unqualified old name."""
        return [create_literal_pattern(name, first_match_only=True) for name in self._old_names]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the bindings of renamed symbols in a C++ file, or the renamed modules' targets in a CMake file."""
        if source.is_path or source.language not in (Language.CPP, Language.CMAKE):
            return ()
        names = sorted({self._old_names[pattern_index] for pattern_index, _ in matches})
        if source.language is Language.CMAKE:
            return self._rewriter.find_cmake_occurrences(source, names)
        names = [name for name in names if re.search(rb"%s\s*[\"(),]" % re.escape(encode(name)), source.content)]
        if not (names and re.search(BINDING_FILE_PATTERN, source.content)):
            return ()
        return self._rewriter.find_cpp_occurrences(source, names)

    @cached_property
    def _rewriter(self) -> "BindingRewriter":
        return load_binding_rewriter()(self.rules, self.database)
