"""The conditional branches in which a macro is, and is not, defined."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codemods.semantic.build_flags.usages import FlagUsage, get_definition_site
from codemods.syntax.conditionals import (
    Branch,
    ControlBlock,
    find_enclosing_branch,
    find_include_guard_block,
    parse_statements,
)
from codemods.syntax.source_file import SourceFile, cache_per_file

_DECLARING_COMMAND = re.compile(r"library|executable|module|test|binary|^set$")


class BranchPosition(NamedTuple):
    block: ControlBlock
    branch_index: int
    """The number of branches in `block` denotes an `else` that is not written."""


class DefinitionGroup(NamedTuple):
    """The definitions of one macro that have the same target and the same controlling branch."""

    target: bytes
    controlling_branch: Branch
    usages: Sequence[FlagUsage]

    @property
    def is_top_level(self) -> bool:
        """Whether the definitions apply to a directory or a source file, outside any function or loop."""
        return not self.target and not self.controlling_branch.block

    def find_complementary_branches(self) -> list[BranchPosition] | None:
        """Return the branches that are taken exactly when no definition is, or None if there are none such."""
        return _find_complementary_branches(self.controlling_branch, self.usages)


def group_definitions(definitions: Iterable[FlagUsage]) -> list[DefinitionGroup]:
    """Return `definitions`, grouped by target and controlling branch."""
    groups = defaultdict(list)
    for usage in definitions:
        groups[get_definition_site(usage).target, find_controlling_branch(usage)].append(usage)
    return [DefinitionGroup(target, branch, usages) for (target, branch), usages in groups.items()]


def find_controlling_branch(definition: FlagUsage) -> Branch:
    """Return the outermost branch in which only `if` blocks decide whether `definition` is executed."""
    source, target = definition.source, get_definition_site(definition).target
    declaring_branches = {
        find_enclosing_branch(source, offset)
        for offset in _index_target_declarations(source).get(target, ())
        if offset < definition.start
    }
    guard_block = find_include_guard_block(source)
    branch = find_enclosing_branch(source, definition.start)
    while (block := branch.block) and block.is_conditional:
        if block is guard_block or branch in declaring_branches:
            break
        branch = block.parent
    return branch


def is_conditional_definition(definition: FlagUsage) -> bool:
    """Return whether an `if` block within its controlling branch encloses `definition`."""
    return find_enclosing_branch(definition.source, definition.start) is not find_controlling_branch(definition)


@cache_per_file
def _index_target_declarations(source: SourceFile) -> dict[bytes, list[int]]:
    """Return the offsets of the commands that create a target or overwrite a variable, by its name."""
    offsets = defaultdict(list)
    for statement in parse_statements(source):
        if _DECLARING_COMMAND.search(statement.keyword):
            arguments = source.content[slice(*statement.argument_range)]
            words = arguments.split()
            if words and b"${%s}" % words[0] not in arguments:
                offsets[words[0]].append(statement.start)
    return dict(offsets)


def _find_complementary_branches(branch: Branch, definitions: Sequence[FlagUsage]) -> list[BranchPosition] | None:
    defining_branches = {branch.find_branch_at(usage.start) for usage in definitions}
    if branch in defining_branches:
        return []
    block, *other_blocks = {
        ancestor.block
        for defining_branch in defining_branches
        for ancestor in defining_branch.iter_ancestors()
        if ancestor.block and ancestor.block.parent is branch
    }
    if other_blocks or not block.is_conditional or not block.closing_statement:
        return None
    positions = []
    for index, inner_branch in enumerate(block.branches):
        inner_definitions = [usage for usage in definitions if inner_branch.contains(usage.start)]
        if not inner_definitions:
            positions.append(BranchPosition(block, index))
        elif (inner_positions := _find_complementary_branches(inner_branch, inner_definitions)) is not None:
            positions += inner_positions
        else:
            return None
    if not block.has_else:
        positions.append(BranchPosition(block, len(block.branches)))
    return positions
