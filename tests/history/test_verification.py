"""`apply --verify`: which names are held, and what it does with formatters, commits, edits and signals."""

import fcntl
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

import codemods
from codemods.changes.conflict_kinds.verification import VerificationConflict
from codemods.history import verification
from tests.support.harness import ENV, get_stdout, read_tree, run_checked
from tests.support.interruption import SIGNALS, interrupt_each_step, run_cli

WORD_RULE = '[words]\nlegacy = "modern"\n'
FILES = {"codemods.toml": WORD_RULE, "a.txt": "legacy_open legacy_load\n", "b.txt": "legacy_save\n"}
VERIFIED_FILES = {"a.txt": "modern_open legacy_load\n", "b.txt": "modern_save\n"}
REQUIRE_LOAD = "grep -q legacy_load a.txt"


@pytest.fixture(autouse=True)
def skip_waiting(monkeypatch):
    """Only the tests of stale outputs need distinct seconds, and they run codemods in a new process."""
    monkeypatch.setattr(verification, "wait_for_later_second", lambda root, paths: None)


def read_files(root, paths):
    return {path: (root / path).read_text() for path in paths}


def list_failing_names(plan):
    return [hold.name for hold in plan.holds if isinstance(hold.conflict.kind, VerificationConflict)]


def test_api_holds_the_failing_name_and_one_undo_reverts_the_rest(repo):
    root = repo(FILES)
    original_tree, runs = read_tree(root), []
    plan = codemods.apply(root, verify=["true", REQUIRE_LOAD], on_run=runs.append)
    assert read_files(root, VERIFIED_FILES) == VERIFIED_FILES
    ((name, conflict, locations),) = plan.holds
    assert (name, dict(conflict.arguments)["command"], str(locations[0])) == ("legacy_load", REQUIRE_LOAD, "a.txt:1")
    assert runs == [(1, 3, 3), (2, 0, 3), (3, 1, 3), (4, 2, 2)]
    assert not plan.skipped_occurrences
    codemods.undo(root)
    assert read_tree(root) == original_tree
    with pytest.raises(codemods.CodemodsError, match="nothing to undo"):
        codemods.undo(root)


def test_output_has_progress_the_run_count_and_the_escaped_end_of_the_failure(repo):
    script = f"{REQUIRE_LOAD} && exit; seq 1000; printf '\\033[2J{{x}}\\n::error::forged\\n'; exit 3\n"
    result = run_cli(
        repo(FILES | {"check.sh": script, "codemods.toml": 'exclude = ["*.sh"]\n' + WORD_RULE}),
        ["apply", "--verify", "sh check.sh"],
    )
    assert result.exit_code == 1
    assert "Run 2: the original tree; 3 names left to decide.\n" in result.output
    assert "Held legacy_load: `sh check.sh` exits with 3" in result.output
    assert "  | 1000\n  | \\x1b[2J{x}\n  | ::error::forged\n" in result.output
    assert "| 900\n" not in result.output
    assert "Verified in 4 runs." in result.output


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("no-such-program", "cannot run `no-such-program`"),
        ("./a.txt", "cannot run `./a.txt`"),
        ("sh -c 'echo broken; exit 4'", r"exited with 4 on the original tree.*\n\| broken"),
        ("echo 'unclosed", "not a command"),
        ("", "not a command"),
    ],
)
def test_unusable_command_changes_nothing(repo, command, expected):
    root = repo(FILES)
    original_tree = read_tree(root)
    with pytest.raises(codemods.CodemodsError, match=expected):
        codemods.apply(root, verify=[command])
    assert read_tree(root) == original_tree


def test_name_that_moves_the_command_is_held(repo):
    root = repo(FILES | {"legacy_test.sh": {"text": "#!/bin/sh\n", "mode": "755"}})
    assert list_failing_names(codemods.apply(root, verify="./legacy_test.sh")) == ["legacy_test"]


def test_names_that_only_pass_together_are_kept(repo):
    source = "def visit_legacy(): pass\ndef legacy_load(): pass\nglobals()['visit_' + 'legacy']\n"
    root = repo({"codemods.toml": WORD_RULE, "a.py": source + "globals()['leg' + 'acy_load']\n"})
    assert list_failing_names(codemods.apply(root, verify="python -S a.py")) == ["legacy_load"]
    assert "'visit_' + 'modern'" in (root / "a.py").read_text()


@pytest.mark.parametrize("prefix", ["", "m."], ids=["names", "symbols"])
@pytest.mark.parametrize(
    ("new_name", "required_line", "expected"),
    [
        pytest.param("first", "other = 3", "second = 1\nfirst = 2\nother = 3\n", id="swap-passes"),
        pytest.param("first", "first = 1", "first = 1\nsecond = 2\nlast = 3\n", id="swap-fails"),
        pytest.param("third", "second = 2", "first = 1\nsecond = 2\nlast = 3\n", id="chain-fails"),
    ],
)
def test_swap_and_chain_are_not_separated(repo, prefix, new_name, required_line, expected):
    root = repo({"m.py": "first = 1\nsecond = 2\nother = 3\n"})
    renames = {"first": "second", "second": new_name, "other": "last"}
    rules = [
        codemods.rule("symbols" if prefix else "names", prefix + old, prefix + new) for old, new in renames.items()
    ]
    plan = codemods.apply(root, rules, verify=f"grep -q '{required_line}' m.py")
    assert (root / "m.py").read_text() == expected
    assert {hold.name for hold in plan.holds} == {
        prefix + name for name in (["other"] if "other" in expected else ["first", "second"])
    }


@pytest.mark.parametrize("required_text", ["project(legacy ", "legacy_SOURCE_DIR"])
def test_derived_name_is_held_with_its_original(repo, required_text):
    source = "project(legacy NONE)\nmessage(${legacy_SOURCE_DIR})\n"
    root = repo({"codemods.toml": WORD_RULE, "CMakeLists.txt": source + "set(legacy_size 1)\n"})
    plan = codemods.apply(root, verify=f"grep -qF '{required_text}' CMakeLists.txt")
    assert (root / "CMakeLists.txt").read_text() == source + "set(modern_size 1)\n"
    assert {hold.name for hold in plan.holds} == {"legacy", "legacy_SOURCE_DIR"}


def test_static_hold_remains_and_a_word_rule_does_not_take_over_a_held_symbol(repo):
    source = "def legacy_load(): pass\nlegacy_size = modern_size = 1\n"
    rules = WORD_RULE + '[symbols]\n"m.legacy_load" = "m.read"\n'
    root = repo({"codemods.toml": rules, "m.py": source + "legacy_open = 1\n"})
    plan = codemods.apply(root, verify="grep -q legacy_load m.py")
    assert (root / "m.py").read_text() == source + "modern_open = 1\n"
    assert [hold.name for hold in plan.holds] == ["legacy_size", "m.legacy_load"]


@pytest.mark.parametrize(
    ("whole_names", "expected"), [(False, "legacy_open legacy_save\n"), (True, "modern_open legacy_save\n")]
)
def test_paths_restrict_each_subset(repo, whole_names, expected):
    root = repo(FILES | {"b.txt": "legacy_open legacy_save\n"})
    codemods.apply(root, paths=["a.txt"], whole_names=whole_names, verify=REQUIRE_LOAD)
    assert read_files(root, VERIFIED_FILES) == VERIFIED_FILES | {"b.txt": expected}


def test_each_run_sees_the_formatted_tree(repo):
    root = repo(FILES)
    command = f"sh -c '{REQUIRE_LOAD} && ! grep -q modern_ a.txt b.txt'"
    plan = codemods.apply(root, formatters=["sed -i s/modern_/MODERN_/g"], verify=command)
    assert read_files(root, VERIFIED_FILES) == {"a.txt": "MODERN_open legacy_load\n", "b.txt": "MODERN_save\n"}
    assert Path(plan.recovery.replaced_files["a.txt"]).read_text() == "MODERN_open MODERN_load\n"
    codemods.undo(root)
    assert read_files(root, FILES) == FILES


def test_commit_excludes_what_the_command_writes(repo):
    root = repo(FILES | {"log.txt": ""})
    codemods.commit(root, verify="sh -c 'echo output | tee -a b.txt log.txt new.txt'")
    assert get_stdout("git status --porcelain", root) == " M b.txt\n M log.txt\n?? new.txt\n"
    assert get_stdout("git show HEAD:b.txt", root) == "modern_save\n"


@pytest.mark.parametrize(("split", "commit_count"), [(None, 2), ("rule", 3)])
def test_commit_has_only_the_passing_names(repo, split, commit_count):
    rules = WORD_RULE + '[names]\nalpha = "beta"\ngamma = "delta"\n'
    root = repo(FILES | {"codemods.toml": rules, "c.txt": "alpha gamma legacy_load\n"})
    (root / "c.txt").write_text("alpha gamma legacy_load\nlocal edit\n")
    result = codemods.commit(root, verify=[REQUIRE_LOAD, "grep -q gamma c.txt"], split=split)
    assert list_failing_names(result.plan) == ["gamma", "legacy_load"]
    assert len(result.commits) == commit_count == int(get_stdout("git rev-list --count HEAD", root)) - 1
    assert get_stdout("git show HEAD:a.txt HEAD:c.txt", root) == "modern_open legacy_load\nbeta gamma legacy_load\n"
    assert get_stdout("git status --porcelain", root) == " M c.txt\n"
    assert not re.search("modern_load|delta", get_stdout("git log -p -- '*.txt'", root))


def test_edit_during_a_failing_run_is_kept(repo):
    root = repo(FILES)
    result = run_cli(root, ["apply", "--verify", "sh -c 'echo edit >> b.txt; false'"])
    assert result.exit_code == 2
    assert read_files(root, FILES) == FILES | {"b.txt": "modern_save\nedit\n"}
    assert Path(re.search("b.txt: the original is in (.*)", result.output)[1]).read_text() == FILES["b.txt"]


def test_edit_of_another_file_does_not_stop_the_search(repo):
    root = repo(FILES | {"notes.txt": ""})
    codemods.apply(root, verify=f"sh -c 'echo edit >> notes.txt; {REQUIRE_LOAD}'")
    assert read_files(root, [*VERIFIED_FILES, "notes.txt"]) == VERIFIED_FILES | {"notes.txt": "edit\n" * 4}


@pytest.mark.parametrize("signal_number", SIGNALS)
def test_signal_at_each_step_loses_nothing(repo, signal_number):
    root = repo({"codemods.toml": WORD_RULE, "a.txt": "legacy_open legacy_load\n"})
    original_tree = read_tree(root)
    verified_tree = original_tree | {"a.txt": ("file", b"modern_open legacy_load\n")}
    step_events = {"os.rename", "subprocess.Popen"}
    for run in interrupt_each_step(root, ["apply", "--verify", REQUIRE_LOAD], signal_number, step_events):
        if signal_number != signal.SIGKILL:
            assert read_tree(run.root) == {1: verified_tree, 2: original_tree}[run.exit_code], run
        run_cli(run.root, ["undo"])
        assert read_tree(run.root) == original_tree, run


@pytest.mark.parametrize("signal_number", SIGNALS)
@pytest.mark.parametrize("prefix", ["", "timeout 100"], ids=["same-group", "own-group"])
def test_signal_stops_every_process_of_the_command(repo, tmp_path, prefix, signal_number):
    """The processes share a lock, which is released when the last of them exits."""
    root = repo(FILES)
    os.mkfifo(tmp_path / "started")
    command = f"{prefix} sh -c 'trap \"\" TERM; exec 9> ../lock; flock 9; sleep 100 & echo > ../started; wait'"
    with subprocess.Popen(["codemods", "apply", "--verify", command], cwd=root, env=ENV) as process:
        (tmp_path / "started").read_text()
        with (tmp_path / "lock").open() as lock_file, pytest.raises(BlockingIOError):
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        process.send_signal(signal_number)
    run_checked("flock --timeout 30 ../lock true", root)


def test_stale_bytecode_decides_no_run(repo):
    test = "import m\ndef test_load():\n    assert m.legacy_open and getattr(m, 'leg' + 'acy_load') and m.legacy_save\n"
    root = repo(
        {
            "codemods.toml": WORD_RULE,
            ".gitignore": "__pycache__\n",
            "m.py": "legacy_load = legacy_open = legacy_save = 1\n",
            "test_m.py": test,
        }
    )
    command = "env PYTHONDONTWRITEBYTECODE= PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q -p no:cacheprovider"
    run_checked(f"{command}; ls __pycache__/m.*", root)
    run_checked(f"codemods apply --verify '{command}'", root, 1)
    assert (root / "m.py").read_text() == "legacy_load = modern_open = modern_save = 1\n"
    run_checked(f"{command}; codemods undo; {command}", root)


def test_stale_object_file_decides_no_run(repo):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c lib.c)\n",
        "lib.c": "int legacy_open = 0;\nconst char *legacy_load(void) { return __func__; }\n",
        "main.c": "extern int legacy_open;\nconst char *legacy_load(void);\n"
        "int main(void) { return legacy_open + (legacy_load()[0] != 'l'); }\n",
    }
    root = repo(files | {"codemods.toml": WORD_RULE})
    run_checked("cmake -B ../build; cmake --build ../build", root)
    run_checked("codemods apply --verify 'cmake --build ../build' --verify ../build/app", root, 1)
    assert (root / "lib.c").read_text() == files["lib.c"].replace("legacy_open", "modern_open")
    run_checked("cmake --build ../build; ../build/app", root)


def test_swapped_files_look_new_to_each_run(repo):
    """The two modules have the same size and modification time, and a move alone changes neither."""
    root = repo({"left.py": "value = 1\n", "right.py": "value = 2\n"})
    command = "env PYTHONDONTWRITEBYTECODE= python -S -c 'import left; assert left.value == 1'"
    run_checked(f"touch -r left.py right.py; {command}", root)
    run_checked(f'codemods apply --path left.py right.py --path right.py left.py --verify "{command}"', root, 1)
    assert (root / "left.py").read_text() == "value = 1\n"


def test_each_version_of_a_file_has_a_later_second(repo):
    root = repo(FILES)
    root.with_name("record.sh").write_text('echo "$(date -r a.txt +%s) $(cat a.txt)" >> ../versions\n')
    run_checked("sh ../record.sh", root)
    run_checked(f"codemods apply --verify 'sh ../record.sh' --verify '{REQUIRE_LOAD}'", root, 1)
    run_checked("sh ../record.sh", root)
    seconds = [int(line.split()[0]) for line in root.with_name("versions").read_text().splitlines()]
    assert len(seconds) == 6
    assert seconds == sorted(set(seconds))


def test_every_rule_kind_can_be_held_or_kept(repo):
    rules = """
        [paths]
        "pkg/util.py" = "pkg/tools.py"
        [symbols]
        "pkg.util.total" = "pkg.util.add"
        [flags]
        WITH_MLU = false
        [patterns]
        'len($A) == 0' = { to = 'not $A', languages = ["python"] }
        [text]
        "old title" = "new title"
    """
    files = {
        "pkg/__init__.py": "",
        "pkg/util.py": "def total(items):\n    return len(items) == 0  # old title\n",
        "main.py": "from pkg.util import total\n",
        "CMakeLists.txt": 'option(WITH_MLU "" OFF)\nif(WITH_MLU)\n  message(mlu)\nendif()\n',
    }
    root = repo(files | {"codemods.toml": rules})
    plan = codemods.apply(root, verify=["test -f pkg/util.py", "grep -q WITH_MLU CMakeLists.txt"])
    assert list_failing_names(plan) == ["WITH_MLU", "pkg/util.py"]
    assert read_files(root, files) == files | {
        "pkg/util.py": "def add(items):\n    return not items  # new title\n",
        "main.py": "from pkg.util import add\n",
    }
