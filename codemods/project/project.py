"""The repository as analysis sees it: paths, source files and searches."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from codemods.base.declared_encodings import can_decode, convert_to_utf8, find_declared_encoding, may_be_wide_text
from codemods.base.encoding import is_binary
from codemods.base.enums import Language
from codemods.base.parallel import MIN_PARALLEL_ITEMS, parallel_filter_map
from codemods.project.analysis_budget import AnalysisBudget
from codemods.search.scanner import Scanner, SearchMatch, SearchPattern
from codemods.syntax.source_file import SourceFile, detect_language
from codemods.workspace.file_tree import EntryKind, FileTree, UnreadableEntry
from codemods.workspace.working_tree import WorkingTree

Result = TypeVar("Result")

# A search visits each file once, so keeping every content and syntax tree would only cost memory.
_MAX_UNCLAIMED_BYTES = 1 << 20
_MAX_SCANNED_SOURCE_BYTES = 1 << 20
_MAX_REQUESTED_SOURCE_BYTES = 8 << 20
_MAX_RETAINED_BYTES = 64 << 20
_GIT_METADATA_PATHS = frozenset({".gitmodules", ".git-blame-ignore-revs"})
_LFS_POINTER_PREFIX = b"version https://git-lfs.github.com/spec/"


class IrregularContent(NamedTuple):
    """The content of a file that is binary, declares an encoding, or is outside the sparse checkout."""

    data: bytes
    """UTF-8 if `encoding` is set; otherwise the file's own bytes."""
    is_binary: bool = False
    encoding: str | None = None
    is_checked_out: bool = True


Content = bytes | IrregularContent | UnreadableEntry
"""Plain bytes for an ordinary text file."""


class Project:
    """Owns the one `SourceFile` of each path, and so everything that is lexed or parsed from it."""

    def __init__(self, tree: FileTree, rule_files: frozenset[str]) -> None:
        self.tree = tree
        self.start_time_ns = time.time_ns()
        """The project has read no file before this time."""
        self._excluded_paths = rule_files | _GIT_METADATA_PATHS
        self._contents: dict[str, Content] = {}
        self._unclaimed_bytes = 0
        self._sources: dict[str, SourceFile] = {}
        self._open_sources: WeakValueDictionary[str, SourceFile] = WeakValueDictionary()
        """Also the files that a search matched, for as long as anything refers to them."""
        self._scanned_sources = AnalysisBudget(_MAX_SCANNED_SOURCE_BYTES)
        self._requested_sources = AnalysisBudget(_MAX_REQUESTED_SOURCE_BYTES)
        self._shared_sources: dict[str, SourceFile] | None = None

    def derive(self, tree: FileTree) -> "Project":
        """Return the project of `tree`, an edited version of this one. Unchanged files are not analysed again."""
        project = Project(tree, self._excluded_paths)
        project._shared_sources = dict(self._sources) if self._shared_sources is None else self._shared_sources
        project._scanned_sources, project._requested_sources = self._scanned_sources, self._requested_sources
        return project

    def _intern_source(self, path: str, text: bytes) -> SourceFile:
        sources = self._open_sources if self._shared_sources is None else self._shared_sources
        source = sources.get(path)
        if source is None or source.content != text:
            source = sources[path] = SourceFile(path, text)
        return source

    def start_listing(self) -> None:
        """Start git's listing of the paths, so that it runs while the caller imports an analysis."""
        if isinstance(self.tree, WorkingTree):
            self.tree.start_listing()

    @cached_property
    def files(self) -> frozenset[str]:
        """Every path of the tree."""
        return frozenset(self.tree.paths)

    @cached_property
    def directories(self) -> frozenset[str]:
        """Every directory that contains a path of the tree. The root is the empty string."""
        directories = {path.rpartition("/")[0] for path in self.tree.paths}
        for directory in list(directories):
            while (directory := directory.rpartition("/")[0]) not in directories:
                directories.add(directory)
        return frozenset(directories)

    @cached_property
    def paths_by_basename(self) -> dict[str, list[str]]:
        """The paths of the tree by their last component."""
        paths = defaultdict(list)
        for path in self.tree.paths:
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    def list_paths_by_language(self, language: Language) -> list[str]:
        """Return the paths whose name indicates `language`."""
        return self._paths_by_language[language]

    @cached_property
    def _paths_by_language(self) -> dict[Language, list[str]]:
        paths: dict[Language, list[str]] = {language: [] for language in Language}
        for path in self.tree.paths:
            paths[detect_language(path)].append(path)
        return paths

    def set_language(self, paths: Sequence[str], language: Language) -> None:
        """Assign `language` to `paths`, whose names indicate none."""
        self._paths_by_language[language] = sorted({*self._paths_by_language[language], *paths})
        for source in filter(None, map(self.get_file, paths)):
            source.language = language
            source.release_analyses()

    def is_excluded_file(self, path: str, data: bytes) -> bool:
        """Return whether no rule applies to the file: a rule file, git's metadata or an LFS pointer."""
        return path in self._excluded_paths or data.startswith(_LFS_POINTER_PREFIX)

    def read_content(self, path: str) -> Content:
        """Return the content at `path`, converted to UTF-8 if it declares another encoding."""
        if path in self._contents:
            return self._contents[path]
        return self._load_content(path, self.tree.read(path))

    def read_text(self, path: str) -> bytes:
        """Return the text at `path` without retaining the file. It is empty for a binary or unreadable file."""
        return get_text(self.read_content(path)) or b""

    def retain_contents(self, paths: Sequence[str]) -> None:
        """Keep the contents of `paths` in memory, up to a limit, for a caller that will search them many times."""
        available_bytes = _MAX_RETAINED_BYTES
        for path in paths:
            content = self._contents[path] = self.read_content(path)
            available_bytes -= len(get_text(content) or b"")
            if available_bytes < 0:
                break

    def scan_file(self, path: str, scanner: Scanner) -> tuple[Content, list[SearchMatch]] | None:
        """Return the content at `path` and its matches, or None for a text file that has no match.

        A binary or unreadable file is not scanned.
        """
        content = self._contents.get(path)
        if content is None:
            data = self.tree.read(path)
            is_cached = self._unclaimed_bytes < _MAX_UNCLAIMED_BYTES
            # Most files have no match, which ASCII patterns show before the encoding is known.
            if not is_cached and isinstance(data, bytes) and scanner.is_ascii and not may_be_wide_text(data):
                if not (matches := scanner.scan(data, path)):
                    return None
                if (content := self._load_content(path, data)) is data:
                    return content, matches
            else:
                content = self._load_content(path, data)
        if (text := get_text(content)) is None:
            return content, []
        matches = scanner.scan(text, path)
        return (content, matches) if matches else None

    def _load_content(self, path: str, data: bytes | UnreadableEntry) -> Content:
        if not isinstance(data, bytes):
            return self._contents.setdefault(path, self._read_absent_file(path, data))
        content = data if is_utf8(data) and not is_binary(data) else self._decode(path, data)
        if self._unclaimed_bytes < _MAX_UNCLAIMED_BYTES:
            self._unclaimed_bytes += len(data)
            self._contents[path] = content
        return content

    def _read_absent_file(self, path: str, entry: UnreadableEntry) -> Content:
        data = self.tree.read_sparse_file(path) if entry.kind is EntryKind.SPARSE else entry
        return IrregularContent(data, is_binary(data), is_checked_out=False) if isinstance(data, bytes) else data

    def _decode(self, path: str, data: bytes) -> Content:
        encoding = find_declared_encoding(data, self.tree.get_attributes(path).working_tree_encoding)
        utf8_data = convert_to_utf8(data, encoding) if encoding else None
        if utf8_data is not None and not is_binary(utf8_data):
            return IrregularContent(utf8_data, encoding=encoding)
        return IrregularContent(data, is_binary=True) if is_binary(data) else data

    def get_file(self, path: str) -> SourceFile | None:
        """Return the text file at `path`, or None if there is none."""
        source = self._sources.get(path)
        if source is None:
            content = self._contents[path] = self.read_content(path)
            if (text := get_text(content)) is None:
                return None
            source = self._sources[path] = self._intern_source(path, text)
        self._scanned_sources.remove(source)
        self._requested_sources.add(source)
        return source

    def open_match(self, path: str, text: bytes) -> SourceFile:
        """Return the source file of `path`, in whose content `text` a search has found a match."""
        source = self._sources.get(path)
        if source is None or source.content != text:
            source = self._intern_source(path, text)
            if path in self._contents:
                self._sources.setdefault(path, source)
        if source not in self._requested_sources:
            self._scanned_sources.add(source)
        return source

    def retain_file(self, source: SourceFile) -> SourceFile:
        """Return the project's own object for `source`, which is kept from now on. It may come from a worker."""
        retained_source = self._sources.setdefault(source.path, source)
        return retained_source if retained_source.content == source.content else source

    def find_matching_patterns(self, patterns: Sequence[SearchPattern]) -> set[int]:
        """Return the indexes of the `patterns` that match anywhere in the repository."""
        matches_by_file = self.search_texts(patterns, self.tree.paths, lambda _path, _text, matches: matches)
        return {pattern_index for matches in matches_by_file for pattern_index, _ in matches}

    def find_matching_paths(self, patterns: Sequence[SearchPattern], paths: Sequence[str]) -> list[str]:
        """Return the text files among `paths` in which one of `patterns` matches."""
        return self.search_texts(patterns, paths, lambda path, _text, _matches: path)

    def search(
        self,
        patterns: Sequence[SearchPattern],
        paths: Sequence[str],
        analyze: Callable[[SourceFile, list[SearchMatch]], Result | None],
    ) -> list[Result]:
        """Return the results of `analyze`, other than None, for the text files among `paths` that have a match."""
        return self.search_texts(
            patterns, paths, lambda path, text, matches: analyze(self.open_match(path, text), matches)
        )

    def search_texts(
        self,
        patterns: Sequence[SearchPattern],
        paths: Sequence[str],
        analyze: Callable[[str, bytes, list[SearchMatch]], Result | None],
        *,
        min_parallel_paths: int = MIN_PARALLEL_ITEMS,
    ) -> list[Result]:
        """Like `search`, for an `analyze` that needs only the path and the text. This evicts no derived data."""
        if not (patterns and paths):
            return []
        scanner = Scanner(patterns)

        def search_file(path: str) -> Result | None:
            scanned_file = self.scan_file(path, scanner)
            if scanned_file is None:
                return None
            content, matches = scanned_file
            text = get_text(content)
            if text is None or self.is_excluded_file(path, text):
                return None
            return analyze(path, text, matches)

        return parallel_filter_map(search_file, paths, min_parallel_items=min_parallel_paths)


def is_utf8(data: bytes) -> bool:
    """Return whether `data` is valid UTF-8, so that no declared encoding applies to it."""
    return data.isascii() or can_decode(data, "utf-8")


def get_text(content: Content) -> bytes | None:
    """Return the bytes of `content` if it is text."""
    if isinstance(content, bytes):
        return content
    return content.data if isinstance(content, IrregularContent) and not content.is_binary else None
