"""Qualified names of any language, as tuples of components with the outermost scope first."""


def is_prefix(prefix: tuple[str, ...], name: tuple[str, ...]) -> bool:
    """Return whether `name` starts with the components of `prefix`."""
    return name[: len(prefix)] == prefix


def has_suffix(name: tuple[str, ...], suffix: tuple[str, ...]) -> bool:
    """Return whether `name` is `suffix`, with or without further qualifiers."""
    return name[-len(suffix) :] == suffix
