"""The result of a rollback."""

from collections.abc import Callable
from dataclasses import dataclass, field

RecoverCommit = Callable[[bytes], bool]
"""Given a commit record, returns True if HEAD has moved; otherwise restores the index and returns False."""


@dataclass
class RecoveryReport:
    """What a rollback restored and what it kept. Backup paths are absolute; other paths are relative to the root."""

    was_interrupted: bool = False
    """Whether the run was left unfinished by an earlier process, and has now been rolled back."""
    restored_paths: list[str] = field(default_factory=list)
    kept_files: dict[str, str | None] = field(default_factory=dict)
    """Each path with bytes that codemods did not write, and the backup of its original, if there is one."""
    replaced_files: dict[str, str] = field(default_factory=dict)
    """Each restored path that changed while a formatter ran, and the backup of the replaced bytes."""
