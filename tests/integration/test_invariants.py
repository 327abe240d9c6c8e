"""Seeded properties: the four invariants over random trees and rules, and lexers that accept any text."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import codemods
from codemods import rule
from codemods.syntax.source_file import SourceFile
from tests.support.harness import read_tree, run_checked, write_tree
from tests.support.memory import build_test_plan

RULES = [
    rule("names", "old_a", "new_a"),
    rule("names", "OldBox", "NewBox", alias=True),
    rule("words", "mkl", "one_api", camel="OneAPI"),
    rule("flags", "NO_LOG", "!USE_LOG"),
    rule("symbols", "io::fetch", "io::load"),
    rule("symbols", "io::detail", "base::inner"),
    rule("symbols", "pkg.cart.total", "pkg.cart.amount"),
    rule("symbols", "pkg.cart.levy", "pkg.tax.duty", merge=True),
    rule("paths", "pkg/tax_old.py", "pkg/sub/rates.py"),
    rule("paths", "inc/ring.h", "core/queue.h"),
    rule("text", "v1.zip", "v2.zip"),
    rule("regex", r"CHECK_(EQ|NE)_OLD", r"CHECK_\1"),
]
STATEMENTS = {
    "py": [
        "old_a = 1", "print(old_a, new_a)", "class OldBox: ...", "def mkl_run(): ...", "from pkg.cart import total, levy",
        "import pkg.cart", "import pkg.tax_old as t", "from . import tax_old", "x = pkg.cart.levy(total)", "def total(): ...",
        "s = f'{old_a} MKL é'", "# pkg.cart.total, inc/ring.h", '"""\n>>> from pkg.cart import levy\n>>> levy()\n"""', "",
    ],
    "cc": [
        '#include "inc/ring.h"', '#include "mkl/mkl_op.h"', "namespace io { int fetch(); }", "int n = io::fetch() + io::detail::k;",
        "namespace io {\nnamespace detail {\nint k;\n}\n}", "using namespace io;", "struct OldBox {};", "#ifndef NO_LOG\nint a;\n#endif",
        "#define M(x) \\\n  mkl_##x;   \\\n  old_a", "CHECK_EQ_OLD(old_a, 1); // MklOp", 'auto s = R"(old_a)"; // codemods: ignore',
    ],
    "cmake": [
        'option(NO_LOG "x" OFF)', "if(NOT NO_LOG AND WITH_MKL)\n  add_definitions(-Dold_a)\nendif()", "set(SRC inc/ring.h mkl/mkl_op.h)",
        "# https://example.org/mkl/v1.zip",
    ],
    "md": ["`io::fetch`, [ring](inc/ring.h), -DNO_LOG=ON", "```python\nfrom pkg.cart import total\n```", "mkl-tools old_a v1.zip"],
}  # fmt: skip
PATHS = {
    "pkg/__init__.py": "py", "pkg/cart.py": "py", "pkg/tax_old.py": "py", "mkl/é b.py": "py", "inc/ring.h": "cc", "mkl/mkl_op.h": "cc",
    "a.cc": "cc", "CMakeLists.txt": "cmake", "README.md": "md",
}  # fmt: skip


@st.composite
def generate_file_content(draw, suffix):
    """Statements of one language, with or without a byte order mark, a final newline and CRLF."""
    byte_order_mark = draw(st.sampled_from(["", "\ufeff"]))
    statements = draw(st.lists(st.sampled_from(STATEMENTS[suffix]), max_size=5))
    final_newline = draw(st.sampled_from(["\n", ""]))
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    return (byte_order_mark + "\n".join(statements) + final_newline).replace("\n", newline)


RANDOM_TREE = st.fixed_dictionaries(
    {}, optional={path: generate_file_content(suffix) for path, suffix in PATHS.items()}
)
RANDOM_RULES = st.lists(st.sampled_from(RULES), min_size=1, max_size=5, unique=True)


@settings(max_examples=120)
@given(RANDOM_TREE, RANDOM_RULES)
def test_preview_equivalence_idempotence_completeness_and_reversibility(files, rules):
    with tempfile.TemporaryDirectory() as directory:
        root, patched_root = Path(directory, "root"), Path(directory, "patched")
        for path in (root, patched_root):
            path.mkdir()
            write_tree(path, files)
        before, patch = read_tree(root), codemods.diff(root, rules)
        plan = codemods.apply(root, rules)
        if patch:
            run_checked("git apply --whitespace=nowarn", patched_root, stdin=patch)
        assert read_tree(patched_root) == read_tree(root)
        assert not codemods.preview(root, rules).changes
        assert plan.holds or not codemods.check(root, rules)
        if plan.changes:
            codemods.undo(root)
        assert read_tree(root) == before


SYNTAX_FRAGMENTS = [
    *"\"'`\\#(){}[]<>;,.:=!&|$@ \n\n\n\t\r\0é", "::", "##", "/*", "*/", "//", '"""', 'R"x(', ')x"', 'f"', "[[", "]]", "#[[", "${", "$<", "->", "\\\n",
    ">>> ", "```", "#if ", "#ifdef ", "#else\n", "#elif ", "#endif\n", "#define ", "#include ", "defined", "namespace ", "using ", "class ",
    "struct ", "template ", "typedef ", "enum ", "if(", "else()", "endif()", "option(", "set(", "NOT ", " AND ", " OR ", "-D", "ON", "def ",
    "from ", "import ", " as ", "io", "fetch", "io::fetch", "io::detail", "detail", "NO_LOG", "pkg.cart", "total", "levy", "OldBox", "old_a",
    "mkl", "inc/ring.h", "pkg.tax_old",
]  # fmt: skip
RANDOM_SOURCE = st.lists(st.sampled_from(SYNTAX_FRAGMENTS), max_size=40).map("".join)


@settings(max_examples=400)
@given(st.sampled_from(["a.h", "pkg/cart.py", "CMakeLists.txt", "a.md", "a.ipynb", "a.sh"]), RANDOM_SOURCE)
def test_any_source_has_ordered_ranges_and_edits(path, text):
    content = text.encode()
    previous_end = 0
    for start, end, _ in SourceFile(path, content).non_code_ranges:
        assert previous_end <= start < end <= len(content)
        previous_end = end
    for change in build_test_plan({"pkg/__init__.py": "", "inc/ring.h": "", path: text}, *RULES).changes:
        offsets = [offset for edit in change.edits for offset in (edit.start, edit.end)]
        assert offsets == sorted(offsets)
        assert all(0 <= offset <= len(change.before) for offset in offsets)
