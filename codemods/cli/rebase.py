"""`codemods rebase`."""

import sys

import click

from codemods import api
from codemods.base.errors import CodemodsError
from codemods.base.escaping import escape_control_characters, escape_lines
from codemods.cli.options import CommonOptions, add_rule_options
from codemods.cli.terminal import ExitCode, select_theme, show_progress, write_stderr
from codemods.git.repository import GitRepository
from codemods.history.rebase import OLD_TIP_REF, RebaseAction, RebaseResult, resume_rebase
from codemods.report.holds import format_holds
from codemods.report.style import format_count
from codemods.workspace.working_tree import WorkingTree

_RESUME_HINT = "Next: fix the files, `git add` them, and run `codemods rebase --continue` (or `--skip`, or `--abort`)."


@click.command("rebase")
@click.argument("upstream", required=False)
@add_rule_options
@click.option(
    "--formatter",
    "formatters",
    multiple=True,
    metavar="CMD",
    help="Run CMD on the edited files of each commit, as apply did. Repeatable.",
)
@click.option("--continue", "action", flag_value="continue", help="Continue after a conflict, as git rebase does.")
@click.option("--skip", "action", flag_value="skip", help="Omit the commit that conflicts.")
@click.option("--abort", "action", flag_value="abort", help="Restore the original branch.")
def run_rebase(
    options: CommonOptions, upstream: str | None, formatters: tuple[str, ...], action: str | None
) -> ExitCode:
    """Rebase the current branch, written with the old names, onto the migration in UPSTREAM.

    With no rule options, the rules are UPSTREAM's.

    \b
    Example:
      codemods rebase origin/main
    """
    if bool(upstream) == bool(action):
        raise click.UsageError("Pass either UPSTREAM, or one of --continue, --skip and --abort.")
    repository = GitRepository(WorkingTree(options.root))
    initial_state = _get_repository_state(repository)
    try:
        if upstream:
            return _start_rebase(options, repository, upstream, formatters)
        return _resume_rebase(repository, RebaseAction(action))
    except (CodemodsError, KeyboardInterrupt) as error:
        # Exit status 2 means that nothing changed.
        if _get_repository_state(repository) == initial_state:
            raise
        write_stderr(escape_lines(str(error) or "Interrupted."))
        write_stderr("The repository has changed: see `git status`.")
        return ExitCode.FINDINGS


def _get_repository_state(repository: GitRepository) -> tuple[str | None, str | None]:
    return repository.resolve_commit("HEAD"), repository.operation


def _start_rebase(
    options: CommonOptions, repository: GitRepository, upstream: str, formatters: tuple[str, ...]
) -> ExitCode:
    with show_progress():
        result = api.rebase(
            upstream,
            options.root,
            options.rules,
            options.allow_scripts,
            options.compile_commands,
            formatters=formatters,
        )
    commits = format_count(result.commit_count, "commit")
    success_message = f"Rebased {commits} onto {escape_control_characters(upstream)}. The old tip is {OLD_TIP_REF}."
    return _report_result(repository, result, success_message)


def _resume_rebase(repository: GitRepository, action: RebaseAction) -> ExitCode:
    success_message = "Aborted." if action is RebaseAction.ABORT else "Rebased."
    return _report_result(repository, resume_rebase(repository, action), success_message)


def _report_result(repository: GitRepository, result: RebaseResult, success_message: str) -> ExitCode:
    for line in format_holds(result.holds, select_theme(sys.stderr)):
        write_stderr(line)
    if result.backup_directory:
        backup_directory = escape_control_characters(str(result.backup_directory))
        write_stderr(f"The uncommitted files that git discarded are saved in {backup_directory}")
    if not result.conflict:
        write_stderr(success_message)
        return ExitCode.FINDINGS if result.holds else ExitCode.SUCCESS
    write_stderr(escape_lines(result.conflict))
    if repository.operation == "rebase":
        write_stderr(_RESUME_HINT)
    return ExitCode.FINDINGS
