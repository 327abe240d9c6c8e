"""The references that keep the old name when a rule leaves the old definition in place."""

from codemods.base.name_parts import is_prefix
from codemods.refactorings.cpp.preconditions import is_alias_for
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.symbols import Declaration, Resolution, Type
from codemods.semantic.cpp.usages import Usage
from codemods.syntax.cpp.declarations import ALIAS_KINDS, DeclarationKind
from codemods.syntax.cpp.nodes import NodeKind


def is_kept_reference(usage: Usage, rename: Rename, renames: CppRenameMap) -> bool:
    """Return whether `usage` belongs to the old definition, defines the new name, or needs no edit."""
    if rename.rule.new is None:
        return False
    return (
        _is_target_of_new_alias(usage, rename, renames)
        or (not rename.is_in_place and _resolves_to_new_symbol(usage, rename, renames))
        or (not rename.kinds <= ALIAS_KINDS and _is_part_of_definition(usage, rename, renames))
    )


def _is_target_of_new_alias(usage: Usage, rename: Rename, renames: CppRenameMap) -> bool:
    """Return whether the reference defines the new name, as in `namespace b { using a::f; }` for `b::f`."""
    block = usage.node.enclosing_block
    statement = next((node for node in usage.node.iter_ancestors() if node.parent is block), None)
    if statement is None:
        return False
    for declaration in renames.model.index.find_declarations(rename.new):
        is_in_file = declaration.kind in ALIAS_KINDS and declaration.position.path == block.tree.source.path
        if is_in_file and statement.start <= declaration.position.offset < statement.end:
            return is_alias_for(declaration, rename.old) or declaration.kind is not DeclarationKind.USING_DECLARATION
    return False


def _resolves_to_new_symbol(usage: Usage, rename: Rename, renames: CppRenameMap) -> bool:
    """Return whether the name is unqualified and would denote the new symbol without the old declaration."""
    lookup, node = renames.model.lookup, usage.node
    if usage.has_qualifier or usage.is_member_access or node.text != rename.new[-1]:
        return False
    query = lookup.create_query(node.text, node, node.start)._replace(excluded_name=rename.old)
    resolution = lookup.lookup_unqualified(query, node, node.start)
    included = [
        declaration for declaration in resolution.declarations if lookup.is_included(declaration, query.position.path)
    ]
    # The rule makes an alias of the old symbol an alias of the new one.
    targets = lookup.follow_using_declarations(
        [declaration for declaration in included if not is_alias_for(declaration, rename.old)]
    )
    return bool(included) and all(_denotes_new_symbol(target, rename, renames) for target in targets)


def _denotes_new_symbol(declaration: Declaration, rename: Rename, renames: CppRenameMap) -> bool:
    """Return whether `declaration` is the new symbol, or an alias of it through any number of aliases."""
    if declaration.qualified_name == rename.new or is_alias_for(declaration, rename.new):
        return True
    if declaration.kind is not DeclarationKind.ALIAS or declaration.qualified_name == rename.old:
        return False
    aliased_type = renames.model.type_resolver.create_type(Resolution([declaration]))
    return aliased_type.name == rename.new and not (aliased_type.pointer_depth or aliased_type.bindings)


def _is_part_of_definition(usage: Usage, rename: Rename, renames: CppRenameMap) -> bool:
    """Return whether the reference is in the old symbol's definition, or in an out-of-line member of it."""
    parent = usage.name_parent
    if parent and parent.kind is NodeKind.DECLARATOR:
        return True
    scopes = renames.model.scopes.iter_scopes(usage.node, usage.node.start)
    if any(isinstance(scope, Type) and scope.name == rename.old for scope in scopes):
        return True
    # The return type of an out-of-line member precedes its qualified name.
    declaration = next((node for node in usage.node.iter_ancestors() if node.kind is NodeKind.DECLARATION), None)
    name = declaration.children[-1].find_child(NodeKind.NAME) if declaration and len(declaration.children) > 1 else None
    if name is None or len(name.children) < 2:
        return False
    return is_prefix(rename.old, renames.model.type_resolver.resolve_component(name.children[-2]).name)
