"""The table of the names that tools derive from another name, and the text that has the form of one."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from codemods.syntax.identifiers import PHRASE_BYTES, has_adjacent_hyphen, scan_backward, scan_forward
from codemods.syntax.source_file import SourceFile


class Origin(Enum):
    """What must exist for a name to be derived."""

    PROJECT = auto()
    PACKAGE = auto()
    CONTENT = auto()
    LIBRARY = auto()
    EXPORT_HEADER = auto()
    EXTENSION_MODULE = auto()
    OPTION_DESTINATION = auto()
    """The attribute in which argparse or click stores a command-line option."""


class Conversion(Enum):
    """How a tool spells the original name inside the derived one. No conversion changes its length."""

    VERBATIM = auto()
    LOWER_CASE = auto()
    UPPER_CASE = auto()
    C_IDENTIFIER = auto()
    UPPER_CASE_C_IDENTIFIER = auto()
    HYPHENATED = auto()

    def convert_name(self, name: str) -> str:
        """Return `name` in this spelling."""
        if self in (Conversion.C_IDENTIFIER, Conversion.UPPER_CASE_C_IDENTIFIER):
            name = name.replace("-", "_")
        if self in (Conversion.UPPER_CASE, Conversion.UPPER_CASE_C_IDENTIFIER):
            return name.upper()
        if self is Conversion.HYPHENATED:
            return name.replace("_", "-")
        return name.lower() if self is Conversion.LOWER_CASE else name


class Derivation(NamedTuple):
    origins: tuple[Origin, ...]
    conversion: Conversion
    forms: str
    """Separated by spaces. `*` is the converted name, and a file extension need only start the following text."""


_PACKAGE_OR_PROJECT = (Origin.PACKAGE, Origin.PROJECT)
_VERSION_FORMS = "*_VERSION *_VERSION_MAJOR *_VERSION_MINOR *_VERSION_PATCH *_VERSION_TWEAK *_VERSION_COUNT"
_AUTOMAKE_FORMS = " ".join(
    f"lib*_{extension}_{variable}"
    for extension in ("la", "a")
    for variable in "SOURCES LIBADD DEPENDENCIES LDFLAGS CFLAGS CXXFLAGS CPPFLAGS".split()
)
_REQUESTED_VERSION_FORMS = (
    f"{_VERSION_FORMS.replace('*', '*_FIND')} *_FIND_VERSION_EXACT *_FIND_VERSION_COMPLETE *_FIND_VERSION_RANGE "
    "*_FIND_VERSION_MIN *_FIND_VERSION_MAX *_FIND_VERSION_RANGE_MIN *_FIND_VERSION_RANGE_MAX"
)
DERIVATIONS = (
    Derivation(
        (Origin.PROJECT,),
        Conversion.VERBATIM,
        "*_SOURCE_DIR *_BINARY_DIR *_DESCRIPTION *_HOMEPAGE_URL *_IS_TOP_LEVEL CMAKE_PROJECT_*_INCLUDE",
    ),
    Derivation(
        _PACKAGE_OR_PROJECT,
        Conversion.VERBATIM,
        f"{_VERSION_FORMS} *_FOUND *_DIR *_ROOT *_CONFIG *_NOT_FOUND_MESSAGE *_FIND_REQUIRED *_FIND_QUIETLY "
        f"{_REQUESTED_VERSION_FORMS} *_FIND_COMPONENTS *_CONSIDERED_CONFIGS *_CONSIDERED_VERSIONS "
        "CMAKE_DISABLE_FIND_PACKAGE_* "
        "CMAKE_REQUIRE_FIND_PACKAGE_* Find*.cmake *Config.cmake *ConfigVersion.cmake *Targets.cmake",
    ),
    Derivation((Origin.PACKAGE,), Conversion.UPPER_CASE, "*_FOUND *_ROOT"),
    Derivation(_PACKAGE_OR_PROJECT, Conversion.LOWER_CASE, "*-config.cmake *-config-version.cmake"),
    Derivation((Origin.CONTENT,), Conversion.LOWER_CASE, "*_SOURCE_DIR *_BINARY_DIR *_POPULATED"),
    Derivation(
        (Origin.CONTENT,), Conversion.UPPER_CASE, "FETCHCONTENT_SOURCE_DIR_* FETCHCONTENT_UPDATES_DISCONNECTED_*"
    ),
    Derivation((Origin.LIBRARY,), Conversion.C_IDENTIFIER, "*_EXPORTS"),
    Derivation((Origin.LIBRARY,), Conversion.VERBATIM, "lib* -l*"),
    Derivation((Origin.LIBRARY,), Conversion.C_IDENTIFIER, _AUTOMAKE_FORMS),
    Derivation((Origin.EXPORT_HEADER,), Conversion.LOWER_CASE, "*_export.h"),
    Derivation(
        (Origin.EXPORT_HEADER,),
        Conversion.UPPER_CASE_C_IDENTIFIER,
        "*_EXPORT *_NO_EXPORT *_STATIC_DEFINE *_DEPRECATED *_DEPRECATED_EXPORT *_DEPRECATED_NO_EXPORT *_NO_DEPRECATED",
    ),
    Derivation((Origin.EXTENSION_MODULE,), Conversion.VERBATIM, "PyInit_*"),
    Derivation((Origin.OPTION_DESTINATION,), Conversion.HYPHENATED, "--* --no-*"),
)
"""If a name has several derivations, the first whose origin exists applies."""


class _Form(NamedTuple):
    prefix: bytes
    suffix: bytes
    extension: bytes
    derivation: Derivation


def _parse_form(form: str, derivation: Derivation) -> _Form:
    prefix, _, tail = form.encode().partition(b"*")
    suffix, dot, extension = tail.partition(b".")
    return _Form(prefix, suffix, dot + extension, derivation)


_FORMS = [_parse_form(form, derivation) for derivation in DERIVATIONS for form in derivation.forms.split()]
_PREFIXES = tuple({form.prefix for form in _FORMS if form.prefix})
_SUFFIXES = tuple({form.suffix for form in _FORMS if not form.prefix})


class Stem(NamedTuple):
    """The range of the converted name inside a text that has the form of `derivation`."""

    start: int
    end: int
    derivation: Derivation


@lru_cache(maxsize=1 << 14)
def has_derived_affix(phrase: bytes) -> bool:
    """Return False if `phrase`, a possibly hyphenated name, has the form of no derivation."""
    return phrase.startswith(_PREFIXES) or phrase.endswith(_SUFFIXES)


def _extend_over_hyphens(content: bytes, start: int, end: int) -> tuple[int, int]:
    phrase_start = scan_backward(content, start, PHRASE_BYTES) if content.endswith(b"-", 0, start) else start
    if content.startswith(b"-D", phrase_start) and phrase_start + 2 < start:
        phrase_start += 2
    return phrase_start, scan_forward(content, end, PHRASE_BYTES)


def find_phrase_range(source: SourceFile, start: int, end: int) -> tuple[int, int]:
    """Return the range of the identifier at `start:end` together with the words that hyphens join to it."""
    if has_adjacent_hyphen(source.content, start, end) and not source.is_python_or_cpp_code(start):
        return _extend_over_hyphens(source.content, start, end)
    return start, end


def may_have_stem(content: bytes, start: int, end: int) -> bool:
    """Return False if the identifier at `start:end` has no stem, whether or not a hyphen is an operator there."""
    if has_derived_affix(content[start:end]):
        return True
    if not has_adjacent_hyphen(content, start, end):
        return False
    phrase_start, phrase_end = _extend_over_hyphens(content, start, end)
    return has_derived_affix(content[phrase_start:phrase_end])


def iter_stems(source: SourceFile, start: int, end: int) -> Iterator[Stem]:
    """Yield a stem for each derivation whose form the identifier at `start:end` has."""
    # This test precedes `find_phrase_range`, which may lex the file.
    if not may_have_stem(source.content, start, end):
        return
    phrase_start, phrase_end = find_phrase_range(source, start, end)
    phrase = source.content[phrase_start:phrase_end]
    for prefix, suffix, extension, derivation in _FORMS:
        if phrase.startswith(prefix) and phrase.endswith(suffix) and source.content.startswith(extension, phrase_end):
            stem = Stem(phrase_start + len(prefix), phrase_end - len(suffix), derivation)
            if max(stem.start, start) < min(stem.end, end):
                yield stem


def infer_conversion(name: str) -> Conversion:
    """Return the conversion that retains the case of `name`, which is a spelling of a CMake command."""
    if name.isupper():
        return Conversion.UPPER_CASE
    return Conversion.LOWER_CASE if name.islower() else Conversion.VERBATIM
