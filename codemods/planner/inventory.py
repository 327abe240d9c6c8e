"""What a migration would change, name by name, and which names may be external."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from codemods.base.enums import Language, LexicalContext
from codemods.base.parallel import parallel_filter_map
from codemods.changes.conflicts import ConflictExtent
from codemods.changes.occurrences import FileResult, Occurrence, get_rename_key
from codemods.changes.plan import Plan
from codemods.changes.skip_reasons import SkipReason
from codemods.syntax.reference_roles import RoleKind, classify_reference
from codemods.syntax.source_file import SourceFile

# Two signs of a string that gives a C++ function its Python name.
_BINDING_ROLES = {(RoleKind.STRING, Language.CPP), (RoleKind.USE, Language.PYTHON)}
_BINDING_CALL = re.compile(rb'\.def\w*\(\s*"\Z')
_MAX_BINDING_CALL_BYTES = 60
_Classification = list[tuple[LexicalContext, RoleKind]]


class KeepReason(StrEnum):
    """Why a name may be external or persisted. The values appear in JSON output."""

    UNDEFINED = "used, but never defined"
    ONLY_IN_STRINGS = "only in strings"


class NameStatistics(NamedTuple):
    old: str
    new: str | None
    rule: str
    contexts: Counter[str]
    languages: Counter[str]
    files: Counter[str]
    is_held: bool
    keep_reason: KeepReason | None = None

    @property
    def total(self) -> int:
        """The number of occurrences."""
        return self.contexts.total()


class Inventory(NamedTuple):
    names: list[NameStatistics]
    """The most frequent first."""
    partial_word_matches: Counter[str]
    plan: Plan

    @property
    def keep_candidates(self) -> list[NameStatistics]:
        """The names that have a `keep_reason`, sorted by it."""
        candidates = [name for name in self.names if name.keep_reason]
        return sorted(candidates, key=lambda name: (name.keep_reason, name.old))


def build_inventory(plan: Plan) -> Inventory:
    """Return the statistics of every name in `plan`, held and banned ones included."""
    held_keys = {hold.name for hold in plan.holds if hold.conflict.extent is ConflictExtent.RENAME}
    statistics_by_key: dict[tuple[str, str | None, str], NameStatistics] = {}
    roles_by_name: dict[str, set[tuple[RoleKind, Language]]] = defaultdict(set)
    classifications = _classify_files(plan.all_occurrences)
    for source, occurrences in plan.all_occurrences:
        for occurrence, (context, role) in zip(occurrences, classifications[source], strict=True):
            key = occurrence.old, occurrence.new, occurrence.rule.id
            if key not in statistics_by_key:
                is_held = get_rename_key(occurrence) in held_keys
                statistics_by_key[key] = NameStatistics(*key, Counter(), Counter(), Counter(), is_held)
            statistics = statistics_by_key[key]
            statistics.contexts[context] += 1
            statistics.languages[source.language] += 1
            statistics.files[source.path] += 1
            roles_by_name[occurrence.old].add((role, source.language))
    names = []
    for statistics in statistics_by_key.values():
        # gflags defines `FLAGS_name` from `name`.
        roles = roles_by_name[statistics.old] | roles_by_name[statistics.old.removeprefix("FLAGS_")]
        names.append(statistics._replace(keep_reason=_find_keep_reason(roles)))
    partial_matches = Counter(
        skipped.name for skipped in plan.skipped_occurrences if skipped.reason is SkipReason.PARTIAL_WORD
    )
    return Inventory(sorted(names, key=lambda name: (-name.total, name.old)), partial_matches, plan)


def _classify_files(results: Sequence[FileResult]) -> dict[SourceFile, _Classification]:
    """Python files are parsed only for a name that has no known definition, so they come last, the smallest first."""
    python_results = [result for result in results if result.source.language is Language.PYTHON]
    python_results.sort(key=lambda result: len(result.source.content))
    other_results = [result for result in results if result.source.language is not Language.PYTHON]
    defined_names: set[str] = set()
    classifications = {}
    for group in (other_results, python_results):
        group_classifications = parallel_filter_map(partial(_classify_occurrences, defined_names), group)
        for (source, occurrences), classification in zip(group, group_classifications, strict=True):
            classifications[source] = classification
            roles = zip(occurrences, classification, strict=True)
            defined_names.update(occurrence.old for occurrence, (_, role) in roles if role is RoleKind.DEFINITION)
    return classifications


def _classify_occurrences(defined_names: set[str], result: FileResult) -> _Classification:
    """Return the context and the role of each occurrence, and add the names that they define to `defined_names`."""
    source = result.source
    classification = []
    for occurrence in result.occurrences:
        # Once a name is known to be defined, its other roles do not matter.
        role = RoleKind.DEFINITION if occurrence.old in defined_names else _find_role(source, occurrence)
        if role is RoleKind.DEFINITION:
            defined_names.add(occurrence.old)
        classification.append((source.get_lexical_context(occurrence.start), role))
    return classification


def _find_role(source: SourceFile, occurrence: Occurrence) -> RoleKind:
    start = occurrence.start
    is_keep_candidate = occurrence.rule.spec.replaces_identifier and occurrence.new is not None and not source.is_path
    if not is_keep_candidate or _BINDING_CALL.search(source.content, max(0, start - _MAX_BINDING_CALL_BYTES), start):
        return RoleKind.DEFINITION
    role = classify_reference(source, start, occurrence.end).kind
    if role is RoleKind.PROSE and (non_code_range := source.find_non_code_range(start)):
        range_start, range_end, context = non_code_range
        if context is LexicalContext.STRINGS and b" " not in source.content[range_start:range_end]:
            return RoleKind.STRING
    return role


def _find_keep_reason(roles: set[tuple[RoleKind, Language]]) -> KeepReason | None:
    kinds = {kind for kind, _ in roles}
    if RoleKind.DEFINITION in kinds or roles >= _BINDING_ROLES:
        return None
    if RoleKind.USE in kinds or RoleKind.IMPORT in kinds:
        return KeepReason.UNDEFINED
    return KeepReason.ONLY_IN_STRINGS if RoleKind.STRING in kinds else None
