"""The languages that are not analysed, but whose code can refer to C, C++ or Python symbols."""

import re
from enum import Enum, auto

from codemods.base.enums import Language
from codemods.syntax.source_file import SourceFile

CYTHON_SUFFIXES = (".pyx", ".pxd", ".pxi")
CIMPORTED_MODULE = re.compile(rb"[ \t]*(?:cimport |from (?=[\w.]+ cimport ))(\w[\w.]*)")
"""Matches a line up to the end of the absolute module name in its `cimport` statement."""


class ForeignKind(Enum):
    CYTHON = auto()
    WRAPPER_INTERFACE = auto()
    """SWIG or SIP: it contains C++, and declares Python names."""
    GRAMMAR = auto()
    """The input of a parser generator, with C or C++ actions."""
    C_ABI = auto()
    """It links to C symbols by name."""
    RUST_EXTENSION = auto()
    """Rust that declares Python names with PyO3."""


_LANGUAGES = (
    ("pyx pxd pxi", rb"", ForeignKind.CYTHON),
    ("i swg sip", rb"%[A-Za-z{]", ForeignKind.WRAPPER_INTERFACE),
    ("y yy ypp l ll lpp rl", rb"%%", ForeignKind.GRAMMAR),
    ("rs", rb"pyo3|#\[py", ForeignKind.RUST_EXTENSION),
    ("rs zig", rb"extern |@cImport", ForeignKind.C_ABI),
    ("go", rb'import "C"', ForeignKind.C_ABI),
    ("cs", rb"DllImport|LibraryImport", ForeignKind.C_ABI),
    ("jl", rb"ccall", ForeignKind.C_ABI),
    ("lua", rb"ffi\.cdef", ForeignKind.C_ABI),
    ("f f90 f95 f03 f08", rb"(?i)bind *\( *c", ForeignKind.C_ABI),
    ("def", rb"EXPORTS", ForeignKind.C_ABI),
    ("s asm", rb"", ForeignKind.C_ABI),
)
"""The suffixes of each language, a regex that its relevant files match, and its kind."""


def list_foreign_kinds(source: SourceFile) -> list[ForeignKind]:
    """Return the ways in which `source`, which is in no analysed language, can refer to symbols."""
    if source.language is not Language.OTHER:
        return []
    _, dot, suffix = source.path.lower().removesuffix(".in").removesuffix(".tp").rpartition(".")
    return [
        kind
        for suffixes, marker, kind in _LANGUAGES
        if dot and suffix in suffixes.split() and re.search(marker, source.content)
    ]
