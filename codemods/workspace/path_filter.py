"""The paths that a command was given."""

from collections.abc import Sequence
from typing import NamedTuple

ALL_PATHS = ""


class PathFilter(NamedTuple):
    files: frozenset[str] = frozenset()
    directories: tuple[str, ...] = ("",)
    """Each ends with a slash. The root is the empty string."""
    selected_names: frozenset[str] | None = None
    """The only names to change."""
    analyzed_paths: frozenset[str] | None = None
    """The only files to search and change. Conflicts are then detected in these alone."""
    exempted_names: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a path, or `ALL_PATHS`, and a name that is not renamed there."""

    @property
    def is_unrestricted(self) -> bool:
        """Whether every path and every name is selected."""
        return "" in self.directories and self.selected_names is None

    def contains(self, path: str) -> bool:
        """Return whether `path` is a selected file or is in a selected directory."""
        return path in self.files or path.startswith(self.directories)

    def select(self, paths: Sequence[str]) -> Sequence[str]:
        """Return those of `paths` that the filter contains."""
        return paths if self.is_unrestricted else [path for path in paths if self.contains(path)]
