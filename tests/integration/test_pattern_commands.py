"""A pattern works in every command and format."""

import json
import tomllib

import jsonschema
import pytest

import codemods
from codemods.rules.loader import list_packs
from codemods.rules.parser import parse_document
from codemods.rules.serializer import format_rule
from tests.support.harness import get_stdout, read_tree, run_checked, write_tree

RULES = """\
[patterns]
'ENFORCE_GT($A, $B)' = { to = 'ENFORCE_LT($B, $A)', languages = ["cpp"], imports = ["<check.h>"], where = { A = ".+" } }
"old_test($NAME)\\nold_run($NAME)" = { to = 'unit_test($NAME)', languages = ["cmake"] }
"""
CPP_BEFORE = "void f() {\n  ENFORCE_GT(size, 0);\n}\n"
CPP_AFTER = "#include <check.h>\n\nvoid f() {\n  ENFORCE_LT(0, size);\n}\n"
FILES = {"codemods.toml": RULES, "a.cc": CPP_BEFORE, "CMakeLists.txt": "old_test(net)\nold_run(net)\n"}


@pytest.fixture
def root(repo):
    return repo(FILES)


def test_scan_counts_each_pattern(root):
    inventory = json.loads(get_stdout("codemods scan --format json", root))
    assert {spelling["new"] for spelling in inventory["spellings"]} == {"ENFORCE_LT($B, $A)", "unit_test($NAME)"}
    assert "ENFORCE_GT($A, $B)" in get_stdout("codemods scan", root)


def test_diff_equals_apply_and_undo_reverts_it(root):
    original_tree = read_tree(root)
    run_checked("codemods diff > ../patch; codemods apply; codemods check; git apply -R --check ../patch", root)
    assert (root / "a.cc").read_text() == CPP_AFTER
    run_checked("codemods undo", root)
    assert read_tree(root) == original_tree


@pytest.mark.parametrize("output_format", ["text", "json", "sarif", "github", "gitlab"])
def test_check_shows_the_replacement_of_the_matched_code(root, output_format):
    output = get_stdout(f"codemods check --format {output_format}", root, 1)
    assert "`ENFORCE_GT(size, 0)` is now `ENFORCE_LT(0, size)`." in output
    assert "is now `unit_test($NAME)`." in output


def test_sarif_has_a_fix_and_a_short_rule_id(repo):
    call = f"{'f' * 250}($A, 0)"
    root = repo({"a.cc": f"int x = {call.replace('$A', 'a')};\n"})
    log = json.loads(get_stdout(f"codemods check --format sarif --pattern cpp '{call}' 'g($A)'", root, 1))
    (result,) = log["runs"][0]["results"]
    assert len(result["ruleId"]) == 255
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "g(a)"}


def test_baseline_suppresses_only_existing_matches(root):
    run_checked("codemods check --write-baseline; codemods check", root)
    write_tree(root, {"a.cc": CPP_BEFORE + "void g() {\n  ENFORCE_GT(other, 0);\n}\n"})
    assert [finding["line"] for finding in json.loads(get_stdout("codemods check --format json", root, 1))] == [5]


def test_hooks_check_and_fix_the_named_files(root):
    write_tree(root, {"b.cc": "void g() {\n  ENFORCE_GT(size, 0);  // codemods: ignore\n}\n"})
    run_checked("codemods check b.cc", root)
    run_checked("codemods check a.cc", root, 1)
    run_checked("codemods apply --whole-names a.cc; codemods check a.cc; git diff --quiet CMakeLists.txt", root)
    assert (root / "a.cc").read_text() == CPP_AFTER


def test_split_commits_each_pattern(root):
    run_checked("codemods apply --commit --split rule; codemods check; git diff --quiet HEAD", root)
    subjects = get_stdout("git log --format=%s", root).splitlines()
    assert "Replace ENFORCE_GT($A, $B) with ENFORCE_LT($B, $A)" in subjects
    assert "Replace old_test($NAME) old_run($NAME) with unit_test($NAME)" in subjects


def test_rebase_rewrites_the_matches_of_a_branch(root):
    run_checked("git switch -qc topic", root)
    write_tree(root, {"a.cc": CPP_BEFORE.replace("}", "  ENFORCE_GT(count, 1);\n}")})
    run_checked("git commit -qam Add; git switch -q main; codemods apply --commit; git switch -q topic", root)
    run_checked("codemods rebase main; codemods check", root)
    assert (root / "a.cc").read_text() == CPP_AFTER.replace("}", "  ENFORCE_LT(1, count);\n}")


def test_api_takes_a_pattern(root):
    rules = [codemods.rule("patterns", "ENFORCE_GT($A, 0)", "POSITIVE($A)", languages=["cpp"])]
    assert [finding.replacement for finding in codemods.check(root, rules=rules)] == ["POSITIVE(size)"]
    codemods.apply(root, rules=rules)
    assert "POSITIVE(size);" in (root / "a.cc").read_text()


def test_schema_accepts_patterns_and_rejects_a_wrong_constraint(root):
    run_checked("codemods init --schema", root)
    schema = json.loads(next(root.rglob("*schema*.json")).read_text())
    jsonschema.validate(tomllib.loads(RULES), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(RULES.replace('".+"', "1")), schema)


def test_serialized_pattern_parses_to_the_same_rule():
    options = {"languages": ["cpp"], "where": {"A": r'"\d+'}}
    (parsed_rule,) = parse_document(tomllib.loads(format_rule("patterns", "f($A)", "g($A)", options)), "rules")
    assert (parsed_rule.old, parsed_rule.new, parsed_rule.where) == ("f($A)", "g($A)", (("A", r'"\d+'),))


def test_packs_lists_each_pack_with_a_description(tmp_path):
    descriptions = dict(line.split(maxsplit=1) for line in get_stdout("codemods packs", tmp_path).splitlines())
    assert descriptions.keys() == list_packs().keys()
    assert all(description.endswith(".") for description in descriptions.values())
