"""Which findings a branch introduces, for `check --since`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from codemods.git.diff import AddedLines, find_added_lines, find_merge_base, renumber_filtered_files
from codemods.lint.findings import Finding, SearchResult, collect_findings, search_files
from codemods.rules.model import RuleSet
from codemods.workspace.file_tree import FileAttributes, FileTree, UnreadableEntry
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree


class BranchSearchResult(NamedTuple):
    """The result of searching the files that a branch changes."""

    changed_files: PathFilter
    search_result: SearchResult
    introduced_findings: set[Finding]


class _TreeBeforeMoves:
    """A view of a tree in which moved files have their current content at their previous paths."""

    def __init__(self, tree: FileTree, new_path_by_old_path: Mapping[str, str]) -> None:
        self.root = tree.root
        self._tree = tree
        self._new_path_by_old_path = new_path_by_old_path

    @cached_property
    def paths(self) -> Sequence[str]:
        """The current paths and the previous paths of the moved files."""
        return sorted({*self._tree.paths, *self._new_path_by_old_path})

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the current content of the file that was at `path`."""
        return self._tree.read(self._new_path_by_old_path.get(path, path))

    def read_sparse_file(self, path: str) -> bytes | UnreadableEntry:
        """Return the indexed content of the file that was at `path`."""
        return self._tree.read_sparse_file(self._new_path_by_old_path.get(path, path))

    def get_attributes(self, path: str) -> FileAttributes:
        """Return the attributes of `path`, with the encoding of the new path, from which the content is read."""
        encoding = self._tree.get_attributes(self._new_path_by_old_path.get(path, path)).working_tree_encoding
        return self._tree.get_attributes(path)._replace(working_tree_encoding=encoding)


def search_since(
    rules: RuleSet, working_tree: WorkingTree, tree: FileTree, path_filter: PathFilter, since: str
) -> BranchSearchResult:
    """Search the files of `path_filter` that differ between `tree` and its merge base with the revision `since`."""
    working_tree.require_git("--since")
    merge_base = find_merge_base(tree.root, since)
    additions = find_added_lines(tree.root, merge_base, staged=tree is not working_tree)
    changed_files = PathFilter(frozenset(filter(path_filter.contains, additions)), ())
    search_result = search_files(rules, tree, changed_files)
    additions = {finding.path: additions[finding.path] for finding in search_result.findings}
    if tree is working_tree:
        additions |= renumber_filtered_files(working_tree, merge_base, additions)
    introduced_findings = _select_introduced_findings(rules, tree, search_result.findings, additions)
    return BranchSearchResult(changed_files, search_result, introduced_findings)


def _select_introduced_findings(
    rules: RuleSet, tree: FileTree, findings: Sequence[Finding], additions: Mapping[str, AddedLines]
) -> set[Finding]:
    """Return the `findings` that are on added lines, or that were not findings at their file's previous path."""
    old_paths = {finding.path: additions[finding.path].old_path for finding in findings}
    moves = {old_path: path for path, old_path in old_paths.items() if old_path not in ("", path)}
    # The path determines exclusion, language and file category, so a move alone can introduce a finding.
    previous_findings = (
        collect_findings(rules, _TreeBeforeMoves(tree, moves), PathFilter(frozenset(moves), ())) if moves else []
    )
    previous_keys = {_build_finding_key(finding, moves[finding.path]) for finding in previous_findings}

    def is_introduced(finding: Finding) -> bool:
        addition = additions[finding.path]
        if addition.lines is None or finding.line in addition.lines:
            return True
        return addition.old_path != finding.path and _build_finding_key(finding, finding.path) not in previous_keys

    return set(filter(is_introduced, findings))


def _build_finding_key(finding: Finding, path: str) -> tuple[str, int, int, str]:
    # A move shifts the column of a finding in the path itself.
    return path, finding.line, finding.column if finding.line else 0, finding.text
