"""The writer loses nothing on a full disk, in a race, or with a failing formatter, and it preserves metadata."""

import errno
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest

import codemods
from codemods.changes.plan import Change
from codemods.transaction.writer import open_writer
from codemods.workspace.working_tree import WorkingTree
from tests.support.harness import ENV, read_tree, run_checked
from tests.support.interruption import run_cli

RULES = {"codemods.toml": '[words]\nmkldnn = "onednn"\n'}
FILES = RULES | {
    "mkldnn/a.py": "use_mkldnn = 1\n",
    "mkldnn/data.txt": "data\n",
    "b.sh": {"text": "echo $use_mkldnn\n", "mode": "755"},
    "current": {"link": "mkldnn/a.py"},
}


def build_move(path, new_path):
    return Change(path, new_path, b"", ())


def read_backup(output, path):
    return Path(re.search(rf"{re.escape(path)}: the .* is in (.*)", output)[1]).read_text()


def test_full_disk_while_staging_changes_nothing(repo):
    root = repo({"a.txt": "x\n", "b.txt": "x\n" * 5000})
    before = read_tree(root)
    result = run_checked(f"ulimit -f 2000; codemods apply --name x {'y' * 900}", root, 2)
    assert b"Nothing was changed" in result.stderr
    assert read_tree(root) == before


@pytest.mark.parametrize("function_name", ["replace", "rename"])
def test_failed_rename_is_rolled_back(repo, monkeypatch, function_name):
    root = repo(FILES)
    before, rename, targets = read_tree(root), getattr(os, function_name), []

    def fail_second_call(source, target):
        targets.append(target)
        if len(targets) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), target)
        rename(source, target)

    monkeypatch.setattr(os, function_name, fail_second_call)
    with pytest.raises(codemods.CodemodsError, match=r"No space.*Nothing was changed"):
        codemods.apply(root)
    assert read_tree(root) == before
    assert not (root / "onednn").exists()


def test_undo_on_a_full_disk_changes_nothing_and_can_be_repeated(repo):
    root = repo({"a.txt": "x" * 900 + "\n", "b.txt": ("x" * 900 + "\n") * 3000})
    before = read_tree(root)
    run_checked(f"codemods apply --name {'x' * 900} y", root)
    after = read_tree(root)
    run_checked("ulimit -f 2000; codemods undo", root, 2)
    assert read_tree(root) == after
    run_checked("codemods undo", root)
    assert read_tree(root) == before


def test_read_only_file_is_refused(repo, monkeypatch):
    root = repo(FILES)
    before = read_tree(root)
    (root / "b.sh").chmod(0o555)
    # The superuser may write anything, so answer as for another user.
    monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))
    with pytest.raises(codemods.CodemodsError, match=r"b\.sh: read-only"):
        codemods.apply(root)
    assert read_tree(root) == before


@pytest.mark.parametrize("path", ["b.sh", "onednn/a.py"], ids=["edited-file", "move-target"])
def test_file_modified_after_the_plan_is_not_overwritten(repo, path):
    root = repo(FILES)
    plan = codemods.preview(root)
    (root / path).parent.mkdir(exist_ok=True)
    (root / path).write_text("later work\n")
    expected = read_tree(root)
    with pytest.raises(codemods.CodemodsError, match="modified after"), open_writer(WorkingTree(root)) as writer:
        writer.write(plan.changes)
    assert read_tree(root) == expected


def test_concurrent_runs_are_serialized(repo):
    root = repo({f"f{index}.py": "aaa = bbb\n" for index in range(200)})
    before = read_tree(root)
    run_checked("codemods apply --name aaa ccc & first=$!; codemods apply --name bbb ddd; wait $first", root)
    assert {data for _, data in read_tree(root).values()} == {b"ccc = ddd\n"}
    run_checked("codemods undo; codemods undo", root)
    assert read_tree(root) == before


def test_nothing_is_written_through_a_symlinked_directory(repo, tmp_path):
    root = repo(RULES | {"src/a.py": "use_mkldnn = 1\n"})
    run_checked("mv src ../outside; ln -s ../outside src; codemods apply || true", root)
    assert (tmp_path / "outside/a.py").read_text() == "use_mkldnn = 1\n"


def test_metadata_is_preserved_by_apply_and_undo(repo):
    root = repo(FILES)
    paths = {"mkldnn": 0o2750, "mkldnn/a.py": 0o640, "mkldnn/data.txt": 0o600, "b.sh": 0o750}
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path, mode in paths.items():
        os.chown(root / path, *owner)
        os.chmod(root / path, mode)
        os.setxattr(root / path, "user.tag", b"\xff")
    for command, word in ((codemods.apply, "onednn"), (codemods.undo, "mkldnn")):
        command(root)
        for original_path, mode in paths.items():
            path = root / original_path.replace("mkldnn", word)
            status = path.stat()
            assert (status.st_mode & 0o7777, status.st_uid, status.st_gid) == (mode, *owner), path
            assert os.getxattr(path, "user.tag") == b"\xff", path


def test_hard_links_stay_linked_inside_the_tree_and_are_not_written_through(repo, tmp_path):
    root = repo(FILES)
    os.link(root / "b.sh", root / "c.sh")
    os.link(root / "b.sh", tmp_path / "outside")
    for command in (codemods.apply, codemods.undo):
        command(root)
        assert (root / "b.sh").samefile(root / "c.sh")
        assert (tmp_path / "outside").read_text() == "echo $use_mkldnn\n"


@pytest.mark.parametrize(
    "changes",
    [
        [build_move("a", "a/b")],
        [build_move("d/c", "d")],
        [build_move("a", "A"), build_move("d/c", "D/c")],
        [build_move("a", "b"), build_move("b", "e")],
        [build_move("a", "e"), Change.create_file("a", b"alias\n")],
    ],
    ids=["file-to-directory", "directory-to-file", "case-only", "chain-of-equal-files", "creation-at-source"],
)
def test_dependent_moves_are_applied_and_undone(repo, changes):
    root = repo({"a": "same\n", "b": "same\n", "d/c": "other\n"})
    before = read_tree(root)
    expected = {path: entry for path, entry in before.items() if path not in {change.path for change in changes}}
    expected |= {change.new_path: before.get(change.path, ("file", change.after)) for change in changes}
    with open_writer(WorkingTree(root)) as writer:
        writer.write(changes)
    assert read_tree(root) == expected
    codemods.undo(root)
    assert read_tree(root) == before


@pytest.mark.parametrize("has_head_moved", [False, True], ids=["head-unchanged", "head-moved"])
def test_commit_record_decides_whether_an_error_rolls_back(repo, has_head_moved):
    root = repo({"a": "1\n"})
    payloads = []

    def recover_commit(payload):
        payloads.append(payload)
        return has_head_moved

    with (
        pytest.raises(RuntimeError),
        open_writer(WorkingTree(root)) as writer,
        writer.begin([build_move("a", "b")], (), recover_commit) as transaction,
    ):
        transaction.write([Change.create_file("c", b"2\n")])
        transaction.set_commit_record(b"\xff")
        raise RuntimeError
    assert payloads == [b"\xff"]
    assert set(read_tree(root)) == ({"b", "c"} if has_head_moved else {"a"})


@pytest.mark.parametrize(
    "ending",
    ["exit 1", "kill -INT $PPID; sleep 60", "kill -TERM $PPID; sleep 60"],
    ids=["exit-code", "SIGINT", "SIGTERM"],
)
def test_edit_during_a_failing_formatter_is_backed_up(repo, ending):
    root = repo(FILES)
    before = read_tree(root)
    result = run_cli(root, ["apply", "--formatter", f"sh -c 'echo later work >> b.sh; {ending}'"])
    assert result.exit_code == 2
    assert read_tree(root) == before
    assert read_backup(result.output, "b.sh") == "echo $use_onednn\nlater work\n"


def test_edit_during_a_successful_formatter_is_backed_up_by_undo(repo):
    root = repo(FILES)
    before = read_tree(root)
    codemods.apply(root, formatters=["sh -c 'echo later work >> b.sh'"])
    result = run_cli(root, ["undo"])
    assert read_tree(root) == before
    assert read_backup(result.output, "b.sh") == "echo $use_onednn\nlater work\n"


@pytest.mark.parametrize(
    "signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda signal_number: signal_number.name
)
def test_no_formatter_process_outlives_codemods(repo, tmp_path, signal_number):
    root = repo(FILES)
    os.mkfifo(tmp_path / "fifo")
    formatter = "sh -c 'exec > ../fifo; sleep 600 & echo started; wait'"
    with subprocess.Popen(["codemods", "apply", "--formatter", formatter], cwd=root, env=ENV) as process:
        with open(tmp_path / "fifo", "rb") as fifo:
            assert fifo.readline() == b"started\n"
            process.send_signal(signal_number)
            # The FIFO reaches its end only when every process that inherited it has exited.
            assert select.select([fifo], [], [], 60)[0]
            assert fifo.read() == b""
        assert process.wait() in (2, -signal.SIGKILL)


@pytest.mark.parametrize("command", [codemods.apply, codemods.diff, codemods.scan])
def test_unreadable_directory_is_refused(repo, monkeypatch, command):
    root = repo(FILES)
    before = read_tree(root)
    # The superuser can list any directory, so answer as git does for another user.
    monkeypatch.setattr(WorkingTree, "get_unreadable_directories", lambda _: {"private/": "Permission denied"})
    with pytest.raises(codemods.CodemodsError, match="private/: cannot be listed"):
        command(root)
    assert read_tree(root) == before
