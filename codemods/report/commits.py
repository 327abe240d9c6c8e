"""The summary of the commits that `apply --commit` created."""

from codemods.base.escaping import escape_control_characters
from codemods.history.blame import BLAME_FILE
from codemods.history.commit import CommitResult
from codemods.history.splitting import INTERDEPENDENT_COMMITS_NOTE

ABBREVIATED_ID_LENGTH = 10


def format_commit_result(result: CommitResult) -> list[str]:
    """Return one line for each commit in `result`, then the next steps. Without commits, return no lines."""
    if not result.commits:
        return []
    lines = [
        f"Committed {commit.id[:ABBREVIATED_ID_LENGTH]} {escape_control_characters(commit.subject)}"
        for commit in result.commits
    ]
    if result.are_interdependent:
        lines.append(INTERDEPENDENT_COMMITS_NOTE)
    if not result.is_blame_configured:
        lines.append(f"To make git blame skip the rename, run: git config blame.ignoreRevsFile {BLAME_FILE}")
    lines.append(f"Next: build and test. Merge without squashing, so that the ids in {BLAME_FILE} remain valid.")
    return lines
