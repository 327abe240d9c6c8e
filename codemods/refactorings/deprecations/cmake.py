"""The shim of a CMake option: the old option sets the new one, just before that is declared."""

from collections.abc import Iterator, Sequence

from codemods.base.enums import Language
from codemods.refactorings.deprecations.model import (
    AliasCandidate,
    DeprecationShim,
    build_suppressed_block,
    find_line_start,
)
from codemods.rules.kinds import RuleKind
from codemods.syntax.cmake.parser import find_command_at
from codemods.syntax.reference_roles import CMAKE_OPTION_DEFINITION, classify_reference

# The old cache entry is removed once it is forwarded. A new one on the same command line takes precedence.
_OPTION_FORWARDING_TEMPLATE = """\
if(DEFINED {old})
  message(DEPRECATION "{old} is deprecated: use {replacement}.")
  get_property({new}_TYPE CACHE {new} PROPERTY TYPE)
  if(NOT "${{{new}_TYPE}}" STREQUAL "UNINITIALIZED")
{assignment}
  endif()
  unset({old} CACHE)
endif()"""
_ASSIGNMENT_TEMPLATE = '    set({new} "${{{old}}}" CACHE {cache_type} "" FORCE)'
_INVERTED_ASSIGNMENT_TEMPLATE = """\
    if({old})
      set({new} OFF CACHE BOOL "" FORCE)
    else()
      set({new} ON CACHE BOOL "" FORCE)
    endif()"""


def build_shims(candidates: Sequence[AliasCandidate]) -> Iterator[DeprecationShim]:
    """Yield a shim for each of `candidates` that declares a cache variable which users can set."""
    for candidate in candidates:
        source = candidate.source
        command = find_command_at(source, candidate.start) if source.language is Language.CMAKE else None
        if not command or classify_reference(source, candidate.start, candidate.end) != CMAKE_OPTION_DEFINITION:
            continue
        arguments = [argument.text.decode("latin-1") for argument in command.arguments]
        if "FORCE" in arguments or "INTERNAL" in arguments:
            continue
        cache_type = arguments[arguments.index("CACHE") + 1] if "CACHE" in arguments[:-1] else "BOOL"
        lines = _format_forwarding(candidate, cache_type).split("\n")
        offset = find_line_start(source, command.start)
        indentation = source.get_indentation(command.start)
        edit = build_suppressed_block(source, offset, candidate.old, lines, indentation=indentation)
        yield DeprecationShim(source, edit)


def _format_forwarding(candidate: AliasCandidate, cache_type: str) -> str:
    old, new = candidate.old, candidate.new
    if candidate.occurrence.rule.kind is RuleKind.FLAGS:
        replacement, assignment = f"{new}, its inverse", _INVERTED_ASSIGNMENT_TEMPLATE.format(old=old, new=new)
    else:
        replacement, assignment = new, _ASSIGNMENT_TEMPLATE.format(old=old, new=new, cache_type=cache_type)
    return _OPTION_FORWARDING_TEMPLATE.format(old=old, new=new, replacement=replacement, assignment=assignment)
