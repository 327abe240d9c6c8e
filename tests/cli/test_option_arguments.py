"""`--option KEY=VALUE` in each command, and its errors."""

import pytest

from tests.support.harness import run_checked


@pytest.mark.parametrize("command", ["check", "diff", "scan"])
def test_command_accepts_option(repo, command):
    root = repo({"a.py": "old_name = 1\n"})
    process = run_checked(f"codemods {command} --name old_name new_name --option 'exclude=*.py'", root)
    assert b"a.py" not in process.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--option merge=true", "only to rules on the command line"),
        ("--name a b --option merge", "expected KEY=VALUE"),
        ("--name a b --option merg=true", "`merg` is not an option"),
        ("--name a b --option merge=yes", "`merge` must be true or false"),
        ("--name a b --option to=c", "the new name is the rule's argument"),
        ("--name a b --option camel=B", "`camel` is only for [words]"),
        ("--symbol m.a m.b --option unresolved=renam", "`unresolved` cannot be `renam`"),
    ],
)
def test_invalid_option_is_an_error(repo, arguments, expected):
    assert expected in run_checked(f"codemods apply {arguments}", repo({"a.py": "a = 1\n"}), 2).stderr.decode()
