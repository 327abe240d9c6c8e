"""The deferred imports of the `regex` library, derived names and the CMake model, which most runs do not need."""

from functools import cache
from typing import TYPE_CHECKING

from codemods.semantic.database import SemanticDatabase

if TYPE_CHECKING:
    from collections.abc import Callable

    import regex

    from codemods.changes.occurrences import Occurrence
    from codemods.rules.model import Rule
    from codemods.semantic.derived_names import DerivedNameResolver
    from codemods.syntax.source_file import SourceFile

    DerivedNameRewriter = Callable[
        [SemanticDatabase, SourceFile, int, int, Rule, Callable[[str], str]], list[Occurrence] | None
    ]


@cache
def compile_timed_pattern(pattern: str) -> "regex.Pattern[str]":
    """Return `pattern` compiled in multiline mode. Unlike those of `re`, its methods accept a timeout."""
    import regex

    return regex.compile(pattern, regex.MULTILINE)


@cache
def load_derived_name_functions() -> "tuple[Callable[[SourceFile, int, int], bool], DerivedNameRewriter]":
    """Return `may_be_derived` and `rewrite_derived_name`, which most occurrences of a word do not need."""
    from codemods.refactorings.textual.derived_names import may_be_derived, rewrite_derived_name

    return may_be_derived, rewrite_derived_name


@cache
def load_cmake_name_rewriter() -> "Callable[[SemanticDatabase, SourceFile, int, int, Rule], list[Occurrence]]":
    """Return the function that rewrites the CMake identifiers that depend on the name of a rule."""
    from codemods.refactorings.textual.cmake_names import rewrite_cmake_name

    return rewrite_cmake_name


def load_derived_name_resolver(database: SemanticDatabase) -> "DerivedNameResolver":
    """Return the `DerivedNameResolver` of `database`."""
    from codemods.semantic.derived_names import DerivedNameResolver

    return database.get_model(DerivedNameResolver)
