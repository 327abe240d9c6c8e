"""Save the uncommitted edits that `git rebase --abort` and `--skip` discard."""

import filecmp
import os
import shutil
from pathlib import Path

from codemods.base.errors import CodemodsError
from codemods.git.repository import GitRepository
from codemods.history.index import read_index
from codemods.transaction.backups import create_timestamped_directory

_BACKUP_DIRECTORY = "codemods-rebase-backups"


def save_uncommitted_files(repository: GitRepository) -> Path:
    """Copy each file that git's reset may overwrite to a new directory, and return that directory."""
    root = Path(repository.root)
    paths = [
        path for path in _list_overwritable_paths(repository) if (root / path).is_file() or (root / path).is_symlink()
    ]
    parent_directory = repository.get_git_path(_BACKUP_DIRECTORY)
    try:
        backup_directory = Path(create_timestamped_directory(parent_directory))
        for path in paths:
            (backup_directory / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / path, backup_directory / path, follow_symlinks=False)
    except OSError as error:
        raise CodemodsError(
            f"cannot save the uncommitted edits in {parent_directory}: {error}. Nothing was changed."
        ) from None
    return backup_directory


def prune_backup(backup_directory: Path, root: str) -> Path | None:
    """Delete the copies that are identical in the working tree `root`. Return `backup_directory` if any remains."""
    for path in list(backup_directory.rglob("*")):
        if _is_identical(path, Path(root, path.relative_to(backup_directory))):
            path.unlink()
    for directory, _, _ in os.walk(backup_directory, topdown=False):
        if not os.listdir(directory):
            os.rmdir(directory)
    return backup_directory if backup_directory.exists() else None


def _list_overwritable_paths(repository: GitRepository) -> set[str]:
    paths = set(repository.list_records("diff-index", "--name-only", "--no-renames", "HEAD"))
    paths.update(path for path, entry in read_index(repository).items() if entry.hides_local_edits)
    # An untracked or ignored file can occupy a path that the original branch tracks.
    original_head_path = Path(repository.get_git_path("rebase-merge/orig-head"))
    if original_head_path.exists() and (original_head := original_head_path.read_text(encoding="ascii").strip()):
        options = ("-r", "--name-only", "--no-renames", "--diff-filter=A")
        paths.update(repository.list_records("diff-tree", *options, "HEAD", original_head))
    return paths


def _is_identical(copy: Path, original: Path) -> bool:
    if copy.is_symlink() or original.is_symlink():
        return copy.is_symlink() and original.is_symlink() and os.readlink(copy) == os.readlink(original)
    return copy.is_file() and original.is_file() and filecmp.cmp(copy, original, shallow=False)
