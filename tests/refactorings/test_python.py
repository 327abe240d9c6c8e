"""Python symbols and module moves, before and after."""

import json

import pytest

from codemods import rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from tests.support.memory import build_test_plan, get_held_names, migrate

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": "def total(): ...\ndef count(): ...\n",
    "shop/tax.py": "def duty(): ...\ndef rate(): ...\n",
}
RENAMED = rule("symbols", "shop.cart.total", "shop.cart.amount")
MOVED = rule("symbols", "shop.cart.levy", "shop.tax.duty")
MODULE = rule("paths", "shop/cart.py", "shop/store/basket.py")

CHANGED = [
    pytest.param(RENAMED, "from shop.cart import *\ntotal()\n", "from shop.cart import *\namount()\n", id="wildcard"),
    pytest.param(
        RENAMED, "from shop.cart import total as amount\n", "from shop.cart import amount\n", id="redundant-alias"
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total as total\n__all__ = ['total']\n",
        "from shop.cart import amount as amount\n__all__ = ['amount']\n",
        id="explicit-reexport",
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total\ndef f(amount): return total()\n",
        "from shop.cart import amount as total\ndef f(amount): return total()\n",
        id="capture-by-parameter",
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total\ndef f(amount): ...\ntotal()\n",
        "from shop.cart import amount\ndef f(amount): ...\namount()\n",
        id="parameter-without-capture",
    ),
    pytest.param(
        RENAMED,
        "try:\n  from shop.cart import total\nexcept E:\n  total = None\n",
        "try:\n  from shop.cart import amount as total\nexcept E:\n  total = None\n",
        id="fallback-assignment",
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total\nclass A:\n  total = total\n  x = total\n",
        "from shop.cart import amount\nclass A:\n  total = amount\n  x = total\n",
        id="class-scope",
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total\n[total for total in total()]; lambda total=total: total\n",
        "from shop.cart import amount\n[total for total in amount()]; lambda total=amount: total\n",
        id="comprehension-and-lambda",
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total\nfrom typing import cast\ndef f(a: 'list[total]', b: Literal['total']): cast('total', 'total')\n",
        "from shop.cart import amount\nfrom typing import cast\ndef f(a: 'list[amount]', b: Literal['total']): cast('amount', 'total')\n",
        id="quoted-annotations",
    ),
    pytest.param(
        RENAMED,
        "from shop import cart\npatch.object(cart, 'total'); getattr(o, 'total')\n",
        "from shop import cart\npatch.object(cart, 'amount'); getattr(o, 'total')\n",
        id="attribute-strings",
    ),
    pytest.param(
        RENAMED,
        "from shop.cart import total\ndef f[T: total, **P](x): return f'{d['k']}{total()=}' 'a'\n",
        "from shop.cart import amount\ndef f[T: amount, **P](x): return f'{d['k']}total()={amount()!r}' 'a'\n",
        id="new-syntax",
    ),
    pytest.param(
        RENAMED,
        "\ufefffrom shop.cart import total\r\n'é', total\r\n",
        "\ufefffrom shop.cart import amount\r\n'é', amount\r\n",
        id="bom-and-crlf",
    ),
    pytest.param(
        RENAMED,
        "# coding: latin-1\nfrom shop.cart import total\n'\udce9', total\n",
        "# coding: latin-1\nfrom shop.cart import amount\n'\udce9', amount\n",
        id="latin-1",
    ),
    pytest.param(
        RENAMED,
        "import shop.cart as c\nx = c.total" + " + 1" * 900,
        "import shop.cart as c\nx = c.amount" + " + 1" * 900,
        id="long-expression",
    ),
    pytest.param(
        MOVED,
        "from shop.cart import levy  # noqa\nlevy()\n",
        "from shop.tax import duty  # noqa\nduty()\n",
        id="pragma",
    ),
    pytest.param(
        MOVED,
        "from shop.cart import levy\nfrom shop.tax import rate\n",
        "from shop.tax import duty, rate\n",
        id="merged-import",
    ),
    pytest.param(
        MOVED,
        "from shop.cart import count, levy\nfrom shop.tax import duty\nlevy\n",
        "from shop.cart import count\nfrom shop.tax import duty\nduty\n",
        id="duplicate-import",
    ),
    pytest.param(
        MOVED,
        "from shop.cart import (\n    count,\n    levy,  # why\n)\n",
        "from shop.cart import (\n    count,\n)\nfrom shop.tax import duty  # why\n",
        id="trailing-comment",
    ),
    pytest.param(
        MOVED,
        "from shop.cart import levy\nfrom shop.tax import (\r\n  a,  # one\r\n)\n",
        "from shop.tax import (\r\n  a,  # one\r\n  duty,\r\n)\n",
        id="merged-multiline-import",
    ),
    pytest.param(
        MOVED,
        "if X: from shop.cart import levy, count\n",
        "if X: from shop.cart import count; from shop.tax import duty\n",
        id="single-line-suite",
    ),
    pytest.param(
        MOVED,
        "import os\nfrom shop import cart\ncart.levy()\n",
        "import os\nfrom shop import tax\ntax.duty()\n",
        id="replaced-module-import",
    ),
    pytest.param(
        MOVED,
        "from shop import cart\ntax = cart.levy(cart.count)\n",
        "from shop import cart, tax as shop_tax\ntax = shop_tax.duty(cart.count)\n",
        id="aliased-module-import",
    ),
    pytest.param(
        MOVED,
        "import shop.cart\nshop.cart.levy(shop.cart.count)\n",
        "import shop.cart\nimport shop.tax\nshop.tax.duty(shop.cart.count)\n",
        id="added-plain-import",
    ),
    pytest.param(
        MOVED, "import shop.cart\nshop.cart.levy()\n", "import shop.tax\nshop.tax.duty()\n", id="replaced-plain-import"
    ),
    pytest.param(
        MOVED,
        "from shop.cart import *\nlevy()\n",
        "from shop.cart import *\nfrom shop.tax import duty\nduty()\n",
        id="moved-from-wildcard",
    ),
    pytest.param(
        MOVED,
        "'''\n>>> from shop.cart import count, levy\n>>> levy()\n1\n'''\n",
        "'''\n>>> from shop.cart import count\n>>> from shop.tax import duty\n>>> duty()\n1\n'''\n",
        id="doctest",
    ),
    pytest.param(MOVED, "entry = 'run = shop.cart:levy'\n", "entry = 'run = shop.tax:duty'\n", id="entry-point"),
    pytest.param(
        MODULE,
        "import shop.cart\nshop.cart.total()\n",
        "import shop.store.basket\nshop.store.basket.total()\n",
        id="module-plain-import",
    ),
    pytest.param(
        MODULE,
        "from shop import cart, tax\ncart.total()\n",
        "from shop import tax\nfrom shop.store import basket\nbasket.total()\n",
        id="module-from-import",
    ),
    pytest.param(
        MODULE,
        "from shop.cart import count, total\nimport_module('shop.cart')\n",
        "from shop.store.basket import count, total\nimport_module('shop.store.basket')\n",
        id="module-string",
    ),
]
DOCUMENTS = [
    pytest.param(
        RENAMED,
        "a.md",
        "```python\nfrom shop import cart\n```\nThe total.\n```py\ncart.total(...,\n```\n",
        "```python\nfrom shop import cart\n```\nThe total.\n```py\ncart.amount(...,\n```\n",
        id="markdown",
    ),
    pytest.param(
        RENAMED,
        "a.rst",
        ".. currentmodule:: shop.cart\n.. autofunction:: total\n:func:`~shop.cart.total`\n",
        ".. currentmodule:: shop.cart\n.. autofunction:: amount\n:func:`~shop.cart.amount`\n",
        id="sphinx",
    ),
    pytest.param(
        MOVED,
        "a.rst",
        "Use::\n\n    from shop.cart import count, levy\n    levy()\n\nlevy\n",
        "Use::\n\n    from shop.cart import count\n    from shop.tax import duty\n    duty()\n\nlevy\n",
        id="rest-literal-block",
    ),
    pytest.param(RENAMED, "a.pyi", "from shop.cart import total\n", "from shop.cart import amount\n", id="stub"),
    pytest.param(
        MODULE,
        "a.sh",
        "python -m shop.cart; python -c 'from shop.cart import total'; cat shop/cart.py",
        "python -m shop.store.basket; python -c 'from shop.store.basket import total'; cat shop/store/basket.py",
        id="shell",
    ),
]


@pytest.mark.parametrize(("rename_rule", "path", "before", "after"), DOCUMENTS)
def test_documents(rename_rule, path, before, after):
    assert_migrated(rename_rule, path, before, after)


@pytest.mark.parametrize(("rename_rule", "before", "after"), CHANGED)
def test_code(rename_rule, before, after):
    assert_migrated(rename_rule, "a.py", before, after)


def assert_migrated(rename_rule, path, before, after):
    result = migrate(SHOP | {path: before}, rename_rule)
    assert result[path] == after
    assert migrate(result, rename_rule) == result


def test_notebook():
    def notebook(*cells):
        return json.dumps(
            {"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]}, indent=1
        )

    before = notebook(
        ("code", '%time\nfrom shop.cart import count, levy\nx = "é"'),
        ("markdown", "levy"),
        ("code", 'print("\\n", levy())'),
    )
    after = notebook(
        ("code", '%time\nfrom shop.cart import count\nfrom shop.tax import duty\nx = "é"'),
        ("markdown", "levy"),
        ("code", 'print("\\n", duty())'),
    )
    assert migrate(SHOP | {"a.ipynb": before}, MOVED)["a.ipynb"] == after


@pytest.mark.parametrize("old", ["shop.cart.total", "shop.total"])
@pytest.mark.parametrize("export", ["*", "total"])
def test_re_exports(old, export):
    files = SHOP | {
        "shop/__init__.py": f"from .cart import {export}\n",
        "a.py": "import shop\nfrom shop import total\nshop.total, total\n",
    }
    result = migrate(
        {f"src/{path}": text for path, text in files.items()}, rule("symbols", old, old.replace("total", "amount"))
    )
    assert result == {f"src/{path}": text.replace("total", "amount") for path, text in files.items()}


def test_a_repository_that_is_itself_the_package():
    files = {
        "ops/math/add.py": "def add(): ...\n",
        "ops/math/sub.py": "from .add import add\n",
        "run.py": "from big.ops.math.add import add\n",
    }
    assert migrate(files, rule("paths", "ops/math/add.py", "ops/plus.py")) == {
        "ops/plus.py": "def add(): ...\n",
        "ops/math/sub.py": "from ..plus import add\n",
        "run.py": "from big.ops.plus import add\n",
    }


def test_a_package_and_its_packaging_lists():
    files = SHOP | {
        "setup.py": "setup(name='shop', packages=['shop', 'shop.sub'])\n",
        "shop/sub/__init__.py": "from ..cart import total\n",
    }
    result = migrate(files, rule("paths", "shop", "src/market"))
    assert result["setup.py"] == """setup(name='shop', package_dir={"": "src"}, packages=['market', 'market.sub'])\n"""
    assert result["src/market/sub/__init__.py"] == "from ..cart import total\n"


def test_a_module_as_a_symbol_moves():
    result = migrate(
        SHOP | {"a.py": "from shop import cart\ncart.total\n"}, rule("symbols", "shop.cart", "shop.basket")
    )
    assert (result["a.py"], result["shop/basket.py"]) == (
        "from shop import basket\nbasket.total\n",
        SHOP["shop/cart.py"],
    )


def test_a_module_move_and_a_rename_in_it_together():
    assert (
        migrate(SHOP | {"a.py": "from shop.cart import count, total\n"}, MODULE, RENAMED)["a.py"]
        == "from shop.store.basket import count, amount\n"
    )


@pytest.mark.parametrize(
    ("new", "kind"),
    [
        pytest.param("vendor.tax.total", GeneralConflict.DEFINITION_NOT_MOVED, id="definition-not-moved"),
        pytest.param("shop.cart.count", GeneralConflict.NAME_COLLISION, id="collision"),
    ],
)
def test_held(new, kind):
    plan = build_test_plan(SHOP | {"a.py": "from shop.cart import total\n"}, rule("symbols", "shop.cart.total", new))
    assert (plan.changes, [hold.conflict.kind for hold in plan.holds][:1]) == ([], [kind])


def test_a_keyword_as_the_new_name_is_held():
    files = SHOP | {"a.py": "from shop.cart import total\n"}
    plan = build_test_plan(files, rule("symbols", "shop.cart.total", "shop.cart.class"))
    assert (plan.changes, plan.holds[0].conflict.kind) == ([], CheckConflict.SYNTAX_ERROR)


def test_a_held_rule_does_not_change_a_shared_import():
    files = SHOP | {"a.py": "from shop.cart import levy, total\n"}
    plan = build_test_plan(files, MOVED, rule("symbols", "shop.cart.total", "vendor.tax.total"))
    assert [change.after for change in plan.changes] == [b"from shop.cart import total\nfrom shop.tax import duty\n"]


def test_an_unparsable_importer_holds_the_definition():
    assert get_held_names(SHOP | {"a.py": "from shop.cart import total\nprint total\n"}, RENAMED) == {"shop.cart.total"}


def test_a_source_root_with_an_init_file_is_still_a_root():
    files = {
        "paddle/fluid/gen.py": "",
        "python/__init__.py": "",
        "python/paddle/__init__.py": "",
        "python/paddle/fluid/__init__.py": "",
        "python/paddle/fluid/layers.py": "def mean(): ...\n",
        "python/paddle/sgd.py": "from .fluid import layers\nlayers.mean()\n",
    }
    result = migrate(files, rule("symbols", "paddle.fluid.layers.mean", "paddle.fluid.layers.average"))
    assert result["python/paddle/sgd.py"] == "from .fluid import layers\nlayers.average()\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(
            "import shop as s\n# Calls s.cart.levy.\n", "import shop as s\n# Calls s.tax.duty.\n", id="import-alias"
        ),
        pytest.param("fail('call cart.levy first')\n", "fail('call tax.duty first')\n", id="sentence"),
        pytest.param("'''\n>>> cart.levy()\n'''\n", "'''\n>>> shop.tax.duty()\n'''\n", id="doctest"),
        # Another `cart`, and a key rather than a sentence.
        pytest.param("import cart\n# Calls cart.levy.\n", "import cart\n# Calls cart.levy.\n", id="other-module"),
        pytest.param("get('cart.levy')\n", "get('cart.levy')\n", id="dictionary-key"),
    ],
)
def test_documentation_may_omit_leading_qualifiers(before, after):
    assert migrate(SHOP | {"a.py": before}, MOVED)["a.py"] == after


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        pytest.param(
            "a.md",
            "{class}`Cart`, {meth}`~Cart.add`, `Cart`; Cart.\n",
            "{class}`Bag`, {meth}`~Bag.add`, `Bag`; Cart.\n",
            id="myst-roles",
        ),
        pytest.param(
            "a.rst",
            ":meth:`adding <Cart.add>`\n\n.. autoclass:: Cart\n",
            ":meth:`adding <Bag.add>`\n\n.. autoclass:: Bag\n",
            id="rest-roles",
        ),
        pytest.param("a.md", "```python\nc = Cart()\n```\n", "```python\nc = Bag()\n```\n", id="code-block"),
        pytest.param(
            "a.py",
            r"raises(match=r'<shop\.cart\.Cart object')",
            r"raises(match=r'<shop\.cart\.Bag object')",
            id="regex",
        ),
        # Other things of that name.
        pytest.param(
            "a.py", "from rail import Cart  # `Cart`\n", "from rail import Cart  # `Cart`\n", id="imported-same-name"
        ),
        pytest.param("a.py", "class Cart: ...\n", "class Cart: ...\n", id="defined-same-name"),
    ],
)
def test_docs_are_updated_for_the_only_class_of_a_name(path, before, after):
    files = SHOP | {"shop/cart.py": "class Cart: ...\n", path: before}
    assert migrate(files, rule("symbols", "shop.cart.Cart", "shop.cart.Bag"))[path] == after


def test_an_unqualified_name_in_the_docs_is_unchanged_if_two_classes_have_it():
    files = SHOP | {"shop/cart.py": "class Cart: ...\n", "rail.py": "class Cart: ...\n", "a.md": "{class}`Cart`\n"}
    assert migrate(files, rule("symbols", "shop.cart.Cart", "shop.cart.Bag"))["a.md"] == "{class}`Cart`\n"


@pytest.mark.parametrize("old", ["scripts.build.sources", "build.sources"])
def test_scripts_import_siblings_by_unqualified_name_despite_an_init_file(old):
    files = {
        "scripts/__init__.py": "",
        "scripts/build.py": "def sources(): ...\n",
        "scripts/pack.py": "import build\nbuild.sources()\n",
        "scripts/more/__init__.py": "from . import x\n",
        "tools/far.py": "import sys\nsys.path.append('scripts')\nfrom build import sources\n",
    }
    after = migrate(files, rule("symbols", old, old.replace("sources", "inputs")))
    assert after["tools/far.py"].endswith("from build import inputs\n")
    assert (after["scripts/build.py"], after["scripts/pack.py"]) == (
        "def inputs(): ...\n",
        "import build\nbuild.inputs()\n",
    )


def test_unqualified_import_in_a_regular_package_is_external():
    files = {
        "app/__init__.py": "from .io import yaml\n",
        "app/yaml.py": "def load(): ...\n",
        "app/io.py": "import yaml\nyaml.load()\n",
    }
    assert migrate(files, rule("symbols", "app.yaml.load", "app.yaml.read"))["app/io.py"] == files["app/io.py"]


def test_a_string_with_an_unqualified_name_is_skipped_and_is_counted():
    files = {"m.py": "class LoopContext: ...\nKIND = 'LoopContext'\n__all__ = ['LoopContext']\n"}
    symbol = rule("symbols", "m.LoopContext", "m.Loop")
    assert migrate(files, symbol)["m.py"] == "class Loop: ...\nKIND = 'LoopContext'\n__all__ = ['Loop']\n"
    assert [item.name for item in build_test_plan(files, symbol).skipped_occurrences] == ["LoopContext"]
    strings = rule("names", "LoopContext", "Loop", in_=["strings"])
    assert "LoopContext" not in migrate(files, symbol, strings)["m.py"]


def test_a_string_outside_all_is_no_export():
    files = {
        "p/__init__.py": "from p.jobs import *\n",
        "p/jobs.py": "__all__ = ['run']\njobs = {'jobs': 1}\ndef run(): ...\n",
        "a.py": "import p\np.jobs.run()\n",
    }
    table = rule("symbols", "p.jobs.jobs", "p.jobs.table")
    after = migrate(files, table)
    assert (after["a.py"], migrate(after, table)) == (files["a.py"], after)


def test_a_module_in_a_variable():
    text = "import shop.cart\ndef f():\n    c = shop.cart\n    c.total()\n"
    assert migrate(SHOP | {"a.py": text}, RENAMED)["a.py"] == text.replace("total", "amount")


def test_a_variable_that_may_be_the_module_is_held():
    text = "import shop.cart\ndef f(other):\n    c = shop.cart\n    if other:\n        c = other\n    c.total()\n"
    assert get_held_names(SHOP | {"a.py": text}, RENAMED) == {"shop.cart.total"}
