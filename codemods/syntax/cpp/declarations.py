"""What a component of a name declares, and the parts of that declaration. These depend only on the syntax tree."""

import re
from collections.abc import Iterator
from enum import auto

from codemods.base.key_enum import KeyEnum
from codemods.syntax.cpp.identifier_index import find_indexed_offsets
from codemods.syntax.cpp.keywords import BUILTIN_TYPES
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import read_name_ending_at
from codemods.syntax.cpp.specifier_parser import may_be_macro
from codemods.syntax.identifiers import IDENTIFIER_BYTES

USING_DIRECTIVE_NAME = "using"
"""The name under which using-directives are declared, so that they are found as other declarations are."""
COMPONENT_KINDS = frozenset({NodeKind.IDENTIFIER, NodeKind.DESTRUCTOR_NAME, NodeKind.OPERATOR_NAME})
NAMED_BLOCK_KINDS = frozenset({NodeKind.NAMESPACE_BODY, NodeKind.CLASS_BODY, NodeKind.ENUM_BODY})
_DECLARED_NAME_FOLLOWER = re.compile(rb"[\s\\]*+(?:[=;,(\[{})\]<>#]|/[/*]|:(?!:)|final\b|asm\b|[A-Z_][A-Z\d_]|__|\Z)")
_DIRECTIVE_KEYWORD = re.compile(rb"\s++(?:namespace|enum)\b")


class DeclarationKind(KeyEnum):
    NAMESPACE = auto()
    NAMESPACE_ALIAS = auto()
    CLASS = auto()
    ENUM = auto()
    ALIAS = auto()
    TYPE_PARAMETER = auto()
    CONCEPT = auto()
    FUNCTION = auto()
    VARIABLE = auto()
    PARAMETER = auto()
    ENUMERATOR = auto()
    USING_DECLARATION = auto()
    USING_DIRECTIVE = auto()


VALUE_KINDS = frozenset(
    {DeclarationKind.FUNCTION, DeclarationKind.VARIABLE, DeclarationKind.PARAMETER, DeclarationKind.ENUMERATOR}
)
"""The kinds that the lookup of a name before `::` ignores."""
ALIAS_KINDS = frozenset({DeclarationKind.ALIAS, DeclarationKind.NAMESPACE_ALIAS, DeclarationKind.USING_DECLARATION})
"""The kinds that give another name to an existing symbol."""
CLASS_KINDS = frozenset({DeclarationKind.CLASS, DeclarationKind.ENUM})
_KINDS_BY_FIRST_NAME = {
    NodeKind.NAMESPACE_ALIAS: DeclarationKind.NAMESPACE_ALIAS,
    NodeKind.ALIAS: DeclarationKind.ALIAS,
    NodeKind.TYPE_PARAMETER: DeclarationKind.TYPE_PARAMETER,
    NodeKind.CONCEPT: DeclarationKind.CONCEPT,
    NodeKind.ENUMERATOR: DeclarationKind.ENUMERATOR,
    NodeKind.NAMESPACE: DeclarationKind.NAMESPACE,
}


def iter_identifier_offsets(code: bytes, word: bytes, start: int, end: int) -> Iterator[int]:
    """Yield each offset from `start` to `end` at which `word` is a whole identifier."""
    if (indexed_offsets := find_indexed_offsets(code, word, start, end)) is not None:
        yield from indexed_offsets
        return
    while (start := code.find(word, start, end)) >= 0:
        word_end = start + len(word)
        has_prefix = start > 0 and code[start - 1] in IDENTIFIER_BYTES
        if not has_prefix and (word_end == len(code) or code[word_end] not in IDENTIFIER_BYTES):
            yield start
        start = word_end


def may_be_declared(code: bytes, start: int, end: int) -> bool:
    """Return False if the adjacent tokens show that the identifier is no declaration. `code` need not be masked."""
    word = code[start:end]
    if word == b"operator":
        return True
    if word == b"using":
        return bool(_DIRECTIVE_KEYWORD.match(code, end))
    if code.startswith(b"::", end):
        name_start = read_name_ending_at(code, start, "").start if code.endswith(b"::", 0, start) else start
        return code.endswith(b"namespace ", 0, name_start)
    if code.endswith((b".", b"->", b"<", b"!", b"= "), 0, start):
        return code.endswith(b"...", 0, start)
    if code.endswith(b"::", 0, start) and code.startswith((b"(", b")"), end):
        return False
    return bool(_DECLARED_NAME_FOLLOWER.match(code, end))


def classify_declaration(node: Node) -> DeclarationKind | None:
    """Return what `node`, a component of a name or a using-directive, declares. None means a reference.

    A constructor, a specialization of a function and a definition with a qualified name refer to earlier declarations.
    """
    if node.kind is NodeKind.USING_DIRECTIVE:
        return DeclarationKind.USING_DIRECTIVE
    name = node.parent
    if node.kind not in (NodeKind.IDENTIFIER, NodeKind.OPERATOR_NAME) or not name or not name.parent:
        return None
    parent = name.parent
    if parent.kind in _KINDS_BY_FIRST_NAME:
        return _KINDS_BY_FIRST_NAME[parent.kind] if parent.find_child(NodeKind.NAME) is name else None
    if node is not name.children[-1]:
        return None
    if parent.kind is NodeKind.USING_DECLARATION:
        inherits_constructors = len(name.children) > 1 and name.children[-2].text == node.text
        return None if inherits_constructors else DeclarationKind.USING_DECLARATION
    if parent.kind in (NodeKind.CLASS, NodeKind.ENUM):
        return _classify_class_name(parent, name)
    if parent.kind is NodeKind.BINDINGS:
        return DeclarationKind.VARIABLE
    is_simple_name = len(name.children) == 1 and not name.text and not node.find_child(NodeKind.TEMPLATE_ARGUMENTS)
    return _classify_declarator(parent, node) if parent.kind is NodeKind.DECLARATOR and is_simple_name else None


def _classify_class_name(class_node: Node, name: Node) -> DeclarationKind | None:
    specifiers = class_node.parent
    assert specifiers and specifiers.parent
    declaration = specifiers.parent
    is_forward_declaration = (
        declaration.kind is NodeKind.DECLARATION
        and len(declaration.children) == len(name.children) == 1
        and not specifiers.has_keyword("friend")
        and not name.children[0].children
    )
    if not (is_forward_declaration or find_body(class_node)):
        return None
    return DeclarationKind.CLASS if class_node.kind is NodeKind.CLASS else DeclarationKind.ENUM


def _classify_declarator(declarator: Node, component: Node) -> DeclarationKind | None:
    declaration = get_outermost_declarator(declarator).parent
    assert declaration
    specifiers = declaration.children[0]
    if declaration.kind is NodeKind.PARAMETER:
        return DeclarationKind.PARAMETER
    if specifiers.has_keyword("typedef"):
        return DeclarationKind.ALIAS
    if find_parameters(declarator) is None:
        return DeclarationKind.VARIABLE
    return None if _is_constructor(specifiers, component) else DeclarationKind.FUNCTION


def _is_constructor(specifiers: Node, component: Node) -> bool:
    """Return whether the function `component` is a constructor, or the call of a macro in the position of one."""
    if component.kind is NodeKind.OPERATOR_NAME:
        return False
    if find_type_specifier(specifiers) is None:
        return True
    block = specifiers.enclosing_block
    class_name = block.parent.find_child(NodeKind.NAME) if block.kind is NodeKind.CLASS_BODY and block.parent else None
    return class_name is not None and class_name.children[-1].text == component.text


def get_outermost_declarator(declarator: Node) -> Node:
    """Return `declarator`, or the one that has it in parentheses."""
    while declarator.parent and declarator.parent.kind is NodeKind.DECLARATOR:
        declarator = declarator.parent
    return declarator


def get_declaring_node(component: Node) -> Node:
    """Return the node that has the name of the declared `component`: a DECLARATOR, a CLASS, an ALIAS or the like."""
    return component.parent.parent or component if component.parent else component


def get_point_of_declaration(component: Node) -> int:
    """Return the offset from which the name that `component` declares is visible."""
    node = get_declaring_node(component)
    if node.kind in (NodeKind.ENUMERATOR, NodeKind.ALIAS, NodeKind.TYPE_PARAMETER, NodeKind.NAMESPACE_ALIAS):
        return node.end
    if node.kind not in (NodeKind.DECLARATOR, NodeKind.BINDINGS):
        return component.start
    declarator = get_outermost_declarator(node)
    construct = declarator.parent.parent if declarator.parent else None
    if construct and construct.kind in (NodeKind.CAPTURES, NodeKind.RANGE_CLAUSE):
        return construct.end
    suffixes = [child for child in declarator.children if child.kind in (NodeKind.ARRAY, NodeKind.PARAMETERS)]
    return suffixes[-1].end if suffixes else component.start


def find_specifiers(declarator: Node) -> Node | None:
    """Return the specifiers of the declaration that has `declarator`."""
    declaration = get_outermost_declarator(declarator).parent
    return declaration.find_child(NodeKind.SPECIFIERS) if declaration else None


def find_parameters(declarator: Node) -> Node | None:
    """Return the parameters of the function that `declarator`, the innermost one, declares."""
    parameters = declarator.find_child(NodeKind.PARAMETERS)
    parent = declarator.parent
    is_parenthesized_name = len(declarator.children) == 1 and parent and parent.kind is NodeKind.DECLARATOR
    return find_parameters(parent) if parent and is_parenthesized_name else parameters


def find_body(node: Node) -> BlockNode | None:
    """Return the block with which `node`, such as a class or a function's declarator, ends."""
    body = node.children[-1] if node.children else None
    return body if isinstance(body, BlockNode) else None


def find_type_specifier(specifiers: Node) -> Node | None:
    """Return the specifier that is the type. Of several names, the others are macros."""
    names = []
    for specifier in specifiers.children:
        is_builtin = specifier.kind is NodeKind.KEYWORD and specifier.text in BUILTIN_TYPES
        if is_builtin or specifier.kind in (NodeKind.CLASS, NodeKind.ENUM):
            return specifier
        if specifier.kind is NodeKind.NAME or (specifier.kind is NodeKind.ATTRIBUTE and not specifier.text):
            names.append(specifier)
    return next((name for name in reversed(names) if not may_be_macro(name)), names[-1] if names else None)


def find_template_parameters(node: Node) -> Node | None:
    """Return the template parameters of the declaration of which `node` is a class, a declarator or the whole."""
    for ancestor in node.iter_ancestors():
        if ancestor.kind not in (NodeKind.DECLARATOR, NodeKind.SPECIFIERS, NodeKind.DECLARATION):
            return ancestor.find_child(NodeKind.TEMPLATE_PARAMETERS) if ancestor.kind is NodeKind.TEMPLATE else None
    return None


def mentions_template_parameter(node: Node) -> bool:
    """Return whether `node` has the name of a parameter of an enclosing template."""
    parameter_lists = filter(None, (outer.find_child(NodeKind.TEMPLATE_PARAMETERS) for outer in node.iter_ancestors()))
    parameter_names = set()
    for parameter in (parameter for parameters in parameter_lists for parameter in parameters.children):
        if name := (parameter.find_child(NodeKind.DECLARATOR) or parameter).find_child(NodeKind.NAME):
            parameter_names.add(name.children[0].text)
    return any(descendant.text in parameter_names for descendant in node.enclosing_block.tree.iter_nodes(node))


def find_owner(node: Node) -> Node:
    """Return the block or the construct in whose scope `node`, a declared component, introduces its name."""
    declaring_node = get_declaring_node(node) if node.kind in COMPONENT_KINDS else node
    if declaring_node.kind is NodeKind.DECLARATOR:
        declaring_node = get_outermost_declarator(declaring_node)
    is_parameter = declaring_node.kind is NodeKind.TYPE_PARAMETER or declaring_node.parent_kind is NodeKind.PARAMETER
    for ancestor in declaring_node.iter_ancestors():
        if isinstance(ancestor, BlockNode) or ancestor.kind in (NodeKind.CONTROL, NodeKind.TYPE_PARAMETER):
            return ancestor
        if is_parameter and ancestor.kind in (NodeKind.DECLARATOR, NodeKind.LAMBDA, NodeKind.TEMPLATE):
            return get_outermost_declarator(ancestor) if ancestor.kind is NodeKind.DECLARATOR else ancestor
    raise AssertionError("every node is in the root of its tree")
