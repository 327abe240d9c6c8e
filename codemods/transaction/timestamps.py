"""Keep the modification times of a file's versions distinguishable for the tools that cache by them.

Python validates a `.pyc` file by its source's size and modification time in whole seconds. make and ninja rebuild an
output only if an input is strictly newer. A time in the future would hide the user's next edit from them, so these
functions wait instead of setting one.
"""

import math
import os
import time
from collections.abc import Iterable
from contextlib import suppress

# The kernel stamps files with a clock that advances once in each tick, which is at most 10 ms.
_CLOCK_TICK_SECONDS = 0.02


def wait_for_later_second(root: str, paths: Iterable[str]) -> None:
    """Return when a new version of any of `paths` would be stamped with a later second than its current version."""
    latest_time = 0.0
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            latest_time = max(latest_time, os.lstat(os.path.join(root, path)).st_mtime)
    current_time = time.time()
    next_second = math.floor(min(latest_time, current_time)) + 1
    time.sleep(max(0, next_second + _CLOCK_TICK_SECONDS - current_time))


def wait_for_bytecode_expiry(root: str, paths: Iterable[str]) -> None:
    """Return when a new version of any Python file among `paths` would invalidate its cached bytecode."""
    cached_paths = (
        path
        for path in paths
        if path.endswith(".py") and os.path.isdir(os.path.join(root, os.path.dirname(path), "__pycache__"))
    )
    wait_for_later_second(root, cached_paths)


def wait_for_clock_tick() -> None:
    """Return when a new file would be strictly newer than every file that was written before the call."""
    time.sleep(_CLOCK_TICK_SECONDS)
