"""Binding preservation: where the new name would denote another symbol, or the renamed symbol would hide one."""

from collections.abc import Iterator

from codemods.base.encoding import encode
from codemods.base.name_parts import is_prefix
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location
from codemods.refactorings.cpp.member_classifier import may_capture_unknown_member
from codemods.refactorings.cpp.rename_map import CppRenameMap, Rename
from codemods.semantic.cpp.calls import accepts_argument_count
from codemods.semantic.cpp.name_capture import find_captured_references, is_nearer
from codemods.semantic.cpp.symbols import Declaration, Resolution
from codemods.semantic.cpp.usages import Usage, list_associated_scopes
from codemods.syntax.cpp.declarations import DeclarationKind, find_owner
from codemods.syntax.cpp.qualified_names import QualifiedName
from codemods.syntax.source_file import SourceFile

_OVERLOADABLE_KINDS = (DeclarationKind.FUNCTION, DeclarationKind.USING_DECLARATION)


def check_name_capture(rename_map: CppRenameMap) -> list[Rename]:
    """Return the renames, with a conflict on each one whose new name would capture a reference to another symbol."""
    renames = list(rename_map.by_old_name.values())
    definition_renames = [rename for rename in renames if rename.renames_definition and not rename.rule.merge]
    locations = _locate_captures(definition_renames, rename_map)
    for index, rename in enumerate(renames):
        if location := locations.get(rename.old):
            conflict = create_conflict(CppConflict.NAME_CAPTURE, name=rename.new[-1], location=str(location))
            renames[index] = rename._replace(conflict=conflict)
    return renames


def _locate_captures(renames: list[Rename], rename_map: CppRenameMap) -> dict[QualifiedName, Location]:
    """Return the location of one captured reference by old name, for each of `renames` that has any."""
    references = find_captured_references(
        rename_map.model,
        [rename.new[-1] for rename in renames],
        lambda index, usage: _is_captured(usage, renames[index], rename_map),
        lambda index, source, start: _may_be_captured(renames[index], source, start),
    )
    return {renames[index].old: Location.from_offset(*reference) for index, reference in references.items()}


def _may_be_captured(rename: Rename, source: SourceFile, start: int) -> bool:
    if rename.is_member:
        return True
    scope_name = encode(rename.new[-2]) if len(rename.new) > 1 else b""
    is_qualified = source.content.endswith((b"::", b".", b"->"), 0, start)
    has_own_qualifier = rename.is_in_place and source.content.endswith(scope_name + b"::", 0, start)
    return (has_own_qualifier or not is_qualified) and (rename.is_in_place or scope_name in source.content)


def _is_captured(usage: Usage, rename: Rename, rename_map: CppRenameMap) -> bool:
    """Return whether `usage` of the new name would find the renamed symbol before, or beside, its present one."""
    resolution = usage.resolution
    if any(map(rename_map.is_renamed, resolution.declarations)):
        return False
    if not rename.is_in_place:
        scope = rename.new[:-1]
        is_inside = is_prefix(scope, rename_map.model.scopes.get_enclosing_namespace(usage.node))
        is_outer = resolution.owner is not None and len(resolution.owner.name) < len(scope)
        return is_inside and is_outer and bool(resolution.declarations) and not usage.has_qualifier
    if rename.is_member and resolution.is_uncertain and (usage.is_member_access or usage.has_qualifier):
        return may_capture_unknown_member(usage, rename, rename_map)
    return _is_captured_in_place(usage, rename, rename_map)


def _is_captured_in_place(usage: Usage, rename: Rename, rename_map: CppRenameMap) -> bool:
    resolution = usage.resolution
    lookup = rename_map.model.lookup
    old_resolution = lookup.find_symbol_from(usage.node, rename.old)
    if not any(lookup.denotes_symbol(declaration, rename.old) for declaration in old_resolution.declarations):
        return _is_captured_by_argument(usage, rename, rename_map)
    if usage.has_qualifier and not (resolution.declarations or rename.is_member):
        return False
    if not resolution.declarations:
        # In a tree that is partly migrated, an undeclared new name is already the renamed symbol.
        return usage.call is not None or usage.is_qualifier or not rename.kinds <= {DeclarationKind.VARIABLE}
    return not is_nearer(rename_map.model, resolution, old_resolution)


def _is_captured_by_argument(usage: Usage, rename: Rename, rename_map: CppRenameMap) -> bool:
    """Return whether argument-dependent lookup would add the renamed function to the overloads that `usage` calls."""
    call, declarations = usage.call, usage.resolution.declarations
    if call is None or usage.has_qualifier or usage.is_member_access or rename.is_member or not declarations:
        return False
    if any(declaration.is_member or declaration.kind not in _OVERLOADABLE_KINDS for declaration in declarations):
        return False
    functions = [declaration for declaration in rename.declarations if declaration.kind is DeclarationKind.FUNCTION]
    is_viable = any(accepts_argument_count(function, len(call.children[-1].children)) for function in functions)
    return is_viable and rename.old[:-1] in list_associated_scopes(rename_map.model, call)[0]


def is_shadowed(usage: Usage, rename: Rename, rename_map: CppRenameMap) -> bool:
    """Return whether, at `usage` of the renamed symbol, another declaration of the new name would be found."""
    is_found_by_argument = bool(
        usage.call
        and rename.declarations
        and not (usage.resolution.declarations or usage.has_qualifier or rename.is_member)
    )
    return any(
        is_found_by_argument or not is_nearer(rename_map.model, usage.resolution, resolution)
        for resolution in _iter_namesake_resolutions(usage, rename, rename_map)
    )


def _iter_namesake_resolutions(usage: Usage, rename: Rename, rename_map: CppRenameMap) -> Iterator[Resolution]:
    """Yield the lookups at `usage` that find another symbol which has the new name, or which a rule gives it."""
    lookup, new_name = rename_map.model.lookup, rename.new[-1]
    resolution = lookup.resolve_component(usage.node, name=new_name)
    if any(_is_other_symbol(declaration, rename, rename_map) for declaration in resolution.declarations):
        yield resolution
    for other in rename_map.by_new_unqualified_name.get(new_name, ()):
        if other.renames_definition and other.old[-1] != rename.old[-1] and other.new != rename.new:
            resolution = lookup.find_symbol_from(usage.node, other.old)
            if any(lookup.denotes_symbol(declaration, other.old) for declaration in resolution.declarations):
                yield resolution


def _is_other_symbol(declaration: Declaration, rename: Rename, rename_map: CppRenameMap) -> bool:
    """Return whether `declaration` of the new name keeps that name, and does not denote the renamed symbol."""
    targets = rename_map.model.lookup.follow_using_declarations([declaration]) or [declaration]
    is_new_symbol = declaration.qualified_name == rename.new
    return not is_new_symbol and any(
        target.qualified_name != rename.new and not rename_map.is_renamed(target) for target in targets
    )


def is_redeclaration(usage: Usage, rename: Rename, rename_map: CppRenameMap) -> bool:
    """Return whether `usage` is a using-declaration in a scope that declares the new name as another symbol."""
    if usage.declaration is None or not rename.renames_definition:
        return False
    model, scope, new_name = rename_map.model, usage.declaration.scope, rename.new[-1]
    if scope is None:
        namesakes = [local.declaration for local in model.declarations.find_locals(find_owner(usage.node), new_name)]
    else:
        namesakes = model.index.find_declarations((*scope, new_name))
    return any(_is_other_symbol(namesake, rename, rename_map) for namesake in namesakes)
