"""Before-and-after examples of the packs for Python libraries. «old|new» marks each change."""

import re
import unittest

import pytest

from codemods.rules.loader import load_rules
from tests.support.memory import build_test_plan, get_held_names, migrate, split_before_after

EXAMPLES = {
    "numpy-2": """\
«|import math

»import numpy as np
from numpy import «NaN|nan»

limits = np.«Inf|inf», «np.NINF|-np.inf», «np.NINF|(-np.inf)» ** 2, «np.PZERO|0.0», «NaN|nan»
total = np.«product|prod»(limits, dtype=np.«float_|float64»)
values = «np.cast["f4"](limits)|np.asarray(limits, dtype="f4")»
views = np.«array(values, copy=False)|asarray(values)», np.array(values, ndmin=2, copy=«False|None»)
size = «np.nbytes["f4"]|np.dtype("f4").itemsize» * values.nbytes
copies = np.array(values, copy=«is_shared|is_shared or None»), np.array(values, copy=True)
floats = np.«asfarray(values)|asarray(values, dtype=float)», np.«asfarray|asarray»(values, dtype=np.float32)
widest = np.«maximum_sctype(np.float64)|longdouble», «np.float|float», np.«trapz|trapezoid»(values)
members = np.«in1d(values|isin(np.ravel(values)», limits, invert=True)
is_integer = np.«issubsctype|issubdtype»(type(size), np.integer)
rows = np.«msort(values)|sort(values, axis=0)», «np.asscalar(values + 1)|(values + 1).item()»
transposed = np.«fastCopyAndTranspose(values)|transpose(values).copy()», «np.|»math.factorial(3)

def get_range(values: np.ndarray):
    return «values.ptp(axis=0)|np.ptp(values, axis=0)», np.ptp(values)

def get_product(np):
    return np.product""",
    "typing-builtins": """\
from typing import «Dict, List, |»Optional

def group(names: «List|list»[str]) -> Optional["«Dict|dict»[str, int]"]:
    \"""List the names by group.\"""\
""",
    "unittest-aliases": """\
import unittest

import django.test

class Plain(unittest.TestCase):
    def test_sum(self):
        self.«assertEquals|assertEqual»(1 + 1, 2)
        check = self.«failUnless|assertTrue»
        self.«assertDictContainsSubset({"a": 1}, vars(self)|assertLessEqual({"a": 1}.items(), vars(self).items()», "a")

class Mixin:
    def test_truth(self):
        self.«assert_|assertTrue»(1)

class Concrete(Mixin, unittest.TestCase): ...

def check_zero(case: unittest.TestCase):
    case.«failIf|assertFalse»(0)

suite = unittest.«makeSuite(Plain)|TestLoader().loadTestsFromTestCase(Plain)»
suite = unittest.«findTestCases(django)|TestLoader().loadTestsFromModule(django)»
names = unittest.«getTestCaseNames(Plain, 'test')|TestLoader().getTestCaseNames(Plain)»
result_class = unittest.«_TextTestResult|TextTestResult»

class Web(django.test.TestCase):
    def test_error(self):
        with self.«assertRaisesRegexp|assertRaisesRegex»(KeyError, "a"):
            numpy.testing.assert_(False)

class Checker:
    def failIf(self, condition):
        return self.failIf(condition)""",
}


def load_pack(name, directory):
    return load_rules([name], str(directory), str(directory), lambda path: None, allow_scripts=False).rules


@pytest.mark.parametrize(("pack", "marked_text"), EXAMPLES.items(), ids=EXAMPLES)
def test_pack_example(pack, marked_text, tmp_path):
    before, after = split_before_after(marked_text)
    rules = load_pack(pack, tmp_path)
    assert migrate({"a.py": before}, *rules) == {"a.py": after}
    assert not build_test_plan({"a.py": after}, *rules).changes


def test_unittest_replacements_exist(tmp_path):
    names = re.findall(r"\$CASE\.(\w+)", " ".join(rule.new or "" for rule in load_pack("unittest-aliases", tmp_path)))
    assert names
    assert [name for name in names if not hasattr(unittest.TestCase, name)] == []


def test_unittest_alias_is_migrated_with_a_base_from_a_wildcard_import(tmp_path):
    compat = "try:\n    from unittest2 import *\nexcept ImportError:\n    from unittest import *\n"
    before, after = split_before_after(
        "from compat import TestCase\nclass A(TestCase):\n    def f(self): self.«failIf|assertFalse»(1)"
    )
    assert migrate({"a.py": before, "compat.py": compat}, *load_pack("unittest-aliases", tmp_path))["a.py"] == after


def test_numpy_pack_accepts_a_project_without_numpy(tmp_path):
    assert migrate({"a.py": "a = 1"}, *load_pack("numpy-2", tmp_path)) == {"a.py": "a = 1"}


@pytest.mark.parametrize("subclasses", ["", "class B(A, TestCase): ...\nclass C(A): ...\n"], ids=["none", "mixed"])
def test_unittest_alias_in_a_mixin_for_other_classes_is_held(subclasses, tmp_path):
    text = "from unittest import TestCase\nclass A:\n    def f(self): self.failIf(1)\n" + subclasses
    assert len(get_held_names({"a.py": text}, *load_pack("unittest-aliases", tmp_path))) == 1
