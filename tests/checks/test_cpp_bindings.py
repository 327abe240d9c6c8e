"""[names] and [words] hold a rename that changes what a C++ name denotes, although no file has both names."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.cpp import CppConflict
from tests.support.memory import build_test_plan, migrate

RULES = pytest.mark.parametrize("kind", ["names", "words"])
CONFLICTS = {
    "new_name_is_macro": ("#define fresh 1", "int old;", CppConflict.NEW_NAME_IS_MACRO),
    "new_name_is_function_like_macro": ("#define fresh(x) x", "int old(int);", CppConflict.NEW_NAME_IS_MACRO),
    "renamed_macro_replaces_variable": ("#define old 1", "int fresh = 2;", CppConflict.NEW_NAME_IS_MACRO),
    "member_captures_global": ("struct A { int old; int f(); };", "int fresh = 1; int A::f() { return fresh; }", CppConflict.NAME_CAPTURE),
    "global_is_captured_by_member": ("struct A { int fresh; int f(); };", "int old = 1; int A::f() { return old; }", CppConflict.NAME_CAPTURE),
    "inner_namespace_captures": ("namespace n { int old(); }", "int fresh(); namespace n { int x = fresh(); }", CppConflict.NAME_CAPTURE),
    "overrides_base_method": ("struct A { virtual int fresh(); };", "struct B : A { int old(); };", CppConflict.NEW_OVERRIDE),
    "overridden_by_derived_method": ("struct A { virtual int old(); };", "struct B : A { int fresh(); };", CppConflict.NEW_OVERRIDE),
}  # fmt: skip
NON_CONFLICTS = {
    "function_like_macro_and_variable": ("#define fresh(x) x", "int old;"),
    "unrelated_classes": ("struct A { virtual int fresh(); };", "struct B { int old(); }; int n = B().old();"),
    "local_hides_unused_global": ("int fresh();", "int f(int old) { return old; }"),
    "member_and_global": ("struct A { int old; };", "int fresh = 1; int f() { return fresh; }"),
    "undeclared_name_becomes_macro": ("#define fresh 1", "int n = old;"),
}


def create_files(header, source):
    return {"a.h": header + "\n", "a.cc": f'#include "a.h"\n{source}\n'}


@RULES
@pytest.mark.parametrize(("header", "source", "expected_kind"), CONFLICTS.values(), ids=CONFLICTS)
def test_changed_binding_is_held(kind, header, source, expected_kind):
    plan = build_test_plan(create_files(header, source), rule(kind, "old", "fresh"))
    assert [hold.conflict.kind for hold in plan.holds] == [expected_kind]
    assert plan.changes == []


@RULES
@pytest.mark.parametrize(("header", "source"), NON_CONFLICTS.values(), ids=NON_CONFLICTS)
def test_preserved_binding_is_renamed(kind, header, source):
    expected = create_files(header.replace("old", "fresh"), source.replace("old", "fresh"))
    assert migrate(create_files(header, source), rule(kind, "old", "fresh")) == expected


def test_macro_of_a_header_that_is_not_included_is_no_conflict():
    files = {"a.h": "#define fresh 1\n", "a.cc": "int old;\n"}
    assert migrate(files, rule("names", "old", "fresh")) == files | {"a.cc": "int fresh;\n"}


def test_standard_macro_can_be_referenced_but_not_declared():
    plan = build_test_plan({"a.cc": "int old;\n"}, rule("names", "old", "errno"))
    assert [hold.conflict.kind for hold in plan.holds] == [CppConflict.NEW_NAME_IS_MACRO]
    assert migrate({"a.cc": "int n = old;\n"}, rule("names", "old", "errno")) == {"a.cc": "int n = errno;\n"}
