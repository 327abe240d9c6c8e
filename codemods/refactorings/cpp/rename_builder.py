"""From rules to C++ renames: the symbols that they name, and whether the declarations change too."""

from collections.abc import Sequence, Set

from codemods.base.encoding import decode
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.symbol_conflicts import create_collision_conflict, create_unmoved_definition_conflict
from codemods.refactorings.cpp.definition_moves.preparation import (
    find_move_conflict,
    is_definition_move,
    prepare_definition_moves,
)
from codemods.refactorings.cpp.name_capture import check_name_capture
from codemods.refactorings.cpp.namespace_contents import has_own_definitions
from codemods.refactorings.cpp.preconditions import can_coexist, find_definition_conflict, list_colliding_declarations
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.rules.model import Rule
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Resolution
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.qualified_names import QualifiedName, format_qualified_name, split_qualified_name


def build_rename_map(rules: Sequence[Rule], database: SemanticDatabase) -> CppRenameMap:
    """Return the renames of `rules` and of the methods in their override sets, with their conflicts."""
    model = database.get_model(CppModel)
    written_names = [(split_qualified_name(rule.old), split_qualified_name(rule.new or rule.old)) for rule in rules]
    model.index.index_names(name[-1] for names in written_names for name in names)
    old_words = {old[-1] for old, _ in written_names}
    model.expander.index_calls(decode(macro.name) for macro in model.macros.find_mentioning_macros(old_words))
    # Reversed, so that the first rule for an old name takes precedence.
    names = [_resolve_rule_names(model, old, new) for old, new in reversed(written_names)]
    rename_map = CppRenameMap(database, dict(names))
    rule_names = set(rename_map.new_by_old_name)
    renames = [
        _create_rename(rule, old, new, rename_map) for rule, (old, new) in zip(reversed(rules), names, strict=True)
    ]
    override_renames = [
        _add_override_rename(rename, method, rename_map)
        for rename in renames
        for method in _list_linked_members(rename, rule_names, model)
    ]
    rename_map.set_renames([*renames, *override_renames])
    rename_map.set_renames(check_name_capture(rename_map))
    prepare_definition_moves(rename_map)
    return rename_map


def _resolve_rule_names(model: CppModel, old: QualifiedName, new: QualifiedName) -> tuple[QualifiedName, QualifiedName]:
    """Return the names as the model has them. A rule may spell macros, inline namespaces and aliases."""
    old_name, new_name = _expand_scope(model, old), _expand_scope(model, new)
    if old[:-1] != new[:-1]:
        return old_name, new_name
    declarations = model.index.find_declarations(old_name) or model.index.find_declarations(
        _resolve_aliases(model, old_name)
    )
    scope = declarations[0].qualified_name[:-1] if declarations else old_name[:-1]
    return (*scope, old[-1]), (*scope, new[-1])


def _expand_scope(model: CppModel, name: QualifiedName) -> QualifiedName:
    scope: QualifiedName = ()
    for part in name[:-1]:
        scope = model.scopes.enter_namespace(scope, part)
    return (*scope, name[-1])


def _resolve_aliases(model: CppModel, name: QualifiedName) -> QualifiedName:
    scope: QualifiedName = ()
    for part in name[:-1]:
        declarations = model.index.get_type_table(part).by_scope.get(scope)
        scope = model.type_resolver.create_type(Resolution(declarations)).name if declarations else (*scope, part)
    return (*scope, name[-1])


def _create_rename(rule: Rule, old: QualifiedName, new: QualifiedName, rename_map: CppRenameMap) -> Rename:
    model = rename_map.model
    is_in_place = new[:-1] in (old[:-1], rename_map.map_name(old[:-1]))
    rename = Rename(rule, old, new, is_in_place, model.index.find_declarations(old))
    keeps_name = is_in_place and old[-1] == new[-1]
    if keeps_name or not rename.declarations:
        return rename
    is_namespace = DeclarationKind.NAMESPACE in rename.kinds
    if rule.merge or not rule.move:
        return rename._replace(renames_definition=is_namespace and rule.move and has_own_definitions(rename, model))
    can_rename_definition = is_in_place or is_namespace
    if list_colliding_declarations(rename, rename_map):
        is_collision = can_rename_definition and not can_coexist(rename, model)
        return rename._replace(conflict=create_collision_conflict(rule) if is_collision else None)
    if not can_rename_definition and is_definition_move(rename, model):
        conflict = find_definition_conflict(rename, rename_map) or find_move_conflict(rename, rename_map)
        return rename._replace(
            renames_definition=conflict is None, moves_definition=conflict is None, conflict=conflict
        )
    if not can_rename_definition or _introduces_other_symbol(rename, rename_map):
        return rename._replace(conflict=create_unmoved_definition_conflict(rule))
    conflict = find_definition_conflict(rename, rename_map)
    return rename._replace(renames_definition=conflict is None, conflict=conflict)


def _introduces_other_symbol(rename: Rename, rename_map: CppRenameMap) -> bool:
    """Return whether a using-declaration gives the old name to a symbol that keeps it, as in one `#if` branch."""
    if rename.kinds == {DeclarationKind.USING_DECLARATION}:
        return True
    # A member that a using-declaration inherits is in the override set.
    using_declarations = [
        declaration
        for declaration in rename.declarations
        if declaration.kind is DeclarationKind.USING_DECLARATION and not declaration.is_member
    ]
    target_lists = (
        rename_map.model.lookup.follow_using_declarations([declaration]) for declaration in using_declarations
    )
    return not all(targets and all(map(rename_map.is_renamed, targets)) for targets in target_lists)


def _list_linked_members(rename: Rename, rule_names: Set[QualifiedName], model: CppModel) -> list[QualifiedName]:
    """Return the other members of the override set of `rename`."""
    if not (rename.renames_definition and rename.is_member):
        return []
    override_set = model.hierarchy.find_override_set(rename.old)
    # Rules for one override set are held or applied together, as the first of them.
    return sorted(override_set - {rename.old}) if min(rule_names & override_set) == rename.old else []


def _add_override_rename(rename: Rename, method: QualifiedName, rename_map: CppRenameMap) -> Rename:
    """Return `rename` applied to `method`, and record its new name in `rename_map` unless it has one."""
    new = (*method[:-1], rename.new[-1])
    override = rename._replace(old=method, new=new, declarations=rename_map.model.index.find_declarations(method))
    if rename_map.new_by_old_name.setdefault(method, new) != new:
        conflict = create_conflict(CppConflict.INCONSISTENT_OVERRIDE, other_name=format_qualified_name(method))
        return override._replace(conflict=conflict)
    if list_colliding_declarations(override, rename_map):
        return override._replace(conflict=create_collision_conflict(rename.rule))
    return override._replace(conflict=find_definition_conflict(override, rename_map))
