"""Read and write entries of the user's index, with the bits that git stores beside them."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from codemods.base.errors import CodemodsError
from codemods.git.objects import EXECUTABLE_MODE, SUBMODULE_MODE, TreeEntry
from codemods.git.process import get_git_directory, join_records
from codemods.git.repository import LITERAL_INDEX_CONFIG, TEMPORARY_INDEX_CONFIG, Environment, GitRepository
from codemods.history.repository import Repository
from codemods.workspace.file_tree import EntryKind, UnreadableEntry


class IndexEntry(NamedTuple):
    mode: str
    id: str
    skip_worktree: bool = False
    assume_unchanged: bool = False
    intent_to_add: bool = False

    @property
    def blob(self) -> TreeEntry:
        """The entry without its bits."""
        return TreeEntry(self.mode, self.id)

    @property
    def hides_local_edits(self) -> bool:
        """True if `git status` and `git diff-files` do not compare the file with this entry."""
        return self.skip_worktree or self.assume_unchanged


IndexEntries = Mapping[str, IndexEntry | None]
"""The entry at each path, or None for a path that is not in the index."""


def read_index(repository: GitRepository, env: Environment = None) -> dict[str, IndexEntry]:
    """Return the entries of the index. Of a path with a merge conflict, the result has the last stage."""
    empty_tree = repository.run("hash-object", "-t", "tree", "--stdin")
    options = "--cached", "--name-only", "--ita-invisible-in-index", "--ignore-submodules=none"
    added_paths = set(repository.list_records("diff-index", *options, empty_tree, "--", env=env))
    entries = {}
    for record in repository.list_records("ls-files", "--stage", "-v", env=env):
        metadata, _, path = record.partition("\t")
        tag, mode, blob_id, _ = metadata.split()
        entries[path] = IndexEntry(
            mode,
            blob_id,
            skip_worktree=tag.upper() == "S",
            assume_unchanged=tag.islower(),
            intent_to_add=path not in added_paths,
        )
    return entries


def write_index(repository: GitRepository, entries: IndexEntries) -> None:
    """Set the index entries of the given paths, with their bits. Other entries do not change."""
    if not entries:
        return
    present = {path: entry for path, entry in entries.items() if entry}
    blobs = {path: entry.blob for path, entry in present.items() if not entry.intent_to_add}
    repository.stage({path: blobs.get(path) for path in entries})
    paths_by_option = {
        "--skip-worktree": [path for path, entry in present.items() if entry.skip_worktree],
        "--assume-unchanged": [path for path, entry in present.items() if entry.assume_unchanged],
    }
    add_with_intent(repository, {path: entry.mode for path, entry in present.items() if entry.intent_to_add})
    for option, paths in paths_by_option.items():
        if paths:
            repository.run(
                "update-index", option, "-z", "--stdin", stdin=join_records(paths), config=LITERAL_INDEX_CONFIG
            )


def add_with_intent(repository: GitRepository, mode_by_path: Mapping[str, str], index_path: str | None = None) -> None:
    """Run `git add --intent-to-add` for each path, whether or not the working tree has that file now."""
    if not mode_by_path:
        return
    # No plumbing command sets this bit, and `git add` needs files, so it gets a working tree of empty ones.
    with tempfile.TemporaryDirectory() as directory:
        for path, mode in mode_by_path.items():
            placeholder = os.path.join(directory, path)
            os.makedirs(os.path.dirname(placeholder), exist_ok=True)
            os.close(os.open(placeholder, os.O_CREAT | os.O_WRONLY, 0o700 if mode == EXECUTABLE_MODE else 0o600))
        env = {
            "GIT_DIR": get_git_directory(repository.root),
            "GIT_INDEX_FILE": index_path or repository.get_git_path("index"),
            "GIT_WORK_TREE": directory,
            "GIT_LITERAL_PATHSPECS": "1",
        }
        arguments = "add", "--intent-to-add", "--force", "--ignore-removal", "--", directory
        repository.run(*arguments, env=env, config=(*TEMPORARY_INDEX_CONFIG, "core.fileMode=true"))


def refresh_index(repository: GitRepository) -> None:
    """Update the cached file status in the index. A failure only leaves the cache stale."""
    repository.run_unchecked("update-index", "-q", "--refresh")


def reject_unmerged_paths(repository: GitRepository) -> None:
    """Raise CodemodsError if the index has a merge conflict, as it can after `git stash pop`."""
    if records := repository.list_records("ls-files", "--unmerged"):
        path = min(record.partition("\t")[2] for record in records)
        raise CodemodsError(f"{path}: unresolved merge conflict. Resolve it first. Nothing was written.")


def find_modified_paths(repository: Repository, head: str, index: Mapping[str, IndexEntry]) -> set[str]:
    """Return the tracked paths whose index entry or working tree file differs from the commit `head`."""
    refresh_index(repository)
    options = "--name-only", "--no-renames", "--ignore-submodules=all"
    modified_paths = set(repository.list_records("diff-index", "--cached", *options, head, "--"))
    modified_paths.update(repository.list_records("diff-files", *options))
    hidden_paths = [
        path
        for path, entry in index.items()
        if entry.hides_local_edits
        and entry.mode != SUBMODULE_MODE
        and not _is_outside_sparse_checkout(repository, path)
    ]
    return modified_paths | _compare_contents(repository, head, hidden_paths)


def _is_outside_sparse_checkout(repository: Repository, path: str) -> bool:
    data = repository.working_tree.read(path)
    return isinstance(data, UnreadableEntry) and data.kind is EntryKind.SPARSE


def _compare_contents(repository: GitRepository, head: str, paths: Sequence[str]) -> set[str]:
    """Return those of `paths` that differ from `head`, by using a temporary index, which has no bits."""
    if not paths:
        return set()
    with repository.open_temporary_index(head) as env:
        # --info-only keeps the local edits out of the object database.
        arguments = "update-index", "--info-only", "--add", "--remove", "-z", "--stdin"
        repository.run(*arguments, stdin=join_records(paths), env=env, config=TEMPORARY_INDEX_CONFIG)
        return set(
            repository.list_records("diff-index", "--cached", "--name-only", "--no-renames", head, "--", env=env)
        )
