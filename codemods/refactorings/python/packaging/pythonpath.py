"""Extend PYTHONPATH in scripts, CI files and CMake when a package moves out of one of its directories."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.refactorings.python.packaging.results import MoveRecorder, compute_relative_path, find_new_import_roots
from codemods.semantic.cmake.values import CMakeEvaluator, resolve_value
from codemods.semantic.path_index import join_path
from codemods.syntax.cmake.parser import find_command_at
from codemods.syntax.path_literal_parser import FILE_DIRECTORY_VARIABLE, PYTHONPATH_ASSIGNMENT

_VARIABLE = rb"\$\{\{[^}\n]*\}\}|\$(?:ENV|env:)?\{[^}\n]*\}|\$\([^()\n]*\)|\$(?:env:)?\w+|`pwd`|\{\w+\}|%\w+%"
_ENTRY = re.compile(
    rb"""(?:(?P<quoted_base>"(?:%s)")(?=/)|["']?(?P<base>%s)?)(?P<path>[\w./+-]*)""" % (_VARIABLE, _VARIABLE)
)
_INHERITED_ENTRIES = re.compile(rb"""["']?\$\{PYTHONPATH:\+(?:\$PYTHONPATH|\$\{PYTHONPATH\}):\}""")
_VARIABLE_SUFFIX = re.compile(rb"\$(?!\{PYTHONPATH:\+)|\{")
_SEPARATOR = re.compile(rb"""["']?(?::|\\?;(?=[\w$%.]))""")
_REPOSITORY_VARIABLE = re.compile(rb"(?i)pwd|curdir|root|repo|top|workspace|project|toxinidir|source_?dir|here")
_OUTPUT_VARIABLE = re.compile(rb"(?i)build|binary|install")
_WINDOWS_SUFFIXES = (".bat", ".cmd", ".ps1")


class _Entry(NamedTuple):
    start: int
    end: int
    base: bytes
    """The variable to which `path` is relative, if any."""
    path: str


def extend_pythonpath(recorder: MoveRecorder) -> None:
    """Record an entry for the new directory of each package that a PYTHONPATH in the file made importable."""
    source = recorder.source
    if b"PYTHONPATH" not in source.content:
        return
    separator = b";" if source.path.endswith(_WINDOWS_SUFFIXES) else b":"
    for assignment in re.finditer(PYTHONPATH_ASSIGNMENT, source.content):
        entries = _iter_entries(source.content, assignment.end())
        directories = [(entry, directory) for entry in entries for directory in _list_directories(entry, recorder)]
        present_roots = {recorder.moves.map_reference_path(directory) for _, directory in directories}
        for entry, directory in directories:
            for new_root, move in find_new_import_roots(recorder.moves, directory).items():
                if new_root not in present_roots:
                    present_roots.add(new_root)
                    # The old entry remains, because other modules may be imported from it.
                    text = _format_entry(entry, compute_relative_path(new_root, directory)) + separator
                    recorder.record_edits(move, (entry.start, entry.end), TextEdit(entry.start, entry.start, text))


def _iter_entries(content: bytes, offset: int) -> Iterator[_Entry]:
    if inherited_entries := _INHERITED_ENTRIES.match(content, offset):
        offset = inherited_entries.end()
    while match := _ENTRY.match(content, offset):
        base = match["quoted_base"] or match["base"] or b""
        start = match.start("path") - len(base)
        is_complete = not _VARIABLE_SUFFIX.match(content, match.end())
        if start < match.end() and is_complete:
            yield _Entry(start, match.end(), base, decode(match["path"]))
        separator = _SEPARATOR.match(content, match.end())
        if separator is None:
            return
        offset = separator.end()


def _list_directories(entry: _Entry, recorder: MoveRecorder) -> list[str]:
    """Return the directories of the repository that `entry` may denote. They need not exist yet."""
    source, database = recorder.source, recorder.moves.database
    command = find_command_at(source, entry.start) if source.language is Language.CMAKE else None
    if command and entry.base:
        values = database.get_model(CMakeEvaluator).evaluate_range(source, command, entry.start, entry.end)
        return [path for path in map(resolve_value, values) if path is not None]
    file_directory = posixpath.dirname(source.path)
    if not entry.base:
        bases = [] if entry.path.startswith("/") else ["", file_directory]
    elif re.search(FILE_DIRECTORY_VARIABLE, entry.base):
        bases = [file_directory]
    elif _REPOSITORY_VARIABLE.search(entry.base) and not _OUTPUT_VARIABLE.search(entry.base):
        bases = ["", file_directory]
    else:
        return []
    paths = [join_path(base, entry.path.lstrip("/")) for base in bases]
    existing_paths = [path for path in paths if not path or recorder.moves.exists(path)]
    return (existing_paths or paths)[:1]


def _format_entry(entry: _Entry, relative_path: str) -> bytes:
    """Return `entry` joined to `relative_path`. It is normalized, because the move can remove the old directory."""
    path = posixpath.normpath(posixpath.join(entry.path.lstrip("/"), relative_path))
    if not entry.base:
        return encode(path)
    return entry.base if path == "." else entry.base + encode(f"/{path}")
