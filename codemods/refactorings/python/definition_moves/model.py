"""The unit of a definition move, and the error that holds it."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.changes.conflicts import Conflict


class MoveGroup(NamedTuple):
    """The globals that move from one module to another. Names and paths are those after all renames."""

    source_path: str
    target_path: str
    names: tuple[str, ...]


Destinations = Mapping[tuple[str, str], str]
"""The target path of every global that moves, by its source path and its name."""


class UnsafeMoveError(Exception):
    """Moving the global `name` would change the behaviour of the program."""

    def __init__(self, kind: DefinitionMoveConflict, name: str, **arguments: str) -> None:
        self.name = name
        self.conflict = Conflict(kind, tuple(arguments.items()))


def list_enclosing_initializers(path: str) -> list[str]:
    """Return the path of an `__init__.py` in each directory that contains `path`, whether or not it exists."""
    return [(directory / "__init__.py").as_posix() for directory in PurePosixPath(path).parents]
