"""The mode, owner and extended attributes of a file or directory."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_UNSUPPORTED_ERRORS = (errno.EPERM, errno.EACCES, errno.ENOTSUP, errno.ENODATA, errno.EINVAL)


class FileMetadata(NamedTuple):
    """Every field is a JSON value, so that the journal stores it unchanged."""

    mode: int
    user_id: int = -1
    group_id: int = -1
    extended_attributes: dict[str, str] | None = None
    """Values are hexadecimal. None keeps the attributes that a new file inherits."""
    hard_link_group: str | None = None
    """Identifies the inode, if it has more than one link."""


def read_metadata(path: str, status: os.stat_result) -> FileMetadata:
    """Return the metadata of `path`, whose `os.lstat` result is `status`."""
    has_hard_links = stat.S_ISREG(status.st_mode) and status.st_nlink > 1
    hard_link_group = f"{status.st_dev}:{status.st_ino}" if has_hard_links else None
    return FileMetadata(status.st_mode, status.st_uid, status.st_gid, _read_attributes(path), hard_link_group)


def write_metadata(path: str, metadata: FileMetadata) -> None:
    """Set as much of `metadata` on `path` as the user's privileges and the file system allow."""
    status = os.lstat(path)
    # Separate calls, because an unprivileged user can set the group but not the owner.
    if metadata.group_id not in (-1, status.st_gid):
        with _suppress_unsupported():
            os.lchown(path, -1, metadata.group_id)
    if metadata.user_id not in (-1, status.st_uid):
        with _suppress_unsupported():
            os.lchown(path, metadata.user_id, -1)
    if stat.S_ISLNK(metadata.mode):
        return
    if metadata.extended_attributes is not None:
        _write_attributes(path, metadata.extended_attributes)
    os.chmod(path, stat.S_IMODE(metadata.mode))


def _read_attributes(path: str) -> dict[str, str]:
    attributes = {}
    if sys.platform == "linux":
        with _suppress_unsupported():
            for name in os.listxattr(path, follow_symlinks=False):
                with _suppress_unsupported():
                    attributes[name] = os.getxattr(path, name, follow_symlinks=False).hex()
    return attributes


def _write_attributes(path: str, attributes: dict[str, str]) -> None:
    if sys.platform == "linux":
        for inherited_name in _read_attributes(path).keys() - attributes.keys():
            with _suppress_unsupported():
                os.removexattr(path, inherited_name)
        for name, value in attributes.items():
            with _suppress_unsupported():
                os.setxattr(path, name, bytes.fromhex(value))


@contextmanager
def _suppress_unsupported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED_ERRORS:
            raise
