"""Treat real commits as open branches: migrate the parent of each, then rebase the commit onto that.

    python benchmarks/rebase.py TREE [--word OLD NEW] [--commits N]

The commands run in a temporary clone. The result has one row for `git rebase` and one for `codemods rebase`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from timing import open_temporary_clone, print_table_header, print_table_row

IDENTITY = {f"GIT_{role}_{key}": "benchmark" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


class RebaseOutcome(NamedTuple):
    """The result of rebasing one commit with one tool."""

    exit_code: int
    has_stopped: bool
    remaining_hunk_count: int
    """The hunks that `apply` would still change. Held names do not count."""
    seconds: float


def run_command(tree: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Return the finished process, whatever its exit code."""
    environment = os.environ | IDENTITY
    return subprocess.run(arguments, cwd=tree, env=environment, capture_output=True, text=True, errors="replace")


def migrate_parent(tree: Path, commit_id: str, rule_options: list[str]) -> None:
    """Create the branch `migrated`: the parent of `commit_id`, followed by the migration."""
    run_command(tree, "git", "checkout", "-fB", "migrated", f"{commit_id}^")
    run_command(tree, "codemods", "apply", *rule_options)
    run_command(tree, "git", "add", "-Af")
    run_command(tree, "git", "commit", "-m", "Migrate")


def measure_rebase(tree: Path, commit_id: str, command: list[str], rule_options: list[str]) -> RebaseOutcome:
    """Return the outcome of running `command` on a branch at `commit_id`."""
    run_command(tree, "git", "checkout", "-fB", "topic", commit_id)
    start = time.perf_counter()
    exit_code = run_command(tree, *command).returncode
    seconds = time.perf_counter() - start
    # The abort succeeds only if a rebase is in progress.
    has_stopped = exit_code > 1 or run_command(tree, "git", "rebase", "--abort").returncode == 0
    hunk_count = 0 if has_stopped else run_command(tree, "codemods", "diff", *rule_options).stdout.count("\n@@ ")
    return RebaseOutcome(exit_code, has_stopped, hunk_count, seconds)


def format_cells(outcomes: list[RebaseOutcome]) -> list[str]:
    """Return the table cells for one tool."""
    durations = [outcome.seconds for outcome in outcomes]
    return [
        f"{sum(outcome.has_stopped for outcome in outcomes)} of {len(outcomes)}",
        str(sum(outcome.remaining_hunk_count > 0 for outcome in outcomes)),
        f"{statistics.median(durations):.2f} s",
        f"{max(durations):.2f} s",
    ]


def main() -> None:
    """Print a Markdown table with one row for each tool."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--word", nargs=2, default=["mkldnn", "onednn"], metavar=("OLD", "NEW"))
    parser.add_argument("--commits", type=int, default=30)
    options = parser.parse_args()
    rule_options = ["--word", *options.word]
    commands = {
        "git rebase": ["git", "rebase", "migrated"],
        "codemods rebase": ["codemods", "rebase", "migrated", *rule_options],
    }
    outcomes_by_tool: dict[str, list[RebaseOutcome]] = {tool: [] for tool in commands}
    with open_temporary_clone(options.tree) as tree:
        log_options = ["--no-merges", "-i", f"-G{options.word[0]}", f"-{options.commits}", "--format=%H"]
        for commit_id in run_command(tree, "git", "log", *log_options).stdout.split():
            migrate_parent(tree, commit_id, rule_options)
            for tool, command in commands.items():
                outcome = measure_rebase(tree, commit_id, command, rule_options)
                outcomes_by_tool[tool].append(outcome)
                print(commit_id[:10], tool, outcome, file=sys.stderr)
    print_table_header(["tool", "commits with conflicts", "commits with old names", "median", "slowest"])
    for tool, outcomes in outcomes_by_tool.items():
        print_table_row([tool, *format_cells(outcomes)])


if __name__ == "__main__":
    main()
