"""The repository-wide part of definition moves: their preconditions, and the names that they affect."""

import re

from codemods.base.encoding import decode, encode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflict_kinds.general import GeneralConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.cpp.definition_moves.argument_lookup import (
    find_customization_conflict,
    list_associated_functions,
    qualify_calls,
)
from codemods.refactorings.cpp.definition_moves.friends import is_friend_function
from codemods.refactorings.cpp.definition_moves.statements import find_move, find_statement, iter_declared_names
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.search.scanner import SearchPattern
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration
from codemods.semantic.cpp.syntax_trees import DefinitionTree
from codemods.syntax.cpp.declarations import CLASS_KINDS, DeclarationKind, find_body
from codemods.syntax.cpp.keywords import KEYWORDS
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName

_MOVABLE_KINDS = CLASS_KINDS | {
    DeclarationKind.ALIAS,
    DeclarationKind.CONCEPT,
    DeclarationKind.FUNCTION,
    DeclarationKind.VARIABLE,
}


def is_definition_move(rename: Rename, model: CppModel) -> bool:
    """Return whether `rename` takes a member of a namespace to another namespace."""
    scopes = (rename.new[:length] for length in range(1, len(rename.new)))
    has_namespace_target = all(
        declaration.kind is DeclarationKind.NAMESPACE
        for scope in scopes
        for declaration in model.index.find_declarations(scope)
    )
    return rename.kinds <= _MOVABLE_KINDS and not rename.is_member and has_namespace_target


def find_move_conflict(rename: Rename, renames: CppRenameMap) -> Conflict | None:
    """Return the conflict that the declarations or the new namespace of `rename` show, or None."""
    if not all(map(_is_written_statement, rename.declarations)):
        return create_conflict(CppConflict.INSEPARABLE_DECLARATION)
    for length in range(1, len(rename.old)):
        if renames.map_name(rename.old[:length])[:-1] != renames.map_name(rename.old[: length - 1]):
            return create_conflict(GeneralConflict.OVERLAPPING_EDITS)
    index = renames.model.index
    for depth, part in enumerate(rename.new[:-1]):
        if part in KEYWORDS:
            return create_conflict(CppConflict.KEYWORD, name=part)
        is_created = not index.find_declarations(rename.new[: depth + 1])
        if is_created and any(rename.new[:length] in index.get_type_table(part).by_scope for length in range(depth)):
            return create_conflict(CppConflict.MOVE_CHANGES_LOOKUP, name=part)
    return None


def _is_written_statement(declaration: Declaration) -> bool:
    """Return whether a statement of a file, and not a macro, makes `declaration`."""
    node = declaration.node
    statement = find_statement(node)
    return is_friend_function(node) or (statement is not None and node.parent in list(iter_declared_names(statement)))


def _list_enumerator_moves(rename: Rename, renames: CppRenameMap) -> list[Rename]:
    """Return a move for each enumerator that the unscoped enumeration of `rename` adds to its namespace."""
    nodes = (
        declaration.declaring_node for declaration in rename.declarations if declaration.kind is DeclarationKind.ENUM
    )
    bodies = filter(None, (find_body(node) for node in nodes if node.text == "enum"))
    names = [
        (*rename.old, enumerator.children[0].children[0].text)
        for body in bodies
        for enumerator in body.tree.iter_statements(body)
        if enumerator.kind is NodeKind.ENUMERATOR
    ]
    index = renames.model.index
    if names:
        index.index_names(name[-1] for name in names)
    moves = []
    for name in names:
        move = rename._replace(old=name, new=renames.map_name(name), declarations=index.find_declarations(name))
        if index.find_declarations((*rename.new[:-1], move.new[-1])):
            move = move._replace(conflict=create_conflict(CppConflict.MOVE_CHANGES_LOOKUP, name=move.new[-1]))
        moves.append(renames.by_old_name.get(name, move)._replace(moves_definition=True))
    return moves


def prepare_definition_moves(renames: CppRenameMap) -> None:
    """Record in `renames` what its moves need from the whole repository."""
    moves = [rename for rename in renames.by_old_name.values() if rename.moves_definition]
    for rename in moves:
        new = renames.map_name(rename.old)
        renames.created_names.update(new[:length] for length in range(1, len(new) + 1))
        renames.member_macros.update(dict.fromkeys(_list_member_macros(rename, renames), rename))
    renames.affected_words.update(renames.member_macros)
    namespaces = {rename.old[:-1] for rename in moves}
    renames.nominated_namespaces.update(name for name in namespaces if name and _is_nominated(name, renames.model))
    checked_moves = [_prepare_calls(rename, renames) for rename in moves if rename.kinds & CLASS_KINDS]
    enumerator_moves = [move for rename in moves for move in _list_enumerator_moves(rename, renames)]
    renames.affected_words.update(move.old[-1] for move in enumerator_moves)
    renames.set_renames([*renames.by_old_name.values(), *checked_moves, *enumerator_moves])


def _list_member_macros(rename: Rename, renames: CppRenameMap) -> list[str]:
    """Return the macros that define members of the class that `rename` moves, and that no other macro calls."""
    model, macro_names = renames.model, []
    for macro in model.macros.find_mentioning_macros([rename.old[-1]]):
        source = model.project.get_file(macro.path)
        if source is None or model.macros.find_mentioning_macros([decode(macro.name)]):
            continue
        tree = model.trees.find_node(source, macro.start).enclosing_block.tree
        statements = tree.iter_statements(tree.root) if isinstance(tree, DefinitionTree) else ()
        names = [name for statement in statements for name in iter_declared_names(statement)]
        if names and all(len(name.children) > 1 and find_move(name, renames) is rename for name in names):
            macro_names.append(decode(macro.name))
    return macro_names


def _is_nominated(namespace: QualifiedName, model: CppModel) -> bool:
    """Return whether a using-directive or an alias may name `namespace`, which must then remain declared."""
    pattern = rb"namespace\s[\w\s:=]*\b%s\s*;" % re.escape(encode(namespace[-1]))
    paths = model.project.list_paths_by_language(Language.CPP)
    return bool(model.project.find_matching_paths([SearchPattern(pattern, first_match_only=True)], paths))


def _prepare_calls(rename: Rename, renames: CppRenameMap) -> Rename:
    functions = list_associated_functions(rename, renames)
    if conflict := find_customization_conflict(rename, functions):
        return rename._replace(conflict=conflict)
    if functions:
        for path, function, occurrence in qualify_calls(rename, functions, renames):
            renames.qualified_calls.setdefault(path, []).append(occurrence)
            renames.affected_words.add(function)
    return rename
