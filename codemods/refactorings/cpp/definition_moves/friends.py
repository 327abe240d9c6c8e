"""Friend declarations and elaborated type specifiers, which declare a name in the namespace that encloses them."""

from codemods.refactorings.cpp.definition_moves.spelling import is_declared_before
from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.semantic.cpp.symbols import Declaration
from codemods.syntax.cpp.declarations import find_body, find_specifiers, find_template_parameters, get_declaring_node
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName


def is_friend_function(component: Node) -> bool:
    """Return whether `component` is the name of a function in a friend declaration."""
    declarator = get_declaring_node(component)
    specifiers = find_specifiers(declarator) if declarator.kind is NodeKind.DECLARATOR else None
    return specifiers is not None and specifiers.has_keyword("friend")


def is_elaborated_type(component: Node) -> bool:
    """Return whether `component` is the whole name in a specifier such as `class A`, which has no body."""
    declaring_node, name = get_declaring_node(component), component.parent
    is_unqualified = name is not None and len(name.children) == 1 and not name.text
    return declaring_node.kind is NodeKind.CLASS and is_unqualified and find_body(declaring_node) is None


def is_friend_name(component: Node) -> bool:
    """Return whether `component` is the function or the class that a friend declaration introduces."""
    specifiers = get_declaring_node(component).parent if is_elaborated_type(component) else None
    return is_friend_function(component) or (specifiers is not None and specifiers.has_keyword("friend"))


def list_prior_declarations(name: QualifiedName, node: Node, renames: CppRenameMap) -> list[Declaration]:
    """Return the declarations of `name` that a qualified name at `node` can refer to."""
    return [
        declaration
        for declaration in renames.model.index.find_declarations(name)
        if not is_friend_function(declaration.node) and is_declared_before(declaration, node, renames)
    ]


def format_forward_declaration(component: Node, name: str) -> bytes:
    """Return the declaration, under `name`, of the class that the elaborated type `component` introduces."""
    class_node = get_declaring_node(component)
    declaration = f"{class_node.text} {name};".encode()
    is_friend = class_node.parent is not None and class_node.parent.has_keyword("friend")
    parameters = find_template_parameters(class_node) if is_friend else None
    if parameters is None:
        return declaration
    return b"template %s %s" % (component.enclosing_block.tree.code[parameters.start : parameters.end], declaration)
