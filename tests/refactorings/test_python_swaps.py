"""Swaps and chains of [symbols] rules for Python globals and members."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.general import GeneralConflict
from tests.support.memory import apply_plan, build_test_plan, migrate, split_before_after

GLOBAL_SWAP = {"m.a": "m.b", "m.b": "m.a"}
GLOBAL_CHAIN = {"m.a": "m.b", "m.b": "m.c"}
MEMBER_SWAP = {"m.C.a": "m.C.b", "m.C.b": "m.C.a"}
MEMBER_CHAIN = {"m.C.a": "m.C.b", "m.C.b": "m.C.c"}
SWAPPED = {"m.py": "def «a|b»(): return 1\ndef «b|a»(): return «a|b»() + 1"}
CHAINED = {"m.py": "def «a|b»(): return 1\ndef «b|c»(): return «a|b»() + 1"}
FUNCTIONS = "def a(): return 1\ndef b(): return 2\n"
METHODS = "class C:\n  def a(self): ...\n  def b(self): ...\n"

RENAMED = {
    "global-swap": (GLOBAL_SWAP, SWAPPED | {"app.py": "import m\nm.«a|b»() - m.«b|a»()"}),
    "global-swap-in-one-import": (GLOBAL_SWAP, SWAPPED | {"app.py": "from m import «a, b|b, a»\n«a|b»() - «b|a»()"}),
    "global-swap-in-two-imports": (
        GLOBAL_SWAP,
        SWAPPED | {"app.py": "from m import «a|b»\nx = 1\nfrom m import «b|a»\n«a|b»() - «b|a»()"},
    ),
    "global-swap-with-one-name-imported": (GLOBAL_SWAP, SWAPPED | {"app.py": "from m import «a|b»\n«a|b»()"}),
    "global-swap-with-a-local-capture": (
        GLOBAL_SWAP,
        SWAPPED | {"app.py": "from m import «a, b|b as a, a as b»\ndef f(a): return b() + a\na()"},
    ),
    "global-swap-through-a-reexport": (
        GLOBAL_SWAP,
        SWAPPED
        | {
            "api.py": "from m import «a, b|b, a»\n__all__ = ['«a|b»', '«b|a»']",
            "app.py": "import api\nfrom api import «a|b»\n«a|b»() - api.«b|a»()",
        },
    ),
    "global-chain": (GLOBAL_CHAIN, CHAINED | {"app.py": "from m import «a, b|b, c»\n«a|b»() - «b|c»()"}),
    "method-swap": (
        MEMBER_SWAP,
        {
            "m.py": "class C:\n  def «a|b»(self): ...\n  def «b|a»(self): self.«a|b»()\n"
            "class D(C):\n  def «b|a»(self): ...\nD().«a|b»()"
        },
    ),
    "attribute-swap": (
        MEMBER_SWAP,
        {"m.py": "class C:\n  def __init__(self):\n    self.«a|b» = 1\n    self.«b|a» = 2\nC().«a|b»"},
    ),
    "member-chain": (MEMBER_CHAIN, {"m.py": "class C:\n  «a|b» = 1\n  «b|c» = «a|b»\nC.«a|b» - C.«b|c»"}),
}

HELD = {
    "global-chain-ends-at-an-existing-name": (GLOBAL_CHAIN, FUNCTIONS + "c = 3\n"),
    "global-chain-with-a-held-successor": (GLOBAL_CHAIN, FUNCTIONS + "def f(c): return b()\n"),
    "global-chain-ends-at-a-keyword": ({"m.a": "m.b", "m.b": "m.class"}, FUNCTIONS),
    "global-swap-with-one-rule-held": (GLOBAL_SWAP, FUNCTIONS + "def f(a): return b()\n"),
    "member-chain-ends-at-an-existing-name": (MEMBER_CHAIN, METHODS + "  c = 3\n"),
    "member-swap-with-one-rule-held": (MEMBER_SWAP, METHODS + "getattr(C(), 'B'.lower())\n"),
    "parameter-chain-with-a-held-successor": ({"m.f(a)": "m.f(b)", "m.f(b)": "m.f(c)"}, "def f(a, b, c): ...\n"),
}


def create_rules(new_names):
    return [rule("symbols", old, new) for old, new in new_names.items()]


@pytest.mark.parametrize(("new_names", "marked_files"), RENAMED.values(), ids=RENAMED)
def test_swap_or_chain_is_applied(new_names, marked_files):
    before, after = ({path: split_before_after(text)[index] for path, text in marked_files.items()} for index in (0, 1))
    assert migrate(before, *create_rules(new_names)) == after


@pytest.mark.parametrize(("new_names", "source"), HELD.values(), ids=HELD)
def test_held_rule_holds_its_predecessor(new_names, source):
    files = {"m.py": source}
    plan = build_test_plan(files, *create_rules(new_names))
    assert {hold.name for hold in plan.holds} == set(new_names)
    assert apply_plan(files, plan) == files


@pytest.mark.parametrize(("new_names", "source"), [(GLOBAL_CHAIN, FUNCTIONS), (MEMBER_CHAIN, METHODS)])
def test_deprecated_alias_of_the_successor_is_a_collision(new_names, source):
    first_names, second_names = new_names.items()
    rules = rule("symbols", *first_names), rule("symbols", *second_names, alias=True)
    assert [hold.name for hold in build_test_plan({"m.py": source}, *rules).holds] == [first_names[0]]


def test_collision_of_an_unreferenced_global_is_reported():
    plan = build_test_plan({"m.py": FUNCTIONS}, rule("symbols", "m.a", "m.b"))
    assert [hold.conflict.kind for hold in plan.holds] == [GeneralConflict.NAME_COLLISION]
    assert not plan.unmatched_rules
