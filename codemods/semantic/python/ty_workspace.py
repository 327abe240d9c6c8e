"""The temporary copy of a project's Python files that ty analyses."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from pathlib import Path

from codemods.base.encoding import BOM, decode
from codemods.project.project import get_text
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.language_server import Position
from codemods.semantic.python.libraries import get_environment_prefix
from codemods.semantic.python.module_index import PYTHON_SUFFIXES, ModuleIndex, ModulePath
from codemods.semantic.python.module_resolver import DEFAULT_SOURCE_ROOTS, ModuleResolver
from codemods.syntax.source_file import SourceFile, cache_per_file, normalize_lone_cr

# Matching too much only copies a file that ty does not read, and is much faster than parsing.
_FROM_CLAUSE = re.compile(r"from[ \t]+([\w.]+)[\s\\]+import")
_IMPORT_CLAUSE = re.compile(r"import\b[ \t]*(\([^)]*|(?:\\\r?\n|[^\n])*)")
_UNDECODABLE_BYTE = re.compile("[\udc80-\udcff]")


class TyWorkspace:
    def __init__(self, database: SemanticDatabase, directory: Path) -> None:
        self._project = database.project
        self._index = database.get_model(ModuleIndex)
        self._modules = database.get_model(ModuleResolver)
        self.root = directory / "workspace"
        self._source_root = self.root / (self._index.root_package or "project-root")
        self.environment = {"HOME": str(directory), "XDG_CACHE_HOME": str(directory / "cache")}
        """Without PATH and the user's variables, ty finds no program to run and no other configuration."""

    def write_files(self, queried_paths: Iterable[str]) -> None:
        """Write the configuration, the files at `queried_paths` and the modules that they may import."""
        pending_paths = list(queried_paths)
        visited_names: set[str] = set()
        written_paths = set()
        while pending_paths:
            path = pending_paths.pop()
            if path not in written_paths:
                written_paths.add(path)
                names = self._copy_file(path) - visited_names
                visited_names |= names
                pending_paths += (module_path for name in names for module_path in self._list_module_files(name))
        self._source_root.mkdir(parents=True, exist_ok=True)
        settings = {"root": self._list_import_roots(), "python": get_environment_prefix(), "python-platform": "all"}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())
        (self.root / "ty.toml").write_text("[environment]\n" + "".join(lines), "utf-8", "replace")

    def _copy_file(self, path: str) -> set[str]:
        """Copy the file at `path`, and return the unqualified names of its packages and of what it imports."""
        content = get_text(self._project.read_content(path))
        directories = path.split("/")[:-1]
        if content is None or ".." in directories:
            return set()
        text = get_server_text(content)
        copy_path = self.get_copy_path(path)
        copy_path.parent.mkdir(parents=True, exist_ok=True)
        copy_path.write_bytes(text.encode())
        statements = " ".join((*_FROM_CLAUSE.findall(text), *_IMPORT_CLAUSE.findall(text)))
        return {"__init__", *directories, *re.findall(r"\w+", statements)}

    def _list_module_files(self, name: str) -> list[str]:
        """Return the files of each module or package with the unqualified `name`, stubs included."""
        module_paths = [()] if name == "__init__" else self._index.paths_by_unqualified_name.get(name, [])
        stems = ["/".join(parts) for path in module_paths for parts in (path, (*path, "__init__"))]
        return [stem + suffix for stem in stems for suffix in PYTHON_SUFFIXES if stem + suffix in self._project.files]

    def _list_import_roots(self) -> list[str]:
        """Return the directories from which absolute imports resolve as they do in `ModuleResolver`."""
        packages = self._index.packages
        roots: list[ModulePath] = [(name,) for name in DEFAULT_SOURCE_ROOTS if self._modules.has_python((name,))]
        for package in sorted(packages, key=lambda package: (len(package), package)):
            is_top_level = bool(package) and package[:-1] not in packages
            if is_top_level and self._is_only_package_with_its_name(package):
                roots.append(package[:-1])
        directories = [self._source_root, *(self._source_root.joinpath(*root) for root in roots)]
        if self._index.root_package:
            directories.insert(0, self.root)
        # ty rejects a root that does not exist.
        copied_directories = filter(Path.is_dir, dict.fromkeys(directories))
        return [directory.relative_to(self.root).as_posix() for directory in copied_directories]

    def _is_only_package_with_its_name(self, package: ModulePath) -> bool:
        packages = self._index.packages
        same_name_paths = self._index.paths_by_unqualified_name[package[-1]]
        return [path for path in same_name_paths if path in packages and path[:-1] not in packages] == [package]

    def get_copy_path(self, path: str) -> Path:
        """Return the path of the copy of the project's `path`."""
        return self._source_root / path

    def get_project_path(self, copy_path: Path) -> str | None:
        """Return the project's path of which `copy_path` is the copy, or None for any other file."""
        is_copy = copy_path.is_relative_to(self._source_root)
        return copy_path.relative_to(self._source_root).as_posix() if is_copy else None

    def get_source(self, path: str) -> SourceFile:
        """Return the project's text file at `path`, which exists."""
        source = self._project.get_file(path)
        assert source is not None
        return source

    def get_position(self, path: str, offset: int) -> Position:
        """Return the position in the copy of the byte at `offset` in the project's file at `path`."""
        line_starts = _list_line_starts(self.get_source(path))
        line = bisect_right(line_starts, offset) - 1
        return Position(self.get_copy_path(path), line, offset - line_starts[line])


def get_server_text(content: bytes) -> str:
    """Return `content` as valid Unicode without a byte order mark. Its lines and UTF-8 columns do not change."""
    text = decode(normalize_lone_cr(content.removeprefix(BOM)))
    return text if text.isascii() else _UNDECODABLE_BYTE.sub("?", text)


def find_offset(source: SourceFile, position: Position) -> int | None:
    """Return the offset in `source` of the server's `position`, or None if the file has no such line."""
    line_starts = _list_line_starts(source)
    return line_starts[position.line] + position.column if 0 <= position.line < len(line_starts) else None


@cache_per_file
def _list_line_starts(source: SourceFile) -> list[int]:
    first_line_start = len(BOM) if source.content.startswith(BOM) else 0
    return [first_line_start, *(line_ending.end() for line_ending in re.finditer(rb"\r\n?|\n", source.content))]
