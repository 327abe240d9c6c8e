"""The type or the namespace that a written name, a type-id or a declaration denotes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from codemods.semantic.cpp.standard_library import is_container_type_name, resolve_nested_type
from codemods.semantic.cpp.symbols import (
    FUNDAMENTAL_TYPE,
    GLOBAL_NAMESPACE,
    UNKNOWN_TYPE,
    Bindings,
    Declaration,
    ParameterKey,
    Resolution,
    Type,
    TypeKind,
    create_function_type,
    get_identity,
)
from codemods.semantic.cpp.syntax_trees import get_position
from codemods.syntax.cpp.declarations import (
    CLASS_KINDS,
    VALUE_KINDS,
    DeclarationKind,
    find_body,
    find_specifiers,
    find_template_parameters,
    find_type_specifier,
    get_outermost_declarator,
)
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel


class TypeResolver:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def resolve_type(self, node: Node, bindings: Bindings = ()) -> Type:
        """Return the type that `node` names. It may be any node that the parser could not tell from a type."""
        match node.kind:
            case NodeKind.NAME:
                return self.resolve_component(node.children[-1], bindings)
            case NodeKind.TYPE_ID | NodeKind.PARAMETER:
                return self.resolve_declarator(node.children[1], bindings)
            case NodeKind.PARENTHESIZED | NodeKind.ATTRIBUTE if len(node.children) == 1:
                return self.resolve_type(node.children[0], bindings)
            case NodeKind.CLASS | NodeKind.ENUM:
                return self._resolve_class_node(node, bindings)
            case NodeKind.KEYWORD | NodeKind.LITERAL:
                return UNKNOWN_TYPE if node.text == "auto" else FUNDAMENTAL_TYPE
        return UNKNOWN_TYPE

    def _resolve_class_node(self, class_node: Node, bindings: Bindings) -> Type:
        if body := find_body(class_node):
            return self._model.scopes.get_block_scope(body)._replace(bindings=bindings)
        name = class_node.find_child(NodeKind.NAME)
        return self.resolve_type(name, bindings) if name else UNKNOWN_TYPE

    def resolve_declarator(self, declarator: Node, bindings: Bindings = ()) -> Type:
        """Return the type that `declarator` declares."""
        declarator = get_outermost_declarator(declarator)
        specifiers = find_specifiers(declarator)
        specifier = declarator.find_child(NodeKind.TYPE_ID) or (find_type_specifier(specifiers) if specifiers else None)
        declared_type = self.resolve_type(specifier, bindings) if specifier else UNKNOWN_TYPE
        level: Node | None = declarator
        while level:
            declared_type = declared_type.add_pointers(count_pointers(level))
            if level.find_child(NodeKind.PARAMETERS):
                declared_type = create_function_type(declared_type)
            level = level.find_child(NodeKind.DECLARATOR)
        return declared_type

    def resolve_component(self, component: Node, bindings: Bindings = ()) -> Type:
        """Return the type or the namespace that `component` of a name denotes."""
        return self._model.memoize(component, (Type, bindings), lambda: self._resolve_component(component, bindings))

    def _resolve_component(self, component: Node, bindings: Bindings) -> Type:
        if component.kind is NodeKind.DECLTYPE:
            operands = component.children[0].children
            return self._model.types.infer_type(operands[0], bindings) if operands else UNKNOWN_TYPE
        name = component.parent
        assert name
        is_first = name.children[0] is component
        if is_first and component.text == "std":
            return Type(TypeKind.EXTERNAL, ("std",))
        resolution = self._model.lookup.resolve_component(component, bindings, types_only=True)
        if not resolution.declarations and self._model.macros.is_macro(component.text):
            return self._resolve_macro(component, resolution)
        arguments = self.resolve_template_arguments(component, bindings)
        if resolution.declarations:
            return self.create_type(resolution, arguments, bindings)
        return self._create_undeclared_type(component, resolution, arguments, bindings)

    def resolve_template_arguments(self, component: Node, bindings: Bindings) -> list[Type]:
        """Return the types of the template arguments that `component` of a name has."""
        argument_list = component.find_child(NodeKind.TEMPLATE_ARGUMENTS)
        return [self.resolve_type(argument, bindings) for argument in argument_list.children] if argument_list else []

    def _resolve_macro(self, component: Node, resolution: Resolution) -> Type:
        parts = self._model.macros.expand_name(component.text)
        if parts == (component.text,):
            return UNKNOWN_TYPE
        return self.resolve_parts(parts, component, component.start, resolution.owner)

    def resolve_parts(self, parts: QualifiedName, node: Node, offset: int, scope: Type | None = None) -> Type:
        """Return the type or the namespace that `parts` denote in `scope`, or else at `offset` in `node`."""
        lookup = self._model.lookup
        for part in parts:
            query = lookup.create_query(part, node, offset, types_only=True)
            resolution = (
                lookup.lookup_qualified(scope, query) if scope else lookup.lookup_unqualified(query, node, offset)
            )
            if resolution.declarations:
                scope = self.create_type(resolution)
            else:
                name = (*scope.name, part) if scope else (part,)
                scope = Type(TypeKind.UNDECLARED, name, candidate_names=resolution.candidate_names)
        return scope or GLOBAL_NAMESPACE

    def create_type(self, resolution: Resolution, arguments: Sequence[Type] = (), bindings: Bindings = ()) -> Type:
        """Return the type that the declarations of `resolution` denote, with the template `arguments`."""
        written = resolution.declarations[0]
        if written.kind is DeclarationKind.NAMESPACE:
            return Type(TypeKind.NAMESPACE, self._model.scopes.enter_namespace(written.scope or (), written.name))
        if resolution.is_injected and resolution.owner and not arguments:
            return resolution.owner._replace(pointer_depth=0, bindings=resolution.owner.bindings or bindings)
        owner = resolution.owner
        outer_bindings = owner.bindings if owner and owner.bindings else bindings
        declarations = self._model.lookup.follow_using_declarations(resolution.declarations)
        if not declarations:
            return self._resolve_external_using(written, arguments)
        if classes := [declaration for declaration in declarations if declaration.kind in CLASS_KINDS]:
            return self._create_class_type(classes, arguments, outer_bindings if classes[0].is_member else ())
        # Each declaration is an alternative: in another `#if` branch, specialization or header.
        types = [
            self._resolve_alias(declaration, arguments, outer_bindings)
            for declaration in self._select_alternatives(declarations)
        ]
        merged_type = merge_types(types)
        return merged_type._replace(candidate_names=(written.qualified_name, *merged_type.candidate_names))

    def _resolve_external_using(self, using: Declaration, arguments: Sequence[Type]) -> Type:
        """Return the type that the using-declaration `using` introduces from a dependency."""
        target = self.resolve_component(using.node)
        if target.kind is not TypeKind.EXTERNAL:
            return target._replace(arguments=tuple(arguments))
        return resolve_nested_type(Type(TypeKind.EXTERNAL, target.name[:-1]), using.name, arguments)._replace(
            candidate_names=target.candidate_names
        )

    def _select_alternatives(self, declarations: list[Declaration]) -> list[Declaration]:
        first_path = declarations[0].position.path
        return [
            declaration
            for declaration in declarations
            if declaration.is_member or declaration.position.path == first_path
        ]

    def _resolve_alias(self, alias: Declaration, arguments: Sequence[Type], bindings: Bindings) -> Type:
        node = alias.declaring_node
        if alias.kind is DeclarationKind.TYPE_PARAMETER:
            return dict(bindings).get(get_parameter_key(alias.node), UNKNOWN_TYPE)
        if alias.kind in VALUE_KINDS or alias.kind is DeclarationKind.CONCEPT:
            return UNKNOWN_TYPE
        is_dependent = alias.scope is None or alias.class_node is not None
        bindings = self.bind_arguments(node, arguments, bindings if is_dependent else ())
        if node.kind is NodeKind.DECLARATOR:
            return self.resolve_declarator(node, bindings)
        return self.resolve_type(node.children[-1], bindings)

    def _create_class_type(self, classes: list[Declaration], arguments: Sequence[Type], bindings: Bindings) -> Type:
        name = classes[0].qualified_name
        definitions = [declaration.declaring_node for declaration in classes if find_body(declaration.declaring_node)]
        if not definitions and name:
            # A header may declare a class that only a translation unit defines.
            candidates = self._model.index.get_type_table(name[-1]).by_scope.get(name[:-1], ())
            nodes = (declaration.declaring_node for declaration in candidates if declaration.kind in CLASS_KINDS)
            definitions = [node for node in nodes if find_body(node)]
        if not definitions:
            return Type(TypeKind.UNDECLARED, name, arguments=tuple(arguments))
        body = find_body(definitions[0])
        assert body
        definitions = self._select_specializations(definitions, arguments)
        for definition in definitions:
            if _find_specialization_arguments(definition) is None:
                bindings = self.bind_arguments(definition, arguments, bindings)
        scope_name = self._model.scopes.get_block_scope(body).name
        return Type(TypeKind.CLASS, scope_name, definitions=tuple(definitions), bindings=bindings)

    def _select_specializations(self, definitions: list[Node], arguments: Sequence[Type]) -> list[Node]:
        """Return the definitions of a class template that may be instantiated for the class types `arguments`."""
        if len(definitions) == 1 or not arguments or not all(map(_is_known_class, arguments)):
            return definitions
        matching, undecided = [], []
        for definition in definitions:
            argument_list = _find_specialization_arguments(definition)
            specialized = [self.resolve_type(argument) for argument in argument_list.children] if argument_list else []
            if len(specialized) != len(arguments) or not all(map(_is_known_class, specialized)):
                undecided.append(definition)
            elif list(map(get_identity, specialized)) == list(map(get_identity, arguments)):
                matching.append(definition)
        return matching or undecided or definitions

    def bind_arguments(self, template: Node, arguments: Sequence[Type], bindings: Bindings) -> Bindings:
        """Return `bindings` with the parameters of `template`, a declaring node, bound to `arguments` or defaults."""
        parameters = find_template_parameters(template)
        if parameters is None or not arguments:
            return bindings
        bound_types = dict(bindings)
        for index, parameter in enumerate(parameters.children):
            name = parameter.find_child(NodeKind.NAME) if parameter.kind is NodeKind.TYPE_PARAMETER else None
            if name is None:
                continue
            key = get_parameter_key(name.children[0])
            if is_pack(parameter):
                bound_types[key] = merge_types(arguments[index:])
            elif index < len(arguments):
                bound_types[key] = arguments[index]
            elif default := parameter.find_child(NodeKind.TYPE_ID):
                bound_types[key] = self.resolve_type(default, tuple(bound_types.items()))
        return tuple(bound_types.items())

    def _create_undeclared_type(
        self, component: Node, resolution: Resolution, arguments: Sequence[Type], bindings: Bindings
    ) -> Type:
        owner = resolution.owner
        if owner and owner.kind is TypeKind.EXTERNAL:
            return resolve_nested_type(owner, component.text, arguments)
        if resolution.is_uncertain:
            return UNKNOWN_TYPE
        if inherited_type := self._find_inherited_type(component, resolution, bindings):
            return inherited_type
        # The global namespace qualifies nothing: `::lib::A` is as external as `lib::A`.
        is_qualified = owner is not None and owner.kind is not TypeKind.CLASS and bool(owner.name)
        name = (*owner.name, component.text) if owner and is_qualified else (component.text,)
        if not is_qualified and self._is_external(component):
            external_type = resolve_nested_type(FUNDAMENTAL_TYPE, component.text, arguments)
            return external_type._replace(candidate_names=resolution.candidate_names)
        return Type(TypeKind.UNDECLARED, name, arguments=tuple(arguments), candidate_names=resolution.candidate_names)

    def _find_inherited_type(self, component: Node, resolution: Resolution, bindings: Bindings) -> Type | None:
        """Return the type `component` if a class may inherit it from a dependency's template, as with `value_type`."""
        model, name = self._model, component.parent
        assert name
        class_type = None
        if index := name.children.index(component):
            class_type = self.resolve_component(name.children[index - 1], bindings)
        elif is_container_type_name(component.text):
            class_type = model.scopes.find_enclosing_class(component)
        if class_type is None or not any(base.arguments for base in model.hierarchy.iter_ancestors(class_type)):
            return None
        member_type = model.types.infer_external_member(class_type, component.text)
        return member_type._replace(candidate_names=resolution.candidate_names)

    def _is_external(self, component: Node) -> bool:
        """Return whether the undeclared, unqualified `component` is a dependency's, and not generated by the build."""
        model, path = self._model, get_position(component).path
        # A type of the project that is included, but that lookup did not find, may be visible in a way it misses.
        tables = model.index.get_type_table(component.text).shared_by_scope.values()
        if any(
            not declaration.class_node and model.lookup.is_included(declaration, path)
            for table in tables
            for declaration in table
        ):
            return False
        assert component.parent
        is_namespace = component is not component.parent.children[-1] and not component.children
        return is_namespace or not model.includes.may_include_generated_header(path)


def get_parameter_key(component: Node) -> ParameterKey:
    """Return the key in `Bindings` of the template parameter that `component` declares."""
    return get_position(component), component.text


def is_pack(parameter: Node) -> bool:
    """Return whether `parameter`, of a template or a function, has an ellipsis."""
    return b"..." in parameter.enclosing_block.tree.code[parameter.start : parameter.end]


def count_pointers(declarator: Node) -> int:
    """Return the levels of indirection that `declarator` adds, without those of a declarator in it."""
    return sum(child.kind is NodeKind.ARRAY or child.text == "*" for child in declarator.children)


def _find_specialization_arguments(class_node: Node) -> Node | None:
    name = class_node.find_child(NodeKind.NAME)
    return name.children[-1].find_child(NodeKind.TEMPLATE_ARGUMENTS) if name else None


def _is_known_class(value: Type) -> bool:
    return value.kind is TypeKind.CLASS and not value.bindings


def merge_types(types: Sequence[Type]) -> Type:
    """Return the type on which the alternatives `types` agree, or the unknown type."""
    if not types:
        return UNKNOWN_TYPE
    if all(get_identity(other) == get_identity(types[0]) for other in types[1:]):
        return types[0]
    is_fundamental = all(other.kind is TypeKind.EXTERNAL and not other.arguments for other in types)
    return FUNDAMENTAL_TYPE if is_fundamental else UNKNOWN_TYPE
