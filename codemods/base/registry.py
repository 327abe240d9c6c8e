"""Loaders of the libraries that are too slow to import on every run."""

from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from difflib import SequenceMatcher

    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


def load_pathspec() -> "tuple[type[GitIgnoreSpec], type[GitIgnoreSpecPattern]]":
    """Return pathspec's classes for a list of gitignore patterns and for one pattern."""
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    return GitIgnoreSpec, GitIgnoreSpecPattern


def load_sequence_matcher() -> "type[SequenceMatcher[bytes]]":
    """Return `difflib.SequenceMatcher`."""
    from difflib import SequenceMatcher

    return SequenceMatcher


def find_close_matches(word: str, candidates: list[str], *, count: int, cutoff: float = 0.6) -> list[str]:
    """Return `difflib.get_close_matches`: at most `count` of `candidates`, the most similar to `word` first."""
    from difflib import get_close_matches

    return get_close_matches(word, candidates, count, cutoff)


def load_pickle() -> ModuleType:
    """Return `pickle`, which only a run with workers needs."""
    import pickle

    return pickle
