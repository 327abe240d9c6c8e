"""Module-level Python renames that depend on strings, derived names or other bindings."""

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflict_kinds.python import PythonConflict
from tests.support.memory import build_test_plan, migrate, split_before_after

TOTAL = {"cart.py": "def «total|amount»(): ..."}
VISITOR = """\
class Printer:
    def visit(self, node): return getattr(self, 'visit_' + type(node).__name__)()
"""

RENAMED = {
    "reexport-keeps-its-name-after-a-capture": (
        ("cart.total", "cart.amount"),
        TOTAL
        | {
            "api.py": "from cart import «total|amount as total»\ndef f(amount): return total()",
            "app.py": "import api\napi.total()\npatch('api.total')",
        },
    ),
    "alternative-imports": (
        ("cart.total", "cart.amount"),
        TOTAL
        | {
            "api.py": "if X:\n  from cart import «total|amount as total»\nelse:\n  from other import total",
            "app.py": "from api import total",
        },
    ),
    "import-in-a-class-body": (
        ("cart.total", "cart.amount"),
        TOTAL | {"app.py": "class A:\n  from cart import «total|amount as total»\nA.total()"},
    ),
    "importer-uses-the-builtin": (
        ("cart.total", "cart.sum"),
        {"cart.py": "def «total|sum»(): ...", "app.py": "from cart import «total|sum as total»\nsum([total()])"},
    ),
    "wildcard-import-of-a-private-name": (
        ("cart.total", "cart._total"),
        {
            "cart.py": "def «total|_total»(): ...",
            "app.py": "from cart import *«|\nfrom cart import _total»\n«total|_total»()",
        },
    ),
    "submodule-without-an-import": (
        ("shop.cart.total", "shop.cart.amount"),
        {
            "shop/__init__.py": "from .tax import rate\ntax._cart.«total|amount»()",
            "shop/tax.py": "from . import cart as _cart\nrate = 1",
            "shop/cart.py": "def «total|amount»(): ...",
        },
    ),
    "stub": (("cart.total", "cart.amount"), TOTAL | {"cart.pyi": "def «total|amount»() -> int: ..."}),
    "type-comment": (
        ("cart.Cart", "cart.Bag"),
        {"cart.py": "class «Cart|Bag»: ...\nx = None  # type: «Cart|Bag»"},
    ),
    "unknown-receiver-and-no-escape": (
        ("cart.total", "cart.amount"),
        TOTAL | {"app.py": "import cart\ndef f(x): return x.total(), 'total', cart.«total|amount»"},
    ),
    "unique-name-on-an-escaping-module": (
        ("cart.sum_prices", "cart.add_prices"),
        {
            "cart.py": "def «sum_prices|add_prices»(): ...",
            "app.py": "import cart\ndef f(x): return x.«sum_prices|add_prices»()\nrun(f, cart)",
        },
    ),
    "environment-variable": (
        ("conf.API_TOKEN", "conf.ACCESS_TOKEN"),
        {"conf.py": "import os\n«API_TOKEN|ACCESS_TOKEN» = os.environ['API_TOKEN']\nprint('set API_TOKEN first')"},
    ),
    "registry-of-class-names": (
        ("shapes.RoundBox", "shapes.Capsule"),
        {
            "shapes.py": "KINDS = {}\ndef register(cls):\n  KINDS[cls.__name__] = cls\n  return cls\n"
            "@register\nclass «RoundBox|Capsule»: ...\nKINDS['«RoundBox|Capsule»']",
            "scene.yaml": "kind: «RoundBox|Capsule»",
        },
    ),
    "visitor-method": (
        ("nodes.Loop", "nodes.Repeat"),
        {"nodes.py": "class «Loop|Repeat»: ...", "printer.py": VISITOR + "    def visit_«Loop|Repeat»(self): ..."},
    ),
    "mangled-member": (
        ("cart.Cart", "cart.Bag"),
        {"cart.py": "class «Cart|Bag»:\n  __rows = 1\n«Cart|Bag»._«Cart|Bag»__rows"},
    ),
    "formatted-class-name-in-a-test": (
        ("cart.Cart", "cart.Bag"),
        {
            "cart.py": "class «Cart|Bag»:\n  def __repr__(self): return f'<{type(self).__name__} empty>'",
            "test_cart.py": "import cart\ndef test():\n"
            "  assert repr(cart.«Cart|Bag»()) == '<«Cart|Bag» empty>', 'Cart is wrong'",
        },
    ),
    "shadowed-builtin-target": (
        ("typing.List", "list"),
        {"app.py": "from «typing import List|builtins import list as List»\ndef f(list): return List[int]"},
    ),
}
HELD = {
    "definition-shadows-a-builtin": (
        "cart.sum",
        {"cart.py": "def total(): return sum([])"},
        PythonConflict.NAME_CAPTURE,
    ),
    "wildcard-importer-uses-the-builtin": (
        "cart.sum",
        {"app.py": "from cart import *\nsum([])"},
        PythonConflict.WILDCARD_CAPTURE,
    ),
    "escaping-module": (
        "cart.amount",
        {"app.py": "import cart\ndef f(x): return x.total()\nrun(f, cart)"},
        GeneralConflict.UNRESOLVED_OCCURRENCE,
    ),
    "alternative-modules": (
        "cart.amount",
        {"app.py": "try:\n  import fast as m\nexcept ImportError:\n  import cart as m\nm.total()"},
        GeneralConflict.UNRESOLVED_OCCURRENCE,
    ),
    "computed-name": (
        "cart.amount",
        {"app.py": "import cart\ndef f(kind): return getattr(cart, 'tot' + kind)"},
        PythonConflict.COMPUTED_GLOBAL_NAME,
    ),
    "mirrored-namespace": (
        "cart.amount",
        {"lazy.py": "def total(): ...", "app.py": "import cart, lazy\nassert set(vars(cart)) == set(vars(lazy))"},
        PythonConflict.COMPUTED_GLOBAL_NAME,
    ),
    "module-protocol": ("cart.__getattr__", {}, PythonConflict.IMPLICIT_NAME),
}


@pytest.mark.parametrize(("names", "marked_files"), RENAMED.values(), ids=RENAMED)
def test_renamed(names, marked_files):
    before, after = ({path: split_before_after(text)[side] for path, text in marked_files.items()} for side in (0, 1))
    symbol_rule = rule("symbols", *names)
    assert migrate(before, symbol_rule) == after
    assert migrate(after, symbol_rule) == after


@pytest.mark.parametrize(("new", "files", "kind"), HELD.values(), ids=HELD)
def test_held(new, files, kind):
    plan = build_test_plan({"cart.py": "def total(): ...\n"} | files, rule("symbols", "cart.total", new))
    assert (plan.changes, {hold.conflict.kind for hold in plan.holds}) == ([], {kind})


@pytest.mark.parametrize(
    ("new_name", "kinds"), [("check_sum", [PythonConflict.IMPLICIT_NAME]), ("test_addition", [])], ids=["lost", "kept"]
)
def test_rename_preserves_test_discovery(new_name, kinds):
    symbol_rule = rule("symbols", "test_cart.test_sum", f"test_cart.{new_name}")
    plan = build_test_plan({"test_cart.py": "def test_sum(): ...\n"}, symbol_rule)
    assert [hold.conflict.kind for hold in plan.holds] == kinds


def test_two_definitions_cannot_get_one_name():
    rules = [rule("symbols", f"cart.{name}", "cart.amount", merge=True) for name in ("total", "count")]
    plan = build_test_plan({"cart.py": "def total(): ...\ndef count(): ...\n"}, *rules)
    assert (plan.changes, {hold.name for hold in plan.holds}) == ([], {"cart.total", "cart.count"})


@pytest.mark.parametrize(
    ("old", "statement"), [("cart.total", "total()"), ("cart.Cart.clear", "Cart().clear()")], ids=["function", "member"]
)
def test_a_name_in_a_timeit_statement_is_held(old, statement):
    files = {
        "cart.py": "def total(): ...\nclass Cart:\n    def clear(self): ...\n",
        "app.py": f"import timeit\ntimeit.timeit({statement!r}, setup='from cart import *')\n",
    }
    plan = build_test_plan(files, rule("symbols", old, f"{old}_all"))
    assert (plan.changes, [hold.locations[0].path for hold in plan.holds]) == ([], ["app.py"])


@pytest.mark.parametrize("module", ["settings", "local"])
def test_definition_that_a_wildcard_import_overrides_is_held(module):
    files = {"settings.py": "DEBUG = False\nfrom local import *\n", "local.py": "DEBUG = True\n"}
    plan = build_test_plan(files, rule("symbols", f"{module}.DEBUG", f"{module}.VERBOSE"))
    assert [hold.conflict.kind for hold in plan.holds] == [PythonConflict.WILDCARD_OVERRIDE]


def test_definition_after_a_wildcard_import_is_independent():
    files = {"settings.py": "from local import *\nDEBUG = False\n", "local.py": "DEBUG = True\n"}
    assert migrate(files, rule("symbols", "local.DEBUG", "local.VERBOSE")) == files | {"local.py": "VERBOSE = True\n"}
