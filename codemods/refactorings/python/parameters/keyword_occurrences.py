"""The occurrences of one rename outside its definitions: arguments, keys, strings and `**` arguments."""

import re
from collections.abc import Iterator, Sequence

from codemods.base.encoding import encode
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_reasons import SkipReason
from codemods.project.project import Project
from codemods.refactorings.python.parameters.keyword_classifier import KeywordClassifier
from codemods.refactorings.python.parameters.parameter_rename import LocatedOccurrence
from codemods.refactorings.unresolved import Classification, apply_unresolved_policy
from codemods.rules.model import UnresolvedPolicy
from codemods.semantic.language_server import ServerFailure
from codemods.semantic.python.calls import create_member_callee
from codemods.semantic.python.keyword_flow import ESCAPE, Destination, DestinationKind
from codemods.semantic.python.keyword_sites import KeywordSite, KeywordSiteKind
from codemods.syntax.identifiers import find_whole_identifiers

_REFLECTION = re.compile(rb"(?i)signature|argspec|argname|param|kwarg|keyword|annotations|type_hints|__code__|\*\*")


class KeywordOccurrenceFinder:
    def __init__(self, project: Project, classifier: KeywordClassifier, server_failure: ServerFailure | None) -> None:
        self._server_failure = server_failure
        self._project = project
        self._classifier = classifier
        self._rename = classifier.rename
        self._direct_unpackings = [
            unpacking
            for unpacking in classifier.opaque_unpackings
            if classifier.may_reach(unpacking.destinations, by_name=True)
        ]
        self._aliases = {escape.alias for escape in classifier.escapes if escape.alias}
        self._is_callback = any(escape.is_resolved for escape in classifier.escapes)

    def iter_occurrences(
        self, sites: Sequence[KeywordSite], *, reports_unresolved: bool
    ) -> Iterator[LocatedOccurrence]:
        """Yield the occurrences at the `sites` that pass or look up the keyword, and where other code may."""
        is_passed_by_keyword = False
        for site in sites:
            classification = self._classify_site(site)
            occurrence = self._rename.create_occurrence(site.start, site.end)
            if classification is Classification.TARGET:
                is_passed_by_keyword = is_passed_by_keyword or not site.is_documentation
                yield LocatedOccurrence(site.path, occurrence)
            elif classification is Classification.UNRESOLVED and reports_unresolved:
                yield LocatedOccurrence(site.path, _mark_unresolved(occurrence, site, self._server_failure))
        if reports_unresolved and self._rename.rule.unresolved is not UnresolvedPolicy.RENAME:
            yield from self._iter_opaque_unpackings()
            if is_passed_by_keyword:
                yield from self._iter_replacements()

    def _iter_opaque_unpackings(self) -> Iterator[LocatedOccurrence]:
        # A dependency's function has no declaration here that could show that the migration is complete.
        if any(function.path for function in self._rename.functions):
            for unpacking in self._direct_unpackings:
                yield self._create_marker(unpacking.path, unpacking.start)

    def _iter_replacements(self) -> Iterator[LocatedOccurrence]:
        for escape in self._classifier.escapes:
            if escape.replacements - self._classifier.equivalent_functions:
                yield self._create_marker(escape.path, escape.offset)

    def _create_marker(self, path: str, offset: int) -> LocatedOccurrence:
        """Return an unresolved occurrence at code that does not contain the name."""
        occurrence = self._rename.create_occurrence(offset, offset + 1)._replace(edits=())
        return LocatedOccurrence(path, apply_unresolved_policy(occurrence))

    def _classify_site(self, site: KeywordSite) -> Classification:
        is_unresolved = False
        match site.kind:
            case KeywordSiteKind.ARGUMENT:
                classification = self._classifier.classify_keyword(site.destinations, site.path)
                if classification is not Classification.OTHER or site.destinations.isdisjoint(ESCAPE):
                    return classification
                is_unresolved = self._may_become_arguments(site)
            case KeywordSiteKind.TEXT_ARGUMENT:
                return self._classify_text_argument(site)
            case KeywordSiteKind.INTROSPECTED_KEY:
                is_unresolved = any(escape.path == site.path for escape in self._classifier.escapes)
            case KeywordSiteKind.STRING:
                is_unresolved = self._shares_function_with_escape(site) and self._is_in_reflective_code(site)
            case KeywordSiteKind.CONFIGURATION_KEY:
                is_unresolved = "/." not in f"/{site.path}" and self._may_become_arguments(site)
        return Classification.UNRESOLVED if is_unresolved else Classification.OTHER

    def _may_become_arguments(self, site: KeywordSite) -> bool:
        """Return whether the mapping of the key at `site`, which is not followed, may be unpacked in a call."""
        if not self._classifier.accepts_keywords(site.keywords):
            return False
        if self._direct_unpackings or self._shares_function_with_escape(site):
            return True
        # The code that calls a callback with a stored mapping names neither the function nor the key.
        is_literal_key = site.kind is KeywordSiteKind.ARGUMENT and not site.is_lookup
        if self._is_callback and is_literal_key:
            return self._classifier.has_dispatcher
        # A dispatcher gets the name of the function from the same data as its arguments.
        may_be_dispatched = bool(self._classifier.opaque_unpackings) or (self._is_callback and not site.is_lookup)
        return may_be_dispatched and self._is_function_named_in_data(site.path)

    def _is_function_named_in_data(self, path: str) -> bool:
        source = self._project.get_file(path)
        names = b"|".join(re.escape(encode(name)) for name in self._classifier.list_names() | self._aliases)
        pattern = rb"""["'.:](?:%s)["']""" if path.endswith(".py") else rb"\b(?:%s)\b"
        return source is not None and re.search(pattern % names, source.content) is not None

    def _shares_function_with_escape(self, site: KeywordSite) -> bool:
        """Return whether the code around the string at `site` has the function as a value, and so may inspect it."""
        start, end = site.function_range
        return any(
            escape.path == site.path and start <= escape.offset < end and escape.offset != site.start
            for escape in self._classifier.escapes
        )

    def _is_in_reflective_code(self, site: KeywordSite) -> bool:
        source = self._project.get_file(site.path)
        return source is not None and _REFLECTION.search(source.content, *site.function_range) is not None

    def _is_alias_called_in_text(self, path: str) -> bool:
        """Return whether a string in the file at `path` calls the function by the key under which it is stored."""
        source = self._project.get_file(path)
        if source is None:
            return False
        ranges = (text_range for alias in self._aliases for text_range in find_whole_identifiers(source, alias))
        return any(source.content.startswith(b"(", end) and source.find_non_code_range(start) for start, end in ranges)

    def _classify_text_argument(self, site: KeywordSite) -> Classification:
        if not site.callee_name:
            return Classification.UNRESOLVED if self._is_alias_called_in_text(site.path) else Classification.OTHER
        if site.callee_name not in self._classifier.list_names():
            return Classification.UNRESOLVED if site.callee_name in self._aliases else Classification.OTHER
        call = Destination(DestinationKind.CALL, create_member_callee(site.callee_name))
        classification = self._classifier.classify_keyword(frozenset({call}), site.path)
        # Outside documentation, the text may be code to run as well as the expected output of `__repr__`.
        is_certain = site.is_documentation or classification is Classification.OTHER
        return classification if is_certain else Classification.UNRESOLVED


def _mark_unresolved(occurrence: Occurrence, site: KeywordSite, server_failure: ServerFailure | None) -> Occurrence:
    if site.is_documentation and occurrence.rule.unresolved is not UnresolvedPolicy.RENAME:
        return occurrence._replace(edits=(), skip_reason=SkipReason.MENTION)
    return apply_unresolved_policy(occurrence, server_failure)
