"""Time each command, the API and the hook, with each rule of a file in turn.

    python benchmarks/matrix.py TREE RULES.toml [--runs N] [--cache cold|warm] [--baseline EXECUTABLE]

benchmarks/rules/ has such files. The commands run in a temporary clone. Times are medians, in seconds.
The summary cache is deleted before each command; with `--cache warm`, a `diff` fills it before each series.
With --baseline, each cell also has its ratio to the baseline's value: below 1 is faster or smaller.
"""

import argparse
import os
import shlex
import shutil
import sys
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from timing import (
    CacheState,
    Measurement,
    compute_median_seconds,
    measure_command,
    open_temporary_clone,
    print_table_header,
    print_table_row,
    reset_clone,
    sample_hook_paths,
    set_cache_state,
)

from codemods.rules.serializer import format_toml_value

API_SCRIPT = "import codemods, sys; codemods.diff('.', sys.argv[1])"
Samples = dict[str, list[Measurement]]
"""The measurements of one installation, by column."""


class Installation(NamedTuple):
    """One installed version of codemods."""

    executable: str
    python: str
    environment: Mapping[str, str] | None = None
    """None to inherit the environment."""


def parse_baseline(executable: str) -> Installation:
    """Return the installation of `executable`, with the Python in its directory and without PYTHONPATH."""
    path = shutil.which(executable)
    if path is None:
        raise argparse.ArgumentTypeError(f"{executable} is not an executable")
    # A link in a directory such as ~/.local/bin points into the virtual environment.
    resolved_path = Path(path).resolve()
    python = resolved_path.with_name("python")
    if not python.exists():
        raise argparse.ArgumentTypeError(f"{python} does not exist, and the API column needs it")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return Installation(str(resolved_path), str(python), environment)


def build_commands(installation: Installation, rule_file: Path, hook_paths: Sequence[str]) -> dict[str, str]:
    """Return the command of each column, in the order in which they run."""

    def build_command(name: str, *paths: str) -> str:
        return shlex.join([installation.executable, name, "-r", str(rule_file), *paths])

    return {
        "scan": build_command("scan"),
        "diff": build_command("diff"),
        "check": build_command("check"),
        "hook": build_command("check", *hook_paths),
        # -P: a tree with its own `codemods` directory must not shadow the installed package.
        "API diff": shlex.join([installation.python, "-P", "-c", API_SCRIPT, str(rule_file)]),
        "apply": build_command("apply"),
        "undo": shlex.join([installation.executable, "undo"]),
    }


def measure_rule(
    installations: Sequence[Installation],
    tree: Path,
    rule_file: Path,
    hook_paths: Sequence[str],
    run_count: int,
    cache_state: CacheState,
) -> list[Samples]:
    """Return the samples of each installation. They alternate, so that the machine's load affects them equally."""
    all_samples: list[Samples] = [{} for _ in installations]
    run_order = list(zip(installations, all_samples, strict=True))
    for _ in range(run_count):
        for installation, samples in run_order:
            commands = build_commands(installation, rule_file, hook_paths)
            for index, (column, command) in enumerate(commands.items()):
                if index == 0 or cache_state is CacheState.COLD:
                    set_cache_state(cache_state, commands["diff"], tree, installation.environment)
                samples.setdefault(column, []).append(measure_command(command, tree, installation.environment))
            # This deletes the journal, so no version opens one that another wrote.
            reset_clone(tree)
        run_order.reverse()
    return all_samples


def format_cells(samples: Samples, baseline_samples: Samples | None = None) -> list[str]:
    """Return the median time of each column and the peak memory, each with its ratio to `baseline_samples`."""
    values = _summarize_samples(samples)
    *durations, peak_megabytes = values
    cells = [*(f"{seconds:.2f}" for seconds in durations), f"{peak_megabytes:.0f} MB"]
    if baseline_samples is None:
        return cells
    return [
        f"{cell} ({value / baseline_value:.2f}x)"
        for cell, value, baseline_value in zip(cells, values, _summarize_samples(baseline_samples), strict=True)
    ]


def _summarize_samples(samples: Samples) -> list[float]:
    peak_megabytes = max(measurement.peak_megabytes for column in samples.values() for measurement in column)
    return [*map(compute_median_seconds, samples.values()), peak_megabytes]


def main() -> None:
    """Print a Markdown table with one row for each rule."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("rules", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cache", type=CacheState, choices=list(CacheState), default=CacheState.COLD)
    parser.add_argument("--baseline", type=parse_baseline, metavar="EXECUTABLE", help="another installed version")
    options = parser.parse_args()
    current_installation = Installation("codemods", sys.executable)
    installations = [current_installation, options.baseline] if options.baseline else [current_installation]
    with open_temporary_clone(options.tree) as tree:
        rule_file = tree.with_name("rule.toml")
        hook_paths = sample_hook_paths(tree)
        print_table_header(
            [
                f"rule ({options.cache} cache)",
                *build_commands(current_installation, rule_file, hook_paths),
                "peak memory",
            ]
        )
        for kind, table in tomllib.loads(options.rules.read_text(encoding="utf-8")).items():
            for old, new in table.items():
                rule_file.write_text(f"[{kind}]\n{format_toml_value(old)} = {format_toml_value(new)}\n")
                all_samples = measure_rule(installations, tree, rule_file, hook_paths, options.runs, options.cache)
                print_table_row([f"{kind} `{old}`", *format_cells(*all_samples)])


if __name__ == "__main__":
    main()
