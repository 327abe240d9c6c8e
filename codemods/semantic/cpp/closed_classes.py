"""The classes whose members no undeclared type has: nothing aliases them, derives from them or generates their name."""

from codemods.base.encoding import encode
from codemods.base.enums import Language
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration, Resolution, TypeKind
from codemods.semantic.cpp.usages import Usage, UsageKind, find_usages
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.nodes import BlockNode, NodeKind
from codemods.syntax.identifiers import is_whole_identifier
from codemods.syntax.source_file import SourceFile

_DOCUMENT_SUFFIXES = (".md", ".rst")


class ClosedClasses:
    """Obtain it with `database.get_model(ClosedClasses)`."""

    def __init__(self, database: SemanticDatabase) -> None:
        self._model = database.get_model(CppModel)
        self._is_closed_by_name: dict[str, bool] = {}

    def excludes_member(self, usage: Usage, resolution: Resolution, member: Declaration) -> bool:
        """Return whether `resolution` of `usage` is in an undeclared type that cannot have `member`."""
        name_node = member.class_node.find_child(NodeKind.NAME) if member.class_node else None
        if name_node is None or not usage.is_member_access:
            return False
        class_name, owner = name_node.children[-1].text, resolution.owner
        if owner and owner.kind is TypeKind.UNDECLARED:
            is_other_type = owner.name[-1:] != (class_name,) and not owner.arguments
        else:
            is_other_type = self._is_field_of_undeclared_type(usage, class_name)
        return is_other_type and self._is_closed(class_name)

    def _is_field_of_undeclared_type(self, usage: Usage, class_name: str) -> bool:
        """Return whether `usage` is `a.field.name`, where no `field` that `a` may inherit has the class."""
        access, types = usage.name_parent, self._model.types
        if access is None or access.text != "." or access.children[0].kind is not NodeKind.MEMBER:
            return False
        field_access = access.children[0]
        owner = types.infer_receiver_type(field_access)
        if owner.kind is not TypeKind.UNDECLARED or owner.arguments:
            return False
        namesakes = self._model.index.list_declarations(field_access.children[1].children[-1].text)
        field_types = [
            types.infer_value_type(Resolution([namesake]), ()) for namesake in namesakes if namesake.is_member
        ]
        return all(
            field_type.kind is not TypeKind.UNKNOWN and field_type.name[-1:] != (class_name,)
            for field_type in field_types
        )

    def _is_closed(self, class_name: str) -> bool:
        if class_name not in self._is_closed_by_name:
            project, patterns = self._model.project, [create_literal_pattern(class_name)]
            cpp_paths = project.list_paths_by_language(Language.CPP)
            other_paths = sorted(set(project.files).difference(cpp_paths))
            generator_paths = [path for path in other_paths if not path.endswith(_DOCUMENT_SUFFIXES)]
            is_open = bool(project.find_matching_paths(patterns, generator_paths)) or any(
                project.search(
                    patterns, cpp_paths, lambda source, matches: self._opens_class(source, matches, class_name)
                )
            )
            self._is_closed_by_name[class_name] = not is_open
        return self._is_closed_by_name[class_name]

    def _opens_class(self, source: SourceFile, matches: list[SearchMatch], class_name: str) -> bool:
        """Return whether one of `matches` of `class_name` in `source` may give the class's members to another name."""
        for _, end in matches:
            start = end - len(encode(class_name))
            is_code = is_whole_identifier(source, start, end) and source.is_python_or_cpp_code(start)
            if is_code and any(map(_is_base_or_aliased, find_usages(self._model, source, start, class_name))):
                return True
        return False


def _is_base_or_aliased(usage: Usage) -> bool:
    if usage.kind is not UsageKind.REFERENCE:
        return usage.kind is UsageKind.UNPARSED
    for ancestor in usage.node.iter_ancestors():
        if isinstance(ancestor, BlockNode):
            break
        if ancestor.kind is NodeKind.ALIAS:
            return ancestor.children[0].children[-1].text != usage.node.text
        if ancestor.kind is NodeKind.BASES or ancestor.has_keyword("typedef"):
            return True
    return False
