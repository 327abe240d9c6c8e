"""After a retirement, g++ and CMake select the same branches of generated conditionals as before."""

import itertools
import random
import subprocess
from typing import NamedTuple

import pytest

from codemods import rule
from tests.support.memory import migrate

RETIRED_VALUES = {"YES_F": True, "NO_F": False}
FREE_FLAGS = ("A", "B", "C")
BLOCK_COUNT = 150


class Dialect(NamedTuple):
    path: str
    command: tuple[str, ...]
    operands: tuple[str, ...]
    operators: tuple[str, ...]
    negation: str
    keywords: tuple[str, str, str, str]
    statement: str
    settings: dict[bool, str]


PREPROCESSOR = Dialect(
    "a.cc",
    ("g++", "-E", "-P"),
    ("{}", "defined({})", "defined {}", "({} == 0)", "(defined({}) + A > 1)"),
    (" && ", " || ", "&&", " || \\\n  "),
    "!",
    ("#if {}", "#elif {}", "#else", "#endif"),
    "line_{}",
    {True: "#undef {0}\n#define {0} 1\n", False: "#undef {0}\n"},
)
CMAKE = Dialect(
    "a.cmake",
    ("cmake", "-P"),
    ("{}", "{}", "${{{}}}", '{} STREQUAL "ON"'),
    (" AND ", " OR ", "\n  OR "),
    "NOT ",
    ("if({})", "elseif({})", "else()", "endif()"),
    "message(STATUS line_{})",
    {True: "set({} ON)\n", False: "set({} OFF)\n"},
)


def generate_condition(generator, dialect, depth):
    text = ""
    for index in range(generator.randint(1, 6 if depth == 0 else 3)):
        if index:
            text += generator.choice(dialect.operators)
        if generator.random() < 0.3:
            text += dialect.negation
        if depth < 2 and generator.random() < 0.25:
            text += f"({generate_condition(generator, dialect, depth + 1)})"
        else:
            text += generator.choice(dialect.operands).format(generator.choice([*FREE_FLAGS, *RETIRED_VALUES]))
    return text


def generate_block(generator, dialect, line_numbers, depth):
    opening, alternative, fallback, closing = dialect.keywords
    headers = [opening, *[alternative] * generator.randint(0, 2), *[fallback] * generator.randint(0, 1)]
    for header in headers:
        yield "  " * depth + header.format(generate_condition(generator, dialect, 0))
        if generator.random() < 0.8:
            yield "  " * (depth + 1) + dialect.statement.format(next(line_numbers))
        if depth < 2 and generator.random() < 0.3:
            yield from generate_block(generator, dialect, line_numbers, depth + 1)
    yield "  " * depth + closing


def evaluate_all_settings(directory, dialect, text, fixed_values):
    """Return the output of one process that evaluates `text` under each setting of `FREE_FLAGS`."""
    script = "cmake_minimum_required(VERSION 3.16)\n" if dialect is CMAKE else ""
    for values in itertools.product((False, True), repeat=len(FREE_FLAGS)):
        settings = dict(zip(FREE_FLAGS, values, strict=True)) | fixed_values
        script += "".join(dialect.settings[value].format(name) for name, value in settings.items())
        script += f"{dialect.statement.format('separator')}\n{text}"
    (directory / dialect.path).write_text(script)
    command = [*dialect.command, dialect.path]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize("dialect", [PREPROCESSOR, CMAKE], ids=["preprocessor", "cmake"])
def test_new_file_equals_old_file_with_the_retired_values(tmp_path, dialect):
    generator, line_numbers = random.Random(1), itertools.count()
    blocks = (generate_block(generator, dialect, line_numbers, 0) for _ in range(BLOCK_COUNT))
    before = "".join(f"{line}\n" for block in blocks for line in block)
    rules = [rule("flags", name, value) for name, value in RETIRED_VALUES.items()]
    after = migrate({dialect.path: before}, *rules)[dialect.path]
    assert not any(name in after for name in RETIRED_VALUES)
    expected_output = evaluate_all_settings(tmp_path, dialect, before, RETIRED_VALUES)
    assert evaluate_all_settings(tmp_path, dialect, after, {}) == expected_output
