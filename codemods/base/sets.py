"""Operations on sets."""

from collections.abc import Iterable
from typing import TypeVar

Element = TypeVar("Element")


def union_sets(sets: Iterable[Iterable[Element]]) -> frozenset[Element]:
    """Return the union of `sets`."""
    return frozenset().union(*sets)


def merge_known_sets(alternatives: Iterable[frozenset[Element] | None]) -> frozenset[Element] | None:
    """Return the union of `alternatives`, or None if one of them is None, which stands for an unknown set."""
    elements: set[Element] = set()
    for alternative in alternatives:
        if alternative is None:
            return None
        elements |= alternative
    return frozenset(elements)
