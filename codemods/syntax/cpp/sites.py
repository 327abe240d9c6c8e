"""One identifier of a C++ file, as far as that file alone shows its role."""

import re
from typing import NamedTuple

from codemods.syntax.cpp.declarations import (
    COMPONENT_KINDS,
    NAMED_BLOCK_KINDS,
    DeclarationKind,
    classify_declaration,
    find_body,
    find_owner,
    find_parameters,
    find_specifiers,
    get_declaring_node,
    get_outermost_declarator,
)
from codemods.syntax.cpp.file_kinds import is_header
from codemods.syntax.cpp.macros import find_macro_at
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.cpp.syntax_tree import SyntaxTree, get_syntax_tree
from codemods.syntax.source_file import SourceFile

_DEFINING_MACRO = re.compile(r"\w*(?:DEFINE|DECLARE|REGISTER)\w*")
_TEST_MACRO = re.compile(r"\w*TEST(?:_[FP])?")


class CppSite(NamedTuple):
    node: Node
    kind: DeclarationKind | None = None
    """What it declares. The definition of a function with a qualified name is a FUNCTION too."""
    is_macro_name: bool = False

    @property
    def owner(self) -> Node:
        """The block or the construct in whose scope the name is declared."""
        return find_owner(self.node)

    @property
    def body(self) -> BlockNode | None:
        """The body of the function, the class or the namespace that is defined."""
        declaring_node = get_declaring_node(self.node)
        is_declarator = declaring_node.kind is NodeKind.DECLARATOR
        return find_body(get_outermost_declarator(declaring_node) if is_declarator else declaring_node)

    @property
    def is_local(self) -> bool:
        """Whether the declaration is in a function, a parameter list or a macro's body."""
        blocks = (
            node
            for node in (self.owner, *self.owner.iter_ancestors())
            if node is self.owner or isinstance(node, BlockNode)
        )
        return not all(node.kind in NAMED_BLOCK_KINDS or _is_file_root(node) for node in blocks)

    @property
    def scope_name(self) -> QualifiedName:
        """The names of the enclosing namespaces and classes, then the qualifiers, as they are written."""
        names = [self.node.parent.children[:-1]] if self.node.parent else []
        for block in self.node.iter_ancestors():
            head = block.parent if block.kind in NAMED_BLOCK_KINDS else None
            if head and head.text != "enum" and (name := head.find_child(NodeKind.NAME)):
                names.append(name.children)
        return tuple(component.text for components in reversed(names) for component in components)

    @property
    def has_external_name(self) -> bool:
        """Whether another file can refer to the declaration by `scope_name`."""
        if self.is_local:
            return False
        if is_header(self.node.enclosing_block.tree.source.path):
            return True
        heads = [node for node in self.node.iter_ancestors() if node.kind in (NodeKind.NAMESPACE, NodeKind.CLASS)]
        is_in_unnamed_scope = any(head.text != "extern" and not head.find_child(NodeKind.NAME) for head in heads)
        specifiers = find_specifiers(get_declaring_node(self.node))
        internal_keywords = (
            ("static", "const", "constexpr", "typedef") if self.kind is not DeclarationKind.FUNCTION else ("static",)
        )
        has_keyword = specifiers is not None and any(map(specifiers.has_keyword, internal_keywords))
        has_linkage = self.kind not in (DeclarationKind.ALIAS, DeclarationKind.ENUMERATOR)
        is_internal = is_in_unnamed_scope or (has_keyword and self.owner.kind is not NodeKind.CLASS_BODY)
        return has_linkage and not is_internal

    @property
    def is_defined_by_macro(self) -> bool:
        """Whether it is the argument of a macro whose name suggests that it defines that argument."""
        name = self.node.parent
        arguments = name.parent if name and self.node.kind in COMPONENT_KINDS else None
        call = arguments.parent if arguments and arguments.kind is NodeKind.ARGUMENTS else None
        if not (name and arguments and call) or call.children[0].kind is not NodeKind.NAME:
            return False
        macro_name, index = call.children[0].children[-1].text, arguments.children.index(name)
        return bool(_TEST_MACRO.fullmatch(macro_name) or (index == 0 and _DEFINING_MACRO.fullmatch(macro_name)))


def _is_file_root(node: Node) -> bool:
    return isinstance(node, BlockNode) and node.is_root and node.tree.is_file


def find_cpp_site(source: SourceFile, offset: int) -> CppSite:
    """Return the site of the identifier that starts at `offset`."""
    tree = get_syntax_tree(source)
    if directive := tree.find_directive(offset):
        macro = find_macro_at(source, offset)
        if macro is None or offset < macro.start:
            is_name = macro is not None and source.content[directive.start : offset].split()[-1].endswith(b"define")
            return CppSite(tree.root, is_macro_name=is_name)
        if (directive, CppSite) not in tree.analyses:
            body_code = source.masked_code, macro.start, directive.end
            tree.analyses[directive, CppSite] = SyntaxTree(source, {}, None, NodeKind.COMPOUND, body_code)
        tree = tree.analyses[directive, CppSite]
    node = tree.find_node(offset)
    if node.kind not in COMPONENT_KINDS:
        return CppSite(node)
    return CppSite(node, classify_declaration(node) or _classify_qualified_definition(node))


def _classify_qualified_definition(component: Node) -> DeclarationKind | None:
    name, declarator = component.parent, get_declaring_node(component)
    if name is None or declarator.kind is not NodeKind.DECLARATOR or name.children[-1] is not component:
        return None
    is_constructor = len(name.children) == 1 or name.children[-2].text == component.text
    if is_constructor:
        return None
    return DeclarationKind.FUNCTION if find_parameters(declarator) else DeclarationKind.VARIABLE
