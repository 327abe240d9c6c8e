"""What any dotted name, and any imported variable, becomes under a set of rules."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.base.encoding import encode
from codemods.refactorings.python.binding_preservation import would_capture
from codemods.refactorings.python.module_moves import find_module_move, split_dotted_name
from codemods.refactorings.python.reexports import Reexports
from codemods.refactorings.python.renames import FileMove, Match, Rename, RenameKind
from codemods.refactorings.python.rule_resolver import RuleResolver
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, get_unqualified_name
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.python.identifier_index import IdentifierIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.module_index import ModulePath, is_package_initializer, split_module_path
from codemods.semantic.python.module_resolver import ModuleResolver
from codemods.syntax.python.definitions import Definition, QualifiedName, ScopeKind
from codemods.syntax.python.export_list import is_listed_export
from codemods.syntax.python.symbol_table import Scope


class PythonRenameMap:
    """A [symbols] rule is resolved when its unqualified name is first looked up."""

    def __init__(self, rules: Sequence[Rule], database: SemanticDatabase) -> None:
        self.model = database.get_model(PythonModel)
        self.modules = _derive_resolver(rules, database.get_model(ModuleResolver))
        symbol_rules = [rule for rule in rules if rule.kind is RuleKind.SYMBOLS]
        self.reexports = Reexports(self.model, self.modules, {split_dotted_name(rule.old) for rule in symbol_rules})
        self._rule_resolver = RuleResolver(self.model, self.modules, self.reexports, symbol_rules)
        self._moves: dict[ModulePath, tuple[Rule, ModulePath]] = {}
        self._renames: dict[str, dict[QualifiedName, Rename]] = defaultdict(dict)
        """By unqualified name, then by old name."""
        self._unresolved_rules: dict[str, list[Rule]] = defaultdict(list)
        self._rules_by_new_name: dict[str, list[Rule]] = defaultdict(list)
        self._matches: dict[tuple[QualifiedName, int], Match | None] = {}
        self._active_queries: set[QualifiedName] = set()
        for rule in rules:
            if rule.kind is RuleKind.SYMBOLS:
                self._add_symbol_rule(rule)
            elif self._rule_resolver.is_python_path_rule(rule):
                self._add_path_rule(rule)
        self.old_names = frozenset((*self._renames, *self._unresolved_rules))
        """The unqualified old names."""
        identifiers = database.get_model(IdentifierIndex)
        identifiers.expect_names(part for rule in symbol_rules for part in split_dotted_name(rule.old))
        identifiers.expect_names(filter(None, self._rules_by_new_name))
        # Each renamed definition is checked for copied docstrings.
        identifiers.expect_names(["__doc__"])

    def list_renames(self, unqualified_name: str) -> list[Rename]:
        """Return the renames whose old name ends with `unqualified_name`."""
        return list(self._resolve_rules(unqualified_name).values())

    def get_rename(self, name: QualifiedName) -> Rename | None:
        """Return the rename whose old name is exactly `name`."""
        return self._resolve_rules(name[-1]).get(name)

    def find_file_move(self, path: str) -> FileMove | None:
        """Return the rule that moves the file at `path`, and its new directory."""
        module_path = split_module_path(path)
        for length in range(len(module_path), 0, -1):
            if module_path[:length] not in self._moves:
                continue
            rule, new_prefix = self._moves[module_path[:length]]
            is_already_moved = len(new_prefix) > length and module_path[: len(new_prefix)] == new_prefix
            if not is_already_moved:
                new_path = (*new_prefix, *module_path[length:])
                return FileMove(rule, new_path if is_package_initializer(path) else new_path[:-1])
        return None

    def iter_implied_roots(self, parts: QualifiedName) -> Iterator[QualifiedName]:
        """Yield what the unbound `parts[0]` denotes if `parts` starts with the final components of an old name."""
        for length in range(2, len(parts) + 1):
            for rename in self.list_renames(parts[length - 1]):
                if rename.old[-length:] == parts[:length]:
                    yield rename.old[: 1 - length]

    def match_prefix(self, name: QualifiedName, module_length: int = 0) -> Match | None:
        """Return the longest prefix of `name` that changes. Its first `module_length` components are modules."""
        if self.old_names.isdisjoint(name):
            return None
        if (name, module_length) not in self._matches:
            self._matches[name, module_length] = self._match_longest_prefix(name, module_length)
        return self._matches[name, module_length]

    def match_imported_variable(
        self, scope: Scope, name: str, predecessors: frozenset[str] = frozenset()
    ) -> Match | None:
        """Return the match of the imports that bind `name` in `scope`, if that variable changes with them.

        Otherwise the imports keep the old name as an alias. The importers of the module depend on the same result.
        `predecessors` are the variables of a swap or a chain that change only if this one does.
        """
        matches = [self._match_import(scope, name, definition) for definition in scope.get_definitions(name)]
        new_names = {match.new[-1] if match else None for match in matches}
        match = matches[0] if len(new_names) == 1 else None
        if match is None or match.rename.rule.new is None:
            return match
        if match.is_builtin and scope.parent is None and is_listed_export(scope.module, name):
            return None
        is_unchanged = match.new[-1] == name and not match.is_builtin
        # An import in a class body defines a member.
        if is_unchanged or scope.kind is ScopeKind.CLASS or self.would_capture(scope, name, match.new, predecessors):
            return None
        return match

    def would_capture(
        self, scope: Scope, name: str, target: QualifiedName, predecessors: frozenset[str] = frozenset()
    ) -> bool:
        """Return whether a binding changes if the variable `name` of `scope` takes the name of `target`."""
        new_name = target[-1]
        for rule in self._rules_by_new_name.get(new_name, ()):
            other_name = get_unqualified_name(rule.old)
            is_competing = other_name not in (name, new_name) and rule.new != ".".join(target)
            if is_competing and encode(other_name) in scope.module.source.content:
                return True

        def is_compatible(binding_scope: Scope | None) -> bool:
            if not self._is_variable_removed(self.reexports.resolve_definition(target)):
                return self._denotes_target(scope, binding_scope, target)
            return binding_scope is scope and self._is_import_renamed(scope, new_name, predecessors | {name})

        return would_capture(scope, name, new_name, is_compatible)

    def would_capture_definition(self, scope: Scope, rename: Rename) -> bool:
        """Return whether a binding changes if the variable of `scope` that defines `rename` takes its new name."""
        old_name, new_name = rename.old[-1], rename.new[-1]
        has_duplicate_target = any(
            other_rename.old != rename.old and other_rename.removes_definition
            for other_rename in self.list_renames_to(rename.new)
        )

        def is_compatible(binding_scope: Scope | None) -> bool:
            return binding_scope is scope and scope.parent is None and self._is_variable_removed(rename.new)

        return has_duplicate_target or (
            old_name != new_name and would_capture(scope, old_name, new_name, is_compatible)
        )

    def list_renames_to(self, name: QualifiedName) -> list[Rename]:
        """Return the renames whose new name is exactly `name`."""
        old_names = {get_unqualified_name(rule.old) for rule in self._rules_by_new_name.get(name[-1], ())}
        return [rename for old_name in old_names for rename in self.list_renames(old_name) if rename.new == name]

    def is_reexport_of_new_name(self, name: QualifiedName) -> bool:
        """Return whether `name` is an import through which a new name is provided from its old module."""
        for rename in self.list_renames(name[-1]):
            if rename.old != rename.new and rename.old[-1] == rename.new[-1]:
                chain = list(self.reexports.iter_reexport_chain(rename.new))
                if rename.old in chain and name in chain[: chain.index(rename.old)]:
                    return True
        return False

    def _is_variable_removed(self, name: QualifiedName) -> bool:
        """Return whether a rule renames the definition of `name`, so that another definition can take that name."""
        rename = self.get_rename(name)
        return bool(rename and rename.removes_definition and self._rule_resolver.removes_variable(rename.rule, name))

    def _is_import_renamed(self, scope: Scope, name: str, predecessors: frozenset[str]) -> bool:
        if name in predecessors:
            return True
        match = self.match_imported_variable(scope, name, predecessors)
        return match is not None and match.new[-1] != name

    def _add_symbol_rule(self, rule: Rule) -> None:
        self._unresolved_rules[get_unqualified_name(rule.old)].append(rule)
        self._rules_by_new_name[get_unqualified_name(rule.new or "")].append(rule)
        if rule.move and (paths := find_module_move(rule, self.modules)):
            self._moves[split_module_path(paths[0])] = rule, split_module_path(paths[1])

    def _add_path_rule(self, rule: Rule) -> None:
        if rule.move:
            self._moves[split_module_path(rule.old)] = rule, split_module_path(rule.new or rule.old)
        for rename in self._rule_resolver.iter_path_renames(rule):
            self._add_rename(rename)

    def _add_rename(self, rename: Rename) -> None:
        renames = self._renames[rename.old[-1]]
        if rename.old not in renames or rename.conflict:
            renames[rename.old] = rename

    def _resolve_rules(self, unqualified_name: str) -> dict[QualifiedName, Rename]:
        for rule in self._unresolved_rules.pop(unqualified_name, ()):
            for rename in self._rule_resolver.resolve_symbol_rule(rule):
                self._add_rename(rename)
        return self._renames.get(unqualified_name, {})

    def _match_longest_prefix(self, name: QualifiedName, module_length: int) -> Match | None:
        for length in range(len(name), 0, -1):
            match = self._match_name(name[:length], is_module=length <= module_length)
            if match is None:
                continue
            is_already_renamed = len(match.new) > length and name[: len(match.new)] == match.new
            if is_already_renamed:
                return None
            # Another rule may rename the module that contains the symbol, or the module that it moves to.
            parent = match.new[:-1]
            follows_parent = parent == name[: length - 1] or match.rename.kind is RenameKind.DEFINITION_MOVE
            outer_match = self.match_prefix(parent, len(parent)) if follows_parent else None
            if outer_match and outer_match.rename.is_module and outer_match.rename is not match.rename:
                return match._replace(new=outer_match.apply_to(match.new))
            return match
        return None

    def _match_name(self, name: QualifiedName, *, is_module: bool = False) -> Match | None:
        if not self._resolve_rules(name[-1]) or name in self._active_queries:
            return None
        rename = self.get_rename(name)
        if rename and (is_module or not self._is_shadowed_module(rename)):
            return Match(rename, len(name), rename.new)
        if is_module or len(name) == 1 or self.is_reexport_of_new_name(name):
            return None
        self._active_queries.add(name)
        try:
            return self._match_reexport(name)
        finally:
            self._active_queries.remove(name)

    def _is_shadowed_module(self, rename: Rename) -> bool:
        """Return whether the package binds the module's name to a function, as `from .cart import cart` does."""
        if not rename.is_module or not self.reexports.get_definitions(rename.old):
            return False
        name = rename.old[-1]
        return self.reexports.find_origin(rename.old) in ((*rename.old, name), (*rename.new, name))

    def _match_reexport(self, name: QualifiedName) -> Match | None:
        reexports, parent = self.reexports, self.reexports.resolve_definition(name[:-1])
        if parent != name[:-1]:
            return self._match_by_origin(name, (*parent, name[-1]))
        module = reexports.get_module(parent) if reexports.get_definitions(name) else None
        if module:
            match = self.match_imported_variable(module.scope, name[-1])
            return match and Match(match.rename, len(name), match.new if match.is_builtin else (*parent, match.new[-1]))
        reexport = reexports.find_implicit_reexport(name)
        match = self._match_by_origin(name, reexport.origin) if reexport else None
        if match and reexport and reexport.is_wildcard and self.leaves_wildcard_export(reexport.origin, match.new[-1]):
            return match._replace(new=match.rename.new)
        return match

    def leaves_wildcard_export(self, name: QualifiedName, new_name: str) -> bool:
        """Return whether a wildcard import that binds `name` does not bind it after its rename to `new_name`."""
        return new_name.startswith("_") and not self.reexports.get_definitions((*name[:-1], "__all__"))

    def _match_by_origin(self, name: QualifiedName, origin: QualifiedName) -> Match | None:
        """Return the match of `name`, whose parent provides the attributes of the parent of `origin`."""
        match = self._match_name(origin)
        if match is None:
            return None
        keeps_parent = match.new[:-1] == origin[:-1]
        return Match(match.rename, len(name), (*name[:-1], match.new[-1]) if keeps_parent else match.new)

    def _match_import(self, scope: Scope, name: str, definition: Definition) -> Match | None:
        statement, imported = definition.statement, definition.import_alias
        if not statement or not imported or imported.name[0] != name:
            return None
        target = self.reexports.resolve_bound_name(statement, imported, scope.module.source.path)
        if statement.module is not None:
            return self._match_name(target)
        match = None if imported.alias else self._match_name(target, is_module=True)
        return match if match and len(match.new) == len(target) else None

    def _denotes_target(self, scope: Scope, binding_scope: Scope | None, target: QualifiedName) -> bool:
        """Return whether the variable `target[-1]` of `binding_scope`, in the module of `scope`, denotes `target`."""
        reexports, name, path = self.reexports, target[-1], scope.module.source.path
        if binding_scope is None:
            wildcard_import = reexports.find_wildcard_import(scope.module, name)
            origins = {wildcard_import[1] if wildcard_import else ("builtins", name)}
        else:
            own_name = (*self.modules.get_module_name(split_module_path(path)), *binding_scope.name, name)
            origins = {
                reexports.resolve_bound_name(definition.statement, definition.import_alias, path)
                if definition.statement and definition.import_alias
                else own_name
                for definition in binding_scope.get_definitions(name)
            }
        return set(map(reexports.resolve_definition, origins)) == {reexports.resolve_definition(target)}


def _derive_resolver(rules: Sequence[Rule], modules: ModuleResolver) -> ModuleResolver:
    """Return a view with the import roots that `rules` name, in which a moved package is at both of its paths."""
    symbol_rules = [rule for rule in rules if rule.kind is RuleKind.SYMBOLS]
    names = [rule.old for rule in symbol_rules] + [rule.new for rule in symbol_rules if rule.new]
    modules = modules.with_import_roots(map(split_dotted_name, names))
    for rule in rules:
        old, new = split_module_path(rule.old), split_module_path(rule.new or rule.old)
        if rule.kind is RuleKind.PATHS and old and new:
            modules = modules.with_packages(
                (*target, *package[len(origin) :])
                for origin, target in ((old, new), (new, old))
                for package in modules.list_packages_in(origin)
            )
    return modules
