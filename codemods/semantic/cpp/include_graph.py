"""Which repository files each C++ file includes, in any `#if` branch and without the build's include paths."""

import posixpath
from collections.abc import Set
from functools import cached_property

from codemods.base.encoding import decode
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.hierarchy import find_reachable
from codemods.semantic.path_index import index_project_files, join_path, strip_relative_prefix
from codemods.semantic.system_headers import SYSTEM_HEADERS
from codemods.syntax.cpp.directives import INCLUDE

_MAX_CACHED_CLOSURES = 256
_TEST_LIBRARY_DIRECTORIES = ("gtest/", "gmock/")


class IncludeGraph:
    """Obtain it with `database.get_model(IncludeGraph)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._path_index = database.get_model(index_project_files)
        self._direct_includes: dict[str, set[str]] = {}
        self._recent_closures: dict[str, set[str]] = {}
        self._known_includers: dict[str, set[str]] = {}
        self._generated_header_includers: set[str] = set()
        self._dependency_includers: set[str] = set()

    def resolve_include(self, including_path: str, header: str) -> list[str]:
        """Return the paths that `#include "header"` in `including_path` may denote, or those of its template.

        The first of these that exists is the result: the file relative to `including_path`, the files that
        `PathIndex.resolve_path` returns, the only file with that basename.
        """
        relative_path = join_path(posixpath.dirname(including_path), header)
        if relative_path in self._project.files:
            return [relative_path]
        if resolutions := self._path_index.resolve_path(strip_relative_prefix(header)):
            return [resolution.target for resolution in resolutions]
        basename, paths_by_basename = posixpath.basename(header), self._project.paths_by_basename
        candidates = paths_by_basename.get(basename) or paths_by_basename.get(f"{basename}.in", [])
        return candidates if len(candidates) == 1 else []

    def get_direct_includes(self, path: str) -> set[str]:
        """Return the paths that the `#include` directives of `path` may denote."""
        if path not in self._direct_includes:
            included_paths = self._direct_includes[path] = set()
            for opener, header_bytes in INCLUDE.findall(self._project.read_text(path)):
                header = decode(header_bytes)
                targets = self.resolve_include(path, header)
                included_paths.update(targets)
                if not targets and self._may_be_generated(header, is_quoted=opener == b'"'):
                    self._generated_header_includers.add(path)
                elif not targets and _is_third_party_header(header):
                    self._dependency_includers.add(path)
        return self._direct_includes[path]

    def _may_be_generated(self, header: str, *, is_quoted: bool) -> bool:
        directory, slash, _ = header.partition("/")
        return directory in self._directory_names if slash else is_quoted

    @cached_property
    def _directory_names(self) -> set[str]:
        return {posixpath.basename(directory) for directory in self._project.directories}

    def get_transitive_includes(self, path: str) -> Set[str]:
        """Return `path` and the paths that it includes at any depth."""
        if path not in self._recent_closures:
            if len(self._recent_closures) >= _MAX_CACHED_CLOSURES:
                del self._recent_closures[next(iter(self._recent_closures))]
            self._recent_closures[path] = {path} | find_reachable(path, self.get_direct_includes)
        return self._recent_closures[path]

    def includes_file(self, path: str, header_path: str) -> bool:
        """Return whether `get_transitive_includes(path)` has `header_path`. The search stops at a known includer."""
        includers = self._known_includers.setdefault(header_path, {header_path})
        visited, chain = {path}, [path]
        while chain and chain[-1] not in includers:
            unvisited = self.get_direct_includes(chain[-1]) - visited
            if unvisited:
                chain.append(min(unvisited & includers or unvisited))
                visited.add(chain[-1])
            else:
                chain.pop()
        includers.update(chain)
        return bool(chain)

    def may_include_generated_header(self, path: str) -> bool:
        """Return whether `path` includes, at any depth, a header that the project lacks and may generate."""
        return not self._generated_header_includers.isdisjoint(self.get_transitive_includes(path))

    def includes_dependency(self, path: str) -> bool:
        """Return whether `path` includes, at any depth, a header that is neither the project's nor a standard one."""
        included_paths = self.get_transitive_includes(path)
        return self.may_include_generated_header(path) or not self._dependency_includers.isdisjoint(included_paths)


def _is_third_party_header(header: str) -> bool:
    """The headers of C++ have no suffix. Those of C and POSIX, and of test libraries, declare few member names."""
    return "." in header and header not in SYSTEM_HEADERS and not header.startswith(_TEST_LIBRARY_DIRECTORIES)
