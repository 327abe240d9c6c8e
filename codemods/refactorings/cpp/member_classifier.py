"""The usages of a member whose receiver, qualifier or base class is unknown."""

from codemods.base.encoding import encode
from codemods.refactorings.cpp.matches import Match, create_unresolved
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.class_hierarchy import is_declared_override, is_declared_virtual
from codemods.semantic.cpp.closed_classes import ClosedClasses
from codemods.semantic.cpp.implicit_calls import may_override_unknown_method
from codemods.semantic.cpp.instantiations import resolve_in_instantiations
from codemods.semantic.cpp.symbols import Declaration, Resolution, TypeKind
from codemods.semantic.cpp.syntax_trees import DefinitionTree, get_position
from codemods.semantic.cpp.uniqueness import Uniqueness
from codemods.semantic.cpp.usages import Usage
from codemods.semantic.name_words import is_generic_name
from codemods.syntax.cpp.declarations import DeclarationKind, iter_identifier_offsets
from codemods.syntax.cpp.nodes import Node, NodeKind


class MemberClassifier:
    def __init__(self, renames: CppRenameMap) -> None:
        self._renames = renames
        self._model = renames.model
        self._uniqueness = renames.database.get_model(Uniqueness)

    def classify_possible_override(
        self, usage: Usage, declaration: Declaration, candidates: list[Rename]
    ) -> Match | None:
        """Return an unresolved match if `declaration` may override one of `candidates` through an unknown base."""
        if not (declaration.is_member and self._may_override_through_unknown_base(declaration)):
            return None
        virtual_renames = [rename for rename in candidates if any(map(is_declared_virtual, rename.declarations))]
        return create_unresolved(virtual_renames, usage)

    def _may_override_through_unknown_base(self, method: Declaration) -> bool:
        hierarchy = self._model.hierarchy
        base_kinds = {base.kind for base in hierarchy.iter_ancestors(hierarchy.get_declaring_class(method))}
        has_unknown_base = TypeKind.UNKNOWN in base_kinds or (
            TypeKind.UNDECLARED in base_kinds and is_declared_override(method)
        )
        return has_unknown_base and may_override_unknown_method(method, self._model)

    def classify_unparsed(self, usage: Usage, name: str, candidates: list[Rename]) -> Match | None:
        """Return the unresolved match of `name` in skipped code. A method call there denotes no uncallable field."""
        node, word = usage.node, encode(name)
        code = node.enclosing_block.tree.code
        offsets = list(iter_identifier_offsets(code, word, node.start, node.end))
        is_only_called = bool(offsets) and all(
            code.endswith((b".", b"->"), 0, offset) and code.startswith(b"(", offset + len(word)) for offset in offsets
        )
        if is_only_called:
            candidates = [rename for rename in candidates if any(map(self._may_be_called, rename.declarations))]
        return create_unresolved(candidates, usage)

    def _may_be_called(self, declaration: Declaration) -> bool:
        is_field = declaration.is_member and declaration.kind is DeclarationKind.VARIABLE
        return not is_field or self._uniqueness.may_be_callable(declaration)

    def classify_uncertain(self, usage: Usage, candidates: list[Rename]) -> Match | None:
        """Return the match of a name whose receiver, qualifier or enclosing class is unknown."""
        name = usage.node.text
        resolutions = resolve_in_instantiations(self._model, usage)
        if resolutions and all(resolution.declarations or not resolution.is_uncertain for resolution in resolutions):
            return self._classify_instantiated(usage, resolutions)
        members = self._uniqueness.list_candidates(usage)
        if self._excludes_renamed_members(usage, resolutions or [usage.resolution], members):
            return None
        renames = [self._renames.by_old_name.get(member.qualified_name) for member in members]
        if rename := next(filter(None, renames), None):
            is_unique = all(other and other.new[-1] == rename.new[-1] for other in renames)
            owner = usage.resolution.owner
            is_foreign = owner is not None and owner.kind is TypeKind.UNDECLARED
            is_external = is_foreign or self._uniqueness.may_be_declared_externally(name, get_position(usage.node).path)
            is_resolved = is_unique and not (
                is_external or _has_parameter_qualifier(usage) or self._may_be_hidden(members, rename)
            )
            return Match(rename, usage, is_unresolved=not is_resolved, keeps_qualifier=True)
        if _has_parameter_qualifier(usage):
            return create_unresolved([rename for rename in candidates if not rename.is_member], usage)
        if not (usage.has_qualifier or usage.is_member_access):
            return None
        is_removed = not members and not is_generic_name(name) and not self._uniqueness.is_generated(name)
        removed_members = [rename for rename in candidates if is_removed and self._was_member(rename)]
        return Match(removed_members[0], usage, is_unresolved=True, keeps_qualifier=True) if removed_members else None

    def _excludes_renamed_members(
        self, usage: Usage, resolutions: list[Resolution], members: list[Declaration]
    ) -> bool:
        """Return whether some of `members` are renamed, and the undeclared receivers of `usage` can have none."""
        closed_classes = self._renames.database.get_model(ClosedClasses)
        renamed_members = [member for member in members if member.qualified_name in self._renames.by_old_name]
        return bool(renamed_members) and all(
            closed_classes.excludes_member(usage, resolution, member)
            for member in renamed_members
            for resolution in resolutions
        )

    def _classify_instantiated(self, usage: Usage, resolutions: list[Resolution]) -> Match | None:
        """Return the match on which `resolutions`, one for each instantiation of a template, agree."""
        members = [member for resolution in resolutions for member in resolution.declarations]
        renames = [self._renames.by_old_name.get(member.qualified_name) for member in members]
        rename = next(filter(None, renames), None)
        if rename is None:
            return None
        is_declared = all(resolution.declarations for resolution in resolutions)
        is_unanimous = is_declared and all(other and other.new[-1] == rename.new[-1] for other in renames)
        is_unresolved = not is_unanimous or self._may_be_hidden(members, rename)
        return Match(rename, usage, is_unresolved, keeps_qualifier=True)

    def _may_be_hidden(self, members: list[Declaration], rename: Rename) -> bool:
        """Return whether, for some receiver, the new name of `members` would find a member of a related class."""
        related = (
            relative for member in members for relative in self._model.hierarchy.list_related(member, rename.new[-1])
        )
        return rename.renames_definition and not all(map(self._renames.is_renamed, related))

    def _was_member(self, rename: Rename) -> bool:
        if rename.declarations or len(rename.old) < 2:
            return False
        scopes = self._model.index.get_type_table(rename.old[-2]).by_scope.get(rename.old[:-2], ())
        return any(scope.kind is DeclarationKind.CLASS for scope in scopes)


def may_capture_unknown_member(usage: Usage, rename: Rename, renames: CppRenameMap) -> bool:
    """Return whether `usage` of the new name, whose receiver is unknown, may come to denote the renamed member."""
    related = renames.model.hierarchy.list_related(rename.declarations[0], rename.new[-1])
    if not all(map(renames.is_renamed, related)):
        return True
    # A detection idiom that fails for the class would begin to succeed.
    ancestors = list(usage.node.iter_ancestors())
    is_in_template = any(ancestor.kind is NodeKind.TEMPLATE for ancestor in ancestors)
    return is_in_template and any(map(_is_unevaluated_context, ancestors))


def _is_unevaluated_context(node: Node) -> bool:
    is_requires_expression = node.kind is NodeKind.LAMBDA and not node.find_child(NodeKind.CAPTURES)
    return is_requires_expression or node.kind is NodeKind.DECLTYPE


def _has_parameter_qualifier(usage: Usage) -> bool:
    """Return whether the name's qualifier is a parameter of a macro that nothing calls."""
    tree, name = usage.node.enclosing_block.tree, usage.node.parent
    if not (isinstance(tree, DefinitionTree) and usage.has_qualifier and name):
        return False
    return name.children[0].text.encode() in tree.macro.parameters
