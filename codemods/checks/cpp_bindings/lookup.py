"""The overrides and captured references that a rename would create, according to the C++ model."""

from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location
from codemods.checks.cpp_bindings.located_conflict import LocatedConflict
from codemods.semantic.cpp.class_hierarchy import is_declared_virtual
from codemods.semantic.cpp.model import CppModel
from codemods.semantic.cpp.name_capture import find_captured_references, is_nearer
from codemods.semantic.cpp.symbols import Declaration
from codemods.semantic.cpp.usages import Usage
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.qualified_names import format_qualified_name


def find_lookup_conflict(database: SemanticDatabase, old_name: str, new_name: str) -> LocatedConflict | None:
    """Return the first override or captured reference after `old_name` becomes `new_name`, or None."""
    model = database.get_model(CppModel)
    model.index.index_names([old_name, new_name])
    return _find_new_override(model, old_name, new_name) or _find_capture(model, old_name, new_name)


def _find_new_override(model: CppModel, old_name: str, new_name: str) -> LocatedConflict | None:
    for derived_name, base_name in ((old_name, new_name), (new_name, old_name)):
        for member in model.index.list_declarations(derived_name):
            inherited = model.hierarchy.list_inherited(member, base_name) if member.is_member else []
            if method := next(filter(is_declared_virtual, inherited), None):
                other = method if base_name == new_name else member
                conflict = create_conflict(
                    CppConflict.NEW_OVERRIDE, other_name=format_qualified_name(other.qualified_name)
                )
                return LocatedConflict(conflict, [_locate(model, member), _locate(model, method)])
    return None


def _locate(model: CppModel, declaration: Declaration) -> Location:
    source = model.project.get_file(declaration.position.path)
    assert source
    return Location.from_offset(source, declaration.position.offset)


def _find_capture(model: CppModel, old_name: str, new_name: str) -> LocatedConflict | None:
    """Return the first reference to either name at which lookup would find the other name's declaration too."""
    names = (old_name, new_name)
    references = find_captured_references(
        model, names, lambda index, usage: _is_rebound(model, usage, names[1 - index])
    )
    if not references:
        return None
    location = min(Location.from_offset(*reference) for reference in references.values())
    return LocatedConflict(create_conflict(CppConflict.NAME_CAPTURE, name=new_name, location=str(location)), [location])


def _is_rebound(model: CppModel, usage: Usage, other_name: str) -> bool:
    """Return whether the declaration that `usage` finds would be hidden by, or ambiguous with, one of `other_name`."""
    if not usage.resolution.declarations:
        return False
    other = model.lookup.resolve_component(usage.node, name=other_name)
    return bool(other.declarations) and not is_nearer(model, usage.resolution, other)
