"""Inheritance queries that are the same in every language. A class is any hashable key."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def find_reachable(start: Node, get_successors: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """Return the transitive closure of `get_successors`, such as a class's ancestors. Only a cycle adds `start`."""
    visited: set[Node] = set()
    pending = [start]
    while pending:
        unvisited = set(get_successors(pending.pop())) - visited
        visited |= unvisited
        pending += unvisited
    return visited


def find_override_set(
    declaring_class: Node, candidate_classes: Collection[Node], get_ancestors: Callable[[Node], Collection[Node]]
) -> list[Node]:
    """Return the `candidate_classes`, in order, whose method is the same virtual method as that of `declaring_class`.

    `candidate_classes` are the classes that declare a method of that name. `get_ancestors` is transitive.
    """
    ancestors = get_ancestors(declaring_class)
    roots = {declaring_class, *(candidate for candidate in candidate_classes if candidate in ancestors)}
    return [
        candidate
        for candidate in candidate_classes
        if candidate in roots or not roots.isdisjoint(get_ancestors(candidate))
    ]
