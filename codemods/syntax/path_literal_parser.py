"""Find the path literal at an offset, and classify it by the surrounding text."""

import re
from typing import NamedTuple

from codemods.base.encoding import NON_ASCII_BYTES, decode
from codemods.base.enums import Language, LexicalContext
from codemods.syntax.cmake.parser import Command, find_command_at
from codemods.syntax.cmake.path_arguments import is_source_path_argument
from codemods.syntax.cpp.directives import find_include_at
from codemods.syntax.path_literals import BAZEL_FILES, PathBase, PathKind, PathLiteral
from codemods.syntax.path_references import LIST_FILE, PATH_BYTES, find_path_range
from codemods.syntax.source_file import SourceFile

_CONTEXT_BYTES = 80
_WINDOWS_SUFFIXES = (".bat", ".cmd", ".ps1", ".vcxproj", ".filters", ".sln", ".props")
_SOURCE_LIST_SUFFIXES = (*BAZEL_FILES, ".bzl", "meson.build", ".gn")

# Each of these patterns matches the text before a path.
FILE_DIRECTORY_VARIABLE = (
    rb"(?:CURRENT_(?:SOURCE|LIST|BINARY)_DIR|\bsrcdir|\bCURDIR|dirname [^)]*|SCRIPT_DIR|PSScriptRoot)[})\"]*\Z|%~dp0\Z"
)
_DIRECTORY_CONSUMER = (
    rb"(?:\b(?:cd|pushd|ls|find|graft|prune|recursive-include|pytest)|-[ICS]|(?:directory|path|dir)\s*[:=])\s*[\"']?\Z"
)
PYTHONPATH_ASSIGNMENT = (
    rb"""(?:\bPYTHONPATH(?:["']\]?)?(?:[ \t]*[:+?]?=[ \t]*|:[ \t]+)|\bENV[{ ]PYTHONPATH\}?[ \t]+)"""
    rb"(?:path_list_(?:pre|ap)pend:|set:)?"
)
"""The text before the value of PYTHONPATH in a script, a makefile, a CI file, a Dockerfile, Python or CMake."""
_SEARCH_PATH_PREFIX = PYTHONPATH_ASSIGNMENT + rb"""["']?(?:(?:\$\{\{[^}]*\}\}|\S)*[:;])?\Z"""
_HYPERLINK_OPENING = rb"(?m)\]\(<?\Z|^\[[^]]+\]:\s*\Z|(?:href|src)=[\"']\Z|(?:include|image|figure)::\s*\Z"
_SUBDIRECTORY_LIST = rb"(?:SUBDIRS *\+?=(?:[^\n#]|\\\n)*|\bsubdir\(\s*')\Z"
_MACRO_BEFORE_STRING = rb'(?<!define )\b[A-Z][A-Z\d_]+\s*"\Z'
_VARIABLE_REFERENCE = rb"\$[{(]?(\w+)[})]?\Z"

_LINK_LABEL_END = re.compile(rb"/?[`*_]*\]\(<?(?![\w+.-]+:|/)(?=[\w.])")

_INSTALL_PREFIX = (
    rb"(?:\b(?:DESTINATION|RENAME)\s+\"?|\$<INSTALL_INTERFACE:"
    rb"|\$[{(]?(?:DESTDIR|PREFIX|prefix|(?:pkg|old)?(?:include|lib|data|bin|man|doc|sysconf)dir|\w*INSTALL_\w+)[})]?)"
    rb"(?:\$[{(]\w+[})]|/)*\Z"
)

_INSTALL_INCLUDE_DIRECTORY = rb"(?i)include_?(?:install_)?dir[})]?\Z"
_SYSTEM_DIRECTORY = rb"/usr/(?:local/)?(?:include|lib|lib64|share|bin)/"

_ROOT_VARIABLE_NAME = rb"(?i)root|source|src|repo|top|project|build|binary|workspace|pwd|base|dir|path|here"


class _PathToken(NamedTuple):
    start: int
    """The offset of `text`."""
    end: int
    text: bytes
    """`raw_text` without leading and trailing slashes."""
    raw_text: bytes
    preceding_text: bytes
    """The text before `raw_text`."""


def parse_path_literal(source: SourceFile, offset: int) -> PathLiteral | None:
    """Return the path literal that contains `offset`, or None if the text there cannot be a repository path."""
    if include := find_include_at(source, offset):
        kind = PathKind.QUOTED_INCLUDE if include[1] == b'"' else PathKind.ANGLE_INCLUDE
        return PathLiteral(*include.span(2), decode(include[2]).replace("\\", "/"), PathBase.UNKNOWN, kind)
    token = None if source.is_python_or_cpp_code(offset) else _find_path_token(source, offset)
    if token is None:
        return None
    if token.raw_text.startswith(b"/"):
        base, kind = _classify_slash_prefixed(source, token)
        if base is PathBase.UNKNOWN and _follows_external_variable(token):
            return None
    else:
        base, kind = PathBase.UNKNOWN, _classify_relative(source, token)
    base = _find_install_base(source, token) or base
    has_path_syntax = (
        b"/" in token.raw_text
        or b"." in token.text
        or kind is not PathKind.TEXT
        or bool(re.search(_DIRECTORY_CONSUMER, token.preceding_text))
        or bool(re.search(_SEARCH_PATH_PREFIX, token.preceding_text))
        or source.path.endswith("CODEOWNERS")
    )
    return PathLiteral(token.start, token.end, decode(token.text), base, kind, has_path_syntax)


def find_link_destination(source: SourceFile, literal: PathLiteral) -> PathLiteral | None:
    """Return the relative destination of the Markdown link whose label ends with `literal`, if there is one."""
    link = _LINK_LABEL_END.match(source.content, literal.end)
    return parse_path_literal(source, link.end()) if link else None


def _find_install_base(source: SourceFile, token: _PathToken) -> PathBase | None:
    """Return the base of `token` if it is an install destination."""
    if re.match(_SYSTEM_DIRECTORY, token.raw_text):
        return PathBase.INSTALL_PREFIX
    if not re.search(_INSTALL_PREFIX, token.preceding_text) or _is_copy_destination(source, token):
        return None
    if re.search(_INSTALL_INCLUDE_DIRECTORY, token.preceding_text):
        return PathBase.INSTALL_INCLUDE_DIRECTORY
    return PathBase.INSTALL_PREFIX


def _is_copy_destination(source: SourceFile, token: _PathToken) -> bool:
    """Return whether `token` is in a CMake `file` command, whose DESTINATION is not below the install prefix."""
    command = find_command_at(source, token.start) if source.language is Language.CMAKE else None
    return command is not None and command.name == "file"


def _find_path_token(source: SourceFile, offset: int) -> _PathToken | None:
    character_set = PATH_BYTES
    if source.path.endswith(_WINDOWS_SUFFIXES):
        character_set += b"\\"
    if source.language is not Language.OTHER:
        character_set += NON_ASCII_BYTES
    start, end = find_path_range(source.content, offset, offset, character_set)
    # JSON, sed and CMake's regular expressions may escape each slash.
    has_escaped_slashes = source.content.startswith(b"\\/", end) or source.content.endswith(b"\\/", 0, start + 1)
    if has_escaped_slashes:
        start, end = find_path_range(source.content, offset, offset, character_set + b"\\")
    preceding_text = source.content[max(0, start - _CONTEXT_BYTES) : start]
    raw_text = source.content[start:end].replace(b"\\", b"/")
    prefix = _find_non_path_prefix(raw_text, preceding_text)
    preceding_text, raw_text = preceding_text + prefix, raw_text.removeprefix(prefix)
    if not raw_text.endswith((b"/.", b"..")):
        raw_text = raw_text.rstrip(b".")
    text = raw_text.strip(b"/")
    start += len(prefix) + len(raw_text) - len(raw_text.lstrip(b"/"))
    continues_glob = preceding_text.endswith((b"*", b"?")) and not raw_text.startswith(b"/")
    if continues_glob or not start <= offset < start + len(text):
        return None
    end = start + len(text)
    if has_escaped_slashes:
        text, raw_text = text.replace(b"//", b"/"), raw_text.replace(b"//", b"/")
    return _PathToken(start, end, text, raw_text, preceding_text)


def _find_non_path_prefix(raw_text: bytes, preceding_text: bytes) -> bytes:
    """Return the variable name, command-line option or escape letter with which `raw_text` starts, if any."""
    if preceding_text.endswith((b"$", b"%~")):
        pattern = rb"\w+(?=/)"
    elif preceding_text.endswith(b"\\"):
        pattern = rb"-[IL]|-+|[nt]"
    else:
        pattern = rb"-[IL]|-+"
    match = re.match(pattern, raw_text)
    return match[0] if match else b""


def _classify_slash_prefixed(source: SourceFile, token: _PathToken) -> tuple[PathBase, PathKind]:
    is_bazel_label = (
        token.raw_text.startswith(b"//")
        and source.language is not Language.CPP
        and not token.preceding_text.endswith((b":", b"/"))
    )
    if re.search(FILE_DIRECTORY_VARIABLE, token.preceding_text):
        return PathBase.FILE_DIRECTORY, PathKind.BAZEL_PACKAGE if is_bazel_label else PathKind.TOOL_INPUT
    if is_bazel_label:
        return PathBase.ROOT, PathKind.BAZEL_PACKAGE
    follows_delimiter = token.preceding_text[-1:] in b" \t\r\n\"'(!"
    continues_macro = source.language is Language.CPP and re.search(_MACRO_BEFORE_STRING, token.preceding_text)
    return PathBase.ROOT if follows_delimiter and not continues_macro else PathBase.UNKNOWN, PathKind.TEXT


def _follows_external_variable(token: _PathToken) -> bool:
    """Return whether `token` is like the `sdk` of `$ANDROID_HOME/sdk`, which is not the repository's `sdk`."""
    variable = re.search(_VARIABLE_REFERENCE, token.preceding_text)
    return variable is not None and token.text.isalnum() and not re.search(_ROOT_VARIABLE_NAME, variable[1])


def _classify_relative(source: SourceFile, token: _PathToken) -> PathKind:
    is_cmake = source.language is Language.CMAKE
    is_cmake_code = is_cmake and source.get_lexical_context(token.start) is not LexicalContext.COMMENTS
    if is_cmake_code and (command := find_command_at(source, token.start)):
        return _classify_cmake_argument(source, command, token)
    is_hyperlink = re.search(_HYPERLINK_OPENING, token.preceding_text)
    is_in_source_list = (
        source.path.endswith(_SOURCE_LIST_SUFFIXES)
        and token.preceding_text.endswith((b'"', b"'", b'":'))
        and b"." in token.text
    )
    is_explicitly_relative = token.text.startswith((b"./", b"../"))
    is_subdirectory = source.path.endswith(("Makefile.am", "meson.build")) and re.search(
        _SUBDIRECTORY_LIST, token.preceding_text
    )
    is_tool_input = is_hyperlink or is_in_source_list or is_explicitly_relative or is_subdirectory
    return PathKind.TOOL_INPUT if is_tool_input else PathKind.TEXT


def _classify_cmake_argument(source: SourceFile, command: Command, token: _PathToken) -> PathKind:
    argument_index = command.find_argument_index(token.start)
    if command.name == "add_subdirectory" and argument_index == 0:
        return PathKind.CMAKE_SUBDIRECTORY
    if command.name == "include" and argument_index == 0:
        return PathKind.TOOL_INPUT if b"." in token.text else PathKind.CMAKE_MODULE
    if command.name == "target_precompile_headers" and token.preceding_text.endswith(b"<"):
        return PathKind.ANGLE_INCLUDE
    if command.name == "add_test" and token.text[:1] != b".":
        return PathKind.TEXT  # A test does not run in the source directory.
    follows_directory_keyword = token.preceding_text.rstrip().endswith(b"DIRECTORY")
    has_separator = b"." in token.text or b"/" in token.text
    is_path = has_separator or follows_directory_keyword or is_source_path_argument(command, argument_index)
    starts_argument = token.preceding_text[-1:] in b' \t\r\n(";:' and command.name != "message"
    # A path in a .cmake file is relative to the directory of whichever file includes it.
    is_tool_input = is_path and starts_argument and source.path.endswith(LIST_FILE)
    return PathKind.TOOL_INPUT if is_tool_input else PathKind.TEXT
