"""Seeded property: rules of every kind, which edit the same text, keep the invariants in any combination."""

import random

import pytest

from codemods import rule
from tests.support.harness import run_checked, write_tree
from tests.support.memory import apply_plan, build_test_plan

SEED_COUNT = 25
RULES = [
    rule("words", "mkl", "dnnl"),
    rule("words", "fast path", "hot loop"),
    rule("names", "pkg", "package"),
    rule("names", "use_cache", "with_cache"),
    rule("names", "ops", "kernels"),
    rule("flags", "NO_LOG", "!USE_LOG"),
    rule("flags", "NO_TESTS", "!USE_TESTS"),
    rule("symbols", "io::fetch", "io::load"),
    rule("symbols", "io::detail", "io::inner"),
    rule("symbols", "pkg.util.get_value", "pkg.util.read_value"),
    rule("symbols", "pkg.util.mkl_total", "pkg.mkl_cart.mkl_total"),
    rule("symbols", "pkg.util.scale(factor)", "pkg.util.scale(ratio)"),
    rule("symbols", "pkg.util.get_limit", "pkg.limits.get_limit"),
    rule("symbols", "io::mkl_flush", "base::mkl_flush"),
    rule("names", "get_limit", "find_limit"),
    rule("paths", "src/mkl", "src/vendor/mkl"),
    rule("paths", "pkg/util.py", "pkg/support.py"),
    rule("paths", "pkg/mkl_cart.py", "pkg/shop/mkl_cart.py"),
    rule("paths", "src/ops", "backends/cpu"),
    rule("paths", "src/mkl/ring.h", "core/mkl/queue.h"),
    rule("patterns", "EXPECT_GT($A, $B)", "EXPECT_LT($B, $A)", languages=["cpp"]),
    rule("patterns", "CHECK_OLD($A)", "CHECK($A, 0)", languages=["cpp"]),
    rule("patterns", "assert $A == $B", "assert not $B != $A", languages=["python"]),
    rule("patterns", "add_library($NAME $$$FILES)", "cc_library($$$FILES NAME $NAME)", languages=["cmake"]),
    rule("text", "use_cache, 1", "use_cache, 2"),
    rule("regex", r"CHECK_OLD\((.*)\)", r"CHECK(\1)"),
    rule("regex", r"EXPECT_GT\(([^,]*), ([\w:]+\(\w*\))\)", r"EXPECT_LT(\2, \1)"),
]
# The mandatory lines of each file, then its optional lines.
FILES = {
    "pkg/__init__.py": ([], ["from .util import get_value"]),
    "pkg/util.py": (
        ["def get_value():\n    return 1", "def mkl_total():\n    return 2", "def get_limit():\n    return 4", "def scale(factor):\n    return factor"],
        ["use_cache = True", "# See src/ops/mkl_relu.h."],
    ),
    "pkg/mkl_cart.py": (["fast_path = 3"], ["def get_price():\n    from .util import scale\n    return scale(factor=1)"]),
    "main.py": (
        ["import pkg"],
        [
            "from pkg.util import get_value, mkl_total\nassert get_value() + mkl_total() == 3",
            "import pkg.util\nassert pkg.util.mkl_total() == pkg.util.scale(factor=2)",
            "from pkg import mkl_cart\nassert mkl_cart.fast_path == 3",
            "from pkg.mkl_cart import fast_path",
            "from pkg.util import get_limit\nassert get_limit() == 4",
            "import pkg.mkl_cart as cart\nassert cart.fast_path == 3",
        ],
    ),
    "src/ops/mkl_relu.h": (
        ["#ifndef SRC_OPS_MKL_RELU_H_\n#define SRC_OPS_MKL_RELU_H_\nextern bool use_cache;\nint MklFastPath(int);\n#endif"],
        ['#include "../mkl/ring.h"'],
    ),
    "src/mkl/ring.h": (
        ["#ifndef SRC_MKL_RING_H_\n#define SRC_MKL_RING_H_", "namespace io {\nint fetch(...);\nint mkl_flush();\nnamespace detail {\nextern int mkl_size;\n}\n}\n#endif"],
        [],
    ),
    "main.cc": (
        ['#include "src/ops/mkl_relu.h"', '#include "src/mkl/ring.h"', "int CHECK(...);", "#include <checks.h>"],
        [
            "int a = CHECK_OLD(io::fetch(use_cache, 1));",
            "int e = CHECK_OLD(io::mkl_flush());",
            "int b = EXPECT_GT(io::detail::mkl_size, MklFastPath(use_cache));",
            "int c = CHECK_OLD(EXPECT_GT(use_cache, io::fetch()));",
            "#if !defined(NO_LOG) && MKL_LEVEL > 1 && !defined(NO_LOG)\nint d;\n#endif",
        ],
    ),
    "CMakeLists.txt": (
        ['option(NO_LOG "" OFF)', 'option(WITH_MKL "" ON)', "if(NO_LOG AND WITH_MKL)\n  add_definitions(-DNO_LOG -DMKL_LEVEL=2)\nendif()"],
        [
            "add_library(app main.cc src/ops/mkl_relu.h src/mkl/ring.h)",
            "include_directories(src/ops)",
            'option(NO_TESTS "Omit the MKL tests" ${WITH_MKL})\nif(NO_TESTS OR WITH_MKL OR NO_LOG)\nendif()',
        ],
    ),
    "README.md": ([], ["[ring](src/mkl/ring.h), `pkg/util.py`", "`pkg.util.mkl_total`, `io::detail::mkl_size`", "-DNO_LOG=ON"]),
}  # fmt: skip
EXTERNAL_HEADER = "int CHECK_OLD(...), EXPECT_GT(...), EXPECT_LT(...);\n"


def generate_case(seed):
    generator = random.Random(seed)
    files = {
        path: "".join(f"{line}\n" for line in mandatory + [line for line in optional if generator.random() < 0.7])
        for path, (mandatory, optional) in FILES.items()
    }
    return files, generator.sample(RULES, generator.randint(2, 7))


@pytest.mark.parametrize("seed", range(SEED_COUNT))
def test_mixed_rules_are_idempotent_and_complete_and_keep_the_tree_valid(seed, tmp_path):
    files, rules = generate_case(seed)
    plan = build_test_plan(files, *rules)
    migrated_files = apply_plan(files, plan)
    second_plan = build_test_plan(migrated_files, *rules)
    assert apply_plan(migrated_files, second_plan) == migrated_files
    assert plan.holds or not second_plan.all_occurrences
    write_tree(tmp_path, migrated_files | {"external/checks.h": EXTERNAL_HEADER})
    run_checked("python3 -BS main.py && c++ -fsyntax-only -I. -Iexternal main.cc", tmp_path)
