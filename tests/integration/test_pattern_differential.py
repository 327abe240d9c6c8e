"""Seeded property: a pattern matches the same ranges as in ast-grep, on code for which both define the result."""

import json
import random
import subprocess

import pytest

from codemods import rule
from tests.support.harness import ENV
from tests.support.memory import build_test_plan

STATEMENT_COUNT = 150
# `g(a, $$$REST)` is omitted: ast-grep requires its comma, so it does not match `g(a)`.
PATTERNS = [
    "f($A)",
    "f($A, $B)",
    "g($$$ARGS)",
    "g($A, $B, $$$REST)",
    "f($A, $A)",
    "f(g($$$ARGS), $_)",
    "$A.size()",
    "$A + $B",
    "$A * 2",
    "$A == $B",
    "$A[$B]",
]
# The path, the file and one statement. ast-grep reads `f(a)` alone as a C++ declaration, so it gets a context.
LANGUAGES = {
    "python": ("a.py", "{}", "x = {}\n"),
    "cpp": ("a.cc", "void run() {{\n{}}}\n", "  x = {};\n"),
}
CPP_SELECTORS = {")": "call_expression", "]": "subscript_expression"}


def generate_expression(generator, depth):
    """Return an expression of at most `depth` levels, without redundant parentheses."""
    if depth == 0:
        return generator.choice(["a", "a", "b", "2", '"f(a)"'])
    left, right = (generate_expression(generator, generator.randrange(depth)) for _ in range(2))
    forms = [
        f"f({left})",
        f"f({left}, {right})",
        f"f({left},\n    {left})",
        "g()",
        f"g({left}, {right}, b)",
        f"g({left}).size()",
        f"b[{left}]",
        f"{left} + {right}",
        f"{left} * {right}",
        f"h(g({left}) == g({right}))",
    ]
    return generator.choice(forms)


def find_ast_grep_ranges(language, pattern, text):
    matcher = pattern
    if language == "cpp":
        selector = CPP_SELECTORS.get(pattern[-1], "binary_expression")
        matcher = {"context": f"int x = {pattern};", "selector": selector}
    inline_rule = json.dumps({"id": "pattern", "language": language, "rule": {"pattern": matcher}})
    arguments = ["ast-grep", "scan", "--stdin", "--json", "--inline-rules", inline_rule]
    process = subprocess.run(arguments, input=text.encode(), env=ENV, capture_output=True, check=True)
    offsets = (match["range"]["byteOffset"] for match in json.loads(process.stdout))
    return {(offset["start"], offset["end"]) for offset in offsets}


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_matches_equal_those_of_ast_grep(language, pattern):
    path, file_format, statement_format = LANGUAGES[language]
    generator = random.Random(pattern)
    statements = (statement_format.format(generate_expression(generator, 4)) for _ in range(STATEMENT_COUNT))
    text = file_format.format("".join(statements))
    plan = build_test_plan({path: text}, rule("patterns", pattern, why="A ban.", languages=[language]))
    ranges = {(found.start, found.end) for result in plan.all_occurrences for found in result.occurrences}
    assert ranges
    assert ranges == find_ast_grep_ranges(language, pattern, text)
