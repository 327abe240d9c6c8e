"""Lists of names or paths in a summary line."""

from collections.abc import Iterable

from codemods.base.escaping import escape_control_characters

MAX_LISTED_ITEMS = 5


def format_truncated_list(items: Iterable[str], limit: int = MAX_LISTED_ITEMS) -> str:
    """Return the first `limit` distinct `items`, escaped and separated by commas, and the number of the others."""
    distinct_items = list(dict.fromkeys(items))
    text = ", ".join(map(escape_control_characters, distinct_items[:limit]))
    omitted_count = len(distinct_items) - limit
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text
