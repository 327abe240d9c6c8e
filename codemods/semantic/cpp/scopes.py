"""The scopes that enclose a node, across macro expansions, included fragments and qualified definitions."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from codemods.semantic.cpp.dialects import Dialects
from codemods.semantic.cpp.symbols import GLOBAL_NAMESPACE, Type, TypeKind
from codemods.semantic.cpp.syntax_trees import DefinitionTree, get_position
from codemods.syntax.cpp.declarations import NAMED_BLOCK_KINDS, find_body
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_LOCAL_OWNER_KINDS = frozenset(
    {NodeKind.COMPOUND, NodeKind.FRAGMENT, NodeKind.CONTROL, NodeKind.DECLARATOR, NodeKind.LAMBDA, NodeKind.TEMPLATE}
)


class LocalScope(NamedTuple):
    owner: Node
    offset: int
    """Where the lookup is, in the tree of `owner`."""


def is_synthetic_name(part: str) -> bool:
    """Return whether `part` stands for a function body or an unnamed class, and so is in no rule."""
    return part.startswith("<")


def _create_synthetic_name(node: Node) -> str:
    path, offset = get_position(node)
    return f"<{path}:{offset}:{node.start}>"


class Scopes:
    def __init__(self, model: "CppModel") -> None:
        self._model = model
        self.dialects = Dialects(model)

    def get_context(self, node: Node) -> Node | None:
        """Return the parent of `node`. For the block after a macro, that is the same block in the expansion."""
        if isinstance(node, BlockNode) and node.kind is NodeKind.FRAGMENT and not node.is_root:
            return self._model.expander.find_expanded_block(node) or node.parent
        return node.parent

    def find_defining_scope(self, owner: Node) -> Node | None:
        """Return `owner`, or the construct to whose scope it adds if it is a fragment. None is the global scope."""
        while isinstance(owner, BlockNode) and owner.kind is NodeKind.FRAGMENT:
            context = self.get_context(owner)
            is_unexpanded = isinstance(owner.tree, DefinitionTree) if owner.is_root else context is owner.parent
            if is_unexpanded and owner.grammar is NodeKind.COMPOUND:
                return owner
            if context is None:
                return None
            owner = context.enclosing_block
        return owner

    def get_scope_name(self, owner: Node | None) -> QualifiedName | None:
        """Return the name of the scope to which `owner` adds declarations, or None if that is local."""
        scope = self.find_defining_scope(owner) if owner else None
        if scope is None:
            return ()
        return self.get_block_scope(scope).name if scope.kind in NAMED_BLOCK_KINDS else None

    def get_block_scope(self, body: Node) -> Type:
        """Return the namespace, the class or the enumeration that has `body`."""
        analyses = body.enclosing_block.tree.analyses
        if (body, Type) not in analyses:
            assert body.parent
            is_namespace = body.kind is NodeKind.NAMESPACE_BODY
            analyses[body, Type] = (
                self._create_namespace(body.parent) if is_namespace else self._create_class(body.parent)
            )
        scope: Type = analyses[body, Type]
        return scope

    def _create_namespace(self, namespace: Node) -> Type:
        name = self.get_scope_name(namespace.enclosing_block) or ()
        written_name = namespace.find_child(NodeKind.NAME)
        if written_name and namespace.text != "inline":
            for component in written_name.children:
                name = self.enter_namespace(name, component.text)
        return Type(TypeKind.NAMESPACE, name)

    def enter_namespace(self, scope: QualifiedName, written_name: str) -> QualifiedName:
        """Return the name of the namespace `written_name`, which may be a macro, in `scope`."""
        for part in self._model.macros.expand_name(written_name):
            if self._inline_namespaces.isdisjoint({(*scope[-1:], part), (part,)}):
                scope = (*scope, part)
        return scope

    @cached_property
    def _inline_namespaces(self) -> set[QualifiedName]:
        """The last two components of each inline namespace, which may be reopened without the keyword."""
        names: set[QualifiedName] = set()
        for summary in self._model.summaries:
            for offset in summary.inline_namespace_offsets:
                if source := self._model.project.get_file(summary.path):
                    names.update(self._iter_inline_names(self._model.trees.find_node(source, offset)))
        return names

    def _iter_inline_names(self, namespace: Node) -> Iterator[QualifiedName]:
        heads = [node for node in (namespace, *namespace.iter_ancestors()) if node.kind is NodeKind.NAMESPACE]
        if heads and (written_name := heads[0].find_child(NodeKind.NAME)):
            yield from _iter_nested_inline_names(written_name)
        names = [name.children[-1].text for head in heads if (name := head.find_child(NodeKind.NAME))]
        if namespace.kind is NodeKind.NAMESPACE and namespace.text == "inline" and names:
            yield tuple(self._model.macros.expand_name(name)[-1] for name in reversed(names[:2]))

    def _create_class(self, class_node: Node) -> Type:
        scope_name = self.get_scope_name(class_node.enclosing_block)
        if scope_name is None:
            scope_name = (_create_synthetic_name(class_node.enclosing_block),)
        name = class_node.find_child(NodeKind.NAME)
        if name is None:
            full_name = (*scope_name, *_name_unnamed_class(class_node))
        elif len(name.children) > 1:
            full_name = (*self._model.type_resolver.resolve_component(name.children[-2]).name, name.children[-1].text)
        else:
            full_name = (*scope_name, name.children[0].text)
        return Type(TypeKind.CLASS, full_name, definitions=(class_node,))

    def iter_scopes(self, node: Node, offset: int) -> Iterator[LocalScope | Type]:
        """Yield the scopes that an unqualified lookup at `offset` in `node` searches, innermost first."""
        child: Node | None = None
        current: Node | None = node
        while current:
            kind = current.kind
            if kind in _LOCAL_OWNER_KINDS:
                yield LocalScope(current, offset)
            if kind in NAMED_BLOCK_KINDS:
                yield from self._iter_block_scopes(current)
            elif child and (kind is NodeKind.DECLARATOR or (kind is NodeKind.CLASS and child.kind is NodeKind.BASES)):
                yield from self._iter_declarator_scopes(current, child)
            child, current = current, self.get_context(current)
            if current and kind is NodeKind.FRAGMENT and current.enclosing_block.tree is not child.enclosing_block.tree:
                is_definition = isinstance(child.enclosing_block.tree, DefinitionTree) and child.parent is current
                offset = child.start if is_definition else _get_entry_offset(current)
        yield GLOBAL_NAMESPACE

    def _iter_block_scopes(self, body: Node) -> Iterator[Type]:
        """Yield the scope of `body`, and the scopes that its qualified name enters."""
        scope = self.get_block_scope(body)
        head = body.parent
        assert head
        if scope.kind is TypeKind.NAMESPACE:
            outer_name = self.get_scope_name(head.enclosing_block) or ()
            yield from (Type(scope.kind, scope.name[:length]) for length in range(len(scope.name), len(outer_name), -1))
            return
        yield scope
        name = head.find_child(NodeKind.NAME)
        if name and len(name.children) > 1:
            yield from self._iter_qualifier_scopes(name)

    def _iter_declarator_scopes(self, declarator: Node, child: Node) -> Iterator[Type]:
        """After a qualified name, as in `void A::f(B b)`, lookup starts in the scope that qualifies it."""
        name = declarator.find_child(NodeKind.NAME)
        if name and len(name.children) > 1 and child.start >= name.end:
            yield from self._iter_qualifier_scopes(name)

    def _iter_qualifier_scopes(self, name: Node) -> Iterator[Type]:
        scope = self._model.type_resolver.resolve_component(name.children[-2])
        if scope.kind is TypeKind.NAMESPACE:
            yield from (Type(scope.kind, scope.name[:length]) for length in range(len(scope.name), 0, -1))
            return
        yield scope
        if scope.definitions:
            body = find_body(scope.definitions[0])
            assert body
            outer_scopes = [outer for outer in self.iter_scopes(body, body.start) if isinstance(outer, Type)]
            yield from outer_scopes[1:-1]

    def find_enclosing_class(self, node: Node) -> Type | None:
        """Return the class whose member `node` is in. It is not of the kind CLASS if the project lacks it."""
        scopes = (scope for scope in self.iter_scopes(node, node.start) if isinstance(scope, Type))
        scope = next(scopes)
        return None if scope.kind is TypeKind.NAMESPACE else scope

    def get_enclosing_namespace(self, node: Node) -> QualifiedName:
        """Return the name of the innermost namespace around `node`."""
        scopes = (scope for scope in self.iter_scopes(node, node.start) if isinstance(scope, Type))
        return next(scope.name for scope in scopes if scope.kind is TypeKind.NAMESPACE)


def _iter_nested_inline_names(name: Node) -> Iterator[QualifiedName]:
    """Yield the last two components of each inline namespace in `name`, as in `a::inline b`."""
    code = name.enclosing_block.tree.code
    for outer, inner in pairwise(name.children):
        if b"inline" in code[outer.end : inner.start]:
            yield outer.text, inner.text


def _get_entry_offset(context: Node) -> int:
    """Return the offset from which lookup continues in `context`: a macro call, or a block that code is added to."""
    return context.block.body_end if isinstance(context, BlockNode) else context.start


def _name_unnamed_class(class_node: Node) -> QualifiedName:
    """Return the typedef name of the class, or a synthetic one. An anonymous union has none: it adds to its scope."""
    specifiers = class_node.parent
    assert specifiers and specifiers.parent
    declarators = specifiers.parent.children[1:]
    names = [name for declarator in declarators if (name := declarator.find_child(NodeKind.NAME))]
    if names and specifiers.has_keyword("typedef"):
        return (names[0].children[-1].text,)
    return (_create_synthetic_name(class_node),) if declarators and class_node.kind is NodeKind.CLASS else ()
