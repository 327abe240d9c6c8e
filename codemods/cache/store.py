"""A bounded directory of JSON tables. Each is replaced atomically, so no process needs a lock."""

import json
import os
import stat
import zlib
from contextlib import suppress
from hashlib import sha1
from typing import Any

MAX_STORE_BYTES = 128 << 20
_CHECKSUM_LENGTH = 8

Table = dict[str, Any]


class TableStore:
    """An I/O error is never raised: a table that cannot be read is empty, and one that cannot be written is lost."""

    def __init__(self, directory: str) -> None:
        self._directory = directory

    def load_table(self, key: str) -> Table:
        """Return the table that was saved under `key`. It is empty if its file is missing or corrupt."""
        path = self._get_path(key)
        try:
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_STORE_BYTES:
                return {}
            with open(path, "rb") as file:
                checksum, payload = file.read(_CHECKSUM_LENGTH), file.read()
            table = json.loads(payload) if checksum == _compute_checksum(key, payload) else None
        except (OSError, ValueError):
            return {}
        # The modification time is the eviction order.
        with suppress(OSError):
            os.utime(path)
        return table if isinstance(table, dict) else {}

    def save_table(self, key: str, table: Table) -> None:
        """Store `table` under `key`, then evict the least recently used files above `MAX_STORE_BYTES`."""
        payload = json.dumps(table, separators=(",", ":"), check_circular=False).encode()
        path = self._get_path(key)
        temporary_path = f"{path}.{os.urandom(8).hex()}.tmp"
        try:
            if not os.path.lexists(self._directory):
                os.mkdir(self._directory)
            # Eviction must not delete the files of a link's target.
            if os.path.islink(self._directory):
                return
            with open(temporary_path, "xb") as file:
                file.write(_compute_checksum(key, payload) + payload)
            os.replace(temporary_path, path)
            self._evict_files()
        except OSError:
            with suppress(OSError):
                os.unlink(temporary_path)

    def _get_path(self, key: str) -> str:
        return os.path.join(self._directory, sha1(key.encode(), usedforsecurity=False).hexdigest())

    def _evict_files(self) -> None:
        usage_records = []
        for entry in list(os.scandir(self._directory)):
            with suppress(FileNotFoundError):
                status = entry.stat(follow_symlinks=False)
                usage_records.append((status.st_mtime_ns, status.st_size, entry.path))
        total_bytes = 0
        for _, size, path in sorted(usage_records, reverse=True):
            total_bytes += size
            if total_bytes > MAX_STORE_BYTES:
                with suppress(OSError):
                    os.unlink(path)


def _compute_checksum(key: str, payload: bytes) -> bytes:
    """Return the header of a table's file. It covers `key`, so a file with another table's content is rejected."""
    return b"%0*x" % (_CHECKSUM_LENGTH, zlib.crc32(payload, zlib.crc32(key.encode())))
