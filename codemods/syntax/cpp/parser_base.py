"""The parser's position in the tokens, its backtracking and recovery, and the grammar of names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from codemods.syntax.cpp.keywords import CPP_ONLY_KEYWORDS
from codemods.syntax.cpp.nodes import BlockNode, Node, NodeKind
from codemods.syntax.cpp.tokens import BLOCK_TOKEN, END_TOKEN, TokenKind, Tokens, is_macro_style

ParseFunction = Callable[[], Node]

_NAME_START_TOKENS = frozenset({"::", "operator", "decltype"})
# In an expression, `a < b > c` is a comparison unless one of these follows the `>`.
_TEMPLATE_ID_FOLLOWERS = frozenset(
    {*"( ) :: ; , > ] ... ? : && || == != = . -> <<< + - * / % & | ^ < << <= >= and or".split(), BLOCK_TOKEN, END_TOKEN}
)
_MAX_NODES_PER_TOKEN = 25
_MAX_NAME_COMPONENTS = 64  # Lookup recurses once for each.
_C_IDENTIFIER_TOKEN = "identifier"


class ParseError(Exception):
    """The tokens at the current position do not have the expected form."""


class BacktrackingLimitError(Exception):
    """The parser has built more nodes than `_MAX_NODES_PER_TOKEN` allows."""


class ParserBase(ABC):
    """A backtracking parser without a symbol table. Memoized lists and a node limit keep its time linear."""

    def __init__(self, tokens: Tokens, enclosing_block: BlockNode) -> None:
        self.tokens = tokens
        self.texts = tokens.texts
        self.kinds = tokens.kinds
        self.index = 0
        self.enclosing_block = enclosing_block
        self.is_in_template_arguments = False
        self.has_errors = False
        self._remaining_node_count = _MAX_NODES_PER_TOKEN * len(self.texts)
        self._has_reused_nodes = False
        """Whether a memoized node got a second parent, which may be from a discarded attempt."""
        self._memo: dict[tuple[int, NodeKind], tuple[Node | None, int]] = {}
        self.is_c = enclosing_block.tree.source.path.endswith(".c")
        if self.is_c:
            self._demote_cpp_keywords()

    def _demote_cpp_keywords(self) -> None:
        """Make the grammar see an identifier in each keyword that C lacks. `tokens` keeps the spelling."""
        self.texts, self.kinds = list(self.texts), list(self.kinds)
        for index, text in enumerate(self.texts):
            if text in CPP_ONLY_KEYWORDS:
                self.texts[index], self.kinds[index] = _C_IDENTIFIER_TOKEN, TokenKind.IDENTIFIER

    @abstractmethod
    def parse_expression(self) -> Node:
        """Return an assignment expression, which has no comma operator."""

    @abstractmethod
    def parse_constraint(self) -> Node:
        """Return the expression of a requires-clause."""

    @abstractmethod
    def parse_arguments(self, kind: NodeKind = NodeKind.ARGUMENTS) -> Node:
        """Return the bracketed arguments of a function or a macro."""

    @abstractmethod
    def parse_type_id(self) -> Node:
        """Return a type without a declared name."""

    @abstractmethod
    def parse_argument_statements(self) -> Node:
        """Return the statements that form one macro argument."""

    def peek(self, distance: int = 0) -> str:
        """Return the text of the token `distance` after the current one."""
        return self.texts[self.index + distance]

    def is_identifier(self, distance: int = 0) -> bool:
        """Return whether the token `distance` after the current one is an identifier."""
        return self.kinds[self.index + distance] is TokenKind.IDENTIFIER

    def is_at_name(self) -> bool:
        """Return whether a name starts at the current token."""
        return self.kinds[self.index] is TokenKind.IDENTIFIER or self.texts[self.index] in _NAME_START_TOKENS

    def accept(self, text: str) -> bool:
        """Consume the current token if it is `text`, and return whether it was."""
        if self.texts[self.index] != text:
            return False
        self.index += 1
        return True

    def expect(self, text: str) -> None:
        """Consume the current token, which must be `text`."""
        if not self.accept(text):
            raise ParseError

    def skip_group(self, index: int) -> int:
        """Return the index after the token at `index`, or after its closing bracket."""
        return self.tokens.closing_indexes.get(index, index) + 1

    def skip_macro(self, index: int) -> int:
        """Return the index after the identifier at `index` and its parenthesized arguments, if it has any."""
        return self.skip_group(index + 1) if self.texts[index + 1] == "(" else index + 1

    def create_node(self, kind: NodeKind, first_index: int, children: Sequence[Node] = (), text: str = "") -> Node:
        """Return the node of the tokens from `first_index` to the current one, which is excluded."""
        self._remaining_node_count -= 1
        if self._remaining_node_count < 0 and kind is not NodeKind.ERROR:
            raise BacktrackingLimitError
        spans = self.tokens.spans
        start = spans[first_index][0]
        return Node(kind, start, spans[self.index - 1][1] if self.index > first_index else start, children, text)

    def create_error(self, first_index: int) -> Node:
        """Return the node of the skipped tokens from `first_index` to the current one."""
        self.has_errors = True
        return self.create_node(NodeKind.ERROR, first_index)

    def parse_token(self, kind: NodeKind) -> Node:
        """Return the current token as a leaf of `kind`."""
        index = self.index
        self.index += 1
        start, end = self.tokens.spans[index]
        return Node(kind, start, end, (), self.tokens.texts[index])

    def parse_block(self, kind: NodeKind, grammar: NodeKind | None = None) -> Node:
        """Return the block at the current token, whose content is not parsed yet."""
        self.expect(BLOCK_TOKEN)
        return BlockNode(kind, self.tokens.blocks[self.index - 1], self.enclosing_block.tree, grammar)

    def attempt(self, parse: ParseFunction) -> Node | None:
        """Return the result of `parse`, or None with the position unchanged if it fails."""
        index = self.index
        try:
            return parse()
        except ParseError:
            self.index = index
            return None

    def restore_parents(self, roots: Sequence[Node]) -> None:
        """Link each node under `roots` to its parent again: a discarded attempt may have adopted a memoized node."""
        if not self._has_reused_nodes:
            return
        pending = list(roots)
        while pending:
            node = pending.pop()
            for child in node.children:
                child.parent = node
            pending += node.children

    def parse_list(self, kind: NodeKind, alternatives: Sequence[ParseFunction]) -> Node:
        """Return the comma-separated items in the brackets at the current token. An invalid item is an ERROR."""
        first_index = self.index
        closing_index = self.tokens.closing_indexes.get(first_index)
        if closing_index is None:
            raise ParseError
        node = self._memo.get((first_index, kind), (None, 0))[0]
        if node is None:
            was_in_template_arguments, self.is_in_template_arguments = self.is_in_template_arguments, False
            self.index += 1
            items = self.parse_items(closing_index, alternatives)
            self.is_in_template_arguments = was_in_template_arguments
            self.index = closing_index + 1
            node = self.create_node(kind, first_index, items)
            self._memo[first_index, kind] = node, self.index
        else:
            self._has_reused_nodes = True
        self.index = closing_index + 1
        return node

    def parse_items(self, end_index: int, alternatives: Sequence[ParseFunction]) -> list[Node]:
        """Return the comma-separated items before `end_index`, each from the first of `alternatives` that fits."""
        items = []
        while self.index < end_index:
            if not self.accept(","):
                items.append(self._parse_item(end_index, alternatives))
        return items

    def _parse_item(self, end_index: int, alternatives: Sequence[ParseFunction]) -> Node:
        first_index = self.index
        for parse in alternatives:
            item = self.attempt(parse)
            is_complete = self.index == end_index or (first_index < self.index < end_index and self.peek() == ",")
            if item and is_complete:
                return item
            self.index = first_index
        while self.index < end_index and self.peek() != ",":
            self.index = self.skip_group(self.index)
        return self.create_error(first_index)

    def parse_name(self, *, is_expression: bool = False) -> Node:
        """Return a possibly qualified name. With `is_expression`, a `<` may be a comparison."""
        first_index = self.index
        is_global = self.accept("::")
        components = [self._parse_component(is_expression)]
        while self.texts[self.index] == "::" and self.peek(1) != "*" and not self._is_macro_before_global_name():
            if len(components) >= _MAX_NAME_COMPONENTS:
                raise ParseError
            self.index += 1
            if self.peek() in ("template", "inline"):
                self.index += 1
            components.append(self._parse_component(is_expression))
        return self.create_node(NodeKind.NAME, first_index, components, "::" if is_global else "")

    def _is_macro_before_global_name(self) -> bool:
        """Return whether the current `::` is spaced as in `API ::a::b`."""
        (_, previous_end), (start, end), (next_start, _) = self.tokens.spans[self.index - 1 : self.index + 2]
        return previous_end < start and end == next_start and is_macro_style(self.peek(-1))

    def _parse_component(self, is_expression: bool) -> Node:
        kind = NodeKind.DESTRUCTOR_NAME if self.accept("~") else NodeKind.IDENTIFIER
        first_index, text = self.index, self.tokens.texts[self.index]
        if self.kinds[first_index] is not TokenKind.IDENTIFIER:
            return self._parse_keyword_component()
        if self.texts[first_index + 1] == "(" and self.is_at_macro_qualifier():
            return self._parse_macro_qualifier()
        self.index += 1
        if self.index not in self.tokens.angle_indexes:
            start, end = self.tokens.spans[first_index]
            return Node(kind, start, end, (), text)
        arguments = self.find_template_arguments()
        if arguments and is_expression and self.peek() not in _TEMPLATE_ID_FOLLOWERS:
            self.index, arguments = first_index + 1, None
        return self.create_node(kind, first_index, [arguments] if arguments else (), text)

    def is_at_macro_qualifier(self) -> bool:
        """Return whether the current token starts a macro call that is a qualifier, as in `SCOPE(a)::b`."""
        next_index, spans = self.skip_macro(self.index), self.tokens.spans
        is_call = next_index > self.index + 1 and is_macro_style(self.peek())
        return is_call and self.texts[next_index] == "::" and spans[next_index - 1][1] == spans[next_index][0]

    def _parse_macro_qualifier(self) -> Node:
        """Return the macro call as the operand of a DECLTYPE, since only its expansion has the scope."""
        first_index = self.index
        name = self.create_node(NodeKind.NAME, first_index, [self.parse_token(NodeKind.IDENTIFIER)])
        call = self.create_node(NodeKind.CALL, first_index, [name, self.parse_arguments()])
        operands = self.create_node(NodeKind.ARGUMENTS, first_index, [call])
        return self.create_node(NodeKind.DECLTYPE, first_index, [operands])

    def _parse_keyword_component(self) -> Node:
        first_index = self.index
        if self.accept("decltype"):
            return self.create_node(NodeKind.DECLTYPE, first_index, [self.parse_arguments()])
        self.expect("operator")
        if self.peek() in ("(", "["):
            self.index = self.skip_group(self.index)
        elif self.accept("new") or self.accept("delete"):
            if self.peek() == "[":
                self.index = self.skip_group(self.index)
        elif self.kinds[self.index] in (TokenKind.IDENTIFIER, TokenKind.KEYWORD) or self.peek() == "::":
            return self.create_node(NodeKind.OPERATOR_NAME, first_index, [self.parse_conversion_type()], "operator")
        elif self.peek() != END_TOKEN:
            self.index += 2 if self.peek() == ">" and self.peek(1) in (">", ">=") else 1
        text = "".join(self.texts[first_index : self.index])
        arguments = self.find_template_arguments() if self.index in self.tokens.angle_indexes else None
        return self.create_node(NodeKind.OPERATOR_NAME, first_index, [arguments] if arguments else (), text)

    @abstractmethod
    def parse_conversion_type(self) -> Node:
        """Return the type after `operator` or `new`, to which a following `(` does not belong."""

    def find_template_arguments(self) -> Node | None:
        """Return the template arguments at the current `<`, or None with the position unchanged."""
        key = self.index, NodeKind.TEMPLATE_ARGUMENTS
        if key in self._memo:
            self._has_reused_nodes = True
        else:
            alternatives = (self.parse_type_id, self.parse_expression)
            arguments = self.attempt(lambda: self.parse_angle_list(NodeKind.TEMPLATE_ARGUMENTS, alternatives))
            self._memo[key] = arguments, self.index
        arguments, self.index = self._memo[key]
        return arguments

    def parse_angle_list(self, kind: NodeKind, alternatives: Sequence[ParseFunction]) -> Node:
        """Return the items between `<` and `>`, each from the first of `alternatives` that fits."""
        first_index = self.index
        self.expect("<")
        was_in_template_arguments, self.is_in_template_arguments = self.is_in_template_arguments, True
        try:
            items = []
            while not self.accept(">"):
                items.append(self._parse_angle_item(alternatives))
                self.accept(",")
        finally:
            self.is_in_template_arguments = was_in_template_arguments
        return self.create_node(kind, first_index, items)

    def _parse_angle_item(self, alternatives: Sequence[ParseFunction]) -> Node:
        first_index = self.index
        for parse in alternatives:
            item = self.attempt(parse)
            if item and self.index > first_index and self.peek() in (",", ">"):
                return item
            self.index = first_index
        raise ParseError
