"""The names that collide, and those that only appear to."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from tests.support.memory import build_test_plan, get_held_names, migrate

NAME_RULE = rule("names", "old", "fresh")


def parametrize_cases(argument_names, cases):
    return pytest.mark.parametrize(argument_names, cases.values(), ids=cases)


def get_conflict_kinds(files, *rules):
    return {(hold.name, hold.conflict.kind) for hold in build_test_plan(files, *rules).holds}


@parametrize_cases(
    "files",
    {
        "parameters": {"a.py": "def f(old, fresh): ..."},
        "parameter and global": {"a.py": "def f(\n    old=1,\n):\n    return fresh"},
        "loop variable": {"a.py": "for old in x:\n    fresh(old)"},
        "unpacked variable": {"a.py": "(old, a) = 1, 2\nfresh = 3"},
        "captured by a comprehension": {"a.py": "def f(old): return [old for fresh in a]"},
        "captured by a pattern": {"a.py": "old = 1\ndef f(a):\n match a:\n  case [*fresh]: old"},
        "captured builtin": {"a.py": "def f(old): return fresh"},
        "inherited member": {"a.py": "class A: old = 1\nclass B(A): pass\nclass C(B): fresh = 2"},
        "mixins": {"a.py": "class A: old = 1\nclass B: fresh = 2\nclass C(A, B): pass"},
        "local and locals()": {"a.py": "def f():\n old = 1\n return locals()['fresh']"},
        "Python 2": {"a.py": "old = 1\nprint fresh"},
        "attributes": {"a.py": "self.old: int = self.fresh"},
        "dictionary keys": {"a.py": "d = {'old': 1, 'fresh': 2}"},
        "shadowed import": {"a.py": "from outside import old\ndef fresh(): return old()"},
        "parameter and local": {"a.cc": "void f(const Pool<int>& old) { int fresh; }"},
        "enumerators": {"a.cc": "enum E { old, fresh };"},
        "second declarator": {"a.cc": "int a = 1, old = 2;\nint fresh;"},
        "shell variables": {"a.sh": "old=1\necho $fresh"},
    },
)
def test_collision_in_one_file(files):
    assert get_conflict_kinds(files, NAME_RULE) == {("old", CheckConflict.NEW_NAME_IN_SAME_FILE)}


@parametrize_cases(
    "files",
    {
        "function and class": {"a.h": "namespace n { int old(); }", "b.h": "namespace n {\nclass API fresh {};\n}"},
        "CMake options": {"a.cmake": 'option(old "" ON)', "b.cmake": 'set(fresh ON CACHE BOOL "")'},
        "macros": {"a.h": "#define old 1", "b.h": "#define fresh 2"},
    },
)
def test_collision_in_one_namespace(files):
    assert get_conflict_kinds(files, NAME_RULE) == {("old", CheckConflict.NEW_NAME_IN_SAME_NAMESPACE)}


@parametrize_cases(
    "files",
    {
        "comment and prose": {"a.py": "old = 1  # fresh\n'the fresh one'"},
        "parameters of different functions": {"a.py": "def f(old): old\ndef g(fresh): fresh"},
        "shadowed global that is not read": {"a.py": "old = 1\ndef f(fresh): return fresh"},
        "different comprehensions": {"a.py": "[old for old in a], [fresh for fresh in a]"},
        "local and keyword": {"a.py": "def f():\n for old in a: g(fresh=old)"},
        "unrelated classes": {"a.py": "class A(Base): old = 1\nclass B(Base): fresh = 2"},
        "different modules": {"a.py": "old = 1", "b.py": "fresh = 2"},
        "undefined Python name": {"a.py": "f(old=1, x=old)\nfresh = 2"},
        "documentation": {"a.md": "old is now fresh", "a.py": "old = 1"},
        "C++ string": {"a.cc": 'int old = Get("fresh");'},
        "undefined C++ name": {"a.cc": "int fresh();\nint x = old() * old;"},
        "different namespaces": {"a.h": "namespace n { int old(); }", "b.h": "namespace m { int fresh(); }"},
        "internal linkage": {"a.cc": "static int old() {}", "b.cc": "static int fresh() {}"},
        "macro and CMake option": {"a.h": "#define old 1", "b.cmake": 'option(fresh "" ON)'},
    },
)
def test_no_collision(files):
    assert not any("old" in text for text in migrate(files, NAME_RULE).values())


@parametrize_cases(
    ("text", "expected"),
    {
        "local": ("def f(self):\n    if 1:\n        fresh = self.old\n    return fresh, get('old')\n", set()),
        "global": ("def f(self):\n    fresh = old\n\nold = 1\n", {"old"}),
        "parameter": ("def f(self, fresh):\n    self.old = fresh\n", {"old"}),
        "class attribute": ("class A:\n    fresh = 1\n    def f(self):\n        self.old = 2\n", {"old"}),
    },
)
def test_python_local_does_not_collide_with_attribute(text, expected):
    assert get_held_names({"a.py": text, "b.py": "x.old = 1\n"}, NAME_RULE) == expected


@parametrize_cases(
    ("text", "expected"),
    {
        "parameter": ("int f(int old, C c) { return old + c.fresh + (&c)->fresh; }\n", set()),
        "local": ("int f(C c) { int old = c.fresh; return old; }\n", set()),
        "parameter shadows global": ("int f(int old) { return old + fresh; }\n", {"old"}),
        "field": ("struct D : C { int old; int f() { return old + this->fresh; } };\n", {"old"}),
        "both members": ("int f(int old, C c) { return c.fresh; }\nint g(C c) { return c.old; }\n", {"old"}),
    },
)
def test_cpp_local_does_not_collide_with_member(text, expected):
    assert get_held_names({"a.cc": text}, NAME_RULE) == expected


def test_keyword_can_be_referenced_but_not_declared():
    assert get_conflict_kinds({"a.cc": "int old;"}, rule("names", "old", "new")) == {
        ("old", CheckConflict.RESERVED_WORD)
    }
    assert migrate({"a.cc": "p = NULL;"}, rule("names", "NULL", "nullptr")) == {"a.cc": "p = nullptr;"}


def test_held_rename_holds_its_predecessor_in_a_chain():
    assert get_held_names({"a.py": "a = b = c = 1"}, rule("names", "a", "b"), rule("names", "b", "c")) == {"a", "b"}


def test_name_rule_resolves_word_collision_idempotently():
    rules = rule("words", "mkldnn", "onednn"), rule("names", "use_mkldnn", "legacy_mkldnn")
    migrated = migrate({"a.py": "use_mkldnn = use_onednn = 1"}, *rules)
    assert migrate(migrated, *rules) == {"a.py": "legacy_mkldnn = use_onednn = 1"}


def test_each_name_with_a_shared_target_is_held_once():
    text = "".join(f"int n{index};\n" for index in range(50))
    plan = build_test_plan({"a.cc": text}, *(rule("names", f"n{index}", "z") for index in range(50)))
    assert (len(plan.holds), list(plan.changes)) == (50, [])
