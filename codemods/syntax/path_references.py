"""The path around an offset in any text, split at the component that contains the offset."""

from typing import NamedTuple, Protocol

from codemods.base.encoding import decode
from codemods.syntax.identifiers import IDENTIFIER_BYTES, scan_backward, scan_forward
from codemods.syntax.source_file import SourceFile

PATH_BYTES = IDENTIFIER_BYTES + b"./+-"
LIST_FILE = "CMakeLists.txt"
_ADD_SUBDIRECTORY = b"add_subdirectory("
_VARIABLE_SIGILS = (b"$", b"{", b"%", b"@")

_Components = tuple[str, ...]


class SupportsRange(Protocol):
    @property
    def start(self) -> int:
        """The offset of the first byte."""

    @property
    def end(self) -> int:
        """The offset after the last byte."""


class PathReference(NamedTuple):
    """A path, split around one of its components."""

    leading_components: _Components
    component: str
    trailing_components: _Components


def find_path_range(content: bytes, start: int, end: int, character_set: bytes = PATH_BYTES) -> tuple[int, int]:
    """Return the range from `start` to `end`, extended over adjacent path characters."""
    return scan_backward(content, start, character_set), scan_forward(content, end, character_set)


def parse_path_reference(source: SourceFile, occurrence: SupportsRange) -> PathReference | None:
    """Return the path of which `occurrence` is in one component, or None if it is not part of a path."""
    content, start, end = source.content, occurrence.start, occurrence.end
    if content[start - 1] not in b"/-(" and content[end : end + 1] not in b"/.-":
        return None
    path_start, path_end = find_path_range(content, start, end)
    leading = decode(content[path_start:start]).split("/")
    trailing = decode(content[start:path_end]).rstrip(".").split("/")
    component = leading.pop() + trailing.pop(0)
    is_plain_word = not (leading or trailing or "." in component)
    if is_plain_word:
        if content[max(0, path_start - len(_ADD_SUBDIRECTORY)) : path_start].lower() != _ADD_SUBDIRECTORY:
            return None
        leading, trailing = source.path.split("/")[:-1], [LIST_FILE]
    elif content.endswith(_VARIABLE_SIGILS, 0, path_start):
        if not leading:
            return None
        del leading[0]
    # In `../a/b`, only the components after the last relative step identify the file.
    first_index = max((index + 1 for index, part in enumerate(leading) if part in ("", ".", "..")), default=0)
    return PathReference(tuple(leading[first_index:]), component, tuple(filter(None, trailing)))
