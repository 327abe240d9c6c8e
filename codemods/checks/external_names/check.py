"""Holds the names that a word rule matches, and that a dependency declares."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.text import RangeSet
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import FileResult, Location
from codemods.changes.remediations import KeepText, SetOption
from codemods.checks.context import CheckContext
from codemods.checks.external_names import cmake, cpp, environment, python
from codemods.checks.external_names.name_index import ExternalUsage, NameIndex, Reference
from codemods.checks.external_names.python_requirements import find_requirements
from codemods.syntax.identifiers import iter_whole_identifiers

_FINDERS = {
    Language.PYTHON: python.find_external_usages,
    Language.CPP: cpp.find_external_usages,
    Language.CMAKE: cmake.find_external_usages,
}


def check_external_names(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each name of a dependency that a word rule without `external = true` would rename."""
    references = _collect_references(context.active_results)
    if not references:
        return
    index = NameIndex(context)
    usages = _find_usages(references, index)
    if usages and context.analyzed_paths is not None:
        # The declarations may be in the files that the plan has not scanned.
        unscanned_paths = sorted(context.database.project.files - context.analyzed_paths)
        index.add_files(unscanned_paths, {usage.occurrence.rule.old for usage in usages})
        usages = _find_usages(references, index)
    uses_by_name = defaultdict(list)
    for usage in usages:
        uses_by_name[usage.occurrence.old].append(usage)
    qualified_usages = []
    for name, name_usages in uses_by_name.items():
        if all(usage.qualified_text for usage in name_usages) and _has_own_meaning(name, index):
            qualified_usages += name_usages
        else:
            locations = [Location.from_offset(usage.source, usage.occurrence.start) for usage in name_usages]
            conflicts.hold_rename(name, _create_conflict(CheckConflict.EXTERNAL_NAME, name_usages[0], name), locations)
    _hold_qualified_texts(qualified_usages, context.active_results, conflicts)


def _collect_references(results: Sequence[FileResult]) -> dict[Language, list[Reference]]:
    references: dict[Language, list[Reference]] = {}
    for source, occurrences in results:
        if source.is_path:
            continue
        for occurrence in occurrences:
            rule = occurrence.rule
            if occurrence.new and rule.spec.renames_each_variant and not (rule.external or rule.merge):
                references.setdefault(source.language, []).append((source, occurrence))
    return references


def _find_usages(references: Mapping[Language, Sequence[Reference]], index: NameIndex) -> list[ExternalUsage]:
    usages = []
    for language, group in references.items():
        if language in _FINDERS:
            usages += _FINDERS[language](group, index)
        if language in (Language.PYTHON, Language.CPP):
            usages += python.find_external_import_strings(group, index)
        usages += environment.find_external_usages(group, index)
    return usages + find_requirements(usages, chain.from_iterable(references.values()))


def _has_own_meaning(name: str, index: NameIndex) -> bool:
    return name in index.path_names or any(index.is_defined(name, language) for language in _FINDERS)


def _hold_qualified_texts(
    usages: Sequence[ExternalUsage], results: Sequence[FileResult], conflicts: ConflictSet
) -> None:
    """Hold the occurrences that `keep` would skip if it listed the qualified text of each of `usages`."""
    for text, usage in {usage.qualified_text: usage for usage in usages}.items():
        conflict = _create_conflict(CheckConflict.EXTERNAL_REFERENCE, usage, text)
        for source, occurrences in results:
            if source.is_path or encode(text) not in source.content:
                continue
            ranges = RangeSet(iter_whole_identifiers(source, text))
            for occurrence in occurrences:
                if ranges.overlaps(occurrence.start, occurrence.end) and occurrence.rule == usage.occurrence.rule:
                    conflicts.hold_occurrence(source, occurrence, usage.occurrence.old, conflict)


def _create_conflict(kind: CheckConflict, usage: ExternalUsage, kept_text: str) -> Conflict:
    follow_dependency = SetOption.from_rule(usage.occurrence.rule, "external", True)
    return create_conflict(kind, KeepText(kept_text), follow_dependency, text=kept_text)
