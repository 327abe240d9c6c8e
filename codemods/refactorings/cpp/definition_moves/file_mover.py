"""Adds to the occurrences of one file the edits that move its statements."""

import re
from collections.abc import Iterator, Sequence

from codemods.base.edits import TextEdit
from codemods.base.enums import Language
from codemods.base.text import RangeSet
from codemods.changes.conflict_kinds.cpp import CppConflict
from codemods.changes.conflicts import Conflict, create_conflict
from codemods.changes.occurrences import EditGroup, Occurrence
from codemods.refactorings.cpp.definition_moves.dependencies import Dependencies
from codemods.refactorings.cpp.definition_moves.layout import NamespaceSwitch, find_range_with_comments
from codemods.refactorings.cpp.definition_moves.statements import MovedStatement, find_moved_statement
from codemods.refactorings.cpp.occurrence_builder import create_occurrence
from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.syntax.cpp.conditional_branches import has_balanced_conditionals
from codemods.syntax.cpp.lexer import REST_OF_DIRECTIVE
from codemods.syntax.source_file import SourceFile

_MACRO_DIRECTIVE = re.compile(rb"#[ \t]*(?:define|undef)\b" + REST_OF_DIRECTIVE)


def add_definition_moves(
    source: SourceFile,
    name_ranges: Sequence[tuple[int, int, str]],
    occurrences: list[Occurrence],
    renames: CppRenameMap,
) -> list[Occurrence]:
    """Return `occurrences` with the moves of the statements that have one of `name_ranges`."""
    if source.language is not Language.CPP or not renames.created_names:
        return occurrences
    occurrences_by_end = {
        occurrence.end: occurrence for occurrence in (*occurrences, *renames.qualified_calls.get(source.path, ()))
    }
    replaced_ranges = []
    for group in _group_adjacent(source, _list_moved_statements(source, name_ranges, renames)):
        result = _build_group_edits(source, group, renames)
        conflict, edits = (result, None) if isinstance(result, Conflict) else (None, EditGroup(result))
        if edits:
            replaced_ranges += [(edit.start, edit.end) for edit in edits.edits if edit.start < edit.end]
        for statement in group:
            anchor = _find_anchor(statement, occurrences_by_end)
            occurrences_by_end[anchor.end] = anchor._replace(shared_edits=edits, conflict=anchor.conflict or conflict)
    replaced = RangeSet(replaced_ranges)
    return [
        occurrence
        for end, occurrence in sorted(occurrences_by_end.items())
        if not replaced.overlaps(occurrence.start, end)
    ]


def _find_anchor(statement: MovedStatement, occurrences_by_end: dict[int, Occurrence]) -> Occurrence:
    """Return the occurrence in the declared name of `statement`, or a new one if its text does not change."""
    for component in statement.name.children:
        occurrence = occurrences_by_end.get(component.start + len(component.text.encode()))
        if occurrence and occurrence.rule == statement.rename.rule:
            return occurrence
    start = statement.name.start
    return create_occurrence(statement.rename, start, start + 1)._replace(edits=())


def _list_moved_statements(
    source: SourceFile, name_ranges: Sequence[tuple[int, int, str]], renames: CppRenameMap
) -> list[MovedStatement]:
    tree = renames.model.trees.get_tree(source)
    statements = (
        find_moved_statement(tree.find_node(start), renames)
        for start, _, word in name_ranges
        if word in renames.member_macros
        or any(rename.moves_definition for rename in renames.by_unqualified_name.get(word, ()))
    )
    statements_by_start = {statement.node.start: statement for statement in statements if statement}
    return [statement for _, statement in sorted(statements_by_start.items())]


def _group_adjacent(source: SourceFile, statements: Sequence[MovedStatement]) -> Iterator[list[MovedStatement]]:
    """Yield the runs of `statements` that share one new block."""
    group: list[MovedStatement] = []
    for statement in statements:
        if group and not _can_share_block(source, group[-1], statement):
            yield group
            group = []
        group.append(statement)
    if group:
        yield group


def _can_share_block(source: SourceFile, first: MovedStatement, second: MovedStatement) -> bool:
    gap = _MACRO_DIRECTIVE.sub(b"", source.masked_code[first.node.end : second.node.start])
    is_adjacent = not gap.strip(b"; \t\r\n")
    return is_adjacent and first.changes_block and second.changes_block and first.namespace == second.namespace


def _find_moved_range(source: SourceFile, group: Sequence[MovedStatement], switch: NamespaceSwitch) -> tuple[int, int]:
    """Return the range of `group`, with the macro directives that would otherwise be left in a block of their own."""
    start, end = find_range_with_comments(group[0].node)[0], find_range_with_comments(group[-1].node)[1]
    if switch.exited_blocks:
        block = switch.exited_blocks[0].block
        if _has_only_macro_directives(source.masked_code[block.body_start : start]):
            start -= len(source.content[block.body_start : start].lstrip())
        if _has_only_macro_directives(source.masked_code[end : block.body_end]):
            end += len(source.content[end : block.body_end].rstrip())
    return start, end


def _has_only_macro_directives(code: bytes) -> bool:
    remainder, directive_count = _MACRO_DIRECTIVE.subn(b"", code)
    return directive_count > 0 and not remainder.strip()


def _build_group_edits(
    source: SourceFile, group: list[MovedStatement], renames: CppRenameMap
) -> list[TextEdit] | Conflict:
    first = group[0]
    if not all(map(_is_separable, group)):
        return create_conflict(CppConflict.INSEPARABLE_DECLARATION)
    switch = NamespaceSwitch(first.node.enclosing_block, first.namespace, renames)
    if first.changes_block and not switch.is_possible:
        return create_conflict(CppConflict.IMPLICIT_ENCLOSING_NAMESPACE)
    dependencies = Dependencies(switch.common_block, renames)
    for statement in group:
        dependencies.add_statement(statement)
    if dependencies.conflict or not first.changes_block:
        return dependencies.conflict or dependencies.edits
    start, end = _find_moved_range(source, group, switch)
    keeps_block = bool(dependencies.forward_declarations) or first.rename.old[:-1] in renames.nominated_namespaces
    opening, closing = switch.build_edits(start, end, list(dependencies.using_declarations), keeps_block=keeps_block)
    forward_declarations = b"".join(line + source.newline for line in dependencies.forward_declarations)
    # Two insertions at one offset have no defined order.
    qualifier = b"".join(edit.replacement for edit in dependencies.edits if edit.start == opening.end)
    opening = opening._replace(replacement=forward_declarations + opening.replacement + qualifier)
    return [opening, *(edit for edit in dependencies.edits if edit.start != opening.end), closing]


def _is_separable(statement: MovedStatement) -> bool:
    """Return whether all of `statement` moves, and every configuration that has its start has its end too."""
    node = statement.node
    directives = node.enclosing_block.tree.list_directives(node.start, node.end)
    return statement.is_separable and has_balanced_conditionals(directives)
