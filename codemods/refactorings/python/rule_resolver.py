"""Resolve a [symbols] or [paths] rule against the project: what it renames, and the conflicts of the rule itself."""

import builtins
import re
import sys
from collections.abc import Iterator, Sequence

from codemods.base.encoding import encode
from codemods.changes.applicability import rule_applies_at
from codemods.changes.conflict_kinds.python import PythonConflict
from codemods.changes.conflict_kinds.python_members import MemberConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.changes.skip_filter import SkipFilter
from codemods.changes.symbol_conflicts import create_collision_conflict, create_unmoved_definition_conflict
from codemods.refactorings.python.definition_moves.selection import find_definition_move
from codemods.refactorings.python.implicit_names import find_implicit_name_conflict
from codemods.refactorings.python.module_moves import split_dotted_name
from codemods.refactorings.python.reexports import Reexports
from codemods.refactorings.python.renames import BUILTINS_MODULE, Rename, RenameKind
from codemods.refactorings.python.targets import is_member_rule
from codemods.rules.model import Rule
from codemods.semantic.python.conventions.fixtures import list_overridden_fixtures
from codemods.semantic.python.conventions.functional_classes import find_functional_field
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import PYTHON_SUFFIXES, split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.semantic.python.symbols import SymbolKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.python.sites import find_sites_in_node
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.python.variables import iter_variable_sites

_WILDCARD_IMPORT = re.compile(rb"import *\*")
_SHIM_HEADER = b"# codemods: ignore-file"


class RuleResolver:
    def __init__(
        self, model: PythonModel, modules: ModuleResolver, reexports: Reexports, symbol_rules: Sequence[Rule]
    ) -> None:
        self._model, self._modules, self._reexports = model, modules, reexports
        self._rules_by_old_name = {split_dotted_name(rule.old): rule for rule in symbol_rules}

    def is_python_path_rule(self, rule: Rule) -> bool:
        """Return whether the [paths] `rule` moves a Python file, or a directory that contains one."""
        old, new = split_module_path(rule.old), split_module_path(rule.new or rule.old)
        has_python = rule.old.endswith(PYTHON_SUFFIXES) or any(map(self._modules.has_python, (old, new)))
        return bool(has_python and old and new)

    def iter_path_renames(self, rule: Rule) -> Iterator[Rename]:
        """Yield a rename for each name that imports the path of `rule`."""
        # A directory that is not a package may be a source root, and then its modules keep their names.
        old_names = list(self._modules.iter_module_names(split_module_path(rule.old)))
        new_names = list(self._modules.iter_module_names(split_module_path(rule.new or rule.old)))
        if len(old_names) != len(new_names):
            new_names = [new_names[0 if index == 0 else -1] for index in range(len(old_names))]
        for old, new in zip(old_names, new_names, strict=True):
            if not all(map(str.isidentifier, old)) or (old == new and rule.new is not None):
                continue
            conflict = None
            if not all(map(str.isidentifier, new)):
                conflict = create_conflict(PythonConflict.INVALID_MODULE_NAME, module=".".join(new))
            yield Rename(rule, old, new, RenameKind.MODULE, conflict)

    def resolve_symbol_rule(self, rule: Rule) -> list[Rename]:
        """Return the renames of the [symbols] `rule`: one for its name, and one for each name that this re-exports."""
        old, new = split_dotted_name(rule.old), split_dotted_name(rule.new or rule.old)
        if self._is_module_rule(old, new):
            return [Rename(rule, old, new, RenameKind.MODULE, self._find_module_collision(rule, old, new))]
        if is_member_rule(self._model, rule):
            return []
        if len(new) == 1 and hasattr(builtins, new[0]):
            new = (*BUILTINS_MODULE, *new)
        if old[:-1] != new[:-1]:
            return [self._resolve_move(rule, old, new)]
        if old != new and not self._is_available(new):
            return [Rename(rule, old, new, RenameKind.REFERENCES, self._find_collision(rule, old, new))]
        chain = dict.fromkeys([*self._reexports.iter_reexport_chain(old), *self._iter_overridden_names(old)])
        return [self._resolve_rename(rule, name, new[-1]) for name in chain if name == old or self._is_internal(name)]

    def removes_variable(self, rule: Rule, name: QualifiedName) -> bool:
        """Return whether `rule` renames each definition of the global `name` in its module, and leaves no alias."""
        old, new = split_dotted_name(rule.old), split_dotted_name(rule.new or rule.old)
        module, definitions = self._reexports.get_module(name[:-1]), self._reexports.get_definitions(name)
        if rule.alias or old == new or old[:-1] != new[:-1] or module is None or not definitions:
            return False
        skip_filter = SkipFilter(module.source)
        return all(
            rule_applies_at(rule, module.source, start)
            and not skip_filter.find_skip_reason(
                Occurrence(start, start + len(encode(name[-1])), rule, rule.old, rule.new)
            )
            for start in (definition.name_start for definition in definitions)
        )

    def _is_available(self, name: QualifiedName) -> bool:
        """Return whether `name` is undefined, or a swap or a chain of rules renames its definition."""
        visited_names = set()
        while self._reexports.is_defined(name) and name not in visited_names:
            visited_names.add(name)
            rule = self._rules_by_old_name.get(name)
            if rule is None or self._modules.is_module(name) or not self.removes_variable(rule, name):
                return False
            name = split_dotted_name(rule.new or rule.old)
        return True

    def _iter_overridden_names(self, name: QualifiedName) -> Iterator[QualifiedName]:
        for symbol in self._model.resolve_qualified_name(name):
            yield from map(self._reexports.get_symbol_name, list_overridden_fixtures(self._model, symbol))

    def _is_internal(self, name: QualifiedName) -> bool:
        return self._modules.is_module(name[:1])

    def _is_module_rule(self, old: QualifiedName, new: QualifiedName) -> bool:
        if len(old) == 1 or self._modules.is_module(old):
            return True
        if not self._modules.is_module(new):
            return False
        # After the move, the package may still export a function that has the old name of its module.
        return not self._reexports.is_defined(old) or self._reexports.find_origin(old) == (*new, old[-1])

    def _find_module_collision(self, rule: Rule, old: QualifiedName, new: QualifiedName) -> Conflict | None:
        if rule.merge or not rule.move or old == new or not self._modules.is_module(old):
            return None
        if not self._modules.is_module(new):
            return create_collision_conflict(rule) if ".".join(new) in sys.stdlib_module_names else None
        path = self._modules.get_module_file(old)
        source = self._model.project.get_file(path) if path else None
        return None if source and source.content.startswith(_SHIM_HEADER) else create_collision_conflict(rule)

    def _find_collision(self, rule: Rule, old: QualifiedName, new: QualifiedName) -> Conflict | None:
        reexports = self._reexports
        is_assumed = not any(map(reexports.get_definitions, reexports.iter_reexport_chain(old)))
        if rule.merge or is_assumed or reexports.resolve_definition(old) == reexports.resolve_definition(new):
            return None
        return create_collision_conflict(rule)

    def _resolve_move(self, rule: Rule, old: QualifiedName, new: QualifiedName) -> Rename:
        if find_definition_move(self._model, rule):
            return Rename(rule, old, new, RenameKind.DEFINITION_MOVE)
        reexports = self._reexports
        is_old_defined = self._is_internal(old) and bool(self._model.resolve_qualified_name(old))
        is_new_defined = new[:-1] == BUILTINS_MODULE or reexports.is_defined(new)
        if is_old_defined and rule.move and not (is_new_defined or rule.merge):
            return Rename(rule, old, new, RenameKind.REFERENCES, create_unmoved_definition_conflict(rule))
        return Rename(rule, old, new, RenameKind.REFERENCES)

    def _resolve_rename(self, rule: Rule, old: QualifiedName, new_name: str) -> Rename:
        new = (*old[:-1], new_name)
        if old != new and self._is_functional_field(old):
            return Rename(rule, old, new, RenameKind.REFERENCES, create_conflict(MemberConflict.STRING_DECLARATION))
        if old == new or not self._is_internal(old) or not self._modules.is_module(old[:-1]):
            return Rename(rule, old, new, RenameKind.REFERENCES)
        rename = Rename(rule, old, new, RenameKind.DEFINITION)
        if not self._reexports.get_definitions(old):
            # The definition may be in a stub, or in a file that does not parse.
            return rename
        conflict = find_implicit_name_conflict(rename, self._reexports) or self._find_wildcard_capture(rename)
        return rename._replace(conflict=conflict or self._find_wildcard_override(rename))

    def _is_functional_field(self, name: QualifiedName) -> bool:
        """Return whether `name` is a field of a class that a call creates, such as `Enum("Color", "RED")`."""
        containers = self._model.resolve_qualified_name(name[:-1]) if len(name) > 2 else ()
        return any(
            find_functional_field(site)
            for container in containers
            if container.kind is SymbolKind.VARIABLE
            for scope, definition in self._model.names.find_definitions(container)
            if definition.value
            for site in find_sites_in_node(scope.module, definition.value, name[-1])
        )

    def _find_wildcard_capture(self, rename: Rename) -> Conflict | None:
        """Return a conflict if a wildcard import would bind the new name in a module that has another use for it."""
        old_name, new_name = rename.old[-1], rename.new[-1]
        for module in self._iter_wildcard_importers(new_name):
            path = module.source.path
            if self._has_global_reference(module, new_name) and self._imports_by_wildcard(module, rename):
                return create_conflict(PythonConflict.WILDCARD_CAPTURE, path=path, old_name=old_name, new_name=new_name)
        return None

    def _find_wildcard_override(self, rename: Rename) -> Conflict | None:
        """Return a conflict if a wildcard import overrides an earlier definition, and `rename` changes only one."""
        name, reexports = rename.old[-1], self._reexports
        for module in self._iter_wildcard_importers(name):
            starts = [
                definition.name_start
                for definition in module.scope.get_definitions(name)
                if definition.statement is None
            ]
            wildcard_import = reexports.find_wildcard_import(module, name) if starts else None
            if wildcard_import is None or wildcard_import[0].start < max(starts):
                continue
            path = module.source.path
            own_name = (*self._modules.get_module_name(split_module_path(path)), name)
            names = {own_name, reexports.resolve_definition(wildcard_import[1])}
            if rename.old in names and len(names) > 1:
                return create_conflict(PythonConflict.WILDCARD_OVERRIDE, path=path, old_name=name)
        return None

    def _iter_wildcard_importers(self, name: str) -> Iterator[ModuleSyntax]:
        """Yield the modules that contain the identifier `name` and a wildcard import."""
        for path in self._model.database.get_model(IdentifierIndex).list_paths(name):
            has_wildcard_import = _WILDCARD_IMPORT.search(self._model.project.read_text(path))
            if has_wildcard_import and (module := self._model.names.get_module(path)):
                yield module

    @staticmethod
    def _has_global_reference(module: ModuleSyntax, name: str) -> bool:
        binding_scopes = (site.scope.find_binding_scope(name, site.start) for site in iter_variable_sites(module, name))
        return bool(module.scope.get_definitions(name)) or None in binding_scopes

    def _imports_by_wildcard(self, module: ModuleSyntax, rename: Rename) -> bool:
        reexports = self._reexports
        was_private = rename.old[-1].startswith("_") and not rename.new[-1].startswith("_")
        for statement in module.scope.bindings.imports:
            if not statement.is_wildcard:
                continue
            origin = (*reexports.resolve_source_module(statement, module.source.path), rename.old[-1])
            becomes_exported = was_private and not reexports.get_definitions((*origin[:-1], "__all__"))
            is_exported = becomes_exported or reexports.is_wildcard_exported(origin)
            if is_exported and rename.old in reexports.iter_reexport_chain(origin):
                return True
        return False
