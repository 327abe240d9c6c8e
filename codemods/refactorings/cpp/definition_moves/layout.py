"""The edits that put a range of statements in another namespace, in the style of their file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from codemods.base.edits import TextEdit
from codemods.base.encoding import encode
from codemods.base.enums import LexicalContext
from codemods.base.name_parts import is_prefix
from codemods.refactorings.cpp.namespace_blocks import (
    count_components,
    get_head,
    has_written_braces,
    is_first_in_block,
    is_last_in_block,
    match_closer,
)
from codemods.refactorings.cpp.rename_map import CppRenameMap
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.qualified_names import QualifiedName, format_qualified_name
from codemods.syntax.source_file import SourceFile

_STATEMENT_TRAILER = re.compile(
    rb"(?:[ \t]*;)*(?:[ \t]*(?://[^\r\n]*|/\*(?:(?!\*/).)*\*/(?=[ \t]*[\r\n])))?", re.DOTALL
)
_BLANK_LINE = re.compile(rb"[^\n]*\n[ \t\r]*\n")


class _Delimiters(NamedTuple):
    opener: bytes
    closer: bytes


def find_range_with_comments(statement: Node) -> tuple[int, int]:
    """Return the range of `statement`, with the comment lines directly above it and the comment after it."""
    source = statement.enclosing_block.tree.source
    trailer = _STATEMENT_TRAILER.match(source.content, statement.end)
    assert trailer
    start = statement.start
    while comment_start := _find_preceding_comment(source, start):
        start = comment_start
    return start, trailer.end()


def _find_preceding_comment(source: SourceFile, offset: int) -> int | None:
    """Return the start of the comment that starts a line and is adjacent to `offset`. A file header is excluded."""
    end = offset
    while end and source.content[end - 1] in b" \t\r\n":
        end -= 1
    comment = source.find_non_code_range(end - 1) if end else None
    if comment is None or comment[2] is not LexicalContext.COMMENTS or source.lf_content.count(b"\n", end, offset) > 1:
        return None
    return comment[0] if source.starts_line(comment[0]) else None


class NamespaceSwitch:
    """The blocks to exit and to enter, to get from `block` to `namespace`."""

    def __init__(self, block: BlockNode, namespace: QualifiedName, renames: CppRenameMap) -> None:
        self._source = block.tree.source
        self._renames = renames
        self._block = block
        self._namespace = namespace
        self.exited_blocks: list[BlockNode] = []
        """Innermost first."""
        while not block.is_root and not self._can_contain_namespace(block):
            self.exited_blocks.append(block)
            block = get_head(block).enclosing_block
        self.common_block = block

    @property
    def is_possible(self) -> bool:
        """Whether the file itself has the braces of each block to exit."""
        is_enclosed = is_prefix(self._get_name(self.common_block), self._namespace)
        return is_enclosed and all(map(has_written_braces, self.exited_blocks))

    def _can_contain_namespace(self, block: BlockNode) -> bool:
        is_transparent = count_components(block) == 0 or get_head(block).text == "inline"
        return not is_transparent and is_prefix(self._get_name(block), self._namespace)

    def _get_name(self, block: BlockNode) -> QualifiedName:
        return self._renames.map_name(self._renames.model.scopes.get_scope_name(block) or ())

    def build_edits(self, start: int, end: int, prologue: Sequence[bytes], *, keeps_block: bool) -> list[TextEdit]:
        """Return the edits around `start` to `end`. `prologue` starts the new block.

        An exited block that would be empty is omitted, unless `keeps_block` requires that it is declared.
        """
        opening_count, opening_start = 0, start
        closing_count, closing_end = 0, end
        for block in self.exited_blocks:
            if not is_last_in_block(block, closing_end):
                break
            closing_count, closing_end = closing_count + 1, match_closer(block).end()
        for block in self.exited_blocks:
            if keeps_block or not is_first_in_block(block, opening_start):
                break
            opening_count, opening_start = opening_count + 1, get_head(block).start
        exited, entered = self._list_exited(), self._list_entered()
        opening = self._join_sections(_list_closers(exited[opening_count:]), _list_openers(entered), prologue)
        closing = self._join_sections(_list_closers(entered), _list_openers(exited[closing_count:]))
        return [
            self._create_opening_edit(opening_start, start, opening),
            self._create_closing_edit(end, closing_end, closing),
        ]

    def build_insertion(self, offset: int, declaration: bytes) -> TextEdit:
        """Return the edit that inserts `declaration`, in the namespace, before the statement at `offset`."""
        exited, entered = self._list_exited(), self._list_entered()
        text = self._join_sections(
            _list_closers(exited),
            [*_list_openers(entered), declaration, *_list_closers(entered)],
            _list_openers(exited),
        )
        return self._create_opening_edit(offset, offset, text)

    def _create_opening_edit(self, start: int, statement_start: int, text: bytes) -> TextEdit:
        source = self._source
        if not source.starts_line(statement_start):
            return TextEdit(start, statement_start, text + source.newline)
        # The statement keeps its indentation.
        end = statement_start - len(source.get_indentation(statement_start))
        if source.starts_line(start):
            start -= len(source.get_indentation(start))
        return TextEdit(start, end, text + self._separator if text else b"")

    def _create_closing_edit(self, statement_end: int, end: int, text: bytes) -> TextEdit:
        source = self._source
        has_following_code = source.content[end : source.get_line_range(end)[1]].strip()
        replacement = self._separator + text if text else b""
        return TextEdit(statement_end, end, replacement + source.newline if has_following_code else replacement)

    @property
    def _separator(self) -> bytes:
        """The line breaks between a namespace line and a statement."""
        is_padded = self._block.is_root or _BLANK_LINE.match(self._source.lf_content, self._block.start)
        return self._source.newline * 2 if is_padded else self._source.newline

    def _join_sections(self, *sections: Sequence[bytes]) -> bytes:
        newline = self._source.newline
        return (newline * 2).join(newline.join(lines) for lines in sections if lines)

    def _list_exited(self) -> list[_Delimiters]:
        return [self._copy_delimiters(block) for block in self.exited_blocks]

    def _copy_delimiters(self, block: BlockNode) -> _Delimiters:
        """Return the delimiters of `block` as the file has them, with the name that the rules give it."""
        head, source = get_head(block), self._source
        indentation = source.get_indentation(head.start)
        opener, closer = source.content[head.start : block.start + 1], match_closer(block)[0]
        old_name = self._renames.model.scopes.get_scope_name(block) or ()
        for old_part, new_part in zip(old_name, self._get_name(block), strict=False):
            opener, closer = (_replace_last_word(text, encode(old_part), encode(new_part)) for text in (opener, closer))
        return _Delimiters(indentation + opener, indentation + closer)

    def _list_entered(self) -> list[_Delimiters]:
        """Return the new blocks, innermost first. An unnamed namespace or a linkage block is entered again."""
        parts = self._namespace[len(self._get_name(self.common_block)) :]
        is_nested_style = any(
            count_components(block) > 1 for block in (*self.exited_blocks, self._block) if not block.is_root
        )
        names = [parts] if is_nested_style and parts else [(part,) for part in reversed(parts)]
        unnamed = [self._copy_delimiters(block) for block in self.exited_blocks if count_components(block) == 0]
        return [*unnamed, *(self._create_delimiters(encode(format_qualified_name(name))) for name in names)]

    def _create_delimiters(self, name: bytes) -> _Delimiters:
        """Return the delimiters of the namespace `name`, in the style of the nearest named block."""
        source, closer = self._source, b"}  // namespace " + name
        blocks = (block for block in (*self.exited_blocks, self.common_block) if has_written_braces(block))
        example = next((block for block in blocks if count_components(block)), None)
        example_name = get_head(example).find_child(NodeKind.NAME) if example else None
        if example is None or example_name is None:
            return _Delimiters(b"namespace %s {" % name, closer)
        example_text = source.content[example_name.start : example_name.end]
        comment = match_closer(example)[1] or b""
        if example_text in comment or not comment:
            closer = b"}" + _replace_last_word(comment, example_text, name)
        indentation = source.get_indentation(get_head(example).start)
        brace = source.content[example_name.end : example.start + 1]
        return _Delimiters(indentation + b"namespace " + name + brace, indentation + closer)


def _replace_last_word(text: bytes, old: bytes, new: bytes) -> bytes:
    return re.sub(rb"(?s)(.*)\b%s\b" % re.escape(old), lambda match: match[1] + new, text, count=1)


def _list_openers(blocks: Sequence[_Delimiters]) -> list[bytes]:
    return [block.opener for block in reversed(blocks)]


def _list_closers(blocks: Sequence[_Delimiters]) -> list[bytes]:
    return [block.closer for block in blocks]
