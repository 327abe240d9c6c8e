"""Whether an identifier denotes only local variables, to which no member access or string can refer."""

from collections.abc import Sequence

from codemods.base.enums import Language
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.sites import find_cpp_site
from codemods.syntax.python.variables import find_site, is_local_variable
from codemods.syntax.source_file import SourceFile


def is_member_access(source: SourceFile, start: int) -> bool:
    """Return whether a member access operator precedes the identifier at `start`."""
    return source.content.endswith((b".", b"->") if source.language == Language.CPP else b".", 0, start)


def are_local_variables(source: SourceFile, ranges: Sequence[tuple[int, int]]) -> bool:
    """Return whether each of `ranges`, the sorted occurrences of one identifier in `source`, is a local variable."""
    if any(is_member_access(source, start) for start, _ in ranges):
        return False
    if source.language == Language.CPP:
        return _are_cpp_locals(source, ranges)
    return source.language == Language.PYTHON and all(_is_python_local(source, start, end) for start, end in ranges)


def _are_cpp_locals(source: SourceFile, ranges: Sequence[tuple[int, int]]) -> bool:
    scope_end = 0
    for start, _ in ranges:
        if start < scope_end:
            continue
        site = find_cpp_site(source, start)
        if site.kind not in (DeclarationKind.PARAMETER, DeclarationKind.VARIABLE) or not site.is_local:
            return False
        scope_end = site.owner.end
    return True


def _is_python_local(source: SourceFile, start: int, end: int) -> bool:
    site = find_site(source, start, end)
    return site is not None and is_local_variable(site)
