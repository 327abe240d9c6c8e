"""The conflicts that the declarations of a C++ symbol show, whatever its references are."""

from codemods.base.name_parts import has_suffix
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.class_hierarchy import is_declared_override, is_declared_virtual
from codemods.semantic.cpp.implicit_calls import is_called_implicitly
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.symbols import Declaration
from codemods.syntax.cpp.declarations import ALIAS_KINDS, DeclarationKind
from codemods.syntax.cpp.file_kinds import is_translation_unit
from codemods.syntax.cpp.keywords import KEYWORDS, STANDARD_MACROS
from codemods.syntax.cpp.nodes import NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName, format_qualified_name
from codemods.syntax.suppressions import find_suppressed_ranges


def list_colliding_declarations(rename: Rename, renames: CppRenameMap) -> list[Declaration]:
    """Return the declarations that keep the new name in a scope that would have the renamed symbol too."""
    scopes = {rename.new[:-1]}
    if rename.is_in_place:
        scopes.add(rename.old[:-1])
        scopes.update(
            declaration.outer_scope for declaration in rename.declarations if declaration.outer_scope is not None
        )
    by_scope = renames.model.index.get_table(rename.new[-1]).by_scope
    return [
        declaration
        for scope in scopes
        for declaration in by_scope.get(scope, ())
        if not renames.is_renamed(declaration)
    ]


def can_coexist(rename: Rename, model: CppModel) -> bool:
    """Return whether either name is an alias of the other, or every old declaration is suppressed."""
    return (
        any(is_alias_for(declaration, rename.new) for declaration in rename.declarations)
        or any(is_alias_for(declaration, rename.old) for declaration in model.index.find_declarations(rename.new))
        or all(_is_suppressed(declaration, model) for declaration in rename.declarations)
    )


def is_alias_for(alias: Declaration, name: QualifiedName) -> bool:
    """Return whether `alias` is an alias or a using-declaration whose target is written `name`."""
    if alias.kind not in ALIAS_KINDS:
        return False
    node = alias.declaring_node
    statement = node.parent if node.kind is NodeKind.DECLARATOR and node.parent else node
    own_name = None if alias.kind is DeclarationKind.USING_DECLARATION else alias.node.parent
    targets = (node for node in statement.enclosing_block.tree.iter_nodes(statement) if node.kind is NodeKind.NAME)
    target = next((target for target in targets if target is not own_name), None)
    return target is not None and has_suffix(name, tuple(part.text for part in target.children))


def _is_suppressed(declaration: Declaration, model: CppModel) -> bool:
    path, offset = declaration.position
    source = model.project.get_file(path)
    return source is not None and any(start <= offset < end for start, end in find_suppressed_ranges(source))


def find_definition_conflict(rename: Rename, renames: CppRenameMap) -> Conflict | None:
    """Return the conflict that prevents giving the declarations of `rename` the new name, or None."""
    model, old, new = renames.model, rename.old, rename.new
    for other_name, target in renames.new_by_old_name.items():
        if target == new and other_name != old and model.index.find_declarations(other_name):
            other_text = format_qualified_name(other_name)
            return create_conflict(CppConflict.DUPLICATE_TARGET, other_name=other_text, new_name=rename.rule.new or "")
    if new[-1] in KEYWORDS:
        return create_conflict(CppConflict.KEYWORD, name=new[-1])
    if _is_macro_name(rename, model):
        return create_conflict(CppConflict.NEW_NAME_IS_MACRO, name=new[-1])
    if any(is_called_implicitly(declaration, model) for declaration in rename.declarations):
        return create_conflict(CppConflict.STANDARD_MEMBER, name=old[-1])
    return _find_member_conflict(rename, renames) if rename.is_member else None


def _is_macro_name(rename: Rename, model: CppModel) -> bool:
    name = rename.new[-1]
    is_callable = not rename.kinds.isdisjoint(
        {DeclarationKind.FUNCTION, DeclarationKind.CLASS, DeclarationKind.VARIABLE}
    )
    paths = {declaration.position.path for declaration in rename.declarations}
    return name in STANDARD_MACROS or any(
        (is_callable or not macro.is_function_like) and (macro.path in paths or not is_translation_unit(macro.path))
        for macro in model.macros.list_definitions(name)
    )


def _find_member_conflict(rename: Rename, renames: CppRenameMap) -> Conflict | None:
    hierarchy, new_name = renames.model.hierarchy, rename.new[-1]
    if rename.old[-2] == new_name:
        return create_conflict(CppConflict.MEMBER_NAMED_AS_CLASS, name=new_name)
    for member in rename.declarations:
        if is_declared_override(member) and not hierarchy.list_inherited(member, member.name):
            return create_conflict(CppConflict.EXTERNAL_OVERRIDE)
    for relative in hierarchy.list_related(rename.declarations[0], new_name):
        is_virtual = is_declared_virtual(relative) or any(map(is_declared_virtual, rename.declarations))
        if is_virtual and not renames.is_renamed(relative):
            return create_conflict(CppConflict.NEW_OVERRIDE, other_name=format_qualified_name(relative.qualified_name))
    return None
