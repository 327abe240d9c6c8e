"""Save the contents that a rollback can neither restore nor discard."""

import os
import shutil
import tempfile
import time
from collections import Counter
from functools import cached_property


def create_timestamped_directory(parent_directory: str) -> str:
    """Create a directory in `parent_directory` whose name starts with the current time, and return its path."""
    os.makedirs(parent_directory, exist_ok=True)
    return tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=parent_directory)


class BackupDirectory:
    """A new directory under `JOURNAL_DIRECTORY/backups`, created on first use and never deleted by codemods."""

    def __init__(self, root: str, journal_directory: str) -> None:
        self._root = root
        self._parent_directory = os.path.join(journal_directory, "backups")
        self._backup_counts: Counter[tuple[str, str]] = Counter()

    def save_original(self, path: str, data: bytes) -> str:
        """Save `data` as the original of `path`, and return the path of the backup."""
        backup_path = self._prepare_path("original", path)
        with open(backup_path, "wb") as file:
            file.write(data)
        return backup_path

    def copy_original(self, path: str, current_path: str) -> str:
        """Save the file at `current_path` as the original of `path`, and return the path of the backup."""
        return self._copy_file(current_path, self._prepare_path("original", path))

    def copy_replaced(self, path: str, current_path: str) -> str:
        """Save the file at `current_path` before `path` is restored, and return the path of the backup."""
        return self._copy_file(current_path, self._prepare_path("replaced", path))

    @cached_property
    def _directory(self) -> str:
        return create_timestamped_directory(self._parent_directory)

    def _prepare_path(self, category: str, path: str) -> str:
        """Return an unused path in `category`. Further backups of `path` are in `category-2`, `category-3`, etc."""
        self._backup_counts[category, path] += 1
        backup_count = self._backup_counts[category, path]
        backup_path = os.path.join(
            self._directory, category if backup_count == 1 else f"{category}-{backup_count}", path
        )
        os.makedirs(os.path.dirname(backup_path), exist_ok=True)
        return backup_path

    def _copy_file(self, current_path: str, backup_path: str) -> str:
        return shutil.copy(os.path.join(self._root, current_path), backup_path, follow_symlinks=False)
