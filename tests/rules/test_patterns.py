"""Gitignore patterns match the same paths as in git."""

import pytest

from codemods.base.globs import compile_globs
from tests.support.harness import run_shell

CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit unknown".split()
PATTERNS = [
    *(f"x[[:{name}:]]" for name in CLASSES),
    "x[![:digit:]]",
    "x[a[:digit:][:upper:]]",
    "x[:digit:]",
    "x\\",
    "x[",
]
PATHS = [f"x{chr(code)}" for code in range(1, 128) if chr(code) not in "/\n"]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_pattern_matches_as_in_git(repo, pattern):
    root = repo({".gitignore": pattern + "\n"})
    ignored = run_shell("git check-ignore -z --stdin", root, "\0".join(PATHS).encode()).stdout.decode().split("\0")[:-1]
    assert list(filter(compile_globs((pattern,)), PATHS)) == ignored
