"""No byte is lost when a command is interrupted at any step and the user then edits a file."""

import signal
from pathlib import Path

import pytest

import codemods
from tests.support.harness import read_tree
from tests.support.interruption import SIGNALS, interrupt_each_step, run_cli

FILES = {
    "codemods.toml": '[words]\nmkldnn = "onednn"\n[paths]\n"left.txt" = "right.txt"\n"right.txt" = "left.txt"\n',
    "mkldnn/a.py": "use_mkldnn = 1\n",
    "mkldnn/data.txt": "data\n",
    "b.sh": {"text": "echo $use_mkldnn\n", "mode": "755"},
    "left.txt": "1\n",
    "right.txt": "2\n",
}
FORMATTER = ["--formatter", """sh -c 'for path; do echo "# formatted" >> "$path"; done' sh"""]
COMMANDS = {"apply": ["apply"], "formatter": ["apply", *FORMATTER], "undo": ["undo"]}
USER_EDIT = b"# later work\n"


def prepare_repository(repo, command):
    root = repo(FILES)
    original_tree = read_tree(root)
    codemods.apply(root, formatters=FORMATTER[1:] if command == "formatter" else ())
    migrated_tree = read_tree(root)
    if command != "undo":
        codemods.undo(root)
    return root, original_tree, migrated_tree


def edit_file(root, *candidate_paths):
    """Append to the first of `candidate_paths` that exists, and return its new content."""
    path = next(root / path for path in candidate_paths if (root / path).exists())
    content = path.read_bytes() + USER_EDIT
    path.write_bytes(content)
    return content


@pytest.mark.parametrize("signal_number", SIGNALS[:2], ids=lambda signal_number: signal_number.name)
@pytest.mark.parametrize("command", COMMANDS)
def test_catchable_signal_changes_everything_or_nothing(repo, command, signal_number):
    root, original_tree, migrated_tree = prepare_repository(repo, command)
    before, after = (migrated_tree, original_tree) if command == "undo" else (original_tree, migrated_tree)
    exit_codes = set()
    for run in interrupt_each_step(root, COMMANDS[command], signal_number):
        exit_codes.add(run.exit_code)
        assert read_tree(run.root) == (before if run.exit_code == 2 else after), run
        content = edit_file(run.root, "b.sh")
        assert run_cli(run.root, ["undo"]).exit_code == 2, run
        assert (run.root / "b.sh").read_bytes() == content, run
    assert exit_codes == {0, 2}


@pytest.mark.parametrize("command", COMMANDS)
def test_kill_then_edit_loses_nothing(repo, command):
    root, original_tree, _ = prepare_repository(repo, command)
    backup_count = 0
    for run in interrupt_each_step(root, COMMANDS[command], signal.SIGKILL):
        edited_contents = {
            path: edit_file(run.root, path, path.replace("mkldnn", "onednn"))
            for path in ("mkldnn/a.py", "mkldnn/data.txt")
        }
        tree_before_undo = read_tree(run.root)
        result = run_cli(run.root, ["undo"])
        if result.exit_code == 2:
            assert "edited since" in result.output or "nothing to undo" in result.output, (run, result)
            assert read_tree(run.root) == tree_before_undo, run
            continue
        if "mkldnn/a.py: the original is in " not in result.output:
            # The run had no file left to restore.
            assert read_tree(run.root) == tree_before_undo, (run, result)
            continue
        backup_path = Path(result.output.split("mkldnn/a.py: the original is in ")[1].splitlines()[0])
        assert backup_path.read_text() == FILES["mkldnn/a.py"], run
        backup_count += 1
        expected_tree = original_tree | {path: ("file", content) for path, content in edited_contents.items()}
        if "b.sh: the original is in" in result.output:
            assert command == "formatter", run
            expected_tree["b.sh"] = tree_before_undo["b.sh"]
        assert read_tree(run.root) == expected_tree, run
    assert backup_count > 8


def test_apply_after_kill_completes_the_migration_and_keeps_edits(repo):
    root, _, migrated_tree = prepare_repository(repo, "apply")
    for run in interrupt_each_step(root, ["apply"], signal.SIGKILL):
        if "exit" in run.step:
            continue  # The run completed, so another one would swap the two files again.
        edit_file(run.root, "mkldnn/a.py", "onednn/a.py")
        assert run_cli(run.root, ["apply"]).exit_code == 0, run
        assert read_tree(run.root) == migrated_tree | {"onednn/a.py": ("file", b"use_onednn = 1\n" + USER_EDIT)}, run
