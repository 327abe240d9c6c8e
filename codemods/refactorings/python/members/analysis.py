"""The occurrences of all member rules in the repository."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.base.sets import union_sets
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.symbol_conflicts import create_unmoved_definition_conflict
from codemods.refactorings.mention_edits import build_mention_edit
from codemods.refactorings.python.debug_labels import preserve_debug_labels
from codemods.refactorings.python.members.accesses import Access, AccessKind, list_accesses
from codemods.refactorings.python.members.classifier import MemberClassifier
from codemods.refactorings.python.members.doc_references import classify_member_mention
from codemods.refactorings.python.members.member_target import MemberTarget, resolve_target
from codemods.refactorings.python.members.mentions import MentionKind
from codemods.refactorings.python.members.preconditions import find_conflict, find_shared_name_conflict
from codemods.refactorings.python.members.private_fields import iter_keyword_occurrences
from codemods.refactorings.python.prose import build_prose_occurrence, should_rename_prose
from codemods.refactorings.python.targets import is_member_rule
from codemods.refactorings.unresolved import Classification, apply_unresolved_policy
from codemods.rules.model import Rule, get_unqualified_name
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_distinctive_name
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.overrides import OverrideIndex
from codemods.semantic.python.type_inference import TypeInference
from codemods.syntax.python.definitions import is_private_name, mangle_name
from codemods.syntax.source_file import SourceFile


class MemberAnalysis:
    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self._database = database
        self._model = database.get_model(PythonModel)
        self._rules = [rule for rule in rules if is_member_rule(self._model, rule)]
        self._new_names = {rule.old: rule.new for rule in rules if rule.new}
        self._targets_by_new_name: dict[str | None, list[MemberTarget]] = defaultdict(list)
        self._removed_members: Symbols = frozenset()

    def find_occurrences(self) -> dict[str, list[Occurrence]]:
        """Return the occurrences by the path of their file."""
        if not self._rules:
            return {}
        names = [get_unqualified_name(name) for rule in self._rules for name in (rule.old, rule.new) if name]
        self._database.get_model(OverrideIndex).load_declarations(names)
        targets_by_name = defaultdict(list)
        for target in (resolve_target(self._model, rule) for rule in self._rules):
            targets_by_name[target.old_name].append(target)
        targets = chain.from_iterable(targets_by_name.values())
        mangled_names = [name for target in targets for name in _map_mangled_names(target)]
        accesses = self._collect_accesses([*targets_by_name, *mangled_names])
        classifiers = [MemberClassifier(self._model, targets_by_name[name], accesses[name]) for name in targets_by_name]
        self._resolve_accesses(classifiers)
        for target in chain.from_iterable(classifier.targets for classifier in classifiers):
            self._targets_by_new_name[target.new_name].append(target)
        self._removed_members = union_sets(
            target.list_removed_members() for classifier in classifiers for target in classifier.targets
        )
        occurrences = defaultdict(list)
        for classifier in classifiers:
            for path, occurrence in self._iter_occurrences(classifier, accesses):
                occurrences[path].append(occurrence)
        return {path: self._complete_occurrences(path, unsorted) for path, unsorted in occurrences.items()}

    def _complete_occurrences(self, path: str, occurrences: Sequence[Occurrence]) -> list[Occurrence]:
        """Return `occurrences`, sorted and with the edits that preserve the labels of f-strings."""

        def should_rename_label(rule: Rule) -> bool:
            target = resolve_target(self._model, rule)
            return should_rename_prose(self._model, target.old_name, target.members)

        if source := self._database.project.get_file(path):
            occurrences = preserve_debug_labels(source, occurrences, should_rename_label)
        return sorted(occurrences, key=attrgetter("start"))

    def _resolve_accesses(self, classifiers: Sequence[MemberClassifier]) -> None:
        """Ask ty and add structural overrides, until no target grows."""
        while classifiers:
            queries = [query for classifier in classifiers for query in classifier.list_queries()]
            definitions = self._database.get_model(TypeInference).find_definitions(queries)
            for classifier in classifiers:
                classifier.add_definitions(definitions)
            classifiers = [classifier for classifier in classifiers if classifier.add_structural_overrides()]

    def _list_new_names(self, name: str) -> set[str]:
        """Return the dotted names that the rules for `name` and for its prefixes may give it."""
        parent, _, unqualified_name = name.rpartition(".")
        new_name = self._new_names.get(name, name)
        new_parents = self._list_new_names(parent) if parent else set()
        parts = (unqualified_name, get_unqualified_name(new_name))
        return {new_name, *(f"{new_parent}.{part}" for new_parent in new_parents for part in parts)}

    def _find_class_conflict(self, rule: Rule) -> Conflict | None:
        """Return a conflict if `rule` names a new class for its member, and no rule renames the old class to it."""
        old_class, new_class = (name.rpartition(".")[0] for name in (rule.old, rule.new or rule.old))
        is_same_class = new_class == old_class or new_class in self._list_new_names(old_class)
        return None if is_same_class else create_unmoved_definition_conflict(rule)

    def _collect_accesses(self, names: Sequence[str]) -> dict[str, list[Access]]:
        def analyze_file(source: SourceFile, matches: list[SearchMatch]) -> list[Access]:
            return [access for index, _ in matches for access in list_accesses(self._model, source, names[index])]

        project = self._database.project
        patterns = [create_literal_pattern(name, first_match_only=True) for name in names]
        accesses_by_name: dict[str, list[Access]] = {name: [] for name in names}
        for accesses in project.search(patterns, project.tree.paths, analyze_file):
            for access in accesses:
                accesses_by_name[access.name].append(access)
        return accesses_by_name

    def _iter_occurrences(
        self, classifier: MemberClassifier, accesses: dict[str, list[Access]]
    ) -> Iterator[tuple[str, Occurrence]]:
        for target in classifier.targets:
            classifications = {access: classifier.classify_access(access, target) for access in classifier.accesses}
            references = [access for access, result in classifications.items() if result is Classification.TARGET]
            conflict = find_conflict(self._model, target, classifier.targets, references, self._removed_members)
            conflict = conflict or find_shared_name_conflict(
                self._model, target, self._targets_by_new_name[target.new_name]
            )
            class_conflict = self._find_class_conflict(target.rule)
            declarations = [access for access in references if access.is_declaration]
            for access in references:
                is_reported = access.is_declaration or not declarations
                reported_conflict = class_conflict or (conflict if is_reported else None)
                yield access.path, _create_occurrence(access, target, reported_conflict)
            for mangled_name, new_name in _map_mangled_names(target).items():
                for access in accesses[mangled_name]:
                    yield access.path, _create_occurrence(access, target, new_name=new_name)
            yield from iter_keyword_occurrences(self._model, target)
            yield from self._iter_uncertain_occurrences(target, classifications)

    def _iter_uncertain_occurrences(
        self, target: MemberTarget, classifications: dict[Access, Classification | None]
    ) -> Iterator[tuple[str, Occurrence]]:
        mentions = []
        for access, classification in classifications.items():
            if classification is None and (source := self._database.project.get_file(access.path)):
                text_range = access.start, access.end
                reference_result = classify_member_mention(self._model, source, *text_range, target.members)
                if reference_result is Classification.TARGET:
                    yield access.path, build_mention_edit(source, *text_range, target.rule, target.new_name)
                if reference_result is not Classification.UNRESOLVED:
                    continue
            is_unresolved = classification is Classification.UNRESOLVED
            if classification is None or (is_unresolved and access.is_example):
                mentions.append(access)
            elif is_unresolved and (not target.is_migrated or access.kind is AccessKind.UNPARSABLE):
                yield access.path, self._create_unresolved_occurrence(access, target)
        if not is_distinctive_name(target.old_name):
            mentions = [
                access for access in mentions if not access.mention or access.mention.kind is not MentionKind.WORD
            ]
        should_rename = bool(mentions) and should_rename_prose(self._model, target.old_name, target.members)
        for access in mentions:
            if source := self._database.project.get_file(access.path):
                text_range = access.start, access.end
                occurrence = build_prose_occurrence(
                    source, *text_range, target.rule, target.new_name, should_rename=should_rename
                )
                yield access.path, occurrence

    def _create_unresolved_occurrence(self, access: Access, target: MemberTarget) -> Occurrence:
        if access.kind is AccessKind.UNPARSABLE:
            conflict = create_conflict(PythonConflict.UNPARSABLE_FILE, path=access.path, line=str(access.error_line))
            return _create_occurrence(access, target, conflict)
        failure = self._database.get_model(TypeInference).failure
        return apply_unresolved_policy(_create_occurrence(access, target), failure)


def _create_occurrence(
    access: Access, target: MemberTarget, conflict: Conflict | None = None, *, new_name: str | None = None
) -> Occurrence:
    rule, new_name = target.rule, new_name or target.new_name
    edits = (TextEdit(access.start, access.end, encode(new_name)),) if new_name else ()
    return Occurrence(access.start, access.end, rule, rule.old, rule.new, edits, conflict)


def _map_mangled_names(target: MemberTarget) -> dict[str, str | None]:
    """Return the new name for each spelling of a private member outside its class."""
    if not is_private_name(target.old_name):
        return {}
    return {
        mangle_name(class_symbol.name[-1], target.old_name): target.new_name
        and mangle_name(class_symbol.name[-1], target.new_name)
        for class_symbol in target.classes
    }
