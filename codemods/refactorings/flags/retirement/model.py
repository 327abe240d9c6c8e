"""The retired usages of one file, and the rewrites that remove them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.changes.conflict_kinds.flags import RetirementConflict


class RetiredName(NamedTuple):
    """One occurrence of the name of a retired flag."""

    start: int
    end: int
    value: bool


class RetiredNames:
    """The occurrences in one file that a rule applies to. A suppressed occurrence is absent, so it stays unknown."""

    def __init__(self, names: Iterable[RetiredName]) -> None:
        self._names = sorted(names)
        self._starts = [name.start for name in self._names]

    def find_in_range(self, start: int, end: int) -> list[RetiredName]:
        """Return the occurrences that start in the range from `start` to `end`."""
        return self._names[bisect_left(self._starts, start) : bisect_left(self._starts, end)]


class Rewrite(NamedTuple):
    """The edits of one construct, which resolve every retired name from `start` to `end`."""

    start: int
    end: int
    edits: Sequence[TextEdit]

    @classmethod
    def from_edit(cls, edit: TextEdit) -> "Rewrite":
        """Return the rewrite that consists of `edit`."""
        return cls(edit.start, edit.end, [edit])


Outcome = Rewrite | RetirementConflict | None
"""The result for one usage: its edits, the reason to hold the flag, or None for a mention that is not changed."""


def format_cmake_value(value: bool) -> bytes:
    """Return the text to which a reference to an option with `value` expands."""
    return b"ON" if value else b"OFF"
