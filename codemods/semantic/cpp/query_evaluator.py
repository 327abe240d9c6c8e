"""Memoized recursive queries, whose partial results do not outlive the outermost query."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")
_MAX_DEPTH = 40


class QueryEvaluator:
    """A result is provisional if it depends on the fallback of a cyclic or very deep query.

    It then depends on which query is outermost, so it is cached only until that one returns.
    """

    def __init__(self) -> None:
        self._depth = 0
        self._is_provisional = False
        """Whether the result of the innermost running query is provisional."""
        self._provisional_results: dict[Hashable, Any] = {}

    def evaluate(self, cache: dict[Any, Any], key: Hashable, compute: Callable[[], Result], fallback: Result) -> Result:
        """Return the result of `compute`, which `cache` keeps under `key`. The `key` must be unique in all caches."""
        result: Result
        if key in cache:
            result = cache[key]
            return result
        if key in self._provisional_results or self._depth >= _MAX_DEPTH:
            self.mark_provisional()
            result = self._provisional_results.get(key, fallback)
            return result
        is_caller_provisional, self._is_provisional = self._is_provisional, False
        self._provisional_results[key] = fallback
        self._depth += 1
        try:
            result = compute()
            if self._is_provisional:
                self._provisional_results[key] = result
            else:
                del self._provisional_results[key]
                cache[key] = result
        finally:
            self._depth -= 1
            self._is_provisional |= is_caller_provisional
            if not self._depth:
                self._provisional_results.clear()
        return result

    def mark_provisional(self) -> None:
        """Record that the running queries have read a partial result."""
        self._is_provisional = True
