"""The result of a call: overloads by their number of arguments, template arguments, and deduced return types."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from codemods.semantic.cpp.standard_library import (
    ELEMENT_ALGORITHMS,
    STANDARD_NAMESPACES,
    get_tuple_element,
    infer_function_result,
    is_modelled_template,
    is_opaque,
)
from codemods.semantic.cpp.symbols import (
    FUNDAMENTAL_TYPE,
    UNKNOWN_TYPE,
    Bindings,
    Declaration,
    ParameterKey,
    Resolution,
    Type,
    TypeKind,
    get_function_result,
    get_identity,
    is_partly_unknown,
)
from codemods.semantic.cpp.type_inference import get_owner_bindings, has_placeholder_type
from codemods.semantic.cpp.type_resolver import count_pointers, get_parameter_key, is_pack, merge_types
from codemods.syntax.cpp.declarations import (
    VALUE_KINDS,
    DeclarationKind,
    find_body,
    find_parameters,
    find_specifiers,
    find_template_parameters,
    find_type_specifier,
    iter_identifier_offsets,
)
from codemods.syntax.cpp.nodes import Node, NodeKind

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel


_INHERITED_FUNCTIONS = frozenset({"GetParam", "shared_from_this"})


class CallInference:
    def __init__(self, model: "CppModel") -> None:
        self._model = model

    def infer_call(self, call: Node, bindings: Bindings) -> Type:
        """Return the type of `call`, which is not that of a macro."""
        model, callee = self._model, call.children[0]
        while callee.kind is NodeKind.PARENTHESIZED and len(callee.children) == 1:
            callee = callee.children[0]
        if callee.kind is NodeKind.LAMBDA:
            return self._infer_return_type(callee, bindings)
        component = find_callee_component(callee)
        if component is None:
            return self._infer_object_call(model.types.infer_type(callee, bindings), call)
        resolution = model.lookup.resolve_component(component, bindings)
        declarations = model.lookup.follow_using_declarations(resolution.declarations)
        if not declarations:
            return self._infer_external_call(call, callee, component, bindings)
        if any(declaration.kind is DeclarationKind.FUNCTION for declaration in declarations):
            return self.infer_result(resolution, call, component, bindings)
        if declarations[0].kind not in VALUE_KINDS:
            return model.type_resolver.resolve_component(component, bindings)
        initializer = declarations[0].declaring_node.find_child(NodeKind.INITIALIZER)
        value = initializer.children[0] if initializer else None
        if value and value.kind is NodeKind.LAMBDA and has_placeholder_type(declarations[0].declaring_node):
            return self._infer_return_type(value, bindings)
        return self._infer_object_call(model.types.infer_value_type(resolution, bindings), call)

    def _infer_object_call(self, callee: Type, call: Node) -> Type:
        result = get_function_result(callee)
        return self._model.types.apply_operator(callee, "operator()", call) if result is UNKNOWN_TYPE else result

    def infer_binary_result(self, left: Type, right: Type, operation: Node) -> Type:
        """Return the result of the member operator of `left` that takes `right`. A non-member's result is unknown."""
        lookup = self._model.lookup
        query = lookup.create_query(f"operator{operation.text}", operation, operation.start)
        resolution = lookup.lookup_qualified(left, query)
        viable = []
        for function in self._list_functions(resolution, 1):
            parameters = find_parameters(function.declaring_node)
            if parameters and parameters.children:
                parameter = self._model.type_resolver.resolve_type(parameters.children[0], left.bindings)
                is_template = find_template_parameters(function.declaring_node) is not None
                if is_template or get_identity(parameter) == get_identity(right):
                    viable.append(function)
        return self.infer_result(resolution, operation, None) if viable else UNKNOWN_TYPE

    def _infer_external_call(self, call: Node, callee: Node, component: Node, bindings: Bindings) -> Type:
        """Return the result of `call`, whose function `component` the project does not declare."""
        types = self._model.types
        template_arguments = self._model.type_resolver.resolve_template_arguments(component, bindings)
        if callee.kind is NodeKind.MEMBER:
            if not all(map(is_opaque, template_arguments)):
                return UNKNOWN_TYPE
            return types.infer_external_member(types.infer_receiver_type(callee, bindings), component.text)
        if callee.children[0].text in STANDARD_NAMESPACES and len(callee.children) > 1:
            return self._infer_standard_call(call, component, template_arguments, bindings)
        if len(callee.children) > 1:
            return UNKNOWN_TYPE
        enclosing_class = self._model.scopes.find_enclosing_class(call)
        if enclosing_class and component.text in _INHERITED_FUNCTIONS:
            return types.infer_external_member(enclosing_class, component.text)
        # An unqualified function may be any library's, so only a template argument indicates its result.
        result = infer_function_result(component.text, template_arguments, ())
        return result if result and not is_opaque(result) else UNKNOWN_TYPE

    def _infer_standard_call(
        self, call: Node, component: Node, template_arguments: Sequence[Type], bindings: Bindings
    ) -> Type:
        name = component.text
        if name in ("string", "to_string"):
            return Type(TypeKind.EXTERNAL, ("std", "string"))
        if is_modelled_template(name) and not name.startswith("make_"):
            return self._model.type_resolver.resolve_component(component, bindings)
        arguments = [self._model.types.infer_type(argument, bindings) for argument in call.children[-1].children]
        index = _find_literal_index(component)
        if name in ("get", "get_if") and index is not None and arguments:
            return get_tuple_element(arguments[0], index).add_pointers(arguments[0].pointer_depth)
        if result := infer_function_result(name, template_arguments, arguments):
            return result
        is_standard = component.parent is not None and component.parent.children[0].text == "std"
        is_result_opaque = is_standard and all(map(is_opaque, (*template_arguments, *arguments)))
        return FUNDAMENTAL_TYPE if is_result_opaque else UNKNOWN_TYPE

    def infer_result(self, resolution: Resolution, call: Node, component: Node | None, bindings: Bindings = ()) -> Type:
        """Return the type on which the viable functions of `resolution` agree. An operator has no `component`."""
        arguments = call.children[-1].children if component else ()
        template_arguments = (
            self._model.type_resolver.resolve_template_arguments(component, bindings) if component else []
        )
        functions = self._list_functions(resolution, len(arguments) if component else None)
        if component is None and functions and functions[0].name == "operator*":
            # A multiplication has one argument, and a dereference has none.
            functions = self._list_functions(resolution, 1 if call.kind is NodeKind.BINARY else 0)
        if template_arguments:
            functions = [function for function in functions if find_template_parameters(function.declaring_node)]
        # A call whose result is used does not select a function that returns `void`.
        functions = [function for function in functions if not _returns_void(function)] or functions
        results = []
        for function in functions:
            declarator = function.declaring_node
            own_bindings = get_owner_bindings(resolution, bindings)
            own_bindings = self._model.type_resolver.bind_arguments(declarator, template_arguments, own_bindings)
            result = self._infer_return_type(declarator, own_bindings)
            if is_partly_unknown(result) and find_template_parameters(declarator):
                deduced = self._deduce_arguments(declarator, arguments, bindings)
                result = self._infer_return_type(declarator, deduced + own_bindings)
            results.append(result)
        return merge_types(results)

    def _list_functions(self, resolution: Resolution, argument_count: int | None) -> list[Declaration]:
        declarations = self._model.lookup.follow_using_declarations(resolution.declarations)
        functions = [declaration for declaration in declarations if declaration.kind is DeclarationKind.FUNCTION]
        viable = [
            function
            for function in functions
            if argument_count is None or accepts_argument_count(function, argument_count)
        ]
        return viable or functions

    def _deduce_arguments(self, declarator: Node, arguments: Sequence[Node], bindings: Bindings) -> Bindings:
        """Return the template arguments that parameters of the forms `T`, `T&` and `T*` determine."""
        parameters = find_parameters(declarator)
        if parameters is None:
            return ()
        keys = _get_parameter_keys(declarator)
        deduced = []
        for parameter, argument in zip(parameters.children, arguments, strict=False):
            if parameter.kind is not NodeKind.PARAMETER or is_pack(parameter):
                break
            specifier = find_type_specifier(parameter.children[0])
            is_simple_name = specifier and specifier.kind is NodeKind.NAME and len(specifier.children) == 1
            key = keys.get(specifier.children[0].text) if specifier and is_simple_name else None
            if key and not parameter.children[1].find_child(NodeKind.PARAMETERS):
                argument_type = self._model.types.infer_type(argument, bindings)
                pointer_count = min(argument_type.pointer_depth, count_pointers(parameter.children[1]))
                deduced.append((key, argument_type.add_pointers(-pointer_count)))
        return tuple(reversed(deduced))

    def _infer_return_type(self, function: Node, bindings: Bindings) -> Type:
        """Return the result of `function`, a DECLARATOR or a LAMBDA."""
        resolver = self._model.type_resolver
        if trailing_type := function.find_child(NodeKind.TYPE_ID):
            return resolver.resolve_type(trailing_type, bindings)
        if function.kind is NodeKind.DECLARATOR and not has_placeholder_type(function):
            return get_function_result(resolver.resolve_declarator(function, bindings))
        # With `if constexpr`, any one of the statements may determine the result.
        return merge_types([self._model.types.infer_type(value, bindings) for value in _iter_returned_values(function)])

    def infer_enclosing_return_type(self, statement: Node) -> Type:
        """Return the declared result of the function that contains `statement`."""
        function = _find_function(statement)
        return self._infer_return_type(function, ()) if function else UNKNOWN_TYPE

    def infer_callback_parameter(self, parameters: Node, bindings: Bindings) -> Type:
        """Return the type of each `auto` in `parameters`, if a standard algorithm calls their lambda with elements."""
        function = parameters.parent
        call = function.find_receiving_call() if function and function.kind is NodeKind.LAMBDA else None
        if call is None or len(call.children[-1].children) != 3:
            return UNKNOWN_TYPE
        name = [component.text for component in call.children[0].children]
        if len(name) != 2 or name[0] != "std" or name[1] not in ELEMENT_ALGORITHMS:
            return UNKNOWN_TYPE
        types = self._model.types
        return types.apply_operator(types.infer_type(call.children[-1].children[0], bindings), "operator*", call)

    def infer_parameter_type(self, arguments: Node, argument: Node) -> Type:
        """Return the type of the parameter that `argument`, one of `arguments`, initializes."""
        call = arguments.parent
        callee = call.children[0] if call and call.kind is NodeKind.CALL else None
        component = find_callee_component(callee) if callee else None
        if callee is None or component is None:
            return UNKNOWN_TYPE
        resolution = self._model.lookup.resolve_component(component)
        if callee.kind is NodeKind.MEMBER and not resolution.declarations and component.text.startswith("push"):
            return self._model.types.infer_external_member(self._model.types.infer_receiver_type(callee), "value_type")
        index = arguments.children.index(argument)
        functions = self._list_functions(resolution, len(arguments.children))
        parameter_lists = (find_parameters(function.declaring_node) for function in functions)
        parameters = [
            parameter_list.children[index]
            for parameter_list in parameter_lists
            if parameter_list and index < len(parameter_list.children)
        ]
        bindings = resolution.owner.bindings if resolution.owner else ()
        return merge_types([self._model.type_resolver.resolve_type(parameter, bindings) for parameter in parameters])


def find_callee_component(callee: Node) -> Node | None:
    """Return the identifier that names the function, if `callee` is a name or a member access."""
    name = callee.children[1] if callee.kind is NodeKind.MEMBER else callee
    is_named = name.kind is NodeKind.NAME and name.children[-1].kind is not NodeKind.DECLTYPE
    return name.children[-1] if is_named else None


def accepts_argument_count(function: Declaration, argument_count: int) -> bool:
    """Return whether `function` can be called with `argument_count` arguments."""
    parameter_list = find_parameters(function.declaring_node)
    if parameter_list is None:
        return True
    code = parameter_list.enclosing_block.tree.code[parameter_list.start : parameter_list.end]
    if b"..." in code or parameter_list.find_child(NodeKind.ERROR):
        return True
    if code.replace(b" ", b"") == b"(void)":
        return argument_count == 0
    parameters = parameter_list.children
    required_count = sum(not parameter.children[1].find_child(NodeKind.INITIALIZER) for parameter in parameters)
    return required_count <= argument_count <= len(parameters)


def _get_parameter_keys(declarator: Node) -> dict[str, ParameterKey]:
    """Return the key of each type parameter of the function template `declarator`, by name."""
    parameter_list = find_template_parameters(declarator)
    parameters = parameter_list.children if parameter_list else ()
    names = (
        parameter.find_child(NodeKind.NAME) for parameter in parameters if parameter.kind is NodeKind.TYPE_PARAMETER
    )
    return {name.children[0].text: get_parameter_key(name.children[0]) for name in names if name}


def _find_literal_index(component: Node) -> int | None:
    """Return the first template argument of `component`, if that is a decimal literal."""
    argument_list = component.find_child(NodeKind.TEMPLATE_ARGUMENTS)
    if argument_list is None or not argument_list.children:
        return None
    argument = argument_list.children[0]
    text = argument.enclosing_block.tree.code[argument.start : argument.end]
    return int(text) if text.isdigit() else None


def _iter_returned_values(function: Node) -> Iterator[Node]:
    body = find_body(function)
    if body is None:
        return
    for offset in iter_identifier_offsets(body.tree.code, b"return", body.start, body.end):
        statement = body.tree.find_node(offset, body)
        if statement.kind is NodeKind.JUMP and statement.children and _find_function(statement) is function:
            yield statement.children[0]


def _returns_void(function: Declaration) -> bool:
    specifiers = find_specifiers(function.declaring_node)
    return specifiers is not None and specifiers.has_keyword("void") and not count_pointers(function.declaring_node)


def _find_function(statement: Node) -> Node | None:
    functions = (node for node in statement.iter_ancestors() if node.kind in (NodeKind.LAMBDA, NodeKind.DECLARATOR))
    return next(functions, None)
