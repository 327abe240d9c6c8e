"""The names of PyTorch operators in their registrations: `TORCH_LIBRARY`, `torch.library` and schema strings."""

import re
from bisect import bisect
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.syntax.source_file import SourceFile

LIBRARY_PREFIX_PATTERN = rb"""(?:TORCH_LIBRARY\w*\(\s*|Library\(\s*["']|(?:custom_op|triton_op|define)\(\s*["'])"""
"""Matches the text before the namespace in the definition of a library or of a qualified operator."""
_LIBRARY = re.compile(rb"""(?:TORCH_LIBRARY\w*\(\s*|\bLibrary\(\s*["'])(\w+)""")
_REGISTRATION = re.compile(
    rb"""(?:[.>](?:def|impl|define)|\b(?:custom_op|triton_op))\(\s*(?:TORCH_SELECTIVE_\w+\(\s*)?["']"""
    rb"""(?:(\w+)::)?(\w+)(?:\.\w+)?(?:["']|\(((?:[^()]|\([^()]*\))*)\))"""
)
_QUALIFIED_STRING = re.compile(rb"""["'](\w+)::(\w+)(?:\.\w+)?["']""")
_PARAMETER = re.compile(rb"""[\s"'](\w+)\s*(?:=[^,]*)?(?:,|\Z)""")
_REGISTRATION_MARKERS = (b"TORCH_LIBRARY", b"torch::Library", b"torch.library")


class OperatorPart(Enum):
    NAMESPACE = auto()
    OPERATOR = auto()
    PARAMETER = auto()


class OperatorName(NamedTuple):
    part: OperatorPart
    name: tuple[str, ...]
    """The components after `torch.ops`. The first is empty if the namespace is unknown."""
    is_registration: bool
    """False for a string such as `"ns::op"` outside a registration, which may also name a C++ symbol."""


def list_operator_names(source: SourceFile) -> dict[int, OperatorName]:
    """Return the namespaces, operators and parameters that `source` registers or looks up, by offset."""
    return source.get_analysis(_parse_operator_names)


def registers_operators(source: SourceFile) -> bool:
    """Return whether `source` mentions an API that registers operators."""
    return any(marker in source.content for marker in _REGISTRATION_MARKERS)


def _parse_operator_names(source: SourceFile) -> dict[int, OperatorName]:
    names = {}
    for string in _QUALIFIED_STRING.finditer(source.content):
        namespace, operator = decode(string[1]), decode(string[2])
        names[string.start(1)] = OperatorName(OperatorPart.NAMESPACE, (namespace,), False)
        names[string.start(2)] = OperatorName(OperatorPart.OPERATOR, (namespace, operator), False)
    return names | _parse_registrations(source) if registers_operators(source) else names


def _parse_registrations(source: SourceFile) -> dict[int, OperatorName]:
    libraries = {library.start(1): decode(library[1]) for library in _LIBRARY.finditer(source.content)}
    names = {offset: OperatorName(OperatorPart.NAMESPACE, (name,), True) for offset, name in libraries.items()}
    # The `def` calls of a pybind11 module in the same file declare no operator.
    block_starts = sorted([*libraries, *(module.start() for module in re.finditer(b"PYBIND11_MODULE", source.content))])
    # In Python, the receiver determines the library. In C++, the enclosing block does.
    is_ambiguous = source.language is Language.PYTHON and len(set(libraries.values())) > 1
    for call in _REGISTRATION.finditer(source.content):
        block_index = bisect(block_starts, call.start()) - 1
        library = libraries.get(block_starts[block_index]) if block_index >= 0 else ""
        if library is None and not call[1]:
            continue
        # An upper-case library name is a macro.
        known_library = library if library and not (library.isupper() or is_ambiguous) else ""
        namespace = decode(call[1]) if call[1] else known_library
        operator = (namespace, decode(call[2]))
        if call[1]:
            names[call.start(1)] = OperatorName(OperatorPart.NAMESPACE, (namespace,), True)
        names[call.start(2)] = OperatorName(OperatorPart.OPERATOR, operator, True)
        if call[3]:
            for parameter in _PARAMETER.finditer(source.content, *call.span(3)):
                names[parameter.start(1)] = OperatorName(
                    OperatorPart.PARAMETER, (*operator, decode(parameter[1])), True
                )
    return names
