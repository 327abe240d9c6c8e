"""Loaders for the modules that are imported only after a file matches, which keeps them out of a hook's start-up."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codemods.refactorings.files.move_map import FileMoveMap
    from codemods.refactorings.files.reference_rewriter import PathReferenceRewriter
    from codemods.refactorings.python.packaging.rewriter import PackagingRewriter


def load_move_map() -> "type[FileMoveMap]":
    """Return the class that maps old paths to new paths."""
    from codemods.refactorings.files.move_map import FileMoveMap

    return FileMoveMap


def load_packaging_rewriter() -> "type[PackagingRewriter]":
    """Return the class that updates Python path expressions and packaging settings."""
    from codemods.refactorings.python.packaging.rewriter import PackagingRewriter

    return PackagingRewriter


def load_reference_rewriter() -> "type[PathReferenceRewriter]":
    """Return the class that updates the references to moved paths."""
    from codemods.refactorings.files.reference_rewriter import PathReferenceRewriter

    return PathReferenceRewriter
