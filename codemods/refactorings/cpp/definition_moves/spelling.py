"""How a symbol is written at a location, once the definitions have moved."""

from itertools import takewhile

from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.semantic.cpp.symbols import Declaration, TypeKind
from codemods.semantic.cpp.syntax_trees import get_position
from codemods.syntax.cpp.nodes import Node
from codemods.syntax.cpp.qualified_names import QualifiedName


def count_common_components(*names: QualifiedName) -> int:
    """Return the length of the longest common prefix of `names`."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*names, strict=False))))


def spell_name(
    name: QualifiedName, omitted_count: int, node: Node, context: QualifiedName, renames: CppRenameMap
) -> QualifiedName:
    """Return `name` without at most `omitted_count` leading components, so that lookup at `node` finds it.

    `context` is the namespace of `node` after the moves. A first component that is empty stands for a leading `::`.
    """
    for index in range(omitted_count, -1, -1):
        if not _is_hidden(name[: index + 1], node, context, renames, types_only=index < len(name) - 1):
            return name[index:]
    return ("", *name)


def _is_hidden(
    name: QualifiedName, node: Node, context: QualifiedName, renames: CppRenameMap, *, types_only: bool
) -> bool:
    """Return whether the last component of `name`, unqualified at `node`, may denote another symbol."""
    model, word = renames.model, name[-1]
    query = model.lookup.create_query(word, node, node.start, types_only=types_only)
    nearer_scopes = [context[:length] for length in range(len(name), len(context) + 1)]
    table = model.index.get_visible_table(word, query.position.path, types_only=types_only)
    own_declarations = model.index.list_own_declarations(word, query.position.path, types_only=types_only)
    for scope in nearer_scopes:
        declarations = [
            *table.shared_by_scope.get(scope, ()),
            *(declaration for declaration in own_declarations if declaration.scope == scope),
        ]
        if (*scope, word) in renames.created_names or not all(map(renames.is_renamed, declarations)):
            return True
    resolution = model.lookup.lookup_unqualified(query, node, node.start)
    owner = resolution.owner
    if owner and owner.kind is TypeKind.NAMESPACE and len(owner.name) < len(name) - 1:
        return False
    if any(declaration.qualified_name == name for declaration in resolution.declarations):
        return False
    return any(
        name not in (renames.map_name(declaration.qualified_name), (*(declaration.outer_scope or ("",)), word))
        and not renames.is_renamed(declaration)
        for declaration in model.lookup.follow_using_declarations(resolution.declarations[:1])
    )


def is_declared_before(declaration: Declaration, node: Node, renames: CppRenameMap) -> bool:
    """Return whether `declaration` precedes `node` in its file, or is in a header that the file includes."""
    path, offset = get_position(node)
    if declaration.position.path == path:
        return declaration.position.offset < offset
    includes = renames.model.includes
    # A header that includes this file has its declarations after `node`.
    is_includer = path in includes.get_transitive_includes(declaration.position.path)
    return not is_includer and declaration.position.path in includes.get_transitive_includes(path)
