"""What binding preservation needs: which of two declarations lookup finds, and a search for affected references."""

from collections.abc import Callable, Sequence

from codemods.base.encoding import encode
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Resolution, TypeKind
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages
from codemods.syntax.identifiers import is_whole_identifier
from codemods.syntax.source_file import SourceFile

Prefilter = Callable[[int, SourceFile, int], bool]
"""Receives the index of a name, a file and an offset. It returns False to skip the match before the file is lexed."""


def is_nearer(model: CppModel, resolution: Resolution, other: Resolution) -> bool:
    """Return whether lookup finds `resolution` first, so that it hides `other`."""
    if resolution.depth != other.depth or not resolution.declarations:
        return resolution.depth < other.depth or not resolution.declarations
    owner, other_owner = resolution.owner, other.owner
    if owner is None or other_owner is None or owner.kind is not TypeKind.CLASS:
        return False
    return any(base.name == other_owner.name for base in model.hierarchy.iter_ancestors(owner))


def find_captured_references(
    model: CppModel,
    names: Sequence[str],
    is_captured: Callable[[int, Usage], bool],
    prefilter: Prefilter | None = None,
) -> dict[int, tuple[SourceFile, int]]:
    """Return the file and offset of the first reference that satisfies `is_captured`, by the index of its name."""

    def search_file(source: SourceFile, matches: list[SearchMatch]) -> tuple[str, dict[int, int]]:
        offsets = {}
        for index, end in matches:
            start = end - len(encode(names[index]))
            if index in offsets or (prefilter and not prefilter(index, source, start)):
                continue
            usages = find_usages(model, source, start, names[index]) if _is_code(source, start, end) else ()
            if any(usage.kind is UsageKind.REFERENCE and is_captured(index, usage) for usage in usages):
                offsets[index] = start
        return source.path, offsets

    project = model.project
    patterns = [create_literal_pattern(name) for name in names]
    references = {}
    for path, offsets in project.search(patterns, model.index.list_mentioning_paths(names), search_file):
        for index, offset in offsets.items():
            if index not in references and (source := project.get_file(path)):
                references[index] = source, offset
    return references


def _is_code(source: SourceFile, start: int, end: int) -> bool:
    """Return whether `start:end` is an identifier in code, and in no directive other than `#define`."""
    if not (is_whole_identifier(source, start, end) and source.is_python_or_cpp_code(start)):
        return False
    directive = source.masked_code[source.get_line_range(start)[0] : start].lstrip()
    return not directive.startswith(b"#") or b"define" in directive
