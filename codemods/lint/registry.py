"""Deferred imports. A hook that finds nothing needs neither the baseline nor git's diff."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.lint.baseline import BaselineResult
    from codemods.lint.findings import Finding
    from codemods.lint.introduced_findings import BranchSearchResult
    from codemods.rules.model import RuleSet
    from codemods.workspace.file_tree import FileTree
    from codemods.workspace.path_filter import PathFilter
    from codemods.workspace.working_tree import WorkingTree


def load_baseline_filter() -> "Callable[[RuleSet, FileTree, PathFilter, list[Finding], bytes], BaselineResult]":
    """Return `baseline.apply_baseline`."""
    from codemods.lint.baseline import apply_baseline

    return apply_baseline


def load_branch_search() -> "Callable[[RuleSet, WorkingTree, FileTree, PathFilter, str], BranchSearchResult]":
    """Return `introduced_findings.search_since`."""
    from codemods.lint.introduced_findings import search_since

    return search_since


def load_staged_path_lister() -> Callable[[str], list[str]]:
    """Return `git.diff.list_staged_paths`."""
    from codemods.git.diff import list_staged_paths

    return list_staged_paths
