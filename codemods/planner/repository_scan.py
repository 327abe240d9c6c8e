"""The scan of a whole repository, and its update when some rules are withdrawn."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.parallel import parallel_filter_map
from codemods.base.paths import get_module_stem
from codemods.changes.occurrences import FileResult, filter_results
from codemods.planner.collector import FileScanResult, OccurrenceCollector
from codemods.planner.registry import load_checks
from codemods.rules.model import Rule, RuleSet, get_unqualified_name
from codemods.search.scanner import Scanner, create_literal_pattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.file_references import FileReferenceResolver


class RepositoryScan(NamedTuple):
    rules: RuleSet
    files: Sequence[FileScanResult]
    path_results: Sequence[FileResult]
    file_references: FileReferenceResolver

    def list_results(self) -> list[FileResult]:
        """Return the occurrences in contents, then those in paths."""
        return [*(file.result for file in self.files if file.result), *self.path_results]


def scan_repository(rules: RuleSet, database: SemanticDatabase, paths: Sequence[str]) -> RepositoryScan:
    """Return the occurrences of `rules` in the contents of `paths`, and in every path of the project."""
    collector = OccurrenceCollector(rules, database, for_plan=True)
    paths = collector.select_candidates(paths)
    collector.prepare(len(paths))
    file_references = collector.analyzer.file_references
    files = _scan_contents(collector, paths)
    for index, file in enumerate(files):
        if file.result and (source := database.project.retain_file(file.result.source)) is not file.result.source:
            files[index] = file._replace(result=file.result._replace(source=source))
    return RepositoryScan(rules, files, list(collector.path_occurrences.values()), file_references)


def _scan_contents(collector: OccurrenceCollector, paths: Sequence[str]) -> list[FileScanResult]:
    """Return the results for `paths`. The calling process first imports the checks, while its workers already scan."""
    caller_pid = os.getpid()
    is_first_path = True

    def scan_content(path: str) -> FileScanResult | None:
        nonlocal is_first_path
        if is_first_path and os.getpid() == caller_pid:
            load_checks()
        is_first_path = False
        return collector.scan_content(path)

    return parallel_filter_map(scan_content, paths)


def find_paths_to_rescan(scan: RepositoryScan, held_rules: Collection[Rule]) -> set[str]:
    """Return the files whose edits may assume that `held_rules` are applied together with another rule.

    Such a file moves, or has an occurrence of a composing rule and mentions the last component of both rules.
    """
    if not held_rules:
        return set()
    results = filter_results(scan.list_results(), lambda _, occurrence: occurrence.rule.spec.composes_with_other_rules)
    composing_rules = list({occurrence.rule for _, occurrences in results for occurrence in occurrences})
    if all(rule in held_rules for rule in composing_rules):
        return set()
    scanner = Scanner([create_literal_pattern(_get_stem(rule), first_match_only=True) for rule in composing_rules])
    stale_paths = set()
    for source, occurrences in results:
        if all(occurrence.is_identifier_rename or occurrence.skip_reason for occurrence in occurrences):
            continue
        matches = scanner.scan(source.content + b"\0" + encode(source.path), source.path)
        hold_states = {composing_rules[index] in held_rules for index, _ in matches}
        if source.is_path or len(hold_states) > 1:
            stale_paths.add(source.path)
    return stale_paths


def withdraw_rules(
    scan: RepositoryScan, database: SemanticDatabase, withdrawn_rules: Collection[Rule], stale_paths: Collection[str]
) -> RepositoryScan:
    """Return `scan` without `withdrawn_rules`. Only the contents of `stale_paths` are analysed again."""
    rules = scan.rules._replace(rules=tuple(rule for rule in scan.rules.rules if rule not in withdrawn_rules))
    if not rules.rules:
        return RepositoryScan(rules, (), (), FileReferenceResolver({}))
    update = scan_repository(rules, database, sorted(stale_paths))
    files = list(update.files)
    for file in scan.files:
        if file.path not in stale_paths:
            results = [file.result] if file.result else []
            remaining = filter_results(results, lambda _, occurrence: occurrence.rule not in withdrawn_rules)
            files.append(file._replace(result=remaining[0] if remaining else None))
    return update._replace(files=sorted(files, key=lambda file: file.path))


def _get_stem(rule: Rule) -> str:
    return get_module_stem(rule.old) if rule.spec.is_explicit_move else get_unqualified_name(rule.old)
