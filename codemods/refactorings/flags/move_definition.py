"""Move the definitions of a macro to the complementary branches, and remove the branches that become empty."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.enums import Language, LexicalContext
from codemods.refactorings.flags.condition_formatter import ConditionFormatter
from codemods.refactorings.flags.model import FlagInversion
from codemods.semantic.build_flags.branches import BranchPosition, DefinitionGroup
from codemods.semantic.build_flags.usages import FlagUsage, get_definition_site
from codemods.syntax.conditionals import Branch, ControlBlock, Statement, find_enclosing_branch
from codemods.syntax.source_file import SourceFile

_ITEM_SEPARATORS = b" \t\r\n;"


class DefinitionMoves(NamedTuple):
    edits: Sequence[TextEdit]
    opening_conditions: dict[ControlBlock, bytes]
    """The new condition of each block whose first branch is removed."""
    replaced_statements: frozenset[Statement]
    """The branch headers and closing statements that `edits` replace or delete."""


class _NewDefinition(NamedTuple):
    template: FlagUsage
    """The old definition whose form is copied."""
    name: bytes


def move_definitions(
    source: SourceFile, inversions: Iterable[FlagInversion], formatter: ConditionFormatter
) -> DefinitionMoves:
    """Return the moves that `inversions` require in `source`. They are computed together, as they can share blocks."""
    mover = _DefinitionMover(source, formatter)
    for inversion in inversions:
        for group in inversion.moved_groups:
            if group.usages[0].source is source:
                mover.add_move(group, inversion.new_name)
    return mover.compute_moves()


class _DefinitionMover:
    def __init__(self, source: SourceFile, formatter: ConditionFormatter) -> None:
        self._source = source
        self._formatter = formatter
        self._removed_usages: dict[Statement, list[FlagUsage]] = defaultdict(list)
        self._new_definitions: dict[BranchPosition, list[_NewDefinition]] = defaultdict(list)
        self._opening_conditions: dict[ControlBlock, bytes] = {}
        self._replaced_statements: set[Statement] = set()

    def add_move(self, group: DefinitionGroup, new_name: bytes) -> None:
        for usage in group.usages:
            self._removed_usages[get_definition_site(usage).statement].append(usage)
        for position in group.find_complementary_branches() or ():
            self._new_definitions[position].append(_NewDefinition(group.usages[0], new_name))

    def compute_moves(self) -> DefinitionMoves:
        edits: list[TextEdit] = []
        removals_by_branch: dict[Branch, list[TextEdit]] = defaultdict(list)
        for statement in self._removed_usages:
            removals = list(self._remove_definitions(statement))
            removals_by_branch[find_enclosing_branch(self._source, statement.start)] += removals
            edits += removals
        emptied_branches = {
            branch for branch, removals in removals_by_branch.items() if self._is_emptied(branch, removals)
        }
        changed_blocks = [branch.block for branch in removals_by_branch]
        changed_blocks += [position.block for position in self._new_definitions]
        for block in dict.fromkeys(changed_blocks):
            if block and block.is_conditional and block.closing_statement:
                edits += self._restructure_block(block, block.closing_statement, emptied_branches)
        return DefinitionMoves(edits, self._opening_conditions, frozenset(self._replaced_statements))

    def _is_statement_removed(self, statement: Statement) -> bool:
        usages = self._removed_usages[statement]
        return len(usages) == get_definition_site(usages[0]).definition_count

    def _remove_definitions(self, statement: Statement) -> Iterator[TextEdit]:
        if self._is_statement_removed(statement):
            yield self._delete_statement(statement)
            return
        content = self._source.content
        previous_end, _ = statement.argument_range
        for start, end in sorted(get_definition_site(usage).item_range for usage in self._removed_usages[statement]):
            separator_start = previous_end + len(content[previous_end:start].rstrip(_ITEM_SEPARATORS))
            follows_comment = self._source.get_lexical_context(separator_start - 1) is LexicalContext.COMMENTS
            if separator_start < start and not follows_comment:
                start = separator_start
            else:
                end = statement.end - len(content[end : statement.end].lstrip(_ITEM_SEPARATORS))
            yield TextEdit(start, end, b"")
            previous_end = end

    def _is_emptied(self, branch: Branch, removals: Iterable[TextEdit]) -> bool:
        code, offset = self._source.masked_code, branch.start
        for removal in sorted(removals):
            if code[offset : removal.start].strip():
                return False
            offset = removal.end
        return not code[offset : branch.end].strip()

    def _restructure_block(
        self, block: ControlBlock, closing_statement: Statement, emptied_branches: set[Branch]
    ) -> Iterator[TextEdit]:
        """Yield the edits that add the new definitions to `block` and remove its empty branches.

        The negated condition of a removed branch is added to the conditions of all following branches.
        """
        negated_conditions: list[bytes] = []
        empty_branch_headers: list[Statement] = []
        is_first = True
        for index, (branch, header) in enumerate(zip(block.branches, block.headers, strict=True)):
            new_definitions = self._new_definitions.get(BranchPosition(block, index), [])
            if branch in emptied_branches and not new_definitions:
                negated_conditions += self._format_conditions(header, negate=True)
                empty_branch_headers.append(header)
                continue
            if negated_conditions:
                conditions = negated_conditions + self._format_conditions(header, negate=False)
                new_header = self._format_header(block, conditions, is_first=is_first)
                yield from self._replace_headers([*empty_branch_headers, header], new_header)
            yield from self._insert_definitions(block, header, branch.end, new_definitions)
            empty_branch_headers, is_first = [], False

        if new_definitions := self._new_definitions.get(BranchPosition(block, len(block.branches)), []):
            new_header = self._format_header(block, negated_conditions, is_first=is_first)
            text = b"".join(self._format_definition(definition, block) for definition in new_definitions)
            if empty_branch_headers:
                yield from self._replace_headers(empty_branch_headers, new_header)
            else:
                text = self._source.get_indentation(closing_statement.start) + new_header + self._source.newline + text
            offset, _ = self._source.get_line_range(closing_statement.start)
            yield TextEdit(offset, offset, text)
        else:
            unused_statements = [*empty_branch_headers, closing_statement] if is_first else empty_branch_headers
            self._replaced_statements.update(unused_statements)
            yield from map(self._delete_statement, unused_statements)

    def _format_conditions(self, header: Statement, *, negate: bool) -> list[bytes]:
        """Return the condition of `header` as a list, which is empty for `else`."""
        if header.keyword == "else":
            return []
        return [self._formatter.format_header_condition(header, negate=negate)]

    def _replace_headers(self, headers: Sequence[Statement], new_header: bytes) -> Iterator[TextEdit]:
        self._replaced_statements.update(headers)
        yield TextEdit(headers[0].start, headers[0].end, new_header)
        yield from map(self._delete_statement, headers[1:])

    def _format_header(self, block: ControlBlock, conditions: list[bytes], *, is_first: bool) -> bytes:
        """Return a branch header for `conditions`, and record the condition if the header opens `block`."""
        condition = self._formatter.format_conjunction(conditions)
        if is_first:
            self._opening_conditions[block] = condition
        format_header = _format_cmake_header if self._source.language is Language.CMAKE else _format_directive_header
        return format_header(self._source, block.opening_statement, condition, is_first=is_first)

    def _insert_definitions(
        self, block: ControlBlock, header: Statement, branch_end: int, definitions: Iterable[_NewDefinition]
    ) -> Iterator[TextEdit]:
        texts_by_offset: dict[int, bytes] = defaultdict(bytes)
        for definition in definitions:
            if get_definition_site(definition.template).target:
                offset, _ = self._source.get_line_range(branch_end)
            else:
                # A directory's definition must precede `add_subdirectory` to be inherited.
                offset = self._find_next_line_start(header.end)
            texts_by_offset[offset] += self._format_definition(definition, block)
        for offset, text in texts_by_offset.items():
            yield TextEdit(offset, offset, text)

    def _format_definition(self, definition: _NewDefinition, block: ControlBlock) -> bytes:
        """Return the line that makes `definition` in a branch of `block`."""
        source, usage = self._source, definition.template
        site = get_definition_site(usage)
        item_start, item_end = site.item_range
        item = source.content[item_start : usage.start] + definition.name + source.content[usage.end : item_end]
        comment = b""
        if self._is_statement_removed(site.statement):
            comment = source.content[site.statement.end : self._find_next_line_start(site.statement.end)].rstrip()
            comment = re.sub(rb"\b%s\b" % usage.name, definition.name, comment)
        old_block = find_enclosing_branch(source, site.statement.start).block or block
        old_block_indentation = source.get_indentation(old_block.opening_statement.start)
        indentation_step = source.get_indentation(site.statement.start).removeprefix(old_block_indentation)
        indentation = source.get_indentation(block.opening_statement.start) + indentation_step
        return indentation + site.standalone_prefix + item + site.standalone_suffix + comment + source.newline

    def _delete_statement(self, statement: Statement) -> TextEdit:
        line_start, _ = self._source.get_line_range(statement.start)
        return TextEdit(line_start, self._find_next_line_start(statement.end), b"")

    def _find_next_line_start(self, offset: int) -> int:
        _, line_end = self._source.get_line_range(offset)
        return min(line_end + 1, len(self._source.content))


def _format_cmake_header(source: SourceFile, opening: Statement, condition: bytes, *, is_first: bool) -> bytes:
    """Return a command with the letter case and the spacing of `opening`."""
    continuation_keyword = b"elseif" if condition else b"else"
    keyword = b"if" if is_first else continuation_keyword
    opening_text = source.content[opening.start : source.content.index(b"(", opening.start)]
    if opening_text.isupper():
        keyword = keyword.upper()
    return b"%s%s(%s)" % (keyword, opening_text[len(b"if") :], condition)


def _format_directive_header(source: SourceFile, opening: Statement, condition: bytes, *, is_first: bool) -> bytes:
    """Return a directive with the spacing of `opening`. An `#ifdef` or `#ifndef` keeps its form if it can."""
    keyword_start, _ = opening.find_keyword_range(source)
    prefix = source.content[opening.start : keyword_start]
    if not is_first:
        return prefix + (b"elif " + condition if condition else b"else")
    presence_test = re.fullmatch(rb"(?P<negation>!?)defined\((?P<name>\w+)\)", condition)
    if presence_test and opening.keyword != "if":
        return prefix + (b"ifndef " if presence_test["negation"] else b"ifdef ") + presence_test["name"]
    return prefix + b"if " + condition
