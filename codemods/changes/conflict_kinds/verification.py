"""Conflicts that `apply --verify` reports."""

from enum import auto

from codemods.base.conflict_kind import ConflictKind


class VerificationConflict(ConflictKind):
    COMMAND_FAILED = auto()
    COMMAND_NOT_STARTED = auto()
