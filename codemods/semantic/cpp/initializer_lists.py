"""The type that a braced list initializes, in which its designators are looked up."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from codemods.semantic.cpp.symbols import UNKNOWN_TYPE, Type
from codemods.syntax.cpp.nodes import Node, NodeKind

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel


class ListInference:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def infer_designated_type(self, designation: Node, designator: Node) -> Type:
        """Return the class whose member `designator`, one of those in `designation`, names."""
        earlier_designators = designation.children[: designation.children.index(designator)]
        return self._apply_designators(self._infer_list_type(designation.enclosing_block), earlier_designators)

    def _apply_designators(self, aggregate: Type, designators: Sequence[Node]) -> Type:
        for designator in designators:
            if designator.kind is NodeKind.ARRAY:
                aggregate = aggregate.add_pointers(-1)
            else:
                resolution = self._model.lookup.resolve_component(designator.children[0])
                aggregate = (
                    self._model.types.infer_value_type(resolution, ()) if resolution.declarations else UNKNOWN_TYPE
                )
        return aggregate

    def _infer_list_type(self, node: Node) -> Type:
        """Return the type that the braced list `node` initializes."""
        context = node.parent
        if context and context.kind is NodeKind.INITIALIZER:
            node, context = context, context.parent
        if context is None:
            return UNKNOWN_TYPE
        match context.kind:
            case NodeKind.DECLARATOR:
                return self._model.type_resolver.resolve_declarator(context)
            case NodeKind.CONSTRUCTION | NodeKind.CAST | NodeKind.MEMBER_INITIALIZER | NodeKind.BINARY:
                return self._model.types.infer_type(context.children[0])
            case NodeKind.NEW:
                return self._model.types.infer_type(context).add_pointers(-1)
            case NodeKind.DESIGNATED:
                return self._apply_designators(self._infer_list_type(context.enclosing_block), context.children[:-1])
            case NodeKind.BRACED_LIST:
                return self._infer_element_type(context)
            case NodeKind.JUMP:
                return self._model.calls.infer_enclosing_return_type(context)
            case NodeKind.ARGUMENTS:
                return self._model.calls.infer_parameter_type(context, node)
        return UNKNOWN_TYPE

    def _infer_element_type(self, outer_list: Node) -> Type:
        """Return the type of the elements of `outer_list`, if that initializes an array or a standard container."""
        container = self._infer_list_type(outer_list)
        if container.pointer_depth:
            return container.add_pointers(-1)
        return (
            UNKNOWN_TYPE if container.definitions else self._model.types.infer_external_member(container, "value_type")
        )
