"""Whether a file is compiled as C, as C++ or as both. For a header, that depends on the files that include it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.base.enums import Language
from codemods.syntax.cpp.file_kinds import is_translation_unit

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel


class Dialects:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def is_compiled_as_c(self, path: str) -> bool:
        """Return whether `path` is a C file, or a header that one includes."""
        return path.endswith(".c") or (path.endswith(".h") and path in self._c_paths)

    def is_only_c(self, path: str) -> bool:
        """Return whether `path` is compiled as C, and never as C++."""
        return path.endswith(".c") or (self.is_compiled_as_c(path) and path not in self._cpp_paths)

    @cached_property
    def _c_paths(self) -> set[str]:
        paths = self._model.project.list_paths_by_language(Language.CPP)
        return self._collect_included_paths(path for path in paths if path.endswith(".c"))

    @cached_property
    def _cpp_paths(self) -> set[str]:
        paths = self._model.project.list_paths_by_language(Language.CPP)
        return self._collect_included_paths(
            path for path in paths if is_translation_unit(path) and not path.endswith(".c")
        )

    def _collect_included_paths(self, unit_paths: Iterable[str]) -> set[str]:
        pending = list(unit_paths)
        reached_paths = set(pending)
        while pending:
            new_paths = set(self._model.includes.get_direct_includes(pending.pop())) - reached_paths
            reached_paths |= new_paths
            pending += new_paths
        return reached_paths
