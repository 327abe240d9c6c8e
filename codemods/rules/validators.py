"""Validation of the old and new names of each rule kind, and of option values."""

import keyword
import posixpath
import re
from collections.abc import Collection, Iterable

from codemods.base.enums import Language
from codemods.base.globs import is_valid_pattern
from codemods.base.limits import MAX_NAME_BYTES
from codemods.base.paths import is_repository_path
from codemods.rules.parameter_names import ParameterName, parse_parameter_name

RETIRED_VALUES = {"true": True, "false": False}


class RuleValidationError(Exception):
    """An invalid rule or setting. The message has the cause and a fix; the parser adds the file and the rule."""


def validate_any_rule(old: str, new: str | None) -> None:
    """Raise unless `old` and `new` meet the requirements that all kinds share."""
    if not old:
        raise RuleValidationError("the old name is empty. Write the text to replace.")
    _validate_name_length(old)
    if old == new:
        raise RuleValidationError("the new name is the old name. To protect a name, list it under `keep`.")


def validate_name_rule(old: str, new: str | None) -> None:
    """Raise unless `old` and `new` are identifiers."""
    if new and new.startswith("!"):
        raise RuleValidationError("an inverse belongs under [flags], or after --flag.")
    for name in _list_names(old, new):
        if not name.isidentifier():
            raise RuleValidationError(f"`{name}` is not one identifier. {_suggest_rule_kind(name)}")


def validate_word_rule(old: str, new: str | None) -> None:
    """Raise unless `old` and `new` are words or phrases."""
    for word in _list_names(old, new):
        _validate_word(word)


def validate_flag_rule(old: str, new: str | None) -> None:
    """Raise unless `old` is an identifier and `new` is `true`, `false`, or `!` and another identifier."""
    if new is not None and new not in RETIRED_VALUES and not new.startswith("!"):
        raise RuleValidationError(
            f'write "!{new}" for the inverse, or true or false to retire the flag. For a plain rename, use [names].'
        )
    for name in _list_names(old, new):
        if old.startswith("!") or not name.removeprefix("!").isidentifier():
            raise RuleValidationError(f'`{name}` is not the name of a flag. Write OLD = "!NEW".')
    if new == f"!{old}":
        raise RuleValidationError(
            "a flag that keeps its name is indistinguishable from its inverse. Give it a new name."
        )


def validate_symbol_rule(old: str, new: str | None) -> None:
    """Raise unless `old` and `new` are qualified names of the same language, or parameters of one function."""
    names = _list_names(old, new)
    if any("(" in name for name in names):
        _validate_parameter_rule(names)
        return
    separator = "::" if "::" in "".join(names) else "."
    for name in names:
        if not all(map(str.isidentifier, name.removeprefix("::").split(separator))):
            raise RuleValidationError(
                f"`{name}` is not a qualified name. Use dots for Python or :: for C++, on both sides."
            )


def validate_script_rule(_name: str, script_path: str | None) -> None:
    """Raise if `script_path` is missing."""
    if not script_path:
        raise RuleValidationError('give the path of the script: name = "tools/script.py".')


def validate_regex_rule(old: str, new: str | None) -> None:
    """Raise unless `old` is a pattern that cannot match empty text, and `new` is a valid replacement for it."""
    try:
        pattern = re.compile(old)
    except (re.error, RecursionError, OverflowError) as error:
        raise RuleValidationError(
            f"not a valid pattern: {error}. Escape the character with \\, or use [text]."
        ) from None
    try:
        pattern.sub(new or "", "")
    except (re.error, IndexError) as error:
        raise RuleValidationError(
            f"not a valid replacement: {error}. Write a group as \\1, a backslash as \\\\."
        ) from None
    if pattern.match(""):
        raise RuleValidationError(
            "the pattern matches empty text, and so at every offset. Make it match at least one character."
        )
    if "\b" in old:
        raise RuleValidationError(
            "in double quotes, TOML reads \\b as a backspace. Put the pattern in 'single quotes'."
        )


def normalize_path_rule(old: str, new: str | None) -> tuple[str, str | None]:
    """Return `old` and `new` as normalized POSIX paths. A file that moves to `directory/` keeps its name."""
    old_path = _normalize_path(old)
    if new is None:
        return old_path, None
    basename = posixpath.basename(old_path)
    is_file = "." in basename and not old.endswith("/")
    if is_file and new.endswith("/"):
        new += basename
    return old_path, _normalize_path(new)


def validate_single_language(languages: Collection[Language]) -> None:
    """Raise unless `languages` has exactly one element."""
    if len(languages) != 1:
        raise RuleValidationError('give its one language, python, cpp or cmake: { to = "...", languages = ["cpp"] }.')


def validate_camel_word(word: str) -> None:
    """Raise unless `word` is empty, which is the default, or a word or phrase."""
    if word:
        _validate_word(word)


def validate_name_lengths(names: Iterable[str]) -> None:
    """Raise if any of `names` exceeds `MAX_NAME_BYTES`."""
    for name in names:
        _validate_name_length(name)


def validate_patterns(patterns: Iterable[str]) -> None:
    """Raise if any of the gitignore `patterns` is malformed or cannot match a path."""
    for pattern in patterns:
        has_backslash_separator = "\\" in re.sub(r"\\[][*?!# ]", "", pattern)
        if has_backslash_separator or pattern.startswith(("./", "../")) or pattern == "!":
            raise RuleValidationError(
                f"`{pattern}` can match nothing. Write a gitignore pattern from the root, such as /src/gen/."
            )
        if not is_valid_pattern(pattern):
            raise RuleValidationError(
                f"`{pattern}` is not a valid gitignore pattern. Check its brackets; a literal [ is \\[."
            )


def _list_names(old: str, new: str | None) -> tuple[str, ...]:
    return (old,) if new is None else (old, new)


def _validate_parameter_rule(names: tuple[str, ...]) -> None:
    old, *new_names = map(_parse_valid_parameter_name, names)
    for new in new_names:
        if new.function != old.function:
            raise RuleValidationError(
                f'the two sides name different functions. Write "{old.function}({new.parameter})", '
                "and rename the function with a second rule."
            )


def _parse_valid_parameter_name(name: str) -> ParameterName:
    parameter_name = parse_parameter_name(name)
    if parameter_name is None:
        raise RuleValidationError(
            f'`{name}` names no parameter. Write "module.function(old)" = "module.function(new)".'
        )
    function, parameter = parameter_name
    if "::" in function:
        raise RuleValidationError(
            "only a parameter of a Python function can be renamed. For C++, use [names] with `include`."
        )
    if "." not in function or not all(map(str.isidentifier, function.split("."))):
        raise RuleValidationError(
            f"`{function}` is not the qualified name of a function. Begin with its module: module.function(name)."
        )
    if not parameter.isidentifier():
        raise RuleValidationError(
            f"`({parameter})` is not one parameter name. Write one identifier, without spaces, `*` or a default value."
        )
    if keyword.iskeyword(parameter):
        raise RuleValidationError(f"`{parameter}` is a Python keyword. Choose another name, such as `{parameter}_`.")
    return parameter_name


def _validate_name_length(name: str) -> None:
    # "replace" counts one byte for each surrogate escape in a command-line argument.
    if len(name.encode("utf-8", "replace")) > MAX_NAME_BYTES:
        raise RuleValidationError(f"a name exceeds the limit of {MAX_NAME_BYTES:,} bytes. Shorten it.")


def _validate_word(word: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9]+(?:[-_ ][A-Za-z0-9]+)*", word):
        raise RuleValidationError(f"`{word}` is not a word of ASCII letters and digits. {_suggest_rule_kind(word)}")


def _normalize_path(path: str) -> str:
    normalized_path = posixpath.normpath(path.replace("\\", "/"))
    if not is_repository_path(normalized_path):
        raise RuleValidationError(f"`{path}` is not a path in the repository. Give a path from the root, outside .git.")
    return normalized_path


def _suggest_rule_kind(name: str) -> str:
    if "/" in name:
        return "Use [paths] to move a file, or [text] for literal text."
    return "Use [symbols] for a qualified name, or [text] for literal text."
