"""References to renamed C++ symbols in mangled names, as in a linker version script or an argument of `dlsym`."""

from codemods.base.encoding import encode
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Occurrence
from codemods.refactorings.cpp.occurrence_builder import create_occurrence
from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.syntax.mangled_names import MangledComponent, mangle_name
from codemods.syntax.source_file import SourceFile


def rewrite_mangled_component(
    source: SourceFile, renames: CppRenameMap, component: MangledComponent
) -> Occurrence | None:
    """Return the occurrence of `component` if it names a renamed symbol. It has a conflict if it cannot be edited."""
    rename = renames.by_old_name.get(component.qualified_name)
    if rename is None:
        return None
    if rename.is_in_place:
        new_text = mangle_name(encode(rename.new[-1])).decode()
        return create_occurrence(rename, component.length_start, component.end, new_text)
    start, content = component.qualified_start, source.content
    new_text = b"".join(mangle_name(encode(part)) for part in renames.map_name(rename.old)).decode()
    occurrence = create_occurrence(rename, start, component.end, new_text)
    # Another nesting depth renumbers the substitutions in the rest of the name, unless that is a wildcard.
    is_nested_prefix = content.endswith((b"N", b"K", b"*"), 0, start) and content.startswith(b"*", component.end)
    if is_nested_prefix or rename.conflict:
        return occurrence
    return occurrence._replace(conflict=create_conflict(CppConflict.MANGLED_NAME))
