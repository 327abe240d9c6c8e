"""The replacement text of a C++ reference, qualified where the new name requires it."""

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import ConflictExtent, create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.cpp.matches import Match
from codemods.refactorings.cpp.name_capture import is_redeclaration, is_shadowed
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.refactorings.unresolved import apply_unresolved_policy
from codemods.semantic.cpp.scopes import is_synthetic_name
from codemods.semantic.cpp.usages import Usage
from codemods.syntax.cpp.declarations import DeclarationKind, find_specifiers
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName, WrittenName, format_qualified_name
from codemods.syntax.source_file import SourceFile


def create_occurrence(rename: Rename, start: int, end: int, new_text: str = "") -> Occurrence:
    """Return the occurrence that replaces `start` to `end` by `new_text`, by default the new unqualified name."""
    rule = rename.rule
    edits = (TextEdit(start, end, encode(new_text or rename.new[-1])),) if rule.new else ()
    return Occurrence(start, end, rule, rule.old, rule.new, edits, rename.conflict)


def create_unresolved_occurrence(rename: Rename, start: int, end: int) -> Occurrence:
    """Return the occurrence that the option `unresolved` decides. It holds the whole name if the definition changes."""
    occurrence = create_occurrence(rename, start, end)
    if rename.conflict:
        return occurrence
    occurrence = apply_unresolved_policy(occurrence)
    if occurrence.conflict and not rename.renames_definition and (rename.declarations or rename.rule.merge):
        return occurrence._replace(conflict=occurrence.conflict._replace(extent=ConflictExtent.OCCURRENCE))
    return occurrence


def rewrite_reference(
    source: SourceFile, renames: CppRenameMap, match: Match, name: WrittenName, end: int, *, is_code: bool = True
) -> Occurrence | None:
    """Return the occurrence of `name`, which ends at `end`, or None if its text does not change."""
    rename, usage = match.rename, match.usage
    start = end - len(encode(name.parts[-1]))
    if match.is_unresolved:
        return create_unresolved_occurrence(rename, start, end)
    if usage and usage.is_member_access and not rename.is_in_place:
        conflict = create_conflict(CppConflict.MOVED_MEMBER_ACCESS)
        return create_occurrence(rename, start, end)._replace(conflict=rename.conflict or conflict)
    new = renames.map_name(rename.old)
    has_template_arguments = b"<" in source.content[name.start : start]
    if rename.is_in_place or match.keeps_qualifier or has_template_arguments:
        if rename.rule.new and new[-1] == rename.old[-1]:
            return None
        if usage and is_redeclaration(usage, rename, renames):
            return _create_hidden_occurrence(rename, name.start, end)
        if usage and rename.rule.new and is_shadowed(usage, rename, renames):
            return _qualify_shadowed_reference(source, renames, rename, usage, name, end)
        return create_occurrence(rename, start, end)._replace(start=name.start)
    needs_global_qualifier = name.is_global or (is_code and _is_captured(source, renames, new, usage, start))
    return create_occurrence(
        rename, name.start, end, format_qualified_name(("", *new) if needs_global_qualifier else new)
    )


def _qualify_shadowed_reference(
    source: SourceFile, renames: CppRenameMap, rename: Rename, usage: Usage, name: WrittenName, end: int
) -> Occurrence:
    """Return the occurrence that reaches the renamed symbol past another declaration of its new name."""
    new = renames.map_name(rename.old)
    is_hidden_by_local = not renames.model.lookup.resolve_component(usage.node, name=new[-1]).owner
    is_expression = usage.name_parent is not None and usage.name_parent.kind not in (
        NodeKind.MEMBER_INITIALIZER,
        NodeKind.DECLARATOR,
    )
    is_rewritable = is_expression and not usage.is_member_access and usage.node.kind is NodeKind.IDENTIFIER
    if is_rewritable and _is_instance_member(rename):
        if is_hidden_by_local and not name.is_qualified:
            return create_occurrence(rename, name.start, end, f"this->{new[-1]}")
    elif is_rewritable and not any(map(is_synthetic_name, new)):
        is_global = len(new) == 1 or _is_captured(source, renames, new, usage, name.start)
        return create_occurrence(rename, name.start, end, format_qualified_name(("", *new) if is_global else new))
    return _create_hidden_occurrence(rename, name.start, end)


def _create_hidden_occurrence(rename: Rename, start: int, end: int) -> Occurrence:
    conflict = create_conflict(CppConflict.NEW_NAME_IS_HIDDEN, name=rename.new[-1])
    return create_occurrence(rename, start, end)._replace(conflict=rename.conflict or conflict)


def _is_instance_member(rename: Rename) -> bool:
    for declaration in rename.declarations:
        if declaration.is_member and declaration.kind in (DeclarationKind.FUNCTION, DeclarationKind.VARIABLE):
            specifiers = find_specifiers(declaration.declaring_node)
            return specifiers is None or not specifiers.has_keyword("static")
    return False


def _is_captured(
    source: SourceFile, renames: CppRenameMap, new: QualifiedName, usage: Usage | None, offset: int
) -> bool:
    """Return whether the first part of `new` could denote a symbol other than the global one, with any includes."""
    model, is_scope = renames.model, len(new) > 1
    if is_scope and model.index.is_unshadowed(new[0], source):
        return False
    node = usage.node if usage else model.trees.find_node(source, offset)
    offset = node.start if usage else offset
    query = model.lookup.create_query(new[0], node, offset, types_only=is_scope)
    declarations = model.lookup.lookup_unqualified(query._replace(assumes_all_headers=True), node, offset).declarations
    return any(
        declaration.qualified_name != new[:1]
        for declaration in model.lookup.follow_using_declarations(declarations[:1])
    )
