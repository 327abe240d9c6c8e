"""The grammar of expressions."""

import re
from abc import ABC

from codemods.syntax.cpp.blocks import find_chunk_boundaries
from codemods.syntax.cpp.declaration_parser import DeclarationParser
from codemods.syntax.cpp.keywords import BUILTIN_TYPES, CASTS
from codemods.syntax.cpp.name_heuristics import is_cast_type
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.parser_base import ParseError
from codemods.syntax.cpp.tokens import BLOCK_TOKEN, TokenKind, is_macro_style

_OPERATORS_BY_PRECEDENCE = (
    ",",
    "? = += -= *= /= %= &= |= ^= <<= >>= and_eq or_eq xor_eq",
    "|| or",
    "&& and",
    "| bitor",
    "^ xor",
    "& bitand",
    "== != not_eq",
    "< > <= >=",
    "<=>",
    "<< >>",
    "+ -",
    "* / %",
    ".* ->*",
)
BINARY_PRECEDENCE = {
    operator: precedence
    for precedence, operators in enumerate(_OPERATORS_BY_PRECEDENCE, 1)
    for operator in operators.split()
}
ASSIGNMENT_PRECEDENCE = BINARY_PRECEDENCE["="]
_PREFIX_OPERATORS = frozenset("+ - ! ~ * & && ++ -- not compl co_await co_yield sizeof throw delete".split())
_KEYWORD_FUNCTIONS = frozenset({"sizeof", "alignof", "typeid", "noexcept", "static_assert", "asm"})
_LITERAL_KEYWORDS = frozenset({"true", "false", "nullptr", "this", "..."})
_OPERAND_START_TOKENS = CASTS | _KEYWORD_FUNCTIONS | _LITERAL_KEYWORDS - {"..."} | {"!", "~", "new", "::", BLOCK_TOKEN}
_CONTROL_KEYWORD = re.compile(rb"[\s\\]*+(?:if|for|while|switch|try)\b")
_POSTFIX_TOKENS = frozenset({".", "->", "(", "[", "++", "--", "...", "<<<", BLOCK_TOKEN})


class ExpressionParser(DeclarationParser, ABC):
    def parse_expression(self) -> Node:
        """Return an assignment expression, which has no comma operator."""
        return self._parse_binary(ASSIGNMENT_PRECEDENCE)

    def parse_comma_expression(self) -> Node:
        """Return an expression that may have comma operators."""
        return self._parse_binary(BINARY_PRECEDENCE[","])

    def parse_constraint(self) -> Node:
        """Return the expression of a requires-clause, to which a following block does not belong."""
        first_index = self.index
        operands = [self._parse_constraint_operand()]
        while self.peek() in ("&&", "||", "and", "or"):
            self.index += 1
            operands.append(self._parse_constraint_operand())
        return self.create_node(NodeKind.CONSTRAINT, first_index, operands)

    def _parse_constraint_operand(self) -> Node:
        self.accept("!")
        if self.peek() == "(":
            return self.parse_arguments(NodeKind.PARENTHESIZED)
        return self.parse_name() if self.is_at_name() else self._parse_primary()

    def parse_arguments(self, kind: NodeKind = NodeKind.ARGUMENTS) -> Node:
        """Return the bracketed arguments of a function, or of a macro, which may take types and statements too."""
        alternatives = self.parse_expression, self.parse_type_id, self.parse_parameter, self.parse_argument_statements
        return self.parse_list(kind, (*alternatives, self._parse_association, self._parse_single_token))

    def _parse_association(self) -> Node:
        first_index = self.index
        types = [] if self.accept("default") else [self.parse_type_id()]
        self.expect(":")
        return self.create_node(NodeKind.ASSOCIATION, first_index, [*types, self.parse_expression()])

    def _parse_single_token(self) -> Node:
        if self.peek() == BLOCK_TOKEN:
            raise ParseError
        return self.parse_token(NodeKind.KEYWORD)

    def parse_element(self) -> Node:
        """Return one element of a braced list."""
        first_index = self.index
        is_index_designator = self.peek() == "[" and self.texts[self.skip_group(first_index)] in ("=", ".")
        if self.peek() != "." and not is_index_designator:
            return self.parse_expression()
        children = []
        while self.peek() in (".", "["):
            children.append(self.parse_simple_name() if self.accept(".") else self.parse_arguments(NodeKind.ARRAY))
        return self.create_node(NodeKind.DESIGNATED, first_index, [*children, self.parse_initializer()])

    def _parse_binary(self, min_precedence: int) -> Node:
        first_index = self.index
        left = self._parse_unary()
        while self.texts[self.index] in BINARY_PRECEDENCE:
            operator, token_count = self._peek_binary_operator()
            precedence = BINARY_PRECEDENCE.get(operator, 0)
            if precedence < min_precedence:
                break
            self.index += token_count
            if operator == "?":
                left = self._parse_conditional(first_index, left)
                continue
            is_right_associative = precedence == ASSIGNMENT_PRECEDENCE
            right = self._parse_binary(precedence if is_right_associative else precedence + 1)
            left = self.create_node(NodeKind.BINARY, first_index, [left, right], operator)
        return left

    def _peek_binary_operator(self) -> tuple[str, int]:
        """Return the operator at the current token and its number of tokens. It is empty for a closing `>`."""
        text = self.texts[self.index]
        if text != ">":
            return text, 1
        if self.is_in_template_arguments:
            return "", 0
        return (text + self.peek(1), 2) if self.peek(1) in (">", ">=") else (text, 1)

    def _parse_conditional(self, first_index: int, condition: Node) -> Node:
        true_values = [] if self.peek() == ":" else [self.parse_comma_expression()]
        self.expect(":")
        return self.create_node(NodeKind.CONDITIONAL, first_index, [condition, *true_values, self.parse_expression()])

    def _parse_unary(self) -> Node:
        first_index, text = self.index, self.texts[self.index]
        if text == "::" and self.peek(1) in ("new", "delete"):
            self.index += 1
            text = self.peek()
        if text == "new":
            return self._parse_new(first_index)
        if text not in _PREFIX_OPERATORS or (text == "sizeof" and self.peek(1) in ("(", "...")):
            return self._parse_postfix(first_index, self._parse_primary())
        self.index += 1
        if text == "delete" and self.accept("["):
            self.expect("]")
        if text == "throw":
            operands = [] if self.peek() in (";", ")", ":") else [self.parse_expression()]
            return self.create_node(NodeKind.UNARY, first_index, operands, text)
        return self.create_node(NodeKind.UNARY, first_index, [self._parse_unary()], text)

    def _parse_new(self, first_index: int) -> Node:
        self.expect("new")
        children = [self.parse_arguments()] if self.peek() == "(" else []
        if not children or self.is_at_name() or self.kinds[self.index] is TokenKind.KEYWORD:
            children.append(self.parse_conversion_type())
        while self.peek() == "[":
            children.append(self.parse_arguments(NodeKind.ARRAY))
        if self.peek() in ("(", BLOCK_TOKEN):
            children.append(self.parse_initializer())
        return self.create_node(NodeKind.NEW, first_index, children)

    def _parse_postfix(self, first_index: int, operand: Node) -> Node:
        while (text := self.texts[self.index]) in _POSTFIX_TOKENS:
            if text in (".", "->"):
                self.index += 1
                self.accept("template")
                children = [operand, self.parse_name(is_expression=True)]
                operand = self.create_node(NodeKind.MEMBER, first_index, children, text)
            elif text in ("(", "["):
                kind = NodeKind.CALL if text == "(" else NodeKind.SUBSCRIPT
                operand = self.create_node(kind, first_index, [operand, self.parse_arguments()])
            elif text == "<<<":
                children = [operand, self._parse_kernel_configuration(), self.parse_arguments()]
                operand = self.create_node(NodeKind.CALL, first_index, children)
            elif self._is_at_range_operator(operand):
                self.index += 1
                operand = self.create_node(NodeKind.BINARY, first_index, [operand, self.parse_expression()], text)
            elif text != BLOCK_TOKEN:
                self.index += 1
                operand = self.create_node(NodeKind.POSTFIX, first_index, [operand], text)
            elif operand.kind in (NodeKind.NAME, NodeKind.KEYWORD):
                children = [operand, self.parse_block(NodeKind.BRACED_LIST)]
                operand = self.create_node(NodeKind.CONSTRUCTION, first_index, children)
            else:
                break
        is_string_next = self.kinds[self.index] is TokenKind.STRING
        return self._parse_concatenation(first_index, [operand]) if is_string_next else operand

    def _is_at_range_operator(self, operand: Node) -> bool:
        """Return whether the current token is that of the GNU range `a ... b`, and not of the pack `T... a`."""
        is_spaced_ellipsis = self.peek() == "..." and operand.end < self.tokens.spans[self.index][0]
        return is_spaced_ellipsis and self.kinds[self.index + 1] in (TokenKind.IDENTIFIER, TokenKind.NUMBER)

    def _parse_kernel_configuration(self) -> Node:
        first_index = self.index
        self.expect("<<<")
        was_in_template_arguments, self.is_in_template_arguments = self.is_in_template_arguments, True
        try:
            configuration = self.parse_comma_expression()
        finally:
            self.is_in_template_arguments = was_in_template_arguments
        for _ in range(3):
            self.expect(">")
        return self.create_node(NodeKind.ARGUMENTS, first_index, [configuration])

    def _parse_concatenation(self, first_index: int, parts: list[Node]) -> Node:
        while self.kinds[self.index] in (TokenKind.STRING, TokenKind.IDENTIFIER):
            parts.append(self.parse_macro() if self.is_identifier() else self.parse_token(NodeKind.LITERAL))
        return self.create_node(NodeKind.CONCATENATION, first_index, parts) if len(parts) > 1 else parts[0]

    def _parse_primary(self) -> Node:
        kind, text = self.kinds[self.index], self.texts[self.index]
        if self.is_at_name():
            return self.parse_name(is_expression=True)
        if kind is TokenKind.STRING:
            return self._parse_concatenation(self.index, [])
        if kind is TokenKind.NUMBER or text in _LITERAL_KEYWORDS:
            return self.parse_token(NodeKind.LITERAL)
        if text == "(":
            return self._parse_parenthesized()
        if text == BLOCK_TOKEN:
            # A macro argument or a statement expression may be a compound statement.
            is_compound = self.index > 0 and self.peek(-1) in ("(", ",") and self.has_statement_content()
            return self.parse_block(NodeKind.COMPOUND if is_compound else NodeKind.BRACED_LIST)
        if text in ("[", "requires"):
            return self._parse_lambda()
        return self._parse_keyword_expression()

    def has_statement_content(self) -> bool:
        """Return whether the block at the current token has statements, and not the elements of a braced list."""
        block, code = self.tokens.blocks[self.index], self.enclosing_block.tree.code
        return bool(_CONTROL_KEYWORD.match(code, block.body_start)) or len(find_chunk_boundaries(code, block)) > 2

    def _parse_keyword_expression(self) -> Node:
        first_index, text = self.index, self.peek()
        if text in CASTS:
            self.index += 1
            arguments = self.parse_angle_list(NodeKind.TEMPLATE_ARGUMENTS, [self.parse_type_id])
            operand = self.parse_arguments(NodeKind.PARENTHESIZED)
            return self.create_node(NodeKind.CAST, first_index, [*arguments.children, operand], text)
        if self.accept("typename"):
            return self.parse_name()
        keyword = self.parse_token(NodeKind.KEYWORD)
        if text in _KEYWORD_FUNCTIONS:
            self.accept("...")
        elif text not in BUILTIN_TYPES:
            raise ParseError
        if self.peek() not in ("(", BLOCK_TOKEN):
            raise ParseError
        return keyword

    def _parse_parenthesized(self) -> Node:
        first_index = self.index
        group = self.parse_arguments(NodeKind.PARENTHESIZED)
        if len(group.children) != 1:
            return group
        content_kind = group.children[0].kind
        is_operand_next = self.peek() in _OPERAND_START_TOKENS or self.kinds[self.index] in (
            TokenKind.IDENTIFIER,
            TokenKind.NUMBER,
            TokenKind.STRING,
        )
        is_ambiguous_next = self.peek() in _PREFIX_OPERATORS or self.peek() == "("
        is_type = content_kind is NodeKind.TYPE_ID
        may_be_type = is_type or content_kind in (NodeKind.NAME, NodeKind.CALL)
        if (may_be_type and is_operand_next) or (is_type and is_ambiguous_next):
            return self.create_node(NodeKind.CAST, first_index, [group, self._parse_unary()])
        if is_ambiguous_next and self._is_cast_type(group.children[0]) and (operand := self._find_cast_operand()):
            return self.create_node(NodeKind.CAST, first_index, [group, operand])
        return group

    def _is_cast_type(self, node: Node) -> bool:
        if node.kind is not NodeKind.NAME or self.peek() == "&&":
            return False
        return is_cast_type(self.enclosing_block.tree.source, node.children[-1].text, self.peek())

    def _find_cast_operand(self) -> Node | None:
        """Return the operand at the current token, or None if it is the arguments of a call such as `(Max)(a, b)`."""
        first_index = self.index
        if self.peek() == "(":
            argument_count = len(self.parse_arguments(NodeKind.PARENTHESIZED).children)
            self.index = first_index
            if argument_count != 1:
                return None
        return self.attempt(self._parse_unary)

    def _parse_lambda(self) -> Node:
        first_index = self.index
        is_requirement = self.accept("requires")
        alternatives = self._parse_init_capture, self.parse_expression, self._parse_single_token
        children = [] if is_requirement else [self.parse_list(NodeKind.CAPTURES, alternatives)]
        if self.peek() == "<":
            children.append(self.parse_template_parameters())
        while self.is_identifier() and is_macro_style(self.peek()):
            children.append(self.parse_token(NodeKind.KEYWORD))
        if self.peek() == "(":
            children.append(self.parse_parameters())
        children += *self.parse_function_suffixes(), self.parse_block(NodeKind.COMPOUND)
        return self.create_node(NodeKind.LAMBDA, first_index, children)

    def _parse_init_capture(self) -> Node:
        first_index = self.index
        specifiers = self.create_node(NodeKind.SPECIFIERS, first_index)
        self.accept("&")
        declarator = self.create_node(
            NodeKind.DECLARATOR, first_index, [self.parse_simple_name(), self.parse_initializer()]
        )
        return self.create_node(NodeKind.PARAMETER, first_index, [specifiers, declarator])

    def parse_template_parameters(self) -> Node:
        """Return the parameters between the angle brackets of a template."""
        return self.parse_angle_list(NodeKind.TEMPLATE_PARAMETERS, [self._parse_type_parameter, self.parse_parameter])

    def _parse_type_parameter(self) -> Node:
        first_index = self.index
        children = [self.parse_template_parameters()] if self.accept("template") else []
        if not (self.accept("typename") or self.accept("class")):
            raise ParseError
        self.accept("...")
        if self.is_identifier():
            children.append(self.parse_simple_name())
        if self.accept("="):
            children.append(self.parse_type_id())
        return self.create_node(NodeKind.TYPE_PARAMETER, first_index, children)
