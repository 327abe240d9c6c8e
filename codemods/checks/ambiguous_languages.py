"""Holds a [symbols] rule whose unqualified name is both a Python module and a C++ symbol."""

from codemods.base.enums import Language, LexicalContext
from codemods.changes.conflict_kinds.checks import CheckConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, Occurrence
from codemods.checks.context import CheckContext
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule
from codemods.syntax.cpp.directives import find_include_at
from codemods.syntax.source_file import SourceFile


def check_ambiguous_languages(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each rule that would move a module and change C++ code, unless it selects its `languages`."""
    module_paths = {
        occurrence.rule: _get_module_path(source.path, occurrence.rule.old)
        for source, occurrences in context.list_active_path_results()
        for occurrence in occurrences
        if _may_be_ambiguous(occurrence.rule)
    }
    for source, occurrences in context.active_results:
        if not module_paths:
            return
        for occurrence in occurrences:
            rule = occurrence.rule
            if rule in module_paths and _is_cpp_symbol(source, occurrence):
                conflict = create_conflict(
                    CheckConflict.AMBIGUOUS_LANGUAGE,
                    module_path=module_paths.pop(rule),
                    old_name=rule.old,
                    new_name=rule.new or "",
                )
                conflicts.hold_rename(rule.old, conflict, [Location.from_offset(source, occurrence.start)])


def _may_be_ambiguous(rule: Rule) -> bool:
    is_unqualified = rule.old.isidentifier() and (rule.new or "").isidentifier()
    return rule.kind is RuleKind.SYMBOLS and is_unqualified and rule.languages == frozenset(Language)


def _get_module_path(path: str, name: str) -> str:
    """Return the directory of the package `name` that contains `path`, or `path` if it is the module itself."""
    parts = path.split("/")
    return "/".join(parts[: parts.index(name) + 1]) if name in parts else path


def _is_cpp_symbol(source: SourceFile, occurrence: Occurrence) -> bool:
    """Return whether `occurrence` is in C++ code, and is not the path of a header."""
    if source.is_path or source.language is not Language.CPP:
        return False
    is_include = find_include_at(source, occurrence.start) is not None
    return not is_include and source.get_lexical_context(occurrence.start) is LexicalContext.CODE
