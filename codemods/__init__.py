"""Rename code across Python, C++ and CMake, and reject new occurrences of the old names."""

from typing import TYPE_CHECKING

from codemods.api import apply, check, commit, diff, preview, rebase, scan, undo
from codemods.base.errors import CodemodsError
from codemods.report.registry import load_result_types
from codemods.rules.loader import rule
from codemods.rules.model import Rule

if TYPE_CHECKING:
    from codemods.changes.plan import Change, Hold, Plan
    from codemods.lint.findings import Finding

__all__ = [
    "Change",
    "CodemodsError",
    "Finding",
    "Hold",
    "Plan",
    "Rule",
    "apply",
    "check",
    "commit",
    "diff",
    "preview",
    "rebase",
    "rule",
    "scan",
    "undo",
]


def __getattr__(name: str) -> type:
    """Return a result type. Its import is deferred, so that it overlaps with git's listing of the files."""
    if name not in __all__:
        raise AttributeError(f"module 'codemods' has no attribute {name!r}")
    return load_result_types()[name]
