"""Deferred imports of the script frameworks: Bowler is optional, and a Bowler script does not need LibCST."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from types import ModuleType
from typing import Any, NamedTuple

from codemods.refactorings.scripts.transform import Transform
from codemods.semantic.database import SemanticDatabase


class BowlerAdapter(NamedTuple):
    disable_execution: Callable[[], AbstractContextManager[object]]
    build_transform: Callable[[Any], Transform]


def load_bowler_adapter() -> BowlerAdapter:
    """Return the functions of `bowler_adapter`, or raise `ImportError` if Bowler is not installed."""
    from codemods.refactorings.scripts.bowler_adapter import build_transform, disable_execution

    return BowlerAdapter(disable_execution, build_transform)


def load_libcst_adapter() -> Callable[[ModuleType, SemanticDatabase], Transform | None]:
    """Return `libcst_adapter.build_transform`."""
    from codemods.refactorings.scripts.libcst_adapter import build_transform

    return build_transform
