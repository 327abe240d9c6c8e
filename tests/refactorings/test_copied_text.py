"""The text that one rule copies receives the edits of the other rules."""

import pytest

from codemods import rule
from tests.support.memory import migrate

NAME = rule("names", "old", "new")
CASES = {
    "reordered-groups": ([rule("regex", r"GT\((\w+), (\w+)\)", r"LT(\2, \1)"), NAME], "GT(old, é)", "LT(é, new)"),
    "repeated-named-group": ([rule("regex", r"SQUARE\((?P<x>\w+)\)", r"\g<x> * \1"), NAME], "SQUARE(old)", "new * new"),
    "unmatched-group": ([rule("regex", r"F\((-)?(\w+)\)", r"G(\1\2)"), NAME], "F(old)", "G(new)"),
    "unchanged-literal": ([rule("text", "f(old, 1)", "g(2, old)"), NAME], "f(old, 1)", "g(2, new)"),
    "removed-literal": ([rule("text", "f(old)", "f()"), NAME], "f(old); old", "f(); new"),
    "nested-matches": (
        [rule("regex", r"A\((.*)\)", r"X(\1)"), rule("regex", r"B\[(.*)\]", r"Y[\1]"), NAME],
        "A(B[old])\nB[A(old)]",
        "X(Y[new])\nY[X(new)]",
    ),
    "swapped-names": ([rule("regex", r"F\((.*)\)", r"G(\1)"), NAME, rule("names", "new", "old")], "F(old, new)", "G(new, old)"),
    "url-in-group": ([rule("regex", r"F\((.*)\)", r"G(\1)"), NAME], "F(old https://a.org/old)", "G(new https://a.org/old)"),
    "identical-matches": ([rule("regex", r"F\((\w+)\)", r"G(\1)"), rule("regex", r"F\((.)\)", r"G(\1)")], "F(x)", "G(x)"),
}  # fmt: skip


@pytest.mark.parametrize(("rules", "before", "after"), CASES.values(), ids=CASES)
def test_copied_text_is_edited(rules, before, after):
    assert migrate({"a.txt": before}, *rules) == {"a.txt": after}


def test_moved_path_takes_the_new_word():
    rules = rule("paths", "a/mkl/x.h", "b/mkl/y.h"), rule("words", "mkl", "dnnl")
    files = {"a/mkl/x.h": "", "main.cc": '#include "a/mkl/x.h"\n'}
    assert migrate(files, *rules) == {"b/dnnl/y.h": "", "main.cc": '#include "b/dnnl/y.h"\n'}


@pytest.mark.parametrize(
    ("other_rule", "expected_path", "expected_import"),
    [
        (rule("words", "mkl", "dnnl"), "pkg/dnnl_ops.py", "from pkg.dnnl_ops import dnnl_sum\n"),
        (rule("paths", "pkg/mkl_ops.py", "pkg/ops.py"), "pkg/ops.py", "from pkg.ops import mkl_sum\n"),
    ],
)
def test_definition_moves_to_a_module_that_another_rule_renames(other_rule, expected_path, expected_import):
    files = {"pkg/__init__.py": "", "pkg/util.py": "def mkl_sum(): ...\n", "pkg/mkl_ops.py": "x = 1\n"}
    files["main.py"] = "from pkg.util import mkl_sum\n"
    migrated_files = migrate(files, rule("symbols", "pkg.util.mkl_sum", "pkg.mkl_ops.mkl_sum"), other_rule)
    assert migrated_files["main.py"] == expected_import
    assert f"def {expected_import.split()[-1]}" in migrated_files[expected_path]


def test_include_guard_takes_the_new_word_on_both_sides_of_the_new_directory():
    header = "#ifndef {0}\n#define {0}\n#endif\n"
    files = {"src/mkl_relu.h": header.format("MKL_SRC_MKL_RELU_H")}
    migrated_files = migrate(files, rule("paths", "src", "lib"), rule("words", "mkl", "dnnl"))
    assert migrated_files == {"lib/dnnl_relu.h": header.format("DNNL_LIB_DNNL_RELU_H")}
