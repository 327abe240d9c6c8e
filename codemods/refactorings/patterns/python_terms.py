"""The terms of a Python syntax tree. Layout, parentheses and quote style are not among them."""

import ast
import re
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from codemods.refactorings.patterns.terms import Term, TermRole
from codemods.syntax.python.symbol_table import ModuleSyntax
from codemods.syntax.python.syntax_tree import FUNCTIONS

_FUNCTION_FIELDS = ("decorator_list", "name", "type_params", "args", "returns", "body")
_FIELDS_IN_SOURCE_ORDER: dict[type[ast.AST], tuple[str, ...]] = {
    ast.FunctionDef: _FUNCTION_FIELDS,
    ast.AsyncFunctionDef: _FUNCTION_FIELDS,
    ast.ClassDef: ("decorator_list", "name", "type_params", "bases", "body"),
    ast.Call: ("func", "args"),
    ast.Dict: ("values",),
    ast.IfExp: ("body", "test", "orelse"),
    ast.Name: (),
    ast.Constant: (),
}
_IGNORED_FIELDS = frozenset({"ctx", "type_comment", "simple"})
_OPERATOR_FIELDS = frozenset({"op", "ops"})
_IDENTIFIER = re.compile(rb"[\w\x80-\xff]+")


class Part(NamedTuple):
    """The node of a term for which `ast` has none: a list, an identifier, a parameter or an item of a dict."""

    owner: ast.AST
    children: Sequence[Term]


class TermBuilder:
    def __init__(self, module: ModuleSyntax) -> None:
        self._source, self._tree = module.source, module.tree
        self.parents: dict[ast.AST, ast.AST] = {}
        """The parent of each node that has a term."""
        self._children: dict[ast.AST, list[Term]] = {}
        self._left_operands: dict[ast.BoolOp, ast.expr] = {}
        self._chain_ranges: dict[ast.AST, tuple[int, int]] = {}

    def create_term(self, node: ast.AST, parent: ast.AST) -> Term:
        """Return the term of `node`, which is a child of `parent`."""
        self.parents[node] = parent
        start, end = self._get_range(node)
        if self.is_bare_generator(node):
            code = self._source.masked_code[start + 1 : end - 1]
            start, end = end - 1 - len(code.lstrip()), start + 1 + len(code.rstrip())
        return Term(self._get_label(node), start, end, node, self.get_role(node))

    def get_left_operand(self, node: ast.BoolOp) -> ast.expr:
        """Return all operands of `node` but the last as one node, since `a or b or c` means `(a or b) or c`."""
        if len(node.values) == 2:
            return node.values[0]
        if node not in self._left_operands:
            operand = self._left_operands[node] = ast.BoolOp(node.op, node.values[:-1])
            end = self._tree.get_range(operand.values[-1])[1]
            self._chain_ranges[operand] = self.balance_range(self._get_range(node)[0], end)
        return self._left_operands[node]

    def insert_left_operands(self, nodes: Sequence[ast.AST], offset: int) -> Iterator[ast.AST]:
        """Yield the nested `nodes`, with each left operand of a chain of `and` or `or` that contains `offset`."""
        for node in nodes:
            yield node
            while isinstance(node, ast.BoolOp) and len(node.values) > 2:
                node = self.get_left_operand(node)
                if offset >= self._chain_ranges[node][1]:
                    break
                yield node

    def locate_statement(self, statement: ast.stmt) -> tuple[list[ast.stmt], int]:
        """Return the block that contains `statement`, which has a term, and its index there."""
        parent, get_range = self.parents[statement], self._tree.get_range
        for field in ("body", "orelse", "finalbody"):
            block = getattr(parent, field, [])
            index = bisect_left(block, get_range(statement), key=get_range)
            if block[index : index + 1] == [statement]:
                break
        return block, index

    def get_role(self, node: ast.AST) -> TermRole:
        """Return the role of `node`. An unpacked argument is not one expression, so `$NAME` does not match it."""
        if isinstance(node, ast.stmt):
            return TermRole.STATEMENT
        if isinstance(node, ast.keyword | ast.Starred):
            return TermRole.KEYWORD_ARGUMENT
        return TermRole.NAME if split_dotted_name(node) else TermRole.OTHER

    def is_bare_generator(self, node: ast.AST) -> bool:
        """Return whether `node` is a generator expression whose parentheses are those of a call."""
        parent = self.parents.get(node)
        if not (isinstance(node, ast.GeneratorExp) and isinstance(parent, ast.Call)):
            return False
        return self._tree.get_range(node)[1] == self._tree.get_range(parent)[1]

    def list_children(self, term: Term) -> Sequence[Term]:
        """Return the children of `term` in the order of the source."""
        node = term.node
        if isinstance(node, Part):
            return node.children
        if node not in self._children:
            children: list[Term] = []
            for field in _list_fields(node):
                offset = children[-1].end if children else term.start
                children += self._iter_field_terms(node, field, offset)
            self._children[node] = children
        return self._children[node]

    def _iter_field_terms(self, node: Any, field: str, offset: int) -> Iterator[Term]:
        """Yield the term of the `field` of `node`, if it has one. It starts at or after `offset`."""
        value = getattr(node, field, None)
        if isinstance(value, str):
            yield self._create_identifier(node, value, self._find_identifier_offset(node, offset))
        elif isinstance(value, list | ast.arguments):
            items = self._list_items(node, field, offset)
            start, end = (items[0].start, items[-1].end) if items else (offset, offset)
            yield Term(list, start, end, Part(node, items), TermRole.LIST)
        elif isinstance(value, ast.AST):
            yield self.create_term(value, node)

    def _list_items(self, node: Any, field: str, offset: int) -> list[Term]:
        value = getattr(node, field)
        if isinstance(value, ast.arguments):
            return self._list_parameters(value, node)
        if isinstance(node, ast.BoolOp):
            value = [self.get_left_operand(node), value[-1]]
        if isinstance(node, ast.Dict):
            return [self._create_dict_item(node, *item) for item in zip(node.keys, node.values, strict=True)]
        if isinstance(node, ast.Call | ast.ClassDef) and field in ("args", "bases"):
            value = sorted([*value, *node.keywords], key=self._tree.get_range)
        items: list[Term] = []
        for item in value:
            is_identifier = isinstance(item, str)
            items.append(self._create_identifier(node, item, offset) if is_identifier else self.create_term(item, node))
            offset = items[-1].end
        return items

    def _find_identifier_offset(self, node: ast.AST, offset: int) -> int:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            return self._tree.get_name_start(node)
        return offset

    def _create_identifier(self, owner: ast.AST, name: str, offset: int) -> Term:
        """Return the term of the first `name` from `offset`. It equals a variable of that name."""
        code, owner_end = self._source.masked_code, self._get_range(owner)[1]
        text = name.encode()
        for word in _IDENTIFIER.finditer(code, offset, owner_end):
            if word[0] == text.partition(b".")[0]:
                return Term((ast.Name, name), word.start(), word.start() + len(text), Part(owner, ()))
        return Term((ast.Name, name), offset, offset, Part(owner, ()))

    def _create_dict_item(self, node: ast.Dict, key: ast.expr | None, value: ast.expr) -> Term:
        children = [self.create_term(child, node) for child in (key, value) if child]
        start = children[0].start if key else self._source.masked_code.rfind(b"**", 0, children[0].start)
        return Term((ast.Dict, len(children)), *self.balance_range(start, children[-1].end), Part(node, children))

    def _list_parameters(self, arguments: ast.arguments, function: ast.AST) -> list[Term]:
        """Return the parameters, each with its default, and the markers `/` and `*`."""
        positional = [*arguments.posonlyargs, *arguments.args]
        defaults = dict(zip(reversed(positional), reversed(arguments.defaults), strict=False))
        terms = [self._create_parameter(function, parameter, defaults.get(parameter)) for parameter in positional]
        code = self._source.masked_code
        if count := len(arguments.posonlyargs):
            terms.insert(count, _create_marker(function, code.find(b"/", terms[count - 1].end), "/"))
        if arguments.vararg:
            terms.append(self._create_parameter(function, arguments.vararg, None, b"*"))
        elif arguments.kwonlyargs:
            offset = code.rfind(b"*", 0, self._tree.get_range(arguments.kwonlyargs[0])[0])
            terms.append(_create_marker(function, offset, "*"))
        for parameter, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
            terms.append(self._create_parameter(function, parameter, default))
        if arguments.kwarg:
            terms.append(self._create_parameter(function, arguments.kwarg, None, b"**"))
        return terms

    def _create_parameter(
        self, function: ast.AST, parameter: ast.arg, default: ast.expr | None, prefix: bytes = b""
    ) -> Term:
        start, _ = self._tree.get_range(parameter)
        name = self._create_identifier(parameter, parameter.arg, start)
        children = [name, *(self.create_term(child, function) for child in (parameter.annotation, default) if child)]
        if len(children) == 1 and not prefix:
            return name
        start = self._source.masked_code.rfind(prefix, 0, start)
        label = ast.arg, prefix, default is None
        return Term(label, *self.balance_range(start, children[-1].end), Part(function, children))

    def _get_range(self, node: Any) -> tuple[int, int]:
        if node in self._chain_ranges:
            return self._chain_ranges[node]
        code = self._source.masked_code
        if hasattr(node, "end_lineno"):
            start, end = self._tree.get_range(node)
            if decorators := getattr(node, "decorator_list", None):
                start = code.rfind(b"@", 0, self._tree.get_range(decorators[0])[0])
            return start, end
        ranges = [self._get_range(child) for child in ast.iter_child_nodes(node)]
        start, end = min(ranges)[0], max(ranges)[1]
        if isinstance(node, ast.comprehension):
            start = code.rfind(b"async" if node.is_async else b"for", 0, start)
        elif isinstance(node, ast.match_case):
            start = code.rfind(b"case", 0, start)
        return self.balance_range(start, end)

    def balance_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range with the parentheses that enclose its first and its last expression."""
        code = self._source.masked_code
        depth = 0
        for parenthesis in re.findall(rb"[()]", code[start:end]):
            if parenthesis == b"(":
                depth += 1
            elif depth:
                depth -= 1
            else:
                start = code.rfind(b"(", 0, start)
        for _ in range(depth):
            end = code.find(b")", end) + 1
        return start, end

    def _get_label(self, node: Any) -> Hashable:
        if isinstance(node, ast.Name):
            return ast.Name, node.id
        if isinstance(node, ast.Constant):
            return ast.Constant, type(node.value).__name__, node.value
        if isinstance(node, ast.JoinedStr):
            return ast.JoinedStr, self._list_format_specifications(node)
        if isinstance(node, (*FUNCTIONS, ast.Attribute, ast.Call, ast.ClassDef)):
            return type(node).__name__
        if isinstance(node, ast.If) and self._source.content.startswith(b"elif", self._tree.get_range(node)[0]):
            return "elif"
        return type(node), *(
            _describe_field(field, getattr(node, field, None)) for field in _list_fields(node, includes_operators=True)
        )

    def _list_format_specifications(self, node: ast.JoinedStr) -> tuple[bytes, ...]:
        """Return the text between the expression of each field and the next brace, such as `!r`."""
        specifications = []
        for value in node.values:
            start, end = self._tree.get_range(value)
            if start < end:
                text = self._source.content[end : self._source.content.find(b"}", end)]
                specifications.append(text.partition(b"{")[0].lstrip(b" )"))
        return tuple(specifications)


def split_dotted_name(node: object) -> tuple[str, ...]:
    """Return the identifiers of `node` if it is a variable or a chain of attributes of one, and otherwise ()."""
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return (node.id, *reversed(attributes)) if isinstance(node, ast.Name) else ()


def _create_marker(function: ast.AST, offset: int, marker: str) -> Term:
    return Term(marker, offset, offset + 1, Part(function, ()), TermRole.KEYWORD_ARGUMENT)


def _list_fields(node: ast.AST, *, includes_operators: bool = False) -> Sequence[str]:
    fields = _FIELDS_IN_SOURCE_ORDER.get(type(node), node._fields)
    excluded = _IGNORED_FIELDS if includes_operators else _IGNORED_FIELDS | _OPERATOR_FIELDS
    return [field for field in fields if field not in excluded]


def _describe_field(field: str, value: Any) -> Hashable:
    """Return what the children of a node do not show of its `field`: an operator, a number, or that it is absent."""
    if field in _OPERATOR_FIELDS:
        return tuple(type(operator).__name__ for operator in (value if isinstance(value, list) else [value]))
    return value if value is None or isinstance(value, int) else ...
