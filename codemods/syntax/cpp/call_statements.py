"""Finds a statement that starts with a call by its adjacent tokens, so that the file's braces need no matching."""

import re

from codemods.syntax.cpp.blocks import Block, NestingError
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.parser import Parser
from codemods.syntax.cpp.parser_base import BacktrackingLimitError, ParseError
from codemods.syntax.cpp.syntax_tree import SyntaxTree
from codemods.syntax.cpp.tokens import Tokens
from codemods.syntax.source_file import SourceFile

# A brace, a directive or a line continuation needs the file's tree.
_CALL_STATEMENT = re.compile(rb"(\w++)\([^;{}#\\]*+;")
_CLASS_HEAD = re.compile(rb"(?:class|struct|union)\s++(?:[A-Z_\d]++\s++)?\Z")
_LOOKBEHIND_BYTES = 200


class CallStatements:
    def __init__(self, source: SourceFile) -> None:
        self._code = source.masked_code
        self._empty_tree = SyntaxTree(source, {}, None, NodeKind.COMPOUND, (self._code, 0, 0))
        self._is_class_by_name: dict[bytes, bool] = {}

    def find_end(self, start: int) -> int | None:
        """Return the end of the statement whose first token is the callee at `start`, or None if that is uncertain."""
        code = self._code
        statement = _CALL_STATEMENT.match(code, start)
        preceding_code = code[max(0, start - _LOOKBEHIND_BYTES) : start].rstrip()
        if statement is None or not preceding_code.endswith((b";", b"{", b"}")):
            return None
        is_balanced = statement[0].count(b"(") == statement[0].count(b")")
        return statement.end() if is_balanced and not self._is_class(statement[1]) else None

    def _is_class(self, name: bytes) -> bool:
        """Return whether the file has a class `name`, whose constructor's declaration looks like a call."""
        if name not in self._is_class_by_name:
            offsets = (match.start() for match in re.finditer(name + rb"\s*+(?:[:{]|final)", self._code))
            heads = (_CLASS_HEAD.search(self._code, max(0, end - _LOOKBEHIND_BYTES), end) for end in offsets)
            self._is_class_by_name[name] = any(heads)
        return self._is_class_by_name[name]

    def find_node(self, start: int) -> Node | None:
        """Return the innermost node at `start`, whose ancestors end at its statement, or None as `find_end` does."""
        end = self.find_end(start)
        if end is None:
            return None
        block = BlockNode(NodeKind.COMPOUND, Block(start, start, end), self._empty_tree)
        try:
            parser = Parser(Tokens(self._code, [(start, end)]), block)
            statement = Node(NodeKind.EXPRESSION_STATEMENT, start, end, [parser.parse_comma_expression()])
            parser.expect(";")
        except (ParseError, NestingError, BacktrackingLimitError, RecursionError):
            return None
        statement.parent = block
        parser.restore_parents([statement])
        return self._empty_tree.find_node(start, statement)
