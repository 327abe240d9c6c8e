"""The part of [symbols] that concerns code which neither the Python nor the C++ analysis resolves."""

import re
from collections.abc import Iterable, Iterator, Sequence

from codemods.base.enums import Language
from codemods.changes.interfaces import Refactoring
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.bindings.operators import OPERATORS_PREFIX, find_operator_occurrences
from codemods.refactorings.bindings.registry import load_foreign_cpp_references, load_foreign_python_references
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.binding_patterns import MACRO_NAMED_MODULE_PATTERN
from codemods.syntax.foreign_languages import ForeignKind, list_foreign_kinds
from codemods.syntax.source_file import SourceFile

_UNANALYZED_BINDINGS = re.compile(rb"boost(?:::|/)python|torch/extension\.h|" + MACRO_NAMED_MODULE_PATTERN)
_EMBEDDED_PYTHON = re.compile(rb"\b(?:exec|eval|PyRun_\w+)\s*[(<]")


class RenameForeignReference(Refactoring):
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        super().__init__(rules, database)
        self._rules_by_name: dict[str, list[Rule]] = {}
        for rule in rules:
            self._rules_by_name.setdefault(get_unqualified_name(rule.old), []).append(rule)
        self._old_names = list(self._rules_by_name)

    @staticmethod
    def supports_rule(rule: Rule) -> bool:
        """Return whether `rule` renames a definition. Otherwise the old name remains valid."""
        return rule.new is not None and rule.move and not rule.merge

    def get_search_patterns(self) -> list[SearchPattern]:
        """Return one pattern for each unqualified old name, then one for a SWIG interface that wraps a header."""
        return [create_literal_pattern(text, first_match_only=True) for text in (*self._old_names, "%include")]

    def analyze_file(self, source: SourceFile, matches: list[SearchMatch]) -> Iterable[Occurrence]:
        """Return the occurrences in Cython, SWIG and the like, in operator registrations, and through ctypes."""
        if source.is_path:
            return
        kinds = list_foreign_kinds(source)
        if ForeignKind.WRAPPER_INTERFACE in kinds:
            for rule in self.rules:
                if rule.may_name_cpp_symbol:
                    yield from load_foreign_cpp_references(self.database).find_wrapping_directives(source, rule)
        for index in sorted({index for index, _ in matches if index < len(self._old_names)}):
            for rule in self._rules_by_name[self._old_names[index]]:
                if rule.may_name_cpp_symbol:
                    yield from self._find_cpp_symbol(source, rule, is_foreign=bool(kinds))
                if rule.may_name_python_symbol:
                    yield from self._find_python_symbol(source, rule, is_foreign=bool(kinds))

    def _find_cpp_symbol(self, source: SourceFile, rule: Rule, *, is_foreign: bool) -> Iterator[Occurrence]:
        if is_foreign:
            yield from load_foreign_cpp_references(self.database).find_in_foreign_file(source, rule)
        elif source.language is Language.PYTHON and self.project.list_paths_by_language(Language.CPP):
            yield from load_foreign_cpp_references(self.database).find_in_python_file(source, rule)

    def _find_python_symbol(self, source: SourceFile, rule: Rule, *, is_foreign: bool) -> Iterator[Occurrence]:
        if rule.old.startswith(OPERATORS_PREFIX):
            yield from find_operator_occurrences(source, rule)
        elif is_foreign:
            yield from load_foreign_python_references(self.database).find_in_foreign_file(source, rule)
        elif source.path.endswith(".pyi"):
            yield from load_foreign_python_references(self.database).find_in_detached_stub(source, rule)
        elif source.language is Language.CPP:
            if _UNANALYZED_BINDINGS.search(source.content):
                yield from load_foreign_python_references(self.database).find_in_unanalyzed_bindings(source, rule)
            if b"import " in source.content and _EMBEDDED_PYTHON.search(source.content):
                yield from load_foreign_python_references(self.database).find_in_embedded_code(source, rule)
