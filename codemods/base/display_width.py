"""The width of text in a monospaced font."""

from unicodedata import east_asian_width


def get_display_width(text: str) -> int:
    """Return the number of columns of `text`. An East Asian character takes two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
