"""Find the occurrences of all parameter rules. Rules with the same old name share one analysis."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from codemods.base.sets import union_sets
from codemods.changes.conflicts import Conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.python.debug_labels import preserve_debug_labels
from codemods.refactorings.python.parameters.argument_tables import iter_table_occurrences
from codemods.refactorings.python.parameters.conflicts import find_rename_conflict
from codemods.refactorings.python.parameters.definitions import iter_definition_occurrences
from codemods.refactorings.python.parameters.frameworks import find_caller_conflict, iter_decorator_occurrences
from codemods.refactorings.python.parameters.keyword_classifier import KeywordClassifier
from codemods.refactorings.python.parameters.keyword_occurrences import KeywordOccurrenceFinder
from codemods.refactorings.python.parameters.mentions import iter_prose_occurrences, should_rename_messages
from codemods.refactorings.python.parameters.namespaces import iter_namespace_occurrences
from codemods.refactorings.python.parameters.parameter_rename import (
    LocatedOccurrence,
    ParameterRename,
    resolve_parameter_rule,
)
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.calls import CallResolver
from codemods.semantic.python.function_references import FunctionReferenceFinder, FunctionReferences
from codemods.semantic.python.keyword_flow import DestinationKind
from codemods.semantic.python.keyword_sites import KeywordIndex, KeywordSite
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import get_function_symbol
from codemods.semantic.python.symbols import Symbol
from codemods.semantic.python.type_inference import TypeInference
from codemods.syntax.python.definitions import DefinitionKind
from codemods.syntax.python.symbol_table import Scope


def find_parameter_occurrences(rules: Sequence[Rule], database: SemanticDatabase) -> dict[str, list[Occurrence]]:
    """Return the occurrences of the parameter `rules`, by path."""
    occurrences_by_path: dict[str, dict[tuple[int, Rule], Occurrence]] = defaultdict(dict)
    finder = _OccurrenceFinder(rules, database)
    for path, occurrence in finder.iter_occurrences():
        occurrences, key = occurrences_by_path[path], (occurrence.start, occurrence.rule)
        if key not in occurrences or (occurrences[key].skip_reason and not occurrence.skip_reason):
            occurrences[key] = occurrence
    matched_rules: set[Rule] = set()
    return {
        path: finder.preserve_labels(path, _deduplicate_occurrences(occurrences.values(), matched_rules))
        for path, occurrences in occurrences_by_path.items()
    }


class _OccurrenceFinder:
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self._database = database
        self._model = database.get_model(PythonModel)
        self._calls = database.get_model(CallResolver)
        self._keywords = database.get_model(KeywordIndex)
        renames = (resolve_parameter_rule(self._model, rule) for rule in rules)
        self._renames = [self._add_joint_constructors(rename) for rename in renames if rename.functions]
        self._renames_by_function: dict[Symbol, list[ParameterRename]] = defaultdict(list)
        self._prose_classifiers: dict[Rule, KeywordClassifier] = {}
        for rename in self._renames:
            for function in rename.functions:
                self._renames_by_function[function].append(rename)

    def iter_occurrences(self) -> Iterator[LocatedOccurrence]:
        """Yield the occurrences of every rule. For one location and rule, the first takes precedence."""
        groups: dict[tuple[str, str], list[ParameterRename]] = defaultdict(list)
        for rename in self._renames:
            groups[rename.old_name, rename.new_name].append(rename)
        classifier_groups = [self._create_classifiers(renames) for renames in groups.values()]
        self._infer_callees([classifier for classifiers in classifier_groups for classifier in classifiers])
        for classifiers in classifier_groups:
            for classifier in classifiers:
                yield from self._iter_code_occurrences(classifier)
            declaring_classifier = next(
                (classifier for classifier in classifiers if self._list_declaring_scopes(classifier.rename)), None
            )
            if declaring_classifier and is_distinctive_name(declaring_classifier.rename.old_name):
                self._prose_classifiers.update(
                    (classifier.rename.rule, declaring_classifier) for classifier in classifiers
                )
                yield from iter_prose_occurrences(self._model, declaring_classifier)

    def preserve_labels(self, path: str, occurrences: list[Occurrence]) -> list[Occurrence]:
        """Return `occurrences` of `iter_occurrences`, with the edits that preserve the labels of f-strings."""

        def should_rename_label(rule: Rule) -> bool:
            classifier = self._prose_classifiers.get(rule)
            return classifier is not None and should_rename_messages(self._model, classifier)

        source = self._model.project.get_file(path)
        return list(preserve_debug_labels(source, occurrences, should_rename_label)) if source else occurrences

    def _add_joint_constructors(self, rename: ParameterRename) -> ParameterRename:
        """Return `rename` with the constructors that get the keyword from the same call, such as `cls(...)`."""
        sites = self._keywords.find_sites(rename.old_name).sites
        constructor_groups = {
            frozenset(
                destination.callee.symbol
                for destination in site.destinations
                if destination.callee.is_constructor and destination.kind is DestinationKind.PARAMETER
            )
            for site in sites
        }
        functions = rename.functions
        while overlapping_groups := [group for group in constructor_groups if group & functions and group - functions]:
            functions = functions.union(*overlapping_groups)
        return rename._replace(functions=functions)

    def _create_classifiers(self, renames: Sequence[ParameterRename]) -> list[KeywordClassifier]:
        """Return a classifier for each of `renames`, which have the same old and new names."""
        functions = union_sets(rename.functions for rename in renames)
        reference_finder = FunctionReferenceFinder(self._database, renames[0].old_name)
        classifiers = [KeywordClassifier(self._model, rename, functions, reference_finder) for rename in renames]
        references = FunctionReferences([], [], set())
        searched_names: set[str] = set()
        while (
            names := references.import_aliases.union(*(classifier.list_names() for classifier in classifiers))
            - searched_names
        ):
            searched_names |= names
            new_references = reference_finder.find_references(names)
            references = FunctionReferences(
                references.escapes + new_references.escapes,
                list(dict.fromkeys(references.unpackings + new_references.unpackings)),
                new_references.import_aliases,
            )
            for classifier in classifiers:
                classifier.add_references(references)
        return classifiers

    def _infer_callees(self, classifiers: Sequence[KeywordClassifier]) -> None:
        """Ask ty, in one batch, about the callees that scopes and uniqueness do not resolve."""
        queries = []
        for classifier in classifiers:
            for site in self._keywords.find_sites(classifier.rename.old_name).sites:
                queries += classifier.list_type_queries(site.destinations, site.path)
            for unpacking in classifier.opaque_unpackings:
                queries += classifier.list_type_queries(unpacking.destinations, "")
        if queries:
            inferred_callees = self._database.get_model(TypeInference).find_definitions(queries)
            for classifier in classifiers:
                classifier.inferred_callees = inferred_callees

    def _iter_code_occurrences(self, classifier: KeywordClassifier) -> Iterator[LocatedOccurrence]:
        rename = classifier.rename
        scopes = self._list_declaring_scopes(rename)
        is_migrated = not scopes and any(
            self._calls.declares_keyword(function, rename.new_name) for function in rename.functions
        )
        sites = self._keywords.find_sites(rename.old_name).sites
        if is_migrated:
            # The function itself may still accept the old keyword, as a deprecated alias.
            own_scopes = self._list_scopes(rename)
            sites = [site for site in sites if not any(_contains_site(scope, site) for scope in own_scopes)]
        reports_unresolved = not is_migrated and rename.rule.new is not None
        server_failure = self._database.get_model(TypeInference).failure
        occurrences = [
            *(occurrence for scope in scopes for occurrence in self._iter_scope_occurrences(rename, scope)),
            *KeywordOccurrenceFinder(self._model.project, classifier, server_failure).iter_occurrences(
                sites, reports_unresolved=reports_unresolved
            ),
        ]
        if reports_unresolved and occurrences:
            occurrences += iter_table_occurrences(self._model, rename)
            other_renames = [
                other_rename for function in rename.functions for other_rename in self._renames_by_function[function]
            ]
            if conflict := find_rename_conflict(self._model, classifier, other_renames):
                occurrences.insert(0, _attach_conflict(occurrences[0], conflict))
        return iter(occurrences)

    def _list_scopes(self, rename: ParameterRename) -> list[Scope]:
        functions = sorted(rename.functions, key=lambda function: (function.path, function.name))
        return [scope for function in functions for scope in self._calls.find_function_scopes(function)]

    def _list_declaring_scopes(self, rename: ParameterRename) -> list[Scope]:
        return [
            scope
            for scope in self._list_scopes(rename)
            if any(definition.kind is DefinitionKind.PARAMETER for definition in scope.get_definitions(rename.old_name))
        ]

    def _iter_scope_occurrences(self, rename: ParameterRename, scope: Scope) -> Iterator[LocatedOccurrence]:
        path = scope.module.source.path
        other_renames = self._renames_by_function[get_function_symbol(scope)]
        renamed_parameters = {other_rename.old_name for other_rename in other_renames if other_rename.rule.new}
        occurrences = [
            LocatedOccurrence(path, occurrence)
            for occurrence in (
                *iter_definition_occurrences(rename, scope, renamed_parameters),
                *iter_namespace_occurrences(self._database, rename, scope),
                *iter_decorator_occurrences(rename, scope),
            )
        ]
        if conflict := find_caller_conflict(rename, scope):
            yield _attach_conflict(occurrences[0], conflict)
        yield from occurrences


def _contains_site(scope: Scope, site: KeywordSite) -> bool:
    start, end = scope.module.tree.get_range(scope.node)
    return scope.module.source.path == site.path and start <= site.start < end


def _attach_conflict(located: LocatedOccurrence, conflict: Conflict) -> LocatedOccurrence:
    occurrence = located.occurrence
    return located._replace(occurrence=occurrence._replace(conflict=occurrence.conflict or conflict))


def _deduplicate_occurrences(occurrences: Iterable[Occurrence], matched_rules: set[Rule]) -> list[Occurrence]:
    """Return `occurrences` in order, with one of those that several rules have at an offset, unless they conflict.

    A rule that is not yet among `matched_rules` is preferred, so that no rule is reported as matching nothing.
    """
    result = []
    for _, group in groupby(sorted(occurrences, key=attrgetter("start")), key=attrgetter("start")):
        candidates = sorted(group, key=lambda occurrence: (not occurrence.edits, occurrence.rule in matched_rules))
        selected = [occurrence for occurrence in candidates if occurrence.conflict] or candidates[:1]
        matched_rules.update(occurrence.rule for occurrence in selected if not occurrence.skip_reason)
        result += selected
    return result
