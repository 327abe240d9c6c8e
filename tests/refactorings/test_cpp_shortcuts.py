"""The C++ analysis gives the same results where it skips parsing or uses an index. «old|new» marks what changes."""

import pytest

from codemods import rule
from codemods.semantic.cpp.query_evaluator import QueryEvaluator
from tests.support.memory import migrate, split_before_after

ERRORS = rule("symbols", "common::errors", "common::failures")
HEADERS = {
    "errors.h": "#pragma once\nnamespace common { namespace «errors|failures» { int Fail(); } }\n",
    "own.h": '#pragma once\n#include "errors.h"\nnamespace phi { namespace errors { int Fail(); } }\n',
}
OWN = '#include "own.h"\n'


def check_migration(marked_files, symbol_rule):
    versions = {path: split_before_after(text) for path, text in marked_files.items()}
    before = {path: texts[0] for path, texts in versions.items()}
    assert before | migrate(before, symbol_rule) == {path: texts[1] for path, texts in versions.items()}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(OWN + "namespace phi { int n = errors::Fail(); }", id="hidden"),
        pytest.param(OWN + "namespace phi { int f() { using namespace common; return errors::Fail(); } }", id="hidden_despite_directive"),
        pytest.param('#include "errors.h"\nusing namespace common;\nnamespace phi { int n = «errors|failures»::Fail(); }', id="hiding_header_not_included"),
        pytest.param(OWN + "namespace phi { int n = common:: /* c */ «errors|failures»::Fail(); }", id="qualified_across_comment"),
        pytest.param(OWN + "#define IN(n, x) common::x + n\nnamespace phi { int n = IN((1), «errors|failures»::Fail()); }", id="qualified_by_macro"),
        pytest.param(OWN + "namespace phi { int n; }\nnamespace common { int n = «errors|failures»::Fail(); }", id="other_namespace"),
    ],
)  # fmt: skip
def test_enclosing_namespace_hides_qualifier(text):
    check_migration({**HEADERS, "a.cc": text + "\n"}, ERRORS)


@pytest.mark.parametrize(
    "header",
    [
        pytest.param("// {\n#pragma once\nnamespace io { struct File { int «size|extent»; }; }", id="leading"),
        pytest.param("/*\nnamespace other {\n*/\nnamespace io { struct File { int «size|extent»; }; }", id="after_comment"),
        pytest.param("namespace io::detail {}\nnamespace io { struct File { int «size|extent»; }; }", id="nested_definition"),
    ],
)  # fmt: skip
def test_namespace_of_header_is_found(header):
    text = (
        '#include "io.h"\nstruct File { int size; };\nint f(io::File a, File b) { return a.«size|extent» + b.size; }\n'
    )
    check_migration({"io.h": header + "\n", "a.cc": text}, rule("symbols", "io::File::size", "io::File::extent"))


def test_long_function_with_many_locals():
    padding = " " * 100
    body = "".join(f"A a{n}; a{n}.«run|start»(); B b{n}; b{n}.run();{padding}\n" for n in range(300))
    text = f"struct A {{ void «run|start»(); }}; struct B {{ void run(); }};\nvoid f() {{\n{body}}}\n"
    check_migration({"a.cc": text}, rule("symbols", "A::run", "A::start"))


def test_variable_with_many_references():
    body = "a.«run|start»(); b.run();\n" * 300
    text = f"struct A {{ void «run|start»(); }}; struct B {{ void run(); }};\nvoid f() {{ A a; B b;\n{body}}}\n"
    check_migration({"a.cc": text}, rule("symbols", "A::run", "A::start"))


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_cyclic_query_does_not_depend_on_order(names):
    evaluator, cache = QueryEvaluator(), {}

    def evaluate_name(name):
        other_name = {"a": "b", "b": "a"}[name]
        return evaluator.evaluate(cache, name, lambda: name + evaluate_name(other_name), fallback="?")

    assert {name: evaluate_name(name) for name in names} == {"a": "ab?", "b": "ba?"}


def test_depth_limit_does_not_affect_later_query():
    evaluator, cache = QueryEvaluator(), {}

    def evaluate_chain(length):
        return evaluator.evaluate(cache, length, lambda: length == 0 or evaluate_chain(length - 1), fallback=False)

    assert [evaluate_chain(50), evaluate_chain(20)] == [False, True]
