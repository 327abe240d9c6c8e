"""The Python names that one C++ file declares through pybind11, nanobind or the tables of the C API."""

import re
from collections.abc import Iterator
from enum import auto
from typing import NamedTuple

from codemods.base.encoding import decode, encode
from codemods.base.enums import LexicalContext
from codemods.base.key_enum import KeyEnum
from codemods.syntax.cpp.binding_patterns import BINDING_FILE_PATTERN, MODULE_PREFIX_PATTERN
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.syntax_tree import get_syntax_tree
from codemods.syntax.source_file import SourceFile, cache_per_file


class BindingKind(KeyEnum):
    MODULE = auto()
    SUBMODULE = auto()
    CLASS = auto()
    FUNCTION = auto()
    STATIC_METHOD = auto()
    ATTRIBUTE = auto()
    """Also a property or an enumerator."""
    PARAMETER = auto()
    ATTRIBUTE_LOOKUP = auto()
    """A read of an attribute, such as `object.attr("name")`. It declares nothing."""


class BoundName(NamedTuple):
    kind: BindingKind
    name: str
    start: int
    """The offset of `name`, inside the quotes of a string."""

    @property
    def end(self) -> int:
        """The offset after `name`."""
        return self.start + len(self.name)


_PROPERTY_METHODS = [
    f"def_{name}{suffix}"
    for name in "property property_readonly readwrite readonly rw ro prop_rw prop_ro".split()
    for suffix in ("", "_static")
]
KINDS_BY_METHOD = {
    "def": BindingKind.FUNCTION,
    "def_static": BindingKind.STATIC_METHOD,
    "def_submodule": BindingKind.SUBMODULE,
    **dict.fromkeys((*_PROPERTY_METHODS, "value", "add_object", "attr"), BindingKind.ATTRIBUTE),
}
"""The methods of a module or class object whose first argument is a Python name."""
KINDS_BY_FUNCTION = {
    **dict.fromkeys(
        "class_ classh enum_ native_enum exception register_exception register_local_exception bind_vector "
        "bind_map".split(),
        BindingKind.CLASS,
    ),
    **dict.fromkeys(
        "setattr PyModule_AddObject PyModule_AddObjectRef PyModule_Add PyModule_AddIntConstant "
        "PyModule_AddStringConstant".split(),
        BindingKind.ATTRIBUTE,
    ),
    **dict.fromkeys(
        "getattr hasattr get_override get_overload PyObject_GetAttrString PyObject_HasAttrString "
        "PyObject_CallMethod".split(),
        BindingKind.ATTRIBUTE_LOOKUP,
    ),
}
"""The functions and constructors whose arguments are the owner, then a Python name."""
KINDS_BY_TABLE_TYPE = {
    "PyMethodDef": BindingKind.FUNCTION,
    "PyGetSetDef": BindingKind.ATTRIBUTE,
    "PyMemberDef": BindingKind.ATTRIBUTE,
}
_IDENTIFIER_STRING = re.compile(rb'"([A-Za-z_]\w*)"')
_KEYWORD_TABLE_NAME = re.compile(r"kw_?(?:list|names)|keywords", re.IGNORECASE)


@cache_per_file
def may_have_bindings(source: SourceFile) -> bool:
    """Return whether `source` mentions a binding library or the C API."""
    return re.search(BINDING_FILE_PATTERN, source.content) is not None


@cache_per_file
def list_module_names(source: SourceFile) -> list[BoundName]:
    """Return the names of the extension modules that `source` defines."""
    matches = re.finditer(MODULE_PREFIX_PATTERN + rb"(\w+)", source.masked_code)
    return [BoundName(BindingKind.MODULE, decode(match[1]), match.start(1)) for match in matches]


def iter_bound_names(source: SourceFile, name: str | None = None) -> Iterator[BoundName]:
    """Yield the binding strings of `source`: all of them, or those equal to `name`."""
    if not may_have_bindings(source):
        return
    for start, _, context in source.non_code_ranges:
        string = _IDENTIFIER_STRING.match(source.content, start) if context is LexicalContext.STRINGS else None
        if string and name in (None, decode(string[1])) and (kind := _classify_string(source, start, string.end())):
            yield BoundName(kind, decode(string[1]), string.start(1))


def list_signature_offsets(source: SourceFile, bound_name: BoundName) -> list[int]:
    """Return the offsets of `bound_name` in the signature that its call or table row has in a string.

    nanobind rejects a `sig` with another name, and `inspect` ignores such a docstring.
    """
    if bound_name.kind is BindingKind.ATTRIBUTE_LOOKUP:
        return []
    tree = get_syntax_tree(source)
    literal = tree.find_node(bound_name.start)
    lists = [node for node in literal.iter_ancestors() if node.kind in (NodeKind.ARGUMENTS, NodeKind.BRACED_LIST)]
    name = re.escape(encode(bound_name.name))
    if bound_name.kind is BindingKind.PARAMETER:
        lists = [node for node in lists if get_last_identifier(find_callee(node)).startswith("def")]
        pattern = rb'sig\(\s*"[^"]*?def \w+\((?:[^"]*?[ ,*])?(%s)\s*[:,=)]' % name
    else:
        pattern = rb'(?:"|\\n)(?:(?:def|class) (%s)\b|(%s)\()' % (name, name)
    if not lists:
        return []
    matches = re.compile(pattern).finditer(source.content, lists[0].start, lists[0].end)
    offsets = (match.start(match.lastindex or 0) for match in matches)
    string_offsets = (offset for offset in offsets if source.get_lexical_context(offset) is LexicalContext.STRINGS)
    # A string in the body of a lambda is not a signature.
    return [offset for offset in string_offsets if tree.find_node(offset).enclosing_block is literal.enclosing_block]


def find_string_argument(source: SourceFile, offset: int) -> Node:
    """Return the string literal at `offset`, or the outermost cast around it."""
    node = get_syntax_tree(source).find_node(offset)
    while node.parent and node.parent.kind in (NodeKind.CAST, NodeKind.PARENTHESIZED):
        node = node.parent
    return node


def find_export_list(literal: Node) -> Node | None:
    """Return the arguments of `attr("__all__")` if `literal` is in the value that is assigned to it."""
    content = literal.enclosing_block.tree.source.content
    for node in literal.iter_ancestors():
        if node.kind is NodeKind.BINARY and node.text == "=":
            target = node.children[0]
            is_export_list = target.kind is NodeKind.CALL and content.endswith(b'attr("__all__")', 0, target.end)
            return target.children[-1] if is_export_list and literal.start >= target.end else None
    return None


def get_last_identifier(node: Node | None) -> str:
    """Return the unqualified name of a NAME or a MEMBER, or an empty string for another node."""
    if node and node.kind is NodeKind.MEMBER:
        node = node.children[-1]
    return node.children[-1].text if node and node.kind is NodeKind.NAME and node.children else ""


def find_declared_type(declarator: Node) -> Node | None:
    """Return the NAME of the type in the declaration of `declarator`."""
    specifiers = declarator.parent.find_child(NodeKind.SPECIFIERS) if declarator.parent else None
    if specifiers is None:
        return None
    return (specifiers.find_child(NodeKind.CLASS) or specifiers).find_child(NodeKind.NAME)


def find_callee(arguments: Node) -> Node | None:
    """Return the function that receives `arguments`, or the type of the variable that they initialize."""
    parent = arguments.parent
    if parent and parent.kind is NodeKind.INITIALIZER and parent.parent:
        return find_declared_type(parent.parent)
    return parent.children[0] if parent and parent.kind in (NodeKind.CALL, NodeKind.CONSTRUCTION) else None


def list_elements(node: Node) -> list[Node]:
    """Return the elements of a BRACED_LIST, or the children of another node."""
    return list(node.tree.iter_statements(node) if isinstance(node, BlockNode) else node.children)


def find_enclosing_declarator(node: Node) -> Node | None:
    """Return the innermost DECLARATOR that contains `node`."""
    return next((ancestor for ancestor in node.iter_ancestors() if ancestor.kind is NodeKind.DECLARATOR), None)


def _classify_string(source: SourceFile, start: int, end: int) -> BindingKind | None:
    if re.match(rb"_a\b", source.content[end : end + 3]):
        return None if _is_dictionary_key(find_string_argument(source, start)) else BindingKind.PARAMETER
    if get_syntax_tree(source).find_directive(start):
        method = re.search(rb"[.>]\s*(def\w*|value)\s*\([\s\\]*\Z", source.masked_code[max(0, start - 80) : start])
        return KINDS_BY_METHOD.get(decode(method[1])) if method else None
    argument = find_string_argument(source, start)
    if argument.parent is None:
        return None
    if b'"__all__"' in source.content and find_export_list(argument):
        return BindingKind.ATTRIBUTE_LOOKUP
    if callee := find_callee(argument.parent):
        kind = _classify_argument(callee, list_elements(argument.parent)[:2], argument)
        if kind or argument.parent.kind is NodeKind.ARGUMENTS:
            return kind
    return _classify_table_element(argument)


def _classify_argument(callee: Node, leading_arguments: list[Node], argument: Node) -> BindingKind | None:
    function_name = get_last_identifier(callee)
    if argument in leading_arguments[1:]:
        return KINDS_BY_FUNCTION.get(function_name)
    if argument not in leading_arguments:
        return None
    if callee.kind is not NodeKind.MEMBER:
        return BindingKind.PARAMETER if function_name in ("arg", "arg_v") else None
    if function_name == "attr" and not _is_assigned(callee.parent):
        return BindingKind.ATTRIBUTE_LOOKUP
    return KINDS_BY_METHOD.get(function_name)


def _is_dictionary_key(literal: Node) -> bool:
    """Return whether `literal` is the keyword in `dict("key"_a = value)`."""
    arguments = next((node for node in literal.iter_ancestors() if node.kind is NodeKind.ARGUMENTS), None)
    return arguments is not None and get_last_identifier(find_callee(arguments)) == "dict"


def _is_assigned(node: Node | None) -> bool:
    parent = node.parent if node else None
    return parent is not None and parent.kind is NodeKind.BINARY and parent.text == "=" and parent.children[0] is node


def _classify_table_element(element: Node) -> BindingKind | None:
    declarator, row = find_enclosing_declarator(element), element.enclosing_block
    if declarator is None or row.kind is not NodeKind.BRACED_LIST:
        return None
    if _KEYWORD_TABLE_NAME.search(get_last_identifier(declarator.find_child(NodeKind.NAME))):
        return BindingKind.PARAMETER
    kind = KINDS_BY_TABLE_TYPE.get(get_last_identifier(find_declared_type(declarator)))
    return kind if kind and element.end <= list_elements(row)[0].end else None
