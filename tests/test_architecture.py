"""The properties that docs/architecture.md states: deferred imports, one owner of files, and determinism."""

import ast
import gc
import os
import subprocess
import sys
from collections import Counter

import libcst
import pytest

import codemods
from codemods.base import parallel
from codemods.base.enums import Language
from codemods.project.project import Project
from codemods.report.diff import render_diff
from codemods.rules.kinds import RuleKind
from codemods.syntax.cmake import lexer as cmake_lexer
from codemods.syntax.cmake import parser as cmake_parser
from codemods.syntax.cpp import lexer as cpp_lexer
from codemods.syntax.cpp import syntax_tree as cpp_syntax_tree
from codemods.syntax.python import lexer as python_lexer
from codemods.syntax.source_file import detect_language
from codemods.workspace.working_tree import WorkingTree
from tests.support.harness import make_repo, run_checked, write_tree

SCRIPT = """\
from libcst.codemod import VisitorBasedCodemodCommand


class DoubleLimit(VisitorBasedCodemodCommand):
    def leave_Integer(self, original, updated):
        return updated.with_changes(value="128") if updated.value == "64" else updated
"""
LIBRARY_FILES = {
    "CMakeLists.txt": """\
option(ONLY_CPU "No GPU" OFF)
if(ONLY_CPU)
  add_definitions(-DONLY_CPU)
endif()
add_library(core src/core.cc)
""",
    "src/core.h": "#pragma once\nnamespace core {\nint OldSum(int value);\n}\n",
    "src/core.cc": '#include "src/core.h"\nnamespace core {\nint OldSum(int value) { return value; }\n}\n',
    "pkg/__init__.py": "",
    "pkg/util.py": "def old_sum(value):\n    return value\n\n\ndef first():\n    pass\n\n\ndef second():\n    pass\n",
    "README.md": "Call `pkg.util.old_sum`, or include src/core.h.\n",
    "double_limit.py": SCRIPT,
}
PYTHON_CALLER = "from pkg.util import first, old_sum\n\nlimit_{index} = old_sum(64)  # old_sum\nfirst()\n"
CPP_CALLER = """\
#include "src/core.h"
#ifndef ONLY_CPU
int total_{index} = core::OldSum(1);  // OldSum
#endif
"""
PYTHON_SYMBOL_RULE = '[symbols]\n"pkg.util.old_sum" = "pkg.util.new_sum"\n'
RULE_FILES = {
    "paths-header": '[paths]\n"src/core.h" = "include/core.h"\n',
    "paths-module": '[paths]\n"pkg/util.py" = "pkg/arithmetic.py"\n',
    "symbols-python": PYTHON_SYMBOL_RULE,
    "symbols-parameter": '[symbols]\n"pkg.util.old_sum(value)" = "pkg.util.old_sum(operand)"\n',
    "symbols-cpp": '[symbols]\n"core::OldSum" = "core::NewSum"\n',
    "symbols-alias": '[symbols]\n"pkg.util.old_sum" = { to = "pkg.util.new_sum", alias = true }\n',
    "symbols-with-held-rule": PYTHON_SYMBOL_RULE + '"pkg.util.first" = "pkg.util.second"\n',
    "flags": '[flags]\nONLY_CPU = "!WITH_GPU"\n',
    "patterns-cpp": "[patterns]\n'core::OldSum($A)' = { to = 'core::NewSum($A, 0)', languages = ['cpp'] }\n",
    "patterns-python": "[patterns]\n'pkg.util.old_sum($A)' = { to = 'abs($A)', languages = ['python'] }\n",
    "patterns-cmake": "[patterns]\n'add_library($$$A)' = { to = 'cc_library($$$A)', languages = ['cmake'] }\n",
    "scripts": '[scripts]\nold_sum = "double_limit.py"\n',
    "text": '[text]\n"old_sum(" = "new_sum("\n',
    "regex": "[regex]\n'limit_(\\d+)' = 'bound_\\1'\n",
    "names": '[names]\nold_sum = "new_sum"\n',
    "words": '[words]\nold = "new"\n',
}
EXPECTED_HELD_KEYS = {"symbols-with-held-rule": {"pkg.util.first"}}
DEFERRED_MODULES = (
    "git",
    "libcst",
    "pathspec",
    "regex",
    "sqlite3",
    "codemods.cache",
    "codemods.checks",
    "codemods.history",
    "codemods.transaction",
    "codemods.semantic.cpp",
    "codemods.semantic.python",
    "codemods.syntax.cpp.parser",
    # `ast` itself cannot be listed, because click imports it through `inspect`.
    "codemods.syntax.python.parser",
)
API_FUNCTIONS = (codemods.preview, codemods.scan, codemods.diff, codemods.check, codemods.apply, codemods.commit)


def generate_files(caller_count):
    """Return the library and `caller_count` callers in each language. No two files have the same content."""
    files = dict(LIBRARY_FILES)
    for index in range(caller_count):
        files[f"app/caller_{index}.py"] = PYTHON_CALLER.format(index=index)
        files[f"app/caller_{index}.cc"] = CPP_CALLER.format(index=index)
    return files


def record_calls(monkeypatch, owner, function_name, get_key):
    """Return a counter of `get_key(*arguments)` over the later calls of `owner.function_name`."""
    call_counts = Counter()
    function = getattr(owner, function_name)

    def count_call(*arguments, **keywords):
        call_counts[get_key(*arguments)] += 1
        return function(*arguments, **keywords)

    monkeypatch.setattr(owner, function_name, count_call)
    return call_counts


def summarize_run(root):
    """Return everything that `diff` and `check` report, as comparable values."""
    plan = codemods.preview(root, allow_scripts=True)
    findings = codemods.check(root, allow_scripts=True)
    return render_diff(plan.changes), plan.holds, plan.skipped_occurrences, plan.review_locations, findings


def count_projects():
    gc.collect()
    return sum(type(instance) is Project for instance in gc.get_objects())


@pytest.fixture(scope="module")
def large_repository(tmp_path_factory):
    return make_repo(tmp_path_factory.mktemp("large"), generate_files(parallel.MIN_PARALLEL_ITEMS // 2 + 1))


def test_rule_files_cover_every_rule_kind():
    assert {name.partition("-")[0] for name in RULE_FILES} == set(RuleKind)


@pytest.mark.parametrize(
    "rule_name", ["words", "symbols-python", "symbols-cpp", "paths-header", "paths-module", "patterns-cmake"]
)
def test_hook_without_a_match_imports_no_deferred_module(repo, rule_name):
    unmatched_files = {"a.py": "import os\ndict(**os.environ)\n", "b.cc": "int main() {}\n", "c.cmake": "set(A 1)\n"}
    root = repo(generate_files(1) | unmatched_files | {"codemods.toml": RULE_FILES[rule_name]})
    process = run_checked(f"python -X importtime -m codemods check {' '.join(unmatched_files)}", root)
    imported_modules = {line.rpartition("|")[2].strip() for line in process.stderr.decode().splitlines()}
    assert "codemods.project.project" in imported_modules
    assert imported_modules & set(DEFERRED_MODULES) == set()


def test_hook_with_plain_word_findings_imports_no_path_or_derived_name_analysis(repo):
    root = repo({"a.cc": "int use_mkldnn;\nint mkldnn_level;\n"})
    command = [sys.executable, "-X", "importtime", "-m", "codemods", "check", "--word", "mkldnn", "onednn", "a.cc"]
    process = subprocess.run(command, cwd=root, capture_output=True, text=True)
    imported_modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "2 old names in 1 file" in process.stderr
    unneeded_modules = {
        "codemods.changes.edit_merger",
        "codemods.semantic.file_references",
        "codemods.syntax.cpp.directives",
        "codemods.syntax.derived_names",
    }
    assert imported_modules & {*unneeded_modules, *DEFERRED_MODULES} == set()


@pytest.mark.parametrize("rule_name", RULE_FILES)
def test_each_file_is_read_lexed_and_parsed_at_most_once(repo, monkeypatch, rule_name):
    files = generate_files(3)
    root = repo(files | {"codemods.toml": RULE_FILES[rule_name]})
    path_by_content = {text: path for path, text in files.items() if text}
    path_by_content |= {text.encode(): path for text, path in path_by_content.items()}

    def find_path(content, *_):
        return path_by_content.get(content if isinstance(content, str) else bytes(content))

    counts_by_step = {
        "read": record_calls(monkeypatch, WorkingTree, "read", lambda _, path: path if path in files else None),
        "lex Python": record_calls(monkeypatch, python_lexer, "lex", find_path),
        "lex C++": record_calls(monkeypatch, cpp_lexer, "lex", find_path),
        "lex CMake": record_calls(monkeypatch, cmake_lexer, "lex", find_path),
        "parse with ast": record_calls(monkeypatch, ast, "parse", find_path),
        "parse with LibCST": record_calls(monkeypatch, libcst, "parse_module", find_path),
        "parse C++": record_calls(
            monkeypatch, cpp_syntax_tree, "BlockBuilder", lambda code, start, end: (id(code), start, end)
        ),
        "parse CMake": record_calls(monkeypatch, cmake_parser, "Command", lambda *fields: repr(fields)),
    }
    plan = codemods.preview(root, allow_scripts=True)
    assert plan.changes
    assert {hold.name for hold in plan.holds} == EXPECTED_HELD_KEYS.get(rule_name, set())
    if rule_name.startswith("patterns-"):
        read_languages = {detect_language(path) for path in counts_by_step["read"] if path}
        assert read_languages - {Language.OTHER} == {rule_name.removeprefix("patterns-")}
    else:
        assert counts_by_step["read"].keys() >= files.keys()
    # The key None stands for a path that is not a file, and for a fragment or an edited version of a file.
    repeated_steps = {
        (step, key): count
        for step, counts in counts_by_step.items()
        for key, count in counts.items()
        if key is not None and count > 1
    }
    assert repeated_steps == {}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Workers need os.fork.")
@pytest.mark.parametrize("rule_name", RULE_FILES)
def test_serial_and_parallel_output_are_equal(large_repository, monkeypatch, rule_name):
    write_tree(large_repository, {"codemods.toml": RULE_FILES[rule_name]})
    fork_counts = record_calls(monkeypatch, os, "fork", lambda: "fork")
    monkeypatch.setattr(parallel, "_count_workers", lambda: 1)
    serial_output = summarize_run(large_repository)
    assert serial_output[0]
    assert not fork_counts
    monkeypatch.setattr(parallel, "_count_workers", lambda: 3)
    assert summarize_run(large_repository) == serial_output
    assert fork_counts


@pytest.mark.parametrize("rule_name", RULE_FILES)
def test_plan_keeps_no_project_alive(repo, rule_name):
    root = repo(generate_files(1) | {"codemods.toml": RULE_FILES[rule_name]})
    initial_count = count_projects()
    plan = codemods.preview(root, allow_scripts=True)
    assert count_projects() <= initial_count
    assert plan.changes


@pytest.mark.parametrize("api_function", API_FUNCTIONS, ids=lambda function: function.__name__)
def test_api_call_keeps_no_project_alive(repo, api_function):
    rules = RULE_FILES["symbols-python"] + RULE_FILES["paths-header"] + RULE_FILES["flags"]
    root = repo(generate_files(1) | {"codemods.toml": rules})
    initial_count = count_projects()
    result = api_function(root)
    assert count_projects() <= initial_count
    assert result


@pytest.mark.parametrize("api_function", API_FUNCTIONS)
@pytest.mark.parametrize("rule_name", ["symbols-cpp", "scripts"])
def test_api_call_restores_recursion_limit(tmp_path, api_function, rule_name):
    make_repo(tmp_path, {**generate_files(1), "codemods.toml": RULE_FILES[rule_name]})
    original_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1234)
    try:
        api_function(tmp_path, allow_scripts=True)
        assert sys.getrecursionlimit() == 1234
    finally:
        sys.setrecursionlimit(original_limit)
