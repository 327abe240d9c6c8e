"""What one identifier in C++ code declares or refers to, in each expansion of the macros around it."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import encode
from codemods.base.name_parts import has_suffix
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration, Resolution, Type, TypeKind
from codemods.semantic.cpp.syntax_trees import DefinitionTree
from codemods.syntax.cpp.declarations import COMPONENT_KINDS, DeclarationKind
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.source_file import SourceFile


class UsageKind(Enum):
    DECLARATION = auto()
    REFERENCE = auto()
    """A using-declaration is one too, with its `declaration`."""
    UNPARSED = auto()


class Usage(NamedTuple):
    kind: UsageKind
    node: Node
    declaration: Declaration | None = None
    resolution: Resolution = Resolution()

    @property
    def name_parent(self) -> Node | None:
        """The node that has the whole name."""
        return self.node.parent.parent if self.node.parent and self.node.kind in COMPONENT_KINDS else None

    @property
    def is_qualifier(self) -> bool:
        """Whether only a namespace or a type is valid here."""
        is_last = self.node.parent is None or self.node.parent.children[-1] is self.node
        is_namespace = self.name_parent is not None and self.name_parent.kind in (
            NodeKind.USING_DIRECTIVE,
            NodeKind.NAMESPACE_ALIAS,
        )
        return is_namespace or not is_last

    @property
    def is_member_access(self) -> bool:
        """Whether the name is looked up in the class of an object."""
        parent = self.name_parent
        if parent is None or self.node.kind is not NodeKind.IDENTIFIER or self.is_qualifier or self.has_qualifier:
            return False
        return parent.kind is NodeKind.DESIGNATED or (
            parent.kind is NodeKind.MEMBER and parent.children[1] is self.node.parent
        )

    @property
    def has_qualifier(self) -> bool:
        """Whether `::` precedes the identifier."""
        name = self.node.parent
        return (
            name is not None and name.kind is NodeKind.NAME and (bool(name.text) or name.children[0] is not self.node)
        )

    @property
    def call(self) -> Node | None:
        """The call whose function the name denotes."""
        callee = self.name_parent if self.is_member_access else self.node.parent
        call = callee.parent if callee and not self.is_qualifier else None
        return call if call and call.kind is NodeKind.CALL and call.children[0] is callee else None


def find_usages(model: CppModel, source: SourceFile, offset: int, name: str) -> list[Usage]:
    """Return the usages of the identifier `name` at `offset`. A label or an operand of `##` has none."""
    nodes = model.trees.find_nodes(source, offset)
    tree = nodes[0].enclosing_block.tree
    if isinstance(tree, DefinitionTree) and encode(name) in tree.macro.parameters:
        return []
    copies = [copy for node in nodes for copy in model.expander.expand_arguments(node, offset)]
    usages = list(_iter_usages(model, copies, name))
    if not isinstance(tree, DefinitionTree) or all(_is_same_in_all_expansions(model, usage) for usage in usages):
        return usages
    return list(_iter_usages(model, model.expander.expand_body(tree, offset, encode(name)), name)) or usages


def _iter_usages(model: CppModel, nodes: list[Node], name: str) -> Iterator[Usage]:
    for node in nodes:
        if node.kind in (NodeKind.KEYWORD, NodeKind.LITERAL) or "##" in node.text or _is_attribute_name(node):
            continue
        if node.kind not in COMPONENT_KINDS or node.text != name or model.expander.is_argument_of_misparsed_call(node):
            yield Usage(UsageKind.UNPARSED, node)
            continue
        declaration = model.declarations.create_declaration(node)
        if declaration and declaration.kind is not DeclarationKind.USING_DECLARATION:
            yield Usage(UsageKind.DECLARATION, node, declaration)
        else:
            resolution = model.lookup.resolve_component(node)
            is_opaque = not resolution.declarations and model.expander.is_argument_of_unknown_macro(node)
            yield Usage(UsageKind.UNPARSED if is_opaque else UsageKind.REFERENCE, node, declaration, resolution)


def _is_attribute_name(node: Node) -> bool:
    """Return whether `node` names an attribute, as in `[[a]]` and `__attribute__((a(1)))`."""
    item = node.parent
    if item and item.parent and item.parent.kind is NodeKind.CALL:
        item = item.parent
    arguments = item.parent if item else None
    if arguments and arguments.kind is NodeKind.PARENTHESIZED:
        arguments = arguments.parent
    attribute = arguments.parent if arguments and arguments.kind is NodeKind.ARGUMENTS else None
    return attribute is not None and attribute.kind is NodeKind.ATTRIBUTE and attribute.text != "alignas"


def _is_same_in_all_expansions(model: CppModel, usage: Usage) -> bool:
    """Return whether `usage`, in the body of a macro, does not depend on the macro's arguments or on where it is."""
    if usage.kind is UsageKind.UNPARSED or _is_argument_of_parameter(usage):
        return False
    if usage.declaration:
        return not model.index.get_declaring_macros(usage.node.text)
    declarations = usage.resolution.declarations
    if usage.resolution.is_uncertain or _may_be_shadowed_at_call(model, usage):
        return False
    if usage.is_member_access or (declarations and declarations[0].scope is None):
        return True
    name = usage.node.parent
    assert name
    if name.text:
        return True
    qualifiers = tuple(component.text for component in name.children[: name.children.index(usage.node)])
    scopes = [
        scope
        for scope in model.index.get_table(usage.node.text).by_scope
        if not qualifiers or has_suffix(scope, qualifiers)
    ]
    # An unqualified variable may be a local of the code around the call.
    is_variable = not qualifiers and any(declaration.kind is DeclarationKind.VARIABLE for declaration in declarations)
    return bool(declarations or qualifiers) and len(scopes) <= 1 and not is_variable


def _may_be_shadowed_at_call(model: CppModel, usage: Usage) -> bool:
    """Return whether the name or its receiver, in the body of a macro, may denote a local of the calling code."""
    tree = usage.node.enclosing_block.tree
    expression = usage.name_parent if usage.is_member_access else usage.node.parent
    if expression is None or not isinstance(tree, DefinitionTree) or usage.has_qualifier:
        return False
    if not (usage.is_member_access or usage.call):
        return False
    while expression.kind is not NodeKind.NAME and expression.children:
        expression = expression.children[0]
    is_unqualified = expression.kind is NodeKind.NAME and len(expression.children) == 1
    return is_unqualified and model.expander.is_mentioned_at_calls(tree.macro, encode(expression.children[0].text))


def _is_argument_of_parameter(usage: Usage) -> bool:
    call = usage.node.parent.find_receiving_call() if usage.node.parent else None
    tree = usage.node.enclosing_block.tree
    if call is None or not isinstance(tree, DefinitionTree):
        return False
    callee = call.children[0]
    return callee.kind is NodeKind.NAME and encode(callee.children[0].text) in tree.macro.parameters


def list_associated_scopes(model: CppModel, call: Node) -> tuple[set[QualifiedName], bool]:
    """Return the scopes that argument-dependent lookup searches for `call`, and whether they are all known."""
    pending: list[Type] = [model.types.infer_type(argument) for argument in call.children[-1].children]
    scopes: set[QualifiedName] = set()
    is_complete = True
    while pending:
        argument_type = pending.pop()
        is_complete &= argument_type.kind is not TypeKind.UNKNOWN
        pending += argument_type.list_template_arguments()
        for class_type in (argument_type, *model.hierarchy.iter_ancestors(argument_type)):
            if class_type.definitions:
                scopes.add(model.scopes.get_enclosing_namespace(class_type.definitions[0]))
            elif class_type.kind is TypeKind.UNDECLARED:
                scopes.add(class_type.name[:-1])
    return scopes, is_complete
