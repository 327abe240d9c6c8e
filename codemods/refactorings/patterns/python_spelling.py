"""How a file writes the names of a replacement, and which imports they need."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.name_parts import is_prefix
from codemods.refactorings.patterns.python_imports import get_import_target, get_import_variable
from codemods.refactorings.patterns.python_names import BUILTIN_NAMES, RECEIVER_NAMES, FileNames
from codemods.refactorings.python.import_spec import ImportSpec, format_source_module
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.python.definitions import Definition, Import, QualifiedName
from codemods.syntax.python.symbol_table import Scope


class Spelling(NamedTuple):
    name: QualifiedName
    required_import: ImportSpec | None = None
    is_captured: bool = False
    """Whether its first identifier means something else at the match."""


class NameSpeller:
    """Spells names at the match from `start` to `end`, for a rule whose `imports` are `specs`."""

    def __init__(self, names: FileNames, specs: Sequence[ImportSpec], start: int, end: int) -> None:
        self._names, self._module, self._specs = names, names.module, specs
        self._start, self._end = start, end
        self._scope = names.find_scope(start)

    def spell_name(self, name: QualifiedName) -> Spelling:
        """Return the template's `name` through one of the file's imports, or else with the import that it needs."""
        if name[0] in RECEIVER_NAMES:
            return Spelling(name)
        specs = [spec for spec in self._specs if get_import_variable(spec) == name[0]]
        spec = max(specs, key=lambda spec: is_prefix(tuple(spec.name.split(".")), name), default=None)
        absolute_name = (*get_import_target(spec), *name[1:]) if spec else name
        if written := self._find_imported_name(absolute_name, spec):
            return Spelling(written)
        if spec and self._can_bind(name[0], get_import_target(spec)):
            return Spelling(name, spec)
        if spelling := self._extend_from_import(absolute_name):
            return spelling
        if spec or self._names.is_shadowed(name, self._scope, self._start):
            return Spelling(name, is_captured=True)
        if len(name) > 1 and name[0] not in BUILTIN_NAMES and self._is_missing_module(name[0]):
            return Spelling(name, ImportSpec(None, name[0]))
        return Spelling(name)

    def _find_imported_name(self, name: QualifiedName, spec: ImportSpec | None) -> QualifiedName | None:
        """Return `name` through the import that the match uses, that the rule has, or of its longest prefix."""
        candidates = []
        for variable, target in self._iter_visible_imports():
            if is_prefix(target, name) and not self._lacks_submodule(target, spec):
                is_in_match = self._is_in_match(variable)
                is_in_rule = spec is not None and variable == get_import_variable(spec)
                candidates.append((is_in_match, is_in_rule, len(target), (variable, *name[len(target) :])))
        return max(candidates)[-1] if candidates else None

    def _lacks_submodule(self, target: QualifiedName, spec: ImportSpec | None) -> bool:
        """Return whether `spec` imports a submodule of `target` that the file does not import."""
        if spec is None or spec.module is not None:
            return False
        submodule = tuple(spec.name.split("."))
        if len(target) >= len(submodule):
            return False
        statements = self._module.scope.bindings.imports
        return not any(is_prefix(submodule, alias.name) for statement in statements for alias in statement.names)

    def _iter_visible_imports(self) -> Iterator[tuple[str, QualifiedName]]:
        """Yield each variable that an import has bound when the match runs, with the name that it denotes."""
        for scope in self._scope.iter_visible_scopes():
            variables = (imported.bound_name for statement in scope.bindings.imports for imported in statement.names)
            for variable in dict.fromkeys(variables):
                definitions = scope.get_definitions(variable)
                target = self._names.find_import_target(definitions)
                is_visible = target and self._scope.find_binding_scope(variable, self._start) is scope
                if target and is_visible and any(self._has_run(variable, entry, scope) for entry in definitions):
                    yield variable, target

    def _has_run(self, variable: str, definition: Definition, scope: Scope) -> bool:
        statement = definition.statement
        if statement is None:
            return False
        if not statement.suite.is_nested:
            return scope is not self._scope or statement.end <= self._start
        return self._is_in_match(variable) or self._precedes_in_block(statement)

    def _precedes_in_block(self, statement: Import) -> bool:
        """Return whether the match is after `statement` in its block, at any depth."""
        parent = self._module.tree.find_enclosing_nodes(statement.start)[-2]
        get_range = self._module.tree.get_range
        for field in ("body", "orelse", "finalbody"):
            block: list[ast.stmt] = getattr(parent, field, [])
            if block and get_range(block[0])[0] <= statement.start <= self._start < get_range(block[-1])[1]:
                return True
        return False

    def _is_in_match(self, variable: str) -> bool:
        source = self._module.source
        ranges = find_whole_identifiers(source, variable, self._start, self._end)
        return any(
            source.masked_code.startswith(encode(variable), start) and source.content[start - 1 : start] != b"."
            for start, _ in ranges
        )

    def _extend_from_import(self, name: QualifiedName) -> Spelling | None:
        """Return `name` through a new name in a `from` import of its longest prefix, if the file has one."""
        statements = [statement for statement in self._module.scope.bindings.imports if statement.module is not None]
        statements_by_module = {
            self._names.resolve_source_module(statement): statement
            for statement in statements
            if not statement.suite.is_nested
        }
        for length in range(len(name) - 1, 0, -1):
            statement = statements_by_module.get(name[:length])
            if statement and name[length] not in BUILTIN_NAMES and self._can_bind(name[length], name[: length + 1]):
                return Spelling(name[length:], ImportSpec(format_source_module(statement), name[length]))
        return None

    def _can_bind(self, variable: str, target: QualifiedName) -> bool:
        """Return whether a new global import of `target` as `variable` reaches the match and changes no other name."""
        binding_scope = self._scope.find_binding_scope(variable, self._start)
        if binding_scope is None:
            return True
        is_global = binding_scope.parent is None
        return is_global and self._names.find_import_target(binding_scope.get_definitions(variable)) == target

    def _is_missing_module(self, variable: str) -> bool:
        return self._can_bind(variable, (variable,)) and self._names.is_module(variable)
