"""Maps the paths of Python files to the names that import them, and back, with no configuration."""

import sys
from collections.abc import Iterable, Iterator
from copy import copy

from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.module_index import ModuleIndex, ModulePath, split_module_path
from codemods.syntax.python.definitions import QualifiedName

DEFAULT_SOURCE_ROOTS = ("src", "python", "lib")


class ModuleResolver:
    """Immutable: each answer depends only on the project and the query. The `with_*` methods derive views."""

    def __init__(self, database: SemanticDatabase) -> None:
        self.project = database.project
        self._index = database.get_model(ModuleIndex)
        self._packages = self._index.packages
        self._pinned_roots: dict[str, ModulePath] = {}
        """The module path of each top-level name that `with_import_roots` has fixed."""
        self._root_cache: dict[QualifiedName, ModulePath | None] = {}

    def with_import_roots(self, names: Iterable[QualifiedName]) -> "ModuleResolver":
        """Return a view in which each top-level name denotes the package that best matches its first use in `names`."""
        view = copy(self)
        view._pinned_roots = dict(self._pinned_roots)
        for name in names:
            root = self._get_import_root(name)
            if root is not None:
                view._pinned_roots.setdefault(name[0], root)
        return view

    def with_packages(self, packages: Iterable[ModulePath]) -> "ModuleResolver":
        """Return a view in which `packages` are packages too, as they were before a move or will be after it."""
        view = copy(self)
        view._packages = self._packages.union(packages)
        view._root_cache = {}
        return view

    def list_packages_in(self, directory: ModulePath) -> list[ModulePath]:
        """Return the packages at or below `directory`."""
        return [package for package in self._packages if package[: len(directory)] == directory]

    def has_python(self, module_path: ModulePath) -> bool:
        """Return whether `module_path` is a module, or a directory that contains one."""
        return module_path in self._index.module_paths

    def get_module_path(self, name: QualifiedName) -> ModulePath | None:
        """Return where the module `name` is or would be, or None if its top-level package is external."""
        root = self._get_import_root(name) if name else None
        return None if root is None else (*root, *name[1:])

    def is_module(self, name: QualifiedName) -> bool:
        """Return whether `name` is a module or package of the project."""
        module_path = self.get_module_path(name)
        return module_path == () or module_path in self._index.module_paths

    def is_imported_namespace_package(self, name: str) -> bool:
        """Return whether the top-level directory `name`, which has no `__init__.py`, is imported as a package."""
        module_path = self.get_module_path((name,))
        return module_path is not None and self._index.is_imported_directory(module_path)

    def get_module_file(self, name: QualifiedName) -> str | None:
        """Return the path of the file that defines the module `name`, if the project has one."""
        module_path = self.get_module_path(name)
        return None if module_path is None else self._index.files.get(module_path)

    def get_file_at(self, module_path: ModulePath) -> str | None:
        """Return the path of the module or package initializer at `module_path`, if the project has one."""
        return self._index.files.get(module_path)

    def get_module_name(self, module_path: ModulePath) -> QualifiedName:
        """Return the most likely name that imports `module_path`."""
        for top_level_name, root in self._pinned_roots.items():
            if root and module_path[: len(root)] == root:
                return (top_level_name, *module_path[len(root) :])
        return next(self.iter_module_names(module_path))

    def get_package_name(self, directory: Iterable[str]) -> QualifiedName:
        """Return the name of the package that a module in `directory` belongs to."""
        return self.get_module_name((*directory, "_"))[:-1]

    def iter_module_names(self, module_path: ModulePath) -> Iterator[QualifiedName]:
        """Yield the names that may import `module_path`, the most likely first."""
        depths = range(1, len(module_path) + 1)
        package_depth = next((depth for depth in depths if module_path[:depth] in self._packages), 0)
        is_in_source_root = (
            len(module_path) > 1
            and module_path[0] in DEFAULT_SOURCE_ROOTS
            and (package_depth != 1 or module_path[:2] in self._packages)
        )
        if not is_in_source_root and self._index.root_package:
            yield (self._index.root_package, *module_path)
        if package_depth:
            yield module_path[package_depth - 1 :]
        yield module_path[1:] if is_in_source_root else module_path

    def resolve_import(self, name: QualifiedName, importer: str) -> QualifiedName:
        """Return the full name of the module that `import name` denotes in the file at the path `importer`.

        A script imports its siblings by their unqualified names, and other scripts through `sys.path`.
        """
        directory = tuple(importer.split("/")[:-1])
        sibling = (*directory, name[0])
        if self._is_importable_sibling(sibling, importer):
            return (*self.get_module_name(sibling), *name[1:]) if directory else name
        candidates = self._index.paths_by_unqualified_name.get(name[0], [])
        if len(candidates) == 1 and candidates[0] in self._index.files and self._is_in_script_directory(candidates[0]):
            source = self.project.get_file(importer)
            if source and b"sys.path" in source.content:
                return (*self.get_module_name(candidates[0]), *name[1:])
        return name

    def _is_importable_sibling(self, sibling: ModulePath, importer: str) -> bool:
        if sibling not in self._index.files:
            return False
        if sibling[:-1] not in self._packages:
            return True
        return sibling != split_module_path(importer) and self._is_in_script_directory(sibling)

    def _get_import_root(self, name: QualifiedName) -> ModulePath | None:
        if name[0] in self._pinned_roots:
            return self._pinned_roots[name[0]]
        if name not in self._root_cache:
            self._root_cache[name] = self._select_import_root(name)
        return self._root_cache[name]

    def _select_import_root(self, name: QualifiedName) -> ModulePath | None:
        """Return the module path of `name[0]`: of several candidates, the one with the longest prefix of `name`."""
        index = self._index
        if name[0] in sys.stdlib_module_names and name[:1] not in index.files:
            return None

        def count_submodules(root: ModulePath) -> int:
            return max(count for count in range(len(name)) if self.has_python((*root, *name[1 : count + 1])))

        def rank_root(root: ModulePath) -> tuple[int, bool, bool, int]:
            return count_submodules(root), root[:-1] not in self._packages, root in index.files, -len(root)

        candidates = filter(self._can_be_top_level, index.paths_by_unqualified_name.get(name[0], ()))
        best_root = max(candidates, key=rank_root, default=None)
        is_confirmed = best_root is not None and (len(name) == 1 or count_submodules(best_root) > 0)
        if not is_confirmed and name[0] == index.root_package:
            return ()
        return best_root

    def _is_in_script_directory(self, module_path: ModulePath) -> bool:
        """A directory of scripts may have an `__init__.py`, although its files never import each other through it."""
        directory = module_path[:-1]
        if module_path[-1] in sys.stdlib_module_names or not directory or directory[:-1] in self._packages:
            return False
        return not self._index.has_package_imports(directory)

    def _can_be_top_level(self, module_path: ModulePath) -> bool:
        directory = module_path[:-1]
        is_in_source_root = len(directory) == 1 and directory[0] in DEFAULT_SOURCE_ROOTS
        if module_path not in self._index.files:
            return not directory or is_in_source_root
        # Source roots and directories of test helpers are put on sys.path even if they have an __init__.py.
        is_on_sys_path = (is_in_source_root and module_path in self._packages) or "test" in "".join(directory)
        return directory not in self._packages or is_on_sys_path or self._is_in_script_directory(module_path)
