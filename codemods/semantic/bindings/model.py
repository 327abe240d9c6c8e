"""The bindings of a project, with the absolute Python names that they declare."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.semantic.bindings.modules import ExtensionModules
from codemods.semantic.bindings.owners import UNKNOWN_OWNERS, OwnerResolver, Owners, find_type_name
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.binding_macros import (
    LIBRARY_MACROS,
    BindingMacroCall,
    OverrideCall,
    iter_binding_macro_calls,
    iter_override_calls,
)
from codemods.syntax.cpp.bound_names import (
    BindingKind,
    BoundName,
    find_callee,
    find_declared_type,
    find_enclosing_declarator,
    find_export_list,
    get_last_identifier,
    iter_bound_names,
    list_elements,
    list_module_names,
)
from codemods.syntax.cpp.macros import Macro
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.python.definitions import QualifiedName
from codemods.syntax.source_file import SourceFile

_TYPE_DEFINITION = re.compile(rb"\bPyType(?:Object|_Spec)\s+(\w+)\s*[={]")


class Binding(NamedTuple):
    bound_name: BoundName
    owners: Owners
    """For a parameter, its functions."""
    macro_call: OverrideCall | BindingMacroCall | None = None
    """The call that stringifies the name, if the name is an identifier."""
    cpp_types: tuple[str, ...] = ()
    """For a class, the unqualified template arguments of `class_`: its C++ type, bases, trampoline and holder."""

    @property
    def qualified_names(self) -> list[QualifiedName]:
        """The absolute Python names, sorted."""
        return sorted((*owner, self.bound_name.name) for owner in self.owners)


class BindingModel:
    def __init__(self, database: SemanticDatabase) -> None:
        self._cpp = database.get_model(CppModel)
        self._modules = database.get_model(ExtensionModules)
        self._owners = database.get_model(OwnerResolver)

    @cached_property
    def declarations(self) -> list[Binding]:
        """Every binding of the project that declares a name."""
        return [binding for bindings in self.declarations_by_path.values() for binding in bindings]

    @cached_property
    def declarations_by_path(self) -> dict[str, list[Binding]]:
        """The bindings that declare a name, for each C++ file that can have any."""
        return {
            source.path: [
                binding
                for binding in self._iter_bindings(source, None)
                if binding.bound_name.kind is not BindingKind.ATTRIBUTE_LOOKUP
            ]
            for source in self._modules.sources
        }

    def find_bindings(self, source: SourceFile, name: str) -> list[Binding]:
        """Return the declarations and the lookups of the Python name `name` in `source`."""
        bindings = list(self._iter_bindings(source, name))
        for call in iter_override_calls(source):
            if call.python_name.name == name:
                owners = self._find_overridden_classes(source, call)
                bindings.append(Binding(call.python_name, owners, call if call.is_stringified else None))
        for module in list_module_names(source):
            if module.name == name:
                bindings.append(Binding(module, frozenset({self._modules.qualified_names[name][:-1]})))
        return [binding for binding in bindings if binding.bound_name.name == name]

    def list_stringifying_calls(self, source: SourceFile) -> list[OverrideCall | BindingMacroCall]:
        """Return the macro calls in `source` that derive a Python name from a C++ identifier."""
        override_calls = [call for call in iter_override_calls(source) if call.is_stringified]
        return [*override_calls, *iter_binding_macro_calls(source, self._stringifying_macros)]

    @cached_property
    def _stringifying_macros(self) -> list[Macro]:
        macros = (macro for summary in self._cpp.summaries for macro in summary.macros)
        return [*LIBRARY_MACROS, *(macro for macro in macros if re.search(rb"[({,][\s\\]*#[ \w]", macro.body))]

    def _iter_bindings(self, source: SourceFile, name: str | None) -> Iterator[Binding]:
        for bound_name in iter_bound_names(source, name):
            yield self._resolve_string(source, bound_name)
        for call in iter_binding_macro_calls(source, self._stringifying_macros):
            node = self._cpp.trees.find_node(source, call.start)
            if call.owner_variable:
                yield Binding(call.python_name, self._owners.resolve_variable(node, call.owner_variable), call)
            else:
                is_table_row = node.enclosing_block.kind is NodeKind.BRACED_LIST
                owners = self._owners.resolve_table(node) if is_table_row else UNKNOWN_OWNERS
                yield Binding(call.python_name, owners, call)
        for definition in _TYPE_DEFINITION.finditer(source.masked_code):
            declarator = find_enclosing_declarator(self._cpp.trees.find_node(source, definition.start(1)))
            if declarator and (string := find_type_name(declarator)):
                class_name = decode(string[1]).rpartition(".")[2]
                owners = frozenset(name[:-1] for name in self._owners.resolve_type_name(class_name, declarator))
                yield Binding(BoundName(BindingKind.CLASS, class_name, string.end(1) - len(class_name)), owners)

    def _resolve_string(self, source: SourceFile, bound_name: BoundName) -> Binding:
        literal = self._cpp.trees.find_node(source, bound_name.start)
        if literal.kind is not NodeKind.LITERAL or not literal.enclosing_block.tree.is_file:
            return Binding(bound_name, UNKNOWN_OWNERS)
        if bound_name.kind is BindingKind.PARAMETER:
            return Binding(bound_name, self._find_parameter_owners(source, literal))
        if export_list := find_export_list(literal):
            return Binding(bound_name, self._owners.resolve_call_owner(export_list))
        arguments = _find_argument_list(literal)
        callee = find_callee(arguments)
        if callee is None:
            return Binding(bound_name, self._owners.resolve_table(literal))
        if get_last_identifier(callee).startswith("PyModule_"):
            return Binding(bound_name, self._owners.resolve_module_argument(arguments))
        owners = self._owners.resolve_call_owner(arguments)
        if bound_name.kind is BindingKind.CLASS:
            return Binding(bound_name, owners, cpp_types=_list_template_arguments(callee))
        if get_last_identifier(callee) == "value" and _exports_values(arguments):
            owners |= {owner[:-1] for owner in owners}
        return Binding(bound_name, owners)

    def _find_parameter_owners(self, source: SourceFile, literal: Node) -> Owners:
        """Return the function that the call around `literal` binds or calls, or that owns its keyword table."""
        for arguments in literal.iter_ancestors():
            if arguments.kind is NodeKind.COMPOUND:
                return self._find_table_entries(source, arguments)
            if arguments.kind is NodeKind.ARGUMENTS and (functions := self._owners.resolve_callee(arguments)):
                return functions
            if arguments.kind is NodeKind.ARGUMENTS and get_last_identifier(find_callee(arguments)).startswith("def"):
                name = re.match(rb'"(\w+)"', source.content[arguments.children[0].start : arguments.children[0].end])
                function_name = decode(name[1]) if name else "__init__"
                return frozenset((*owner, function_name) for owner in self._owners.resolve_call_owner(arguments))
        return UNKNOWN_OWNERS

    def _find_table_entries(self, source: SourceFile, body: Node) -> Owners:
        """Return the names under which the tables and type slots of `source` bind the function that has `body`."""
        function = find_enclosing_declarator(body)
        function_name = get_last_identifier(function.find_child(NodeKind.NAME)) if function else ""
        if not function_name:
            return UNKNOWN_OWNERS
        names: set[QualifiedName] = set()
        slot = rb"tp_(?:init|new)\s*[=,]\s*(?:\([\w *]+\)\s*)?&?(%s)\b" % re.escape(encode(function_name))
        for match in re.finditer(slot, source.masked_code):
            types = self._owners.resolve_slot(self._cpp.trees.find_node(source, match.start(1)))
            names.update((*type_name, "__init__") for type_name in types)
        for bound_name in iter_bound_names(source):
            if bound_name.kind is not BindingKind.FUNCTION:
                continue
            row = self._cpp.trees.find_node(source, bound_name.start).enclosing_block
            is_table_row = row.kind is NodeKind.BRACED_LIST
            if is_table_row and function_name in re.findall(r"\w+", decode(source.masked_code[row.start : row.end])):
                names.update(self._resolve_string(source, bound_name).qualified_names)
        return frozenset(names)

    def _find_overridden_classes(self, source: SourceFile, call: OverrideCall) -> Owners:
        """Return the bound classes whose C++ type or trampoline contains, or is named by, the override `call`."""
        type_names = {call.base_class}
        for ancestor in self._cpp.trees.find_node(source, call.start).iter_ancestors():
            if ancestor.kind is NodeKind.CLASS:
                type_names.add(get_last_identifier(ancestor.find_child(NodeKind.NAME)))
        classes = (binding for binding in self.declarations if type_names.intersection(binding.cpp_types))
        return frozenset(name for binding in classes for name in binding.qualified_names)


def _find_argument_list(literal: Node) -> Node:
    lists = (node for node in literal.iter_ancestors() if node.kind in (NodeKind.ARGUMENTS, NodeKind.BRACED_LIST))
    return next(lists, literal)


def _list_template_arguments(callee: Node) -> tuple[str, ...]:
    arguments = callee.children[-1].find_child(NodeKind.TEMPLATE_ARGUMENTS)
    types = (
        find_declared_type(argument.children[-1]) if argument.kind is NodeKind.TYPE_ID else argument
        for argument in (list_elements(arguments) if arguments else ())
    )
    return tuple(filter(None, map(get_last_identifier, types)))


def _exports_values(arguments: Node) -> bool:
    """Return whether the call chain of `arguments` also declares the enumerators in the scope of their enumeration."""
    members = (node for node in arguments.iter_ancestors() if node.kind is NodeKind.MEMBER)
    return "export_values" in map(get_last_identifier, members)
