"""The results of per-file queries, by query, version of the analysis and content hash."""

import os
import sys
from collections.abc import Iterator, Sequence
from hashlib import sha1
from typing import Any, Protocol

from codemods.base.parallel import MIN_PARALLEL_ITEMS, parallel_filter_map
from codemods.cache.content_ids import MIN_UNSAVED_ENTRIES, BlobIds, ContentIds, WorkingTreeIds
from codemods.cache.store import Table, TableStore
from codemods.git.process import GitCommandError, get_git_directory
from codemods.workspace.file_tree import FileTree
from codemods.workspace.git_tree import GitTree, compute_blob_id
from codemods.workspace.working_tree import WorkingTree

CACHE_DIRECTORY_NAME = "codemods-cache"
_PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(__file__))
_ANALYSIS_PACKAGES = ("base", "cache", "project", "search", "semantic", "syntax")


class FactQuery(Protocol):
    """A function of a file's text. Its result, the fact, is a JSON value, or None if the file has none."""

    key: str
    """Identifies the function and all of its other arguments."""

    def prepare(self) -> None:
        """Compute what all workers need, before they are forked. Otherwise `compute_fact` does that on demand."""

    def read_file(self, path: str) -> tuple[bytes | None, bool]:
        """Return the text at `path`, if any, and whether it is the file's own bytes under any git attributes."""

    def compute_fact(self, path: str, text: bytes | None) -> Any:
        """Return the fact of `text`. `path` is only for an error message."""


class FactCache:
    def __init__(self, store: TableStore, content_ids: ContentIds, analysis_version: str) -> None:
        self._store = store
        self._content_ids = content_ids
        self._analysis_version = analysis_version

    def collect_facts(self, query: FactQuery, paths: Sequence[str]) -> list[Any]:
        """Return the fact of each of `paths`. Only the files that the cache lacks are analysed, and then added."""
        table_key = f"{self._analysis_version} {query.key}"
        table = self._store.load_table(table_key)
        ids_by_path = dict(zip(paths, self._content_ids.list_ids(paths), strict=True))
        missing_paths = [path for path, content_id in ids_by_path.items() if content_id not in table]

        def analyze_file(path: str) -> tuple[str, str | None, Any]:
            # The id is that of the analysed bytes, so a concurrent write cannot associate it with another fact.
            text, is_cacheable = query.read_file(path)
            content_id = compute_blob_id(text) if is_cacheable and text is not None else None
            return path, content_id, None if content_id in table else query.compute_fact(path, text)

        if len(missing_paths) >= MIN_PARALLEL_ITEMS:
            query.prepare()
        saved_count = len(table)
        computed_ids, uncached_facts = {}, {}
        for path, content_id, fact in parallel_filter_map(analyze_file, missing_paths):
            ids_by_path[path] = content_id
            if content_id is None:
                uncached_facts[path] = fact
            else:
                computed_ids[path] = content_id
                table.setdefault(content_id, fact)
        self._content_ids.record_ids(computed_ids)
        if len(table) - saved_count >= MIN_UNSAVED_ENTRIES:
            self._store.save_table(table_key, _prune_table(table, list(ids_by_path.values())))
        return [table[content_id] if (content_id := ids_by_path[path]) else uncached_facts[path] for path in paths]


def open_fact_cache(tree: FileTree, start_time_ns: int) -> FactCache | None:
    """Return the cache of `tree`, no file of which was read before `start_time_ns`, or None if it can have none."""
    if not (isinstance(tree, GitTree) or (isinstance(tree, WorkingTree) and tree.has_git)):
        return None
    try:
        store = TableStore(os.path.join(get_git_directory(tree.root), CACHE_DIRECTORY_NAME))
        analysis_version = compute_analysis_version()
    except (GitCommandError, OSError):
        return None
    if isinstance(tree, GitTree):
        return FactCache(store, BlobIds(tree.entries), analysis_version)
    return FactCache(store, WorkingTreeIds(tree, store, start_time_ns), analysis_version)


def compute_analysis_version() -> str:
    """Return a digest that changes with the interpreter, the installation, and any edit of the analysis modules."""
    signatures = [
        signature
        for package in _ANALYSIS_PACKAGES
        for signature in _iter_module_signatures(os.path.join(_PACKAGE_DIRECTORY, package))
    ]
    return sha1(ascii((sys.version, sorted(signatures))).encode(), usedforsecurity=False).hexdigest()


def _iter_module_signatures(directory: str) -> Iterator[tuple[str, int, int]]:
    for entry in list(os.scandir(directory)):
        if entry.is_file():
            status = entry.stat()
            yield entry.path, status.st_size, status.st_mtime_ns
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _iter_module_signatures(entry.path)


def _prune_table(table: Table, used_ids: Sequence[str | None]) -> Table:
    """Return `table`, without its unused entries if they are the majority. Until then they serve other branches."""
    if len(table) <= 2 * len(used_ids):
        return table
    return {content_id: table[content_id] for content_id in used_ids if content_id}
