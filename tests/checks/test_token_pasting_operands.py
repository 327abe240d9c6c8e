"""Only an identifier in code is an operand of token pasting."""

from codemods import rule
from tests.support.memory import migrate, split_before_after


def test_edited_comment_does_not_conflict_with_a_pasted_namesake():
    python_before, python_after = split_before_after("def «get_total|get_sum»(): pass")
    cpp_before, cpp_after = split_before_after(
        "#define GETTER(name) int get_##name();\nGETTER(total)\n// See shop.cart.«get_total|get_sum»."
    )
    files = {"shop/__init__.py": "", "shop/cart.py": python_before, "a.cc": cpp_before}
    expected = files | {"shop/cart.py": python_after, "a.cc": cpp_after}
    assert migrate(files, rule("symbols", "shop.cart.get_total", "shop.cart.get_sum")) == expected
