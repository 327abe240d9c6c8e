"""`check` fails on, or names, every input that it did not read."""

import os
import shutil

import pytest

from codemods.rules.loader import list_packs
from tests.lint.test_check import RULES, get_finding_locations
from tests.support.harness import run_checked

RULE_TEXT = RULES["codemods.toml"]
# Root ignores file permissions unless it drops these capabilities.
UNPRIVILEGED = "setpriv --bounding-set=-dac_override,-dac_read_search" if os.getuid() == 0 else ""


@pytest.mark.skipif(UNPRIVILEGED and not shutil.which("setpriv"), reason="root can read every directory")
@pytest.mark.parametrize(
    ("settings", "options", "expected_status"),
    [
        pytest.param("", "", 2, id="whole tree"),
        pytest.param("", "--since main", 2, id="since"),
        pytest.param("", "--write-baseline", 2, id="write baseline"),
        pytest.param("", "src", 0, id="other directory"),
        pytest.param("", "--staged", 0, id="staged"),
        pytest.param('exclude = ["private/"]\n', "", 0, id="excluded"),
    ],
)
def test_unreadable_untracked_directory(repo, settings, options, expected_status):
    root = repo({"codemods.toml": settings + RULE_TEXT, "src/a.py": "pass\n"})
    (root / "private").mkdir(mode=0)
    stderr = run_checked(f"{UNPRIVILEGED} codemods check {options}", root, expected_status).stderr
    assert (b"private/: cannot be listed" in stderr) == (expected_status == 2)


def test_summary_names_and_counts_skipped_files(repo):
    root = repo(RULES | {"data.bin": "\0 old_a ", "clean.bin": "\0", ".gitignore": "ignored.py\n"})
    stderr = run_checked("codemods check", root).stderr
    assert b"data.bin" in stderr
    assert b"No old names; 1 file skipped." in stderr
    assert (
        b"ignored by git: ignored.py" in run_checked("echo old_a > ignored.py; codemods check ignored.py", root).stderr
    )


def test_data_files_are_counted_until_they_move_into_the_project(repo):
    root = repo(RULES | {".gitattributes": "lib/** linguist-vendored\n", "lib/a.py": "old_a\n", "uv.lock": "old_a\n"})
    stderr = run_checked("codemods check", root).stderr.decode()
    assert [part for part in ("lib/a.py", "uv.lock", "2 files skipped") if part not in stderr] == []
    run_checked("git mv lib/a.py a.py", root)
    assert get_finding_locations(root, "--since main") == [("a.py", 1)]


def test_include_of_a_renamed_directory_is_not_an_error(repo):
    root = repo({"codemods.toml": 'include = ["old_a/"]\n' + RULE_TEXT, "old_a/a.py": "old_a = 1\n"})
    run_checked("codemods apply; test -f new_a/a.py; git add -A; codemods check", root)


def test_unmatched_include_is_an_error_except_in_a_pack(repo):
    root = repo({"a.py": "pass\n"})
    shutil.copy(list_packs()["executorch-backend-interface"], root / "copy.toml")
    assert b"`include` matches no file" in run_checked("codemods check -r copy.toml", root, 2).stderr
    run_checked("rm copy.toml; codemods check -r executorch-backend-interface", root)


def test_subproject_rule_file(repo):
    root = repo(RULES | {"lib/codemods.toml": '[names]\nold_b = "new_b"\n', "lib/src/a.py": "old_b\n"})
    for paths in ("", "lib/src/a.py"):
        assert b"not loaded: lib/codemods.toml" in run_checked(f"codemods check {paths}", root).stderr
    suggested_options = run_checked("codemods check", root / "lib/src", 2).stderr.decode().split("`")[1]
    assert get_finding_locations(root / "lib/src", suggested_options) == [("lib/src/a.py", 1)]


def test_staged_reads_the_rule_file_from_the_index(repo):
    root = repo({})
    (root / "rules.toml").write_text(RULE_TEXT)
    run_checked("ln -s rules.toml codemods.toml; echo old_a > a.py; git add a.py", root)
    assert b"git add" in run_checked("codemods check --staged", root, 2).stderr
    run_checked("git add -A; : > rules.toml", root)
    assert get_finding_locations(root, "--staged") == [("a.py", 1)]


def test_template_passes_only_in_a_hook(repo):
    root = repo({"a.py": "pass\n"})
    run_checked("codemods init; git add -A; codemods check a.py; codemods apply --whole-names a.py", root)
    assert b"no rules yet" in run_checked("codemods check --staged", root).stderr
    run_checked("codemods check", root, 2)
    run_checked("echo '[nmaes]' >> codemods.toml; codemods check a.py", root, 2)


@pytest.mark.parametrize(
    ("options", "old_path", "expected"),
    [
        pytest.param("", "lib/a.py", [], id="same category"),
        pytest.param("", "CHANGELOG.md", [("b.py", 1)], id="from a changelog"),
        pytest.param(', languages = ["python"]', "a.txt", [("b.py", 1)], id="into the language"),
        pytest.param(', include = ["/b.py"]', "a.py", [("b.py", 1)], id="into the include list"),
    ],
)
def test_since_reports_findings_that_a_move_introduces(repo, options, old_path, expected):
    root = repo({"codemods.toml": f'[names]\nold_a = {{ to = "new_a"{options} }}\n', old_path: "old_a = 1\n"})
    run_checked(f"git mv {old_path} b.py", root)
    assert get_finding_locations(root, "--since main", len(expected)) == expected


@pytest.mark.parametrize(
    ("clean", "smudge", "expected_lines"),
    [
        pytest.param("grep -v ^OUTPUT", "cat", [4], id="removes lines"),
        pytest.param("sed '1i header'", "sed 1d", [3, 4], id="adds a line"),
        pytest.param("base64", "base64 -d", [3, 4], id="encodes the file"),
    ],
)
def test_since_numbers_lines_before_the_clean_filter(repo, clean, smudge, expected_lines):
    root = repo(RULES | {".gitattributes": "*.txt filter=custom\n"})
    run_checked(f'git config filter.custom.clean "{clean}"; git config filter.custom.smudge "{smudge}"', root)
    run_checked(r"printf 'OUTPUT\nx = old_a\n' > a.txt; git add -A; git commit -qm notes", root)
    run_checked(r"printf 'OUTPUT old_a\ny = old_a\n' >> a.txt", root)
    assert get_finding_locations(root, "--since main") == [("a.txt", line) for line in expected_lines]


def test_summary_does_not_report_a_held_name_as_fixable(repo):
    root = repo(RULES | {"a.py": "old_a = 1\nnew_a = 2\n"})
    assert b"would rename or hold" in run_checked("codemods check", root, 1).stderr


@pytest.mark.parametrize("name", ["codemods.toml", ".codemods-baseline"])
def test_configuration_as_editors_save_it(repo, name):
    root = repo(RULES | {"a.py": "x = old_a\n"})
    run_checked("codemods check --write-baseline; echo 'y = old_a' >> a.py", root)
    text = (root / name).read_text()
    for variant in (text.replace("\n", "\r\n"), "\ufeff" + text, text.rstrip(), text.replace("\n", " \n")):
        (root / name).write_bytes(variant.encode())
        assert get_finding_locations(root) == [("a.py", 2)]
    for encoding in ("utf-16", "utf-16-be"):
        (root / name).write_text(text, encoding=encoding)
        assert b"UTF-16" in run_checked("codemods check", root, 2).stderr
