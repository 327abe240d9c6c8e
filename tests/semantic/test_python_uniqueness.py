"""Which member names something outside the project's classes may declare."""

import pytest

from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.uniqueness import may_be_declared_externally
from tests.support.models import create_model

CASES = {
    "nothing else": ("compute_subtotal", {}, False),
    "builtin": ("splitlines", {}, True),
    "file object": ("readline", {}, True),
    "path from a caller": ("read_text", {}, True),
    "standard module that is not imported": ("add_subparsers", {}, False),
    "standard module": ("add_subparsers", {"shop/cli.py": "import os, argparse as parsing\n"}, True),
    "standard module in C": ("fetchone", {"shop/db.py": "def f():\n    import sqlite3\n"}, True),
    "standard function is not a member": ("getcwd", {"shop/cli.py": "import os\n"}, False),
    "generic name, absent dependency": ("to_dict", {"shop/io.py": "import absent_frames\n"}, True),
    "rare word, absent dependency": ("squeeze", {"shop/io.py": "import absent_frames\nself.squeeze()\n"}, False),
    "rare word read by an importer": ("squeeze", {"shop/io.py": "import absent_frames\nx.squeeze()\n"}, True),
    "import in a string": ("to_dict", {"shop/io.py": "CODE = '''\nimport absent_frames\n'''\n"}, False),
    "module of the type checker": ("to_dict", {"shop/io.pyi": "from _typeshed import StrPath\n"}, False),
    "specific name, absent dependency": ("compute_subtotal", {"shop/io.py": "import absent_frames\n"}, False),
    "private name, absent dependency": ("_load", {"shop/io.py": "import absent_frames\n"}, False),
    "dependency of a caller": ("to_dict", {"app.py": "import absent_frames\nfrom shop import cart\n"}, True),
    "dependency of an unrelated script": ("to_dict", {"tools/plot.py": "import absent_frames\n"}, False),
    "sibling of a script": ("to_dict", {"tools/a.py": "import b, shop\n", "tools/b.py": ""}, False),
    "installed dependency": ("make_context", {"shop/cli.py": "import click\n"}, True),
    "generic name, installed dependency": ("to_dict", {"shop/cli.py": "import click\n"}, False),
    "test framework": ("setenv", {"tests/test_cart.py": "import pytest, shop\n"}, False),
    "protocol buffer": ("unit_price", {"a.proto": "message A { int32 unit_price = 1; }"}, True),
    "YAML value": ("unit_price", {"ops.yaml": "- op : unit_price\n"}, True),
    "YAML key": ("unit_price", {"settings.yml": "a:\n  unit_price: 1\n"}, True),
    "YAML sentence": ("unit_price", {"ops.yaml": "doc: see unit_price here\n"}, False),
    "CI workflow": ("unit_price", {".github/ci.yml": "unit_price: 1\n"}, False),
    "extension module": ("unit_price", {"bind.cc": 'c.def("unit_price", &Price);'}, True),
    "command-line option": ("unit_price", {"shop/cli.py": "parser.add_argument('--unit-price')\n"}, True),
}


@pytest.mark.parametrize(("name", "files", "expected"), CASES.values(), ids=CASES)
def test_external_declarations(name, files, expected):
    model = create_model(PythonModel, {"shop/__init__.py": "", "shop/cart.py": "", **files})
    assert may_be_declared_externally(model, name, "shop/cart.py") is expected


def test_objects_of_a_test_framework_reach_the_tests():
    model = create_model(PythonModel, {"tests/test_a.py": "import pytest\n"})
    assert may_be_declared_externally(model, "setenv", "tests/test_a.py")
    assert not may_be_declared_externally(model, "compute_subtotal", "tests/test_a.py")
