"""Which members an access through an unknown type may denote, and whether code outside the project may declare one."""

import re

from codemods.search.scanner import SearchPattern
from codemods.semantic.cpp.calls import accepts_argument_count
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.standard_library import STANDARD_MEMBER_NAMES
from codemods.semantic.cpp.symbols import FUNDAMENTAL_TYPE, Declaration, TypeKind
from codemods.semantic.cpp.syntax_trees import get_position
from codemods.semantic.cpp.usages import Usage
from codemods.semantic.database import SemanticDatabase
from codemods.semantic.name_words import is_generic_name
from codemods.syntax.cpp.declarations import VALUE_KINDS, DeclarationKind
from codemods.syntax.cpp.file_kinds import is_translation_unit
from codemods.syntax.cpp.nodes import NodeKind

_GENERATOR_SUFFIXES = (".proto", ".fbs", ".thrift", ".idl", ".capnp", ".td", ".ui", ".msg", ".yaml", ".yml")
_ACCESSOR_AFFIXES = re.compile(r"^(?:set|get|has|add|clear|mutable|release)_|_size$")


class Uniqueness:
    """Obtain it with `database.get_model(Uniqueness)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(CppModel)
        self._is_generated_by_name: dict[str, bool] = {}

    def list_candidates(self, usage: Usage) -> list[Declaration]:
        """Return the members of any class that `usage`, whose receiver or qualifier is unknown, could denote."""
        members = (
            declaration
            for declaration in self._model.index.list_declarations(usage.node.text)
            if declaration.class_node
        )
        return [member for member in members if self._is_compatible(member, usage)]

    def _is_compatible(self, member: Declaration, usage: Usage) -> bool:
        if member.kind is DeclarationKind.USING_DECLARATION:
            return False
        if usage.is_qualifier or _is_type_specifier(usage):
            return member.kind not in VALUE_KINDS
        if usage.is_member_access and member.kind not in VALUE_KINDS:
            return False
        # A class of another translation unit reaches this one only through a template or a macro in a header.
        path = get_position(usage.node).path
        is_between_units = is_translation_unit(path) and is_translation_unit(member.position.path)
        if is_between_units and not self._model.lookup.is_included(member, path):
            return False
        call = usage.call
        if member.kind is DeclarationKind.FUNCTION:
            if call is None:
                return not usage.is_member_access
            arguments = call.children[-1].children
            has_unknown_count = any(argument.text == "..." or argument.kind is NodeKind.ERROR for argument in arguments)
            is_in_macro = not call.enclosing_block.tree.is_file
            return has_unknown_count or is_in_macro or accepts_argument_count(member, len(arguments))
        return call is None or member.kind is not DeclarationKind.VARIABLE or self.may_be_callable(member)

    def may_be_callable(self, field: Declaration) -> bool:
        """Return whether a call may have the data member `field` as its callee."""
        if field.declaring_node.kind is not NodeKind.DECLARATOR:
            return True
        field_type = self._model.type_resolver.resolve_declarator(field.declaring_node)
        if field_type.kind is not TypeKind.CLASS:
            return field_type._replace(candidate_names=(), pointer_depth=0) != FUNDAMENTAL_TYPE
        # A class may be callable through an operator, a conversion function or a base class.
        return not field_type.pointer_depth and any(node.kind is NodeKind.CLASS for node in field_type.definitions)

    def may_be_declared_externally(self, name: str, path: str) -> bool:
        """Return whether the standard library, a generator or a dependency of `path` may have a member `name`."""
        if name in STANDARD_MEMBER_NAMES:
            return True
        is_public_style = not name.endswith("_")
        if is_public_style and is_generic_name(name) and self._model.includes.includes_dependency(path):
            return True
        return is_public_style and self.is_generated(name)

    def is_generated(self, name: str) -> bool:
        """Return whether the input of a code generator declares `name`, or the field that `name` accesses."""
        if name not in self._is_generated_by_name:
            project = self._model.project
            field = re.escape(_ACCESSOR_AFFIXES.sub("", name)).encode()
            pattern = SearchPattern(rb"(?:^|\W)%s\s*[=:;(]" % field, first_match_only=True)
            paths = [path for path in project.tree.paths if path.endswith(_GENERATOR_SUFFIXES) and path[0] != "."]
            self._is_generated_by_name[name] = bool(field and project.find_matching_paths([pattern], paths))
        return self._is_generated_by_name[name]


def _is_type_specifier(usage: Usage) -> bool:
    """Return whether `usage` is a name that only a type can have: `typename T::name`."""
    name = usage.node.parent
    if name is None or name.parent_kind is not NodeKind.SPECIFIERS or name.parent is None:
        return False
    code = name.enclosing_block.tree.code
    return b"typename" in code[name.parent.start : name.children[0].start].split()
