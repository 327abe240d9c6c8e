"""Which members and accesses follow a member rule. «old|new» marks each expected edit."""

import pytest

from codemods import rule
from tests.support.memory import build_test_plan, migrate, split_before_after

CART = "class Cart:\n  def «subtotal|amount»(self): ...\n"
TOTAL_RULE = rule("symbols", "shop.Cart.subtotal", "shop.Cart.amount")
ORDER = "class Order:\n  def subtotal(self): ...\n"
PROXY = (
    "class Proxy:\n  def __init__(self, wrapped): self._wrapped = wrapped\n"
    "  def __getattr__(self, name): return getattr(self._wrapped, name)\n"
)
FACTORY = "class Item: ...\nclass Cart(Item):\n  def «subtotal|amount»(self): ...\ndef extend(base: type[Item]):\n"
RENAMED_CASES = {
    "unbound-call": CART + "  def show(self): self.«subtotal|amount»()\n"
    "class Order:\n  def «subtotal|amount»(self): ...\n  def draw(self): Cart.show(self)",
    "unbound-call-without-the-member": CART + "  def show(self): ...\n" + ORDER + "  def draw(self): Cart.show(self)",
    "narrowed-library-annotation": CART + "def f(x: dict):\n  if isinstance(x, Cart): x.«subtotal|amount»()",
    "abstract-library-annotation": "from collections.abc import Mapping\n"
    + CART
    + "def f(x: Mapping): x.«subtotal|amount»()",
    "proxy": CART + ORDER + PROXY + "Proxy(Cart()).«subtotal|amount»()",
    "proxy-of-another-class": CART + ORDER + PROXY + "Proxy(Order()).subtotal()",
    "subclass-of-annotated-base": FACTORY + "  class Big(base):\n    def f(self): self.«subtotal|amount»()",
    "common-base": "class Item: ...\nclass Cart(Item):\n  def «subtotal|amount»(self): ...\n"
    "class Order(Item):\n  def «subtotal|amount»(self): ...\ndef f(x): x.«subtotal|amount»()",
    "common-base-without-shared-access": "class Item: ...\nclass Cart(Item):\n  def «subtotal|amount»(self): ...\n"
    "class Order(Item):\n  def subtotal(self): ...\nOrder().subtotal()",
    "both-classes-reach-the-access": CART + "class Order:\n  def «subtotal|amount»(self): ...\n"
    "class Tax:\n  def subtotal(self): ...\nfor x in [Cart(), Order()]: x.«subtotal|amount»()\nOrder().«subtotal|amount»()",
    "same-methods": CART
    + "  def pay(self): ...\nclass Order:\n  def «subtotal|amount»(self): ...\n  def pay(self): ...\n"
    "def f(x): x.«subtotal|amount»()",
    "stub-for-annotated-parameter": CART + "class Stub:\n  def «subtotal|amount»(self): ...\n"
    "def f(x: Cart): x.«subtotal|amount»()\nf(Stub())",
    "private-class": CART + "class _Empty:\n  def «subtotal|amount»(self): ...\ndef f(x): x.«subtotal|amount»()",
    "element-that-a-function-adds": CART + "class Order:\n  def «subtotal|amount»(self): ...\n"
    "def fill(rows): rows.append(Order())\nxs = [Cart()]\nfill(xs)\nfor x in xs: x.«subtotal|amount»()",
    "list-that-a-function-reads": CART + "class Order:\n  def subtotal(self): ...\n"
    "def count(rows): return len(rows)\nxs = [Cart()]\ncount(xs)\nfor x in xs: x.«subtotal|amount»()",
}
HELD_CASES = {
    "proxy-of-unknown-object": CART + ORDER + PROXY + "def f(load): Proxy(load()).subtotal()",
    "override-in-subclass-of-annotated-base": FACTORY + "  class Big(base):\n    def subtotal(self): ...",
    "unrelated-public-class": CART + ORDER + "def f(x): x.subtotal()",
    "structural-override-has-new-name": CART + ORDER + "  amount = 1\nfor x in [Cart(), Order()]: x.subtotal()",
    "unknown-element-from-function": CART + ORDER + "def fill(rows, load): rows.append(load())\n"
    "def f(load):\n  xs = [Cart()]\n  fill(xs, load)\n  for x in xs: x.subtotal()",
    "list-passed-to-unknown-callee": CART + ORDER + "def f(fill):\n  xs = [Cart()]\n  fill(xs)\n  xs[-1].subtotal()",
    "extended-comprehension": CART
    + ORDER
    + "def f(rows):\n  xs = [Cart() for _ in rows]\n  xs += rows\n  xs[-1].subtotal()",
}


def create_files(marked_text):
    return ({"shop.py": side} for side in split_before_after(marked_text))


@pytest.mark.parametrize("text", RENAMED_CASES.values(), ids=RENAMED_CASES)
def test_member_is_renamed_and_a_second_run_changes_nothing(text):
    before, after = create_files(text)
    assert migrate(before, TOTAL_RULE) == after
    assert migrate(after, TOTAL_RULE) == after


@pytest.mark.parametrize("text", HELD_CASES.values(), ids=HELD_CASES)
def test_member_is_held(text):
    before, _ = create_files(text)
    plan = build_test_plan(before, TOTAL_RULE)
    assert ({hold.name for hold in plan.holds}, plan.changes) == ({TOTAL_RULE.old}, [])


CLASS_RULE = rule("symbols", "shop.Cart", "shop.Basket")
METHOD_RULE = rule("symbols", "shop.Cart.add_item", "shop.Basket.put")
RENAMED_CLASS = (
    "class «Cart|Basket»:\n  def «add_item|put»(self): ...\n«Cart|Basket»().«add_item|put»()\n"
    "«Cart|Basket».«add_item|put»"
)


def test_member_rule_may_use_the_new_name_of_its_class():
    before, after = create_files(RENAMED_CLASS)
    assert migrate(before, CLASS_RULE, METHOD_RULE) == after
    assert migrate(after, CLASS_RULE, METHOD_RULE) == after


@pytest.mark.parametrize(
    "rules", [[METHOD_RULE], [METHOD_RULE, rule("symbols", "shop.Cart", "shop.Bag")]], ids=["no-rule", "other-name"]
)
def test_member_rule_with_a_class_that_no_rule_creates_is_held(rules):
    before, _ = create_files(RENAMED_CLASS)
    assert {hold.name for hold in build_test_plan(before, *rules).holds} == {METHOD_RULE.old}


@pytest.mark.parametrize(
    ("test_code", "is_held"),
    [
        ("def test_a(): load().setenv()", False),
        ("def test_a(monkeypatch): load(monkeypatch).setenv()", True),
        ("def test_a():\n  with pytest.MonkeyPatch.context() as patch: load(patch).setenv()", True),
        ("def configure(patch): patch.setenv()", True),
    ],
    ids=["plain-test", "builtin-fixture", "result-of-pytest", "helper"],
)
def test_member_of_pytest_holds_only_where_its_objects_arrive(test_code, is_held):
    files = {"shop.py": "class Cart:\n  def setenv(self): ...\n", "test_a.py": f"import pytest, shop\n{test_code}\n"}
    plan = build_test_plan(files, rule("symbols", "shop.Cart.setenv", "shop.Cart.set_variable"))
    assert bool(plan.holds) is is_held


def test_class_that_only_shares_a_builtin_method_name_is_no_substitute():
    before, after = create_files(
        "class Style:\n  def «copy|clone»(self): ...\nclass Table:\n  def copy(self): ...\n  def draw(self): ...\n"
        "def f(style: Style, table: Table): style.«copy|clone»(); table.copy()"
    )
    assert migrate(before, rule("symbols", "shop.Style.copy", "shop.Style.clone")) == after


def test_private_name_of_the_python_fallback_of_a_native_base_is_not_held():
    before, after = create_files("import datetime\nclass Day(datetime.date):\n  def «_getstate|_get_state»(self): ...")
    assert migrate(before, rule("symbols", "shop.Day._getstate", "shop.Day._get_state")) == after


def test_rules_that_share_an_access_are_held_together():
    before, _ = create_files(CART + ORDER + "  amount = 1\ndef f(x): x.subtotal()")
    plan = build_test_plan(before, TOTAL_RULE, rule("symbols", "shop.Order.subtotal", "shop.Order.amount"))
    assert plan.holds
    assert plan.changes == []


def test_keyword_of_an_inherited_initializer_is_not_a_field():
    before, after = create_files(
        "from dataclasses import dataclass\n@dataclass(init=False)\nclass Base:\n  «reason|cause»: str\n"
        "  def __init__(self, reason): self.«reason|cause» = reason\n"
        "@dataclass(init=False)\nclass Response(Base): ...\nResponse(reason='')"
    )
    assert migrate(before, rule("symbols", "shop.Base.reason", "shop.Base.cause")) == after


@pytest.mark.parametrize(("suffix", "is_held"), [("_async", True), ("_cached", False)], ids=["same", "other"])
def test_name_that_generated_code_assembles_is_held(suffix, is_held):
    text = (
        "class Page:\n  def make_module_async(self): ...\n"
        f"def run(page, select): exec(f\"page.make_module{{select('{suffix}')}}()\")\n"
    )
    plan = build_test_plan({"shop.py": text}, rule("symbols", "shop.Page.make_module_async", "shop.Page.load"))
    assert bool(plan.holds) is is_held


def test_method_of_an_opened_file_is_not_the_member():
    before, after = create_files(
        "class Store:\n  def «read|load»(self): ...\nStore().«read|load»()\n"
        "def f(path, mode):\n  with open(path, mode) as file: file.read()"
    )
    assert migrate(before, rule("symbols", "shop.Store.read", "shop.Store.load")) == after
