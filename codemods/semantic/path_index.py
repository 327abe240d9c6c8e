"""Match a written path against known paths. Includes, path literals and names inside paths all resolve through it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods.semantic.database import SemanticDatabase


class PathResolution(NamedTuple):
    target: str
    base: str
    """The directory to which the written path is relative."""
    prefix: str = ""
    """The text that precedes a root-relative path in the written path, such as the repository's name."""
    is_file_relative: bool = False
    """Whether `base` is the directory of the file that contains the written path."""


class PathIndex:
    """Paths by their trailing components. A query does not visit every path that has the same basename."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = dict.fromkeys(paths)
        self._paths_by_suffix: dict[str, list[str]] = defaultdict(list)
        self._subdivided_suffixes: set[str] = set()
        for path in self._paths:
            self._paths_by_suffix[path.rpartition("/")[2]].append(path)

    def resolve_path(self, text: str) -> list[PathResolution]:
        """Return the paths that end with `text`, then those with which `text` ends, at a component boundary."""
        resolutions = [
            PathResolution(path, path.removesuffix(text).removesuffix("/")) for path in self.find_by_suffix(text)
        ]
        return resolutions + [resolution for resolution in list_prefix_splits(text) if resolution.target in self._paths]

    def find_by_suffix(self, suffix: str) -> Sequence[str]:
        """Return the paths whose trailing components are those of `suffix`, in their original order."""
        *directories, matched_suffix = suffix.split("/")
        for directory in reversed(directories):
            if matched_suffix not in self._paths_by_suffix:
                return ()
            self._subdivide_suffix(matched_suffix)
            matched_suffix = f"{directory}/{matched_suffix}"
        return self._paths_by_suffix.get(matched_suffix, ())

    def _subdivide_suffix(self, suffix: str) -> None:
        """Index the paths that end with `suffix` by one more component."""
        if suffix in self._subdivided_suffixes:
            return
        self._subdivided_suffixes.add(suffix)
        for path in self._paths_by_suffix[suffix]:
            if path != suffix:
                directory = posixpath.basename(path.removesuffix(f"/{suffix}"))
                self._paths_by_suffix[f"{directory}/{suffix}"].append(path)


def index_project_files(database: SemanticDatabase) -> PathIndex:
    """Return the index of the project's files. Obtain it with `database.get_model(index_project_files)`."""
    return PathIndex(database.project.tree.paths)


def list_prefix_splits(text: str) -> list[PathResolution]:
    """Return each split of `text` into a prefix and a root-relative path, by prefix length. No path need exist."""
    return [PathResolution(text[slash.end() :], "", prefix=text[: slash.end()]) for slash in re.finditer("/", text)]


def join_path(directory: str, relative_path: str) -> str:
    """Return the normalized path of `relative_path` in `directory`. The root is the empty string."""
    path = posixpath.normpath(posixpath.join(directory, relative_path))
    return "" if path == "." else path


def strip_relative_prefix(text: str) -> str:
    """Return `text` without its leading `/`, `./` and `../` components."""
    return re.sub(r"\A(?:\.{0,2}/)+", "", text)
