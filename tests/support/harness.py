"""Create small repositories, run the real command in them, and compare file trees."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tests.support.case_format import Case, parse_case

PROJECT = Path(__file__).parents[2]
ENV = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHUB_"))} | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "CMAKE_GENERATOR": "Ninja",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "cases",
    "GIT_AUTHOR_EMAIL": "cases@example.org",
    "GIT_COMMITTER_NAME": "cases",
    "GIT_COMMITTER_EMAIL": "cases@example.org",
    "PYTHONDONTWRITEBYTECODE": "1",
}
TIMEOUT_SECONDS = 120
MAX_REPORTED_OUTPUT_LENGTH = 600
ERROR_EXIT_CODE = 2


class Entry(NamedTuple):
    kind: Literal["file", "executable", "link"]
    content: bytes
    """The target, for a symbolic link."""


Tree = dict[str, Entry]


class CaseAssertionError(AssertionError):
    """The result of a command differs from the expected one."""


def run_shell(command: str, root: Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    """Run the bash script `command` in `root`, up to its first failure, and return the process."""
    arguments = ["bash", "-euo", "pipefail", "-c", command]
    try:
        return subprocess.run(
            arguments, cwd=root, env=ENV, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise CaseAssertionError(f"`{command}` exceeded the timeout of {TIMEOUT_SECONDS} s") from None


def run_checked(
    command: str, root: Path, status: int | list[int] = 0, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    """Return the process of `command`. Raise unless it exits with `status` and prints no traceback."""
    process = run_shell(command, root, stdin)
    expected_statuses = status if isinstance(status, list) else [status]
    if process.returncode not in expected_statuses or b"Traceback (most recent call last)" in process.stderr:
        output = _decode_output(process)[-MAX_REPORTED_OUTPUT_LENGTH:]
        raise CaseAssertionError(
            f"`{command.strip()}` exited {process.returncode}, expected {status} and no traceback\n{output}"
        )
    return process


def get_stdout(command: str, root: Path, status: int | list[int] = 0) -> str:
    """Return the decoded stdout of `command`, which must exit with `status`."""
    return run_checked(command, root, status).stdout.decode()


def make_repo(root: Path, files: Mapping[str, Any]) -> Path:
    """Commit `files` and the existing content of `root` to a new repository, and return `root`."""
    root.mkdir(exist_ok=True)
    write_tree(root, files)
    run_checked("git init -qb main; git add -A; git commit -q --allow-empty -m start", root)
    return root


def write_tree(root: Path, files: Mapping[str, Any]) -> None:
    """Create `files`, which have the format of `Case.before`, under `root`."""
    for relative_path, file_spec in files.items():
        entry = _parse_entry(file_spec)
        path = root / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry.kind == "link":
            path.symlink_to(entry.content.decode())
        else:
            path.write_bytes(entry.content)
            path.chmod(0o755 if entry.kind == "executable" else 0o644)


def read_tree(root: Path) -> Tree:
    """Return the files and symbolic links under `root`, except those in .git, by relative path."""
    tree: Tree = {}
    for path in root.rglob("*"):
        relative_path = path.relative_to(root)
        if ".git" in relative_path.parts:
            continue
        if path.is_symlink():
            tree[str(relative_path)] = Entry("link", os.readlink(path).encode())
        elif path.is_file():
            tree[str(relative_path)] = Entry("executable" if path.stat().st_mode & 0o100 else "file", path.read_bytes())
    return tree


def assert_trees_equal(label: str, actual: Tree, expected: Tree, unchecked_paths: Iterable[str] = ()) -> None:
    """Raise for the first path, other than `unchecked_paths`, at which the trees differ."""
    for path in sorted((actual.keys() | expected.keys()) - set(unchecked_paths)):
        if actual.get(path) != expected.get(path):
            raise CaseAssertionError(f"{label}: {path}\n  expected {expected.get(path)}\n  actual   {actual.get(path)}")


def run_case(table: Mapping[str, Any], temporary_directory: Path) -> None:
    """Run the case that `table` defines. Raise if its result, an invariant or its `run` script fails."""
    case = parse_case(table)
    rule_file = {} if case.rules is None else {"codemods.toml": case.rules}
    root = make_repo(temporary_directory / "repo", rule_file | case.before)
    run_checked(case.setup, root)
    initial_root = _copy_tree(root, "start")
    before = read_tree(root)
    process = run_checked(f"codemods {case.command}", root, case.exit)
    _assert_result(case, before, read_tree(root), _decode_output(process))
    if case.check_invariants and case.command.split()[0] == "apply" and process.returncode < ERROR_EXIT_CODE:
        _assert_invariants(case, initial_root, root, process.returncode)
    run_checked(case.run, root, stdin=process.stdout)


def _assert_result(case: Case, before: Tree, after: Tree, output: str) -> None:
    expected = dict(before)
    for path, file_spec in case.after.items():
        if file_spec is False:
            del expected[path]
        else:
            expected[path] = _parse_entry(file_spec)
    assert_trees_equal("result", after, expected, case.unchecked_paths)
    content = b"\n".join(entry.content for path, entry in after.items() if path != "codemods.toml")
    failures = [
        *(f"the output lacks {text!r}" for text in case.output_contains if text not in output),
        *(f"the output contains {text!r}" for text in case.output_excludes if text in output),
        *(f"no file contains {text!r}" for text in case.files_contain if text.encode() not in content),
        *(f"a file contains {text!r}" for text in case.files_exclude if text.encode() in content),
    ]
    if failures:
        raise CaseAssertionError("; ".join(failures) + "\n" + output[-MAX_REPORTED_OUTPUT_LENGTH:])


def _assert_invariants(case: Case, initial_root: Path, result_root: Path, status: int) -> None:
    """Check preview equivalence, reversibility, completeness and idempotence. `result_root` is not modified."""
    before, after = read_tree(initial_root), read_tree(result_root)
    options = case.command.removeprefix("apply")
    patch = run_checked(f"codemods diff {options}", initial_root, status).stdout
    assert_trees_equal("diff modified a file", read_tree(initial_root), before)
    if patch:
        patched_root = _copy_tree(initial_root, "patched")
        run_checked("git apply --whitespace=nowarn", patched_root, stdin=patch)
        assert_trees_equal("diff differs from apply", read_tree(patched_root), after)
        run_checked(f"codemods apply {options}", initial_root, status)
        run_checked("codemods undo", initial_root)
        assert_trees_equal("undo", read_tree(initial_root), before)
    else:
        assert_trees_equal("diff was empty", after, before)
    if not case.skip_idempotence:
        reapplied_root = _copy_tree(result_root, "reapplied")
        if status == 0:
            run_checked(f"codemods check {options}", reapplied_root)
        run_checked(f"codemods apply {options}", reapplied_root, status)
        assert_trees_equal("second apply", read_tree(reapplied_root), after)


def _parse_entry(file_spec: str | Mapping[str, str]) -> Entry:
    if isinstance(file_spec, str):
        return Entry("file", file_spec.encode())
    if "link" in file_spec:
        return Entry("link", file_spec["link"].encode())
    content = file_spec["text"].encode(file_spec.get("encoding", "utf-8"))
    return Entry("executable" if file_spec.get("mode") == "755" else "file", content)


def _copy_tree(root: Path, sibling_name: str) -> Path:
    return shutil.copytree(root, root.with_name(sibling_name), symlinks=True)


def _decode_output(process: subprocess.CompletedProcess[bytes]) -> str:
    return (process.stdout + process.stderr).decode(errors="replace")
