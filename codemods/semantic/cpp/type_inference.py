"""The type of an expression, from declarations alone."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from codemods.semantic.cpp.initializer_lists import ListInference
from codemods.semantic.cpp.standard_library import create_initializer_list, get_tuple_element, infer_member_type
from codemods.semantic.cpp.symbols import (
    BOOLEAN_TYPE,
    FUNDAMENTAL_TYPE,
    UNKNOWN_TYPE,
    Bindings,
    Declaration,
    Resolution,
    Type,
    TypeKind,
)
from codemods.semantic.cpp.type_resolver import count_pointers, merge_types
from codemods.syntax.cpp.declarations import (
    DeclarationKind,
    find_body,
    find_parameters,
    find_specifiers,
    find_type_specifier,
    get_outermost_declarator,
)
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_MAX_ARROW_DEPTH = 4
_LITERAL_SUFFIX = re.compile(rb"[\d.'\"]_\w+$")
_COMPARISONS = frozenset("== != < > <= >= && || and or".split())


class TypeInference:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def infer_type(self, expression: Node, bindings: Bindings = ()) -> Type:
        """Return the type of `expression`, in which the template parameters have `bindings`."""
        infer = _INFERENCE_BY_KIND.get(expression.kind)
        if infer is None:
            return self._model.type_resolver.resolve_type(expression, bindings)
        return self._model.memoize(expression, (TypeInference, bindings), lambda: infer(self, expression, bindings))

    def infer_receiver_type(self, access: Node, bindings: Bindings = ()) -> Type:
        """Return the class whose member `access`, a MEMBER node, names."""
        receiver = self.infer_type(access.children[0], bindings)
        if receiver == BOOLEAN_TYPE:
            return UNKNOWN_TYPE
        if access.text == ".":
            # A member of a pointer is that of an iterator, or shows a wrong inference.
            return UNKNOWN_TYPE if receiver.pointer_depth else receiver
        for _ in range(_MAX_ARROW_DEPTH):
            if receiver.pointer_depth:
                return receiver.add_pointers(-1) if receiver.pointer_depth == 1 else UNKNOWN_TYPE
            receiver = self.apply_operator(receiver, "operator->", access)
        return receiver if receiver == FUNDAMENTAL_TYPE else UNKNOWN_TYPE

    def apply_operator(self, operand: Type, name: str, node: Node) -> Type:
        """Return the result of the member function `name` of `operand`, which is called at `node`."""
        if operand.pointer_depth:
            return operand.add_pointers(-1) if name in ("operator*", "operator[]") else UNKNOWN_TYPE
        lookup = self._model.lookup
        resolution = lookup.lookup_qualified(operand, lookup.create_query(name, node, node.start))
        if resolution.declarations:
            return self._model.calls.infer_result(resolution, node, None)
        return self.infer_external_member(operand, name)

    def infer_external_member(self, owner: Type, name: str) -> Type:
        """Return the type of the member `name`, which `owner` has from a dependency."""
        if self._model.hierarchy.generated_classes.is_message(owner):
            return FUNDAMENTAL_TYPE
        classes = (owner, *self._model.hierarchy.iter_ancestors(owner))
        external_types = [type_ for type_ in classes if type_.kind is not TypeKind.CLASS]
        if len(external_types) > 1 and name == "shared_from_this":
            external_types = [type_ for type_ in external_types if type_.name[-1:] == ("enable_shared_from_this",)]
        return merge_types([infer_member_type(type_, name) for type_ in external_types])

    def _infer_literal(self, literal: Node, bindings: Bindings) -> Type:
        if literal.text != "this":
            is_user_defined = _LITERAL_SUFFIX.search(literal.enclosing_block.tree.code, literal.start, literal.end)
            return UNKNOWN_TYPE if is_user_defined else FUNDAMENTAL_TYPE
        enclosing_class = self._model.scopes.find_enclosing_class(literal)
        return enclosing_class._replace(bindings=bindings, pointer_depth=1) if enclosing_class else UNKNOWN_TYPE

    def _infer_name(self, node: Node, bindings: Bindings) -> Type:
        """Return the type of the variable that `node`, a NAME or a MEMBER, denotes."""
        component = (node.children[1] if node.kind is NodeKind.MEMBER else node).children[-1]
        if component.kind is NodeKind.DECLTYPE:
            return self._model.type_resolver.resolve_component(component, bindings)
        if macro_type := self.infer_expansion_type(node, bindings):
            return macro_type
        resolution = self._model.lookup.resolve_component(component, bindings)
        is_outer_variable = node.kind is NodeKind.NAME and resolution.owner is not None
        if is_outer_variable and self._model.index.may_be_declared_by_macro(component):
            return UNKNOWN_TYPE
        if resolution.declarations:
            return self.infer_value_type(resolution, bindings)
        if node.kind is NodeKind.MEMBER:
            return self.infer_external_member(self.infer_receiver_type(node, bindings), component.text)
        is_standard = node.children[0].text == "std"
        return FUNDAMENTAL_TYPE if is_standard else UNKNOWN_TYPE

    def infer_expansion_type(self, call: Node, bindings: Bindings) -> Type | None:
        """Return the type of the expression to which `call` expands, or None if it is no macro."""
        types = []
        for expansion in self._model.expander.expand_call(call):
            statement = next(expansion.iter_statements(expansion.root), None)
            is_expression = statement is not None and statement.kind is NodeKind.EXPRESSION_STATEMENT
            types.append(
                self.infer_type(statement.children[0], bindings) if statement and is_expression else UNKNOWN_TYPE
            )
        return merge_types(types) if types else None

    def infer_value_type(self, resolution: Resolution, bindings: Bindings) -> Type:
        """Return the type of the variable that `resolution` has found."""
        declarations = self._model.lookup.follow_using_declarations(resolution.declarations)
        owner_bindings = get_owner_bindings(resolution, bindings)
        return merge_types([self._infer_declared_type(declaration, owner_bindings) for declaration in declarations])

    def _infer_declared_type(self, declaration: Declaration, bindings: Bindings) -> Type:
        node = declaration.declaring_node
        if declaration.kind is DeclarationKind.ENUMERATOR:
            return (
                self._model.hierarchy.get_declaring_class(declaration) if declaration.class_node else FUNDAMENTAL_TYPE
            )
        if node.kind is NodeKind.BINDINGS:
            assert node.parent and declaration.node.parent
            index = node.children.index(declaration.node.parent)
            return self._infer_binding_type(self._infer_initializer_type(node.parent, bindings), index)
        if node.kind is not NodeKind.DECLARATOR:
            return self._model.type_resolver.create_type(Resolution([declaration]), (), bindings)
        declarator = get_outermost_declarator(node)
        if not has_placeholder_type(declarator):
            return self._model.type_resolver.resolve_declarator(declarator, bindings)
        if declarator.find_child(NodeKind.PARAMETERS):
            return UNKNOWN_TYPE
        deduced_type = self._infer_initializer_type(declarator, bindings)
        return deduced_type._replace(pointer_depth=max(deduced_type.pointer_depth, count_pointers(declarator)))

    def _infer_binding_type(self, aggregate: Type, index: int) -> Type:
        """Return the type of the structured binding at `index` to an object of the type `aggregate`."""
        if aggregate.pointer_depth:
            return aggregate.add_pointers(-1)
        if len(aggregate.definitions) != 1:
            return get_tuple_element(aggregate, index)
        # A class with a specialization of `tuple_size` is bound through `get`, and not by its fields.
        if ("std",) in self._model.index.get_type_table("tuple_size").by_scope:
            return UNKNOWN_TYPE
        fields = _list_fields(aggregate.definitions[0])
        resolve_declarator = self._model.type_resolver.resolve_declarator
        return resolve_declarator(fields[index], aggregate.bindings) if index < len(fields) else UNKNOWN_TYPE

    def _infer_initializer_type(self, declarator: Node, bindings: Bindings) -> Type:
        declaration = declarator.parent
        clause = declaration.parent if declaration else None
        if clause and clause.kind is NodeKind.RANGE_CLAUSE:
            return self._infer_element_type(clause.children[1], bindings)
        initializer = declarator.find_child(NodeKind.INITIALIZER)
        if clause and clause.kind is NodeKind.PARAMETERS:
            return self._model.calls.infer_callback_parameter(clause, bindings)
        if initializer is None:
            return UNKNOWN_TYPE
        value = initializer.children[0]
        is_direct_list = value.kind is NodeKind.BRACED_LIST and value.start == initializer.start
        return self._infer_first_operand(value, bindings) if is_direct_list else self.infer_type(value, bindings)

    def _infer_element_type(self, range_expression: Node, bindings: Bindings) -> Type:
        iterator = self.infer_type(range_expression, bindings)
        if not iterator.pointer_depth:
            iterator = self.apply_operator(iterator, "begin", range_expression)
        return self.apply_operator(iterator, "operator*", range_expression)

    def _infer_braced_list(self, node: Node, bindings: Bindings) -> Type:
        return create_initializer_list(self._infer_first_operand(node, bindings))

    def _infer_first_operand(self, node: Node, bindings: Bindings) -> Type:
        operands = list(node.tree.iter_statements(node)) if isinstance(node, BlockNode) else node.children
        if not operands:
            return UNKNOWN_TYPE
        return self.infer_type(operands[-1 if node.kind is NodeKind.PARENTHESIZED else 0], bindings)

    def _infer_unary(self, node: Node, bindings: Bindings) -> Type:
        if node.text in ("!", "not", "sizeof"):
            return BOOLEAN_TYPE
        operand = self._infer_first_operand(node, bindings)
        if node.text == "*":
            return self.apply_operator(operand, "operator*", node)
        if node.text == "&":
            return operand.add_pointers(1)
        is_builtin_operator = operand.kind is TypeKind.EXTERNAL or operand.pointer_depth != 0
        return operand if is_builtin_operator else self._apply_unary_operator(node, operand)

    def _infer_postfix(self, node: Node, bindings: Bindings) -> Type:
        operand = self._infer_first_operand(node, bindings)
        is_class_object = bool(operand.definitions) and not operand.pointer_depth
        return self._apply_unary_operator(node, operand) if is_class_object else operand

    def _apply_unary_operator(self, node: Node, operand: Type) -> Type:
        """Return the result of the unary operator `node` on the class `operand`."""
        return self.apply_operator(operand, f"operator{node.text}", node)

    def _infer_binary(self, node: Node, bindings: Bindings) -> Type:
        if node.text in _COMPARISONS:
            return BOOLEAN_TYPE
        if node.text == ",":
            return self.infer_type(node.children[1], bindings)
        left = self.infer_type(node.children[0], bindings)
        is_assignment = node.text.endswith("=") and node.text != "<=>"
        if is_assignment or (left.pointer_depth and node.text in ("+", "-")):
            return left
        right = self.infer_type(node.children[1], bindings)
        if left.kind is TypeKind.CLASS:
            return self._model.calls.infer_binary_result(left, right, node)
        # With an operand of the project, a non-member operator may return any type.
        is_standard_operator = right.kind is TypeKind.EXTERNAL or (node.text == "+" and left.name == ("std", "string"))
        return self.apply_operator(left, f"operator{node.text}", node) if is_standard_operator else UNKNOWN_TYPE

    def _infer_conditional(self, node: Node, bindings: Bindings) -> Type:
        values = [value for value in node.children[-2:] if value.text not in ("nullptr", "0", "throw")]
        return merge_types([self.infer_type(value, bindings) for value in values])

    def _infer_subscript(self, node: Node, bindings: Bindings) -> Type:
        return self.apply_operator(self.infer_type(node.children[0], bindings), "operator[]", node)

    def _infer_written_type(self, node: Node, bindings: Bindings) -> Type:
        return self._model.type_resolver.resolve_type(node.children[0], bindings)

    def _infer_new(self, node: Node, bindings: Bindings) -> Type:
        type_id = node.find_child(NodeKind.TYPE_ID)
        return self._model.type_resolver.resolve_type(type_id, bindings).add_pointers(1) if type_id else UNKNOWN_TYPE

    def _infer_call(self, node: Node, bindings: Bindings) -> Type:
        return self.infer_expansion_type(node, bindings) or self._model.calls.infer_call(node, bindings)

    def infer_designated_type(self, designation: Node, designator: Node) -> Type:
        """Return the class whose member `designator`, one of those in `designation`, names."""
        return ListInference(self._model).infer_designated_type(designation, designator)


def has_placeholder_type(declarator: Node) -> bool:
    """Return whether the type of `declarator` is deduced: it is `auto`, or that of an init-capture."""
    specifiers = find_specifiers(declarator)
    specifier = find_type_specifier(specifiers) if specifiers else None
    return not declarator.find_child(NodeKind.TYPE_ID) and (specifier is None or specifier.text == "auto")


def get_owner_bindings(resolution: Resolution, bindings: Bindings) -> Bindings:
    """Return the template arguments that apply to the declarations of `resolution`, found with `bindings`."""
    owner = resolution.owner
    if owner is None:
        return bindings
    if owner.kind is not TypeKind.CLASS:
        return ()
    return owner.bindings or bindings


def _list_fields(class_node: Node) -> list[Node]:
    """Return the declarators of the non-static data members in order, or none if a macro or `#if` may change it."""
    body = find_body(class_node)
    assert body
    if b"#" in body.tree.source.content[body.start : body.end]:
        return []
    fields = []
    for statement in body.tree.iter_statements(body):
        if statement.kind in (NodeKind.MACRO_STATEMENT, NodeKind.ERROR):
            return []
        if statement.kind is NodeKind.DECLARATION:
            specifiers, *declarators = statement.children
            if not (specifiers.has_keyword("static") or specifiers.has_keyword("typedef")):
                fields += [declarator for declarator in declarators if not find_parameters(declarator)]
    return fields


_INFERENCE_BY_KIND: dict[NodeKind, Callable[[TypeInference, Node, Bindings], Type]] = {
    NodeKind.LITERAL: TypeInference._infer_literal,
    NodeKind.NAME: TypeInference._infer_name,
    NodeKind.MEMBER: TypeInference._infer_name,
    NodeKind.CALL: TypeInference._infer_call,
    NodeKind.UNARY: TypeInference._infer_unary,
    NodeKind.BINARY: TypeInference._infer_binary,
    NodeKind.CONDITIONAL: TypeInference._infer_conditional,
    NodeKind.SUBSCRIPT: TypeInference._infer_subscript,
    NodeKind.NEW: TypeInference._infer_new,
    NodeKind.CAST: TypeInference._infer_written_type,
    NodeKind.CONSTRUCTION: TypeInference._infer_written_type,
    NodeKind.POSTFIX: TypeInference._infer_postfix,
    NodeKind.BRACED_LIST: TypeInference._infer_braced_list,
    NodeKind.PARENTHESIZED: TypeInference._infer_first_operand,
    NodeKind.ARGUMENTS: TypeInference._infer_first_operand,
}
