"""A rename in a generated program is held, or it preserves the program's output."""

import subprocess
import sys
from random import Random

import pytest

from codemods import rule
from tests.support.harness import write_tree
from tests.support.memory import apply_plan, build_test_plan
from tests.support.program_generator import CLASS_NAMES, NAMES, ProgramGenerator, TargetKind

SEED_COUNT = 12
MIN_APPLIED_SHARE = 0.5


def generate_rename(seed, kind):
    """Return the files of a program, and a rule. One rule in three has a new name that may already occur."""
    random = Random(f"{kind.name} {seed}")
    program = ProgramGenerator(random)
    while not program.targets[kind]:
        program = ProgramGenerator(random)
    old = random.choice(program.targets[kind])
    prefix, separator, name = old.removesuffix(")").rpartition("(" if kind is TargetKind.PARAMETER else ".")
    new_name = "fresh_name"
    if random.random() < 1 / 3:
        new_name = random.choice([other for other in (CLASS_NAMES if name in CLASS_NAMES else NAMES) if other != name])
    new = f"{prefix}({new_name})" if separator == "(" else f"{prefix}.{new_name}"
    return program.files, rule("symbols", old, new)


def run_program(files, directory):
    """Return the stdout and the stderr of main.py."""
    write_tree(directory, files)
    process = subprocess.run(
        [sys.executable, "-BES", "main.py"], cwd=directory, capture_output=True, text=True, check=False
    )
    return process.stdout, process.stderr


@pytest.mark.parametrize("kind", TargetKind, ids=lambda kind: kind.name.lower())
def test_rename_preserves_output_or_is_held(kind, tmp_path):
    applied_count = 0
    for seed in range(SEED_COUNT):
        files, rename = generate_rename(seed, kind)
        plan = build_test_plan(files, rename)
        migrated_files = apply_plan(files, plan)
        description = f"seed {seed}: {rename.old} -> {rename.new}"
        if plan.holds:
            assert migrated_files == files, description
            continue
        applied_count += 1
        assert migrated_files != files, description
        expected_output, errors = run_program(files, tmp_path / f"{seed}-before")
        assert expected_output and not errors, description
        assert run_program(migrated_files, tmp_path / f"{seed}-after") == (expected_output, ""), description
    assert applied_count >= MIN_APPLIED_SHARE * SEED_COUNT
