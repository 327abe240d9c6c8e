"""Run file operations in threads: system calls release the GIL."""

from collections.abc import Callable, Sequence
from threading import Thread

from codemods.base.parallel import progress_callback

THREAD_COUNT = 8
FILES_PER_TASK = 32


def run_in_threads(function: Callable[[str], None], paths: Sequence[str]) -> None:
    """Call `function` with each of `paths`. After an exception, wait for the running tasks and raise it."""
    # `concurrent.futures` imports `logging`, which takes longer than writing a hundred files.
    # Each task has adjacent paths, which reduces contention on directory locks.
    task_starts = range(0, len(paths), FILES_PER_TASK)
    pending_starts = iter(task_starts)
    errors: list[BaseException] = []

    def run_tasks() -> None:
        try:
            for start in pending_starts:
                if errors:
                    return
                for path in paths[start : start + FILES_PER_TASK]:
                    function(path)
                # Only the calling thread has the callback in its context.
                progress_callback.get()(start / len(paths))
        except BaseException as error:
            errors.append(error)

    threads = [Thread(target=run_tasks) for _ in range(min(THREAD_COUNT, len(task_starts)) - 1)]
    for thread in threads:
        thread.start()
    run_tasks()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
