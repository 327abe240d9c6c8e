"""The depth of recursion: the interpreter's limit, and queries on a cyclic or deeply nested program."""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Generic, TypeVar

from codemods.base.limits import MAX_NESTING

Result = TypeVar("Result")
_MIN_RECURSION_LIMIT = 50 * MAX_NESTING
_saved_limits: list[int] = []
"""The recursion limit at the start of each active `preserve_recursion_limit` block, in any thread."""
_saved_limits_lock = Lock()


def raise_recursion_limit() -> None:
    """Let a recursive parser or visitor, which has many frames for each level, reach `MAX_NESTING`."""
    if sys.getrecursionlimit() < _MIN_RECURSION_LIMIT:
        sys.setrecursionlimit(_MIN_RECURSION_LIMIT)


@contextmanager
def preserve_recursion_limit() -> Iterator[None]:
    """Undo `raise_recursion_limit` when the last active block ends, since all threads share the limit."""
    with _saved_limits_lock:
        _saved_limits.append(sys.getrecursionlimit())
    try:
        yield
    finally:
        with _saved_limits_lock:
            saved_limit = _saved_limits.pop()
            if not _saved_limits:
                sys.setrecursionlimit(saved_limit)


class RecursionGuard(Generic[Result]):
    """Tracks the queries that are in progress."""

    def __init__(self, *, max_depth: int, cycle_result: Result, overflow_result: Result) -> None:
        self._max_depth = max_depth
        self._cycle_result = cycle_result
        self._overflow_result = overflow_result
        self._active_keys: set[Hashable] = set()

    def run_query(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Return `compute()`, `cycle_result` if `key` is in progress, or `overflow_result` beyond `max_depth`."""
        if key in self._active_keys:
            return self._cycle_result
        if len(self._active_keys) > self._max_depth:
            return self._overflow_result
        self._active_keys.add(key)
        try:
            return compute()
        finally:
            self._active_keys.remove(key)
