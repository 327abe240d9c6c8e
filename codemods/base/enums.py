"""Enumerations that rule files, JSON output and the analysers share. Their values are released."""

from enum import StrEnum


class Language(StrEnum):
    PYTHON = "python"
    CPP = "cpp"
    CMAKE = "cmake"
    OTHER = "other"


class LexicalContext(StrEnum):
    CODE = "code"
    COMMENTS = "comments"
    STRINGS = "strings"
    TEXT = "text"
    """Any content of a file whose language is `OTHER`."""
    PATHS = "paths"
