"""What the dotted names of a Python file denote, by scope and through its imports."""

import ast
import builtins
import sys
from collections.abc import Collection, Iterator
from functools import cached_property

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.name_parts import is_prefix
from codemods.search.scanner import SearchPattern
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.symbols import Symbol
from codemods.syntax.python.definitions import Definition, Import, ImportAlias, QualifiedName
from codemods.syntax.python.sites import get_site
from codemods.syntax.python.symbol_table import ModuleSyntax, Scope

RECEIVER_NAMES = frozenset({"self", "cls"})
# `site` adds the last two, unless Python runs with `-S`.
BUILTIN_NAMES = frozenset({*vars(builtins), "exit", "quit"})


class TopLevelModules:
    """Tells whether the first identifier of a template's name is a module, as `numpy` is and `logger` is not."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._project = database.project
        self._results: dict[str, bool] = {}

    def is_module(self, name: str) -> bool:
        """Return whether `name` is in the standard library, or a file of the project imports it."""
        if name in sys.stdlib_module_names:
            return True
        if name not in self._results:
            expression = rb"(?m)^[ \t]*(?:import|from) +%s\b" % encode(name)
            paths = self._project.list_paths_by_language(Language.PYTHON)
            self._results[name] = bool(self._project.find_matching_paths([SearchPattern(expression)], paths))
        return self._results[name]


class FileNames:
    def __init__(self, module: ModuleSyntax, database: SemanticDatabase) -> None:
        self.module = module
        self._database = database
        self._scopes_by_offset: dict[int, Scope] = {}

    @cached_property
    def model(self) -> PythonModel:
        """The project's model. Most matches do not need it."""
        return self._database.get_model(PythonModel)

    def find_scope(self, offset: int) -> Scope:
        """Return the scope in which the code at `offset` is evaluated."""
        # All operations of a left-associative chain start at one offset, and a lookup descends through all of them.
        if offset not in self._scopes_by_offset:
            self._scopes_by_offset[offset] = get_site(self.module, offset, offset).scope
        return self._scopes_by_offset[offset]

    def is_module(self, name: str) -> bool:
        """Return whether `name` is a top-level module."""
        if name in RECEIVER_NAMES:
            return False
        statements = self.module.scope.bindings.imports
        if any((statement.module or alias.name)[0] == name for statement in statements for alias in statement.names):
            return True
        return self._database.get_model(TopLevelModules).is_module(name)

    def resolve_source_module(self, statement: Import) -> QualifiedName:
        """Return the absolute name of the module after `from` in `statement`."""
        if statement.level:
            return self.model.names.resolve_source_module(statement, self.module.source.path).name
        return statement.module or ()

    def resolve_import(self, statement: Import, imported: ImportAlias) -> QualifiedName:
        """Return the absolute name of what the variable of `imported` denotes."""
        if statement.module is None:
            return imported.name if imported.alias else imported.name[:1]
        return *self.resolve_source_module(statement), *imported.name

    def find_import_target(self, definitions: Collection[Definition]) -> QualifiedName | None:
        """Return the one name that `definitions` import. A fallback such as `numpy = None` is ignored."""
        targets = set()
        for definition in definitions:
            if definition.statement and definition.import_alias:
                targets.add(self.resolve_import(definition.statement, definition.import_alias))
            elif not (isinstance(definition.value, ast.Constant) and definition.value.value is None):
                return None
        return targets.pop() if len(targets) == 1 else None

    def denotes_name(self, written: QualifiedName, offset: int, name: QualifiedName) -> bool:
        """Return whether the name that is `written` at `offset` denotes the template's `name`."""
        if len(written) > 1 and written[-1] != name[-1]:
            return False
        if written[0] in RECEIVER_NAMES:
            return written == name
        scope = self.find_scope(offset)
        if written == name:
            return not self.is_shadowed(name, scope, offset)
        return any((*target, *written[1:]) == name for target in self._iter_targets(written, scope, offset, name))

    def denotes_reexport(self, written: QualifiedName, offset: int, name: QualifiedName) -> bool:
        """Return whether `written` at `offset` is another path to the project's definition `name`."""
        if len(name) == 1 or written[0] in RECEIVER_NAMES or written[-1] != name[-1]:
            return False
        scope = self.find_scope(offset)
        if not self.model.names.modules.is_module(name[:1]):
            return False
        symbols = self.model.names.resolve_variable(scope, written[0], offset)
        for part in written[1:]:
            symbols = frozenset(member for symbol in symbols for member in self.model.resolve_attribute(symbol, part))
        return bool(symbols) and symbols == self.model.resolve_qualified_name(name)

    def is_shadowed(self, name: QualifiedName, scope: Scope, offset: int) -> bool:
        """Return whether the first identifier of the template's `name` means something else in `scope`."""
        variable = name[0]
        if variable in RECEIVER_NAMES:
            return False
        binding_scope = scope.find_binding_scope(variable, offset)
        if binding_scope is None:
            return variable in BUILTIN_NAMES and self._is_builtin_replaced(variable, scope)
        definitions = binding_scope.get_definitions(variable)
        target = self.find_import_target(definitions)
        if target in ((variable,), ("builtins", variable)):
            return False
        if variable in BUILTIN_NAMES:
            return True
        if len(name) == 1:
            return self._is_local_variable(variable, binding_scope)
        # `datetime.now()` means the class in a file that has `from datetime import datetime`.
        if target and target[0] == variable:
            return is_prefix(target, name)
        return self.is_module(variable)

    def find_package(self) -> str:
        """Return the top-level package whose imports are sorted as first-party: the file's own."""
        return "".join(self.model.names.get_module_symbol(self.module.source.path).name[:1])

    def iter_aliases(self, word: str) -> Iterator[str]:
        """Yield each variable that an import binds to `word` with `as`."""
        for _, statement in self.module.list_imports():
            for imported in statement.names:
                if imported.alias and imported.alias != word and imported.name[-1] == word:
                    yield imported.alias

    def _is_local_variable(self, variable: str, binding_scope: Scope) -> bool:
        """Return whether `variable` is a parameter, or another local variable that hides a global one."""
        if binding_scope.parent is None:
            return False
        definitions = binding_scope.get_definitions(variable)
        if all(definition.statement for definition in definitions):
            return False
        is_parameter = any(isinstance(definition.node, ast.arg) for definition in definitions)
        return is_parameter or binding_scope.parent.find_binding_scope(variable) is not None

    def _is_builtin_replaced(self, variable: str, scope: Scope) -> bool:
        if not any(statement.is_wildcard for statement in self.module.scope.bindings.imports):
            return False
        return not self.model.names.resolve_variable(scope, variable) <= {Symbol.create_builtin(variable)}

    def _iter_targets(
        self, written: QualifiedName, scope: Scope, offset: int, name: QualifiedName
    ) -> Iterator[QualifiedName]:
        """Yield the absolute names that the first identifier of `written` may have."""
        variable = written[0]
        if binding_scope := scope.find_binding_scope(variable, offset):
            target = self.find_import_target(binding_scope.get_definitions(variable))
            if target:
                yield target
            if target and target[0] == "builtins" and name[0] in BUILTIN_NAMES:
                yield target[1:]
            return
        if variable in BUILTIN_NAMES:
            yield "builtins", variable
        for statement in self.module.scope.bindings.imports:
            if statement.is_wildcard:
                yield *self.resolve_source_module(statement), variable
