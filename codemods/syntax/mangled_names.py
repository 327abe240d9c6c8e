"""The identifiers inside an Itanium-mangled symbol name, or inside a version script's pattern for one."""

import re
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.syntax.identifiers import WILDCARDS
from codemods.syntax.source_file import SourceFile

_MANGLED_PREFIXES = (b"_Z", b"__Z")
_VERSION_SCRIPT_SUFFIXES = (".map", ".lds", ".ld", ".ver", ".version", ".sym", ".syms", ".symbols", ".exp", ".exports")
# A substitution, a template parameter, a literal, a constructor and a destructor have digits that are not lengths.
_LENGTH = rb"[ST][\dA-Z]*_|L[a-z]n?\d+E|[CD][0-2](?=[EI])|(?P<length>[1-9]\d{0,3})"


class MangledComponent(NamedTuple):
    length_start: int
    start: int
    end: int
    qualified_name: tuple[str, ...]
    """The adjacent components before this one, and this one."""
    qualified_start: int


def is_version_script_path(path: str) -> bool:
    """Return whether `path` indicates a linker's list of exported symbols."""
    return path.removesuffix(".in").endswith(_VERSION_SCRIPT_SUFFIXES)


def may_be_mangled(source: SourceFile, start: int) -> bool:
    """Return whether the identifier at `start` begins a mangled name, or continues a pattern for one."""
    follows_wildcard = start > 0 and source.content[start - 1] in WILDCARDS and is_version_script_path(source.path)
    return follows_wildcard or source.content.startswith(_MANGLED_PREFIXES, start)


def list_mangled_components(source: SourceFile, start: int, end: int) -> list[MangledComponent]:
    """Return the length-prefixed names in the identifier at `start:end`. There are none unless it is mangled."""
    content = source.content
    if not may_be_mangled(source, start):
        return []
    components: list[MangledComponent] = []
    while match := re.compile(_LENGTH).search(content, start, end):
        start = match.end()
        if not match["length"]:
            continue
        start += int(match["length"])
        if start > end:
            break
        name = decode(content[match.end() : start])
        if components and components[-1].end == match.start():
            qualified_name, qualified_start = (*components[-1].qualified_name, name), components[-1].qualified_start
        else:
            qualified_name, qualified_start = (name,), match.start()
        components.append(MangledComponent(match.start(), match.end(), start, qualified_name, qualified_start))
    return components


def mangle_name(name: bytes) -> bytes:
    """Return `name` with its length as a prefix."""
    return b"%d%s" % (len(name), name)
