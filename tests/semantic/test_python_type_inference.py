"""Definitions from the real ty."""

import pytest

from codemods.semantic.python.symbols import SymbolKind
from codemods.semantic.python.type_inference import TypeInference, is_static_type
from tests.support.models import create_model

CLASSES = """\
from typing import Any
class Cart:
    def __init__(self):
        self.größe = 1
    def total(self): ...
class Order:
    def total(self): ...
def load() -> Cart | Any: ...
"""


def find_definitions(files, path="app.py"):
    """Return the definitions of the name that follows `^` in the file at `path`."""
    offset = files[path].encode(errors="surrogateescape").index(b"^")
    inference = create_model(TypeInference, {**files, path: files[path].replace("^", "")})
    symbols = inference.find_definitions([(path, offset)]).get((path, offset), ())
    assert inference.failure is None
    return sorted(f"{symbol.path}:{'.'.join(symbol.name)}" for symbol in symbols)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        pytest.param("for cart in [Cart()]: cart.^total()", ["shop.py:Cart.total"], id="loop"),
        pytest.param("[Cart()][0].^total()", ["shop.py:Cart.total"], id="subscript"),
        pytest.param("(Cart()\n  .^total())", ["shop.py:Cart.total"], id="continuation-line"),
        pytest.param("é = Cart(); é.^größe", ["shop.py:Cart.größe"], id="instance-attribute"),
        pytest.param(
            "def f(x: Cart | Order | None): x.^total()", ["shop.py:Cart.total", "shop.py:Order.total"], id="union"
        ),
        pytest.param("def f(x):\n  if isinstance(x, Cart): x.^total()", ["shop.py:Cart.total"], id="narrowed"),
        pytest.param("def f(x): [x].^append(1)", [":builtins.list.append"], id="builtin-of-unknown"),
        pytest.param("import io\nio.StringIO().^getvalue()", [":_io.StringIO.getvalue"], id="standard-library"),
        pytest.param("^load()", ["shop.py:load"], id="callee"),
        pytest.param("def f(x): x.^total()", [], id="unknown"),
        pytest.param("def f(x=Cart()): x.^total()", [], id="default-value-or-unknown"),
        pytest.param("def f(x): (x or Cart()).^total()", [], id="expression-or-unknown"),
        pytest.param("def f(x): (x or Cart()).^größe = 2", [], id="assignment-to-unknown"),
        pytest.param("def f(x):\n  y = x or Cart()\n  y.^größe = 2", [], id="assignment-to-variable"),
        pytest.param("load().^total()", [], id="class-or-any"),
        pytest.param("def f(x):\n  for y in [Cart(), x]: y.^total()", [], id="element-or-unknown"),
    ],
)
def test_only_a_fully_known_receiver_has_definitions(code, expected):
    assert find_definitions({"shop.py": CLASSES, "app.py": f"from shop import Cart, Order, load\n{code}\n"}) == expected


@pytest.mark.parametrize(
    ("directory", "module"),
    [("src/shop", "shop"), ("python/shop", "shop"), ("packages/a b/shop", "shop"), ("shop", "mono.shop")],
)
def test_import_roots(directory, module):
    files = {
        f"{directory}/__init__.py": "",
        f"{directory}/cart.py": CLASSES,
        "tests/app.py": f"from {module}.cart import Cart\nCart().^total()\n",
    }
    assert find_definitions(files, "tests/app.py") == [f"{directory}/cart.py:Cart.total"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("prefix", ["", "\ufeff", "'\U0001f600\f\u2028'; ", "# \udcff\n"])
def test_positions_are_byte_offsets(prefix, newline):
    files = {"shop.py": f"{prefix}import os\n{CLASSES}", "app.py": f"{prefix}import shop; shop.Cart().^total()\n"}
    assert find_definitions({path: text.replace("\n", newline) for path, text in files.items()}) == [
        "shop.py:Cart.total"
    ]


def test_configuration_and_code_of_the_repository_have_no_effect(tmp_path):
    marker = tmp_path / "executed"
    code = f"open({str(marker)!r}, 'w')\n"
    files = {
        "ty.toml": "[analysis]\nreplace-imports-with-any = ['shop']\n",
        "pyproject.toml": "[tool.ty.environment]\npython = 'absent'\n",
        ".gitignore": "*.py\n",
        "sitecustomize.py": code,
        "shop.py": code + CLASSES,
        "app.py": "import shop\nshop.Cart().^total()\n",
    }
    assert find_definitions(files) == ["shop.py:Cart.total"]
    assert not marker.exists()


def test_member_of_an_installed_dependency_is_external():
    code = "import click\nclick.Group().invoke\n"
    query = ("app.py", code.index("invoke"))
    [symbol] = create_model(TypeInference, {"app.py": code}).find_definitions([query])[query]
    assert (symbol.kind, symbol.name) == (SymbolKind.EXTERNAL, ("click", "core", "Group", "invoke"))


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        ("dict[str, Unknown | int]", True),
        ("(def f(a: Any | None) -> Unknown) | <class 'A'>", True),
        ('Literal["a | Unknown"]', True),
        ("(Unknown & A) | None", True),
        ("(Unknown & ~None) | A", False),
        ("type[Unknown] | <class 'A'>", False),
        ("A | B | ... omitted 3 union elements", False),
        ("A | @Todo(feature)", False),
    ],
)
def test_static_types(display, expected):
    assert is_static_type(display) is expected
