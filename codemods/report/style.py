"""Text styles and counts."""

from collections.abc import Callable
from typing import NamedTuple

StyleFunction = Callable[[str], str]


class Theme(NamedTuple):
    """The style of each part of a report. The defaults leave text unchanged."""

    heading: StyleFunction = str
    secondary: StyleFunction = str
    old: StyleFunction = str
    new: StyleFunction = str
    old_highlight: StyleFunction = str
    new_highlight: StyleFunction = str
    warning: StyleFunction = str


UNSTYLED_THEME = Theme()


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` followed by the singular or plural of `noun`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
