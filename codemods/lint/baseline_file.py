"""Read and update the baseline file in the working tree."""

from collections.abc import Sequence

from codemods.lint.baseline import Baseline, build_baseline, get_baselined_names, parse_baseline, serialize_baseline
from codemods.lint.coverage import ensure_complete_coverage
from codemods.lint.findings import Finding, collect_findings
from codemods.rules.loader import BASELINE_FILE
from codemods.rules.model import RuleSet
from codemods.transaction.atomic_files import write_files
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree


def update_baseline_file(rules: RuleSet, working_tree: WorkingTree, path_filter: PathFilter) -> int:
    """Replace the entries of the paths in `path_filter` with their current findings, and return the finding count."""
    old_baseline = {} if path_filter.is_unrestricted else _read_baseline(working_tree)
    findings = collect_findings(rules, working_tree, path_filter)
    ensure_complete_coverage(rules, working_tree, working_tree, path_filter)
    kept_entries = {path: entries for path, entries in old_baseline.items() if not path_filter.contains(path)}
    write_files(working_tree.root, {BASELINE_FILE: serialize_baseline(kept_entries | build_baseline(findings))})
    return len(findings)


def exclude_baselined_names(working_tree: WorkingTree, findings: Sequence[Finding]) -> list[Finding]:
    """Return those `findings` whose old name the baseline has in no file."""
    baselined_names = get_baselined_names(_read_baseline(working_tree))
    return [finding for finding in findings if finding.old not in baselined_names]


def _read_baseline(working_tree: WorkingTree) -> Baseline:
    content = working_tree.read_config_file(BASELINE_FILE)
    return {} if content is None else parse_baseline(content)
