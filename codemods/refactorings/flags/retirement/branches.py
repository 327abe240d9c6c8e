"""The removal of dead branches from the conditionals of one CMake or C++ file."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codemods.base.edits import DeadCodeEdit, TextEdit, apply_edits_in_range
from codemods.base.enums import Language
from codemods.refactorings.flags.retirement.conditions import Simplification, simplify_condition, substitute_constants
from codemods.refactorings.flags.retirement.layout import (
    delete_statements,
    iter_dedent_edits,
    measure_indentation,
    merge_overlapping_edits,
    skip_indentation_backward,
)
from codemods.refactorings.flags.retirement.model import RetiredName, RetiredNames, Rewrite
from codemods.semantic.build_flags.classifier import classify_usage
from codemods.semantic.build_flags.usages import PRESENCE_DIRECTIVES
from codemods.syntax.boolean_expression import Condition
from codemods.syntax.conditionals import (
    Branch,
    ControlBlock,
    Statement,
    parse_conditional_tree,
    parse_statement_condition,
    parse_statements,
)
from codemods.syntax.cpp.lexer import find_directive_end
from codemods.syntax.source_file import SourceFile


class _LiveBranch(NamedTuple):
    branch: Branch
    header: Statement
    condition: Simplification


class BranchPruner:
    """Collects the rewrites of the blocks that test a retired flag, or that the deletion of its settings empties."""

    def __init__(self, source: SourceFile, names: RetiredNames, statement_rewrites: Sequence[Rewrite]) -> None:
        self.rewrites: list[Rewrite] = []
        self.undecided_names: list[RetiredName] = []
        self.dead_ranges: list[tuple[int, int]] = []
        """The bodies of the branches that no build with the retired values takes."""
        self._source = source
        self._names = names
        self._is_cmake = source.language is Language.CMAKE
        self._statement_edits = sorted(edit for rewrite in statement_rewrites for edit in rewrite.edits)
        self._prune_nested_blocks(parse_conditional_tree(source))

    def _prune_nested_blocks(self, branch: Branch) -> list[TextEdit]:
        """Return the edits of the blocks in `branch`, at any depth."""
        edits = []
        for block in branch.blocks:
            closing = block.closing_statement
            if closing and self._names.find_in_range(block.opening_statement.start, self._find_end(closing)):
                edits += self._prune_block(block, closing)
        return edits

    def _prune_block(self, block: ControlBlock, closing: Statement) -> list[TextEdit]:
        if not (block.is_conditional or block.opening_statement.keyword == "while"):
            return [edit for branch in block.branches for edit in self._prune_nested_blocks(branch)]
        live_branches = list(self._iter_live_branches(block))
        reachable_branches = {live.branch for live in live_branches}
        self.dead_ranges += (
            (branch.start, branch.end) for branch in block.branches if branch not in reachable_branches
        )
        body_edits = {live.branch: self._prune_nested_blocks(live.branch) for live in live_branches}
        while block.is_conditional and live_branches and self._is_emptied(live_branches[-1].branch, body_edits):
            live_branches.pop()
        edits = list(self._iter_block_edits(block, closing, live_branches))
        if edits:
            self.rewrites.append(Rewrite(block.opening_statement.start, self._find_end(closing), edits))
        return edits + [edit for nested_edits in body_edits.values() for edit in nested_edits]

    def _iter_live_branches(self, block: ControlBlock) -> Iterator[_LiveBranch]:
        for branch, header in zip(block.branches, block.headers, strict=True):
            condition = self._simplify_header(header, branch)
            self.undecided_names += condition.undecided_names
            if condition.value is not False:
                yield _LiveBranch(branch, header, condition)
            if condition.value:
                return

    def _simplify_header(self, header: Statement, branch: Branch) -> Simplification:
        if header.keyword == "else":
            return Simplification(True)
        start, end = header.argument_range
        if not self._is_cmake:
            # A comment that spans lines does not end the directive.
            end += len(self._source.masked_code[end : self._find_end(header)].rstrip())
        names = self._names.find_in_range(start, end)
        if not names:
            return Simplification(None)
        if header.keyword in PRESENCE_DIRECTIVES:
            return Simplification(names[0].value ^ header.keyword.endswith("ndef"))
        if end > header.argument_range[1]:
            return Simplification(None, undecided_names=names)
        content = self._source.content
        condition = parse_statement_condition(self._source, header)
        result = simplify_condition(content, condition, self._names)
        if result.value is not False and self._has_used_captures(condition, branch):
            return substitute_constants(content, condition, self._names)
        return result

    def _has_used_captures(self, condition: Condition, branch: Branch) -> bool:
        """Return whether `branch` reads the groups that a `MATCHES` in `condition` captures as a side effect."""
        has_match = any(token.text == b"MATCHES" for token in condition.tokens)
        return has_match and self._source.content.find(b"CMAKE_MATCH_", branch.start, branch.end) >= 0

    def _is_emptied(self, branch: Branch, body_edits: dict[Branch, list[TextEdit]]) -> bool:
        """Return whether `branch` has edits, and only white space remains after them."""
        assert branch.header
        start, end = self._find_end(branch.header), branch.end
        first_index, end_index = (bisect_left(self._statement_edits, (offset,)) for offset in (start, end))
        edits = [*body_edits[branch], *self._statement_edits[first_index:end_index]]
        if not edits:
            return False
        return not apply_edits_in_range(self._source.content, start, end, merge_overlapping_edits(edits)).strip()

    def _iter_block_edits(
        self, block: ControlBlock, closing: Statement, live_branches: Sequence[_LiveBranch]
    ) -> Iterator[TextEdit]:
        source = self._source
        if not live_branches:
            yield delete_statements(source, block.opening_statement.start, closing.end)
            return
        retained_branches = {live.branch for live in live_branches}
        for branch, header in zip(block.branches, block.headers, strict=True):
            if branch not in retained_branches:
                start, end = (skip_indentation_backward(source, offset) for offset in (header.start, branch.end))
                yield DeadCodeEdit(start, end, b"")
        first = live_branches[0]
        if first.condition.value and block.is_conditional:
            yield delete_statements(source, first.header.start, first.header.end)
            yield delete_statements(source, closing.start, closing.end)
            yield from self._iter_dedent_edits(first)
        else:
            yield from self._iter_header_edits(block, closing, live_branches)

    def _iter_header_edits(
        self, block: ControlBlock, closing: Statement, live_branches: Sequence[_LiveBranch]
    ) -> Iterator[TextEdit]:
        """Yield the edits of the statements of a block that remains."""
        first = live_branches[0]
        opening_edits = first.condition.edits
        if first.condition.value:
            # Unlike TRUE, 1 is a constant under every policy.
            opening_edits = [TextEdit(*first.header.argument_range, b"1")]
        yield from opening_edits
        is_promoted = first.header is not block.opening_statement
        if is_promoted:
            keyword_start, _ = self._find_keyword_range(first.header)
            yield TextEdit(keyword_start, keyword_start + first.header.keyword.index("if"), b"")
        for live in live_branches[1:]:
            yield from live.condition.edits
            if live.condition.value and live.header.keyword != "else":
                yield self._convert_to_else(live.header)
        for statement in (*(live.header for live in live_branches), closing):
            if not self._is_cmake:
                yield from self._iter_comment_edits(statement)
            elif statement is closing or statement.keyword == "else":
                start, end = statement.argument_range
                if start < end and (is_promoted or opening_edits or self._names.find_in_range(start, end)):
                    # CMake warns unless the arguments repeat the opening condition.
                    text = apply_edits_in_range(self._source.content, *first.header.argument_range, opening_edits)
                    yield DeadCodeEdit(start, end, text)

    def _convert_to_else(self, header: Statement) -> TextEdit:
        start, _ = self._find_keyword_range(header)
        if self._is_cmake:
            return DeadCodeEdit(start + len(b"else"), header.end, b"()")
        return DeadCodeEdit(start, header.end, b"else")

    def _iter_comment_edits(self, directive: Statement) -> Iterator[TextEdit]:
        """Yield the edits of a comment that repeats a retired condition after `#else` or `#endif`."""
        source, end = self._source, self._find_end(directive)
        names = self._names.find_in_range(directive.end, end)
        if not names or directive.keyword not in ("else", "endif"):
            return
        usage = classify_usage(source, names[0].start, names[0].end)
        if usage.condition and (edits := simplify_condition(source.content, usage.condition, self._names).edits):
            yield from edits
        elif not usage.has_description:
            yield DeadCodeEdit(directive.end, directive.end + len(source.content[directive.end : end].rstrip()), b"")

    def _iter_dedent_edits(self, live: _LiveBranch) -> Iterator[TextEdit]:
        source, start, end = self._source, live.branch.start, live.branch.end
        all_statements = parse_statements(source)
        first_index, end_index = (bisect_left(all_statements, (offset,)) for offset in (start, end))
        statements = all_statements[first_index:end_index]
        if not statements:
            return
        if not self._is_cmake:
            offsets = [statement.start + len(b"#") for statement in statements]
            old_width = min(measure_indentation(source, offset) for offset in offsets)
            yield from iter_dedent_edits(source, offsets, old_width, measure_indentation(source, live.header.start + 1))
            # Code is indented by its braces, and not by the directives around it.
            if re.search(rb"(?m)(?<!\\\n)^[ \t]*[^#\s]", source.masked_code[start:end]):
                return
        line_starts = [start + newline.end() for newline in re.finditer(rb"\n", source.lf_content[start:end])]
        old_width = min(len(source.get_indentation(statement.start)) for statement in statements)
        yield from iter_dedent_edits(
            source, line_starts[:-1], old_width, len(source.get_indentation(live.header.start))
        )

    def _find_keyword_range(self, header: Statement) -> tuple[int, int]:
        if self._is_cmake:
            return header.start, header.start + len(header.keyword)
        return header.find_keyword_range(self._source)

    def _find_end(self, statement: Statement) -> int:
        """Return the end of `statement`, which for a directive includes its trailing comment."""
        return statement.end if self._is_cmake else find_directive_end(self._source, statement.end)
