"""Time codemods and comparable tools on a git repository.

    python benchmarks/run.py TREE [--word OLD NEW] [--python OLD NEW] [--cpp OLD NEW] [--member OLD NEW]
                             [--only REGEX] [--runs N]

The default names are Paddle's. The commands run in a temporary clone, so TREE is not modified.
Tools that are not installed are skipped. The summary cache is cold unless the name of a benchmark says "warm".
"""

import argparse
import random
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from timing import (
    CacheState,
    Measurement,
    compute_median_seconds,
    list_source_paths,
    measure_command,
    open_temporary_clone,
    print_table_header,
    print_table_row,
    reset_clone,
    run_shell,
    sample_hook_paths,
    sample_matching_paths,
    set_cache_state,
)

MAX_REPEATED_SECONDS = 10
PATTERNS = (
    ("cpp", "PADDLE_ENFORCE_EQ($A, true, $$$M)", "PADDLE_ENFORCE($A, $$$M)"),
    ("python", "self.assertTrue(numpy.allclose($$$A))", "numpy.testing.assert_allclose($$$A)"),
    ("cpp", "$V.size() == 0", "$V.empty()"),
    ("cpp", "VLOG(0)", "LOG(INFO)"),
    ("cpp", "std::pow($X, 0.5)", "std::sqrt($X)"),
    ("python", "len($X) == 0", "not $X"),
    ("python", "self.assertEqual($A, True)", "self.assertIs($A, True)"),
)
STARTUP_COMMAND = {"import click": f"{sys.executable} -c 'import click'"}
RETIRED_FLAG = "PADDLE_WITH_HIP"


@dataclass(frozen=True)
class Benchmark:
    """A codemods command, and the commands to compare it with."""

    name: str
    command: str
    compared_commands: dict[str, str]
    """By tool name."""
    modifies_files: bool = False
    setup: str = ""
    teardown: str = ""
    cache_state: CacheState = CacheState.COLD


def write_name_lists(tree: Path, name_count: int) -> None:
    """Write names.txt, names.toml and names.sed beside `tree`, for identifiers sampled from it with a fixed seed."""
    identifiers: set[bytes] = set()
    for path in list_source_paths(tree):
        if (tree / path).is_file():
            identifiers.update(re.findall(rb"\b[A-Za-z]\w{7,60}\b", (tree / path).read_bytes()))
    sample = random.Random(0).sample(sorted(identifiers), min(name_count, len(identifiers)))
    names = [identifier.decode() for identifier in sample]
    tree.with_name("names.txt").write_text("".join(f"{name}\n" for name in names))
    tree.with_name("names.toml").write_text("[names]\n" + "".join(f'{name} = "{name}_v2"\n' for name in names))
    tree.with_name("names.sed").write_text("".join(f"s/\\b{name}\\b/{name}_v2/g\n" for name in names))


def iter_read_benchmarks(tree: Path, options: argparse.Namespace) -> Iterator[Benchmark]:
    """Yield the benchmarks of `check` and `scan`."""
    old, new = options.word
    word_rule, name_rules = f"--word {old} {new}", f"-r {tree.parent}/names.toml"
    hook_paths = shlex.join(sample_hook_paths(tree))
    full_check = {"full check": f"codemods check --no-baseline {name_rules}"}
    yield Benchmark("check, 1 word", f"codemods check {word_rule}", {"rg": f"rg -in {old} ."})
    yield Benchmark("check, 1,000 names", f"codemods check {name_rules}", {"rg": f"rg -wFf {tree.parent}/names.txt ."})
    yield Benchmark("check, 3 files", f"codemods check {word_rule} {hook_paths}", STARTUP_COMMAND)
    yield Benchmark("check, 3 files, 1,000 names", f"codemods check {name_rules} {hook_paths}", STARTUP_COMMAND)
    yield Benchmark("check --since", f"codemods check --since HEAD~20 {name_rules}", full_check)
    yield Benchmark(
        "check with a baseline",
        f"codemods check {name_rules}",
        full_check,
        setup=f"codemods check --write-baseline {name_rules}",
        teardown="rm .codemods-baseline",
    )
    yield Benchmark("scan, 1 word", f"codemods scan {word_rule}", {"diff": f"codemods diff {word_rule}"})


def iter_cache_states(benchmark: Benchmark) -> Iterator[Benchmark]:
    """Yield `benchmark` with a cold and with a warm cache."""
    for state in CacheState:
        yield replace(benchmark, name=f"{benchmark.name}, {state} cache", cache_state=state)


def iter_symbol_hook_benchmarks(tree: Path, options: argparse.Namespace) -> Iterator[Benchmark]:
    """Yield the benchmarks of `check` with a symbol rule, on files that contain the unqualified name."""
    cpp_suffixes = (".cc", ".cpp")
    for description, (old, new), suffixes in (
        ("a C++ namespace", options.cpp, cpp_suffixes),
        ("a C++ member", options.member, cpp_suffixes),
        ("a Python function", options.python, (".py",)),
    ):
        if paths := sample_matching_paths(tree, re.split(r"::|\.", old)[-1], suffixes):
            command = shlex.join(["codemods", "check", "--symbol", old, new, *paths])
            yield from iter_cache_states(Benchmark(f"check, 3 files, {description}", command, STARTUP_COMMAND))


def iter_apply_benchmarks(tree: Path, options: argparse.Namespace) -> Iterator[Benchmark]:
    """Yield the benchmarks of `apply`."""
    old, new = options.word
    sed_script = ";".join(f"s/{style(old)}/{style(new)}/g" for style in (str.lower, str.upper, str.capitalize))
    yield Benchmark(
        "apply, 1 word",
        f"codemods apply --word {old} {new}",
        {
            "sed": f"rg -il0 {old} . | xargs -0 sed -i '{sed_script}'",
            "repren": f"repren -q --full --preserve-case --from {old} --to {new} .",
        },
        modifies_files=True,
    )
    yield Benchmark(
        "apply, 1,000 names",
        f"codemods apply -r {tree.parent}/names.toml",
        {"sed": f"rg -l0 -wFf {tree.parent}/names.txt . | xargs -0 sed -i -f {tree.parent}/names.sed"},
        modifies_files=True,
    )
    old, new = options.cpp
    namespace_benchmark = Benchmark(
        "apply, a C++ namespace",
        f"codemods apply --symbol {old} {new}",
        {"ast-grep": shlex.join(["ast-grep", "run", "-l", "cpp", "-p", f"{old}::$F", "-r", f"{new}::$F", "-U", "."])},
        modifies_files=True,
    )
    yield from iter_cache_states(namespace_benchmark)
    old, new = options.python
    codemod = f"rename.RenameCommand --old_name {old} --new_name {new} --no-format"
    matching_paths = f"$(rg -lw -tpy {old.rpartition('.')[2]} .)"
    yield Benchmark(
        "apply, a Python function",
        f"codemods apply --symbol {old} {new}",
        {"LibCST": f"python -m libcst.tool initialize . && python -m libcst.tool codemod {codemod} {matching_paths}"},
        modifies_files=True,
    )


def iter_rewrite_benchmarks() -> Iterator[Benchmark]:
    """Yield the benchmarks of structural patterns and of flag retirement."""
    for language, old, new in PATTERNS:
        # ast-grep does not resolve imports, so it gets the alias that the code uses.
        literal_old, literal_new = (template.replace("numpy.", "np.") for template in (old, new))
        yield Benchmark(
            f"apply, pattern `{old}`",
            shlex.join(["codemods", "apply", "--pattern", language, old, new]),
            {"ast-grep": shlex.join(["ast-grep", "run", "-l", language, "-p", literal_old, "-r", literal_new, "-U"])},
            modifies_files=True,
        )
    matching_paths = f"rg -lw0 -g '*.{{h,cc,cu,cuh,kps}}' {RETIRED_FLAG} ."
    yield Benchmark(
        "apply, a retired flag",
        f"codemods apply --flag {RETIRED_FLAG} false",
        {"unifdef": f"{matching_paths} | xargs -0 -P2 -n100 unifdef -m -U{RETIRED_FLAG} || true"},
        modifies_files=True,
    )


def measure_benchmark(benchmark: Benchmark, tree: Path, run_count: int) -> dict[str, list[Measurement]]:
    """Return the measurements by tool. The tools alternate, so that the machine's load affects them equally."""
    commands = {"codemods": benchmark.command}
    commands |= {
        tool: command for tool, command in benchmark.compared_commands.items() if shutil.which(command.split()[0])
    }
    samples: dict[str, list[Measurement]] = {tool: [] for tool in commands}
    run_shell(benchmark.setup, tree)
    for _ in range(run_count):
        for tool, command in commands.items():
            if samples[tool] and samples[tool][0].seconds >= MAX_REPEATED_SECONDS:
                continue
            if tool == "codemods":
                set_cache_state(benchmark.cache_state, command.replace("codemods apply", "codemods diff"), tree)
            samples[tool].append(measure_command(command, tree))
            if benchmark.modifies_files:
                reset_clone(tree)
    run_shell(benchmark.teardown, tree)
    return samples


def format_cells(samples: dict[str, list[Measurement]]) -> list[str]:
    """Return the time and the memory of codemods, and its comparison with the other tools."""
    seconds_by_tool = {tool: compute_median_seconds(measurements) for tool, measurements in samples.items()}
    codemods_seconds = seconds_by_tool.pop("codemods")
    comparisons = []
    for tool, seconds in seconds_by_tool.items():
        if seconds > codemods_seconds:
            comparisons.append(f"{tool} {seconds:.3f} s: {seconds / codemods_seconds:.1f} x faster")
        else:
            comparisons.append(f"{tool} {seconds:.3f} s: {codemods_seconds / seconds:.2f} x its time")
    peak_megabytes = max(measurement.peak_megabytes for measurement in samples["codemods"])
    return [f"{codemods_seconds:.3f} s", f"{peak_megabytes:.0f} MB", "; ".join(comparisons)]


def main() -> None:
    """Print a Markdown table with one row for each benchmark."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--word", nargs=2, default=["mkldnn", "onednn"], metavar=("OLD", "NEW"))
    python_names = ["paddle.base.framework.in_pir_mode", "paddle.base.framework.in_new_ir_mode"]
    parser.add_argument("--python", nargs=2, default=python_names, metavar=("OLD", "NEW"))
    parser.add_argument("--cpp", nargs=2, default=["common::errors", "phi::failures"], metavar=("OLD", "NEW"))
    member_names = ["phi::DenseTensor::Resize", "phi::DenseTensor::SetShape"]
    parser.add_argument("--member", nargs=2, default=member_names, metavar=("OLD", "NEW"))
    parser.add_argument("--only", default="", metavar="REGEX", help="only the benchmarks whose name matches")
    parser.add_argument("--runs", type=int, default=9, help=f"a command slower than {MAX_REPEATED_SECONDS} s runs once")
    parser.add_argument("--no-comparisons", action="store_true", help="do not run the compared tools")
    options = parser.parse_args()
    with open_temporary_clone(options.tree) as tree:
        write_name_lists(tree, 1000)
        print_table_header(["benchmark", "codemods", "peak memory", "compared tools"])
        groups = (
            iter_read_benchmarks(tree, options),
            iter_symbol_hook_benchmarks(tree, options),
            iter_apply_benchmarks(tree, options),
            iter_rewrite_benchmarks(),
        )
        for benchmark in chain(*groups):
            if not re.search(options.only, benchmark.name):
                continue
            if options.no_comparisons:
                benchmark = replace(benchmark, compared_commands={})
            print_table_row([benchmark.name, *format_cells(measure_benchmark(benchmark, tree, options.runs))])


if __name__ == "__main__":
    main()
