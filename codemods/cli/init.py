"""`codemods init`."""

from collections.abc import Collection, Iterator

import click

from codemods.base.escaping import escape_control_characters
from codemods.cli.terminal import write_stderr
from codemods.lint.installation import find_installed_source
from codemods.lint.scaffold import PRE_COMMIT_CONFIG_PATH, WORKFLOW_PATH, render_scaffold_files
from codemods.rules.loader import RULE_FILE
from codemods.transaction.atomic_files import write_files
from codemods.workspace.working_tree import WorkingTree


@click.command("init")
@click.option("--pre-commit", is_flag=True, help=f"Add the hook to {PRE_COMMIT_CONFIG_PATH}.")
@click.option("--github", is_flag=True, help=f"Write {WORKFLOW_PATH}.")
@click.option(
    "--source", metavar="REQUIREMENT", help="The pip requirement that the workflow installs, such as git+URL."
)
@click.option("--schema", "with_schema", is_flag=True, help="Write a JSON Schema, for completion in editors.")
@click.pass_obj
def run_init(root: str, pre_commit: bool, github: bool, source: str | None, with_schema: bool) -> None:
    """Write a rule file template, and on request the hook and the workflow.

    \b
    Example:
      codemods init --pre-commit --github
    """
    tree = WorkingTree(root)
    if github and not source:
        source = find_installed_source()
    contents = render_scaffold_files(
        tree.read_config_file, pre_commit=pre_commit, github=github, with_schema=with_schema, source=source
    )
    write_files(tree.root, contents)
    for line in _format_summary(contents, source):
        write_stderr(line)


def _format_summary(written_paths: Collection[str], source: str | None) -> Iterator[str]:
    if not written_paths:
        yield "No files written: all requested files exist."
    for path in written_paths:
        yield f"Wrote {path}."
    if WORKFLOW_PATH in written_paths:
        yield _format_workflow_note(source)
    if RULE_FILE in written_paths:
        yield "Next: add your rules, and run `codemods diff`."
    if PRE_COMMIT_CONFIG_PATH in written_paths:
        yield "Then: `pre-commit install`." if RULE_FILE in written_paths else "Next: `pre-commit install`."


def _format_workflow_note(source: str | None) -> str:
    if source:
        requirement = escape_control_characters(source)
        return f"The workflow installs {requirement}, unless the repository variable CODEMODS_SOURCE is set."
    return (
        f"Next: set DEFAULT_SOURCE in {WORKFLOW_PATH} to a pip requirement for codemods, such as git+URL. "
        "The repository variable CODEMODS_SOURCE overrides it, except in pull requests from forks."
    )
