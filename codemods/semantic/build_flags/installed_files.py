"""The headers and CMake modules that the build installs for other projects."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile

from codemods.base.encoding import decode
from codemods.semantic.cmake.model import CMakeModel
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.path_index import join_path
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.source_file import SourceFile, cache_per_file

_PACKAGE_CONFIG_TEMPLATE = r"(?:Config|-config)\.cmake\.in$"
_ROOT_VARIABLE = r"\$\{(?!CMAKE_CURRENT_)\w*SOURCE_DIR\}/"
_DIRECTORY_VARIABLE = r"\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/"
_INSTALLING_COMMANDS = ("install", "set_target_properties", "set_property", "target_sources")
_FILE_LIST_KEYWORDS = (b"FILES", b"DIRECTORY", b"PUBLIC_HEADER")


class InstalledFiles:
    """Obtain it with `database.get_model(InstalledFiles)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(CMakeModel)

    def contains(self, path: str) -> bool:
        """Return whether the file at `path` is installed, or is the template of a file that is."""
        if re.search(_PACKAGE_CONFIG_TEMPLATE, path):
            return True
        if path.endswith((".in", ".h.cmake")):
            output_name = posixpath.splitext(posixpath.basename(path))[0]
            if any(posixpath.basename(pattern) == output_name for pattern in self._patterns):
                return True
        return any(fnmatchcase(path, pattern) for pattern in self._patterns)

    @cached_property
    def _patterns(self) -> set[str]:
        keywords = ("install", "PUBLIC_HEADER", "FILE_SET")
        sources = {source for keyword in keywords for source in self._model.list_files_containing(keyword)}
        return {
            pattern
            for source in sources
            for command in parse_commands(source)
            if command.name in _INSTALLING_COMMANDS
            for pattern in _iter_installed_patterns(source, command)
        }


def expand_argument(source: SourceFile, argument: bytes) -> list[str]:
    """Return the items of `argument`, with each list variable replaced by all the items that `source` assigns to it."""
    items, pending_items, visited_items = [], decode(argument).split(";"), set()
    while pending_items:
        item = pending_items.pop()
        if item not in visited_items:
            visited_items.add(item)
            pending_items += _index_list_items(source).get(item, ())
            items.append(item)
    return items


def resolve_source_path(source: SourceFile, text: str) -> str:
    """Return the repository path that `text` denotes in `source`. A variable of unknown value remains in it."""
    if root_variable := re.match(_ROOT_VARIABLE, text):
        return join_path("", text[root_variable.end() :])
    return join_path(posixpath.dirname(source.path), re.sub(_DIRECTORY_VARIABLE, "", text))


def _iter_installed_patterns(source: SourceFile, command: Command) -> Iterator[str]:
    values = [argument.value for argument in command.arguments]
    is_private_file_set = command.name == "target_sources" and b"PRIVATE" in values
    for index, keyword in enumerate(values):
        is_file_list = keyword in _FILE_LIST_KEYWORDS and (keyword != b"DIRECTORY" or command.name == "install")
        if is_file_list and not is_private_file_set:
            arguments = takewhile(lambda value: not re.fullmatch(rb"[A-Z_]+", value), values[index + 1 :])
            for text in (text for argument in arguments for text in expand_argument(source, argument)):
                # `${PROJECT_NAME}` is the usual variable in the name of a directory or file.
                path = resolve_source_path(source, text).replace("${PROJECT_NAME}", "*")
                yield posixpath.join(path, "*") if keyword == b"DIRECTORY" else path


@cache_per_file
def _index_list_items(source: SourceFile) -> dict[str, list[str]]:
    """Return the items and globs that `source` assigns to each variable, by the reference `${NAME}`."""
    items: dict[str, list[str]] = defaultdict(list)
    for command in parse_commands(source):
        match command.name, [decode(argument.value) for argument in command.arguments]:
            case (
                ("set", [name, *values])
                | ("list", ["APPEND", name, *values])
                | ("file", ["GLOB" | "GLOB_RECURSE", name, *values])
            ):
                items[f"${{{name}}}"] += (item for value in values for item in value.split(";"))
    return dict(items)
