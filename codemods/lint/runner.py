"""One run of `check`: which files, which lines, and what the baseline suppresses."""

from collections.abc import Sequence
from typing import NamedTuple

from codemods.changes.occurrences import SkippedOccurrence
from codemods.lint import registry
from codemods.lint.coverage import ensure_complete_coverage, find_unloaded_rule_files
from codemods.lint.findings import Finding, search_files
from codemods.rules.config_files import read_config_file
from codemods.rules.loader import BASELINE_FILE
from codemods.rules.model import RuleSet
from codemods.workspace.file_tree import FileTree
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree


class CheckResult(NamedTuple):
    """The findings to report, and what the summary says about the rest of the input."""

    findings: list[Finding]
    baselined_count: int = 0
    stale_entry_count: int = 0
    """Baseline entries that match no finding. Counted only when the whole tree was searched."""
    skipped_files: Sequence[SkippedOccurrence] = ()
    unloaded_rule_files: Sequence[str] = ()
    has_rules: bool = True


def run_check(
    rules: RuleSet,
    working_tree: WorkingTree,
    tree: FileTree,
    path_filter: PathFilter,
    *,
    since: str | None,
    use_baseline: bool,
) -> CheckResult:
    """Return the result of checking the files of `path_filter` in `tree`, which is `working_tree` or the index."""
    if not rules.rules:
        return CheckResult([], has_rules=False)
    introduced_findings = None
    if since is None:
        searched_filter = path_filter if tree is working_tree else _select_staged_files(tree, path_filter)
        search_result = search_files(rules, tree, searched_filter)
    else:
        search_since = registry.load_branch_search()
        searched_filter, search_result, introduced_findings = search_since(
            rules, working_tree, tree, path_filter, since
        )
    # After the search, which overlaps with git's listing of the files.
    ensure_complete_coverage(rules, working_tree, tree, path_filter)

    findings, stale_entry_count = search_result.findings, 0
    if introduced_findings is not None:
        # Existing lines match their baseline entries first, so the added copy of a line is the one reported.
        findings = sorted(findings, key=introduced_findings.__contains__)
    needs_baseline = use_baseline and (findings or searched_filter.is_unrestricted)
    if needs_baseline and (content := read_config_file(working_tree, tree, BASELINE_FILE)) is not None:
        apply_baseline = registry.load_baseline_filter()
        findings, stale_entry_count = apply_baseline(rules, tree, searched_filter, findings, content)
    baselined_count = len(search_result.findings) - len(findings)
    if introduced_findings is not None:
        findings = [finding for finding in findings if finding in introduced_findings]
        findings.sort(key=lambda finding: (finding.path, finding.line, finding.column))
    unloaded_rule_files = find_unloaded_rule_files(rules, tree, searched_filter)
    return CheckResult(findings, baselined_count, stale_entry_count, search_result.skipped_files, unloaded_rule_files)


def _select_staged_files(tree: FileTree, path_filter: PathFilter) -> PathFilter:
    list_staged_paths = registry.load_staged_path_lister()
    return PathFilter(frozenset(filter(path_filter.contains, list_staged_paths(tree.root))), ())
