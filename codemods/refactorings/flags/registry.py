"""Deferred import of the flag analysis, which a check with no match does not need."""

from collections.abc import Callable, Mapping, Sequence

from codemods.changes.occurrences import Occurrence
from codemods.project.project import Project
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase


def load_flag_inverter() -> Callable[[Sequence[Rule], SemanticDatabase], Mapping[str, Sequence[Occurrence]]]:
    """Return `invert_flags`."""
    from codemods.refactorings.flags.inversion import invert_flags

    return invert_flags


def load_flag_retirer() -> Callable[[Sequence[Rule], Project, Sequence[str]], Mapping[str, Sequence[Occurrence]]]:
    """Return `retire_flags`."""
    from codemods.refactorings.flags.retirement.analysis import retire_flags

    return retire_flags
