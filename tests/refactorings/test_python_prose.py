"""Mentions in comments, documents and longer strings."""

import pytest

from codemods.base.edits import apply_edits
from codemods.changes.skip_reasons import SkipReason
from codemods.refactorings.python.members.doc_references import classify_member_mention
from codemods.refactorings.python.prose import build_prose_occurrence, is_distinctive_name, should_rename_prose
from codemods.refactorings.unresolved import Classification
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.semantic.python.model import PythonModel
from codemods.syntax.rst_titles import extend_title_lines
from codemods.syntax.source_file import SourceFile
from tests.support.memory import migrate, split_before_after
from tests.support.models import create_model

RULE = Rule(RuleKind.SYMBOLS, "shop.Cart.net_price", "shop.Cart.net_unit_price")
SHOP = """\
class Cart:
    def total(self): ...
    def net_price(self): ...
    def read_text(self): ...
class Basket(Cart): ...
class Order:
    def total(self): ...
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [("net_price", True), ("HTTPServer", True), ("MAX_SIZE", True), ("_total", False), ("Cart", False), ("md5", False)],
)
def test_distinctive_names(name, expected):
    assert is_distinctive_name(name) is expected


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        pytest.param("net_price", {}, True, id="one declaration"),
        pytest.param("net_price", {"shop.pyi": SHOP}, True, id="stub"),
        pytest.param("net_price", {"a.py": "def f():\n    net_price = 1\n"}, True, id="local variable"),
        pytest.param("net_price", {"a.cc": "// net_price\n"}, True, id="C++ comment"),
        pytest.param("net_price", {"a.py": "def f(net_price): ...\n"}, False, id="parameter"),
        pytest.param("net_price", {"a.py": "net_price: int\n"}, False, id="global"),
        pytest.param("net_price", {"net_price.py": ""}, False, id="module"),
        pytest.param("net_price", {"a.cc": "int net_price();\n"}, False, id="C++ function"),
        pytest.param("read_text", {}, False, id="standard library"),
        pytest.param("total", {}, False, id="one word"),
    ],
)
def test_text_is_updated_only_for_a_distinctive_name_with_one_declaration(name, files, expected):
    model = create_model(PythonModel, {"shop.py": SHOP, **files})
    assert should_rename_prose(model, name, model.resolve_qualified_name(("shop", "Cart", name))) is expected


def build_occurrence(path, text):
    start = text.index("net_price")
    return build_prose_occurrence(
        SourceFile(path, text.encode()), start, start + 9, RULE, "net_unit_price", should_rename=True
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("See net_price.", "See net_unit_price."),
        ("'{cart.net_price}'", "'{cart.net_unit_price}'"),
        ("net_price\n=========\n", "net_unit_price\n==============\n"),
        ("---------\nnet_price\n---------\n", "--------------\nnet_unit_price\n--------------\n"),
        ("net_price\n====================\n", "net_unit_price\n====================\n"),
    ],
)
def test_mention_is_edited(before, after):
    edits = extend_title_lines(SourceFile("a.rst", before.encode()), build_occurrence("a.rst", before).edits)
    assert apply_edits(before.encode(), edits).decode() == after


@pytest.mark.parametrize(
    "text",
    [
        "'{net_price}'",
        "'%(net_price)s'",
        "'a/net_price'",
        "'net_price.csv'",
        "'--net_price'",
        "import tax # tax.net_price",
    ],
)
def test_part_of_another_name_is_listed_for_review(text):
    occurrence = build_occurrence("a.py", text)
    assert (occurrence.edits, occurrence.skip_reason) == ((), SkipReason.MENTION)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.rst", ":meth:`shop.Cart.total`", Classification.TARGET),
        ("a.rst", ":py:meth:`~.Cart.total`", Classification.TARGET),
        ("a.rst", ":meth:`total() <shop.Basket.total>`", Classification.TARGET),
        ("a.rst", ":meth:`the sum <Cart.total>`", Classification.TARGET),
        ("a.rst", ".. currentmodule:: shop\n\n.. automethod:: Basket.total", Classification.TARGET),
        ("a.rst", ".. autoclass:: shop.Cart\n   :members: add, total\n", Classification.TARGET),
        ("a.rst", ".. class:: Cart(items)\n\n   .. method:: total()\n", Classification.TARGET),
        ("a.md", "{meth}`Cart.total`", Classification.TARGET),
        ("a.md", "Call `Cart.total()`.", Classification.TARGET),
        (
            "a.py",
            "import shop\nclass A(shop.Cart):\n    def f(self):\n        ':meth:`total`'\n",
            Classification.TARGET,
        ),
        ("a.py", "from shop import Basket  # Basket.total\n", Classification.TARGET),
        ("a.rst", ":meth:`shop.Order.total`", Classification.OTHER),
        ("a.py", "from collections import Counter as Cart  # Cart.total\n", Classification.OTHER),
        ("a.rst", ".. class:: Cart\n\nLater, :meth:`total`.\n", Classification.UNRESOLVED),
        ("a.rst", ":meth:`total price <Cart.add>`", Classification.UNRESOLVED),
        ("a.rst", "The `total` of a cart.", Classification.UNRESOLVED),
        ("a.py", "raise ValueError('Cart.total is negative')\n", Classification.UNRESOLVED),
    ],
)
def test_documentation_references_to_a_member(path, text, expected):
    model = create_model(PythonModel, {"shop.py": SHOP, path: text})
    members = model.resolve_qualified_name(("shop", "Cart", "total"))
    start = text.index("total")
    assert classify_member_mention(model, model.project.get_file(path), start, start + 5, members) is expected


def test_member_rename_updates_only_the_references_to_that_member():
    before, after = split_before_after(
        ".. currentmodule:: shop\n\n"
        ":meth:`«total|amount»() <Cart.«total|amount»>` and :meth:`~Order.total` return the total.\n\n"
        ".. autoclass:: Cart\n   :members: «total|amount»\n\n   .. automethod:: «total|amount»"
    )
    rule = Rule(RuleKind.SYMBOLS, "shop.Cart.total", "shop.Cart.amount")
    assert migrate({"shop.py": SHOP, "api.rst": before}, rule)["api.rst"] == after
