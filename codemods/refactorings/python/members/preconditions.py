"""The conflicts that make a member's rename unsafe although each of its references is known."""

import ast
import keyword
from collections.abc import Sequence
from itertools import product

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.python_members import MemberConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.symbol_conflicts import create_collision_conflict
from codemods.refactorings.python.members.accesses import Access, AccessKind
from codemods.refactorings.python.members.implicit_calls import find_implicit_call_conflict
from codemods.refactorings.python.members.member_target import MemberTarget
from codemods.semantic.python.classes import get_declaring_class
from codemods.semantic.python.conventions.functional_classes import find_functional_field
from codemods.semantic.python.conventions.records import (
    derives_value_from_name,
    list_external_bases,
    requires_public_name,
)
from codemods.semantic.python.flow.references import ReferenceIndex
from codemods.semantic.python.model import PythonModel
from codemods.semantic.python.name_resolver import Symbols
from codemods.semantic.python.overrides import find_member_declarations
from codemods.semantic.python.subclasses import SubclassIndex
from codemods.semantic.python.symbols import Symbol, SymbolKind
from codemods.syntax.python.definitions import is_private_name
from codemods.syntax.python.sites import SiteRole, find_sites, find_sites_in_node


def find_conflict(
    model: PythonModel,
    target: MemberTarget,
    all_targets: Sequence[MemberTarget],
    references: Sequence[Access],
    removed_members: Symbols,
) -> Conflict | None:
    """Return why `target` cannot be renamed. `all_targets` are those with the same old name.

    Other rules rename `removed_members` and leave no alias, so their names cause no collision.
    """
    new_name = target.new_name
    if new_name is None:
        return None
    if keyword.iskeyword(new_name) or not new_name.isidentifier():
        return create_conflict(MemberConflict.INVALID_NAME, new_name=new_name)
    for other_target in all_targets:
        if other_target.new_name not in (None, new_name) and not other_target.members.isdisjoint(target.members):
            return create_conflict(MemberConflict.SPLIT_OVERRIDE_SET, other_name=other_target.rule.old)
    if is_private_name(new_name) and not all(_is_mangled_by_own_class(access, target) for access in references):
        return create_conflict(MemberConflict.MANGLED_NAME, new_name=new_name)
    declarations = [member for member in target.members if _is_declared(model, member)]
    return (
        _find_string_declaration(model, target)
        or _find_collision(model, target, declarations, removed_members)
        or _find_assigned_collision(model, target, removed_members)
        or _find_capture(model, declarations, new_name)
        or _find_invalid_field(model, declarations, new_name)
        or find_implicit_call_conflict(model, target, references)
    )


def find_shared_name_conflict(
    model: PythonModel, target: MemberTarget, targets_with_new_name: Sequence[MemberTarget]
) -> Conflict | None:
    """Return a conflict if another rule gives the new name of `target` to another member of the same objects."""
    if target.new_name is None or target.rule.merge or target.is_migrated:
        return None
    subclasses = model.database.get_model(SubclassIndex)
    for other_target in targets_with_new_name:
        if other_target.old_name != target.old_name and not other_target.is_migrated:
            class_pairs = product(target.classes, other_target.classes)
            if any(subclasses.are_related(*pair) for pair in class_pairs if pair[0].kind is SymbolKind.CLASS):
                return create_collision_conflict(target.rule)
    return None


def _find_assigned_collision(model: PythonModel, target: MemberTarget, removed_members: Symbols) -> Conflict | None:
    """Return a conflict if any code assigns the new name on an instance of one of the member's classes."""
    if target.rule.merge or target.is_migrated:
        return None
    new_name = target.new_name or ""
    assignment = rb"\.%s\b[^=(\n]*=(?!=)" % encode(new_name)
    for site in model.database.get_model(ReferenceIndex).search_code_sites(new_name, assignment):
        if isinstance(site.node, ast.Attribute) and isinstance(site.node.ctx, ast.Store):
            for receiver in model.evaluate_node(site.scope, site.node.value) or ():
                if receiver.symbol.kind is not SymbolKind.CLASS:
                    continue
                is_removed = model.classes.find_member(receiver.symbol, site.name) in removed_members
                if not is_removed and model.classes.find_member(receiver.symbol, target.old_name) in target.members:
                    return create_collision_conflict(target.rule)
    return None


def _is_declared(model: PythonModel, member: Symbol) -> bool:
    return model.classes.find_own_member(get_declaring_class(member), member.name[-1]) is not None


def _find_string_declaration(model: PythonModel, target: MemberTarget) -> Conflict | None:
    for class_symbol in target.classes:
        # An assignment to the field of a ctypes structure looks like a declaration.
        is_structure = any(base.startswith("ctypes.") for base in list_external_bases(model, class_symbol))
        if (target.is_migrated or is_structure) and _is_declared_by_string(model, class_symbol, target):
            return create_conflict(MemberConflict.STRING_DECLARATION)
    return None


def _is_declared_by_string(model: PythonModel, class_symbol: Symbol, target: MemberTarget) -> bool:
    """Return whether the class lacks the new name, and has the old one in a string of its bases or its body."""
    if class_symbol.kind is not SymbolKind.CLASS or model.classes.find_member(class_symbol, target.new_name or ""):
        return False
    return any(
        site.is_whole_string or find_functional_field(site)
        for scope in model.names.find_scopes(class_symbol)
        for site in find_sites_in_node(scope.module, scope.node, target.old_name)
    )


def _is_mangled_by_own_class(access: Access, target: MemberTarget) -> bool:
    """Return whether Python would mangle `access` with the name of the one class that declares the member."""
    if access.kind is AccessKind.TEXT:
        return True
    is_identifier = access.role not in (SiteRole.STRING, SiteRole.KEYWORD_ARGUMENT)
    return is_identifier and target.classes == {access.enclosing_class}


def _find_collision(
    model: PythonModel, target: MemberTarget, declarations: Sequence[Symbol], removed_members: Symbols
) -> Conflict | None:
    assert target.new_name is not None
    subclasses = model.database.get_model(SubclassIndex)
    class_symbols = set(map(get_declaring_class, declarations))
    for existing in sorted(find_member_declarations(model, target.new_name) - removed_members, key=repr):
        existing_class = get_declaring_class(existing)
        if not target.rule.merge:
            # An override that is left over after the migration takes the name of its renamed base.
            is_renamed_base = existing_class in target.classes - class_symbols
            if not is_renamed_base and any(
                subclasses.are_related(class_symbol, existing_class) for class_symbol in class_symbols
            ):
                return create_collision_conflict(target.rule)
        elif existing_class in class_symbols and not target.is_migrated and _are_both_defined(model, existing, target):
            return create_conflict(MemberConflict.DUPLICATE_DEFINITION, new_name=target.new_name)
    return None


def _are_both_defined(model: PythonModel, existing: Symbol, target: MemberTarget) -> bool:
    """Return False if both names are instance attributes, which methods may assign any number of times."""
    old_member = existing._replace(name=(*existing.name[:-1], target.old_name))
    return bool(model.names.find_definitions(existing) or model.names.find_definitions(old_member))


def _find_capture(model: PythonModel, declarations: Sequence[Symbol], new_name: str) -> Conflict | None:
    """Return a conflict if the class body reads an outer variable that the renamed member would hide."""
    for member in declarations:
        for scope, definition in model.names.find_definitions(member):
            for site in find_sites(scope.module, new_name):
                is_hidden = site.role is SiteRole.VARIABLE and site.start >= definition.binding_offset
                if is_hidden and site.scope is scope and not scope.get_definitions(new_name):
                    line = str(scope.module.source.get_line_number(site.start))
                    return create_conflict(
                        MemberConflict.SHADOWS_VARIABLE, new_name=new_name, path=member.path, line=line
                    )
    return None


def _find_invalid_field(model: PythonModel, declarations: Sequence[Symbol], new_name: str) -> Conflict | None:
    for member in declarations:
        class_symbol, old_name = get_declaring_class(member), member.name[-1]
        becomes_private = new_name.startswith("_") and not old_name.startswith("_")
        if becomes_private and requires_public_name(model, class_symbol, old_name):
            return create_conflict(MemberConflict.INVALID_NAME, new_name=new_name)
        if new_name.lower() != old_name.lower() and derives_value_from_name(model, class_symbol, old_name):
            return create_conflict(MemberConflict.NAME_IS_DATA, class_name=class_symbol.name[-1])
    return None
