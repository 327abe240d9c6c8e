"""Gitignore patterns, compiled by pathspec, with git's meaning for character classes and invalid patterns."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from codemods.base.registry import load_pathspec

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

# pathspec has no POSIX classes. These ranges omit the separator `/`, and never start with `!`, which would negate.
_RANGES_BY_POSIX_CLASS = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": " \t",
    "cntrl": "\x01-\x1f\x7f",
    "digit": "0-9",
    "graph": "0-~!-.",
    "lower": "a-z",
    "print": "0-~ -.",
    "punct": ":-@[-`{-~!-.",
    "space": " \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_CACHED_PATH_COUNT = 256  # Each occurrence in a file repeats the query for its path.
_POSIX_CLASS = r"\[:(\w*):\]"
_ESCAPE_OR_BRACKET_EXPRESSION = rf"\\.|\[[!^]?+\]?+(?:{_POSIX_CLASS}|[^\]])*+\]"


def compile_patterns(patterns: Iterable[str]) -> "GitIgnoreSpec":
    """Return the matcher for `patterns`. As in git, an invalid pattern matches nothing."""
    spec_class, _ = load_pathspec()
    compiled_patterns = [compiled for compiled in map(_compile_pattern, patterns) if compiled is not None]
    return spec_class(compiled_patterns, backend="simple")


def is_valid_pattern(pattern: str) -> bool:
    """Return whether `pattern` is a comment, or is well formed and can match a path."""
    # Importing pathspec would slow the hook, so the common patterns are accepted without it.
    is_simple_pattern = pattern.strip("!/ ") != "" and "[" not in pattern and "\\" not in pattern
    return is_simple_pattern or pattern.startswith("#") or _compile_pattern(pattern) is not None


def format_path_pattern(path: str) -> str:
    """Return the anchored pattern for `path`. A backslash becomes `?`, because a rule file rejects a literal one."""
    return "/" + re.sub(r"[][*?\\]| \Z", lambda match: "?" if match[0] == "\\" else "\\" + match[0], path)


def _compile_pattern(pattern: str) -> "GitIgnoreSpecPattern | None":
    pattern_class: Callable[[str], GitIgnoreSpecPattern] = load_pathspec()[1]
    try:
        compiled = pattern_class(re.sub(_ESCAPE_OR_BRACKET_EXPRESSION, _expand_posix_classes, pattern))
    except (KeyError, ValueError, re.error):  # An unknown class, a trailing backslash, a reversed range.
        return None
    return None if compiled.include is None else compiled


def _expand_posix_classes(expression: re.Match[str]) -> str:
    opening, body = expression[0][0], expression[0][1:]
    return opening + re.sub(_POSIX_CLASS, lambda match: _RANGES_BY_POSIX_CLASS[match[1]], body)


@cache
def compile_globs(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Return a predicate for the paths that the gitignore `patterns` match."""
    return lru_cache(_CACHED_PATH_COUNT)(compile_patterns(patterns).match_file)
