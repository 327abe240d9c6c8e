"""Deferred imports: a run without a match needs no Python analysis."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.refactorings.python.definition_moves.move_planner import MovePlanner


def load_move_planner() -> "type[MovePlanner]":
    """Return the class `MovePlanner`."""
    from codemods.refactorings.python.definition_moves.move_planner import MovePlanner

    return MovePlanner
