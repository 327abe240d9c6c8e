"""The declarations of, and the references to, a definition that moves."""

from codemods.base.encoding import decode, encode
from codemods.base.name_parts import is_prefix
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import EditGroup, Occurrence
from codemods.refactorings.cpp.definition_moves.friends import (
    format_forward_declaration,
    is_elaborated_type,
    is_friend_function,
    list_prior_declarations,
)
from codemods.refactorings.cpp.definition_moves.layout import NamespaceSwitch, find_range_with_comments
from codemods.refactorings.cpp.definition_moves.spelling import count_common_components, spell_name
from codemods.refactorings.cpp.definition_moves.statements import (
    find_moved_statement,
    find_statement,
    get_namespace_after_moves,
)
from codemods.refactorings.cpp.occurrence_builder import create_occurrence
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.symbols import TypeKind
from codemods.semantic.cpp.syntax_trees import DefinitionTree, ExpansionTree
from codemods.semantic.cpp.usages import Usage, UsageKind
from codemods.syntax.cpp.declarations import DeclarationKind, find_body, get_declaring_node
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName, WrittenName, format_qualified_name


def rewrite_moved_name(
    usage: Usage, rename: Rename, name: WrittenName, end: int, renames: CppRenameMap
) -> Occurrence | None:
    """Return the occurrence of `name`, which ends at `end`, or None if its text remains valid."""
    node, new = usage.node, renames.map_name(rename.old)
    if rename.kinds == {DeclarationKind.ENUMERATOR}:
        return _rewrite_enumerator(usage, rename, name, end, renames)
    tree = node.enclosing_block.tree
    macro = tree.macro if isinstance(tree, DefinitionTree | ExpansionTree) else None
    class_move = renames.member_macros.get(decode(macro.name)) if macro else None
    if class_move and class_move.old == rename.old:
        # Every call of the macro moves to the new namespace.
        return None if name.parts == new[-1:] else create_occurrence(rename, name.start, end)
    statement = find_moved_statement(node, renames)
    if statement and node.parent is statement.name:
        spelling = new[len(statement.lexical_namespace) :]
        return create_occurrence(rename, name.start, end, format_qualified_name(spelling))
    is_friend = not usage.is_qualifier and is_friend_function(node)
    if usage.kind is UsageKind.DECLARATION and not is_friend:
        return create_occurrence(rename, name.start, end)
    context = get_namespace_after_moves(node, name.start, renames)
    spelling = spell_name(new, _count_omitted_components(usage, rename, name, context, renames), node, context, renames)
    if name.is_global:
        spelling = ("", *new)
    occurrence = create_occurrence(rename, name.start, end, format_qualified_name(spelling))
    if context != new[:-1]:
        occurrence = _check_declaration(occurrence, node, rename, context, renames)
    is_unchanged = spelling == name.parts and not (occurrence.conflict or occurrence.shared_edits)
    return None if is_unchanged else occurrence


def _rewrite_enumerator(
    usage: Usage, rename: Rename, name: WrittenName, end: int, renames: CppRenameMap
) -> Occurrence | None:
    """Return the occurrence of an enumerator. Its qualifier changes unless that is the enumeration."""
    *namespace, _, word = renames.map_name(rename.old)
    owner = usage.resolution.owner
    if owner is None or owner.kind is not TypeKind.NAMESPACE:
        return None if word == rename.old[-1] else create_occurrence(rename, end - len(encode(rename.old[-1])), end)
    new, context = (*namespace, word), get_namespace_after_moves(usage.node, name.start, renames)
    is_fully_qualified = name.parts == (*rename.old[:-2], rename.old[-1])
    omitted_count = 0 if is_fully_qualified else count_common_components(new[:-1], context)
    spelling = spell_name(new, omitted_count, usage.node, context, renames)
    return (
        None if spelling == name.parts else create_occurrence(rename, name.start, end, format_qualified_name(spelling))
    )


def _count_omitted_components(
    usage: Usage, rename: Rename, name: WrittenName, context: QualifiedName, renames: CppRenameMap
) -> int:
    """Return how many leading components the new name may omit, to be as qualified as the written one."""
    namespace = renames.map_name(rename.old)[:-1]
    is_in_macro_body = renames.model.trees.get_tree(usage.node.enclosing_block.tree.source).find_directive(name.start)
    if is_in_macro_body or (name.is_qualified and name.parts == rename.old):
        return 0
    if usage.name_parent and usage.name_parent.kind is NodeKind.USING_DECLARATION and not usage.is_qualifier:
        return count_common_components(namespace[:-1], context)
    # A friend declaration with an unqualified name does not search the outer namespaces.
    is_friend = is_elaborated_type(usage.node) or (not usage.is_qualifier and is_friend_function(usage.node))
    if is_friend and context != namespace:
        return count_common_components(namespace[:-1], context) if namespace else -1
    if not name.is_qualified and is_prefix(namespace, context):
        return len(namespace)
    return count_common_components(namespace, context, renames.map_name(rename.old[:-1]))


def _check_declaration(
    occurrence: Occurrence, node: Node, rename: Rename, context: QualifiedName, renames: CppRenameMap
) -> Occurrence:
    """Return `occurrence` with what it needs if `node`, which is outside the new namespace, also declares a name."""
    declaring_node, namespace = get_declaring_node(node), renames.map_name(rename.old)[:-1]
    is_last = node.parent is not None and node.parent.children[-1] is node
    if is_friend_function(node):
        if is_last and (find_body(declaring_node) or not list_prior_declarations(rename.old, node, renames)):
            return occurrence._replace(conflict=create_conflict(CppConflict.UNDECLARED_FRIEND))
    elif declaring_node.kind is NodeKind.DECLARATOR and not is_prefix(context, namespace):
        return occurrence._replace(conflict=create_conflict(CppConflict.DEFINITION_IN_EXITED_NAMESPACE))
    elif is_elaborated_type(node) and not list_prior_declarations(rename.old, node, renames):
        statement = find_statement(node)
        switch = NamespaceSwitch(statement.enclosing_block, namespace, renames) if statement else None
        if not (statement and switch and switch.is_possible) or find_moved_statement(node, renames):
            return occurrence._replace(conflict=create_conflict(CppConflict.UNDECLARED_FRIEND))
        declaration = format_forward_declaration(node, rename.new[-1])
        edit = switch.build_insertion(find_range_with_comments(statement)[0], declaration)
        return occurrence._replace(shared_edits=EditGroup([edit]))
    return occurrence
