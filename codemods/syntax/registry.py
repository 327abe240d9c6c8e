"""The languages: their file suffixes and lexers. A lexer is imported when a file first needs it."""

from collections.abc import Callable
from typing import NamedTuple

from codemods.base.enums import Language, LexicalContext

NonCodeRange = tuple[int, int, LexicalContext]
"""The start, the end and the context of a comment or string. A plain tuple, because a lexer creates very many."""
Lexer = Callable[[bytes], list[NonCodeRange]]


class LanguageSpec(NamedTuple):
    suffixes: str
    """Separated by spaces."""
    load_lexer: Callable[[], Lexer]


def _load_python_lexer() -> Lexer:
    from codemods.syntax.python.lexer import lex

    return lex


def _load_cpp_lexer() -> Lexer:
    from codemods.syntax.cpp.lexer import lex

    return lex


def _load_cmake_lexer() -> Lexer:
    from codemods.syntax.cmake.lexer import lex

    return lex


LANGUAGES = {
    Language.PYTHON: LanguageSpec("py pyi pyw", _load_python_lexer),
    Language.CPP: LanguageSpec(
        "c h cc hh cpp hpp cxx hxx c++ h++ inl inc ipp tpp tcc ixx cppm cu cuh hip kps xpu m mm", _load_cpp_lexer
    ),
    Language.CMAKE: LanguageSpec("cmake", _load_cmake_lexer),
}
