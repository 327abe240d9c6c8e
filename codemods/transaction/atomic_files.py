"""Read, replace, move and delete files atomically, and never through a symbolic link."""

import errno
import os
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from codemods.base.edits import TextEdit, apply_edits
from codemods.base.errors import CodemodsError
from codemods.base.paths import collect_directories, iter_parent_directories
from codemods.transaction.metadata import FileMetadata, read_metadata, write_metadata
from codemods.transaction.registry import move_across_file_systems
from codemods.transaction.threads import run_in_threads

NEW_FILE_METADATA = FileMetadata(stat.S_IFREG | 0o644)
_HASHED_CHUNK_BYTES = 1 << 16
ABSENT = "absent"
"""The fingerprint of a path without a file."""


class FileState(NamedTuple):
    metadata: FileMetadata
    data: bytes
    """For a symbolic link, its target."""
    edits: tuple[TextEdit, ...] = ()
    """Applied on demand, so that a large plan is in memory once."""

    @property
    def content(self) -> bytes:
        """`data` with the edits applied."""
        return apply_edits(self.data, self.edits)

    def compute_fingerprint(self) -> str:
        """Return a string that identifies the file as git does: by type, executable bit and content."""
        return _format_fingerprint(self.metadata.mode, sha256(self.content).hexdigest())


class AtomicFileWriter:
    """Paths are relative to `root`. A file is replaced or deleted only if it is unchanged since it was read."""

    def __init__(self, root: str) -> None:
        self._prefix = os.path.join(root, "")
        self._signatures: dict[str, tuple[int, ...] | None] = {}
        self._staged_paths: dict[str, str] = {}
        self._symlink_cache: dict[str, bool] = {}

    def exists(self, path: str) -> bool:
        """Return whether `path` is a file or a symbolic link."""
        return self._get_file_status(path) is not None

    def is_available(self, path: str) -> bool:
        """Return whether a file can be created at `path` without replacing anything."""
        blocked_by_file = any(self.exists(directory) for directory in iter_parent_directories(path))
        return not blocked_by_file and not os.path.lexists(self._prefix + path)

    def is_writable(self, path: str) -> bool:
        """Return whether the user may edit `path`."""
        return os.access(self._prefix + path, os.W_OK) or os.path.islink(self._prefix + path)

    def ensure_directories_writable(self, paths: Iterable[str]) -> None:
        """Raise PermissionError unless the user may create and delete each of `paths`."""
        for directory in {self._find_existing_parent(path) for path in paths}:
            if not os.access(self._prefix + directory, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES), self._prefix + directory)

    def find_symlinked_directories(self, paths: Iterable[str]) -> list[str]:
        """Return the ancestors of `paths` that are symbolic links."""
        directories = sorted(collect_directories(paths))
        return [directory for directory in directories if os.path.islink(self._prefix + directory)]

    def read(self, path: str) -> FileState | None:
        """Return the file at `path`, or None if there is none."""
        status = self._record_file_status(path)
        if status is None:
            return None
        metadata = read_metadata(self._prefix + path, status)
        if stat.S_ISLNK(status.st_mode):
            return FileState(metadata, os.fsencode(os.readlink(self._prefix + path)))
        with open(self._prefix + path, "rb", buffering=0) as file:
            return FileState(metadata, file.readall())

    def read_fingerprint(self, path: str) -> str:
        """Return the fingerprint of `path`, in constant memory."""
        status = self._record_file_status(path)
        if status is None:
            return ABSENT
        digest = sha256()
        if stat.S_ISLNK(status.st_mode):
            digest.update(os.fsencode(os.readlink(self._prefix + path)))
        elif stat.S_ISREG(status.st_mode):
            # `hashlib.file_digest` allocates a buffer on each call, which takes longer than hashing a small file.
            with open(self._prefix + path, "rb", buffering=0) as file:
                while chunk := file.read(_HASHED_CHUNK_BYTES):
                    digest.update(chunk)
        return _format_fingerprint(status.st_mode, digest.hexdigest())

    def read_directories(self, paths: Iterable[str]) -> dict[str, FileMetadata]:
        """Return the metadata of each existing ancestor of `paths`."""
        directories = {}
        for directory in collect_directories(paths):
            status = self._get_status(directory)
            if status and stat.S_ISDIR(status.st_mode):
                directories[directory] = read_metadata(self._prefix + directory, status)
        return directories

    def stage(self, states: Mapping[str, FileState]) -> None:
        """Write `states` to temporary files, so that a full disk is detected before any file changes.

        Hard links to one file remain linked to each other if they get the same content.
        """
        first_paths: dict[tuple[str, str], str] = {}
        link_sources = {}
        for path, state in states.items():
            directory = self._find_existing_parent(path)
            self._staged_paths[path] = self._get_temporary_path(path, directory)
            if group := state.metadata.hard_link_group:
                first_path = first_paths.setdefault((group, state.compute_fingerprint()), path)
                if first_path != path:
                    link_sources[path] = first_path
        distinct_paths = [path for path in states if path not in link_sources]
        run_in_threads(lambda path: _create_file(self._staged_paths[path], states[path]), distinct_paths)
        for path, first_path in link_sources.items():
            os.link(self._staged_paths[first_path], self._staged_paths[path])

    def publish(self, paths: Iterable[str], directories: Mapping[str, FileMetadata]) -> None:
        """Rename the staged file of each of `paths` into place. New directories get the metadata in `directories`."""
        paths = list(paths)
        for path in paths:
            if self._signatures.get(path) is None:
                self._create_parents(path, directories)
        run_in_threads(self._publish_file, paths)

    def move(self, source: str, target: str, directories: Mapping[str, FileMetadata]) -> None:
        """Rename `source` to `target`, which must not exist. New directories get the metadata in `directories`."""
        self._create_parents(target, directories)
        if os.path.lexists(self._prefix + target):
            raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), self._prefix + target)
        try:
            os.rename(self._prefix + source, self._prefix + target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            move_across_file_systems(self._prefix + source, self._prefix + target)
            self._record_file_status(target)
        else:
            self._signatures[target] = self._signatures.get(source)
        self._signatures[source] = None
        self._symlink_cache.clear()

    def touch(self, path: str) -> None:
        """Set the modification time of `path` to the current time, if the user may."""
        is_unmodified = self._is_unmodified(path)
        with suppress(PermissionError, NotImplementedError):
            os.utime(self._prefix + path, follow_symlinks=False)
        if is_unmodified:
            self._record_file_status(path)

    def delete(self, path: str) -> None:
        """Delete the file at `path`."""
        self._ensure_unmodified(path)
        os.unlink(self._prefix + path)
        self._signatures[path] = None
        self._symlink_cache.clear()

    def remove_temporary_files(self, paths: Collection[str]) -> None:
        """Delete the files that were staged for `paths`, by this process or by an earlier one."""
        temporary_names = {format_temporary_name(path, "tmp") for path in paths}
        for directory in ("", *collect_directories(paths)):
            if os.path.isdir(self._prefix + directory) and os.access(self._prefix + directory, os.R_OK):
                for name in temporary_names.intersection(os.listdir(self._prefix + directory)):
                    os.unlink(os.path.join(self._prefix + directory, name))

    def remove_empty_directories(self, directories: Iterable[str]) -> None:
        """Delete those of `directories` that are empty, deepest first."""
        for directory in sorted(directories, reverse=True):
            if self._get_status(directory):
                with suppress(OSError):
                    os.rmdir(self._prefix + directory)

    def _record_file_status(self, path: str) -> os.stat_result | None:
        status = self._get_file_status(path)
        self._signatures[path] = _get_stat_signature(status)
        return status

    def _is_unmodified(self, path: str) -> bool:
        return _get_stat_signature(self._get_file_status(path)) == self._signatures.get(path)

    def _ensure_unmodified(self, path: str) -> None:
        if not self._is_unmodified(path):
            raise OSError(0, "it was modified after it was read", self._prefix + path)

    def _get_file_status(self, path: str) -> os.stat_result | None:
        status = self._get_status(path)
        return None if status is None or stat.S_ISDIR(status.st_mode) else status

    def _get_status(self, path: str) -> os.stat_result | None:
        if self._is_behind_symlink(path.rpartition("/")[0]):
            return None
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return None if self._differs_in_case(path) else status

    def _is_behind_symlink(self, directory: str) -> bool:
        """Return whether `directory` or one of its ancestors is a symbolic link."""
        if directory and directory not in self._symlink_cache:
            is_parent_linked = self._is_behind_symlink(directory.rpartition("/")[0])
            self._symlink_cache[directory] = is_parent_linked or os.path.islink(self._prefix + directory)
        return self._symlink_cache.get(directory, False)

    def _differs_in_case(self, path: str) -> bool:
        """A case-insensitive file system finds `A` although only `a` exists."""
        if not self._is_case_insensitive:
            return False
        components = (os.path.split(self._prefix + prefix) for prefix in (path, *iter_parent_directories(path)))
        return any(name not in os.listdir(directory) for directory, name in components)

    @cached_property
    def _is_case_insensitive(self) -> bool:
        names = os.listdir(self._prefix)
        return any(name.swapcase() not in names and os.path.lexists(self._prefix + name.swapcase()) for name in names)

    def _find_existing_parent(self, path: str) -> str:
        for directory in iter_parent_directories(path):
            status = self._get_status(directory)
            if status and stat.S_ISDIR(status.st_mode):
                return directory
        return ""

    def _get_temporary_path(self, path: str, directory: str) -> str:
        return os.path.join(self._prefix + directory, format_temporary_name(path, "tmp"))

    def _create_parents(self, path: str, directories: Mapping[str, FileMetadata]) -> None:
        parent = path.rpartition("/")[0]
        if os.path.isdir(self._prefix + parent):
            return
        self._create_parents(parent, directories)
        if metadata := directories.get(parent):
            os.mkdir(self._prefix + parent, stat.S_IMODE(metadata.mode))
            write_metadata(self._prefix + parent, metadata)
        else:
            os.mkdir(self._prefix + parent)

    def _publish_file(self, path: str) -> None:
        self._ensure_unmodified(path)
        os.replace(self._staged_paths.pop(path), self._prefix + path)


def write_files(root: str, contents: Mapping[str, bytes]) -> None:
    """Write a few configuration files, each atomically, without the journal."""
    files = AtomicFileWriter(root)
    try:
        symlinks = files.find_symlinked_directories(contents)
        states = {}
        for path, data in contents.items():
            current_state = files.read(path)
            states[path] = FileState(current_state.metadata if current_state else NEW_FILE_METADATA, data)
            if stat.S_ISLNK(states[path].metadata.mode):
                symlinks.append(path)
        if symlinks:
            raise CodemodsError(
                f"{symlinks[0]}: a symbolic link, and nothing is written through one. Replace it, or edit it manually."
            )
        files.remove_temporary_files(contents)
        files.stage(states)
        files.publish(states, {})
    except OSError as error:
        files.remove_temporary_files(contents)
        raise CodemodsError(f"{', '.join(contents)}: cannot write: {error.strerror}.") from None


def format_temporary_name(path: str, extension: str) -> str:
    """Return a file name that a later process can derive from `path` again."""
    return f".codemods-{sha256(os.fsencode(path)).hexdigest()[:16]}.{extension}"


def _format_fingerprint(mode: int, digest: str) -> str:
    return f"{stat.S_IFMT(mode) | mode & stat.S_IXUSR:o}:{digest}"


def _get_stat_signature(status: os.stat_result | None) -> tuple[int, ...] | None:
    return None if status is None else (status.st_ino, status.st_size, status.st_mtime_ns)


def _create_file(path: str, state: FileState) -> None:
    if stat.S_ISLNK(state.metadata.mode):
        os.symlink(os.fsdecode(state.content), path)
    else:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(state.content)
    write_metadata(path, state.metadata)
