"""Semantic models of files that exist only in memory."""

from codemods.project.project import Project
from codemods.semantic.database import SemanticDatabase
from tests.support.memory import MemoryTree


def create_model(model_class, files):
    """Return the `model_class` of `files`, which maps paths to text."""
    return SemanticDatabase(Project(MemoryTree(files), frozenset())).get_model(model_class)
