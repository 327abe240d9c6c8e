"""The public functions, which the command line calls too. Imports are deferred to keep a hook's start short."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from codemods.base.errors import CodemodsError
from codemods.base.parallel import pause_garbage_collection
from codemods.base.recursion import preserve_recursion_limit
from codemods.rules.config_files import read_config_file, reject_subproject_rule_file
from codemods.rules.loader import MissingRuleFileError, RuleSource, load_rules
from codemods.rules.model import Rule, RuleSet
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.working_tree import WorkingTree

if TYPE_CHECKING:
    from codemods.changes.plan import Plan
    from codemods.changes.recovery import RecoveryReport
    from codemods.history.commit import CommitResult
    from codemods.history.rebase import RebaseResult
    from codemods.history.verification import VerificationRun, Verifier
    from codemods.lint.findings import Finding
    from codemods.lint.fixes import Fixes
    from codemods.lint.runner import CheckResult
    from codemods.planner.inventory import Inventory
    from codemods.planner.subsets import Migration
    from codemods.semantic.database import SemanticDatabase
    from codemods.transaction.writer import Writer
    from codemods.workspace.file_tree import FileTree

Path = str | os.PathLike[str]
Rules = RuleSource | Iterable[RuleSource]
Paths = Path | Iterable[Path]
Result = TypeVar("Result")


@preserve_recursion_limit()
def preview(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
) -> Plan:
    """Return the plan that `apply` would write, without writing it.

    `root` is any directory of the repository. `rules` are files, packs or `rule(...)` values, and default to the
    repository's rule file. `paths` restrict the changes. `compile_commands` is the directory of a
    compilation database, with which clangd resolves C++ occurrences. Relative paths start from `root`.
    """
    with _open_project(root, rules, paths, allow_scripts, compile_commands) as context:
        return _build_plan(context)


@preserve_recursion_limit()
def scan(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
) -> Inventory:
    """Return statistics for each matched name, including the names that may belong to another project."""
    from codemods.planner.inventory import build_inventory

    return build_inventory(preview(root, rules, paths, allow_scripts, compile_commands))


def diff(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
) -> bytes:
    """Return the plan as a unified diff that `git apply` accepts."""
    from codemods.report.diff import render_diff

    return render_diff(preview(root, rules, paths, allow_scripts, compile_commands).changes)


@preserve_recursion_limit()
def apply(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
    *,
    whole_names: bool = False,
    formatters: Sequence[str] = (),
    verify: str | Sequence[str] = (),
    on_run: Callable[[VerificationRun], None] | None = None,
) -> Plan:
    """Write the edits and moves, and return the plan. Held names are unchanged, and are in its `holds`.

    With `whole_names`, `paths` only choose the names. Each is renamed everywhere, unless the baseline has it.
    Each of the `formatters` is a command that is run on the edited files, within the same undo.
    The names with which one of the commands in `verify` fails are held. `on_run` is called before each run of them.
    """
    from codemods.history.apply import apply_plan

    with (
        _open_recovered_writer(WorkingTree(root)) as (writer, recovery),
        _open_project(root, rules, paths, allow_scripts, compile_commands, may_have_moved=whole_names) as context,
    ):

        def write_plan(plan: Plan) -> Plan:
            apply_plan(writer, plan, formatters, track_moves=whole_names)
            return plan._replace(recovery=recovery)

        if not verify:
            return write_plan(_build_plan(context, whole_names=whole_names))
        from codemods.history.verification import Verifier

        verifier = Verifier(writer, verify, formatters, recovery, on_run)
        return _write_verified(verifier, context, lambda migration: write_plan(migration.plan), whole_names=whole_names)


@preserve_recursion_limit()
def commit(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
    *,
    formatters: Sequence[str] = (),
    split: str | None = None,
    verify: str | Sequence[str] = (),
    on_run: Callable[[VerificationRun], None] | None = None,
) -> CommitResult:
    """Run `apply`, commit only its changes, and return the commits. `split` is "rule" or "owner"."""
    from codemods.git.repository import GitRepository
    from codemods.history.commit import commit_plan
    from codemods.history.splitting import parse_split_mode

    split_mode = parse_split_mode(split) if split else None
    working_tree = WorkingTree(root)
    repository = GitRepository(working_tree)
    with _open_recovered_writer(working_tree) as (writer, recovery):

        def write_commits(rule_set: RuleSet, path_filter: PathFilter, plan: Plan) -> CommitResult:
            plan = plan._replace(recovery=recovery)
            return commit_plan(writer, rule_set, path_filter, plan, formatters=formatters, split=split_mode)

        repository.ensure_can_commit()
        with _open_project(root, rules, paths, allow_scripts, compile_commands) as context:
            if verify:
                from codemods.history.verification import Verifier

                verifier = Verifier(writer, verify, formatters, recovery, on_run)
                return _write_verified(verifier, context, lambda migration: write_commits(*migration))
            plan = _build_plan(context)
        return write_commits(context.rules, context.path_filter, plan)


@preserve_recursion_limit()
def rebase(
    upstream: str,
    root: Path = ".",
    rules: Rules = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
    *,
    formatters: Sequence[str] = (),
) -> RebaseResult:
    """Rebase the current branch onto the migration in `upstream`. `rules` default to upstream's rule file.

    `formatters` are those that the migration was applied with. They run on the edited files of each commit.
    """
    from codemods.history.rebase import rebase_branch
    from codemods.history.repository import Repository

    with closing(WorkingTree(root)) as working_tree:
        return rebase_branch(
            Repository(working_tree),
            upstream,
            lambda tree: _load_rules(rules, working_tree, tree, allow_scripts, compile_commands),
            formatters,
        )


def undo(root: Path = ".") -> list[str]:
    """Revert the last `apply`, and return the restored paths."""
    return roll_back(root).restored_paths


def roll_back(root: Path = ".") -> RecoveryReport:
    """Revert the last `apply`, and return the restored files, the kept files and their backups."""
    from codemods.history.apply import undo_last_run

    return undo_last_run(WorkingTree(root))


def check(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
    *,
    since: str | None = None,
    staged: bool = False,
    baseline: bool = True,
) -> list[Finding]:
    """Return a finding for each occurrence of an old or banned name that is not in the baseline."""
    return run_check(
        root, rules, paths, allow_scripts, compile_commands, since=since, staged=staged, baseline=baseline
    ).findings


@preserve_recursion_limit()
def run_check(
    root: Path,
    rules: Rules,
    paths: Paths,
    allow_scripts: bool,
    compile_commands: Path | None,
    *,
    since: str | None,
    staged: bool,
    baseline: bool,
) -> CheckResult:
    """Return the findings of `check`, with the baseline's statistics and the skipped files."""
    with _open_project(root, rules, paths, allow_scripts, compile_commands, staged=staged, is_check=True) as context:
        from codemods.lint.runner import run_check

        return run_check(
            context.rules, context.working_tree, context.tree, context.path_filter, since=since, use_baseline=baseline
        )


@preserve_recursion_limit()
def compute_fixes(
    root: Path = ".",
    rules: Rules = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
    *,
    staged: bool = False,
) -> Fixes:
    """Return the edits that fix each finding."""
    from codemods.lint.fixes import build_fixes

    with _open_project(root, rules, (), allow_scripts, compile_commands, staged=staged) as context:
        return build_fixes(_build_plan(context))


@preserve_recursion_limit()
def write_baseline(
    root: Path = ".",
    rules: Rules = (),
    paths: Paths = (),
    allow_scripts: bool = False,
    compile_commands: Path | None = None,
) -> int:
    """Record the current findings, so that `check` suppresses them, and return their count."""
    from codemods.lint.baseline_file import update_baseline_file

    with _open_project(root, rules, paths, allow_scripts, compile_commands) as context:
        return update_baseline_file(context.rules, context.working_tree, context.path_filter)


@contextmanager
def _open_recovered_writer(working_tree: WorkingTree) -> Iterator[tuple[Writer, RecoveryReport]]:
    """Yield the writer after it has rolled back any interrupted run. An error in the block reports each rollback."""
    from codemods.history.apply import recover_working_tree
    from codemods.report.recovery import format_error_with_reports
    from codemods.transaction.writer import RollbackError, open_writer

    with open_writer(working_tree) as writer:
        recovery = recover_working_tree(writer)
        try:
            yield writer, recovery
        except RollbackError as error:
            raise CodemodsError(format_error_with_reports(error, [error.report, recovery])) from None
        except CodemodsError as error:
            if recovery.was_interrupted or recovery.replaced_files:
                raise CodemodsError(format_error_with_reports(error, [recovery])) from None
            raise


def _write_verified(
    verifier: Verifier, context: RunContext, write: Callable[[Migration], Result], *, whole_names: bool = False
) -> Result:
    """Return the result of `write` for the part of the plan of `context` that passes `verifier`."""
    from codemods.planner.subsets import Migration, collect_applied_keys

    database = _create_database(context)
    plan = _build_plan(context, database, whole_names=whole_names)
    path_filter = context.path_filter
    if whole_names:
        path_filter = PathFilter(selected_names=frozenset(collect_applied_keys(plan)))
    return verifier.write_passing_subset(Migration(context.rules, path_filter, plan), database, write)


class RunContext(NamedTuple):
    rules: RuleSet
    working_tree: WorkingTree
    tree: FileTree
    """The working tree, or the index."""
    path_filter: PathFilter


@contextmanager
def _open_project(
    root: Path,
    rules: Rules,
    paths: Paths,
    allow_scripts: bool,
    compile_commands: Path | None,
    *,
    staged: bool = False,
    may_have_moved: bool = False,
    is_check: bool = False,
) -> Iterator[RunContext]:
    working_tree = WorkingTree(root)
    path_filter = working_tree.build_path_filter(
        [paths] if isinstance(paths, str | os.PathLike) else paths, may_have_moved=may_have_moved or staged
    )
    with pause_garbage_collection(), ExitStack() as stack:
        tree: FileTree = stack.enter_context(closing(working_tree))
        if staged:
            from codemods.workspace.git_tree import GitTree

            working_tree.require_git("--staged")
            tree = stack.enter_context(closing(GitTree.from_index(working_tree.root)))
        elif path_filter.directories:
            working_tree.start_listing()
        # A commit must succeed directly after `init --pre-commit`, when the rule file has no rule yet.
        is_hook = (is_check or may_have_moved) and (staged or not path_filter.directories)
        rule_set = _load_rules(
            rules, working_tree, tree, allow_scripts, compile_commands, staged=staged, allow_template=is_hook
        )
        yield RunContext(rule_set, working_tree, tree, path_filter)


def _load_rules(
    rules: Rules,
    working_tree: WorkingTree,
    tree: FileTree,
    allow_scripts: bool,
    compile_commands: Path | None,
    *,
    staged: bool = False,
    allow_template: bool = False,
) -> RuleSet:
    """Return `rules`, or else those at the root of `tree`. Unless `staged`, the working tree's are the fallback."""
    sources = [rules] if isinstance(rules, str | os.PathLike | Rule) else list(rules)
    if not sources:
        reject_subproject_rule_file(working_tree)

    def read_at_root(path: str) -> bytes | None:
        content = read_config_file(working_tree, tree, path)
        return working_tree.read_config_file(path) if content is None and not staged else content

    try:
        rule_set = load_rules(
            sources,
            tree.root,
            working_tree.start,
            read_at_root,
            allow_scripts=allow_scripts,
            allow_template=allow_template,
        )
    except MissingRuleFileError as error:
        if not staged:
            raise
        raise CodemodsError(f"{error} --staged reads the rule file from the index: `git add` it first.") from None
    if compile_commands is None:
        return rule_set
    return _attach_build_directory(rule_set, os.path.abspath(os.path.join(working_tree.start, compile_commands)))


def _attach_build_directory(rule_set: RuleSet, directory: str) -> RuleSet:
    """Return `rule_set` with the `build_directory` of each rule set. Raise if clangd or the database is missing."""
    import pathlib

    from codemods.semantic.cpp.compilation_database import find_clangd, load_compile_commands

    find_clangd()
    load_compile_commands(pathlib.Path(directory))
    return rule_set._replace(rules=tuple(rule._replace(build_directory=directory) for rule in rule_set.rules))


def _create_database(context: RunContext) -> SemanticDatabase:
    from codemods.project.project import Project
    from codemods.semantic.database import SemanticDatabase

    return SemanticDatabase(Project(context.tree, context.rules.files))


def _build_plan(context: RunContext, database: SemanticDatabase | None = None, *, whole_names: bool = False) -> Plan:
    """Return the plan for `context`. With `whole_names`, its paths select the names to rename everywhere."""
    from codemods.changes.plan import Plan
    from codemods.lint.findings import collect_findings

    path_filter = context.path_filter
    database = database or _create_database(context)
    if whole_names or not path_filter.directories:
        # Most runs of a hook end here, without importing the planner.
        findings = collect_findings(context.rules, context.tree, path_filter, database)
        if whole_names and findings:
            from codemods.lint.baseline_file import exclude_baselined_names

            findings = exclude_baselined_names(context.working_tree, findings)
            names = frozenset(finding.rule.get_rename_key(finding.old) for finding in findings)
            path_filter = PathFilter(selected_names=names)
        if not findings:
            return Plan()
    from codemods.lint.coverage import reject_unreadable_directories
    from codemods.planner.pipeline import build_plan

    # An unreadable directory would keep its old names.
    if path_filter.directories and context.tree is context.working_tree:
        reject_unreadable_directories(context.rules, context.working_tree, path_filter)
    return build_plan(context.rules, context.tree, path_filter, database)
