"""Git states of real checkouts, and input that reaches or exceeds the limits."""

import os
import resource
import subprocess

import pytest

import codemods
from codemods.base.limits import MAX_FILE_BYTES, MAX_NESTING, MAX_RULES
from tests.support.harness import ENV, get_stdout, make_repo, read_tree, run_checked, write_tree

FILES = {"codemods.toml": '[words]\nmkl = "one"\n', "a/mkl.py": "mkl_a = 1\n", "b/x.py": "mkl_b = 1\n"}


def test_sparse_checkout_renames_present_names_and_holds_absent_ones(repo):
    root = repo(FILES)
    stderr = run_checked("git sparse-checkout set a; codemods apply", root, 1).stderr.decode()
    assert sorted(read_tree(root)) == ["a/one.py", "codemods.toml"]
    assert "outside the sparse checkout" in stderr
    assert [hold.name for hold in codemods.preview(root).holds] == ["mkl_b"]
    assert "b/x.py:1:1" in get_stdout("codemods check", root, 1)


def test_linked_working_tree_has_its_own_journal(repo):
    root = repo(FILES)
    run_checked("git worktree add -q ../linked; codemods -C ../linked apply", root)
    run_checked("codemods undo", root, 2)
    assert (
        get_stdout("git status --porcelain; codemods -C ../linked undo; git -C ../linked status --porcelain", root)
        == ""
    )


def test_submodule_is_skipped(repo, tmp_path):
    make_repo(tmp_path / "other", {"mkl.py": "mkl = 1\n"})
    root = repo(FILES)
    run_checked(
        "git -c protocol.file.allow=always submodule add -q ../other vendor/mkl; git commit -qm Add; codemods apply --commit",
        root,
    )
    assert (
        get_stdout("cat vendor/mkl/mkl.py; git status --porcelain; git ls-files vendor", root)
        == "mkl = 1\nvendor/mkl\n"
    )


def test_autocrlf_preserves_line_endings(repo):
    root = repo(FILES)
    run_checked(
        "git config core.autocrlf true; rm b/x.py; git checkout b; codemods diff | git apply --check; codemods apply",
        root,
    )
    assert (root / "b/x.py").read_bytes() == b"one_b = 1\r\n"


def test_merge_in_progress_is_preserved(repo):
    root = repo(FILES)
    run_checked("git switch -qc side; echo 'mkl_b = 2' > b/x.py; git commit -qam 2; git switch -q main", root)
    run_checked("echo 'mkl_b = 3' > b/x.py; git commit -qam 3; git merge side", root, 1)
    assert get_stdout("codemods apply; grep -c one_b b/x.py; git status --porcelain b", root) == "2\nUU b/x.py\n"


def test_a_repository_with_no_commit(tmp_path):
    write_tree(tmp_path, FILES)
    run_checked("git init -q; git add a codemods.toml; codemods check --staged", tmp_path, 1)
    assert get_stdout("codemods apply; cat a/one.py b/x.py", tmp_path) == "one_a = 1\none_b = 1\n"


def test_a_platform_without_fork_gets_the_same_plan(repo, monkeypatch):
    root = repo(FILES | {f"many/{index}.cc": f"int mkl_{index};\n" for index in range(300)})
    parallel_diff = codemods.diff(root)
    monkeypatch.delattr(os, "fork")
    assert codemods.diff(root) == parallel_diff != b""


def run_with_resource_limit(root, *arguments):
    """Run codemods with 2 GB of address space and 60 seconds of CPU time."""

    def set_limits():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return subprocess.run(
        ["codemods", *arguments], cwd=root, env=ENV, preexec_fn=set_limits, capture_output=True, check=False
    )


@pytest.mark.parametrize(
    ("file_name", "prefix", "fragment", "repeat_count"),
    [
        ("long.cc", "", "int filler_filler = 1;" * 450 + "int io::fetch(); ", 1000),
        ("long.py", "", "filler_filler = 1; " * 500 + "fetch = 1; ", 1000),
        ("open.cc", "int io::fetch(); /* ", "io::fetch * / ", 20_000),
        ("raw.cc", 'int io::fetch(); auto s = R"x(', 'io::fetch )" ', 20_000),
    ],
    ids=["a 10 MB line of C++", "a 10 MB line of Python", "an unclosed comment", "an unclosed raw string"],
)
def test_pathological_file_is_renamed_within_resource_limits(tmp_path, file_name, prefix, fragment, repeat_count):
    (tmp_path / file_name).write_text(text := prefix + fragment * repeat_count)
    rules = ["--symbol", "io::fetch", "io::load"] if file_name.endswith(".cc") else ["--name", "fetch", "load"]
    assert run_with_resource_limit(tmp_path, "apply", *rules).returncode == 0
    assert (tmp_path / file_name).read_text() == text.replace("fetch", "load")


@pytest.mark.parametrize(
    ("files", "rules", "expected_message"),
    [
        ({"a.cc": "{" * (MAX_NESTING + 1) + "fetch();"}, '[symbols]\n"io::fetch" = "io::load"', "nest deeper"),
        ({"a.txt": "a" * 60 + "!"}, "[regex]\n'(a|aa)+$' = 'b'", "backtracks"),
        (
            {"a.txt": ""},
            "[names]\n" + "".join(f'n{index} = "m"\n' for index in range(MAX_RULES + 1)),
            "exceeds the limit",
        ),
        ({"a.txt": "old " * 2_100_000}, '[names]\nold = "new"', "the limit for one file"),
        ({"a.py": "from m import old\n" + "x = 1\n" * 3_000_000}, '[symbols]\n"m.old" = "m.new"', "must be parsed"),
    ],
    ids=["nesting", "backtracking", "rules", "matches", "parsing"],
)
def test_input_that_exceeds_a_limit_is_an_error(tmp_path, files, rules, expected_message):
    write_tree(tmp_path, files | {"codemods.toml": rules})
    process = run_with_resource_limit(tmp_path, "apply")
    assert process.returncode == 2, process.stderr
    assert expected_message in process.stderr.decode()


@pytest.mark.parametrize(
    ("file_name", "prefix", "fragment", "rule"),
    [
        pytest.param(
            "a.py", "", "def f@():\n    from m import old\n    old()\n", ("m.old", "m.fresh"), id="Python functions"
        ),
        pytest.param(
            "a.md", "", "```python\nimport m\nm.old(@)\n```\n", ("m.old", "m.fresh"), id="Markdown code blocks"
        ),
        pytest.param(
            "a.cc",
            "struct m { int old; };\n",
            "int f@(m x) { return x.old; }\n",
            ("m::old", "m::fresh"),
            id="C++ member accesses",
        ),
        pytest.param(
            "a.cc",
            "",
            "namespace m { namespace old { int f@(); } }\n",
            ("m::old", "n::fresh"),
            id="C++ namespace blocks",
        ),
    ],
)
def test_one_scope_per_occurrence_is_renamed_within_resource_limits(tmp_path, file_name, prefix, fragment, rule):
    text = prefix + "".join(fragment.replace("@", str(index)) for index in range(10_000))
    write_tree(tmp_path, {file_name: text, "m.py": "def old(): pass\n"})
    assert run_with_resource_limit(tmp_path, "apply", "--symbol", *rule).returncode == 0
    assert "old" not in (tmp_path / file_name).read_text()


def test_oversize_file_is_an_error(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as file:
        file.write(b"old\n" * 50_000)
        file.truncate(MAX_FILE_BYTES + 1)
    assert b"larger than the limit" in run_with_resource_limit(tmp_path, "apply", "--name", "old", "new").stderr


def test_declared_encodings_are_found_in_a_tree_that_exceeds_the_content_cache(repo):
    root = repo(
        {
            "a_filler.txt": "x" * (2 << 20),
            "b.rc": {"text": "表" * 300 + " old_name\n", "encoding": "utf-16"},
            "c.py": {"text": '# coding: shift_jis\nlabel = "表"; old_name = 1\n', "encoding": "shift_jis"},
            "d.py": {"text": "# coding: latin-1\ncafé = 1\n", "encoding": "latin-1"},
        }
    )
    for old_name, expected_paths in {"old_name": ["b.rc", "c.py"], "café": ["d.py"]}.items():
        rule = codemods.rule("names", old_name, "new_name", in_=["code", "text"])
        assert [finding.path for finding in codemods.check(root, [rule])] == expected_paths
