"""The statements that move out of one module, and the globals that they use."""

import ast
import builtins
from collections.abc import Sequence
from functools import cached_property

from codemods.base.encoding import decode
from codemods.base.text import RangeSet
from codemods.refactorings.python.definition_moves.initializers import find_initializers
from codemods.semantic.python.global_references import GlobalReference, find_global_references
from codemods.semantic.python.model import PythonModel
from codemods.syntax.identifiers import IDENTIFIER_PATTERN
from codemods.syntax.python.export_list import is_export_entry
from codemods.syntax.python.sites import find_sites
from codemods.syntax.python.statement_ranges import find_defining_statements, get_statement_lines
from codemods.syntax.python.symbol_table import ModuleSyntax


class MovedCode:
    def __init__(self, model: PythonModel, module: ModuleSyntax, names: Sequence[str]) -> None:
        self.model, self.module, self.names = model, module, names
        self.statements = {name: find_defining_statements(module, name) for name in names}
        self.names_by_statement: dict[ast.AST, str] = {
            statement: name for name, statements in self.statements.items() for statement in statements
        }
        definitions = [statement for statements in self.statements.values() for statement in statements]
        self.initializers = {
            statement: name for name in names for statement in find_initializers(model, module, name, definitions)
        }
        self.names_by_statement.update(self.initializers.items())
        self.ranges = sorted(get_statement_lines(module, statement) for statement in self.names_by_statement)
        self._range_set = RangeSet(self.ranges)
        self._references: dict[str, list[GlobalReference]] = {}

    def contains_offset(self, offset: int) -> bool:
        """Return whether the byte at `offset` moves."""
        return self._range_set.overlaps(offset, offset + 1)

    def get_moved_name(self, reference: GlobalReference) -> str:
        """Return the name of the moved definition that contains `reference`."""
        return self.names_by_statement.get(reference.statement, self.names[0]) if reference.statement else self.names[0]

    def list_references(self, name: str) -> list[GlobalReference]:
        """Return the references to the global or builtin `name` in the whole module."""
        if name not in self._references:
            self._references[name] = find_global_references(self.model, self.module, name)
        return self._references[name]

    def list_remaining_references(self, name: str) -> list[GlobalReference]:
        """Return the references to the global `name` that do not move."""
        return [reference for reference in self.list_references(name) if not self.contains_offset(reference.start)]

    def is_named_by_remaining_string(self, name: str) -> bool:
        """Return whether a string that does not move equals `name`, so that it may look the global up at run time."""
        sites = (site for site in find_sites(self.module, name) if site.is_whole_string)
        return any(not (self.contains_offset(site.start) or is_export_entry(site)) for site in sites)

    @cached_property
    def dependencies(self) -> dict[str, list[GlobalReference]]:
        """The references, in the moved code, of each global and builtin that does not move with it."""
        scope, content = self.module.scope, self.module.source.content
        has_wildcard = any(statement.is_wildcard for statement in scope.bindings.imports)
        words = {decode(word) for start, end in self.ranges for word in IDENTIFIER_PATTERN.findall(content, start, end)}
        dependencies = {}
        for name in sorted(words.difference(self.names)):
            may_be_global = has_wildcard or name.startswith("__") or hasattr(builtins, name)
            if name.isidentifier() and (may_be_global or scope.get_definitions(name)):
                dependencies[name] = [
                    reference for reference in self.list_references(name) if self.contains_offset(reference.start)
                ]
        return {name: references for name, references in dependencies.items() if references}
