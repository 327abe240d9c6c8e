"""The summary cache changes the time of a run, and never its result."""

import errno
import os
import random
import shutil
import time

import pytest

import codemods
from codemods.base.parallel import MIN_PARALLEL_ITEMS
from codemods.cache import content_ids, fact_cache, store
from codemods.cache.fact_cache import CACHE_DIRECTORY_NAME
from codemods.project.project import Project
from codemods.report.diff import render_diff
from codemods.search.scanner import SearchPattern
from codemods.semantic import fact_search
from codemods.semantic.database import SemanticDatabase
from codemods.workspace.working_tree import WorkingTree
from tests.support.harness import get_stdout, read_tree, run_checked, write_tree

RULES = """\
[symbols]
"core::Tensor::Resize" = "core::Tensor::Reshape"
"pkg.util.old_sum" = "pkg.util.new_sum"
"""
TENSOR_CLASS = "namespace core {\nstruct Tensor { void Resize(int size); };\n}\n"
# Each version of a file changes the result in another file. None deletes the file.
VERSIONS_BY_PATH = {
    "tensor.h": [TENSOR_CLASS, "// A longer header.\n" + TENSOR_CLASS, TENSOR_CLASS.replace("};", "int Reshape; };")],
    "alias.h": [
        '#include "tensor.h"\nusing Value = core::Tensor;\n',
        "struct Value { void Resize(int size); };\n",
        "struct Other { void Resize(int size); };\n",
        None,
    ],
    "macros.h": ["#define GROW(x) x.Resize(2)\n", "#define GROW(x) x.Extend(2)\n", "#define GROW(x)\n", None],
    "members.inc": ["void Resize(int size);\n", "void Shrink(int size);\n", None],
    "buffer.h": ['struct Buffer {\n#include "members.inc"\n};\n', "struct Buffer {};\n"],
    "main.cc": [
        '#include "alias.h"\n#include "buffer.h"\n#include "macros.h"\n'
        "void Run(Value value, Buffer buffer) {\n  value.Resize(1);\n  GROW(value);\n  buffer.Resize(3);\n}\n"
    ],
    "pkg/__init__.py": [""],
    "pkg/util.py": ["def old_sum():\n    pass\n"],
    "caller.py": ["from pkg.util import old_sum\n\nold_sum()\n"],
    "wildcard.py": ["from pkg.util import *\n\nany_sum = 1\n", "from pkg.util import *\n\nnew_sum = 1\n", None],
}
FILES = {path: versions[0] for path, versions in VERSIONS_BY_PATH.items()} | {"codemods.toml": RULES}
WORD_PATTERN = SearchPattern(rb"old")


@pytest.fixture(autouse=True)
def cache_every_query(monkeypatch):
    """A repository of a few files, which were just written, uses the cache as a large one does."""
    monkeypatch.setattr(fact_search, "MIN_CACHED_PATHS", 1)
    monkeypatch.setattr(content_ids, "MIN_UNSAVED_ENTRIES", 1)
    monkeypatch.setattr(fact_cache, "MIN_UNSAVED_ENTRIES", 1)
    monkeypatch.setattr(content_ids, "TIMESTAMP_RESOLUTION_NS", 0)


def wait_for_next_timestamp(root):
    """Return once the file system's clock has advanced, which a timestamp resolution of 0 presumes."""
    probe = root.parent / "timestamp-probe"
    start_ns = time.time_ns()
    probe.touch()
    while probe.stat().st_ctime_ns <= start_ns:
        probe.touch()


def collect_results(root, *, staged=False):
    wait_for_next_timestamp(root)
    if staged:
        return codemods.check(root, staged=True)
    plan = codemods.preview(root)
    return render_diff(plan.changes), plan.holds, plan.skipped_occurrences


def assert_same_results_without_cache(root, *, staged=False):
    results = collect_results(root, staged=staged)
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(fact_search, "open_fact_cache", lambda *_: None)
        assert results == collect_results(root, staged=staged)
    return results


def search_offsets(root, query_name="offsets"):
    """Return the match offsets by path, and the texts that were analysed."""
    analyzed_texts = []

    def list_offsets(text, matches):
        analyzed_texts.append(text)
        return [end for _, end in matches]

    wait_for_next_timestamp(root)
    tree = WorkingTree(root)
    try:
        search = fact_search.FactSearch(SemanticDatabase(Project(tree, frozenset())))
        facts = search.search_facts(query_name, [WORD_PATTERN], tree.paths, list_offsets)
    finally:
        tree.close()
    return dict(facts), analyzed_texts


def get_cache_directory(root):
    return root / ".git" / CACHE_DIRECTORY_NAME


def list_cache_files(root):
    paths = sorted(get_cache_directory(root).iterdir())
    assert paths
    return paths


def test_warm_query_reads_no_file(repo, monkeypatch):
    root = repo({"a.txt": "old\n", "b.txt": "new\n"})
    assert search_offsets(root) == ({"a.txt": [3]}, [b"old\n"])
    monkeypatch.delattr(WorkingTree, "read")
    assert search_offsets(root) == ({"a.txt": [3]}, [])


def test_touched_moved_and_copied_files_are_not_analysed_again(repo):
    root = repo({"a.txt": "old\n", "b.txt": " old\n"})
    search_offsets(root)
    run_checked("touch a.txt; cp a.txt untracked.txt; git mv b.txt c.txt", root)
    assert search_offsets(root) == ({"a.txt": [3], "c.txt": [4], "untracked.txt": [3]}, [])


def test_other_query_or_analysis_version_shares_no_fact(repo, monkeypatch):
    root = repo({"a.txt": "old\n"})
    search_offsets(root)
    assert search_offsets(root, "other query")[1] == [b"old\n"]
    monkeypatch.setattr(fact_cache, "compute_analysis_version", lambda: "other version")
    assert search_offsets(root)[1] == [b"old\n"]


def test_analysis_version_changes_with_a_module(tmp_path, monkeypatch):
    write_tree(tmp_path, {"syntax/cpp/lexer.py": "LIMIT = 1\n"})
    monkeypatch.setattr(fact_cache, "_PACKAGE_DIRECTORY", str(tmp_path))
    monkeypatch.setattr(fact_cache, "_ANALYSIS_PACKAGES", ["syntax"])
    version = fact_cache.compute_analysis_version()
    write_tree(tmp_path, {"syntax/cpp/__pycache__/lexer.pyc": "bytecode"})
    assert fact_cache.compute_analysis_version() == version
    write_tree(tmp_path, {"syntax/cpp/lexer.py": "LIMIT = 10\n"})
    assert fact_cache.compute_analysis_version() != version


@pytest.mark.parametrize(
    ("command", "expected_offset"),
    [
        ("cp -p a.txt ../copy; printf '\\n\\nold' > a.txt; touch -r ../copy a.txt", 5),
        ("git update-index --assume-unchanged a.txt; printf '\\n\\nold' > a.txt", 5),
        ("git update-index --skip-worktree a.txt; printf '\\n\\nold' > a.txt", 5),
        ("git config core.autocrlf true; rm a.txt; git checkout -q a.txt", 5),
        (
            "git config filter.indent.smudge 'sed s/old/..old/'; git config filter.indent.clean 'tr -d .';"
            "echo 'a.txt filter=indent' > .git/info/attributes; rm a.txt; git checkout -q a.txt",
            6,
        ),
    ],
    ids=["same size and mtime", "assume-unchanged", "skip-worktree", "autocrlf", "smudge filter"],
)
def test_change_that_git_may_not_report_is_analysed(repo, command, expected_offset):
    root = repo({"a.txt": "\nold\n"})
    assert search_offsets(root)[0] == {"a.txt": [4]}
    run_checked(command, root)
    assert search_offsets(root)[0] == {"a.txt": [expected_offset]}


def test_second_write_with_the_same_timestamps_is_analysed(repo, monkeypatch):
    root = repo({"a.txt": "old \n"})
    monkeypatch.setattr(content_ids, "TIMESTAMP_RESOLUTION_NS", 3600 * 10**9)
    path, lstat = str(root / "a.txt"), os.lstat
    frozen_status = lstat(path)
    monkeypatch.setattr(os, "lstat", lambda name, **options: frozen_status if name == path else lstat(name, **options))
    assert search_offsets(root)[0] == {"a.txt": [3]}
    write_tree(root, {"a.txt": " old\n"})
    assert search_offsets(root)[0] == {"a.txt": [4]}


def test_write_between_the_status_and_the_read_leaves_no_wrong_fact(repo, monkeypatch):
    root = repo({"a.txt": "old\n"})
    search_offsets(root)
    with monkeypatch.context() as patch:
        patch.setattr(WorkingTree, "read", lambda *_: b"  old\n")
        assert search_offsets(root, "other query")[0] == {"a.txt": [5]}
    write_tree(root, {"a.txt": "old\n"})
    assert search_offsets(root, "other query")[0] == {"a.txt": [3]}


def test_new_encoding_attribute_applies_to_an_unchanged_file(repo):
    root = repo({"a.txt": {"text": "\u00e9old\n", "encoding": "latin-1"}})
    assert search_offsets(root)[0] == {"a.txt": [4]}
    write_tree(root, {".gitattributes": "a.txt working-tree-encoding=ISO-8859-1\n"})
    assert search_offsets(root)[0] == {"a.txt": [5]}


def truncate_files(paths):
    for path in paths:
        os.truncate(path, path.stat().st_size // 2)


def empty_files(paths):
    for path in paths:
        path.write_bytes(b"")


def corrupt_names(paths):
    for path in paths:
        path.write_bytes(path.read_bytes().replace(b"Resize", b"Extend").replace(b"Value", b"Other"))


def rotate_contents(paths):
    contents = [path.read_bytes() for path in paths]
    for path, content in zip(paths, contents[1:] + contents[:1], strict=True):
        path.write_bytes(content)


def replace_files_with_directories(paths):
    for path in paths:
        path.unlink()
        path.mkdir()


def replace_directory_with_file(paths):
    shutil.rmtree(paths[0].parent)
    paths[0].parent.write_text("not a directory")


def delete_alternate_files(paths):
    for path in paths[::2]:
        path.unlink()


@pytest.mark.parametrize(
    "damage_cache",
    [
        truncate_files,
        empty_files,
        corrupt_names,
        rotate_contents,
        replace_files_with_directories,
        replace_directory_with_file,
        delete_alternate_files,
    ],
)
def test_damaged_cache_gives_the_same_result(repo, damage_cache):
    root = repo(FILES)
    expected_results = collect_results(root)
    damage_cache(list_cache_files(root))
    assert collect_results(root) == expected_results


@pytest.mark.parametrize(
    "error_number", [errno.EROFS, errno.EACCES, errno.ENOSPC], ids=["read-only", "locked", "disk full"]
)
def test_unwritable_stale_cache_gives_the_same_result(repo, monkeypatch, error_number):
    def raise_error(*_):
        raise OSError(error_number, os.strerror(error_number))

    root = repo(FILES)
    initial_results = collect_results(root)
    cache_files = list_cache_files(root)
    write_tree(root, {"alias.h": VERSIONS_BY_PATH["alias.h"][1]})
    # Permission bits do not restrict root.
    monkeypatch.setattr(store.os, "replace", raise_error)
    assert assert_same_results_without_cache(root) != initial_results
    assert list_cache_files(root) == cache_files


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_between_runs_give_the_uncached_result(repo, seed):
    root, generator = repo(FILES), random.Random(seed)
    distinct_results = set()
    for _ in range(6):
        for path in generator.sample(sorted(VERSIONS_BY_PATH), 3):
            (root / path).unlink(missing_ok=True)
            if (content := generator.choice(VERSIONS_BY_PATH[path])) is not None:
                (root / path).write_text(content)
        run_checked(generator.choice(["true", "git add -A", "git add -A; git commit -q --allow-empty -m edit"]), root)
        distinct_results.add(repr(assert_same_results_without_cache(root)))
    assert len(distinct_results) > 2


def test_staged_check_uses_the_facts_of_the_index(repo):
    root = repo(FILES)
    run_checked("echo >> main.cc; git add main.cc", root)
    write_tree(root, {"alias.h": VERSIONS_BY_PATH["alias.h"][1]})
    assert codemods.check(root, paths="main.cc") == []
    assert [finding.line for finding in assert_same_results_without_cache(root, staged=True)] == [5]
    assert codemods.check(root, paths="main.cc") == []


def test_least_recently_used_tables_are_evicted(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_STORE_BYTES", 2500)
    table_store, table = store.TableStore(str(tmp_path / "cache")), {"id": "x" * 1000}
    table_store.save_table("first", table)
    table_store.save_table("second", table)
    for path in (tmp_path / "cache").iterdir():
        os.utime(path, (0, 0))
    table_store.load_table("first")
    table_store.save_table("third", table)
    assert [table_store.load_table(key) for key in ("first", "second", "third")] == [table, {}, table]


def test_linked_directory_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_STORE_BYTES", 0)
    write_tree(tmp_path, {"documents/notes.txt": "text", "cache": {"link": "documents"}})
    store.TableStore(str(tmp_path / "cache")).save_table("key", {})
    assert os.listdir(tmp_path / "documents") == ["notes.txt"]


def test_facts_of_old_contents_do_not_accumulate(repo):
    root = repo({})
    for index in range(10):
        write_tree(root, {"a.txt": f"old {index}\n"})
        search_offsets(root)
    assert max(path.read_bytes().count(b"[3]") for path in list_cache_files(root)) <= 2


def test_directory_without_git_has_no_cache(tmp_path):
    write_tree(tmp_path / "tree", FILES)
    initial_tree = read_tree(tmp_path / "tree")
    assert codemods.check(tmp_path / "tree")
    assert read_tree(tmp_path / "tree") == initial_tree
    assert not list(tmp_path.rglob(CACHE_DIRECTORY_NAME))


def test_repository_that_git_refuses_has_no_cache(repo, monkeypatch):
    tree = WorkingTree(repo({"a.txt": "old\n"}))
    assert fact_cache.open_fact_cache(tree, time.time_ns())
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert fact_cache.open_fact_cache(tree, time.time_ns()) is None


def test_undo_is_independent_of_the_cache(repo):
    root = repo(FILES)
    initial_tree = read_tree(root)
    assert codemods.apply(root).changes
    assert_same_results_without_cache(root)
    shutil.rmtree(get_cache_directory(root))
    codemods.undo(root)
    assert read_tree(root) == initial_tree


@pytest.fixture
def large_repository(repo):
    return repo(FILES | {f"unit_{index}.cc": f"int value_{index};\n" for index in range(MIN_PARALLEL_ITEMS)})


def test_concurrent_hooks_in_linked_working_trees(large_repository):
    root = large_repository
    run_checked("git worktree add -q ../linked", root)
    write_tree(root.with_name("linked"), {"alias.h": VERSIONS_BY_PATH["alias.h"][1]})
    hook = "(cd $tree; codemods check main.cc > ../$tree$run)"
    run_checked(f"for run in 1 2; do for tree in repo linked; do {hook} & done; done; wait", root.parent)
    warm_output = get_stdout("codemods check main.cc", root, 1)
    assert "main.cc:5" in warm_output
    outputs = [(root.parent / name).read_text() for name in ("repo1", "repo2", "linked1", "linked2")]
    assert outputs == [warm_output, warm_output, "", ""]
    assert not [path for path in list_cache_files(root) if path.suffix == ".tmp"]
    assert list((root / ".git/worktrees/linked" / CACHE_DIRECTORY_NAME).iterdir())


def test_word_hook_neither_imports_nor_creates_the_cache(large_repository):
    process = run_checked("python -X importtime -m codemods check --word grow extend main.cc", large_repository, 1)
    assert b"codemods.cache" not in process.stderr
    assert not get_cache_directory(large_repository).exists()
