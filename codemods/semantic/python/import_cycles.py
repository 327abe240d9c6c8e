"""Simulate the order in which Python executes modules, to find where one is used before it has finished."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from codemods.semantic.python.module_index import split_module_path
from codemods.semantic.python.name_resolver import NameResolver
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import Import
from codemods.syntax.python.execution import is_evaluated_eagerly, iter_import_time_nodes
from codemods.syntax.python.symbol_table import ModuleSyntax


class ImportCycle(NamedTuple):
    paths: tuple[str, ...]
    """Each module imports the next, and the last one uses the first."""
    is_failure: bool
    """Whether the last module needs a global that the first has not bound yet."""

    def get_closing_edge(self, new_paths: Mapping[str, str]) -> tuple[str, str, bool]:
        """Return what identifies the cycle, with each path replaced by its entry in `new_paths`, if it has one."""
        first, last = self.paths[0], self.paths[-1]
        return new_paths.get(last, last), new_paths.get(first, first), self.is_failure


class _Step(NamedTuple):
    offset: int
    path: str
    """The module that is imported or read."""
    attribute: str | None = None
    """The global that is read. None for the import of the module itself."""


class ImportSimulator:
    def __init__(self, names: NameResolver) -> None:
        self._names = names
        self._steps: dict[str, list[_Step]] = {}
        self._cycles: dict[ImportCycle, None] = {}

    def list_edges(self, paths: Iterable[str]) -> set[tuple[str, str]]:
        """Return each of `paths` paired with each module that it imports while it runs."""
        return {(path, step.path) for path in paths for step in self._get_steps(path)}

    def list_loaded_paths(self, paths: Iterable[str]) -> list[str]:
        """Return the modules that importing `paths` executes, `paths` first."""
        paths = list(paths)
        loaded: set[str] = set()
        for path in paths:
            self._import_module(path, loaded, {})
        return [*paths, *sorted(loaded.difference(paths))]

    def find_cycles(self, entry_paths: Iterable[str]) -> list[ImportCycle]:
        """Return the cycles that occur if any one of `entry_paths` is the first module that a program imports."""
        self._cycles = {}
        loaded_by_package: dict[str | None, set[str]] = {None: set()}
        for path in entry_paths:
            package = self._find_package(path)
            if package and package not in loaded_by_package:
                self._import_module(package, loaded_by_package.setdefault(package, set()), {})
            if path not in loaded_by_package[package]:
                self._import_module(path, set(loaded_by_package[package]), {})
        return list(self._cycles)

    def _find_package(self, path: str) -> str | None:
        """Return the initializer of the nearest package that contains the module at `path`."""
        module_path = split_module_path(path)
        files = (self._names.modules.get_file_at(module_path[:length]) for length in reversed(range(len(module_path))))
        return next(filter(None, files), None)

    def _import_module(self, path: str, loaded: set[str], offsets: dict[str, int]) -> None:
        """Execute `path` unless it is `loaded`. `offsets` has the position of each unfinished module, in order."""
        if path not in loaded and (package := self._find_package(path)):
            self._import_module(package, loaded, offsets)
        if path in loaded:
            return
        loaded.add(path)
        for step in self._get_steps(path):
            offsets[path] = step.offset
            if step.path in offsets:
                self._record_cycle(step, offsets)
            elif step.attribute is None:
                self._import_module(step.path, loaded, offsets)
        offsets.pop(path, None)

    def _get_steps(self, path: str) -> list[_Step]:
        if path not in self._steps:
            module = self._names.get_module(path) if path.endswith(".py") else None
            self._steps[path] = list(self._iter_steps(module)) if module else []
        return self._steps[path]

    def _record_cycle(self, step: _Step, offsets: Mapping[str, int]) -> None:
        paths = list(offsets)
        cycle = tuple(paths[paths.index(step.path) :])
        if step.attribute is None:
            # A package is normally unfinished while its modules run.
            package = split_module_path(step.path)
            if split_module_path(paths[-1])[: len(package)] != package:
                self._cycles[ImportCycle(cycle, is_failure=False)] = None
        elif not self._is_bound(step.path, step.attribute, offsets[step.path]):
            self._cycles[ImportCycle(cycle, is_failure=True)] = None

    def _is_bound(self, path: str, name: str, offset: int) -> bool:
        """Return whether the statements before `offset` in the module at `path` bind the global `name`."""
        module = self._names.get_module(path)
        if module is None or name.startswith("__"):
            return True
        for definition in module.scope.get_definitions(name):
            start = definition.name_start
            if start < offset and is_evaluated_eagerly(module, module.tree.find_enclosing_nodes(start)):
                return True
        return any(
            self._names.resolve_module_attribute(self._names.resolve_source_module(statement, path), name)
            for statement in module.scope.bindings.imports
            if statement.is_wildcard and statement.end <= offset
        )

    def _iter_steps(self, module: ModuleSyntax) -> Iterator[_Step]:
        statements = {statement.start: statement for statement in module.scope.bindings.imports}
        for node in iter_import_time_nodes(module):
            if isinstance(node, ast.Import | ast.ImportFrom):
                if statement := statements.get(module.tree.get_range(node)[0]):
                    yield from self._iter_import_steps(statement, module.source.path)
            elif isinstance(node, ast.Attribute):
                for parent in self._resolve_modules(module, node.value):
                    if not self._find_submodule(parent, node.attr):
                        yield _Step(module.tree.get_range(node)[0], parent.path, node.attr)

    def _iter_import_steps(self, statement: Import, path: str) -> Iterator[_Step]:
        names = self._names
        for imported in statement.names:
            if statement.module is None:
                module = names.resolve_module(names.modules.resolve_import(imported.name, path))
            else:
                module = names.resolve_source_module(statement, path)
            if module.path:
                yield _Step(statement.start, module.path)
            if statement.module is None or statement.is_wildcard or module.kind is not SymbolKind.MODULE:
                continue
            if submodule_path := self._find_submodule(module, imported.name[0]):
                yield _Step(statement.start, submodule_path)
            elif module.path:
                yield _Step(statement.start, module.path, imported.name[0])

    def _find_submodule(self, module: Symbol, name: str) -> str | None:
        if module.path:
            return self._names.modules.get_file_at((*split_module_path(module.path), name))
        return self._names.modules.get_module_file((*module.name, name))

    def _resolve_modules(self, module: ModuleSyntax, node: ast.expr) -> list[Symbol]:
        """Return the modules of the project that the dotted name `node` denotes in the global scope of `module`."""
        symbols: Iterable[Symbol] = ()
        if isinstance(node, ast.Name):
            symbols = self._names.resolve_variable(module.scope, node.id)
        elif isinstance(node, ast.Attribute):
            parents = self._resolve_modules(module, node.value)
            symbols = (
                symbol for parent in parents for symbol in self._names.resolve_module_attribute(parent, node.attr)
            )
        return sorted(symbol for symbol in symbols if symbol.kind is SymbolKind.MODULE)
