"""Repository paths: relative to the root, with forward slashes."""

import re
from collections.abc import Iterable, Iterator

_TEST_PATH = r"(?:^|/)(?:(?:unit)?test(?:s|suite|cases?|utils?)?[/_.]|testing/|conftest\.py)|_tests?[/.]"


def iter_parent_directories(path: str) -> Iterator[str]:
    """Yield the parent directories of `path`, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def collect_directories(paths: Iterable[str]) -> set[str]:
    """Return the parent directories of all `paths`, without the root."""
    return {directory for path in paths for directory in iter_parent_directories(path)}


def has_path_suffix(path: str, suffix: str) -> bool:
    """Return whether the trailing components of `path`, or all of them, are those of `suffix`."""
    return f"/{path}".endswith(f"/{suffix}")


def is_repository_path(path: str) -> bool:
    """Return whether `path` is a normalized path below the root and outside `.git`."""
    parts = path.replace("\\", "/").lower().split("/")
    return {"", ".", "..", ".git"}.isdisjoint(parts) and "\0" not in path and path[1:2] != ":"


def is_test_path(path: str) -> bool:
    """Return whether the file at `path` contains tests or their support code."""
    return re.search(_TEST_PATH, path) is not None


def is_internal_test_path(path: str) -> bool:
    """Return whether `path` is a test path outside a `testing` package, which is an API for other projects."""
    return is_test_path(path) and "testing" not in path.split("/")


def get_path_stems(path: str) -> set[str]:
    """Return each component of `path`: whole, without its last suffix, and without any suffix."""
    parts = path.split("/")
    stems = set(parts)
    for part in parts:
        if "." in part:
            stems.update((part.rpartition(".")[0], part.partition(".")[0]))
    return stems


def get_module_stem(path: str) -> str:
    """Return the basename of `path` without any suffix, unless that is empty. `a/__init__.py` has that of `a`."""
    basename = path.removesuffix("/__init__.py").rpartition("/")[2]
    return basename.partition(".")[0] or basename
