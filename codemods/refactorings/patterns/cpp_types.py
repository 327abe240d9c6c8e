"""The option `types` of a C++ pattern."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.base.name_parts import has_suffix
from codemods.search.scanner import create_literal_pattern
from codemods.semantic.cpp.symbols import BOOLEAN_TYPE, Resolution, Type, TypeKind
from codemods.semantic.cpp.type_resolver import count_pointers
from codemods.syntax.cpp.declarations import find_specifiers, find_type_specifier, iter_identifier_offsets
from codemods.syntax.cpp.keywords import BUILTIN_TYPES
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.source_file import SourceFile

if TYPE_CHECKING:
    from codemods.semantic.cpp.model import CppModel

_TYPE_NAME = re.compile(r"\s*(?:const\s+)?(?:::)?(\w+(?:(?:::| +)\w+)*)\s*(\**)&*\s*")
_LITERAL_TYPES = {
    r"true|false": "bool",
    r"[\d']+|0[xb][\da-f']+": "int",
    r"[\d.]+(e.?\d+)?": "double",
    r"[\d.]+f": "float",
}
_COMMON_STANDARD_TYPES = (
    "array deque function list map optional pair set shared_ptr string string_view tuple unique_ptr unordered_map "
    "unordered_set variant vector weak_ptr".split()
)
_COMMON_EXTERNAL_TYPES = {
    "testing::TestInfo",
    "testing::UnitTest",
    *(f"std::{name}" for name in _COMMON_STANDARD_TYPES),
}
"""A rule may name these in a project that does not use them."""
_MAX_ALIAS_DEPTH = 8


class TypeName(NamedTuple):
    name: QualifiedName
    pointer_depth: int = 0

    @property
    def is_builtin(self) -> bool:
        """Whether keywords name it."""
        return BUILTIN_TYPES.issuperset(self.name[-1].split())


def parse_type_name(text: str) -> TypeName | None:
    """Return the type that `text` names, or None if it is not a qualified name with optional `*`s."""
    match = _TYPE_NAME.fullmatch(text)
    return TypeName(_normalize_name(match[1]), len(match[2])) if match else None


def _normalize_name(text: str) -> QualifiedName:
    """Return the components of `text`. The spellings of a built-in type, as `long` and `long int`, give the same."""
    words = text.split()
    if len(words) == 1:
        return tuple(text.split("::"))
    return (" ".join(sorted(word for word in words if word != "int")),)


def is_known_type(model: CppModel, text: str) -> bool:
    """Return whether `text` names a built-in type, a type of the project, or an external one that the project uses."""
    expected = parse_type_name(text)
    if expected is None:
        return False
    name = expected.name
    if expected.is_builtin or "::".join(name) in _COMMON_EXTERNAL_TYPES or _list_declared_types(model, name):
        return True
    words = [encode(part) for part in name]

    def find_mention(source: SourceFile, _matches: object) -> bool | None:
        code = source.content
        return all(any(True for _ in iter_identifier_offsets(code, word, 0, len(code))) for word in words) or None

    paths = model.project.list_paths_by_language(Language.CPP)
    return not paths or any(model.project.search([create_literal_pattern(words[-1])], paths, find_mention))


def _list_declared_types(model: CppModel, name: QualifiedName) -> list[Type]:
    if name[0] == "std":
        return []
    declarations_by_scope = model.index.get_type_table(name[-1]).by_scope
    return [
        model.type_resolver.create_type(Resolution(declarations))
        for scope, declarations in declarations_by_scope.items()
        if scope is not None and has_suffix((*scope, name[-1]), name)
    ]


def has_type_at(model: CppModel, source: SourceFile, start: int, end: int, text: str) -> bool | None:
    """Return whether the code from `start` to `end` has the type `text` or a subclass, or None if that is unknown."""
    innermost = model.trees.find_node(source, start)
    nodes = (node for node in (innermost, *innermost.iter_ancestors()) if node.kind is not NodeKind.IDENTIFIER)
    node = next((node for node in nodes if (node.start, node.end) == (start, end)), None)
    return None if node is None else _has_type(model, node, text)


def _has_type(model: CppModel, node: Node, text: str) -> bool | None:
    expected = parse_type_name(text)
    assert expected
    is_type = node.parent_kind is NodeKind.SPECIFIERS
    actual = model.type_resolver.resolve_type(node) if is_type else model.types.infer_type(node)
    if actual.kind is TypeKind.UNKNOWN:
        return None
    if actual == BOOLEAN_TYPE:
        return expected == TypeName(("bool",))
    if actual.name:
        return _is_instance(model, actual, expected)
    # The model gives one nameless type to all built-in types and to the results of most external functions.
    if builtin := _find_builtin_type(model, node, 0):
        return builtin == expected or _has_spelling(actual, expected)
    return _has_spelling(actual, expected) or None


def _has_spelling(actual: Type, expected: TypeName) -> bool:
    is_named = any(has_suffix(name, expected.name) for name in (actual.name, *actual.candidate_names))
    return is_named and actual.pointer_depth == expected.pointer_depth


def _is_instance(model: CppModel, actual: Type, expected: TypeName) -> bool | None:
    ancestors = model.hierarchy.iter_ancestors(actual) if actual.kind is TypeKind.CLASS else ()
    types = [actual, *(ancestor._replace(pointer_depth=actual.pointer_depth) for ancestor in ancestors)]
    if any(_has_spelling(type_, expected) for type_ in types):
        return True
    # An alias of `std::vector<int>` is not every `std::vector`.
    for target in _list_declared_types(model, expected.name):
        target_name = TypeName(target.name, target.pointer_depth + expected.pointer_depth)
        if target.name and any(_has_spelling(type_, target_name) for type_ in types):
            return None if target.list_template_arguments() else True
    is_unresolved = actual.kind is TypeKind.UNDECLARED or any(type_.kind is TypeKind.UNKNOWN for type_ in types)
    return None if is_unresolved else False


def _find_builtin_type(model: CppModel, node: Node, depth: int) -> TypeName | None:
    """Return the built-in type of a literal, or of the variable, the call or the alias `node`, as it is declared."""
    if node.kind is NodeKind.LITERAL:
        return _find_literal_type(node)
    if node.kind is NodeKind.KEYWORD:
        return TypeName((node.text,))
    if node.kind is NodeKind.TYPE_ID:
        return _find_declared_builtin_type(model, node.children[1], depth)
    if node.kind in (NodeKind.CALL, NodeKind.MEMBER):
        return _find_builtin_type(model, node.children[0 if node.kind is NodeKind.CALL else 1], depth)
    if node.kind is not NodeKind.NAME or depth > _MAX_ALIAS_DEPTH:
        return None
    types = set()
    for declaration in model.lookup.resolve_component(node.children[-1]).declarations:
        declaring_node = declaration.declaring_node
        if declaring_node.kind is NodeKind.DECLARATOR:
            types.add(_find_declared_builtin_type(model, declaring_node, depth))
        elif declaring_node.kind is NodeKind.ALIAS:
            types.add(_find_builtin_type(model, declaring_node.children[-1], depth + 1))
        else:
            return None
    return types.pop() if len(types) == 1 else None


def _find_declared_builtin_type(model: CppModel, declarator: Node, depth: int) -> TypeName | None:
    specifiers = find_specifiers(declarator)
    specifier = find_type_specifier(specifiers) if specifiers else None
    if specifiers is None or specifier is None:
        return None
    keywords = " ".join(child.text for child in specifiers.children if child.text in BUILTIN_TYPES)
    if keywords == "auto":
        initializer = declarator.find_child(NodeKind.INITIALIZER)
        return _find_builtin_type(model, initializer.children[0], depth + 1) if initializer else None
    base_type = TypeName(_normalize_name(keywords)) if keywords else _find_builtin_type(model, specifier, depth + 1)
    return base_type and base_type._replace(pointer_depth=base_type.pointer_depth + count_pointers(declarator))


def _find_literal_type(literal: Node) -> TypeName | None:
    first_byte = literal.enclosing_block.tree.source.content[literal.start : literal.start + 1]
    if first_byte in (b'"', b"'"):
        return TypeName(("char",), pointer_depth=1 if first_byte == b'"' else 0)
    names = (name for pattern, name in _LITERAL_TYPES.items() if re.fullmatch(pattern, literal.text, re.IGNORECASE))
    return next((TypeName((name,)) for name in names), None)
