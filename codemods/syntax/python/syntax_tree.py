"""A syntax tree with its source text, and the node types that open a scope."""

import ast
import re

from codemods.syntax.python.node_index import NodeIndex
from codemods.syntax.python.parser import ParseResult

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DEFINITION_KEYWORD = re.compile(rb"(?:async[\s\\]+)?\w+[\s\\]+")


class SyntaxTree(NodeIndex):
    def __init__(self, content: bytes, parsed: ParseResult) -> None:
        super().__init__(parsed.tree, parsed.line_starts)
        self.content = content

    def get_name_start(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> int:
        """Return the offset of the name of a function or class."""
        start, _ = self.get_range(node)
        keyword = _DEFINITION_KEYWORD.match(self.content, start)
        return keyword.end() if keyword else start
