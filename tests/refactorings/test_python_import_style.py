"""The position and the wrapping of the imports that a rule adds."""

import pytest

from codemods import rule
from tests.support.memory import migrate, split_before_after

LONG_NAME = "x" * 66
IMPORTS = {
    "a new statement keeps a block sorted": (
        "from lib.b import a«, f|»\nfrom lib.c import c\n«|from lib.m import f\n»from lib.z import z"
    ),
    "a new statement can be the first": "«|from lib.m import f\n»from lib.n import n\nfrom lib.y import a«, f|»",
    "an unsorted block keeps the order of execution": (
        "from lib.b import a«, f|\nfrom lib.m import f»\nfrom lib.a import c"
    ),
    "a comment fixes the order": "from lib.b import a«, f|\nfrom lib.m import f»\nfrom lib.c import c  # isort: skip",
    "a wildcard fixes the order": "from lib.b import a«, f|\nfrom lib.m import f»\nfrom lib.c import *",
    "names stay sorted by kind": "«from lib.b import f\n|»from lib.m import ZERO, Cart, «|f, »g",
    "names stay sorted without case": "«from lib.b import f\n|»from lib.m import a, «|f, »Total",
    "a statement that becomes too long is wrapped": (
        f"«from lib.b import f\n|»from lib.m import «a, {LONG_NAME}|(\n    a,\n    f,\n    {LONG_NAME},\n)»"
    ),
    "a longer import shows the line length": (
        f"«from lib.b import f\n|»from lib.m import a, «|f, »{LONG_NAME}\nfrom lib.z import {LONG_NAME * 2}"
    ),
    "a pragma stays on its line": f"«from lib.b import f\n|»from lib.m import a, «|f, »{LONG_NAME}  # noqa: F401",
}
RULES = [rule("symbols", f"lib.{module}.f", "lib.m.f") for module in ("b", "y")]


@pytest.mark.parametrize("marked_text", IMPORTS.values(), ids=IMPORTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_added_import_follows_the_style(marked_text, newline):
    before, after = (text.replace("\n", newline) for text in split_before_after(marked_text))
    assert migrate({"app.py": before}, *RULES) == {"app.py": after}


def test_package_initializer_keeps_the_order_of_execution():
    before, after = split_before_after("from lib.b import a«, f|\nfrom lib.m import f»\nfrom lib.c import c")
    assert migrate({"app/__init__.py": before}, *RULES) == {"app/__init__.py": after}
