"""Holds a rule that renames the references to a name from a compiled module, and finds no definition to rename."""

from codemods.base.enums import Language
from codemods.changes.conflict_kinds.bindings import BindingConflict
from codemods.changes.conflict_set import ConflictSet
from codemods.changes.conflicts import create_conflict
from codemods.changes.occurrences import Location, get_rename_key
from codemods.changes.remediations import SetOption
from codemods.checks.context import CheckContext
from codemods.project.project import Project
from codemods.rules.kinds import RuleKind
from codemods.rules.model import Rule, split_python_name
from codemods.search.scanner import SearchMatch, create_literal_pattern
from codemods.semantic.bindings.compiled_names import find_compiled_module
from codemods.syntax.foreign_languages import list_foreign_kinds
from codemods.syntax.identifiers import find_whole_identifiers
from codemods.syntax.reference_roles import is_documentation_file
from codemods.syntax.source_file import SourceFile


def check_compiled_symbols(context: CheckContext, conflicts: ConflictSet) -> None:
    """Hold each Python rule whose symbol is compiled, if only Python files would change."""
    if context.analyzed_paths is not None:
        return
    first_references: dict[Rule, tuple[str, Location]] = {}
    natively_edited_rules = set()
    for source, occurrences in context.active_results:
        is_native_code = source.language is Language.CPP or bool(list_foreign_kinds(source))
        for occurrence in occurrences:
            rule = occurrence.rule
            if rule.kind is not RuleKind.SYMBOLS or source.is_path:
                continue
            if source.language is Language.PYTHON and rule not in first_references:
                first_references[rule] = get_rename_key(occurrence), Location.from_offset(source, occurrence.start)
            elif is_native_code and not _is_import(source, occurrence.start):
                natively_edited_rules.add(rule)
    for rule, (key, location) in first_references.items():
        if rule in natively_edited_rules or key in conflicts.held_keys or not _renames_definition_in_place(rule):
            continue
        module = find_compiled_module(split_python_name(rule.old), context.database)
        if module and not _may_be_declared(split_python_name(rule.new or "")[-1], context.database.project):
            references_only = SetOption.from_rule(rule, "move", False)
            conflict = create_conflict(BindingConflict.DEFINITION_NOT_FOUND, references_only, module=".".join(module))
            conflicts.hold_rename(key, conflict, [location])


def _is_import(source: SourceFile, offset: int) -> bool:
    return source.content[slice(*source.get_line_range(offset))].lstrip().startswith((b"from ", b"import "))


def _renames_definition_in_place(rule: Rule) -> bool:
    if rule.new is None or rule.merge or not rule.move or "::" in rule.old + rule.new:
        return False
    return split_python_name(rule.old)[:-1] == split_python_name(rule.new)[:-1]


def _may_be_declared(name: str, project: Project) -> bool:
    """Return whether `name` is a Cython module or occurs in another language, as it does after a manual rename."""

    def find_in_file(source: SourceFile, _matches: list[SearchMatch]) -> bool | None:
        is_other_code = source.language is not Language.PYTHON and not is_documentation_file(source)
        return True if is_other_code and find_whole_identifiers(source, name) else None

    pattern = create_literal_pattern(name, first_match_only=True)
    is_cython_module = f"{name}.pyx" in project.paths_by_basename
    return is_cython_module or any(project.search([pattern], project.tree.paths, find_in_file))
