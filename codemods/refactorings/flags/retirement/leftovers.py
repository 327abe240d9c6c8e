"""What a retirement leaves for review: callers of the other value, undefined macros and unreferenced files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from codemods.base.edits import DeadCodeEdit
from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.base.paths import has_path_suffix
from codemods.changes.occurrences import Location, deduplicate_edits, filter_results
from codemods.changes.plan import Plan, RetirementLeftovers
from codemods.project.project import Project
from codemods.search.scanner import Scanner, SearchMatch, create_literal_pattern
from codemods.syntax.cpp.directives import INCLUDE
from codemods.syntax.source_file import detect_language

_DEFINE_DIRECTIVE = re.compile(rb"#[ \t]*(?:cmake)?define(?:01)?[ \t]+(\w+)")
_DEFINE_OPTION = re.compile(rb"-D(\w+)")
_DEFINITION_COMMAND = re.compile(rb"(?i:compile_definitions)\b([^)]*)")
_MACRO_ARGUMENT = re.compile(rb"(?<![\w${<=])(?!PRIVATE\b|PUBLIC\b|INTERFACE\b)[A-Z_][A-Z0-9_]+\b")
_TEST_PREFIX = re.compile(rb"[ \t]*#[ \t]*(?:el)?if|.*\bdefined\b")
_CMAKE_PATH = re.compile(
    rb"(?i:add_subdirectory)\s*\(\s*\"?(?P<directory>[\w./-]+)|(?i:include)\s*\(\s*(?P<module>[\w/-]+)\s*\)"
    rb"|(?i:find_package)\s*\(\s*(?P<package>\w+)|(?<![\w./-])(?P<file>[\w./-]+\.\w+)"
)
_PATH_TEMPLATES = {"directory": "{}/CMakeLists.txt", "module": "{}.cmake", "package": "Find{}.cmake", "file": "{}"}
_WORD_BYTE = re.compile(rb"\w")
_MAX_PREFIX_BYTES = 200


def find_leftovers(plan: Plan, project: Project) -> RetirementLeftovers:
    """Return what the retirements in `plan` leave for review."""
    results = filter_results(plan.applied_occurrences, lambda _, occurrence: occurrence.rule.is_retirement)
    callers = {
        Location.from_offset(source, occurrence.start)
        for source, occurrences in results
        for occurrence in occurrences
        if occurrence.needs_review
    }
    macros: set[bytes] = set()
    reference_names: dict[str, bytes] = {}
    for source, occurrences in results:
        edits = (edit for edit in deduplicate_edits(occurrences) if isinstance(edit, DeadCodeEdit))
        deleted_text = b"\n".join(source.content[edit.start : edit.end] for edit in edits)
        macros.update(_iter_defined_macros(deleted_text, source.language))
        for written_path, name in _iter_references(deleted_text, source.language):
            if resolved_path := _resolve_path(written_path, source.path, project.paths_by_basename):
                reference_names[resolved_path] = name
    macros -= {encode(occurrence.old) for _, occurrences in results for occurrence in occurrences}
    candidates = _Candidates(macros, reference_names)
    new_contents = {change.path: change.after for change in plan.changes if change.edits}
    # The changed files eliminate most candidates, and with them most matches in the rest of the repository.
    candidates.search_contents(new_contents)
    candidates.search_files(project, [path for path in project.tree.paths if path not in new_contents])
    return RetirementLeftovers(
        sorted(callers),
        sorted(map(decode, candidates.undefined_macros & candidates.tested_macros)),
        sorted(candidates.unreferenced_files),
    )


class _Usage(NamedTuple):
    path: str
    name: bytes
    is_test: bool
    is_definition: bool


class _Candidates:
    """The macros and files of the deleted code, without those that a searched text defines or refers to."""

    def __init__(self, macros: set[bytes], reference_names: Mapping[str, bytes]) -> None:
        self.undefined_macros = set(macros)
        self.tested_macros: set[bytes] = set()
        self.unreferenced_files = dict(reference_names)
        """By path, the name that any reference to the file contains."""

    def search_contents(self, contents: Mapping[str, bytes]) -> None:
        """Eliminate the candidates that `contents`, which are by path, use."""
        if names := self._list_names():
            scanner = Scanner(list(map(create_literal_pattern, names)))
            self._record_usages(
                self._find_usages(names, path, text, scanner.scan(text, path)) for path, text in contents.items()
            )

    def search_files(self, project: Project, paths: Sequence[str]) -> None:
        """Eliminate the candidates that the files at `paths` use."""
        names = self._list_names()
        patterns = list(map(create_literal_pattern, names))
        self._record_usages(project.search_texts(patterns, paths, partial(self._find_usages, names)))

    def _list_names(self) -> list[bytes]:
        return sorted({*self.undefined_macros, *self.unreferenced_files.values()})

    def _find_usages(self, names: Sequence[bytes], path: str, text: bytes, matches: list[SearchMatch]) -> set[_Usage]:
        """Return the usages at those `matches` of `names` that are whole names."""
        language = detect_language(path)
        listed_macros = set(_iter_defined_macros(text, language)) if matches and language is Language.CMAKE else set()
        usages = set()
        for index, end in matches:
            name = names[index]
            start = end - len(name)
            line_prefix = text[max(0, start - _MAX_PREFIX_BYTES) : start].rpartition(b"\n")[2]
            is_option = line_prefix.endswith(b"-D")
            if _WORD_BYTE.match(text, end) or (_WORD_BYTE.match(line_prefix[-1:]) and not is_option):
                continue
            is_test = language is Language.CPP and bool(_TEST_PREFIX.match(line_prefix))
            is_definition = is_option or name in listed_macros or name in _DEFINE_DIRECTIVE.findall(line_prefix + name)
            usages.add(_Usage(path, name, is_test, is_definition))
        return usages

    def _record_usages(self, usages_by_file: Iterable[set[_Usage]]) -> None:
        paths_by_name = defaultdict(set)
        for usage in chain.from_iterable(usages_by_file):
            paths_by_name[usage.name].add(usage.path)
            if usage.is_test:
                self.tested_macros.add(usage.name)
            if usage.is_definition:
                self.undefined_macros.discard(usage.name)
        self.unreferenced_files = {
            path: name for path, name in self.unreferenced_files.items() if paths_by_name[name] <= {path}
        }


def _iter_defined_macros(text: bytes, language: Language) -> Iterator[bytes]:
    if language is not Language.CMAKE:
        yield from _DEFINE_DIRECTIVE.findall(text)
        return
    yield from _DEFINE_OPTION.findall(text)
    for arguments in _DEFINITION_COMMAND.findall(text):
        yield from _MACRO_ARGUMENT.findall(arguments)


def _iter_references(text: bytes, language: Language) -> Iterator[tuple[str, bytes]]:
    """Yield each path that `text` refers to, with the name that any other reference to it must contain."""
    if language is Language.CPP:
        for _, header in INCLUDE.findall(text):
            yield decode(header), posixpath.basename(header)
    elif language is Language.CMAKE:
        for reference in _CMAKE_PATH.finditer(text):
            assert reference.lastgroup
            name = reference[reference.lastgroup].rstrip(b"/")
            if basename := posixpath.basename(name):
                yield _PATH_TEMPLATES[reference.lastgroup].format(decode(name)), basename


def _resolve_path(written_path: str, referrer: str, paths_by_basename: Mapping[str, Sequence[str]]) -> str | None:
    """Return the file at `written_path` relative to `referrer`, or else the only file with that suffix, or None."""
    candidates = paths_by_basename.get(posixpath.basename(written_path), ())
    relative_path = posixpath.normpath(posixpath.join(posixpath.dirname(referrer), written_path))
    if relative_path in candidates:
        return relative_path
    matching_paths = [path for path in candidates if has_path_suffix(path, written_path.lstrip("/"))]
    return matching_paths[0] if len(matching_paths) == 1 else None
