"""Text in a test or a doctest that is compared with a message into which the program formats a `__name__`."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from codemods.base.enums import Language
from codemods.base.paths import is_test_path
from codemods.refactorings.python.name_evidence import NameEvidence
from codemods.refactorings.python.name_observation import NameObservation
from codemods.refactorings.python.renames import Rename
from codemods.refactorings.unresolved import Classification
from codemods.search.scanner import SearchPattern
from codemods.semantic.python.model import PythonModel
from codemods.syntax.python.nodes import get_unqualified_name
from codemods.syntax.python.sites import Site, SiteRole, find_sites

_REPR_PREFIX = re.compile(rb"<(?:\w+\\?\.)*\Z")
_FOLLOWING_WORDS = re.compile(rb"[:,]? [a-z]+(?: [a-z]+)?")
_PRECEDING_WORDS = re.compile(rb"(?:[A-Za-z]+ )?[A-Za-z]+:? \Z")
_REPR_DELIMITER = re.compile(rb"\\?([\[{<:#@=|])")
_FIRST_ARGUMENT = re.compile(rb"\([\w*]")
_MAX_CONTEXT_LENGTH = 60


class ExpectedTextClassifier:
    def __init__(self, model: PythonModel, evidence: NameEvidence) -> None:
        self._model, self._evidence = model, evidence
        self._results_by_pattern: dict[bytes, bool] = {}

    def classify_string(self, site: Site, rename: Rename) -> Classification | None:
        """Return the result for a part of a longer string, or None if it is not the formatted name of the symbol."""
        if site.is_docstring:
            result = self._classify_expected_text(site, rename) if _is_doctest_output(site) else None
            return result if result is Classification.TARGET else None
        return self._classify_expected_text(site, rename) if is_test_path(site.module.source.path) else None

    def _classify_expected_text(self, site: Site, rename: Rename) -> Classification | None:
        symbols = self._evidence.find_symbols(rename)
        if not self._is_formatted_name(site, rename):
            return None
        nearby_symbols = {
            value.symbol
            for other_site in self._iter_nearby_code_sites(site)
            if isinstance(other_site.node, ast.expr)
            for value in self._model.evaluate_node(other_site.scope, other_site.node) or ()
        }
        if nearby_symbols and nearby_symbols.isdisjoint(symbols):
            return None
        is_certain = nearby_symbols == symbols or self._evidence.is_only_definition(site.name)
        return Classification.TARGET if is_certain else Classification.UNRESOLVED

    def _is_formatted_name(self, site: Site, rename: Rename) -> bool:
        """Return whether the name at `site` is in a generated text, and not a copy of a literal one."""
        content = site.module.source.content
        if not self._evidence.is_class(rename):
            # The interpreter names a function in this form, in the message of a `TypeError`.
            is_call_error = re.compile(rb"\\?\(\\?\) (?:got|missing|takes)").match(content, site.end) is not None
            return is_call_error or self._fills_placeholder(site)
        form = _find_repr_form(site)
        if form is None:
            return self._fills_placeholder(site) or self._precedes_repr_delimiter(site, rename)
        is_compared = site.is_docstring or _is_in_test_of_text(site)
        return is_compared and form not in self._iter_literal_forms(rename, site)

    def _precedes_repr_delimiter(self, site: Site, rename: Rename) -> bool:
        """Return whether the class formats its own name, and a format string has the delimiter that follows `site`."""
        delimiter = _REPR_DELIMITER.match(site.module.source.content, site.end)
        if delimiter is None or not (site.is_docstring or _is_in_test_of_text(site)):
            return False
        observation = self._model.database.get_model(NameObservation)
        if not any(map(observation.find_read_kind, self._evidence.find_symbols(rename))):
            return False
        escaped_delimiter = re.escape(delimiter[1])
        positional_pattern = rb"""["'](\{\w*\}|%s)""" + escaped_delimiter + rb"[^\n]*\n?[^\n]*name__"
        return self._has_format_string(rb"name__\}" + escaped_delimiter) or self._has_format_string(positional_pattern)

    def _iter_literal_forms(self, rename: Rename, expected_site: Site) -> Iterator[bytes | None]:
        """Yield the forms of the old name in the defining file's strings that can produce `expected_site`."""
        for symbol in self._evidence.find_symbols(rename):
            module = self._model.names.get_module(symbol.path)
            if module is None:
                continue
            for site in find_sites(module, rename.old[-1]):
                is_in_literal = site.role is SiteRole.STRING and not (site.is_whole_string or site.is_docstring)
                if is_in_literal and not _has_other_arguments(site, expected_site):
                    yield _find_repr_form(site)

    def _fills_placeholder(self, site: Site) -> bool:
        """Return whether a format string of the project has a `__name__` next to the words around `site`."""
        if not _is_in_test_of_text(site):
            return False
        patterns = []
        if following := _FOLLOWING_WORDS.match(site.module.source.content, site.end):
            patterns.append(rb"(name__\}|\{\w*\}|%s)" + re.escape(following[0]) + rb"[^\n]*\n?[^\n]*\.__(qual)?name__")
            patterns.append(rb"name__\}" + re.escape(following[0]))
        if preceding := _PRECEDING_WORDS.search(_get_preceding_text(site)):
            patterns.append(re.escape(preceding[0]) + rb"(\{[\w.()]*\.__(qual)?name__\}|(\{\w*\}|%s)[^\n]*name__)")
        return any(map(self._has_format_string, patterns))

    def _has_format_string(self, pattern: bytes) -> bool:
        if pattern not in self._results_by_pattern:
            patterns = [SearchPattern(pattern, first_match_only=True)]
            results = self._model.project.find_matching_paths(patterns, self._formatting_paths)
            self._results_by_pattern[pattern] = bool(results)
        return self._results_by_pattern[pattern]

    @cached_property
    def _formatting_paths(self) -> list[str]:
        """The Python files, other than tests, that may format a `__name__` or a `__qualname__`."""
        project = self._model.project
        paths = [path for path in project.list_paths_by_language(Language.PYTHON) if not is_test_path(path)]
        return project.find_matching_paths([SearchPattern(b"name__", first_match_only=True)], paths)

    @staticmethod
    def _iter_nearby_code_sites(site: Site) -> Iterator[Site]:
        """Yield the sites of the same name in the code of the function that contains `site`."""
        return (
            other_site
            for other_site in find_sites(site.module, site.name)
            if other_site.is_code and other_site.scope is site.scope
        )


def _get_preceding_text(site: Site) -> bytes:
    return site.module.source.content[max(0, site.start - _MAX_CONTEXT_LENGTH) : site.start]


def _has_other_arguments(literal_site: Site, expected_site: Site) -> bool:
    """Return whether both names are followed by literal arguments that differ, as in `Name(*parts)` and `Name(x=1)`."""
    literal, expected = (
        _FIRST_ARGUMENT.match(site.module.source.content, site.end) for site in (literal_site, expected_site)
    )
    return literal is not None and expected is not None and literal[0] != expected[0]


def _find_repr_form(site: Site) -> bytes | None:
    """Return the punctuation of `<Name`, `Name(` or `'Name'`, if the name at `site` is written in such a form."""
    content, before = site.module.source.content, _get_preceding_text(site)
    if _REPR_PREFIX.search(before):
        return b"<"
    if before.endswith((b".", b"class ", b"def ")):
        return None
    if content.startswith((b"(", b"\\("), site.end):
        return b"("
    return b"'" if before.endswith(b"'") and content.startswith(b"'", site.end) else None


def _is_doctest_output(site: Site) -> bool:
    """Return whether a prompt precedes `site` in its paragraph."""
    start, _ = site.module.tree.get_range(site.node)
    return b">>>" in re.split(rb"\n\s*\n", site.module.source.content[start : site.start])[-1]


def _is_in_test_of_text(site: Site) -> bool:
    """Return whether `site` is in an assertion, or in a function that tests a representation or an exception."""
    start, end = site.module.tree.get_range(site.scope.node) if site.scope.parent else (0, 0)
    if re.compile(rb"repr\(|[rR]aises").search(site.module.source.content, start, end):
        return True
    return any(
        isinstance(node, ast.Assert)
        or (isinstance(node, ast.Call) and get_unqualified_name(node.func).startswith(("assert", "parametrize")))
        for node in site.nodes
    )
