"""The Python modules and packages of a project, by module path."""

import re
import sys
from collections import Counter, defaultdict
from functools import cached_property

from codemods.base.encoding import decode, encode
from codemods.search.scanner import SearchMatch, SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.source_file import SourceFile

ModulePath = tuple[str, ...]
"""The components of a module's path without its suffix, or of a package's directory."""

PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
_MAX_TOP_LEVEL_NAMES = 500
_ROOT_PACKAGE_SAMPLE_SIZE = 300


def split_module_path(path: str) -> ModulePath:
    """Return the module path of the file or directory at `path`."""
    stem = path.rpartition(".")[0] if path.endswith(PYTHON_SUFFIXES) else path
    parts = tuple(stem.split("/"))
    return parts[:-1] if parts[-1] == "__init__" else parts


def is_package_initializer(path: str) -> bool:
    """Return whether `path` is the `__init__` file of a package."""
    return path.startswith("__init__.") or "/__init__." in path


class ModuleIndex:
    """The properties of a project's Python files that do not depend on a choice of import root."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        # In reverse, so that `a.py` takes precedence over `a.pyi`.
        self.files = {
            split_module_path(path): path
            for path in reversed(self._project.tree.paths)
            if path.endswith(PYTHON_SUFFIXES)
        }
        self.packages = frozenset(module for module, path in self.files.items() if is_package_initializer(path))
        self.module_paths = {module[:length] for module in self.files for length in range(1, len(module) + 1)}
        """The modules, and every directory that contains one."""
        self._has_package_imports: dict[ModulePath, bool] = {}

    @cached_property
    def paths_by_unqualified_name(self) -> dict[str, list[ModulePath]]:
        """The sorted `module_paths`, grouped by their final component."""
        groups: dict[str, list[ModulePath]] = {}
        for module_path in sorted(self.module_paths):
            groups.setdefault(module_path[-1], []).append(module_path)
        return groups

    @cached_property
    def _files_by_directory(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in self.files.values():
            groups[path.rpartition("/")[0]].append(path)
        return dict(groups)

    def has_package_imports(self, directory: ModulePath) -> bool:
        """Return whether a file in `directory` has a relative import, or an import through that directory's name."""
        if directory not in self._has_package_imports:
            name = re.escape(encode(directory[-1]))
            pattern = re.compile(rb"(?m)^[ \t]*(?:from +\.|(?:from|import) +[\w.]*\b%s\b)" % name)
            sources = map(self._project.get_file, self._files_by_directory.get("/".join(directory), ()))
            self._has_package_imports[directory] = any(source and pattern.search(source.content) for source in sources)
        return self._has_package_imports[directory]

    def is_imported_directory(self, directory: ModulePath) -> bool:
        """Return whether a file imports a module of `directory` through the name of that directory."""
        children = sorted(path[-1] for path in self.module_paths if path[:-1] == directory)
        alternatives = b"|".join(re.escape(encode(child)) for child in children[:_MAX_TOP_LEVEL_NAMES])
        pattern = rb"(?:from|import) +%s(?:\.| +import +)(?:%s)\b" % (re.escape(encode(directory[-1])), alternatives)
        paths = list(self.files.values())
        return bool(self._project.search([SearchPattern(pattern, first_match_only=True)], paths, lambda *_: True))

    @cached_property
    def root_package(self) -> str | None:
        """The name under which the repository imports its top-level directories, if it is itself a package."""
        top_level_packages = {path[-1] for path in self.packages if path and path[:-1] not in self.packages}
        for name, _ in self._count_root_prefixes().most_common():
            if name not in sys.stdlib_module_names and name not in top_level_packages:
                return name
        directory_name = self._project.tree.root.replace("\\", "/").rpartition("/")[2]
        return directory_name if () in self.packages and directory_name.isidentifier() else None

    def _count_root_prefixes(self) -> Counter[str]:
        """Count the files that import a top-level directory as `prefix.directory`, in an evenly spaced sample."""
        names = sorted({path[0] for path in self.module_paths if path[0].isidentifier() and path[0].isascii()})
        pattern = rb"(?:from|import) (\w+)\.((?:%s)\b[\w.]*)" % "|".join(names[:_MAX_TOP_LEVEL_NAMES]).encode()
        has_root_initializer = () in self.packages

        def find_prefixes(source: SourceFile, matches: list[SearchMatch]) -> list[str]:
            prefixes = set()
            for prefix, remainder in re.findall(pattern, source.content):
                module_path = tuple(decode(remainder).split("."))
                if has_root_initializer or (len(module_path) > 1 and module_path[:2] in self.module_paths):
                    prefixes.add(decode(prefix))
            return sorted(prefixes)

        sample = sorted(self.files.values())[:: len(self.files) // _ROOT_PACKAGE_SAMPLE_SIZE + 1]
        results = self._project.search([SearchPattern(pattern, first_match_only=True)], sample, find_prefixes)
        return Counter(prefix for prefixes in results for prefix in prefixes)
