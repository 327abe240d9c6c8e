"""Deferred imports for the parts of a working tree that most runs do not need."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.git.attributes import AttributeReader
    from codemods.workspace.sparse_files import SparseFiles


def list_files_without_git(root: str) -> list[str]:
    """Return the sorted paths below the directory `root` that no .gitignore file excludes."""
    from codemods.workspace.directory_walk import walk_directory

    return sorted(walk_directory(root))


def open_attribute_reader(root: str, *, is_repository: bool) -> AttributeReader:
    """Return the reader of the git attributes in the directory `root`."""
    from codemods.git.attributes import AttributeReader

    return AttributeReader(root, is_repository=is_repository)


def open_sparse_files(root: str) -> SparseFiles:
    """Return the reader of the files outside the sparse checkout at `root`."""
    from codemods.workspace.sparse_files import SparseFiles

    return SparseFiles(root)
