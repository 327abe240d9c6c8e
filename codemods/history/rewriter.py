"""Rewrite a commit and its parent with the rules, so that their difference uses the new names."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.errors import CodemodsError
from codemods.changes.occurrences import get_rename_key
from codemods.changes.plan import FileOperation, Hold, Plan
from codemods.history.rebase_formatter import TreeFormatter
from codemods.history.replay import replay_migration
from codemods.history.repository import Repository, writes_content
from codemods.planner.pipeline import build_plan
from codemods.project.project import Project
from codemods.rules.model import RuleSet, get_unqualified_name
from codemods.search.scanner import SearchMatch, SearchPattern, create_literal_pattern
from codemods.syntax.source_file import SourceFile
from codemods.workspace.file_tree import FileTree
from codemods.workspace.git_tree import GitTree
from codemods.workspace.path_filter import ALL_PATHS, PathFilter


class _Exemptions(NamedTuple):
    """The old names that upstream retains."""

    names: frozenset[tuple[str, str]]
    """Each is a path, or `ALL_PATHS`, and a name."""
    holds: Sequence[Hold]


class CommitRewriter:
    """Rewrites the commits of one branch, oldest first, consistently with the migration in `upstream`."""

    def __init__(
        self, repository: Repository, rules: RuleSet, upstream: FileTree, formatter: TreeFormatter | None = None
    ) -> None:
        self._repository, self._rules, self._upstream = repository, rules, upstream
        self._formatter = formatter
        self._upstream_project = Project(upstream, rules.files)
        self.holds: set[Hold] = set()
        """The holds that the rewritten commits introduce."""

    def rewrite_commit(self, commit: str, parent: str | None = None) -> str:
        """Return a commit that makes the change of `commit` with the new names: `commit` itself if no rule matches."""
        options = ("-r", "--root", "--no-commit-id", "--name-only", "--no-renames")
        path_filter = PathFilter(analyzed_paths=frozenset(self._repository.list_records("diff-tree", *options, commit)))
        with ExitStack() as stack:
            tree = stack.enter_context(self._repository.open_tree(commit))
            plan = build_plan(self._rules, tree, path_filter)
            parent_plan = Plan()
            if parent:
                parent_tree = stack.enter_context(self._repository.open_tree(parent))
                parent_plan = build_plan(self._rules, parent_tree, path_filter)
            if not (plan.all_occurrences or parent_plan.all_occurrences):
                return commit

            exemptions = self._upstream_exemptions
            path_filter = path_filter._replace(exempted_names=exemptions.names)
            known_names = {hold.name for hold in (*exemptions.holds, *parent_plan.holds)}
            new_holds = {hold for hold in plan.holds if hold.name not in known_names} - self.holds
            earlier_holds = [*exemptions.holds, *self.holds]
            self.holds |= new_holds

            new_parent = None
            if parent:
                parent_plan = self._replan_with_holds(parent_plan, parent_tree, path_filter, earlier_holds)
                if new_holds and not self._can_revert_renames(new_holds, parent_plan, parent_tree):
                    parent_plan = replay_migration(self._rules, parent_tree, path_filter, [*earlier_holds, *new_holds])
                new_parent = self._copy_commit(commit, self._write_tree(parent, parent_tree, parent_plan), None)
            plan = self._replan_with_holds(plan, tree, path_filter, [*earlier_holds, *new_holds])
            return self._copy_commit(commit, self._write_tree(commit, tree, plan), new_parent)

    def _replan_with_holds(self, plan: Plan, tree: FileTree, path_filter: PathFilter, holds: Sequence[Hold]) -> Plan:
        """Return `plan` with exactly `holds` and the exemptions of `path_filter`."""
        if plan.holds or holds or path_filter.exempted_names:
            return replay_migration(self._rules, tree, path_filter, holds)
        return plan

    def _can_revert_renames(self, holds: set[Hold], parent_plan: Plan, parent_tree: FileTree) -> bool:
        """Return whether a commit that introduces `holds` changes every upstream file that has their new names."""
        names = {hold.name for hold in holds}
        if any(rule.is_retirement and rule.old in names for rule in self._rules.rules):
            return False
        occurrences = (occurrence for result in parent_plan.applied_occurrences for occurrence in result.occurrences)
        new_names = {occurrence.new or "" for occurrence in occurrences if get_rename_key(occurrence) in names}
        patterns = [_build_search_pattern(new_name) for new_name in new_names]
        contents = {
            change.new_path: change.after if change.edits else parent_tree.read(change.path)
            for change in parent_plan.changes
            if change.operation is not FileOperation.DELETE
        }

        def has_planned_content(source: SourceFile, _matches: list[SearchMatch]) -> bool:
            return contents.get(source.path) == source.content

        return all(self._upstream_project.search(patterns, self._upstream.paths, has_planned_content))

    @cached_property
    def _upstream_exemptions(self) -> _Exemptions:
        """A name is exempt in each file that retains it, and everywhere if upstream has not renamed it at all."""
        plan = build_plan(self._rules, self._upstream, PathFilter(analyzed_paths=frozenset(self._upstream.paths)))
        names: set[tuple[str, str]] = set()
        new_names: dict[str, str] = {}
        for source, occurrences in plan.applied_occurrences:
            for occurrence in occurrences:
                names.add((source.path, get_rename_key(occurrence)))
                if occurrence.rule.is_retirement:
                    # No new name shows that upstream has applied the rule, so the code of the branch is not deleted.
                    names.add((ALL_PATHS, get_rename_key(occurrence)))
                elif not occurrence.rule.spec.is_explicit_move:
                    new_names[get_rename_key(occurrence)] = occurrence.new or ""
                elif source.is_path:
                    names.add((ALL_PATHS, get_rename_key(occurrence)))
        matched_indexes = self._upstream_project.find_matching_patterns(
            [_build_search_pattern(name) for name in new_names.values()]
        )
        names.update((ALL_PATHS, name) for index, name in enumerate(new_names) if index not in matched_indexes)
        return _Exemptions(frozenset(names), plan.holds)

    def _write_tree(self, commit: str, tree: GitTree, plan: Plan) -> str:
        """Store the tree of `commit` as `apply` would leave it, and return its id."""
        tree_id = self._repository.write_tree(commit, self._repository.store_changes(plan.changes, tree.entries))
        paths = [change.new_path for change in plan.changes if writes_content(change) and not change.is_link]
        if not (self._formatter and paths):
            return tree_id
        try:
            return self._formatter.format_tree(tree_id, paths)
        except CodemodsError as error:
            raise CodemodsError(f"cannot format the files of commit {commit}: {error}") from None

    def _copy_commit(self, commit: str, tree_id: str, parent: str | None) -> str:
        """Return a copy of `commit` with the same identities, dates, encoding and message, and no signature."""
        header, separator, message = self._repository.read_bytes("cat-file", "commit", commit).partition(b"\n\n")
        lines = [encode(f"tree {tree_id}")]
        if parent:
            lines.append(encode(f"parent {parent}"))
        lines += re.findall(rb"(?m)^(?:author|committer|encoding) .*", header)
        content = b"\n".join(lines) + separator + message
        return self._repository.run("hash-object", "-t", "commit", "-w", "--literally", "--stdin", stdin=content)


def _build_search_pattern(name: str) -> SearchPattern:
    # NUL occurs in no text file.
    return create_literal_pattern(get_unqualified_name(name) or "\0", first_match_only=True)
