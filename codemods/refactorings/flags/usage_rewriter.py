"""The edits of one file, for all the flags that are inverted."""

from collections.abc import Iterator, Mapping

from codemods.base.edits import TextEdit, minimize_edit
from codemods.base.enums import Language
from codemods.changes.occurrences import EditGroup
from codemods.refactorings.flags.condition_formatter import ConditionFormatter
from codemods.refactorings.flags.local_edits import compute_local_edits, is_retained_guard
from codemods.refactorings.flags.model import FlagInversion
from codemods.refactorings.flags.move_definition import move_definitions
from codemods.semantic.build_flags.cmake import CONDITION_REPEATING_COMMANDS
from codemods.semantic.build_flags.usages import FlagUsage, FlagUsageKind
from codemods.syntax.conditionals import (
    ControlBlock,
    Statement,
    find_preceding_statement,
    list_following_statements,
    parse_conditional_tree,
)
from codemods.syntax.source_file import SourceFile


def rewrite_usages(source: SourceFile, inversions: Mapping[FlagUsage, FlagInversion]) -> dict[FlagUsage, EditGroup]:
    """Return the edits of each usage in `inversions`. Usages in the same rewritten text have the same group."""
    renames = (TextEdit(usage.start, usage.end, inversion.new_name) for usage, inversion in inversions.items())
    formatter = ConditionFormatter(source, renames)
    moves = move_definitions(source, dict.fromkeys(inversions.values()), formatter)
    move_edits = list(moves.edits)
    if source.language is Language.CMAKE:
        for block, opening_condition in moves.opening_conditions.items():
            move_edits += _iter_repetition_edits(block, opening_condition, moves.replaced_statements)

    groups_by_offset: dict[int, EditGroup] = {}

    def add_group(group: EditGroup, *text_ranges: tuple[int, int]) -> None:
        """Assign `group` to the unassigned usages in `text_ranges`, and to those that its edits replace."""
        for text_range in (*text_ranges, *((edit.start, edit.end) for edit in group.edits)):
            for rename in formatter.find_renames(*text_range):
                groups_by_offset.setdefault(rename.start, group)

    add_group(EditGroup(move_edits))
    for comment in _list_guard_comments(source, inversions):
        add_group(
            EditGroup([TextEdit(comment.start, comment.end, inversions[comment].new_name)]),
            (comment.start, comment.end),
        )
    blocks_by_condition = _index_blocks_by_condition(source)
    for usage, inversion in inversions.items():
        condition = usage.condition
        if not condition or usage.start in groups_by_offset or is_retained_guard(usage, inversion):
            continue
        text = formatter.format_condition(condition)
        edits = [minimize_edit(source.content, TextEdit(condition.start, condition.end, text))]
        if opened_block := blocks_by_condition.get((condition.start, condition.end)):
            edits += _iter_repetition_edits(opened_block, text, moves.replaced_statements)
        add_group(EditGroup(edits), (condition.start, condition.end))
    return {
        usage: groups_by_offset.get(usage.start) or EditGroup(compute_local_edits(usage, inversion))
        for usage, inversion in inversions.items()
    }


def _list_guard_comments(source: SourceFile, inversions: Mapping[FlagUsage, FlagInversion]) -> list[FlagUsage]:
    """Return the usages in the comment after the `#endif` of a retained guard, which are not negated either."""
    guard_ends = {
        (list_following_statements(source, usage.start, count=2)[-1], usage.name)
        for usage, inversion in inversions.items()
        if is_retained_guard(usage, inversion)
    }
    return [
        usage
        for usage in inversions
        if usage.kind is FlagUsageKind.MENTION
        if guard_ends and (find_preceding_statement(source, usage.start), usage.name) in guard_ends
    ]


def _index_blocks_by_condition(source: SourceFile) -> dict[tuple[int, int], ControlBlock]:
    """Return the blocks that can repeat their condition, by the range of that condition."""
    if source.language is not Language.CMAKE:
        return {}
    return {block.opening_statement.argument_range: block for block in parse_conditional_tree(source).iter_blocks()}


def _iter_repetition_edits(
    block: ControlBlock, condition: bytes, replaced_statements: frozenset[Statement]
) -> Iterator[TextEdit]:
    """Yield the edits that put `condition` in `else(...)` and `endif(...)`. CMake warns if they differ from it."""
    for statement in (*block.headers, block.closing_statement):
        if statement and statement.keyword in CONDITION_REPEATING_COMMANDS and statement not in replaced_statements:
            start, end = statement.argument_range
            if start < end:
                yield TextEdit(start, end, condition)
