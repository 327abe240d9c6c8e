"""C++ includes, declarations and name lookup, without rules."""

import pytest

from codemods.project.project import Project
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.usages import find_usages
from codemods.semantic.database import SemanticDatabase
from tests.support.memory import MemoryTree

HEADER = "namespace a { void run(); }\nnamespace b { void run(); }\nstruct Base { void run(); };\n"


def create_database(files):
    return SemanticDatabase(Project(MemoryTree(files), frozenset()))


def create_model(files):
    return create_database(files).get_model(CppModel)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        pytest.param("util.h", ["src/util.h"], id="relative-path-takes-precedence"),
        pytest.param("lib/util.h", ["include/lib/util.h"], id="path-suffix"),
        pytest.param("config.h", ["cmake/config.h.in"], id="template"),
        pytest.param("other/util.h", [], id="ambiguous-basename"),
        pytest.param("vector", [], id="external-header"),
    ],
)
def test_resolve_include(header, expected):
    files = dict.fromkeys(["src/main.cc", "src/util.h", "include/lib/util.h", "cmake/config.h.in"], "")
    assert create_database(files).get_model(IncludeGraph).resolve_include("src/main.cc", header) == expected


def test_transitive_includes_terminate_on_a_cycle():
    files = {"main.cc": '#include "a.h"\n', "a.h": '#include "b.h"\n', "b.h": '#include "a.h"\n', "unused.h": ""}
    graph = create_database(files).get_model(IncludeGraph)
    assert graph.get_direct_includes("main.cc") == {"a.h"}
    assert graph.get_transitive_includes("main.cc") == {"main.cc", "a.h", "b.h"}


def test_index_separates_declarations_by_scope():
    index = create_model({"lib.h": HEADER}).index
    assert [declaration.position.offset for declaration in index.find_declarations(("a", "run"))] == [
        HEADER.index("run")
    ]
    assert sorted(index.get_table("run").by_scope) == [("Base",), ("a",), ("b",)]
    assert [declaration.scope for declaration in index.list_declarations("run") if declaration.is_member] == [("Base",)]


def test_index_omits_inline_namespaces():
    index = create_model({"lib.h": "namespace a { inline namespace v1 { void run(); } }\n"}).index
    assert list(index.get_table("run").by_scope) == [("a",)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        pytest.param("namespace a { void f() { run(); } }", {"a::run"}, id="enclosing-namespace"),
        pytest.param("namespace a { void f() { b::run(); } }", {"b::run"}, id="qualified-name"),
        pytest.param("namespace c = b; void f() { c::run(); }", {"b::run"}, id="namespace-alias"),
        pytest.param("using a::run; void f() { run(); }", {"a::run"}, id="using-declaration"),
        pytest.param("using namespace a; using namespace b; void f() { run(); }", {"a::run", "b::run"}, id="ambiguous"),
        pytest.param("struct Derived : Base { void f() { run(); } };", {"Base::run"}, id="base-class"),
        pytest.param("namespace a { int f(int run) { return run; } }", {"local"}, id="parameter-shadows"),
        pytest.param("void f() { run(); } using namespace a;", set(), id="directive-after-reference"),
    ],
)
def test_resolve_name(code, expected):
    model = create_model({"lib.h": HEADER, "main.cc": f'#include "lib.h"\n{code}\n'})
    source = model.project.get_file("main.cc")
    (usage,) = find_usages(model, source, source.content.rindex(b"run"), "run")
    declarations = model.lookup.follow_using_declarations(usage.resolution.declarations)
    assert {"::".join(declaration.qualified_name) or "local" for declaration in declarations} == expected
