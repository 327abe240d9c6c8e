"""Names that constant expressions, returned dictionaries and representations contain."""

import pytest

from codemods import rule
from codemods.base.paths import is_internal_test_path, is_test_path
from tests.support.memory import get_held_names, migrate, split_before_after

CART = "class Cart:\n  def net_total(self): ...\nCart().net_total()\nPREFIX = 'net'\nNAME = 'NET_TOTAL'\n"
MEMBER_RULE = rule("symbols", "m.Cart.net_total", "m.Cart.amount")
GLOBAL_RULE = rule("symbols", "m.net_total", "m.amount")
EXPRESSIONS = [
    "'NET_TOTAL'.lower()",
    "NAME.lower()",
    "'net' + '_' + 'total'",
    "'net-total'.replace('-', '_')",
    "'_'.join(['net', 'total'])",
    "'%s_%s' % ('net', 'total')",
    "'{}_{}'.format('net', 'total')",
    "f'{PREFIX}_total'",
    "'xnet_total'[1:]",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_constant_expression_holds_a_member(expression):
    assert get_held_names({"m.py": f"{CART}getattr(Cart(), {expression})\n"}, MEMBER_RULE) == {MEMBER_RULE.old}


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_constant_expression_holds_a_global(expression):
    source = f"{CART}def net_total(): ...\nkey = {expression}\nglobals()[key]\n"
    assert get_held_names({"m.py": source}, GLOBAL_RULE) == {GLOBAL_RULE.old}


@pytest.mark.parametrize("arguments", ["Cart(), 'NET_COUNT'.lower()", "Other(), 'NET_TOTAL'.lower()"])
def test_constant_expression_for_another_attribute_does_not_hold(arguments):
    assert not get_held_names({"m.py": f"{CART}class Other: ...\ngetattr({arguments})\n"}, MEMBER_RULE)


@pytest.mark.parametrize(
    ("statement", "expected_names"),
    [
        ("getattr(m.Cart(), key)", {MEMBER_RULE.old}),
        ("vars(m)[key]", {GLOBAL_RULE.old}),
        ("print(key)", set()),
    ],
)
def test_key_of_a_returned_dictionary_holds_if_it_reaches_a_lookup(statement, expected_names):
    files = {
        "m.py": CART + "def net_total(): ...\ndef get_labels(): return {'net_total': 'Total'}\n",
        "app.py": f"import m\nfor key in m.get_labels(): {statement}\n",
    }
    assert get_held_names(files, MEMBER_RULE) | get_held_names(files, GLOBAL_RULE) == expected_names


@pytest.mark.parametrize(
    ("expression", "expected_text"),
    [
        ("f'{type(self).__name__}[1]'", "«Cart|Bag»[1]"),
        ("'%s<1>' % type(self).__name__", "«Cart|Bag»<1>"),
        ("'Cart[1]'", "Cart[1]"),
    ],
)
def test_expected_representation_changes_only_with_a_formatted_name(expression, expected_text):
    marked_files = {
        "m.py": f"class «Cart|Bag»:\n  def __repr__(self): return {expression}",
        "test_m.py": f"def test_repr(cart): assert repr(cart) == '{expected_text}'",
    }
    before, after = ({path: split_before_after(text)[index] for path, text in marked_files.items()} for index in (0, 1))
    assert migrate(before, rule("symbols", "m.Cart", "m.Bag")) == after


@pytest.mark.parametrize(
    "path", ["tests/a.py", "a/test_b.py", "a/b_test.cc", "a/tests.py", "conftest.py", "op_test/a.py"]
)
def test_test_path_is_recognized(path):
    assert is_test_path(path)
    assert is_internal_test_path(path)


@pytest.mark.parametrize("path", ["testimonials/a.py", "a/latest.py", "contest/a.py"])
def test_word_that_contains_test_is_not_a_test_path(path):
    assert not is_test_path(path)


def test_testing_package_is_a_public_test_path():
    assert is_test_path("numpy/testing/utils.py")
    assert not is_internal_test_path("numpy/testing/utils.py")
