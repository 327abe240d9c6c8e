"""The output on a terminal and in a pipe."""

import json
import os
import pty
import subprocess
import sys

import pytest

from tests.support.harness import ENV, run_checked


def run_on_terminal(argv, root, **variables):
    master_fd, slave_fd = pty.openpty()
    env = {name: value for name, value in ENV.items() if name != "NO_COLOR"} | variables
    subprocess.run(argv, cwd=root, env=env, stdout=slave_fd, stderr=slave_fd, check=False)
    output = os.read(master_fd, 1 << 16).decode()
    os.close(master_fd)
    os.close(slave_fd)
    return output


def test_terminal_diff_highlights_edits_and_prints_next_step(repo):
    output = run_on_terminal(
        ["codemods", "diff", "--word", "mkldnn", "onednn"], repo({"a.py": "use_mkldnn = '\x1b[2J'\n"})
    )
    assert "\x1b[31m\x1b[7mmkldnn\x1b[0m" in output
    assert "\x1b[32m\x1b[7monednn\x1b[0m" in output
    assert "\x1b[2J" not in output
    assert "1 edit in 1 file" in output
    assert "Next: `codemods apply`" in output


def test_long_run_shows_progress_bar(repo):
    script = "import codemods.cli.terminal, codemods.cli as cli; cli.terminal.PROGRESS_DELAY_SECONDS = 0; cli.main()"
    assert "100%" in run_on_terminal([sys.executable, "-c", script, "check", "--name", "a", "b"], repo({"a.py": "c\n"}))


def test_pipe_output_is_unstyled_and_may_close_early(repo):
    root = repo({"a.py": "use_mkldnn = 1\n" * 50_000})
    process = run_checked("codemods diff --word mkldnn onednn | head -1", root)
    assert process.stdout == b"diff --git a/a.py b/a.py\n"
    assert b"\x1b" not in process.stderr


def test_clean_hook_run_imports_no_heavy_module(repo):
    root = repo({"a.py": "x = 1\n", "codemods.toml": '[names]\nold = "new"\n'})
    imports = run_checked("python -X importtime -m codemods check a.py", root).stderr.decode()
    assert {line.rpartition("| ")[2].strip() for line in imports.splitlines()}.isdisjoint(
        {"libcst", "git", "pathspec", "regex", "sqlite3", "subprocess", "codemods.report.text"}
    )


def test_diff_escapes_control_sequences_on_a_terminal_only(repo):
    root = repo({"a.py": "old = '\x1b[2J\x1b[31m'\n"})
    output = run_on_terminal(["codemods", "diff", "--name", "old", "new"], root, NO_COLOR="1")
    assert "+new = '\\x1b[2J\\x1b[31m'" in output
    assert "\x1b[2J" not in output
    assert "\x1b[31m" not in output
    assert b"+new = '\x1b[2J\x1b[31m'\n" in run_checked("codemods diff --name old new", root).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param('check "$text"', id="path"),
        pytest.param('check "--$text"', id="unknown-option"),
        pytest.param('undo "$text"', id="extra-argument"),
        pytest.param('"$text"', id="unknown-command"),
        pytest.param('check -r "$text"', id="rule-file"),
        pytest.param('check --name "$text" b', id="inline-rule"),
    ],
)
def test_error_message_contains_no_command(repo, arguments):
    root = repo({"codemods.toml": '[names]\nold = "new"\n'})
    stderr = run_checked(
        rf"text=$'a\e]0;b\a\n  ::warning::c\r::error::d ##[error]e'; codemods {arguments}", root, 2
    ).stderr
    assert b"warning::c" in stderr
    assert b"\x1b" not in stderr
    assert b"##[" not in stderr
    assert not any(line.lstrip().startswith(b"::") for line in stderr.splitlines())


@pytest.mark.parametrize("output_format", ["text", "github", "json", "sarif", "gitlab"])
def test_findings_contain_no_command(repo, output_format):
    line = "old ##[error]\x1b[2J"
    root = repo({"##[group]\x1b.txt": line})
    stdout = run_checked(f"codemods check --name old new --format {output_format}", root, 1).stdout
    assert b"##[" not in stdout
    assert b"\x1b" not in stdout
    if output_format == "json":
        assert json.loads(stdout)[0]["text"] == line


def test_closed_stream_is_an_error_only_when_a_result_is_lost(repo):
    root = repo({"a.py": "old = 1\n"})
    assert b"cannot write the output" in run_checked("codemods check --name old new >&-", root, 2).stderr
    run_checked("codemods --help >&-", root, 2)
    run_checked("codemods apply --name old new <&- >&- 2>&-", root)
    assert (root / "a.py").read_text() == "new = 1\n"
    run_checked("codemods check --name old new >&-", root)


def test_sigterm_interrupts_like_sigint(repo):
    script = "import os, signal\nos.kill(os.getpid(), signal.SIGTERM)\n"
    root = repo({"codemods.toml": '[scripts]\nstop = "stop.py"\n', "stop.py": script})
    assert b"Interrupted." in run_checked("codemods apply --allow-scripts", root, 2).stderr
