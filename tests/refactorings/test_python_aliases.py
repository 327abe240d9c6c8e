"""External Python code keeps working after a rename with `alias = true`, and is warned at its own line."""

import subprocess
import sys

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.files import DeprecationConflict
from tests.support.harness import write_tree
from tests.support.memory import build_test_plan, migrate

WARNING_MARKER = "# warns"
USER_RUNNER = """
import sys, warnings
with warnings.catch_warnings(record=True) as records:
    warnings.simplefilter("always")
    exec(compile(sys.argv[1], "user", "exec"), {"__name__": "user"})
print(*sorted({f"{record.filename}:{record.lineno}:{record.category.__name__}" for record in records}))
"""


def create_alias_rule(old, new, kind="symbols"):
    return rule(kind, old, new, alias=True)


def migrate_idempotently(files, *rules):
    migrated_files = migrate(files, *rules)
    assert build_test_plan(migrated_files, *rules).applied_occurrences == []
    assert migrate(migrated_files, *rules) == migrated_files
    return migrated_files


def run_python(directory, *arguments):
    process = subprocess.run(
        [sys.executable, "-BES", *arguments], cwd=directory, capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def assert_user_code_works(directory, files, user_code):
    """Run `user_code`, in which exactly the lines with `WARNING_MARKER` must warn."""
    write_tree(directory, files)
    lines = enumerate(user_code.splitlines(), 1)
    expected_warnings = {f"user:{number}:DeprecationWarning" for number, line in lines if WARNING_MARKER in line}
    assert set(run_python(directory, "-c", USER_RUNNER, user_code).split()) == expected_warnings


MEMBERS = """\
import enum
class Cart:
    LIMIT = 3
    def __init__(self):
        self.items = []
    def total(self, factor=1):
        return factor
    @staticmethod
    def parse(text):
        return text
    @classmethod
    def create(cls):
        return cls()
    async def fetch(self):
        return 2
    @property
    def owner(self):
        return self._owner
    @owner.setter
    def owner(self, value):
        self._owner = value
    class Color(enum.Enum):
        RED = 1
class Gift(Cart):
    def total(self, factor=1):
        return super().total(factor) + 1"""
PARAMETERS = """\
import contextlib
def trace(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper
class Client:
    def __init__(self, secs, *, tries=0):
        self.arguments = secs, tries
    async def fetch(self, secs):
        return secs
    @staticmethod
    @trace
    def parse(secs):
        return secs
class Retry(Client):
    async def fetch(self, secs):
        return secs + 1
@contextlib.contextmanager
def limit(secs):
    yield secs
def wait(secs, /):
    return secs
ORDER = sorted([], key=lambda secs: secs)
"""
PACKAGE = {
    "pkg/__init__.py": "from . import old\n",
    "pkg/old/__init__.py": "from .run import run\nLEVEL = 1\n",
    "pkg/old/__main__.py": "print(__name__)\n",
    "pkg/old/run.py": "def run(): ...\n",
    "pkg/old/sub.py": "class Item: ...\nif __name__ == '__main__':\n    print(__name__)\n",
}
SHADOWED_MODULE = {"pkg/__init__.py": "from .cart import cart\n", "pkg/cart.py": "def cart(): ...\n"}
ALIAS_CASES = {
    "members": (
        {"shop.py": MEMBERS},
        [
            create_alias_rule(f"shop.Cart.{name}", f"shop.Cart.{name}_2")
            for name in ("LIMIT", "items", "total", "parse", "create", "fetch", "owner", "Color.RED")
        ],
        """
import asyncio, inspect
from shop import Cart, Gift
cart = Gift()
assert cart.total_2() == 2 and len(Cart.Color) == 1
assert cart.total(factor=2) == 3  # warns
assert Cart.total(cart) == 1  # warns
assert Cart.parse(1) == cart.parse(1) == 1  # warns
assert type(Gift.create()) is Gift  # warns
assert asyncio.run(cart.fetch()) == 2 and inspect.iscoroutinefunction(cart.fetch)  # warns
assert Cart.LIMIT == cart.LIMIT == 3  # warns
assert Cart.Color.RED is Cart.Color.RED_2  # warns
cart.owner = cart.items = 5  # warns
assert cart.owner_2 == cart.items_2 == 5
del cart.items  # warns
assert not hasattr(cart, "items_2")
""",
    ),
    "parameters": (
        {"net.py": PARAMETERS},
        [create_alias_rule("secs", "timeout", "names"), create_alias_rule("tries", "attempts", "names")],
        """
import asyncio, inspect, pickle, net, unittest
client = net.Retry(timeout=1)
assert net.Client(secs=1, tries=2).arguments == (1, 2)  # warns
assert asyncio.run(client.fetch(secs=1)) == 2  # warns
assert inspect.iscoroutinefunction(client.fetch) and list(inspect.signature(client.fetch).parameters) == ["timeout"]
assert pickle.loads(pickle.dumps(net.Client.fetch)) is net.Client.fetch
assert client.parse(secs=1) == net.wait(1)  # warns
with net.limit(secs=1): ...  # warns
unittest.TestCase().assertRaises(TypeError, net.Client, secs=1, timeout=1)
""",
    ),
    "parameter_of_an_override": (
        {"net.py": PARAMETERS},
        [create_alias_rule("net.Client.fetch(secs)", "net.Client.fetch(timeout)")],
        "import asyncio, net\nassert asyncio.run(net.Retry(secs=0).fetch(secs=1)) == 2  # warns",
    ),
    "submodules_named_like_builtins": (
        {
            "pkg/__init__.py": "from . import _typing, globals, sys, typing, warnings\nfrom .core import Old\n",
            "pkg/core.py": "class Old: ...",
            **{f"pkg/{name}.py": "LEVEL = 1\n" for name in ("_typing", "globals", "sys", "typing", "warnings")},
        },
        [create_alias_rule("pkg.core.Old", "pkg.core.New")],
        """
import pickle, pkg
from pkg import Old  # warns
assert pickle.loads(b"cpkg.core\\nOld\\n.") is Old is pkg.New  # warns
assert pkg._typing.LEVEL == pkg.typing.LEVEL == pkg.warnings.LEVEL and not hasattr(pkg, "missing")
""",
    ),
    "function_named_like_its_module": (
        SHADOWED_MODULE,
        [create_alias_rule("pkg.cart.cart", "pkg.cart.create_cart")],
        "import pkg\nfrom pkg.cart import create_cart\nassert pkg.cart is create_cart  # warns",
    ),
    "existing_getattr": (
        {
            "lib.py": "import warnings\nold = 1\ndef __getattr__(name):\n    if name != 'lazy':\n        raise AttributeError(name)\n    warnings.warn('', DeprecationWarning, stacklevel=2)\n"
        },
        [create_alias_rule("lib.old", "lib.new")],
        "import lib\nlib.lazy  # warns\nassert lib.old == 1  # warns\nassert not hasattr(lib, 'missing')",
    ),
    "wildcard_imports": (
        {
            "pkg/__init__.py": "from .core import *\n",
            "pkg/core.py": "__all__ = ('old',)\ndef old(): ...\n",
        },
        [create_alias_rule("pkg.core.old", "pkg.core.new")],
        """
from pkg import *
assert old is new
del old
from pkg.core import *
import pkg
assert pkg.old is old  # warns
""",
    ),
    "conditional_definition": (
        {"lib.py": "if not __name__:\n    old = 1\n"},
        [create_alias_rule("lib.old", "lib.new")],
        "import lib\nassert not hasattr(lib, 'old')\nfrom lib import *",
    ),
    "moved_definition_without_import_cycle": (
        {
            "pkg/__init__.py": "",
            "pkg/cart.py": "RATE = 2\ndef price():\n    return RATE\n",
            "pkg/money.py": "from pkg.cart import RATE\n",
        },
        [create_alias_rule("pkg.cart.price", "pkg.money.get_price")],
        "import pkg.cart\nassert pkg.cart.price() == 2  # warns\nassert pkg.money.get_price() == 2",
    ),
    "moved_definition_with_wildcard_importers": (
        {
            "pkg/__init__.py": "from .cart import *\n",
            "pkg/cart.py": "RATE = 2\n",
            "pkg/money.py": "from .cart import *\ndef price():\n    return RATE\n",
            "app.py": "from pkg.cart import price\n",
        },
        [create_alias_rule("pkg.cart.price", "pkg.money.price")],
        "import pkg.money\nassert pkg.cart.price() == 2  # warns",
    ),
    "moved_definition_in_an_export_list": (
        {"pkg/__init__.py": "from .cart import *\n", "pkg/cart.py": "__all__ = ['price']\ndef price(): ...\n"},
        [create_alias_rule("pkg.cart.price", "pkg.money.price")],
        "import pkg\nfrom pkg.cart import *\nassert pkg.price is price\nassert pkg.cart.price is price  # warns",
    ),
    "package": (
        PACKAGE,
        [create_alias_rule("pkg.old", "pkg.new")],
        """
import pickle, sys, pkg
assert pkg.old is pkg.new  # warns
import pkg.old.run, pkg.old.sub  # warns
from pkg.old import *
pkg.old.LEVEL = 2
assert pkg.new.LEVEL == 2 and run is pkg.old.run is pkg.new.run and callable(run)
assert pickle.loads(b"cpkg.old.sub\\nItem\\n.") is pkg.old.sub.Item is pkg.new.sub.Item
""",
    ),
    "crlf_tabs_and_byte_order_mark": (
        {"lib.py": "\ufeffclass A:\r\n\tdef old(self, secs):\r\n\t\treturn secs\r\n"},
        [create_alias_rule(old, new, "names") for old, new in (("A", "B"), ("old", "new"), ("secs", "timeout"))],
        "import lib\nassert lib.A().old(secs=1) == 1  # warns",
    ),
}


@pytest.mark.parametrize(("files", "rules", "user_code"), ALIAS_CASES.values(), ids=ALIAS_CASES)
def test_old_name_works_and_warns(tmp_path, files, rules, user_code):
    assert_user_code_works(tmp_path, migrate_idempotently(files, *rules), user_code)


def test_moved_modules_run_as_main(tmp_path):
    write_tree(tmp_path, migrate_idempotently(PACKAGE, create_alias_rule("pkg/old", "pkg/new", "paths")))
    for arguments in (["-m", "pkg.old"], ["-m", "pkg.old.sub"], ["pkg/old/sub.py"]):
        assert run_python(tmp_path, *arguments) == "__main__\n"


@pytest.mark.parametrize("has_second_alias", [True, False], ids=["with_alias", "without_alias"])
def test_alias_is_preserved_by_a_later_rename(tmp_path, has_second_alias):
    files = {"lib.py": "def first(): ...\nclass A:\n    def one(self): ...\n"}
    files = migrate(files, create_alias_rule("lib.first", "lib.second"), create_alias_rule("lib.A.one", "lib.A.two"))
    renames = [("lib.second", "lib.third"), ("lib.A.two", "lib.A.three")]
    files = migrate(files, *(rule("symbols", old, new, alias=has_second_alias) for old, new in renames))
    user_code = "import lib\nassert lib.first is lib.third  # warns\nassert lib.A.one is lib.A.three  # warns"
    assert_user_code_works(tmp_path, files, user_code)


def test_new_reference_to_an_aliased_name_is_migrated():
    rules = [
        create_alias_rule(f"lib.{old}", f"lib.{new}")
        for old, new in (("old", "new"), ("A.one", "A.two"), ("f(a)", "f(b)"))
    ]
    files = migrate({"lib.py": "old = 1\nclass A:\n    def one(self): ...\ndef f(a): ...\n"}, *rules)
    migrated_files = migrate(files | {"user.py": "import lib\nlib.A().one(lib.old, lib.f(a=1))\n"}, *rules)
    assert migrated_files == files | {"user.py": "import lib\nlib.A().two(lib.new, lib.f(b=1))\n"}


def test_alias_of_a_shadowed_module_is_held():
    plan = build_test_plan(SHADOWED_MODULE, create_alias_rule("pkg/cart.py", "pkg/basket.py", "paths"))
    assert not plan.changes
    assert [hold.conflict.kind for hold in plan.holds] == [DeprecationConflict.SHADOWED_SUBMODULE]


UNSUPPORTED_ALIASES = {
    "abstract_method": (
        "import abc\nclass A(abc.ABC):\n    @abc.abstractmethod\n    def old(self): ...\n",
        DeprecationConflict.ABSTRACT_MEMBER,
    ),
    "protocol_member": (
        "import typing\nclass A(typing.Protocol):\n    old: int\n",
        DeprecationConflict.ABSTRACT_MEMBER,
    ),
    "dataclass_field": (
        "import dataclasses\n@dataclasses.dataclass\nclass A:\n    old: int\n",
        DeprecationConflict.RECORD_FIELD,
    ),
    "single_line_class": ("class A: old = 1\n", DeprecationConflict.SINGLE_LINE_CLASS),
    "lambda_parameter": ("f = lambda old: 1\n", DeprecationConflict.UNWRAPPABLE_FUNCTION),
    "compiled_function": ("import numba\n@numba.njit\ndef f(old): ...\n", DeprecationConflict.UNWRAPPABLE_FUNCTION),
    "local_variable": ("def f():\n    old = 1\n", DeprecationConflict.NO_PUBLIC_DEFINITION),
}


@pytest.mark.parametrize(("text", "expected_kind"), UNSUPPORTED_ALIASES.values(), ids=UNSUPPORTED_ALIASES)
def test_name_without_possible_alias_is_held(text, expected_kind):
    plan = build_test_plan({"lib.py": text}, create_alias_rule("old", "fresh", "names"))
    assert not plan.changes
    assert [hold.conflict.kind for hold in plan.holds] == [expected_kind]
