"""The replacements that fix each finding."""

import codemods
from codemods.api import compute_fixes
from codemods.lint.fixes import Replacement


def test_columns_count_characters_after_the_byte_order_mark(repo):
    root = repo({"a.py": "\ufeffé = old\r\nold\r\n"})
    assert compute_fixes(root, codemods.rule("names", "old", "new")) == {
        ("a.py", 1, 5): [Replacement((1, 5), (1, 8), "new")],
        ("a.py", 2, 1): [Replacement((2, 1), (2, 4), "new")],
    }


def test_fix_includes_the_import_that_the_new_name_requires(repo):
    root = repo({"cart.py": "", "tax.py": "def levy(): ...\n", "main.py": "import cart\n\ncart.levy()\ncart.levy()\n"})
    fixes = compute_fixes(root, codemods.rule("symbols", "cart.levy", "tax.levy"))
    assert len(fixes) == 2
    for (_, finding_line, _), replacements in fixes.items():
        *import_lines, reference_line = (replacement.start[0] for replacement in replacements)
        assert import_lines
        assert reference_line == finding_line
