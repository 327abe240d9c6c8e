"""Renames of the members of Python classes. «old|new» marks each expected edit."""

import pytest

from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflict_kinds.python_members import MemberConflict
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from tests.support.memory import build_test_plan, migrate, split_before_after

CLASSES = """\
class Cart:
    def «clear|empty»(self): ...
    def add_item(self): ...
class Cache:
    def clear(self, older_than): ...
    def evict_entry(self): ...
"""
RENAMED_CASES = {
    "override-set": "class Big(Cart):\n  def «clear|empty»(self): super().«clear|empty»(); Cart.«clear|empty»(self)",
    "mixin": "class Mixin:\n  def «clear|empty»(self): ...\nclass Both(Mixin, Cart): ...",
    "mixin-without-declaration": "class Mixin:\n  def f(self): self.«clear|empty»()\nclass Both(Mixin, Cart): ...",
    "metaclass": "class Meta(type):\n  def f(cls): cls.«clear|empty» = 1\nclass Big(Cart, metaclass=Meta): ...",
    "override-through-computed-base": "class Shop:\n  product = Cart\nclass Big(Shop().product):\n  def «clear|empty»(self): ...",
    "access-through-computed-base": "def _extend(base):\n  class Big(base):\n    def f(self): self.«clear|empty»()\n_extend(Cart)",
    "stored-subclass-of-computed-base": "class Shop:\n  product = Cart\nclass Big(Shop.product):\n  «clear|empty» = 1\n"
    "class Small(Shop.product): ...\nShop.product = Small",
    "library-class-factory": "import orm\nBase = orm.create_base()\nclass Row(Base):\n  def clear(self): ...",
    "metaclass-namespace": "class Meta(type):\n  def __new__(cls, name, bases, body): body['«clear|empty»'] = 1\n"
    "class Big(Cart, metaclass=Meta):\n  «clear|empty» = None",
    "builtin-base": "class Rows(list):\n  def f(self): self.clear()",
    "call-arguments": "def f(x): x.clear(older_than=1)",
    "other-attribute": "def f(x):\n  x.add_item()\n  x.«clear|empty»()\ndef g(x):\n  x.clear(1)\n  x.evict_entry()",
    "private-function-callers": "def _reset(x): x.«clear|empty»()\n_reset(Cart())",
    "test-helper-callers": "def reset(x): x.«clear|empty»()\nreset(Cart())",
    "isinstance": "def f(x):\n  if isinstance(x, Cart): x.«clear|empty»()\n  assert isinstance(x, dict)\n  x.clear()",
    "reassignment": "def f():\n  x = Cart()\n  x.«clear|empty»()\n  x = []\n  x.clear()",
    "return-value": "def load(): return Cart(), {}\ncart, rows = load()\ncart.«clear|empty»(); rows.clear()",
    "element-type": "def f(carts: 'dict[str, Cart]'):\n  for cart in carts.values(): cart.«clear|empty»()\n  carts.clear()",
    "fixture": "import pytest\n@pytest.fixture\ndef cart(): yield Cart()\ndef test_cart(cart): cart.«clear|empty»()",
    "partial": "from functools import partial\ncreate = partial(Cart)\ncreate().«clear|empty»()",
    "fixture-params": "import pytest\n@pytest.fixture(params=[Cart])\ndef cart(request): return request.param()\n"
    "def test_cart(cart): cart.«clear|empty»()",
    "exception-info": "import pytest\nwith pytest.raises(KeyError) as info: ...\ninfo.clear()",
    "local-list": "def f():\n  xs = []\n  xs.append(Cart())\n  for x in xs: x.«clear|empty»()",
    "attribute-mapping": "class Shop:\n  def __init__(self): self._carts = {}\n"
    "  def add(self, key):\n    carts = self._carts\n    carts[key] = Cart()\n"
    "  def reset(self, key): self._carts[key].«clear|empty»()",
    "explicit-new": "def _copy(cls): return cls.__new__(cls)\n_copy(Cart).«clear|empty»()",
    "qualified-mention": "# Cart.«clear|empty» is not Cache.clear, and that is clear.",
    "doctest": 'def f():\n  """\n  >>> Cart().«clear|empty»()\n  >>> unknown.clear()\n  """',
}
UNRESOLVED = GeneralConflict.UNRESOLVED_OCCURRENCE
HELD_CASES = {
    "unknown-receiver": ("def f(x): x.clear()", "empty", UNRESOLVED),
    "override-of-unknown-base": ("def f(base):\n  class Big(base):\n    clear = None", "empty", UNRESOLVED),
    "fixture-overridden-in-subclass": (
        "import pytest\nclass TestA:\n  @pytest.fixture\n  def x(self): return Cart()\n  def test_x(self, x): x.clear()\n"
        "class TestB(TestA):\n  @pytest.fixture\n  def x(self): return []",
        "empty",
        UNRESOLVED,
    ),
    "inconsistent-callers": ("def _f(x): x.clear()\n_f(Cart()); _f([])", "empty", UNRESOLVED),
    "loop-reassignment": ("x = Cart()\nwhile x:\n  x.clear()\n  x = []", "empty", UNRESOLVED),
    "conditional-attribute": ("def f(x, y):\n  if y: x.add_item()\n  x.clear()", "empty", UNRESOLVED),
    "decorated-function": ("def wrap(f): return f()\n@wrap\ndef cart(): ...\ncart.clear()", "empty", UNRESOLVED),
    "compared-with-attribute-names": ("x = [k for k in vars(Cart()) if k != 'clear']", "empty", UNRESOLVED),
    "template": ("TEXT = '{{ cart.clear() }}'", "empty", UNRESOLVED),
    "name-in-descendant": ("class Big(Cart):\n  empty = 1", "empty", GeneralConflict.NAME_COLLISION),
    "standard-base": ("class Big(Cart, dict): ...", "empty", MemberConflict.EXTERNAL_BASE),
    "computed-name": ("getattr(Cart(), 'cl' + input())", "empty", MemberConflict.COMPUTED_NAME),
    "mangling": ("Cart().clear()", "__clear", MemberConflict.MANGLED_NAME),
    "keyword": ("", "del", MemberConflict.INVALID_NAME),
    "special-method": ("", "__len__", MemberConflict.SPECIAL_NAME),
    "hidden-builtin": ("class Big(Cart):\n  clear = 1\n  rows = list()", "list", MemberConflict.SHADOWS_VARIABLE),
}
IMPLICIT_CALL_CASES = {
    "thread": ("import threading\nclass A(threading.Thread):\n  def run(self): ...", "run"),
    "unittest": ("import unittest\nclass A(unittest.TestCase):\n  def setUp(self): ...", "setUp"),
    "visitor": ("import ast\nclass A(ast.NodeVisitor):\n  def visit_Name(self, node): ...", "visit_Name"),
    "dependency": ("import web\nclass A(web.View):\n  def get_context_data(self): ...", "get_context_data"),
    "file-like": ("class A:\n  def write(self, text): ...\nprint(1, file=A())", "write"),
}


def create_rule(old, new, **options):
    return Rule(RuleKind.SYMBOLS, old, new, **options)


def list_conflict_kinds(text, *rules):
    plan = build_test_plan({"shop.py": text}, *rules)
    assert plan.changes == []
    return {hold.conflict.kind for hold in plan.holds}


@pytest.mark.parametrize("text", RENAMED_CASES.values(), ids=RENAMED_CASES)
def test_member_is_renamed_and_a_second_run_changes_nothing(text):
    before, after = ({"test_shop.py": side} for side in split_before_after(CLASSES + text))
    rule = create_rule("test_shop.Cart.clear", "test_shop.Cart.empty")
    assert migrate(before, rule) == after
    assert migrate(after, rule) == after


@pytest.mark.parametrize(("text", "new_name", "kind"), HELD_CASES.values(), ids=HELD_CASES)
def test_member_is_held(text, new_name, kind):
    before, _ = split_before_after(CLASSES + text)
    assert list_conflict_kinds(before, create_rule("shop.Cart.clear", f"shop.Cart.{new_name}")) == {kind}


@pytest.mark.parametrize(("text", "name"), IMPLICIT_CALL_CASES.values(), ids=IMPLICIT_CALL_CASES)
def test_method_that_a_library_calls_is_held(text, name):
    kinds = list_conflict_kinds(text, create_rule(f"shop.A.{name}", "shop.A.renamed"))
    assert kinds in ({MemberConflict.EXTERNAL_BASE}, {MemberConflict.INFORMAL_PROTOCOL})


def test_two_rules_cannot_split_an_override_set():
    text = "class A:\n  def go(self): ...\nclass B(A):\n  def go(self): ...\n"
    rules = create_rule("shop.A.go", "shop.A.run"), create_rule("shop.B.go", "shop.B.walk")
    assert MemberConflict.SPLIT_OVERRIDE_SET in list_conflict_kinds(text, *rules)


def test_attribute_that_pickling_filters_by_name_is_held():
    text = (
        "class A:\n  def __init__(self): self._lock = 1\n"
        "  def __getstate__(self): return [k for k in self.__dict__ if k not in ('_lock',)]\n"
    )
    assert list_conflict_kinds(text, create_rule("shop.A._lock", "shop.A._mutex")) == {UNRESOLVED}


def test_merge_does_not_leave_two_definitions():
    text = "class A:\n  def go(self): ...\n  def run(self): ...\n"
    rule = create_rule("shop.A.go", "shop.A.run", merge=True)
    assert list_conflict_kinds(text, rule) == {MemberConflict.DUPLICATE_DEFINITION}


def test_two_rules_with_one_new_name_resolve_a_shared_access():
    text = "class A:\n  def «go_on|resume»(self): ...\nclass B:\n  def «go_on|resume»(self): ...\nf = lambda x: x.«go_on|resume»()"
    before, after = ({"shop.py": side} for side in split_before_after(text))
    assert migrate(before, *(create_rule(f"shop.{name}.go_on", f"shop.{name}.resume") for name in "AB")) == after


def test_property_setter_stub_and_mangled_name_are_renamed():
    marked_files = {
        "shop.py": "class A:\n  @property\n  def «__n|__count»(self): ...\n  @«__n|__count».setter\n"
        "  def «__n|__count»(self, value): ...\n  def «go|run»(self): self.«__n|__count»\nA().«_A__n|_A__count»",
        "shop.pyi": "class A:\n  def «go|run»(self) -> None: ...",
    }
    before, after = ({path: split_before_after(text)[side] for path, text in marked_files.items()} for side in (0, 1))
    assert migrate(before, create_rule("shop.A.__n", "shop.A.__count"), create_rule("shop.A.go", "shop.A.run")) == after


@pytest.mark.parametrize(
    "text",
    [
        "class A:\n  def qty(self): ...\n  def run(self): getattr(self, input())()\n",
        "import dataclasses, json\n@dataclasses.dataclass\nclass A:\n  qty: int\nA(**json.loads(input()))\n",
    ],
    ids=["dispatched-method", "unpacked-field"],
)
def test_name_that_comes_from_data_is_held(text):
    assert list_conflict_kinds(text, create_rule("shop.A.qty", "shop.A.quantity")) == {MemberConflict.COMPUTED_NAME}


def test_typed_dict_key_that_is_forwarded_to_a_parameter_is_held():
    text = (
        "from typing import TypedDict, Unpack\nclass Keys(TypedDict):\n  size: int\n"
        "def draw(size): ...\ndef forward(**kwargs: Unpack[Keys]): draw(**kwargs)\nforward(size=1)\n"
    )
    assert list_conflict_kinds(text, create_rule("shop.Keys.size", "shop.Keys.width")) == {UNRESOLVED}


def test_partly_known_receiver_that_may_be_a_library_object_is_held():
    text = "import sqlite3\nclass A:\n  def commit(self): ...\ndef _save(x): x.commit()\n_save(A()); _save(sqlite3.connect(''))\n"
    assert list_conflict_kinds(text, create_rule("shop.A.commit", "shop.A.save")) == {UNRESOLVED}


def test_one_word_string_that_reaches_a_lookup_in_another_file_is_held():
    files = {
        "shop.py": "class A:\n  def refund(self): ...\ndef create(): return A()\n",
        "app.py": "import shop\ndef get_action(): return 'refund'\n"
        "def run(target, read_action): getattr(target, read_action())()\nrun(shop.create(), get_action)\n",
    }
    plan = build_test_plan(files, create_rule("shop.A.refund", "shop.A.repay"))
    assert {hold.conflict.kind for hold in plan.holds} == {UNRESOLVED}


@pytest.mark.parametrize("statement", ["fill(self._items)", "self._items += fill", "self._items.append([])"])
def test_container_that_may_get_other_elements_is_held(statement):
    before, _ = split_before_after(CLASSES)
    before += (
        "class Shop:\n  def __init__(self): self._items = []\n  def add(self): self._items.append(Cart())\n"
        f"  def load(self, fill): {statement}\n  def reset(self): self._items[0].clear()\n"
    )
    assert list_conflict_kinds(before, create_rule("shop.Cart.clear", "shop.Cart.empty")) == {UNRESOLVED}


def test_implementations_of_a_method_that_their_base_calls_are_renamed_together():
    text = (
        "class Base:\n  def run(self): self.«do_step|advance»()\n  def stop(self): ...\n"
        "class A(Base):\n  def «do_step|advance»(self): ...\n  def «reset|restart»(self): ...\n"
        "class B(Base):\n  def «do_step|advance»(self): ...\n  def reset(self): ...\n"
    )
    before, after = ({"shop.py": side} for side in split_before_after(text))
    rules = create_rule("shop.A.do_step", "shop.A.advance"), create_rule("shop.A.reset", "shop.A.restart")
    assert migrate(before, *rules) == after
    assert migrate(after, *rules) == after


@pytest.mark.parametrize(
    "text",
    [
        "class Store:\n  codec: Codec = json\n  def read(self): self.codec.loads('')",
        "def f(x: Codec): x.loads('')\nf(json)",
        "class Store:\n  default = json\n  def __init__(self): self.codec: Codec = self.default\n"
        "  def read(self): self.codec.loads('')",
    ],
    ids=["attribute", "argument", "indirect-assignment"],
)
def test_protocol_that_a_module_implements_is_held(text):
    text = "import json, typing\nclass Codec(typing.Protocol):\n  def loads(self, text): ...\n" + text
    assert list_conflict_kinds(text, create_rule("shop.Codec.loads", "shop.Codec.decode")) == {UNRESOLVED}
