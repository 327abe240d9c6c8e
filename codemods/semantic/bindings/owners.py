"""The Python module or class that a C++ expression or a table of the C API stands for."""

import re
from collections.abc import Iterator

from codemods.base.encoding import decode, encode
from codemods.semantic.bindings.modules import ExtensionModules
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.bound_names import (
    KINDS_BY_FUNCTION,
    BindingKind,
    find_callee,
    find_declared_type,
    find_enclosing_declarator,
    get_last_identifier,
    list_elements,
    list_module_names,
)
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.python.definitions import QualifiedName

Owners = frozenset[QualifiedName]
"""Absolute Python names. The set is empty if the owner is unknown."""
UNKNOWN_OWNERS: Owners = frozenset()
_MODULE_MACROS = ("PYBIND11_MODULE", "PYBIND11_EMBEDDED_MODULE", "NB_MODULE")
_IMPORT_FUNCTIONS = ("import", "import_", "PyImport_ImportModule")
_MODULE_FACTORIES = ("PyModule_Create", "PyModule_Create2", "create_extension_module")
_MODULE_TYPES = ("module", "module_")
_TYPE_DEFINITIONS = ("PyTypeObject", "PyType_Spec")
_DOTTED_STRING = re.compile(rb'"([\w.]+)"')


class OwnerResolver:
    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(CppModel)
        self._modules = database.get_model(ExtensionModules)
        self._owners_by_declarator: dict[tuple[str, int], Owners] = {}

    def resolve_call_owner(self, arguments: Node) -> Owners:
        """Return the owner of the name in `arguments`: the receiver of a method, or else the first argument."""
        callee = find_callee(arguments)
        if callee and callee.kind is NodeKind.MEMBER:
            return self._resolve_expression(callee.children[0])
        return self._resolve_expression(list_elements(arguments)[0])

    def resolve_callee(self, arguments: Node) -> Owners:
        """Return the Python callable that receives `arguments`, as in `module.attr("f")(...)`."""
        callee = find_callee(arguments)
        is_object = callee is not None and callee.kind in (NodeKind.CALL, NodeKind.NAME)
        return self._resolve_expression(callee) if callee and is_object else UNKNOWN_OWNERS

    def resolve_variable(self, identifier: Node, name: str) -> Owners:
        """Return what the variable `name` stands for at the position of `identifier`."""
        declarations = self._model.lookup.resolve_component(identifier, name=name).declarations
        declarator = declarations[0].declaring_node if declarations else None
        for ancestor in identifier.iter_ancestors():
            is_local = declarator is not None and ancestor in declarator.iter_ancestors()
            if ancestor.kind is NodeKind.MACRO_STATEMENT and not is_local:
                module_name, variable = _parse_module_macro(ancestor)
                if variable == name and module_name in self._modules.qualified_names:
                    return frozenset({self._modules.qualified_names[module_name]})
        return self._resolve_declarator(declarator) if declarator else UNKNOWN_OWNERS

    def resolve_table(self, element: Node) -> Owners:
        """Return the modules and types that refer to the table which contains `element`."""
        table = find_enclosing_declarator(element)
        if table is None:
            return UNKNOWN_OWNERS
        return frozenset().union(*map(self._resolve_table_reference, self._iter_references(table)))

    def _resolve_table_reference(self, reference: Node) -> Owners:
        parent = reference.parent
        if parent and parent.kind is NodeKind.ARGUMENTS and parent.children[0] is not reference:
            return self._resolve_expression(parent.children[0])
        return self.resolve_slot(reference)

    def resolve_slot(self, reference: Node) -> Owners:
        """Return the module or the type whose definition contains `reference`."""
        declarator = find_enclosing_declarator(reference)
        type_name = get_last_identifier(find_declared_type(declarator)) if declarator else ""
        if type_name == "PyModuleDef":
            return self._get_enclosing_module(reference)
        if type_name == "PyType_Slot":
            return self.resolve_table(reference)
        string = find_type_name(declarator) if declarator else None
        return self.resolve_type_name(decode(string[1]), reference) if string else UNKNOWN_OWNERS

    def resolve_type_name(self, type_name: str, node: Node) -> Owners:
        """Return the class whose `tp_name`, which is written at `node`, is `type_name`."""
        return _append_name(self._get_enclosing_module(node), type_name.rpartition(".")[2])

    def _get_enclosing_module(self, node: Node) -> Owners:
        """Return the only module that the file of `node` defines, or else the only module of the project."""
        qualified_names = self._modules.qualified_names
        names = {module.name for module in list_module_names(node.enclosing_block.tree.source)} or set(qualified_names)
        return frozenset(map(qualified_names.__getitem__, names)) if len(names) == 1 else UNKNOWN_OWNERS

    def _resolve_expression(self, node: Node) -> Owners:
        # A call chain can be longer than the recursion limit.
        while operand := _find_forwarded_operand(node):
            node = operand
        if node.kind is NodeKind.NAME:
            return self.resolve_variable(node.children[-1], get_last_identifier(node))
        if node.kind in (NodeKind.CALL, NodeKind.CONSTRUCTION):
            return self._resolve_call(node.children[-1])
        return UNKNOWN_OWNERS

    def _resolve_call(self, arguments: Node) -> Owners:
        function_name, elements = get_last_identifier(find_callee(arguments)), list_elements(arguments)
        if function_name in _MODULE_FACTORIES or (function_name in _MODULE_TYPES and _read_string(elements)):
            return self._get_enclosing_module(arguments)
        is_class = KINDS_BY_FUNCTION.get(function_name) is BindingKind.CLASS
        name = _read_string(elements[1:] if is_class else elements)
        if name and function_name in _IMPORT_FUNCTIONS:
            return frozenset({tuple(name.split("."))})
        if name and (is_class or function_name in ("def_submodule", "attr")):
            return _append_name(self.resolve_call_owner(arguments), name)
        return UNKNOWN_OWNERS

    def _resolve_declarator(self, declarator: Node) -> Owners:
        key = declarator.enclosing_block.tree.source.path, declarator.start
        if key not in self._owners_by_declarator:
            self._owners_by_declarator[key] = UNKNOWN_OWNERS  # Terminates a recursive function.
            self._owners_by_declarator[key] = self._evaluate_declarator(declarator)
        return self._owners_by_declarator[key]

    def _evaluate_declarator(self, declarator: Node) -> Owners:
        if declarator.parent and declarator.parent.kind is NodeKind.PARAMETER:
            passed_owners = list(map(self._resolve_expression, self._iter_passed_arguments(declarator.parent)))
            if passed_owners:
                return frozenset().union(*passed_owners) if all(passed_owners) else UNKNOWN_OWNERS
            is_module = get_last_identifier(find_declared_type(declarator)) in _MODULE_TYPES
            return self._get_enclosing_module(declarator) if is_module else UNKNOWN_OWNERS
        initializer = declarator.find_child(NodeKind.INITIALIZER)
        if initializer is None or not initializer.children:
            return UNKNOWN_OWNERS
        value = initializer.children[0]
        is_constructed = value.kind in (NodeKind.ARGUMENTS, NodeKind.BRACED_LIST)
        return self._resolve_call(value) if is_constructed else self._resolve_expression(value)

    def resolve_module_argument(self, arguments: Node) -> Owners:
        """Return the module that a `PyModule_Add*` call with `arguments` extends."""
        return self.resolve_call_owner(arguments) or self._get_enclosing_module(arguments)

    def _iter_passed_arguments(self, parameter: Node) -> Iterator[Node]:
        """Yield the argument for `parameter` in each call of a function with the name of its function."""
        function = parameter.parent.parent if parameter.parent else None
        if not (parameter.parent and function and function.kind is NodeKind.DECLARATOR):
            return
        index = parameter.parent.children.index(parameter)
        for reference in self._iter_references(function, in_all_files=True):
            if reference.parent and reference.parent.kind is NodeKind.CALL:
                yield from reference.parent.children[-1].children[index : index + 1]

    def _iter_references(self, declarator: Node, *, in_all_files: bool = False) -> Iterator[Node]:
        """Yield each other NAME that ends with the name of `declarator`."""
        name = encode(get_last_identifier(declarator.find_child(NodeKind.NAME)))
        for source in self._modules.sources if in_all_files else [declarator.enclosing_block.tree.source]:
            if not name or name not in source.content:
                continue
            for match in re.finditer(rb"%s\b" % re.escape(name), source.masked_code):
                identifier = self._model.trees.find_node(source, match.start())
                reference = identifier.parent
                if encode(identifier.text) == name and reference and reference.parent_kind is not NodeKind.DECLARATOR:
                    yield reference


def find_type_name(declarator: Node) -> re.Match[bytes] | None:
    """Return the `tp_name` string of `declarator`, if it defines a `PyTypeObject` or a `PyType_Spec`."""
    if get_last_identifier(find_declared_type(declarator)) not in _TYPE_DEFINITIONS:
        return None
    if declarator.find_child(NodeKind.INITIALIZER) is None:
        return None
    return _DOTTED_STRING.search(declarator.enclosing_block.tree.source.content, declarator.start, declarator.end)


def _find_forwarded_operand(node: Node) -> Node | None:
    """Return the operand of `node` that stands for the same object, such as the receiver of `def`."""
    if node.kind in (NodeKind.UNARY, NodeKind.PARENTHESIZED, NodeKind.CAST) and node.children:
        return node.children[-1]
    if node.kind is not NodeKind.CALL:
        return None
    callee, arguments = node.children[0], node.children[-1].children
    function_name = get_last_identifier(callee)
    if callee.kind is NodeKind.MEMBER:
        returns_receiver = function_name.startswith("def") or function_name in ("value", "export_values", "ptr")
        return callee.children[0] if returns_receiver and function_name != "def_submodule" else None
    return arguments[0] if arguments and function_name in ("move", "reinterpret_borrow", "borrow") else None


def _parse_module_macro(statement: Node) -> tuple[str, str]:
    """Return the module name and the variable of a `PYBIND11_MODULE` statement, or empty strings."""
    call = statement.children[0]
    if call.kind is not NodeKind.CALL or get_last_identifier(call.children[0]) not in _MODULE_MACROS:
        return "", ""
    module_name, variable, *_ = (*map(get_last_identifier, call.children[-1].children), "", "")
    return module_name, variable


def _read_string(nodes: list[Node]) -> str | None:
    """Return the dotted name in the first of `nodes`, if that is a string literal."""
    if not nodes:
        return None
    string = _DOTTED_STRING.fullmatch(nodes[0].enclosing_block.tree.source.content, nodes[0].start, nodes[0].end)
    return decode(string[1]) if string else None


def _append_name(owners: Owners, name: str) -> Owners:
    return frozenset((*owner, name) for owner in owners)
