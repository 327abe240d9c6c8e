"""Deferred imports: a run without a match needs no Python analysis."""

from collections.abc import Callable, Sequence

from codemods.changes.occurrences import Occurrence
from codemods.rules.model import Rule
from codemods.semantic.database import SemanticDatabase


def load_occurrence_finder() -> Callable[[Sequence[Rule], SemanticDatabase], dict[str, list[Occurrence]]]:
    """Return the function `find_parameter_occurrences`."""
    from codemods.refactorings.python.parameters.occurrence_finder import find_parameter_occurrences

    return find_parameter_occurrences
