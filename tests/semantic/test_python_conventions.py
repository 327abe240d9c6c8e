"""What a string, keyword or parameter denotes by convention. In each source, «name» marks the site."""

import re

import pytest

from codemods.project.project import Project
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.dynamic_access import DynamicAccess
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import SymbolKind
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import AttributeUsage, KeywordUsage, SymbolUsage
from codemods.syntax.python.sites import get_site
from tests.support.memory import MemoryTree

LIBRARY_FILES = {
    "shop/__init__.py": "",
    "shop/cart.py": """\
import dataclasses, enum, typing
class Cart:
    def total(self): ...
@dataclasses.dataclass
class Item:
    qty: int
class Span(typing.NamedTuple):
    stop: int
class Options(typing.TypedDict):
    retries: int
class State(enum.Enum):
    Open = 1
def load(): ...
def configure(options: Options): ...
def read_attribute(owner: Cart, name):
    return getattr(owner, name)
def read_setting(settings, key):
    return settings[key]
""",
    "conftest.py": "import pytest\n@pytest.fixture\ndef db(): ...\n@pytest.fixture(name='other')\ndef named(): ...\n",
}
IMPORTS = """\
import dataclasses, importlib, operator, pytest, sys, typing
from unittest import mock
from shop import cart
from shop.cart import *
"""
CASES = {
    "getattr": ('getattr(Cart(), "«total»")', "attribute of Cart"),
    "getattr on an unknown receiver": ('def f(x): hasattr(x, "«total»")', "attribute of unknown"),
    "getattr default": ('def f(x): getattr(x, "a", "«total»")', "UNKNOWN"),
    "shadowed getattr": ('def f(getattr): getattr(Cart(), "«total»")', "UNKNOWN"),
    "object.__setattr__": ('object.__setattr__(Item(1), "«qty»", 2)', "attribute of Item"),
    "attrgetter": ('operator.attrgetter("«qty»")', "attribute of unknown"),
    "attrgetter path": ('operator.attrgetter("item.«qty»")', "attribute of unknown"),
    "methodcaller": ('operator.methodcaller("«total»")', "attribute of unknown"),
    "patch.object": ('mock.patch.object(Cart, "«total»")', "attribute of Cart"),
    "patch": ('mock.patch("shop.cart.Cart.«total»")', "Cart.total"),
    "patch.multiple": ('mock.patch.multiple("shop.cart", «load»=1)', "attribute of shop.cart"),
    "monkeypatch": ('def test(monkeypatch): monkeypatch.setattr(cart, "«load»", 1)', "attribute of shop.cart"),
    "monkeypatch path": ('def test(monkeypatch): monkeypatch.setattr("shop.cart.«load»", 1)', "load"),
    "mocker.spy": ('def test(mocker): mocker.spy(Cart, "«total»")', "attribute of Cart"),
    "Mock with a spec": ("mock.Mock(spec=Cart, «total»=1)", "attribute of Cart"),
    "Mock option": ("mock.Mock(«return_value»=1)", "keyword"),
    "loop": ('for name in ("«total»", "a"): getattr(Cart(), name)', "attribute of Cart"),
    "comprehension": ('[getattr(Cart(), name) for name in ["«total»"]]', "attribute of Cart"),
    "loop over pairs": ('for key, name in [("a", "«total»")]: getattr(Cart(), name)', "attribute of Cart"),
    "loop over items": ('for k, v in {"«qty»": 1}.items(): setattr(Item(1), k, v)', "attribute of Item"),
    "name that is also a key": ('def f(d):\n for n in ["«total»"]: d[n] = getattr(Cart(), n)', "UNKNOWN"),
    "argument that reaches getattr": ('read_attribute(Cart(), "«total»")', "attribute of Cart"),
    "argument that is a key": ('read_setting({}, "«total»")', "DATA"),
    "argument of an unknown function": ('def f(g): g("«total»")', "UNKNOWN"),
    "parametrized name": (
        '@pytest.mark.parametrize("n, v", [("«total»", 1)])\ndef test(n, v): getattr(Cart(), n)',
        "attribute of Cart",
    ),
    "public constant": ('NAME = "«total»"', "UNKNOWN"),
    "returned string": ('def f(): return "«total»"', "UNKNOWN"),
    "subscript": ('def f(row): return row["«total»"]', "DATA"),
    "dictionary key": ('def f(): return {"«total»": 1}', "DATA"),
    "comparison": ('def f(kind): return kind in ("«total»", "a")', "DATA"),
    "message": ('raise ValueError("«total»")', "DATA"),
    "string method": ('def f(line): return line.startswith("«total»")', "DATA"),
    "unpacked literal": ('Item(**{"«qty»": 1})', "attribute of Item"),
    "class namespace": ('type("A", (Cart,), {"«total»": 1})', "attribute of unknown"),
    "vars": ('vars(Item(1))["«qty»"]', "attribute of Item"),
    "__dict__": ('"«qty»" in Item(1).__dict__', "attribute of Item"),
    "asdict": ('dataclasses.asdict(Item(1))["«qty»"]', "attribute of Item"),
    "asdict comparison": ('dataclasses.asdict(Item(1)) == {"«qty»": 1}', "attribute of Item"),
    "globals": ('globals()["«load»"]', "attribute of main"),
    "own module": ('getattr(sys.modules[__name__], "«load»")', "attribute of main"),
    "dataclass keyword": ("Item(«qty»=1)", "attribute of Item"),
    "inherited dataclass keyword": ("class Box(Item): ...\nBox(«qty»=1)", "attribute of Box"),
    "explicit constructor": ("class Box(Item):\n def __init__(self, qty): ...\nBox(«qty»=1)", "keyword"),
    "keyword that is stored": (
        "class A:\n def __init__(self, **kwargs): self.__dict__.update(kwargs)\nA(«size»=1)",
        "attribute of A",
    ),
    "replace": ("dataclasses.replace(Item(1), «qty»=2)", "attribute of Item"),
    "_replace": ("Span(1)._replace(«stop»=2)", "attribute of Span"),
    "attrs": ("import attrs\n@attrs.define\nclass A:\n size: int\nA(«size»=1)", "attribute of A"),
    "pydantic validator": (
        'import pydantic\nclass A(pydantic.BaseModel):\n size: int\n @pydantic.field_validator("«size»")\n def f(): ...',
        "attribute of A",
    ),
    "generated repr": ('text = "Item(«qty»=1)"', "attribute of Item"),
    "class in a generated repr": ('text = "«State».Open"', "State"),
    "namedtuple field": ('import collections\nP = collections.namedtuple("P", "x «y»")', "<namedtuple at line 6>.y"),
    "TypedDict variable": ('x: Options = {"«retries»": 1}', "attribute of Options"),
    "TypedDict return": ('def f() -> list[Options]: return [{"«retries»": 1}]', "attribute of Options"),
    "TypedDict argument": ('configure({"«retries»": 1})', "attribute of Options"),
    "TypedDict get": ('def f(x: Options): x.get("«retries»")', "attribute of Options"),
    "TypedDict keyword": ("Options(«retries»=1)", "attribute of Options"),
    "enum lookup": ('State["«Open»"]', "attribute of State"),
    "enum name": ('def f(state: State): return state.name == "«Open»"', "attribute of State"),
    "__slots__": ('class A:\n __slots__ = ("«size»",)', "attribute of A"),
    "__match_args__": ('class A:\n __match_args__ = ("«size»",)', "attribute of A"),
    "list of own attributes": (
        'class A:\n size: int\n fields = ("«size»",)\n def f(self): [getattr(self, n) for n in self.fields]',
        "attribute of A",
    ),
    "__all__": ('__all__ = ["«load»"] + []', "load"),
    "__all__ extension": ('__all__ = []\n__all__.extend(["«load»"])', "load"),
    "quoted annotation": ('def f(x: "list[cart.«Cart»]"): ...', "Cart"),
    "cast": ('typing.cast("«Cart»", 1)', "Cart"),
    "type alias": ('Carts = typing.Optional["«Cart»"]', "Cart"),
    "Literal": ('x: typing.Literal["«Cart»"]', "DATA"),
    "TypeVar": ('T = typing.TypeVar("«T»")', "T"),
    "TypeVar of another variable": ('T = typing.TypeVar("«Cart»")', "DATA"),
    "__name__": ('def f(x): return type(x).__name__ == "«Cart»"', "Cart"),
    "part of a __name__": ('def f(x): return x.__name__.endswith("«Cart»")', "Cart builtins.str"),
    "entry point": ('scripts = ["run = shop.cart:«load»"]', "load"),
    "file name": ('path = "«shop».txt"', "PROSE"),
    "import_module": ('importlib.import_module("«shop»")', "shop"),
    "relative import_module": ('importlib.import_module(".«cart»", "shop")', "shop.cart"),
    "lazy table": ('_LAZY = {"«Span»": "shop.cart"}\ndef __getattr__(name): ...', "Span"),
    "format field": ('"{0.«qty»}".format(Item(1))', "attribute of Item"),
    "format field of a stored template": ('template = "{item.«qty»:d}"', "attribute of unknown"),
    "format namespace": ('"%(«qty»)d" % vars(Item(1))', "attribute of Item"),
    "Jinja expression": ('template = "{{ item.«qty» }}"', "attribute of unknown"),
    "fixture parameter": ("def test(«db»): ...", "db"),
    "fixture use": ("def test(db): return «db»", "db"),
    "fixture with an explicit name": ("def test(«named»): ...", "test.named"),
    "parameter of a helper": ("def helper(«db»): ...", "helper.db"),
    "parametrized parameter": ('@pytest.mark.parametrize("db", [1])\ndef test(«db»): ...', "test.db"),
    "indirect parameter": ('@pytest.mark.parametrize("«db»", [1], indirect=True)\ndef test(db): ...', "db"),
    "usefixtures": ('@pytest.mark.usefixtures("«db»")\ndef test(): ...', "db"),
    "getfixturevalue": ('def test(request): request.getfixturevalue("«db»")', "db"),
    "fixture of a class": ("class T:\n @pytest.fixture\n def db(self): ...\n def test(self, «db»): ...", "T.db db"),
}


def create_model(files):
    return SemanticDatabase(Project(MemoryTree(files), frozenset())).get_model(PythonModel)


def format_names(symbols):
    return " ".join(sorted(".".join(symbol.name) for symbol in symbols))


def format_usage(usage):
    if isinstance(usage, SymbolUsage):
        return format_names(usage.symbols)
    if isinstance(usage, AttributeUsage):
        return f"attribute of {format_names(value.symbol for value in usage.receivers or ()) or 'unknown'}"
    return "keyword" if isinstance(usage, KeywordUsage) else usage.name


@pytest.mark.parametrize(("marked_source", "expected"), CASES.values(), ids=CASES)
def test_usage(marked_source, expected):
    before, name, after = re.split("[«»]", IMPORTS + marked_source)
    model = create_model(LIBRARY_FILES | {"main.py": f"{before}{name}{after}\n"})
    site = get_site(model.names.get_module("main.py"), len(before), len(before) + len(name))
    assert format_usage(find_usage(model, site)) == expected


def query_lookups(query, source, qualified_name):
    library = "class Node: ...\nclass Other: ...\nclass Visitor:\n def visit_Node(self): ...\ndef _load(): ...\n"
    model = create_model({"lib.py": library, "main.py": f"import importlib, lib\nfrom lib import *\n{source}\n"})
    *owner_name, name = qualified_name.split(".")
    owners = model.resolve_qualified_name(tuple(owner_name))
    assert {owner.kind for owner in owners} <= {SymbolKind.CLASS, SymbolKind.MODULE}
    return bool(query(model.database.get_model(DynamicAccess), owners, name))


@pytest.mark.parametrize(
    ("source", "qualified_name", "expected"),
    [
        ("def f(x): getattr(x, input())", "lib.Visitor.visit_Node", True),
        ("def f(x, name): getattr(x, name)\nf(1, 'visit_Node')", "lib.Visitor.visit_Node", True),
        ("def f(x, name): getattr(x, name)\nf(1, 'size')", "lib.Visitor.visit_Node", False),
        ("def f(x, name): getattr(x, name)\ncallback = f", "lib.Visitor.visit_Node", True),
        ("def f(x: Visitor): return vars(x)", "lib.Visitor.visit_Node", True),
        ("def f(x: Other): getattr(x, input())", "lib.Visitor.visit_Node", False),
        ("def f(x, name): getattr(x, 'on_' + name)", "lib.Visitor.visit_Node", False),
        ("def f(x): getattr(x, 'size')", "lib.Visitor.visit_Node", False),
        ("def f(x):\n for name in ('a', 'b'): getattr(x, name)", "lib.Visitor.visit_Node", False),
        ("class Proxy:\n def __getattr__(self, name): return getattr(self.x, name)", "lib.Visitor.visit_Node", False),
        ("def f(x): getattr(x, input())", "lib.Node", False),
        ("def f(x, name): getattr(x, name)\nf(lib, input())", "lib.Node", True),
        ("def f(path): getattr(importlib.import_module(path), input())", "lib.Node", True),
        ("globals()[input()]", "lib.Node", True),
        ("def f(code): exec(code)", "lib.Node", True),
    ],
)
def test_may_look_up(source, qualified_name, expected):
    assert query_lookups(DynamicAccess.may_look_up, source, qualified_name) == expected


@pytest.mark.parametrize(
    ("source", "qualified_name", "expected"),
    [
        ("def f(x: Visitor, kind): getattr(x, 'visit_' + kind)", "lib.Visitor.visit_Node", True),
        ("def f(x: Visitor, kind): getattr(x, f'visit_{kind}')", "lib.Visitor.visit_Node", True),
        ("def f(x: Visitor, kind): getattr(x, '%s_Node' % kind)", "lib.Visitor.visit_Node", True),
        ("def f(x: Other, kind): getattr(x, 'visit_' + kind)", "lib.Visitor.visit_Node", False),
        ("def f(x: Visitor, name): getattr(x, name)", "lib.Visitor.visit_Node", False),
        ("def f(x: Visitor, node): getattr(x, 'visit_' + type(node).__name__)", "lib.Node", True),
        ("def f(x: Visitor, node): getattr(x, 'visit_' + type(node).__name__)", "lib.Other", False),
        ("def f(name):\n if name == 'load': getattr(lib, f'_{name}')", "lib._load", True),
        ("def f(name):\n if name == 'save': getattr(lib, f'_{name}')", "lib._load", False),
    ],
)
def test_find_computed_lookups(source, qualified_name, expected):
    assert query_lookups(DynamicAccess.find_computed_lookups, source, qualified_name) == expected
