"""Holds a renamed identifier that would change what a C++ name denotes, though no file has both names."""

from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location
from codemods.checks.cpp_bindings.located_conflict import LocatedConflict
from codemods.checks.cpp_bindings.registry import find_lookup_conflict
from codemods.checks.name_occurrences import NameOccurrences
from codemods.semantic.cpp.include_graph import IncludeGraph
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cpp.file_kinds import is_translation_unit
from codemods.syntax.cpp.macros import find_macro_at
from codemods.syntax.reference_roles import MACRO_DEFINITION, NamespaceKind


def find_binding_conflict(
    database: SemanticDatabase, old_name: str, new_name: str, renamed: NameOccurrences, existing: NameOccurrences
) -> LocatedConflict | None:
    """Return why `renamed` cannot become `new_name`, whose `existing` occurrences keep it, or None."""
    for macros, others in ((existing, renamed), (renamed, existing)):
        if locations := _locate_macro_capture(macros, others, database):
            return LocatedConflict(create_conflict(CppConflict.NEW_NAME_IS_MACRO, name=new_name), locations)
    # Building the model costs as much as the scan, so the syntax of both names is checked first.
    if not (_may_be_nested(existing, renamed) and _may_share_translation_unit(existing, renamed, database)):
        return None
    return find_lookup_conflict(database, old_name, new_name)


def _locate_macro_capture(
    macros: NameOccurrences, others: NameOccurrences, database: SemanticDatabase
) -> list[Location]:
    """Return a header's macro among `macros` and a declaration among `others` that it would replace, if any."""
    assert MACRO_DEFINITION.namespace
    definition = macros.global_definitions.get(MACRO_DEFINITION.namespace)
    macro = find_macro_at(definition.source, definition.start) if definition else None
    if definition is None or macro is None or is_translation_unit(definition.source.path):
        return []
    if not any(others.iter_cpp_declarations()):
        return []
    include_graph = database.get_model(IncludeGraph)
    for source, start, end in others.iter_cpp_code():
        is_replaced = not macro.is_function_like or source.masked_code.startswith((b"(", b" ("), end)
        if is_replaced and definition.source.path in include_graph.get_transitive_includes(source.path):
            return [definition.location, Location.from_offset(source, start)]
    return []


def _may_be_nested(existing: NameOccurrences, renamed: NameOccurrences) -> bool:
    """Return whether both names are declared in C++, and one of them for other files."""
    if not any(existing.iter_cpp_declarations()) or not any(renamed.iter_cpp_declarations()):
        return False
    namespaces = [*existing.global_definitions, *renamed.global_definitions]
    return any(namespace.kind is NamespaceKind.CPP_SCOPE for namespace in namespaces)


def _may_share_translation_unit(first: NameOccurrences, second: NameOccurrences, database: SemanticDatabase) -> bool:
    """Return whether a file with one name includes a header with the other, or both names are in headers."""
    include_graph = database.get_model(IncludeGraph)
    first_paths, second_paths = (
        {occurrence.source.path for occurrence in occurrences.iter_cpp_code()} for occurrences in (first, second)
    )
    includes_other_name = any(
        not other_paths.isdisjoint(include_graph.get_transitive_includes(path))
        for paths, other_paths in ((first_paths, second_paths), (second_paths, first_paths))
        for path in paths
    )
    are_both_in_headers = not any(all(map(is_translation_unit, paths)) for paths in (first_paths, second_paths))
    return includes_other_name or are_both_in_headers
