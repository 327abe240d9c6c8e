"""Which statements at namespace scope belong to a definition that moves."""

from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.name_parts import is_prefix
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import TypeKind
from codemods.syntax.cpp.declarations import find_body, find_parameters
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName


class MovedStatement(NamedTuple):
    node: Node
    rename: Rename
    name: Node
    """The NAME that the statement declares or defines."""
    namespace: QualifiedName
    """The namespace of the symbol after the move."""
    lexical_namespace: QualifiedName
    """The namespace that encloses the statement after the move. It is an outer one if `name` stays qualified."""
    changes_block: bool
    is_separable: bool
    """Whether everything that the statement declares moves to `namespace`."""

    def get_context(self, offset: int) -> QualifiedName:
        """Return the namespace from which a name at `offset` is looked up after the move."""
        return self.namespace if offset >= self.name.end else self.lexical_namespace


def find_statement(node: Node) -> Node | None:
    """Return the statement of a file, at namespace scope, that contains `node`."""
    for candidate in (node, *node.iter_ancestors()):
        block = candidate.parent
        if isinstance(block, BlockNode) and block.grammar is NodeKind.NAMESPACE_BODY and block.tree.is_file:
            return None if isinstance(candidate, BlockNode) else candidate
    return None


def find_moved_statement(node: Node, renames: CppRenameMap) -> MovedStatement | None:
    """Return the statement that contains `node`, if it moves."""
    statement = find_statement(node)
    if statement is None:
        return None
    analyses, key = statement.enclosing_block.tree.analyses, (statement, renames.cache_key)
    if key not in analyses:
        analyses[key] = _classify_statement(statement, renames)
    moved_statement: MovedStatement | None = analyses[key]
    return moved_statement


def get_namespace_after_moves(node: Node, offset: int, renames: CppRenameMap) -> QualifiedName:
    """Return the namespace from which the name at `offset`, in `node`, is looked up after the moves."""
    statement = find_moved_statement(node, renames)
    if statement:
        return statement.get_context(offset)
    return renames.map_name(renames.model.scopes.get_enclosing_namespace(node))


def _classify_statement(statement: Node, renames: CppRenameMap) -> MovedStatement | None:
    first_node = statement.enclosing_block.tree.find_node(statement.start)
    if first_node.parent and first_node.text in renames.member_macros:
        names, moves = [first_node.parent], [(first_node.parent, renames.member_macros[first_node.text])]
    else:
        names = list(iter_declared_names(statement))
        moves = [(name, rename) for name in names if (rename := find_move(name, renames))]
    if not moves:
        return None
    name, rename = moves[0]
    namespace = renames.map_name(rename.old)[:-1]
    is_separable = len(moves) == len(names) and all(renames.map_name(move.old)[:-1] == namespace for _, move in moves)
    block_namespace = renames.map_name(renames.model.scopes.get_scope_name(statement.enclosing_block) or ())
    changes_block = len(name.children) == 1 or not is_prefix(block_namespace, namespace)
    lexical_namespace = namespace if changes_block else block_namespace
    return MovedStatement(statement, rename, name, namespace, lexical_namespace, changes_block, is_separable)


def iter_declared_names(node: Node) -> Iterator[Node]:
    """Yield each NAME that the statement `node` declares, defines, specializes or instantiates."""
    if node.kind is NodeKind.TEMPLATE and node.children:
        yield from iter_declared_names(node.children[-1])
    elif node.kind is NodeKind.DECLARATION:
        specifiers, *declarators = node.children
        for specifier in specifiers.children:
            if specifier.kind in (NodeKind.CLASS, NodeKind.ENUM) and (find_body(specifier) or not declarators):
                yield from iter_declared_names(specifier)
        for declarator in declarators:
            yield from iter_declared_names(declarator)
    elif node.kind in (NodeKind.DECLARATOR, NodeKind.CLASS, NodeKind.ENUM, NodeKind.ALIAS, NodeKind.CONCEPT):
        if name := node.find_child(NodeKind.NAME):
            yield name
        elif inner_declarator := node.find_child(NodeKind.DECLARATOR):
            yield from iter_declared_names(inner_declarator)


def find_move(name: Node, renames: CppRenameMap) -> Rename | None:
    """Return the move of the symbol that the declared `name` denotes, is a member of, or is an operator for."""
    model, last_component = renames.model, name.children[-1]
    if len(name.children) > 1:
        qualifier = model.type_resolver.resolve_component(name.children[-2])
        if qualifier.kind is TypeKind.CLASS:
            return renames.find_enclosing_move(qualifier.name)
        namespace = qualifier.name
    else:
        namespace = () if name.text else model.scopes.get_enclosing_namespace(name)
    if last_component.kind is NodeKind.OPERATOR_NAME:
        return _find_operand_move(name, namespace, renames)
    return renames.find_enclosing_move((*namespace, last_component.text))


def _find_operand_move(name: Node, namespace: QualifiedName, renames: CppRenameMap) -> Rename | None:
    """Return the move after which argument-dependent lookup would miss the operator `name` in `namespace`."""
    moves = [
        renames.find_enclosing_move(type_name) for type_name in list_parameter_types(name, namespace, renames.model)
    ]
    return moves[0] if moves and all(moves) else None


def list_parameter_types(name: Node, namespace: QualifiedName, model: CppModel) -> list[QualifiedName]:
    """Return the classes and enumerations of `namespace` that the parameters of the function `name` mention."""
    parameters = find_parameters(name.parent) if name.parent else None
    if parameters is None:
        return []
    types = (
        model.type_resolver.resolve_component(node.children[-1])
        for parameter in parameters.children
        for specifiers in parameter.children[:1]
        for node in name.enclosing_block.tree.iter_nodes(specifiers)
        if node.kind is NodeKind.NAME
    )
    return [
        type_.name
        for type_ in types
        if type_.kind is TypeKind.CLASS and is_prefix(namespace, type_.name)
        if all(model.scopes.get_enclosing_namespace(definition) == namespace for definition in type_.definitions)
    ]
