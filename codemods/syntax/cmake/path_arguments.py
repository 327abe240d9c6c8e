"""The arguments that CMake's own commands read as paths, even if they are plain words."""

import re

from codemods.syntax.cmake.parser import Command

_KEYWORD = re.compile(rb"[A-Z_]{2,}")
_FILE_READERS = (b"READ", b"STRINGS", b"SIZE", b"TIMESTAMP", b"MD5", b"SHA1", b"SHA256", b"SHA512", b"COPY_FILE")
_PATH_KEYWORDS_BY_COMMAND = {
    "file": (b"COPY", b"INSTALL"),
    "install": (b"DIRECTORY", b"FILES", b"PROGRAMS"),
    "target_sources": (b"BASE_DIRS", b"FILES"),
}
"""Each of these keywords precedes a list of source paths."""
_UPPER_CASE_OPTIONS = frozenset(
    b"DESTINATION TYPE FILES FILE_SET PUBLIC PRIVATE INTERFACE PERMISSIONS FILE_PERMISSIONS DIRECTORY_PERMISSIONS "
    b"USE_SOURCE_PERMISSIONS NO_SOURCE_PERMISSIONS CONFIGURATIONS COMPONENT RENAME FILES_MATCHING PATTERN REGEX".split()
)
"""The keywords that end such a list. Any other upper-case word is a file name, such as LICENSE."""


def find_preceding_keyword(command: Command, index: int) -> bytes:
    """Return the last upper-case word before the argument at `index`, or an empty string if there is none."""
    texts = (command.arguments[earlier_index].text for earlier_index in reversed(range(index)))
    return next(filter(_KEYWORD.fullmatch, texts), b"")


def is_source_path_argument(command: Command, index: int) -> bool:
    """Return whether `command` resolves its argument at `index` against the current source directory."""
    arguments = command.arguments
    if index < 0:
        return False
    if command.name in ("aux_source_directory", "configure_file"):
        return index == 0
    if command.name.endswith("directories"):
        return index > 0 or not command.name.startswith("target")
    if command.name == "file" and arguments[0].text in _FILE_READERS:
        return index == 1
    path_keywords = _PATH_KEYWORDS_BY_COMMAND.get(command.name, ())
    if not path_keywords or arguments[index].text in _UPPER_CASE_OPTIONS:
        return False
    texts = (arguments[earlier_index].text for earlier_index in reversed(range(index)))
    return next((text for text in texts if text in path_keywords or text in _UPPER_CASE_OPTIONS), b"") in path_keywords
