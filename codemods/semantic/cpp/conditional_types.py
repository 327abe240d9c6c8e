"""Whether the type of a receiver differs between `#if` branches, of which a compiler sees only one."""

from collections.abc import Iterable, Iterator

from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration, Position
from codemods.semantic.cpp.syntax_trees import get_position
from codemods.semantic.cpp.usages import Usage
from codemods.syntax.conditionals import Branch, find_enclosing_branch, find_include_guard_block
from codemods.syntax.cpp.declarations import DeclarationKind, find_specifiers
from codemods.syntax.cpp.nodes import Node, NodeKind

_TYPED_KINDS = (DeclarationKind.ALIAS, DeclarationKind.VARIABLE, DeclarationKind.PARAMETER, DeclarationKind.FUNCTION)


def may_depend_on_configuration(model: CppModel, usage: Usage) -> bool:
    """Return whether a name in the receiver or qualifier of `usage` is declared differently in two `#if` branches.

    The types and initializers of those names are followed transitively.
    """
    query = get_position(usage.node)
    expression = usage.name_parent if usage.is_member_access else usage.node.parent
    pending = [node for node in _iter_identifiers([expression] if expression else []) if node is not usage.node]
    visited = set(pending)
    while pending:
        identifier = pending.pop()
        macros = model.macros.find_definitions(identifier.text, get_position(identifier))
        declarations = model.lookup.resolve_component(identifier).declarations
        typed_declarations = [declaration for declaration in declarations if declaration.kind in _TYPED_KINDS]
        variants = [(macro.body.strip(), Position(macro.path, macro.start)) for macro in macros]
        if _has_alternatives(model, variants, query):
            return True
        if _has_alternatives(
            model, [(_format_type(declaration), declaration.position) for declaration in typed_declarations], query
        ):
            return True
        type_nodes = [node for declaration in typed_declarations for node in _list_type_nodes(declaration)]
        new_identifiers = set(_iter_identifiers(type_nodes)) - visited
        visited |= new_identifiers
        pending += new_identifiers
    return False


def _has_alternatives(model: CppModel, variants: list[tuple[bytes, Position]], query: Position) -> bool:
    """Return whether the texts of `variants` differ, and one is in a branch that does not contain `query`."""
    if len({text for text, _ in variants}) < 2:
        return False
    for _, position in variants:
        branch = _find_conditional_branch(model, position)
        if branch and not (position.path == query.path and branch.contains(query.offset)):
            return True
    return False


def _find_conditional_branch(model: CppModel, position: Position) -> Branch | None:
    source = model.project.get_file(position.path) if position.path else None
    if source is None:
        return None
    branch = find_enclosing_branch(source, position.offset)
    return None if branch.block in (None, find_include_guard_block(source)) else branch


def _list_type_nodes(declaration: Declaration) -> list[Node]:
    """Return the nodes that determine the type of `declaration`, or its return type."""
    node = declaration.declaring_node
    if node.kind is NodeKind.ALIAS:
        return list(node.children[1:])
    specifiers = find_specifiers(node)
    if specifiers and not specifiers.has_keyword("auto"):
        return [specifiers]
    statement = specifiers.parent if specifiers else None
    range_clause = statement.parent if statement and statement.parent_kind is NodeKind.RANGE_CLAUSE else None
    return [range_clause or node]


def _format_type(declaration: Declaration) -> bytes:
    code = declaration.node.enclosing_block.tree.code
    return b" ".join(word for node in _list_type_nodes(declaration) for word in code[node.start : node.end].split())


def _iter_identifiers(roots: Iterable[Node]) -> Iterator[Node]:
    """Yield the identifiers in `roots`, outside any braces."""
    pending = list(roots)
    while pending:
        node = pending.pop()
        pending += node.children
        if node.kind is NodeKind.IDENTIFIER:
            yield node
