"""Repository discovery through git's environment variables, and repositories that git cannot open."""

import shutil

import pytest

from tests.support.harness import run_checked

FILES = {"codemods.toml": 'include = ["*.py", "description"]\n[names]\nold_a = "new_a"\n', "src/a.py": "old_a = 1\n"}


@pytest.mark.parametrize(
    "setup",
    [
        'mv .git ../store; export GIT_DIR="$PWD/../store" GIT_WORK_TREE="$PWD"',
        "mv .git ../store; cd src; export GIT_DIR=../../store GIT_WORK_TREE=..",
        "mv .git store; echo old_a > store/description; export GIT_DIR=store",
        'git worktree add -q ../linked; cd ../linked/src; export GIT_DIR="$(git rev-parse --absolute-git-dir)"',
    ],
    ids=["absolute", "relative", "inside the working tree", "subdirectory in a hook"],
)
def test_environment_selects_the_repository(repo, setup):
    commands = """
        codemods check --format json || test $? = 1
        codemods apply; codemods undo; codemods apply --commit
        codemods check; codemods check --staged; codemods check --since HEAD
        git show HEAD:src/a.py
    """
    stdout = run_checked(setup + commands, repo(FILES)).stdout
    assert stdout.count(b'"path"') == 1
    assert stdout.endswith(b"new_a = 1\n")


@pytest.mark.parametrize("command", ["check", "apply", "undo"])
def test_nothing_is_created_in_a_repository_that_git_refuses(repo, command):
    root = repo(FILES)
    environment = "GIT_CONFIG_NOSYSTEM=1 GIT_TEST_ASSUME_DIFFERENT_OWNER=1"
    assert b"safe.directory" in run_checked(f"{environment} codemods {command}", root, 2).stderr
    assert not (root / ".git/codemods").exists()


def test_old_git_is_refused(repo, tmp_path):
    wrapper = tmp_path / "git"
    wrapper.write_text(
        '#!/bin/sh\ncase "$*" in version) echo git version 2.30.2;; *--deduplicate*) exit 129;;\n'
        f'*) exec {shutil.which("git")} "$@";; esac\n'
    )
    wrapper.chmod(0o755)
    stderr = run_checked(f'PATH="{tmp_path}:$PATH" codemods check', repo(FILES), 2).stderr
    assert b"requires git 2.31 or later, but found 2.30.2" in stderr
