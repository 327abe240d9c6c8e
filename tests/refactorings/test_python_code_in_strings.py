"""Strings that run: the code for `eval`, `exec` and `python -c`, and doctests."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.python import PythonConflict
from tests.support.memory import build_test_plan, migrate, split_before_after

SHOP = {"shop/__init__.py": "", "shop/cart.py": "def price(): ...\ndef count(): ...\n"}
RENAME = rule("symbols", "shop.cart.price", "shop.cart.cost")
MOVE = rule("symbols", "shop.cart.price", "shop.money.price")

CHANGES = {
    "an evaluated attribute is renamed": (RENAME, 'from shop import cart\neval("cart.«price|cost»()")'),
    "an attribute of another object stays": (RENAME, 'from shop import cart\neval("order.price()")'),
    "a one-line script is renamed": (RENAME, 'run("from shop.cart import «price|cost»; «price|cost»()")'),
    "escaped newlines separate statements": (
        RENAME,
        r'run("from shop.cart import «price|cost»\nif True:\n    «price|cost»()\n")',
    ),
    "a script's own variable stays": (RENAME, 'run("import os; price = 1")'),
    "a one-line script imports the new module": (MOVE, 'run("import shop.«cart|money»; shop.«cart|money».price()")'),
    "a script gains a statement": (
        MOVE,
        r'run("from shop.cart import count«, |\nfrom shop.money import »price\nprice()")',
    ),
    "a doctest imports the new module": (
        MOVE,
        'from shop import cart\ndef f():\n    """\n    >>> «cart|import shop.money\n    >>> shop.money».price()\n    """',
    ),
    "a later doctest line uses an import at the start": (
        MOVE,
        'from shop import cart\ndef f():\n    """\n    >>> «|import shop.money\n    >>> »1\n    1\n'
        '    >>> «cart|shop.money».price()\n    """',
    ),
    "a message follows a move": (MOVE, 'from shop import cart\nprint("use «cart|money».price() instead")'),
}


@pytest.mark.parametrize(("symbol_rule", "marked_text"), CHANGES.values(), ids=CHANGES)
def test_code_in_string_follows(symbol_rule, marked_text):
    before, after = split_before_after(marked_text)
    assert migrate({**SHOP, "app.py": before}, symbol_rule)["app.py"] == after


@pytest.mark.parametrize(
    "code",
    ['eval("cart.price()")', 'exec(f"x = {1} + cart.price()", {"cart": cart})', 'A = "x = cart.price()"\nexec(A)'],
    ids=["literal", "formatted", "variable"],
)
def test_evaluated_qualifier_holds_a_move(code):
    plan = build_test_plan({**SHOP, "app.py": f"from shop import cart\n{code}\n"}, MOVE)
    assert [hold.conflict.kind for hold in plan.holds] == [PythonConflict.STRING_LOOKUP]
    assert plan.changes == []


def test_merge_keeps_the_docstring_of_the_old_definition():
    example = '    """\n    >>> import shop.cart\n    >>> shop.cart.{}()\n    """\n'
    template = f"def price():\n{example}def cost():\n{example}"
    merge = rule("symbols", "shop.cart.price", "shop.cart.cost", merge=True)
    after = migrate({**SHOP, "shop/cart.py": template.format("price", "price")}, merge)
    assert after["shop/cart.py"] == template.format("price", "cost")
