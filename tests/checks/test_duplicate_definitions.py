"""`merge = true` never leaves two definitions in one scope."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from tests.support.memory import build_test_plan, migrate

DUPLICATES = {
    "forwarding wrapper": ("a.py", "def is_fresh(): pass\ndef is_old(): return is_fresh()"),
    "wrapper of an import": ("a.py", "from b import is_fresh\ndef is_old(): return is_fresh()"),
    "parameters": ("a.py", "def f(is_old, is_fresh): pass"),
    "keyword arguments": ("a.py", "f(is_old=1, is_fresh=2)"),
    "enumerators": ("a.py", "class E(Enum):\n is_old = 1\n is_fresh = 2"),
    "C++ wrapper": ("a.cc", "bool is_fresh(int a) { return a; }\nbool is_old(int a) { return is_fresh(a); }"),
    "C++ fields": ("a.cc", "struct A { int is_old; int is_fresh; };"),
    "C++ parameters": ("a.cc", "void f(int is_old, int is_fresh) {}"),
}
MERGES = {
    "reference": ("a.py", "def is_fresh(): pass\nis_old()"),
    "alias": ("a.py", "def is_fresh(): pass\nis_old = is_fresh"),
    "assignments": ("a.py", "is_old = 1\nis_fresh = 2"),
    "overloads": ("a.py", "def is_old(): pass\ndef is_old(a): pass\nis_fresh"),
    "different classes": ("a.py", "class A:\n def is_old(): pass\nclass B:\n def is_fresh(): pass"),
    "C++ overload": ("a.cc", "bool is_fresh(int a) { return a; }\nbool is_old() { return is_fresh(1); }"),
    "C++ declaration": ("a.cc", "bool is_old();\nbool is_fresh() { return 1; }"),
}
RULES = {
    "words": rule("words", "old", "fresh", merge=True),
    "names": rule("names", "is_old", "is_fresh", merge=True),
    "text": rule("text", "is_old", "is_fresh", merge=True),
    "regex": rule("regex", r"(\w+)_old", r"\1_fresh", merge=True),
}


@pytest.mark.parametrize("kind", RULES)
@pytest.mark.parametrize("name", DUPLICATES)
def test_second_definition_is_held(name, kind):
    plan = build_test_plan(dict([DUPLICATES[name]]), RULES[kind])
    assert [hold.conflict.kind for hold in plan.holds] == [CheckConflict.DUPLICATE_DEFINITION]
    assert not plan.changes


@pytest.mark.parametrize("name", MERGES)
def test_merge_without_a_second_definition_is_applied(name):
    path, text = MERGES[name]
    assert migrate({path: text}, RULES["words"]) == {path: text.replace("old", "fresh")}
