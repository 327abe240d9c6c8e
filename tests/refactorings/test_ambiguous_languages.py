"""A [symbols] rule whose name is both a Python package and a C++ namespace."""

from codemods import rule
from codemods.changes.conflict_kinds.checks import CheckConflict
from tests.support.memory import build_test_plan, migrate

PACKAGE = {"bind/__init__.py": "", "app.py": "import bind\n"}
FILES = PACKAGE | {"a.cc": "namespace bind { int n; }\n"}
RENAMED_PACKAGE = {"glue/__init__.py": "", "app.py": "import glue\n"}
RENAMED_NAMESPACE = {"a.cc": "namespace glue { int n; }\n"}
CPP_RULE = rule("symbols", "::bind", "::glue")


def test_ambiguous_rule_is_held():
    plan = build_test_plan(FILES, rule("symbols", "bind", "glue"))
    assert (plan.changes, [hold.conflict.kind for hold in plan.holds]) == ([], [CheckConflict.AMBIGUOUS_LANGUAGE])


def test_global_qualifier_selects_cpp():
    assert migrate(FILES, CPP_RULE) == PACKAGE | RENAMED_NAMESPACE


def test_two_rules_rename_both():
    assert migrate(FILES, CPP_RULE, rule("paths", "bind", "glue")) == RENAMED_PACKAGE | RENAMED_NAMESPACE


def test_cpp_comment_is_not_ambiguous():
    files = {"a.cc": "// Call bind.\n"}
    assert migrate(PACKAGE | files, rule("symbols", "bind", "glue")) == RENAMED_PACKAGE | files


def test_declaration_whose_type_starts_with_import_is_ambiguous():
    plan = build_test_plan(
        PACKAGE | {"a.cc": "struct importer {};\nimporter bind();\n"}, rule("symbols", "bind", "glue")
    )
    assert (plan.changes, [hold.conflict.kind for hold in plan.holds]) == ([], [CheckConflict.AMBIGUOUS_LANGUAGE])
