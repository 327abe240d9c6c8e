"""Input that a check would miss without notice: unreadable directories, misspelt includes, other rule files."""

import os
from collections.abc import Sequence

from codemods.base.errors import CodemodsError
from codemods.base.globs import compile_globs
from codemods.base.paths import collect_directories
from codemods.planner.collector import OccurrenceCollector
from codemods.project.project import Project
from codemods.rules.loader import RULE_FILE, list_packs
from codemods.rules.model import RuleSet
from codemods.semantic.database import SemanticDatabase
from codemods.workspace.file_tree import FileTree
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree


def ensure_complete_coverage(
    rules: RuleSet, working_tree: WorkingTree, tree: FileTree, path_filter: PathFilter
) -> None:
    """Raise if a directory in `path_filter` cannot be listed, or an `include` list matches no file."""
    if not path_filter.directories:
        # The caller named each file, and listing the repository would slow the hook.
        return
    if tree is working_tree:
        reject_unreadable_directories(rules, working_tree, path_filter)
    # A pack serves many repositories, and its users cannot edit its patterns.
    packs = list_packs()
    rule_by_include = {
        patterns: rule for rule in rules.rules if rule.source_name not in packs for patterns in rule.includes
    }
    for patterns, rule in rule_by_include.items():
        is_included = compile_globs(patterns)
        has_match = any(map(is_included, tree.paths)) or any(map(is_included, working_tree.paths))
        if not has_match and not _contains_old_name(rules, tree, patterns):
            raise CodemodsError(
                f"{rule.source_name}: `include` matches no file: {', '.join(patterns)}. "
                "Correct the patterns, which are relative to the repository root, or remove the rule."
            )


def find_unloaded_rule_files(rules: RuleSet, tree: FileTree, path_filter: PathFilter) -> list[str]:
    """Return the subprojects' rule files that are in `path_filter` or above a file of it, and are not loaded."""
    suffix = f"/{RULE_FILE}"
    paths = set()
    if path_filter.directories:
        paths = {path for path in tree.paths if path.endswith(suffix) and path_filter.contains(path)}
    for directory in collect_directories(path_filter.files):
        if os.path.isfile(os.path.join(tree.root, directory + suffix)):
            paths.add(directory + suffix)
    return sorted(paths - rules.files)


def reject_unreadable_directories(rules: RuleSet, working_tree: WorkingTree, path_filter: PathFilter) -> None:
    """Raise if a directory that `path_filter` selects, and that a rule does not exclude, cannot be listed."""
    for directory, reason in working_tree.get_unreadable_directories().items():
        has_selected_subdirectory = any(selected.startswith(directory) for selected in path_filter.directories)
        is_selected = path_filter.contains(directory) or has_selected_subdirectory
        if is_selected and not all(rule.is_excluded(directory) for rule in rules.rules):
            raise CodemodsError(
                f"{directory or working_tree.root}: cannot be listed: {reason}. "
                "Fix its permissions, or add it to `exclude` or to a .gitignore file."
            )


def _contains_old_name(rules: RuleSet, tree: FileTree, patterns: Sequence[str]) -> bool:
    """Return whether the rules rename a path in `patterns`, which then matches nothing after `apply`."""
    collector = OccurrenceCollector(rules, SemanticDatabase(Project(tree, rules.files)))
    results_by_path = collector.scan_paths([pattern.strip("/") for pattern in patterns])
    return any(result.occurrences for result in results_by_path.values())
