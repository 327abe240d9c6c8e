"""What a dependent name denotes in each instantiation of a class template that only one file can use."""

from codemods.base.encoding import encode
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Bindings, Resolution, TypeKind
from codemods.semantic.cpp.syntax_trees import DefinitionTree
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages
from codemods.syntax.cpp.declarations import find_template_parameters, iter_identifier_offsets
from codemods.syntax.cpp.file_kinds import is_translation_unit
from codemods.syntax.cpp.nodes import Node, NodeKind


def resolve_in_instantiations(model: CppModel, usage: Usage) -> list[Resolution]:
    """Return the resolution of `usage` in each instantiation, or none unless all of them are known."""
    classes = (node for node in usage.node.iter_ancestors() if node.kind is NodeKind.CLASS)
    template = next(filter(find_template_parameters, classes), None)
    if template is None:
        return []
    analyses, key = template.enclosing_block.tree.analyses, (template, resolve_in_instantiations)
    if key not in analyses:
        analyses[key] = _list_instantiations(model, template)
    return [model.lookup.resolve_component(usage.node, bindings) for bindings in analyses[key]]


def _list_instantiations(model: CppModel, template: Node) -> list[Bindings]:
    tree, name_node = template.enclosing_block.tree, template.find_child(NodeKind.NAME)
    if name_node is None or not (tree.is_file and is_translation_unit(tree.source.path)):
        return []
    source, name = tree.source, name_node.children[-1].text
    if any(macro.path != source.path for macro in model.macros.find_mentioning_macros({name})):
        return []
    instantiations = []
    for offset in iter_identifier_offsets(source.masked_code, encode(name), 0, len(source.masked_code)):
        for usage in find_usages(model, source, offset, name):
            has_arguments = usage.node.find_child(NodeKind.TEMPLATE_ARGUMENTS) is not None
            is_injected = template.start <= offset < template.end and not has_arguments
            if usage.kind is UsageKind.DECLARATION or is_injected:
                continue
            if usage.kind is UsageKind.UNPARSED or not has_arguments:
                return []
            instances = [model.type_resolver.resolve_component(node) for node in _expand_name(model, usage.node)]
            if any(instance.kind is not TypeKind.CLASS for instance in instances):
                return []
            instantiations += [instance.bindings for instance in instances]
    return instantiations


def _expand_name(model: CppModel, component: Node) -> list[Node]:
    """Return `component` in each expansion of the macro whose body has it, as its template arguments may differ."""
    tree = component.enclosing_block.tree
    if not isinstance(tree, DefinitionTree):
        return [component]
    return model.expander.expand_body(tree, component.start, encode(component.text)) or [component]
