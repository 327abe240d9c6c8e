"""What the benchmarks share: a temporary clone, and the measurement of one command."""

import compileall
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import codemods
from codemods.cache.content_ids import TIMESTAMP_RESOLUTION_NS
from codemods.cache.fact_cache import CACHE_DIRECTORY_NAME

SOURCE_SUFFIXES = (".py", ".h", ".hpp", ".cc", ".cpp", ".cu")
HOOK_FILE_COUNT = 3


class CacheState(StrEnum):
    """The state of the summary cache at the start of a measurement."""

    COLD = "cold"
    WARM = "warm"


class Measurement(NamedTuple):
    """The cost of one run of a command."""

    seconds: float
    """Wall time."""
    peak_megabytes: float
    """The resident memory of the largest process."""


@contextmanager
def open_temporary_clone(repository: Path) -> Iterator[Path]:
    """Yield a clone of `repository`, whose parent directory is free for other files. Bytecode is compiled first."""
    compileall.compile_dir(Path(codemods.__file__).parent, quiet=1)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as directory:
        run_shell(f"git clone -q --shared {shlex.quote(str(repository.resolve()))} tree; sync", Path(directory))
        yield Path(directory, "tree")


def reset_clone(tree: Path) -> None:
    """Restore the files of `tree`, and delete its journal. The summary cache is kept."""
    run_shell("git reset -q --hard; git clean -qfdx; rm -rf .git/codemods; sync", tree)


def set_cache_state(state: CacheState, command: str, tree: Path, environment: Mapping[str, str] | None = None) -> None:
    """Delete the summary cache of `tree`, or fill it by running `command`, which must modify no file."""
    if state is CacheState.COLD:
        run_shell(f"rm -rf .git/{CACHE_DIRECTORY_NAME}", tree)
        return
    # The cache does not record the status of a file that was just written.
    time.sleep(TIMESTAMP_RESOLUTION_NS / 1e9)
    measure_command(command, tree, environment)


def list_source_paths(tree: Path) -> list[str]:
    """Return the tracked Python and C++ files of `tree`."""
    return [path for path in run_shell("git ls-files -z", tree).split("\0") if path.endswith(SOURCE_SUFFIXES)]


def sample_hook_paths(tree: Path) -> list[str]:
    """Return the source files that represent one commit in a hook, sampled with a fixed seed."""
    return random.Random(0).sample(list_source_paths(tree), HOOK_FILE_COUNT)


def sample_matching_paths(tree: Path, word: str, suffixes: tuple[str, ...]) -> list[str]:
    """Return the files of one commit that have one of `suffixes` and contain `word`, sampled with a fixed seed."""
    matching_paths = run_shell(f"git grep -lzwF {shlex.quote(word)} || true", tree).split("\0")
    paths = [path for path in matching_paths if path.endswith(suffixes)]
    return random.Random(0).sample(paths, min(HOOK_FILE_COUNT, len(paths)))


def run_shell(command: str, tree: Path) -> str:
    """Return the stdout of `command`, run in `tree`. Raise if it fails."""
    return subprocess.run(command, shell=True, cwd=tree, check=True, capture_output=True, text=True).stdout


def measure_command(command: str, tree: Path, environment: Mapping[str, str] | None = None) -> Measurement:
    """Return the cost of running `command` in `tree`. Exit unless its status is 0 or 1."""
    needs_shell = re.search(r"[|$]", command)
    arguments = ["sh", "-c", command] if needs_shell else shlex.split(command)
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            arguments, cwd=tree, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            output.seek(0)
            sys.exit(f"`{command}` failed:\n{output.read().decode(errors='replace')[-2000:]}")
    return Measurement(seconds, usage.ru_maxrss / 1024)


def compute_median_seconds(measurements: Iterable[Measurement]) -> float:
    """Return the median wall time of `measurements`."""
    return statistics.median(measurement.seconds for measurement in measurements)


def print_table_header(columns: Sequence[str]) -> None:
    """Print the first two lines of a Markdown table."""
    print_table_row(columns)
    print_table_row(["---"] * len(columns))


def print_table_row(cells: Iterable[str]) -> None:
    """Print one row of a Markdown table."""
    print("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |", flush=True)
