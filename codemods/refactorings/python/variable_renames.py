"""The variables of one module whose names change."""

from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.python.module_context import ModuleContext
from codemods.refactorings.python.occurrence_recorder import RuleFilter
from codemods.refactorings.python.renames import Rename
from codemods.semantic.python.usage_finder import find_usage
from codemods.semantic.python.usages import SymbolUsage
from codemods.syntax.python.definitions import Definition, DefinitionKind
from codemods.syntax.python.sites import get_definition_site
from codemods.syntax.python.symbol_table import Scope


class VariableRename(NamedTuple):
    rename: Rename
    new_name: str
    conflict: Conflict | None = None


class VariableRenames:
    def __init__(self, context: ModuleContext, is_allowed: RuleFilter) -> None:
        self._context, self._renames, self._is_allowed = context, context.renames, is_allowed
        self._results: dict[tuple[Scope, str], VariableRename | None] = {}

    def find_rename(self, scope: Scope, name: str) -> VariableRename | None:
        """Return the rename of the variable `name` of `scope`: a definition, an import, or a request for a fixture."""
        if (scope, name) not in self._results:
            self._results[scope, name] = self._find_rename(scope, name) if name in self._renames.old_names else None
        return self._results[scope, name]

    def _find_rename(self, scope: Scope, name: str) -> VariableRename | None:
        definitions = scope.get_definitions(name)
        if not definitions:
            return None
        rename = self._find_definition_rename(scope, name, definitions[0])
        if rename:
            result = VariableRename(rename, rename.new[-1], self._find_capture(scope, rename))
        elif (match := self._renames.match_imported_variable(scope, name)) and match.rename.rule.new is not None:
            result = VariableRename(match.rename, match.new[-1])
        else:
            return None
        start = definitions[0].name_start
        return result if self._is_allowed(result.rename.rule, start, start + len(encode(name))) else None

    def _find_definition_rename(self, scope: Scope, name: str, definition: Definition) -> Rename | None:
        renames, context = self._renames, self._context
        names = [(*context.name, name)] if scope.parent is None and not context.is_embedded else []
        # A parameter may request a fixture, and a decorated function may override one.
        if definition.kind is DefinitionKind.PARAMETER or getattr(definition.node, "decorator_list", None):
            site = get_definition_site(scope.module, name, definition)
            usage = find_usage(renames.model, site)
            symbols = usage.symbols if isinstance(usage, SymbolUsage) else ()
            names += [renames.reexports.get_symbol_name(symbol) for symbol in symbols]
        rename = next(filter(None, map(renames.get_rename, names)), None)
        return rename if rename and rename.removes_definition else None

    def _find_capture(self, scope: Scope, rename: Rename) -> Conflict | None:
        if not self._renames.would_capture_definition(scope, rename):
            return None
        return create_conflict(PythonConflict.NAME_CAPTURE, new_name=rename.new[-1])
