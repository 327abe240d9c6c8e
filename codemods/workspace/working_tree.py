"""The files on disk: their root, their paths and their contents."""

import errno
import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.encoding import is_binary
from codemods.base.errors import CodemodsError
from codemods.base.limits import MAX_FILE_BYTES
from codemods.git.discovery import discover_repository, find_ancestor_containing
from codemods.git.process import GitProcess, get_git_directory
from codemods.workspace.file_tree import EntryKind, FileAttributes, UnreadableEntry
from codemods.workspace.path_filter import PathFilter
from codemods.workspace.registry import list_files_without_git, open_attribute_reader, open_sparse_files

if TYPE_CHECKING:
    from codemods.git.attributes import AttributeReader
    from codemods.workspace.sparse_files import SparseFiles

_INITIAL_READ_BYTES = 120_000  # Most files fit, and malloc serves it without a system call.
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_LISTING_OPTIONS = ("-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
_MAX_PATHSPECS = 30  # Git compares every index entry with each pathspec.
_UNREADABLE_DIRECTORY_WARNING = r"(?ms)^warning: could not open directory '(.*?)': ([^\n]*)$"


class _Listing(NamedTuple):
    paths: list[str]
    warnings: str = ""


class WorkingTree:
    def __init__(self, start: str | os.PathLike[str]) -> None:
        """Open the repository of the directory `start`; without git, the nearest directory with a rule file."""
        self.start = os.path.realpath(start)
        if not os.path.isdir(self.start):
            raise CodemodsError(f"{os.fspath(start)}: no such directory. Check the path.")
        repository = discover_repository(self.start)
        self.has_git = repository is not None
        if repository:
            self.root = repository.root
        else:
            self.root = find_ancestor_containing(self.start, "codemods.toml") or self.start
        self._environment_git_directory = repository.git_directory if repository else None
        self._prefix = os.path.join(self.root, "")
        self._listing_process: GitProcess | None = None
        self._cleanup_functions: list[Callable[[], None]] = []

    @cached_property
    def git_directory(self) -> str:
        """The absolute git directory. Raises if git refuses the repository."""
        return get_git_directory(self.root)

    def require_git(self, option: str) -> None:
        """Raise, naming `option`, unless this is a git repository."""
        if not self.has_git:
            raise CodemodsError(f"{self.root}: {option} needs a git repository.")

    def start_listing(self) -> None:
        """Start git's listing of the files, so that it runs while the caller loads the rules."""
        if self.has_git:
            self._get_listing_process()

    def close(self) -> None:
        """Stop the git processes."""
        for clean_up in self._cleanup_functions:
            clean_up()

    @property
    def paths(self) -> Sequence[str]:
        """The sorted paths of every file, link and submodule that is not ignored."""
        return self._listing.paths

    def select_listed_paths(self, paths: Collection[str]) -> set[str]:
        """Return those of `paths` that `self.paths` contains. A few are queried without listing the whole tree."""
        if not self.has_git or self._listing_process or len(paths) > _MAX_PATHSPECS:
            return set(self.paths).intersection(paths)
        arguments = ("ls-files", *_LISTING_OPTIONS, "--", *paths)
        return set(GitProcess(self.root, *arguments, environment={"GIT_LITERAL_PATHSPECS": "1"}).read_records())

    def get_unreadable_directories(self) -> dict[str, str]:
        """Return the reason for each directory that git could not list, by its prefix: `a/b/`, empty for the root.

        Without git, an unreadable directory raises CodemodsError.
        """
        warnings = re.findall(_UNREADABLE_DIRECTORY_WARNING, self._listing.warnings)
        return {"" if directory == "." else directory: reason for directory, reason in warnings}

    def _get_listing_process(self) -> GitProcess:
        if self._listing_process is None:
            # `get_unreadable_directories` parses git's warnings, so they must not be translated.
            self._listing_process = GitProcess(self.root, "ls-files", *_LISTING_OPTIONS, environment={"LC_ALL": "C"})
            self._cleanup_functions.append(self._listing_process.stop)
        return self._listing_process

    @cached_property
    def _listing(self) -> _Listing:
        if not self.has_git:
            return _Listing(list_files_without_git(self.root))
        process = self._get_listing_process()
        # A nested repository is listed with a slash at its end.
        paths = sorted([path.removesuffix("/") for path in process.read_records()])
        if self._environment_git_directory:
            # Git lists its own files as untracked if GIT_DIR is in the working tree and is not named `.git`.
            git_prefix = os.path.relpath(self._environment_git_directory, self.root).replace(os.sep, "/") + "/"
            paths = [path for path in paths if not path.startswith(git_prefix)]
        return _Listing(paths, process.stderr)

    def read(self, path: str) -> bytes | UnreadableEntry:
        """Return the content of the regular file at `path`, or the reason that there is none."""
        try:
            descriptor = os.open(self._prefix + path, _READ_FLAGS)
            try:
                data = os.read(descriptor, _INITIAL_READ_BYTES)
                return data if len(data) < _INITIAL_READ_BYTES else _read_large_file(descriptor, data)
            finally:
                os.close(descriptor)
        except OSError as error:
            return self._classify_read_error(path, error)

    def read_sparse_file(self, path: str) -> bytes | UnreadableEntry:
        """Return git's copy of a file outside the sparse checkout."""
        return self._sparse_files.read(path)

    def get_attributes(self, path: str) -> FileAttributes:
        """Return the git attributes of `path`, which need not exist."""
        return self._attributes.get_attributes(path) if self._attributes else FileAttributes()

    @cached_property
    def _sparse_files(self) -> "SparseFiles":
        sparse_files = open_sparse_files(self.root)
        self._cleanup_functions.append(sparse_files.close)
        return sparse_files

    @cached_property
    def _attributes(self) -> "AttributeReader | None":
        if not (self.has_git or any(path.endswith(".gitattributes") for path in self.paths)):
            return None
        reader = open_attribute_reader(self.root, is_repository=self.has_git)
        self._cleanup_functions.append(reader.close)
        return reader

    def read_config_file(self, path: str) -> bytes | None:
        """Return the content of a configuration file, following symbolic links, or None if it does not exist."""
        try:
            with open(self._prefix + path, "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise CodemodsError(f"{path}: cannot be read: {error.strerror}.") from None

    def build_path_filter(
        self, arguments: Iterable[str | os.PathLike[str]], *, may_have_moved: bool = False
    ) -> PathFilter:
        """Return the filter for `arguments`, which are paths relative to `start`. No argument selects every path.

        With `may_have_moved`, a tracked file need not exist: an earlier batch of a hook may have moved it.
        """
        files, directories = set(), []
        for argument in [os.fspath(path_like) for path_like in arguments]:
            absolute_path = os.path.join(self.start, argument)
            exists = os.path.lexists(absolute_path) or (may_have_moved and self._is_tracked(absolute_path))
            if not (argument and exists):
                raise CodemodsError(f"{argument}: no such file or directory. Paths are relative to {self.start}.")
            is_directory = os.path.isdir(absolute_path)
            parent, name = (absolute_path, "") if is_directory else os.path.split(absolute_path)
            real_path = os.path.join(os.path.realpath(parent), name)
            if not real_path.startswith(self._prefix):
                raise CodemodsError(f"{argument}: outside {self.root}. Use -C to work in another repository.")
            path = real_path.removeprefix(self._prefix).replace(os.sep, "/")
            if is_directory:
                directories.append(path)
            else:
                files.add(path)
        return PathFilter(frozenset(files), tuple(directories)) if files or directories else PathFilter()

    def _is_tracked(self, absolute_path: str) -> bool:
        return self.has_git and os.path.relpath(absolute_path, self.root).replace(os.sep, "/") in self._path_set

    @cached_property
    def _path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def _sparse_paths(self) -> frozenset[str]:
        if not self.has_git:
            return frozenset()
        records = GitProcess(self.root, "ls-files", "-t", "-z").read_records()
        return frozenset(record.removeprefix("S ") for record in records if record.startswith("S "))

    def _classify_read_error(self, path: str, error: OSError) -> UnreadableEntry:
        absolute_path = self._prefix + path
        if error.errno in (errno.ENOENT, errno.ENOTDIR):
            # A sparse file is listed too, so an unlisted path needs no further git process.
            is_unlisted = "_listing" in vars(self) and path not in self._path_set
            is_sparse = not is_unlisted and path in self._sparse_paths
            return UnreadableEntry(EntryKind.SPARSE if is_sparse else EntryKind.MISSING)
        if os.path.islink(absolute_path):
            return UnreadableEntry(EntryKind.LINK, os.readlink(absolute_path))
        if os.path.isdir(absolute_path):
            return UnreadableEntry(EntryKind.SUBMODULE)
        return UnreadableEntry(EntryKind.UNREADABLE, error.strerror or "")


def _read_large_file(descriptor: int, initial_bytes: bytes) -> bytes | UnreadableEntry:
    status = os.fstat(descriptor)
    if status.st_size > MAX_FILE_BYTES or not stat.S_ISREG(status.st_mode):
        return UnreadableEntry(EntryKind.OVERSIZE_BINARY if is_binary(initial_bytes) else EntryKind.OVERSIZE)
    os.lseek(descriptor, 0, os.SEEK_SET)
    with open(descriptor, "rb", buffering=0, closefd=False) as stream:
        return stream.readall()
