"""The role, the scope and the range of an identifier, without rules."""

import pytest

from codemods.syntax.identifiers import find_identifier_range
from codemods.syntax.local_variables import are_local_variables
from codemods.syntax.reference_roles import Namespace, NamespaceKind, RoleKind, classify_reference
from codemods.syntax.source_file import SourceFile


def locate_name(path, content):
    start = content.index(b"name_1")
    return SourceFile(path, content), start, start + len(b"name_1")


@pytest.mark.parametrize(
    ("path", "content", "kind", "namespace"),
    [
        pytest.param("a.py", b"name_1 = 1", RoleKind.DEFINITION, None, id="assignment"),
        pytest.param("a.py", b"f(name_1=1)", RoleKind.USE, None, id="keyword argument"),
        pytest.param("a.py", b"from m import name_1", RoleKind.IMPORT, None, id="import"),
        pytest.param("a.py", b"f('name_1')", RoleKind.STRING, None, id="whole string"),
        pytest.param("a.py", b"f('the name_1')", RoleKind.PROSE, None, id="sentence"),
        pytest.param("a.h", b"#include <name_1.h>", RoleKind.PATH, None, id="include"),
        pytest.param("a.h", b"#define name_1", RoleKind.DEFINITION, Namespace(NamespaceKind.MACRO), id="macro"),
        pytest.param(
            "a.h",
            b"namespace n { int name_1(); }",
            RoleKind.DEFINITION,
            Namespace(NamespaceKind.CPP_SCOPE, ("n",)),
            id="function",
        ),
        pytest.param("a.cc", b"static int name_1();", RoleKind.DEFINITION, None, id="internal linkage"),
        pytest.param(
            "a.cmake", b'option(name_1 "")', RoleKind.DEFINITION, Namespace(NamespaceKind.CMAKE_OPTION), id="option"
        ),
    ],
)
def test_classify_reference(path, content, kind, namespace):
    assert classify_reference(*locate_name(path, content)) == (kind, namespace)


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        pytest.param("a.py", b"def f():\n    name_1 = 1\n", True, id="Python local"),
        pytest.param("a.py", b"class A:\n    name_1 = 1\n", False, id="class attribute"),
        pytest.param("a.cc", b"void f() { int name_1; }", True, id="C++ local"),
        pytest.param("a.cc", b"struct A { int name_1; };", False, id="field"),
    ],
)
def test_are_local_variables(path, content, expected):
    source, start, end = locate_name(path, content)
    assert are_local_variables(source, [(start, end)]) is expected


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        pytest.param("a.sh", b"cc -Dname_1", b"name_1", id="compiler option"),
        pytest.param("a.py", b"x = -Dname_1", b"Dname_1", id="negation"),
        pytest.param("a.py", b'"\\nname_1"', b"name_1", id="escape"),
        pytest.param("a.py", b'"%sname_1"', b"name_1", id="format specifier"),
        pytest.param("a.sh", b"echo \\033[1mname_1", b"name_1", id="color code"),
        pytest.param("a.py", "éname_1_x = 1".encode(), "éname_1_x".encode(), id="Unicode identifier"),
    ],
)
def test_find_identifier_range(path, content, expected):
    assert content[slice(*find_identifier_range(*locate_name(path, content)))] == expected
