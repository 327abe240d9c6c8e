"""The least fixed point of queries that depend on one another."""

from collections.abc import Callable, Hashable

from codemods.semantic.python.flow.types import NOTHING, UNKNOWN, Types

_MAX_DEPTH = 28
_MAX_QUERIES = 400
_MAX_ROUNDS = 8
_MAX_TYPES = 200


class Solver:
    """A query that exceeds a limit has an unknown result, so the limits cost precision and never soundness."""

    def __init__(self) -> None:
        self._solved: dict[Hashable, Types] = {}
        self._estimates: dict[Hashable, Types] = {}
        self._visited: set[Hashable] = set()
        self._active: set[Hashable] = set()
        self._recursive: set[Hashable] = set()
        self._is_stable = True

    def solve_query(self, key: Hashable, compute: Callable[[], Types]) -> Types:
        """Return the result of `compute`, which may call `solve_query` again, also with the same `key`."""
        if key in self._solved:
            return self._solved[key]
        if self._active:
            return self._estimate_query(key, compute)
        self._estimates = {}
        for round_index in range(_MAX_ROUNDS):
            self._visited, self._recursive, self._is_stable = set(), set(), True
            types = self._estimate_query(key, compute)
            if self._is_stable:
                self._solved |= {visited: self._estimates[visited] for visited in self._visited}
                return types
            # Each further round would exceed the limit again, at its full cost, and the result would stay unknown.
            is_over_limit = len(self._visited) >= _MAX_QUERIES and types >= UNKNOWN
            if is_over_limit and round_index > 0:
                break
        return self._solved.setdefault(key, types | UNKNOWN)

    def _estimate_query(self, key: Hashable, compute: Callable[[], Types]) -> Types:
        previous = self._estimates.get(key, NOTHING)
        if key in self._active:
            self._recursive.add(key)
        if key in self._visited:
            return previous
        if len(self._active) >= _MAX_DEPTH or len(self._visited) >= _MAX_QUERIES:
            return UNKNOWN
        self._visited.add(key)
        self._active.add(key)
        try:
            types = previous | compute()
        finally:
            self._active.remove(key)
        if len(types) > _MAX_TYPES:
            types = previous | UNKNOWN
        self._estimates[key] = types
        if types != previous and key in self._recursive:
            self._is_stable = False
        return types
