"""Moving Python definitions between modules."""

import subprocess
import sys

import pytest

from codemods.changes.conflict_kinds.python_definition_moves import DefinitionMoveConflict
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from tests.support.memory import build_test_plan, migrate

CART, MONEY, PACKAGE = "shop/cart.py", "shop/money.py", "shop/__init__.py"
MOVE = {"shop.cart.price": "shop.money.price"}
PRICE = "def price():\n    return 1\n"
FUTURE = "from __future__ import annotations\n"
LICENSE = "# Copyright 2020 Shop\n#\n# MIT License\n"
TYPE_IMPORT = "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from decimal import Decimal\n"
TYPE_VARIABLE = 'from typing import TypeVar\n\nT = TypeVar("T")\n'
GENERIC_PRICE = (
    "from functools import singledispatch\n\n\n@singledispatch\ndef price(x): ...\n\n\n"
    "@price.register\ndef _(x: int): ...\n\n\n@price.register(str)\ndef parse(x): ...\n"
)
MAIN = 'if __name__ == "__main__":\n    pass\n'

# The rules, the files before, and the files that differ afterwards.
MOVES = {
    "comments, overloads and imports move": (
        MOVE,
        {
            CART: "import math\nimport os\nfrom typing import overload\n\nA = os.sep\n\n\n# Rounds down.\n@overload\n"
            "def price(x: int): ...\ndef price(x):\n    return math.floor(x)\n    # Unreachable.\n\n\nB = 2\n"
        },
        {
            CART: "import os\n\nA = os.sep\n\n\nB = 2\n",
            MONEY: "import math\nfrom typing import overload\n\n\n# Rounds down.\n@overload\n"
            "def price(x: int): ...\ndef price(x):\n    return math.floor(x)\n    # Unreachable.\n",
        },
    ),
    "a variable keeps its docstring": (
        MOVE,
        {CART: 'price = 1\n"""In cents."""\ntotal = price\n'},
        {CART: "from shop.money import price\n\ntotal = price\n", MONEY: 'price = 1\n"""In cents."""\n'},
    ),
    "a new package gets the licence and future imports": (
        {"shop.cart.price": "shop.a.money.price"},
        {CART: f"{LICENSE}\n{FUTURE}\n\n{PRICE}"},
        {
            CART: f"{LICENSE}\n{FUTURE}",
            "shop/a/__init__.py": LICENSE,
            "shop/a/money.py": f"{LICENSE}\n{FUTURE}\n\n{PRICE}",
        },
    ),
    "the target keeps its line endings and its main block last": (
        MOVE,
        {CART: PRICE, MONEY: f"A = 1\n\n{MAIN}".replace("\n", "\r\n")},
        {CART: "", MONEY: f"A = 1\n\n\n{PRICE}\n\n{MAIN}".replace("\n", "\r\n")},
    ),
    "the definition replaces the target's import and precedes its use": (
        MOVE,
        {CART: PRICE, MONEY: "from shop.cart import price\n\nA = price()\n"},
        {CART: "", MONEY: f"{PRICE}\n\nA = price()\n"},
    ),
    "a rename applies to recursion and to the old module": (
        {"shop.cart.price": "shop.money.get_price"},
        {CART: "def price(n):\n    return n and price(0)\n\n\nA = price(1)\n"},
        {
            CART: "from shop.money import get_price\n\nA = get_price(1)\n",
            MONEY: "def get_price(n):\n    return n and get_price(0)\n",
        },
    ),
    "relative imports are rebased": (
        {"shop.cart.price": "shop.a.money.price"},
        {
            CART: "from .tax import A\n\n\ndef price():\n    from .tax import B\n    return A + B\n",
            "shop/tax.py": "A = B = 1\n",
        },
        {
            CART: "",
            "shop/a/__init__.py": "",
            "shop/a/money.py": "from ..tax import A\n\n\ndef price():\n    from ..tax import B\n    return A + B\n",
        },
    ),
    "an import for a quoted annotation stays under TYPE_CHECKING": (
        MOVE,
        {CART: f'{TYPE_IMPORT}\n\ndef price(x: "Decimal"): ...\n'},
        {CART: "", MONEY: f'{TYPE_IMPORT}\n\ndef price(x: "Decimal"): ...\n'},
    ),
    "a type-only import of the target becomes a run-time import": (
        MOVE,
        {CART: "from decimal import Decimal\n\nprice = Decimal(1)\n", MONEY: f'{TYPE_IMPORT}\nA: "Decimal"\n'},
        {CART: "", MONEY: 'from decimal import Decimal\n\nA: "Decimal"\n\nprice = Decimal(1)\n'},
    ),
    "imports merge with the target's": (
        MOVE,
        {
            CART: "import os\nfrom math import pi\n\nprice = os.sep, pi\n",
            MONEY: "from math import e\n\nfrom shop import cart\n",
        },
        {CART: "", MONEY: "import os\nfrom math import e, pi\n\nfrom shop import cart\n\nprice = os.sep, pi\n"},
    ),
    "a global of the old module is imported": (
        MOVE,
        {CART: "A = 1\nprice = A\n"},
        {CART: "A = 1\n", MONEY: "from shop.cart import A\n\nprice = A\n"},
    ),
    "a name from a wildcard import is imported explicitly": (
        MOVE,
        {CART: "from math import *\n\nprice = round(pi)\n"},
        {CART: "from math import *\n", MONEY: "from math import pi\n\nprice = round(pi)\n"},
    ),
    "an import that another module reads stays": (
        MOVE,
        {CART: "from math import pi\n\nprice = pi\n", "app.py": "from shop.cart import pi\n"},
        {CART: "from math import pi\n", MONEY: "from math import pi\n\nprice = pi\n"},
    ),
    "__all__ follows": (
        MOVE,
        {CART: '__all__ = ("A", "price")\nA = 1\nprice = 2\n', MONEY: '__all__ = [\n    "B",\n]\nB = 1\n'},
        {CART: '__all__ = ("A",)\nA = 1\n', MONEY: '__all__ = [\n    "B",\n    "price",\n]\nB = 1\n\nprice = 2\n'},
    ),
    "a package keeps a wildcard export": (
        MOVE,
        {CART: "price = 1\n", PACKAGE: "from .cart import *\n"},
        {CART: "", MONEY: "price = 1\n", PACKAGE: "from .cart import *\nfrom .money import price\n"},
    ),
    "a doctest keeps its globals": (
        MOVE,
        {CART: 'from math import pi\n\n\ndef price():\n    """\n    >>> pi > 3\n    True\n    """\n'},
        {CART: "", MONEY: 'from math import pi\n\n\ndef price():\n    """\n    >>> pi > 3\n    True\n    """\n'},
    ),
    "definitions that refer to each other move together": (
        {**MOVE, "shop.cart.A": "shop.money.B", "shop.cart.C": "shop.tax.C"},
        {CART: "C = 1\nA = C\nprice = A\n"},
        {CART: "", MONEY: "from shop.tax import C\n\nB = C\nprice = B\n", "shop/tax.py": "C = 1\n"},
    ),
    "another rule applies inside the moved text": (
        {**MOVE, "shop.tax.A": "shop.tax.RATE"},
        {CART: "from shop.tax import A\n\nprice = A\n", "shop/tax.py": "A = 1\n"},
        {CART: "", MONEY: "from shop.tax import RATE\n\nprice = RATE\n", "shop/tax.py": "RATE = 1\n"},
    ),
    "an annotation creates no cycle": (
        MOVE,
        {CART: 'class Cart: ...\n\n\ndef price(x: "Cart"): ...\n\n\nA = price\n'},
        {
            CART: "from shop.money import price\n\n\nclass Cart: ...\n\n\nA = price\n",
            MONEY: TYPE_IMPORT.replace("decimal import Decimal", "shop.cart import Cart")
            + '\n\ndef price(x: "Cart"): ...\n',
        },
    ),
    "a doctest calls the definition by its new name": (
        {"shop.cart.price": "shop.money.cost"},
        {CART: 'def price():\n    """\n    >>> x = 1\n    >>> price()\n    """\n'},
        {CART: "", MONEY: 'def cost():\n    """\n    >>> x = 1\n    >>> cost()\n    """\n'},
    ),
    "a class attribute is not a global": (
        MOVE,
        {CART: "A = 1\n\n\nclass price:\n    globals: dict\n    A = 2\n"},
        {CART: "A = 1\n", MONEY: "class price:\n    globals: dict\n    A = 2\n"},
    ),
    "a name that the old module lists in a string stays importable": (
        MOVE,
        {CART: 'exported = ["price"]\nprice = 1\n'},
        {CART: 'from shop.money import price\n\nexported = ["price"]\n', MONEY: "price = 1\n"},
    ),
    "assignments that complete a class move with it": (
        MOVE,
        {CART: "class price: ...\n\n\ndef get():\n    return price.ZERO\n\n\nprice.ZERO = price()\n"},
        {
            CART: "from shop.money import price\n\n\ndef get():\n    return price.ZERO\n",
            MONEY: "class price: ...\n\n\nprice.ZERO = price()\n",
        },
    ),
    "a container keeps its entries": (
        MOVE,
        {CART: "from math import pi\n\nprice = {}\nprice['a'] = pi\nA = 1\nprice.update(b=2)\n"},
        {CART: "A = 1\n", MONEY: "from math import pi\n\nprice = {}\nprice['a'] = pi\nprice.update(b=2)\n"},
    ),
    "a generic function keeps its implementations": (
        MOVE,
        {CART: GENERIC_PRICE},
        {CART: "", MONEY: GENERIC_PRICE},
    ),
    "a module's class is unqualified where the target imports the class": (
        MOVE,
        {CART: "import datetime\n\nprice = datetime.datetime.max\n", MONEY: "from datetime import datetime\n"},
        {CART: "", MONEY: "from datetime import datetime\n\nprice = datetime.max\n"},
    ),
    "a class is qualified where the target imports its module": (
        MOVE,
        {CART: "from datetime import datetime\n\nprice: 'datetime' = datetime.max\n", MONEY: "import datetime\n"},
        {CART: "", MONEY: "import datetime\n\nprice: 'datetime.datetime' = datetime.datetime.max\n"},
    ),
    "a module whose name the target uses gets an alias": (
        MOVE,
        {CART: "import datetime\n\nprice = datetime.date.max\n", MONEY: "from datetime import datetime\n"},
        {
            CART: "",
            MONEY: "import datetime as datetime_module\nfrom datetime import datetime\n\n"
            "price = datetime_module.date.max\n",
        },
    ),
    "an import that would hide a builtin gets an alias": (
        MOVE,
        {CART: "from math import pow\n\nprice = pow\n", MONEY: "A = pow\n"},
        {CART: "", MONEY: "from math import pow as math_pow\n\nA = pow\n\nprice = math_pow\n"},
    ),
    "the target's equal type variable is used": (
        MOVE,
        {CART: f"{TYPE_VARIABLE}\n\ndef price(x: T): ...\n", MONEY: TYPE_VARIABLE},
        {CART: TYPE_VARIABLE, MONEY: f"{TYPE_VARIABLE}\n\ndef price(x: T): ...\n"},
    ),
    "a stub follows": (
        MOVE,
        {CART: "price = 1\n", "shop/cart.pyi": "price: int\n"},
        {CART: "", "shop/cart.pyi": "", MONEY: "price = 1\n", "shop/money.pyi": "price: int\n"},
    ),
}

HOLDS = [
    ("IMPORT_CYCLE", {CART: "A = 1\nprice = A\nB = price\n"}),
    ("IMPORT_CYCLE", {CART: "price = 1\nB = price\n", MONEY: "from shop.cart import B\n"}),
    ("IMPORT_CYCLE", {CART: "price = 1\nB = price\n", MONEY: "from shop import B\n", PACKAGE: "from .cart import B\n"}),
    ("TARGET_NAME_COLLISION", {CART: "pi = 3.14\nprice = pi\n", MONEY: "pi = 3\n"}),
    ("TARGET_NAME_COLLISION", {CART: "import os.path\nprice = os.path\n", MONEY: "os = 3\n"}),
    ("TARGET_NAME_COLLISION", {CART: GENERIC_PRICE, MONEY: "from gettext import gettext as _\n"}),
    ("TARGET_NAME_COLLISION", {CART: "price = round(1)\n", MONEY: "def round(x): ...\n"}),
    ("TARGET_NAME_COLLISION", {CART: f"{TYPE_VARIABLE}price = T\n", MONEY: TYPE_VARIABLE.replace(")", ", bound=int)")}),
    (
        "TARGET_ORDER",
        {CART: "from shop.money import A\nprice = A\n", MONEY: "from shop.cart import price\nB = price\nA = 1\n"},
    ),
    ("REBOUND_GLOBAL", {CART: "A = 1\ndef price():\n    global A\n    A = 2\n"}),
    ("REBOUND_GLOBAL", {CART: "price = 1\ndef reset():\n    global price\n    price = 2\n"}),
    ("REBOUND_GLOBAL", {CART: "A = 1\nprice = A\nA = 2\n"}),
    ("PATCHED_GLOBAL", {CART: "A = 1\ndef price(): return A\n", "app.py": "from shop import cart\ncart.A = 2\n"}),
    ("PATCHED_GLOBAL", {CART: "A = 1\ndef price(): return A\n", "app.py": "patch('shop.cart.A')\n"}),
    ("MODULE_DEPENDENT", {CART: "price = __file__\n"}),
    ("NOT_SINGLE_DEFINITION", {CART: "if input():\n    price = 1\n"}),
    ("NOT_SINGLE_DEFINITION", {CART: "price = 1\nprice += 1\n"}),
    ("NOT_SINGLE_DEFINITION", {CART: "price = A = 1\n"}),
    ("NOT_SINGLE_DEFINITION", {CART: "price = 1; A = 1\n"}),
    ("LATER_MUTATION", {CART: "price = {}\nA = len(price)\nprice['a'] = 1\n"}),
    ("LATER_MUTATION", {CART: "price = []\ndef count(): return len(price)\nA = count()\nprice.append(1)\n"}),
    ("LATER_MUTATION", {CART: "import os\nprice = os.environ\nprice['a'] = ''\n"}),
    ("LATER_MUTATION", {CART: "class price: ...\nprice.run()\n"}),
    ("LATER_MUTATION", {CART: GENERIC_PRICE, "app.py": "from shop.cart import parse\n"}),
    ("LATER_MUTATION", {CART: "A = []\nprice = len(A)\nA.append(1)\n"}),
    (
        "LATER_MUTATION",
        {CART: "class M(type): ...\nclass A(metaclass=M): ...\nclass price(A): ...\nM.__new__ = None\n"},
    ),
    ("REGISTERING_DECORATOR", {CART: "A = []\ndef add(f):\n    A.append(f)\n@add\ndef price(): ...\n"}),
    ("UNEDITABLE_MODULE", {CART: PRICE, MONEY: "def (\n"}),
    ("MISSING_STUB", {CART: "price = 1\n", "shop/cart.pyi": "price: int\n", MONEY: ""}),
]


def create_rules(names):
    return [Rule(RuleKind.SYMBOLS, old, new) for old, new in names.items()]


@pytest.mark.parametrize(("names", "before", "changed_files"), MOVES.values(), ids=MOVES)
def test_definition_moves(names, before, changed_files, tmp_path):
    before, rules = {PACKAGE: "", **before}, create_rules(names)
    after = migrate(before, *rules)
    assert after == before | changed_files
    assert not build_test_plan(after, *rules).all_occurrences
    for path, text in after.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(text.encode())
    modules = [path.removesuffix(".py").replace("/", ".") for path in after if path.endswith(".py")]
    subprocess.run([sys.executable, "-SBc", f"import {', '.join(modules)}"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(("kind", "files"), HOLDS)
def test_unsafe_move_is_held(kind, files):
    plan = build_test_plan({PACKAGE: "", "user.py": "from shop.cart import price\n", **files}, *create_rules(MOVE))
    assert [hold.conflict.kind for hold in plan.holds] == [DefinitionMoveConflict[kind]]
    assert plan.changes == []


def test_held_move_does_not_hold_another():
    files = {PACKAGE: "", CART: "price = __file__\nA = 1\n", "app.py": "from shop.cart import A, price\n"}
    plan = build_test_plan(files, *create_rules({**MOVE, "shop.cart.A": "shop.money.A"}))
    assert {change.new_path: change.after for change in plan.changes} == {
        "app.py": b"from shop.cart import price\nfrom shop.money import A\n",
        CART: b"price = __file__\n",
        MONEY: b"A = 1\n",
    }


def test_definition_leaves_a_module_that_moves():
    rules = [*create_rules(MOVE), Rule(RuleKind.PATHS, CART, "shop/basket.py")]
    after = migrate({PACKAGE: "", CART: "A = 1\nprice = A\n"}, *rules)
    assert after == {PACKAGE: "", "shop/basket.py": "A = 1\n", MONEY: "from shop.basket import A\n\nprice = A\n"}


@pytest.mark.parametrize("new", ["numpy.price", "math.price"])
def test_dependency_is_not_created(new):
    files = {"cart.py": PRICE, "requirements.txt": "numpy\n", "app.py": "from cart import price\n"}
    assert all(change.path for change in build_test_plan(files, *create_rules({"cart.price": new})).changes)


def test_example_without_an_import_is_qualified_after_its_prompt():
    example = "Usage::\n\n    >>> x = 1\n    >>> {}get_price()\n"
    files = {PACKAGE: "", CART: "def get_price(): ...\n", "guide.rst": example.format("")}
    after = migrate(files, *create_rules({"shop.cart.get_price": "shop.money.get_price"}))
    assert after["guide.rst"] == example.format("shop.money.")


def test_module_getattr_is_held():
    files = {PACKAGE: "", CART: "def __getattr__(name): ...\n"}
    plan = build_test_plan(files, *create_rules({"shop.cart.__getattr__": "shop.money.__getattr__"}))
    assert plan.holds
    assert plan.changes == []
