"""Renames through Python's conventions. In each source, «old|new» marks a change."""

import pytest

from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from tests.support.memory import get_held_names, migrate, split_before_after

DATACLASS = "import dataclasses\n@dataclasses.dataclass\nclass Item:\n    «qty|count»: int\n"
CART = "class Cart:\n    def «total|get_total»(self): ...\n"
FIXTURE = "import pytest\n@pytest.fixture\ndef «db|database»(): ...\n"
COLOR = 'import enum\nclass Color(enum.Enum):\n    «RED|CRIMSON» = "RED"\n'
CONNECTION = "import attrs\n@attrs.define\nclass Connection:\n    «_host|_server»: str\n"
ESCAPING_STRING = 'def get_name():\n    return "total"\n'
RENAMES = {
    "split exports": ("main.total", "amount", '__all__ = "«total|amount» tax".split()\n«total|amount» = tax = 1'),
    "split slots": (
        "main.Item.qty",
        "count",
        'class Item:\n    __slots__ = "«qty|count» tax".split()\n    def __init__(self):\n        self.«qty|count» = 1',
    ),
    "split list of names": (
        "main.Cart.total",
        "get_total",
        CART
        + 'for name in "«total|get_total» other".split():\n    getattr(Cart(), name)\nprint("total other".split())',
    ),
    "split list of globals": (
        "main.total",
        "amount",
        '«total|amount» = 1\nfor name in "«total|amount»,other".split(","):\n    globals()[name]',
    ),
    "dictionary of another class": (
        "main.Item.qty",
        "count",
        DATACLASS + 'class Row: ...\ndef _convert(x):\n    return vars(x)\nprint(_convert(Row())["qty"])',
    ),
    "lookup on an object of another class": (
        "main.Cart.total",
        "get_total",
        CART + ESCAPING_STRING + "class Bill: ...\ndef _read(x):\n    return getattr(x, get_name())\n_read(Bill())",
    ),
    "lookup of the slots of any object": (
        "main.Cart.total",
        "get_total",
        CART + ESCAPING_STRING + "x = eval('1')\nfor name in x.__slots__:\n    getattr(x, name)",
    ),
    "evaluated file": ("main.Cart.total", "get_total", CART + ESCAPING_STRING + "exec(open(input()).read())"),
    "displayed string": (
        "main.Cart.total",
        "get_total",
        CART + 'def add(parser):\n    parser.add_argument(metavar="total")\n    getattr(parser.parse_args(), input())',
    ),
    "dataclass that nothing reflects": ("main.Item.qty", "count", DATACLASS + 'def get_label():\n    return "qty"'),
    "enum value lookup": (
        "main.Color.RED",
        "CRIMSON",
        COLOR + 'assert Color("RED") is Color.«RED|CRIMSON» and Color.«RED|CRIMSON».value == "RED"',
    ),
    "attrs private field": (
        "main.Connection._host",
        "_server",
        CONNECTION + "def connect(host): ...\nconnect(host=1)\n"
        "attrs.evolve(Connection(«host|server»=1), «host|server»=2).«_host|_server»",
    ),
    "attrs private field with an alias": (
        "main.Item._qty",
        "_count",
        'import attrs\n@attrs.define\nclass Item:\n    «_qty|_count»: int = attrs.field(alias="qty")\nItem(qty=1)',
    ),
    "property of an attrs private field": (
        "main.Item.qty",
        "count",
        "import attrs\n@attrs.define\nclass Item:\n    _qty: int\n    @property\n    def «qty|count»(self): ...\n"
        "Item(qty=1).«qty|count»",
    ),
    "debug label of a global": (
        "main.total",
        "amount",
        '«total|amount» = 1\nf"«{total=}|total={amount!r}» «{total + 1 = :>3}|total + 1 = {amount + 1:>3}»"',
    ),
    "debug label of a member": (
        "main.Cart.total",
        "get_total",
        CART + 'f"«{Cart().total()=!s}|Cart().total()={Cart().get_total()!s}»"',
    ),
    "debug label that follows the other mentions": (
        "main.net_total",
        "net_amount",
        '«net_total|net_amount» = 1\nassert f"{«net_total|net_amount»=}" == "«net_total|net_amount»=1"',
    ),
    "dataclass": (
        "main.Item.qty",
        "count",
        DATACLASS + "item = dataclasses.replace(Item(«qty|count»=1), «qty|count»=2)\n"
        'assert repr(item) == "Item(«qty|count»=2)" and dataclasses.asdict(item)["«qty|count»"]',
    ),
    "dataclass and an unrelated key": ("main.Item.qty", "count", DATACLASS + 'row = {"qty": Item(1).«qty|count»}'),
    "attrs validator": (
        "main.Item.qty",
        "count",
        "import attrs\n@attrs.define\nclass Item:\n    «qty|count»: int = attrs.field()\n"
        "    @«qty|count».validator\n    def check(self, attribute, value): ...\n"
        "attrs.evolve(Item(«qty|count»=1), «qty|count»=2)",
    ),
    "pydantic": (
        "main.Item.qty",
        "count",
        "import pydantic\nclass Item(pydantic.BaseModel):\n    «qty|count»: int\n"
        '    @pydantic.field_validator("«qty|count»")\n    def check(cls, value): ...\nItem(«qty|count»=1).«qty|count»',
    ),
    "TypedDict": (
        "main.Options.retries",
        "limit",
        "import typing\nclass Options(typing.TypedDict):\n    «retries|limit»: int\n"
        'def load() -> Options:\n    return {"«retries|limit»": 1}\nload()["«retries|limit»"]',
    ),
    "enum": (
        "main.State.Open",
        "OPEN",
        'import enum\nclass State(enum.Enum):\n    «Open|OPEN» = "Open"\nState["«Open|OPEN»"]',
    ),
    "slots": (
        "main.Item.qty",
        "count",
        'class Item:\n    __slots__ = ("«qty|count»",)\n    def __init__(self):\n        self.«qty|count» = 1',
    ),
    "loop": ("main.Cart.total", "get_total", CART + 'for name in ["«total|get_total»"]:\n    getattr(Cart(), name)'),
    "patch": (
        "main.Cart.total",
        "get_total",
        CART + 'from unittest import mock\nmock.patch("main.Cart.«total|get_total»")\n'
        'mock.patch.object(Cart, "«total|get_total»")\nmock.Mock(spec=Cart, «total|get_total»=1)',
    ),
    "data": ("main.Cart.total", "get_total", CART + 'def f(x, row):\n    getattr(x, input())\n    return row["total"]'),
    "quoted annotation": ("main.Cart", "Basket", 'def f(x: "list[«Cart|Basket»]"): ...\nclass «Cart|Basket»: ...'),
    "fixture": ("main.db", "database", FIXTURE + "def test_query(«db|database»):\n    assert «db|database»"),
    "overriding fixture": (
        "main.db",
        "database",
        FIXTURE + "class TestQuery:\n    @pytest.fixture\n    def «db|database»(self, «db|database»): ...\n"
        "    def test_query(self, «db|database»): ...",
    ),
    "fixture value": (
        "main.Cart.total",
        "get_total",
        CART + "import pytest\nclass Bill:\n    total = 1\n@pytest.fixture\ndef cart():\n    yield Cart()\n"
        "def test_total(cart):\n    cart.«total|get_total»()",
    ),
}
HOLDS = {
    "record that flows to asdict": (
        "main.Item.qty",
        DATACLASS + 'def convert(x):\n    return dataclasses.asdict(x)\nprint(convert(Item(1))["qty"])',
    ),
    "template that the attributes fill": (
        "main.Item.qty",
        DATACLASS + 'def render(x, template):\n    return template.format(**vars(x))\nrender(Item(1), "{qty}")',
    ),
    "getattr as an argument": (
        "main.Cart.total",
        CART + 'import functools\nfunctools.reduce(getattr, ["total"], Cart())',
    ),
    "lowercased name": ("main.Cart.total", CART + 'def f(x, name):\n    getattr(x, name.lower())\nf(Cart(), "TOTAL")'),
    "joined prefix": (
        "main.Cart.total",
        CART + '    def run(self, kind):\n        getattr(self, "".join(["to", kind]))',
    ),
    "name that is formatted into code": (
        "main.Cart.total",
        CART + 'for name in ["total"]:\n    exec(f"x = Cart().{name}")',
    ),
    "code that a parameter carries to eval": (
        "main.total",
        'def total(): ...\ndef run(code):\n    eval(code)\nrun("total()")',
    ),
    "lookup on a parameter that receives the object": (
        "main.Cart.total",
        CART + ESCAPING_STRING + "def _read(x):\n    return getattr(x, get_name())\n_read(Cart())",
    ),
    "lookup on a parameter that receives an instance of a subclass": (
        "main.Cart.total",
        CART + ESCAPING_STRING + "class Sub(Cart): ...\ndef _read(x):\n    return getattr(x, get_name())\n_read(Sub())",
    ),
    "prefix in a subclass": (
        "main.Cart.total",
        CART + 'class Sub(Cart):\n    def run(self, kind):\n        getattr(self, "to" + kind)',
    ),
    "evaluated variable": ("main.Cart.total", CART + ESCAPING_STRING + 'eval("Cart()." + get_name())'),
    "dataclass in a project that converts any record": (
        "main.Item.qty",
        DATACLASS + 'def get_key():\n    return "qty"\ndef read(x):\n    return dataclasses.asdict(x).get(get_key())',
    ),
    "dataclass that a library may reflect": (
        "main.Item.qty",
        DATACLASS + 'import pandas\npandas.DataFrame([Item(1)]).sort_values("qty")',
    ),
    "class whose handler has an uppercase name": (
        "main.Leaf",
        "class Leaf: ...\nclass Visitor:\n    def LEAF(self): ...\n"
        "    def visit(self, node):\n        getattr(self, type(node).__name__.upper())()",
    ),
    "converted record": (
        "main.Item.qty",
        DATACLASS + 'def convert(item: Item):\n    return dataclasses.asdict(item)\nprint(convert(Item(1))["qty"])',
    ),
    "unpacked record": ("main.Item.qty", DATACLASS + 'def load(row):\n    return Item(**row)\nROWS = [{"qty": 1}]'),
    "forwarded keyword of an attrs private field": (
        "main.Connection._host",
        CONNECTION + "def connect(**options):\n    return Connection(**options)\nconnect(host=1)",
    ),
    "enum lookup with a fallback": (
        "main.Color.RED",
        COLOR + '    @classmethod\n    def _missing_(cls, value): ...\nColor("RED")',
    ),
    "enum value that is generated from the name": (
        "main.Color.RED",
        "import enum\nclass Color(enum.Enum):\n    def _generate_next_value_(name, *_):\n        return name\n"
        "    RED = enum.auto()",
    ),
    "debug label that needs escaping": ("main.total", 'total = 1\nf"{ {1: total}=}"'),
    "field of a namedtuple on an unknown receiver": (
        "main.Cart.net_total",
        'from collections import namedtuple\nRow = namedtuple("Row", "net_total tax")\n'
        "class Cart:\n    net_total = 1\ndef f(row): row.net_total\nf(Row(1, 2))",
    ),
    "prefix": ("main.Cart.total", CART + '    def run(self, kind):\n        getattr(self, "to" + kind)'),
    "escaping string": ("main.Cart.total", CART + 'def get_name():\n    return "total"\ngetattr(Cart(), get_name())'),
}


def create_rule(old, new_name):
    return Rule(RuleKind.SYMBOLS, old, f"{old.rpartition('.')[0]}.{new_name}")


@pytest.mark.parametrize(("old", "new_name", "marked_source"), RENAMES.values(), ids=RENAMES)
def test_rename(old, new_name, marked_source):
    before, after = split_before_after(marked_source)
    assert migrate({"main.py": before}, create_rule(old, new_name)) == {"main.py": after}


@pytest.mark.parametrize(("old", "marked_source"), HOLDS.values(), ids=HOLDS)
def test_hold(old, marked_source):
    before, _ = split_before_after(marked_source)
    assert get_held_names({"main.py": before}, create_rule(old, "renamed")) == {old}


def test_attrs_keyword_in_a_file_without_the_field():
    before, after = split_before_after(CONNECTION)
    files = {"main.py": before, "app.py": "import main\nmain.Connection(host=1)\n"}
    expected = {"main.py": after, "app.py": "import main\nmain.Connection(server=1)\n"}
    assert migrate(files, create_rule("main.Connection._host", "_server")) == expected


def test_debug_label_of_a_parameter():
    before, after = split_before_after('def wait(«secs|timeout»):\n    return f"«{secs=}|secs={timeout!r}»"')
    rule = Rule(RuleKind.SYMBOLS, "main.wait(secs)", "main.wait(timeout)")
    assert migrate({"main.py": before}, rule) == {"main.py": after}
    assert migrate({"main.py": after}, rule) == {"main.py": after}


@pytest.mark.parametrize(
    ("old", "is_held"), [("core.merge", True), ("curried.merge", True), ("core.split", False), ("curried.split", False)]
)
def test_copied_doctest_holds_only_the_names_that_it_reads(old, is_held):
    files = {
        "core.py": 'def merge():\n    """\n    >>> merge()\n    """\ndef split(): ...\n',
        "curried.py": "import core\ndef merge(): ...\ndef split(): ...\nmerge.__doc__ = core.merge.__doc__\n",
    }
    assert bool(get_held_names(files, create_rule(old, "renamed"))) == is_held


def test_module_whose_name_ends_with_init_is_not_a_package():
    files = {"pkg/__init__.py": "", "pkg/check__init__.py": "X = 1\n", "app.py": "from pkg.check__init__ import X\n"}
    expected = {"pkg/__init__.py": "", "pkg/checks.py": "X = 1\n", "app.py": "from pkg.checks import X\n"}
    assert migrate(files, create_rule("pkg.check__init__", "checks")) == expected


def test_request_of_a_fixture_with_a_non_ascii_name():
    fixture = "import pytest\n@pytest.fixture\ndef «größe|size»(): ...\n"
    before, after = split_before_after(fixture + "def test_box(«größe|size»):\n    assert «größe|size»\n")
    assert migrate({"test_box.py": before}, create_rule("test_box.größe", "size")) == {"test_box.py": after}
