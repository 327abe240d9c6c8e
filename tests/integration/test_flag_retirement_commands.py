"""A retired flag works with baselines, suppressions and the schema of the rule file."""

import json
import tomllib

import jsonschema
import pytest

from tests.support.harness import get_stdout, read_tree, run_checked, write_tree

RULES = '[flags]\nWITH_MLU = false\nWITH_DSO = { to = true, why = "Always loaded." }\n'
SOURCE = "#ifdef WITH_MLU\nint mlu;\n#endif\nint cpu;\n"
FILES = {"codemods.toml": RULES, "a.cc": SOURCE, "CMakeLists.txt": "if(WITH_DSO)\n  load()\nendif()\n"}


@pytest.fixture
def root(repo):
    return repo(FILES)


def list_findings(root):
    findings = json.loads(get_stdout("codemods check --format json", root, 1))
    return [(finding["path"], finding["line"]) for finding in findings]


def test_baseline_suppresses_only_existing_usages(root):
    assert list_findings(root) == [("CMakeLists.txt", 1), ("a.cc", 1)]
    run_checked("codemods check --write-baseline; codemods check", root)
    write_tree(root, {"a.cc": "\n" + SOURCE + "#if defined(WITH_MLU) || A\n#endif\n"})
    assert list_findings(root) == [("a.cc", 6)]


def test_baseline_does_not_restrict_apply(root):
    run_checked("codemods check --write-baseline; codemods apply", root)
    assert (root / "a.cc").read_text() == "int cpu;\n"
    assert (root / "CMakeLists.txt").read_text() == "load()\n"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("b.cc", "int level = WITH_MLU;  // codemods: ignore\n"),
        ("b.cc", "// codemods: ignore-file\n#ifdef WITH_MLU\nint level = WITH_MLU;\n#endif\n"),
        ("b.cmake", "register(WITH_MLU)  # codemods: ignore\n"),
        ("b.sh", "cmake -DWITH_MLU=ON  # codemods: ignore\n"),
    ],
)
def test_suppressed_usage_is_not_held_edited_or_reported(repo, path, content):
    root = repo(FILES | {path: content})
    run_checked("codemods apply; codemods check", root)
    assert (root / "a.cc").read_text() == "int cpu;\n"
    assert (root / path).read_text() == content


def test_forced_flag_fails_until_its_command_is_deleted(repo):
    root = repo(FILES | {"ios.cmake": 'if(IOS)\n  set(WITH_MLU ON CACHE BOOL "" FORCE)\nendif()\n'})
    original_tree = read_tree(root)
    assert "ios.cmake:2" in get_stdout("codemods apply 2>&1", root, 1)
    assert list_findings(root) == [("ios.cmake", 2)]
    run_checked("codemods undo", root)
    assert read_tree(root) == original_tree
    write_tree(root, {"ios.cmake": ""})
    run_checked("codemods apply; codemods check", root)


@pytest.mark.parametrize(
    ("rules", "is_valid"),
    [
        (RULES, True),
        ('[flags]\nWITH_A = true\nWITH_B = { to = false }\nNO_C = "!USE_C"\n', True),
        ("[flags]\nA = 0\n", False),
        ("[flags]\nA = { to = 1 }\n", False),
        ("[names]\nA = true\n", False),
        ("[names]\nA = { to = true }\n", False),
    ],
)
def test_schema_and_parser_accept_the_same_booleans(repo, rules, is_valid):
    root = repo({"codemods.toml": RULES})
    run_checked("codemods init --schema", root)
    validator = jsonschema.Draft7Validator(json.loads(next(root.rglob("*schema*.json")).read_text()))
    write_tree(root, {"codemods.toml": rules})
    assert validator.is_valid(tomllib.loads(rules)) is is_valid
    run_checked("codemods check", root, 0 if is_valid else 2)
