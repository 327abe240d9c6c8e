"""The options that select rules and paths."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from codemods.base.errors import CodemodsError, format_suggestion
from codemods.cli.registry import load_completion_item_type
from codemods.cli.terminal import ExitCode
from codemods.rules.kinds import RuleKind
from codemods.rules.loader import RuleSource, list_packs
from codemods.rules.model import Rule
from codemods.rules.options import OPTIONS, Option, OptionType
from codemods.rules.parser import parse_rule
from codemods.rules.registry import load_toml_parser

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_INLINE_RULE_OPTIONS = {
    RuleKind.NAMES: ("--name", "Rename one complete identifier."),
    RuleKind.WORDS: ("--word", "Rename a word inside identifiers and paths, in every case style."),
    RuleKind.FLAGS: ("--flag", "Invert a build flag, or retire it: --flag NO_LOG '!USE_LOG', --flag MLU false."),
    RuleKind.SYMBOLS: ("--symbol", "Rename a qualified name by scope: a::b for C++, a.b for Python."),
    RuleKind.PATHS: ("--path", "Move a file or directory, relative to the root, and update references to it."),
}

add_paths_argument = click.argument("paths", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")


class CommonOptions(NamedTuple):
    """The arguments that the functions of `codemods.api` share."""

    root: str
    rules: list[RuleSource]
    paths: tuple[str, ...]
    allow_scripts: bool
    compile_commands: str | None


class _RuleEntry(NamedTuple):
    """A rule on the command line, as a rule file would have it."""

    kind: RuleKind
    old: str
    table: dict[str, object]


def add_rule_options(command: Callable[..., ExitCode]) -> Callable[..., None]:
    """Return a click callback that passes `CommonOptions` to `command`, and exits with its result."""

    @wraps(command)
    def run_command(
        rule_files: tuple[str, ...],
        allow_scripts: bool,
        compile_commands: str | None,
        paths: tuple[str, ...] = (),
        **options: Any,
    ) -> None:
        context = click.get_current_context()
        entries: list[_RuleEntry] = []
        for kind in _INLINE_RULE_OPTIONS:
            entries += (_RuleEntry(kind, old, {"to": new}) for old, new in options.pop(f"inline_{kind}"))
        for language, old, new in options.pop("inline_patterns"):
            entries.append(_RuleEntry(RuleKind.PATTERNS, old, {"to": new, "languages": [language]}))
        rules: list[RuleSource] = [*rule_files, *_build_inline_rules(entries, options.pop("option_arguments"))]
        context.exit(command(CommonOptions(context.obj, rules, paths, allow_scripts, compile_commands), **options))

    # click lists options in the reverse order of their addition.
    click.option(
        "--compile-commands",
        metavar="DIR",
        help="Ask clangd about unresolved C++ occurrences, with DIR/compile_commands.json.",
    )(run_command)
    click.option("--allow-scripts", is_flag=True, help="Run the code that [scripts] names.")(run_command)
    click.option(
        "--option",
        "option_arguments",
        multiple=True,
        metavar="KEY=VALUE",
        help="Set a rule option, such as merge=true, on the rules of the command line. Repeatable.",
    )(run_command)
    click.option(
        "--pattern",
        "inline_patterns",
        nargs=3,
        multiple=True,
        metavar="LANGUAGE OLD NEW",
        help="Rewrite code by its structure: --pattern cpp 'f($A, true)' 'g($A)'.",
    )(run_command)
    for kind, (flag, help_text) in reversed(_INLINE_RULE_OPTIONS.items()):
        click.option(flag, f"inline_{kind}", nargs=2, multiple=True, metavar="OLD NEW", help=help_text)(run_command)
    return click.option(
        "-r",
        "--rules",
        "rule_files",
        multiple=True,
        metavar="FILE|PACK",
        help="A rule file or a shipped pack. Default: codemods.toml, or pyproject.toml, at the root.",
        shell_complete=_complete_rule_source,
    )(run_command)


def _build_inline_rules(entries: Sequence[_RuleEntry], option_arguments: Sequence[str]) -> list[Rule]:
    """Return the rules of `entries`, each with those of the `option_arguments` that its kind accepts."""
    if option_arguments and not entries:
        raise click.UsageError("--option applies only to rules on the command line, such as --name OLD NEW.")
    values = _parse_option_arguments(option_arguments)
    for name, value in values.items():
        accepting_entries = [entry for entry in entries if entry.kind in OPTIONS[name].kinds]
        # If no kind accepts the option, the parser reports that.
        for entry in accepting_entries or entries:
            entry.table.setdefault(name, value)
    return [parse_rule(*entry) for entry in entries]


def _parse_option_arguments(arguments: Sequence[str]) -> dict[str, object]:
    """Return the value of each KEY=VALUE by its key. A repeated key extends a list or a table."""
    values: dict[str, object] = {}
    for argument in arguments:
        name, separator, text = argument.partition("=")
        if not separator:
            raise CodemodsError(f"--option {argument}: expected KEY=VALUE, such as merge=true.")
        if name not in OPTIONS:
            raise CodemodsError(f"--option {argument}: `{name}` is not an option. {format_suggestion(name, OPTIONS)}")
        if name == "to":
            raise CodemodsError(f"--option {argument}: the new name is the rule's argument NEW, and not an option.")
        value, previous_value = _parse_option_text(OPTIONS[name], text), values.get(name)
        if isinstance(value, list) and isinstance(previous_value, list):
            value = previous_value + value
        elif isinstance(value, dict) and isinstance(previous_value, dict):
            value = previous_value | value
        values[name] = value
    return values


def _parse_option_text(option: Option, text: str) -> object:
    """Return the value of `text` if it is TOML of the type of `option`, and otherwise read it as unquoted text."""
    value: object = text
    with suppress(ValueError, RecursionError):
        value = load_toml_parser()(f"value = {text}")["value"]
    unquoted_text = value if isinstance(value, str) else text
    match option.type:
        case OptionType.BOOLEAN | OptionType.STRING_TABLE:
            return value
        case OptionType.STRING | OptionType.CHOICE:
            return unquoted_text
        case OptionType.STRING_LIST | OptionType.PATTERN_LIST:
            # The quotes of `imports="a.h"` are part of the item.
            return value if isinstance(value, list) else [text]
        case OptionType.CHOICE_LIST:
            return value if isinstance(value, list) else unquoted_text.split(",")


def _complete_rule_source(context: click.Context, option: click.Parameter, prefix: str) -> list[CompletionItem]:
    """Return the packs that start with a non-empty `prefix`, or else let the shell complete a file name."""
    item_type = load_completion_item_type()
    packs = [pack for pack in list_packs() if pack.startswith(prefix)]
    if prefix and packs:
        return [item_type(pack) for pack in packs]
    return [item_type(prefix, "file")]
