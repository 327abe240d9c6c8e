"""A path that is written in text. `path_literal_parser.py` classifies one by its surroundings."""

from enum import Enum, auto
from typing import NamedTuple

BAZEL_FILES = ("BUILD", "BUILD.bazel", "BUCK", "TARGETS")


class PathBase(Enum):
    """The directory to which a path literal is relative."""

    FILE_DIRECTORY = auto()
    ROOT = auto()
    VARIABLE = auto()
    """The value of a CMake variable, which has been evaluated."""
    INSTALL_PREFIX = auto()
    INSTALL_INCLUDE_DIRECTORY = auto()
    UNKNOWN = auto()


class PathKind(Enum):
    TEXT = auto()
    """No tool is known to resolve it, as in documentation text."""
    TOOL_INPUT = auto()
    """A tool resolves it, as in a source list or a hyperlink."""
    QUOTED_INCLUDE = auto()
    ANGLE_INCLUDE = auto()
    CMAKE_SUBDIRECTORY = auto()
    CMAKE_MODULE = auto()
    BAZEL_PACKAGE = auto()
    """The `a/b` of `//a/b:target`."""
    BAZEL_FILE = auto()
    """The label `//a:b.h`, whose text is `a/b.h`."""


class PathLiteral(NamedTuple):
    start: int
    end: int
    text: str
    """With forward slashes, and none at either end."""
    base: PathBase
    kind: PathKind = PathKind.TEXT
    has_path_syntax: bool = True
    """Whether anything distinguishes it from a plain word."""

    @property
    def is_install_destination(self) -> bool:
        """Whether it is a path in the installed tree."""
        return self.base in (PathBase.INSTALL_PREFIX, PathBase.INSTALL_INCLUDE_DIRECTORY)

    @property
    def is_include(self) -> bool:
        """Whether it is the operand of an `#include`."""
        return self.kind in (PathKind.QUOTED_INCLUDE, PathKind.ANGLE_INCLUDE)
