"""Map a pure function over many items on all cores.

Threads are slower here, because each small read and scan reacquires the GIL. A process pool takes as long to start as
a scan of 5,000 files takes. So workers are forked where that is safe; elsewhere the caller does all the work.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NoReturn, TypeVar

from codemods.base.errors import CodemodsError
from codemods.base.registry import load_pickle

Item = TypeVar("Item")
Result = TypeVar("Result")
ProgressCallback = Callable[[float], None]
BatchRunner = Callable[[Iterable[int], ProgressCallback], dict[int, Result]]
"""Processes the batches with the given indexes, and returns the results by index."""

MAX_WORKERS = 8
MAX_BATCHES = 128  # A batch index fits in one byte.
MIN_PARALLEL_ITEMS = 200
_GC_ALLOCATION_THRESHOLD = 1_000_000


def _ignore_progress(progress_fraction: float) -> None:
    pass


progress_callback: ContextVar[ProgressCallback] = ContextVar("progress_callback", default=_ignore_progress)
_is_nested: ContextVar[bool] = ContextVar("is_nested", default=False)


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cycle collector in the block. A plan's objects all stay alive, so it would free nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def parallel_filter_map(
    function: Callable[[Item], Result | None], items: Sequence[Item], *, min_parallel_items: int = MIN_PARALLEL_ITEMS
) -> list[Result]:
    """Return the results of `function` that are not None, in the order of `items`.

    Workers are forked only for at least `min_parallel_items` items, and never by a nested call.
    """
    if _is_nested.get():
        return _filter_map(function, items)
    batch_size = len(items) // MAX_BATCHES + 1
    batch_count = -(-len(items) // batch_size)

    def run_batches(indexes: Iterable[int], report_progress: ProgressCallback) -> dict[int, list[Result]]:
        results_by_index = {}
        for index in indexes:
            results_by_index[index] = _filter_map(function, items[index * batch_size : (index + 1) * batch_size])
            # While the collector is paused, a very large plan examines each new object once.
            if gc.get_count()[0] > _GC_ALLOCATION_THRESHOLD:
                gc.collect(0)
            report_progress((index + 1) / batch_count)
        return results_by_index

    worker_count = min(_count_workers(), batch_count) if len(items) >= min_parallel_items else 1
    token = _is_nested.set(True)
    try:
        if worker_count > 1:
            batches = _run_workers(run_batches, batch_count, worker_count)
        else:
            batches = run_batches(range(batch_count), progress_callback.get())
    finally:
        _is_nested.reset(token)
    return [result for index in range(batch_count) for result in batches[index]]


def _filter_map(function: Callable[[Item], Result | None], items: Sequence[Item]) -> list[Result]:
    return [result for result in map(function, items) if result is not None]


def _count_workers() -> int:
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    core_count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(core_count or 1, MAX_WORKERS)


def _run_workers(run_batches: BatchRunner[Result], batch_count: int, worker_count: int) -> dict[int, Result]:
    pickle = load_pickle()
    # A pipe of batch indexes is the queue: an idle worker reads the next byte.
    queue_read_fd, queue_write_fd = os.pipe()
    os.write(queue_write_fd, bytes(range(batch_count)))
    os.close(queue_write_fd)
    indexes = (byte[0] for byte in iter(lambda: os.read(queue_read_fd, 1), b""))
    result_fd_by_pid = {}
    try:
        for _ in range(worker_count - 1):
            result_read_fd, result_write_fd = os.pipe()
            if (pid := os.fork()) == 0:
                os.close(result_read_fd)
                _run_worker(run_batches, indexes, result_write_fd)
            os.close(result_write_fd)
            result_fd_by_pid[pid] = result_read_fd
        results_by_index = run_batches(indexes, progress_callback.get())
        for result_read_fd in result_fd_by_pid.values():
            try:
                with open(result_read_fd, "rb", closefd=False) as stream:
                    outcome = pickle.load(stream)
            except (EOFError, pickle.UnpicklingError):
                raise CodemodsError("a worker process died. The machine may be out of memory.") from None
            if isinstance(outcome, BaseException):
                raise outcome
            results_by_index |= outcome
        return results_by_index
    finally:
        os.close(queue_read_fd)
        for pid, result_read_fd in result_fd_by_pid.items():
            os.close(result_read_fd)
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _run_worker(run_batches: BatchRunner[Result], indexes: Iterable[int], result_write_fd: int) -> NoReturn:
    pickle = load_pickle()
    try:
        outcome: object
        try:
            outcome = run_batches(indexes, _ignore_progress)
        except Exception as error:
            outcome = error
        with open(result_write_fd, "wb") as stream:
            pickle.dump(outcome, stream, pickle.HIGHEST_PROTOCOL)
    finally:
        os._exit(0)
