"""The entry point of cross-file queries."""

from collections.abc import Callable
from typing import Any, TypeVar

from codemods.project.project import Project

Model = TypeVar("Model")


class SemanticDatabase:
    """A project, and the one instance of each model of it. A model never sees the rules."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._models: dict[object, Any] = {}

    def get_model(self, model_class: Callable[["SemanticDatabase"], Model]) -> Model:
        """Return the instance of `model_class`, which is constructed from this database on first use."""
        if model_class not in self._models:
            self._models[model_class] = model_class(self)
        model: Model = self._models[model_class]
        return model
