"""Deferred imports for the steps that most runs do not reach."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.transaction.backups import BackupDirectory
    from codemods.transaction.records import TransactionRecord


def run_formatters(commands: Sequence[str], root: str, paths: Sequence[str]) -> None:
    """Run each of `commands` on `paths`."""
    from codemods.transaction.formatters import run_formatter

    for command in commands:
        run_formatter(command, root, paths)


def create_backup_directory(root: str, journal_directory: str) -> BackupDirectory:
    """Return a `BackupDirectory` for the rollbacks of one process."""
    from codemods.transaction.backups import BackupDirectory

    return BackupDirectory(root, journal_directory)


def extract_version_1_transactions(database: sqlite3.Connection) -> list[tuple[TransactionRecord, dict[str, bytes]]]:
    """Return the transactions of a version 1 journal with their original contents, and drop its tables."""
    from codemods.transaction.journal_v1 import extract_transactions

    return extract_transactions(database)


def get_user_state_directory() -> str:
    """Return the platform's directory for the state of codemods."""
    from platformdirs import user_state_dir

    return user_state_dir("codemods")


def move_across_file_systems(source: str, target: str) -> None:
    """Copy `source` to `target` with its metadata, and delete `source`."""
    import shutil

    shutil.move(source, target)
