"""The role of a C++ file, by its suffix. A textual fragment (`.inc`, `.inl`) is neither of the two kinds."""

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh")
_TRANSLATION_UNIT_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".hip", ".kps", ".xpu", ".m", ".mm")


def is_header(path: str) -> bool:
    """Return whether `path` is a header, or the template of one (`config.h.in`, `config.h.cmake`)."""
    return path.removesuffix(".in").removesuffix(".cmake").endswith(_HEADER_SUFFIXES)


def is_translation_unit(path: str) -> bool:
    """Return whether `path` is compiled by itself, and therefore not expected to be included."""
    return path.endswith(_TRANSLATION_UNIT_SUFFIXES)


def is_configure_template(path: str) -> bool:
    """Return whether the build generates another file from the C++ file at `path`."""
    return path.endswith((".in", ".cmake"))
