"""The base classes of a class, with their template arguments, and the methods that override each other."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.semantic.cpp.generated_classes import GeneratedClasses
from codemods.semantic.cpp.standard_library import may_derive_from_argument
from codemods.semantic.cpp.symbols import UNKNOWN_TYPE, Declaration, Type, TypeKind
from codemods.semantic.hierarchy import find_reachable
from codemods.syntax.cpp.declarations import DeclarationKind, find_body, find_specifiers
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_MAX_ANCESTOR_COUNT = 500


class ClassHierarchy:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    @cached_property
    def generated_classes(self) -> GeneratedClasses:
        """The classes that the project's schemas define."""
        return GeneratedClasses(self._model.project)

    def list_bases(self, class_type: Type) -> list[Type]:
        """Return the direct base classes of `class_type`."""
        return [base for node in class_type.definitions for base in self._resolve_bases(node, class_type)]

    def _resolve_bases(self, class_node: Node, class_type: Type) -> list[Type]:
        bases = class_node.find_child(NodeKind.BASES)
        if bases is None or class_node.kind is NodeKind.ENUM:
            return []
        resolver, bindings = self._model.type_resolver, class_type.bindings
        return self._model.queries.evaluate(
            bases.enclosing_block.tree.analyses,
            (bases, bindings),
            lambda: [resolver.resolve_type(base, bindings) for base in bases.children],
            fallback=[UNKNOWN_TYPE],
        )

    def iter_ancestors(self, class_type: Type) -> Iterator[Type]:
        """Yield the direct and indirect base classes of `class_type`, each name once."""
        pending, visited_names = [class_type], {class_type.name}
        while pending and len(visited_names) < _MAX_ANCESTOR_COUNT:
            for base in self.list_bases(pending.pop()):
                if base.name not in visited_names or base.kind is not TypeKind.CLASS:
                    visited_names.add(base.name)
                    pending.append(base)
                    yield base

    def has_external_members(self, class_type: Type) -> bool:
        """Return whether every member that the project does not declare in `class_type` is from a dependency."""
        classes = (class_type, *self.iter_ancestors(class_type))
        external_types = [type_ for type_ in classes if type_.kind is not TypeKind.CLASS]
        return bool(external_types) and all(map(self._is_independent, external_types))

    def _is_independent(self, external_type: Type) -> bool:
        """Return whether `external_type`, which the project does not define, derives from none of its classes."""
        if external_type.kind is TypeKind.EXTERNAL:
            return not may_derive_from_argument(external_type)
        return self.generated_classes.is_message(external_type)

    def find_injected_declarations(self, class_type: Type, name: str) -> list[Declaration]:
        """Return the declarations of `class_type` if `name` is its own name."""
        names = (node.find_child(NodeKind.NAME) for node in class_type.definitions if node.kind is NodeKind.CLASS)
        components = (
            name_node.children[-1] for name_node in names if name_node and name_node.children[-1].text == name
        )
        return list(filter(None, map(self._model.declarations.create_declaration, components)))

    def get_declaring_class(self, member: Declaration) -> Type:
        """Return the class that declares `member`."""
        body = find_body(member.class_node) if member.class_node else None
        return self._model.scopes.get_block_scope(body) if body else UNKNOWN_TYPE

    def list_inherited(self, member: Declaration, name: str) -> list[Declaration]:
        """Return the declarations of `name` in all base classes of the class of `member`."""
        ancestors = self.iter_ancestors(self.get_declaring_class(member))
        find_members = self._model.declarations.find_members
        return [
            declaration for base in ancestors for node in base.definitions for declaration in find_members(node, name)
        ]

    def list_related(self, member: Declaration, name: str) -> list[Declaration]:
        """Return the declarations of `name` in the base classes and the subclasses of the class of `member`."""
        related = self.list_inherited(member, name)
        for namesake in self._model.index.list_declarations(name):
            inherited = self.list_inherited(namesake, member.name) if namesake.is_member else []
            if any(base_member.qualified_name == member.qualified_name for base_member in inherited):
                related.append(namesake)
        return related

    def find_override_set(self, method: QualifiedName) -> set[QualifiedName]:
        """Return `method` and the members that must keep its name: overrides, and overloads that share a class."""
        neighbors: dict[QualifiedName, set[QualifiedName]] = {}
        for member in self._model.index.list_declarations(method[-1]):
            inherited = self.list_inherited(member, member.name) if member.is_member else []
            is_linked = member.kind is DeclarationKind.USING_DECLARATION
            for base_member in inherited:
                if is_linked or (member.kind is DeclarationKind.FUNCTION and self._is_virtual(base_member)):
                    neighbors.setdefault(member.qualified_name, set()).add(base_member.qualified_name)
                    neighbors.setdefault(base_member.qualified_name, set()).add(member.qualified_name)
        return {method} | find_reachable(method, lambda name: neighbors.get(name, ()))

    def _is_virtual(self, member: Declaration) -> bool:
        return is_declared_virtual(member) or any(map(is_declared_virtual, self.list_inherited(member, member.name)))


def is_declared_virtual(member: Declaration) -> bool:
    """Return whether `member` has `virtual`, `override` or `final`."""
    specifiers = find_specifiers(member.declaring_node) if member.kind is DeclarationKind.FUNCTION else None
    return specifiers is not None and (specifiers.has_keyword("virtual") or is_declared_override(member))


def is_declared_override(member: Declaration) -> bool:
    """Return whether `member` has `override` or `final`, or a macro that is named after one of them."""
    if member.kind is not DeclarationKind.FUNCTION:
        return False
    for suffix in member.declaring_node.children:
        is_macro = suffix.kind is NodeKind.ATTRIBUTE and suffix.children[0].kind is NodeKind.NAME
        text = suffix.children[0].children[0].text.lower() if is_macro else suffix.text
        if text.endswith(("override", "final")):
            return True
    return False
