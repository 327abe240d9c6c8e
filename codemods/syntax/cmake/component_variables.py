"""The variables that `find_package` derives from the names of a package and of one of its components."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.syntax.identifiers import PHRASE_BYTES, scan_backward
from codemods.syntax.source_file import SourceFile

_REFERENCE = rb"\$\{\w+\}|@\w+@"
_LEADING_REFERENCE = re.compile(rb"(?:%s)\Z" % _REFERENCE)
# A reference is part of the name only next to an underscore. Otherwise, as in `@A_b_FOUND@`, it encloses the name.
_NAME = re.compile(rb"(?:(?:%s)(?=_))?(?:[\w-]|(?<=_)(?:%s))*" % (_REFERENCE, _REFERENCE))
_MAX_REFERENCE_BYTES = 80
_FOUND_SUFFIX = b"_FOUND"
_REQUIRED_INFIX = b"_FIND_REQUIRED_"


class ComponentVariable(NamedTuple):
    """The byte ranges of the two names. Either can be a variable reference."""

    package: tuple[int, int]
    component: tuple[int, int]


def is_variable_reference(text: str) -> bool:
    """Return whether all of `text` is `${variable}` or `@variable@`."""
    return re.fullmatch(_REFERENCE, encode(text)) is not None


def iter_component_variables(source: SourceFile, start: int) -> Iterator[ComponentVariable]:
    """Yield each way to read the name around the identifier at `start` as a variable of a component.

    The forms are `<Package>_<component>_FOUND` and `<Package>_FIND_REQUIRED_<component>`.
    """
    content = source.content
    if content.endswith(b"-", 0, start):
        start = scan_backward(content, start, PHRASE_BYTES)
    if content.startswith(b"_", start):
        reference = _LEADING_REFERENCE.search(content, max(0, start - _MAX_REFERENCE_BYTES), start)
        start = reference.start() if reference else start
    name = _NAME.match(content, start)
    end = name.end() if name else start
    if (infix_start := content.find(_REQUIRED_INFIX, start + 1, end - 1)) >= 0:
        yield ComponentVariable((start, infix_start), (infix_start + len(_REQUIRED_INFIX), end))
    elif content.endswith(_FOUND_SUFFIX, start, end):
        end -= len(_FOUND_SUFFIX)
        separators = (part.start() for part in re.finditer(_REFERENCE + b"|(_)", content[start:end]) if part[1])
        for offset in reversed([start + separator for separator in separators]):
            if start < offset < end - 1:
                yield ComponentVariable((start, offset), (offset + 1, end))
