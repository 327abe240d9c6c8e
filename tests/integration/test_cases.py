"""Each case is a repository before and after one command. tests/support/case_format.py defines the format."""

import tomllib
from pathlib import Path

import pytest

from tests.support.harness import run_case

CASE_FILES = sorted(Path(__file__).parent.glob("cases/*.toml"))
CASES = [case for file in CASE_FILES for case in tomllib.loads(file.read_text(encoding="utf-8"))["case"]]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case, tmp_path):
    run_case(case, tmp_path)
