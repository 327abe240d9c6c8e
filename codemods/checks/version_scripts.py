"""Holds a rename after which a wildcard in a linker version script would no longer export a function."""

import re
from fnmatch import fnmatchcase
from functools import cache

from codemods.base.edits import apply_edits
from codemods.base.encoding import decode
from codemods.base.enums import Language
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.edit_merger import merge_edits
from codemods.changes.occurrences import FileResult, Location, get_rename_key
from codemods.changes.remediations import KeepText
from codemods.checks.context import CheckContext
from codemods.syntax.cpp.declarations import DeclarationKind
from codemods.syntax.cpp.sites import find_cpp_site
from codemods.syntax.mangled_names import is_version_script_path
from codemods.syntax.source_file import SourceFile

_GLOBAL_SECTION = re.compile(rb"\bglobal\s*:(.*?)(?:\blocal\s*:|\Z)", re.DOTALL)
_PATTERN = re.compile(rb"(?<![\w*?:])[\w*?]++(?=\s*;)")


def check_version_scripts(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each C function or variable whose old name a version script exports, and whose new name it does not."""
    project = context.database.project
    for script in filter(None, map(project.get_file, filter(is_version_script_path, project.tree.paths))):
        old_patterns = _find_exported_patterns(script.content)
        prefix_patterns = {pattern: offset for pattern, offset in old_patterns.items() if re.match(r"\w+\*", pattern)}
        if prefix_patterns:
            _hold_hidden_symbols(script, prefix_patterns, context, conflicts)


def _find_exported_patterns(content: bytes) -> dict[str, int]:
    """Return the offset of each unqualified pattern in the `global` sections of `content`."""
    return {
        decode(pattern[0]): pattern.start()
        for section in _GLOBAL_SECTION.finditer(content)
        for pattern in _PATTERN.finditer(content, *section.span(1))
    }


def _hold_hidden_symbols(
    script: SourceFile, old_patterns: dict[str, int], context: CheckContext, conflicts: ConflictSet
) -> None:
    results = context.index_active_content_results()
    script_occurrences = conflicts.filter_accepted(results.get(script.path, FileResult(script, []))).occurrences
    new_patterns = _find_exported_patterns(apply_edits(script.content, merge_edits(script_occurrences)))

    @cache
    def find_old_pattern(name: str) -> str | None:
        return next((pattern for pattern in old_patterns if fnmatchcase(name, pattern)), None)

    for source, occurrences in results.values():
        if source.language is not Language.CPP:
            continue
        for occurrence in occurrences:
            old_name, new_name = occurrence.old.removeprefix("::"), (occurrence.new or "").removeprefix("::")
            pattern = find_old_pattern(old_name)
            if not (pattern and new_name) or any(fnmatchcase(new_name, new_pattern) for new_pattern in new_patterns):
                continue
            if _is_global_definition(source, occurrence.start):
                conflict = create_conflict(
                    CheckConflict.SYMBOL_NOT_EXPORTED, KeepText(old_name), pattern=pattern, new_name=new_name
                )
                location = Location.from_offset(script, old_patterns[pattern])
                conflicts.hold_rename(get_rename_key(occurrence), conflict, [location])


def _is_global_definition(source: SourceFile, start: int) -> bool:
    """Return whether the identifier declares a function or variable that has external linkage and no scope."""
    if not source.is_python_or_cpp_code(start):
        return False
    site = find_cpp_site(source, start)
    is_symbol = site.kind in (DeclarationKind.FUNCTION, DeclarationKind.VARIABLE)
    return is_symbol and site.has_external_name and not site.scope_name
