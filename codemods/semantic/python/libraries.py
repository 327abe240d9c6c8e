"""The members that the standard library and installed dependencies declare.  No dependency is imported for this."""

import builtins
import importlib
import os
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

from codemods.base.encoding import encode
from codemods.semantic.python.classes import find_assigning_class
from codemods.semantic.python.import_graph import list_imported_names
from codemods.semantic.python.standard_classes import NAMED_TUPLE_MEMBERS
from codemods.syntax.python.definitions import ScopeKind
from codemods.syntax.python.parser import PythonSyntaxError
from codemods.syntax.python.sites import Site, SiteRole, find_sites
from codemods.syntax.python.symbol_table import get_module_syntax
from codemods.syntax.source_file import SourceFile

_TEST_DIRECTORIES = frozenset({"test", "tests", "idle_test"})
# Modules of the standard library that are written in C and do nothing on import, by the module that exposes them.
_NATIVE_MODULES = {
    **{name: (name,) for name in ("array", "itertools", "mmap", "select", "time", "zlib", "pwd", "grp", "resource")},
    **{name: (f"_{name}",) for name in "asyncio bz2 collections contextvars csv ctypes datetime decimal".split()},
    **{name: (f"_{name}",) for name in "functools hashlib io lzma pickle queue random socket sqlite3".split()},
    **{name: (f"_{name}",) for name in "ssl struct".split()},
    "os": ("posix",),
    "threading": ("_thread",),
    "xml": ("_elementtree", "pyexpat"),
}


class Library:
    """One top-level module or package outside the project."""

    def __init__(self, directory: Path, name: str, native_modules: Iterable[str] = ()) -> None:
        self._directory = directory
        self._name = name
        self._native_modules = native_modules
        self._declares_member: dict[str, bool] = {}

    @cached_property
    def _paths(self) -> list[Path]:
        # Many packages keep their implementation in a private package, as pytest does in `_pytest`.
        names = (self._name, f"_{self._name}", f"{self._name}-stubs")
        paths = [self._directory / f"{name}{suffix}" for name in names for suffix in (".py", *EXTENSION_SUFFIXES)]
        paths = [path for path in paths if os.path.isfile(path)]
        for name in names:
            for directory, subdirectories, file_names in os.walk(self._directory / name):
                subdirectories[:] = sorted(set(subdirectories) - _TEST_DIRECTORIES - {"__pycache__"})
                paths += [Path(directory, file_name) for file_name in file_names]
        return paths

    @property
    def exists(self) -> bool:
        """Whether the directory contains the library."""
        return bool(self._paths)

    @cached_property
    def has_compiled_code(self) -> bool:
        """Whether the library has an extension module, whose members no source shows."""
        return any(path.suffix in (".so", ".pyd") for path in self._paths)

    @cached_property
    def _contents(self) -> list[bytes]:
        contents = []
        for path in self._paths:
            if path.suffix in (".py", ".pyi"):
                with suppress(OSError):
                    contents.append(path.read_bytes())
        return contents

    @cached_property
    def imported_names(self) -> frozenset[str]:
        """The top-level modules that the library imports unconditionally."""
        return frozenset(name for content in self._contents for name in list_imported_names(content, top_level=True))

    @cached_property
    def _native_members(self) -> frozenset[str]:
        return frozenset(name for module in _import_modules(self._native_modules) for name in _list_members(module))

    def declares_member(self, name: str) -> bool:
        """Return whether a class of the library declares the method or attribute `name`."""
        if name not in self._declares_member:
            # Only a file with text in the shape of a declaration is worth parsing.
            pattern = re.compile(rb"%s(?:(?<=def %s)\b|[ \t]*[:=,])" % ((re.escape(encode(name)),) * 2))
            candidates = filter(pattern.search, self._contents)
            is_declared = name in self._native_members or any(_declares_member(text, name) for text in candidates)
            self._declares_member[name] = is_declared
        return self._declares_member[name]


def get_environment_prefix() -> str:
    """Return the directory of the active virtual environment, or else of the one that runs this program."""
    prefix = os.environ.get("VIRTUAL_ENV", "")
    return os.path.abspath(prefix) if prefix and os.path.isfile(os.path.join(prefix, "pyvenv.cfg")) else sys.prefix


def find_library(name: str) -> Library | None:
    """Return the standard or installed library with the top-level `name`, or None if it is not installed."""
    if name in sys.stdlib_module_names:
        return Library(Path(sysconfig.get_path("stdlib")), name, _NATIVE_MODULES.get(name, ()))
    directories = sorted(Path(get_environment_prefix()).glob("lib/python3*/site-packages"))
    libraries = (Library(directory, name) for directory in directories)
    return next((library for library in libraries if library.exists), None)


def list_builtin_members() -> frozenset[str]:
    """Return the members of the objects that need no import: builtins, files, functions, generators and so on."""
    modules = (builtins, *_import_modules(("types", "io", "re")))
    return frozenset(name for module in modules for name in _list_members(module)).union(NAMED_TUPLE_MEMBERS)


def _is_member_declaration(site: Site) -> bool:
    """Return whether `site` binds a name in a class body, or assigns an attribute through a method's receiver."""
    if site.role is SiteRole.ATTRIBUTE:
        return find_assigning_class(site) is not None
    is_identifier = site.role in (SiteRole.DEFINITION, SiteRole.VARIABLE)
    return is_identifier and site.scope.kind is ScopeKind.CLASS and bool(site.scope.get_definitions(site.name))


def _declares_member(content: bytes, name: str) -> bool:
    try:
        return any(map(_is_member_declaration, find_sites(get_module_syntax(SourceFile("library.py", content)), name)))
    except PythonSyntaxError:
        return True


def _import_modules(names: Iterable[str]) -> Iterator[ModuleType]:
    for name in names:
        try:
            with warnings.catch_warnings(action="ignore"):
                module = importlib.import_module(name)
        except ImportError:
            continue
        yield module


def _list_members(module: ModuleType) -> Iterator[str]:
    for value in vars(module).values():
        is_public_class = isinstance(value, type) and not value.__name__.startswith(("_", "BuiltinImporter"))
        if is_public_class:
            yield from dir(value)
