"""Baselines, --since, --staged and the formats, through the real command and real git."""

import json

import pytest

from tests.support.harness import run_checked

RULES = {"codemods.toml": '[names]\nold_a = "new_a"\n'}
GIT_HOOK = (
    "printf '#!/bin/sh\\nexec codemods check --staged\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"
)


def get_finding_locations(root, options="", status=1):
    return [
        (finding["path"], finding["line"])
        for finding in json.loads(run_checked(f"codemods check --format json {options}", root, status).stdout)
    ]


@pytest.fixture
def partially_migrated_repo(repo):
    root = repo(RULES | {"a.py": "x = old_a\ny = old_a\n", "old_a.txt": "", "b.py": "pass\n"})
    run_checked("codemods check --write-baseline; git add -A; git commit -qm baseline", root)
    return root


@pytest.mark.parametrize(
    "options",
    [
        pytest.param("", id="whole tree"),
        pytest.param("lib/c.py b.py", id="named files"),
        pytest.param("--staged", id="staged"),
        pytest.param("--since HEAD", id="since"),
    ],
)
def test_baseline_matches_moved_files_and_lines(partially_migrated_repo, options):
    run_checked(
        "mkdir lib; git mv old_a.txt lib; git rm -q a.py; echo '  x  = old_a' > lib/c.py; echo 'y = old_a' >> b.py; git add -A",
        partially_migrated_repo,
    )
    assert get_finding_locations(partially_migrated_repo, options, 0) == []


@pytest.mark.parametrize(
    "options",
    [
        pytest.param("", id="whole tree"),
        pytest.param("b.py", id="named file"),
        pytest.param("--staged", id="staged"),
        pytest.param("--since HEAD", id="since"),
    ],
)
def test_baseline_does_not_suppress_a_copy(partially_migrated_repo, options):
    run_checked("echo 'x = old_a' >> b.py; git add -A", partially_migrated_repo)
    assert get_finding_locations(partially_migrated_repo, options) == [("b.py", 2)]


def test_stale_entries_are_reported_and_baselines_merge(repo):
    root = repo(RULES | {f"{name}.py": "x = old_a\n" for name in "abc"})
    run_checked(
        "codemods check --write-baseline; git add -A; git commit -qm baseline; git branch other; : > a.py", root
    )
    assert b"has 1 stale entry" in run_checked("codemods check", root).stderr
    shrink = "codemods check --write-baseline; git commit -qam shrink"
    process = run_checked(
        f"{shrink}; git switch -q other; : > c.py; {shrink}; git merge -q main -m merge; codemods check", root
    )
    assert process.stderr.endswith(b"suppresses 1 finding.\n")


def test_baseline_with_bom_and_crlf(partially_migrated_repo):
    assert get_finding_locations(partially_migrated_repo, "--no-baseline") == [
        ("a.py", 1),
        ("a.py", 2),
        ("old_a.txt", 1),
    ]
    run_checked(
        r"sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' .codemods-baseline a.py; codemods check", partially_migrated_repo
    )


@pytest.mark.parametrize(
    ("edit", "expected_message"),
    [
        pytest.param("s/version 1/version 9/", b"newer", id="newer version"),
        pytest.param("$a<<<<<<< HEAD", b"conflict", id="merge conflict"),
    ],
)
def test_invalid_baseline_is_an_error(partially_migrated_repo, edit, expected_message):
    assert (
        expected_message
        in run_checked(f"sed -i '{edit}' .codemods-baseline; codemods check", partially_migrated_repo, 2).stderr
    )


def test_since_with_quoted_paths_and_untracked_files(repo):
    root = repo(RULES | {"é b.py": "old_a\n", "old_a.txt": "1\n"})
    run_checked("printf '++ b/x\\nold_a = 2\\n' >> 'é b.py'; echo 2 >> old_a.txt; echo old_a > new.py", root)
    assert get_finding_locations(root, "--since main") == [("new.py", 1), ("é b.py", 3)]


def test_since_in_a_shallow_clone_names_the_ref_to_fetch(repo, tmp_path):
    root = repo(RULES)
    run_checked("git switch -qc topic; echo old_a > a.py; git add -A; git commit -qm topic", root)
    run_checked(f"git clone -q --depth 1 {root.as_uri()} shallow", tmp_path)
    stderr = run_checked("codemods check --since origin/main", tmp_path / "shallow", 2).stderr.decode()
    run_checked(stderr.split("`")[1], tmp_path / "shallow")
    assert get_finding_locations(tmp_path / "shallow", "--since origin/main") == [("a.py", 1)]


@pytest.mark.parametrize(
    "enter_command",
    [
        pytest.param("true", id="main working tree"),
        pytest.param("git worktree add -q ../linked; cd ../linked", id="linked working tree"),
    ],
)
@pytest.mark.parametrize(
    "commit",
    [
        pytest.param("git commit -qam change", id="all files"),
        pytest.param("git commit -qm change a.py", id="named file"),
    ],
)
def test_staged_in_a_git_hook(repo, enter_command, commit):
    root = repo(RULES | {"a.py": "pass\n"})
    blocked = f"if {commit}; then exit 9; fi"
    process = run_checked(
        f"{GIT_HOOK}; {enter_command}; echo old_a > a.py; {blocked}; echo new_a > a.py; {commit}", root
    )
    assert b"a.py:1:1" in process.stderr


def test_text_marks_the_name_and_statistics_count(repo):
    root = repo(RULES | {"a.py": "\tx = '中\x1b', old_a\nold_a\n"})
    assert (
        "a.py:1:12: `old_a` is now `new_a`.\n  | x = '中\\x1b', old_a\n  |               ^^^^^\n"
        in run_checked("codemods check", root, 1).stdout.decode()
    )
    assert run_checked("codemods check --statistics", root, 1).stdout.split() == [b"2", b"[names]", b"old_a"]


@pytest.mark.parametrize("output_format", ["text", "github"])
def test_a_file_name_cannot_forge_a_line(repo, output_format):
    root = repo(RULES | {"a\n::warning::x.py": "::warning::old_a\n", "::warning::y": "old_a"})
    lines = run_checked(f"codemods check --format {output_format}", root, 1).stdout.split(b"\n")
    assert not any(line.lstrip().startswith(b"::warning") for line in lines)


def test_sarif_fixes_equal_apply_and_omit_held_names(repo):
    rules = '[words]\nmkldnn = "onednn"\n[flags]\nNO_LOG = { to = "!LOG", merge = true }\n'
    root = repo(
        {
            "codemods.toml": rules,
            "a.cc": "/* é */ int mkldnn_n;\n#ifdef NO_LOG\n#endif\n",
            "b.py": "mkldnn = onednn = 1",
        }
    )
    results = json.loads(run_checked("codemods check --format sarif", root, 1).stdout)["runs"][0]["results"]
    assert ["fixes" in result for result in results] == [True, True, False]
    lines = (root / "a.cc").read_text().split("\n")
    for result in results[:2]:
        for edit in reversed(result["fixes"][0]["artifactChanges"][0]["replacements"]):
            line, start, end = (edit["deletedRegion"][key] - 1 for key in ("startLine", "startColumn", "endColumn"))
            lines[line] = lines[line][:start] + edit["insertedContent"]["text"] + lines[line][end:]
    run_checked("codemods apply", root, 1)
    assert (root / "a.cc").read_text() == "\n".join(lines)
