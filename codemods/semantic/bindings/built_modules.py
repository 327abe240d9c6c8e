"""The Python modules that a project generates or compiles, and of which it has no Python source."""

import re
from functools import cached_property

from codemods.base.encoding import encode
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.binding_patterns import MACRO_NAMED_MODULE_PATTERN, MODULE_PREFIX_PATTERN

_SOURCE_SUFFIXES = (".pyx", ".i", ".py.in", ".proto", ".so", ".pyd")
_COMPILED_DEFINITIONS = (
    MODULE_PREFIX_PATTERN + rb"%s\b",
    rb"""(?:Extension\s*\(\s*(?:name\s*=\s*)?["']|module-name\s*=\s*")(?:[\w.]+\.)?%s["']""",
    rb"""load(?:_inline)?\(\s*name\s*=\s*["']%s["']""",
    rb"""%%[mM]odule(?:\([^)]*\))?\s+"?%s\b""",
    rb"(?:BOOST_PYTHON_MODULE|(?:pybind11|nanobind)_add_module)\s*\(\s*%s\b",
    rb"#\[pymodule\]\s*(?:pub )?(?:fn|mod) %s\b",
)
"""The regexes, for a module's unqualified name, of the statements that define or build it."""
_RUN_TIME_DEFINITIONS = (rb"""modules\[["']%s["']""", rb'def_submodule\(\s*"%s"')


class BuiltModules:
    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._has_match_by_regexes: dict[tuple[bytes, ...], bool] = {}

    def is_compiled(self, name: str) -> bool:
        """Return whether the project compiles native code or a schema to a module with the unqualified `name`."""
        source_name = name.replace("_pb2", ".proto") if name.endswith("_pb2") else f"{name}.pyx"
        return source_name in self._project.paths_by_basename or self._has_definition(name, _COMPILED_DEFINITIONS)

    def is_built(self, name: str) -> bool:
        """Return whether the project may compile, generate or register a module with the unqualified `name`."""
        stem = name.removesuffix("_grpc").removesuffix("_pb2")
        has_source = any(stem + suffix in self._project.paths_by_basename for suffix in _SOURCE_SUFFIXES)
        return has_source or self._has_definition(name, _COMPILED_DEFINITIONS + _RUN_TIME_DEFINITIONS)

    @cached_property
    def has_macro_named_module(self) -> bool:
        """Whether the name of an extension module is a macro, such as `TORCH_EXTENSION_NAME`."""
        return self._has_match((MACRO_NAMED_MODULE_PATTERN,))

    def _has_definition(self, name: str, templates: tuple[bytes, ...]) -> bool:
        return self._has_match(tuple(template % re.escape(encode(name)) for template in templates))

    def _has_match(self, regexes: tuple[bytes, ...]) -> bool:
        if regexes not in self._has_match_by_regexes:
            patterns = [SearchPattern(regex, first_match_only=True) for regex in regexes]
            paths = self._project.find_matching_paths(patterns, self._project.tree.paths)
            self._has_match_by_regexes[regexes] = bool(paths)
        return self._has_match_by_regexes[regexes]
