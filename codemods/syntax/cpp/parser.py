"""The grammar of statements and of the declarations that start with a keyword. It completes the parser."""

from collections.abc import Callable

from codemods.syntax.cpp.declaration_parser import DeclaratorContext, has_body
from codemods.syntax.cpp.expression_parser import ExpressionParser
from codemods.syntax.cpp.name_heuristics import is_control_macro
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.parser_base import ParseError
from codemods.syntax.cpp.specifier_parser import SPECIFIER_KEYWORDS
from codemods.syntax.cpp.tokens import BLOCK_TOKEN, END_TOKEN, TokenKind, is_macro_style

_TERMINATORS = frozenset({";", ")", ",", END_TOKEN})
# After an identifier, these cannot continue a declaration.
_EXPRESSION_FOLLOWERS = frozenset(". -> = [ ++ -- << += -= *= /= |= &= ; ) ,".split())


class Parser(ExpressionParser):
    def parse_chunk(self) -> list[Node]:
        """Return the statements, the enumerators or the elements that the tokens form. It never fails."""
        nodes = self._parse_chunk_nodes()
        self.restore_parents(nodes)
        return nodes

    def _parse_chunk_nodes(self) -> list[Node]:
        end_index = self.texts.index(END_TOKEN)
        if self.enclosing_block.grammar is NodeKind.BRACED_LIST:
            return self.parse_items(end_index, [self.parse_element, self.parse_argument_statements])
        is_enumeration = self.enclosing_block.grammar is NodeKind.ENUM_BODY
        separator, parse = (",", self._parse_enumerator) if is_enumeration else (";", self._parse_statement)
        nodes = []
        while self.index < end_index:
            # A closing brace is a token if an earlier `#if` branch has already closed its block.
            if not (self.accept(separator) or self.accept("}")):
                nodes.append(self.attempt(parse) or self.attempt(self._parse_macro_type) or self._skip_until(separator))
        return nodes

    def _parse_macro_type(self) -> Node:
        """Return the type that is the whole body of a macro, as in `#define ID unsigned long`."""
        block = self.enclosing_block
        if self.index or block.tree.is_file or not block.is_root:
            raise ParseError
        type_id = self.parse_type_id()
        if self.peek() != END_TOKEN:
            raise ParseError
        return type_id

    def parse_argument_statements(self) -> Node:
        """Return the statements that form one macro argument."""
        first_index = self.index
        statements = []
        while self.peek() not in (",", ")", "]", END_TOKEN):
            if not self.accept(";"):
                statements.append(self._parse_statement())
        return self.create_node(NodeKind.STATEMENTS, first_index, statements)

    def _skip_until(self, separator: str) -> Node:
        first_index = self.index
        while self.peek() != END_TOKEN:
            text = self.peek()
            self.index = self.skip_group(self.index)
            if text == separator or (text == BLOCK_TOKEN and self.peek() not in (";", ",")):
                break
        return self.create_error(first_index)

    def _parse_enumerator(self) -> Node:
        first_index = self.index
        if self.peek(1) == "(":
            return self.create_node(NodeKind.MACRO_STATEMENT, first_index, [self.parse_macro()])
        children = [self.parse_simple_name()]
        while self.is_at_attribute():
            children.append(self.parse_attribute())
        if self.peek() == "=":
            children.append(self.parse_initializer())
        return self.create_node(NodeKind.ENUMERATOR, first_index, children)

    def _parse_statement(self) -> Node:
        text = self.texts[self.index]
        if parse := _PARSERS_BY_KEYWORD.get(text):
            return parse(self)
        if self.is_identifier() and self.peek(1) == ":":
            return self._parse_label()
        if self._is_at_macro_statement():
            return self._parse_macro_statement()
        if self.is_identifier() and self.peek(1) in _EXPRESSION_FOLLOWERS:
            return self._parse_expression_statement()
        return (
            self.attempt(self._parse_declaration_statement)
            or self.attempt(self._parse_expression_statement)
            or self._parse_statement_prefix()
        )

    def _parse_terminator(self) -> None:
        """Consume a semicolon. A macro's body or argument may end without one."""
        if self.peek() not in _TERMINATORS:
            raise ParseError
        self.accept(";")

    def _parse_declaration_statement(self) -> Node:
        is_local = self.enclosing_block.grammar is NodeKind.COMPOUND
        declaration = self.parse_declaration(DeclaratorContext.LOCAL if is_local else DeclaratorContext.NON_LOCAL)
        if not has_body(declaration.children[-1]):
            self._parse_terminator()
            declaration.end = self.tokens.spans[self.index - 1][1]
        elif declaration.children[-1].has_keyword("try"):
            self._add_handlers(declaration)
        return declaration

    def _add_handlers(self, definition: Node) -> None:
        """Add the handlers of a function-try-block to its declarator, since the parameters are visible in them."""
        declarator, handlers = definition.children[-1], []
        while self.peek() == "catch":
            handlers.append(self._parse_control())
        declarator.children = [*declarator.children, *handlers]
        for handler in handlers:
            handler.parent = declarator
            definition.end = declarator.end = handler.end

    def _parse_nested_requirement(self) -> Node:
        if requires_expression := self.attempt(self._parse_expression_statement):
            return requires_expression
        self.expect("requires")
        return self._parse_expression_statement()

    def _parse_compound_requirement(self) -> Node:
        first_index = self.index
        children = [self.parse_block(NodeKind.BRACED_LIST)]
        self.accept("noexcept")
        if self.accept("->"):
            children.append(self.parse_type_id())
        return self.create_node(NodeKind.EXPRESSION_STATEMENT, first_index, children)

    def _parse_expression_statement(self) -> Node:
        first_index = self.index
        expression = self.parse_comma_expression()
        self._parse_terminator()
        return self.create_node(NodeKind.EXPRESSION_STATEMENT, first_index, [expression])

    def _is_at_macro_statement(self) -> bool:
        """Return whether the current token is a macro that is a statement by itself, or the head of a block."""
        if not self.is_identifier():
            return False
        next_index = self.skip_macro(self.index)
        is_call = next_index > self.index + 1
        if self.texts[next_index] == BLOCK_TOKEN:
            is_opened_by_macro = self.tokens.blocks[next_index].opening_effect is not None
            is_head = is_call or (is_macro_style(self.peek()) and self.texts[next_index + 1] not in _TERMINATORS)
            return is_opened_by_macro or (is_head and self.peek() != self.get_class_name())
        if not (is_call and is_macro_style(self.peek())):
            return False
        if self.enclosing_block.grammar is NodeKind.COMPOUND and self._is_at_control_macro():
            return True
        if self.kinds[next_index] is TokenKind.PUNCTUATION:
            return False
        spans = self.tokens.spans
        ends_line = self.enclosing_block.tree.code.find(b"\n", spans[next_index - 1][1], spans[next_index][0]) >= 0
        return ends_line and not self._is_untyped_declarator(next_index)

    def _is_at_control_macro(self) -> bool:
        """Return whether the current token is a macro such as `FOREACH(x)`, which a body without braces follows."""
        if not (self.is_identifier() and self.peek(1) == "(" and is_control_macro(self.peek())):
            return False
        body_index = self.skip_macro(self.index)
        if self.kinds[body_index] is TokenKind.PUNCTUATION:
            return self.texts[body_index] in ("++", "--", "*")
        return self.texts[body_index] != "else"

    def _is_untyped_declarator(self, index: int) -> bool:
        """Return whether the token at `index` is a declared name, whose type only a preceding macro can be."""
        name = self.texts[index]
        is_name = self.kinds[index] is TokenKind.IDENTIFIER and not is_macro_style(name)
        is_local = self.enclosing_block.grammar is NodeKind.COMPOUND
        return (
            is_name and not is_local and self.texts[index + 1] in ("(", "[", "=", ";") and name != self.get_class_name()
        )

    def _parse_macro_statement(self) -> Node:
        first_index = self.index
        children = [self.parse_macro()]
        if self.peek() == BLOCK_TOKEN:
            children.append(self._parse_fragment())
        return self.create_node(NodeKind.MACRO_STATEMENT, first_index, children)

    def _parse_fragment(self) -> Node:
        effect = self.tokens.blocks[self.index].opening_effect
        has_declarations = effect is not None and effect.opens_declarations
        return self.parse_block(NodeKind.FRAGMENT, NodeKind.NAMESPACE_BODY if has_declarations else NodeKind.COMPOUND)

    def _parse_statement_prefix(self) -> Node:
        """Return the attribute or the macro that precedes a statement."""
        if self.is_at_attribute():
            return self.parse_attribute()
        next_index = self.skip_macro(self.index)
        is_call_before_statement = next_index > self.index + 1 and self.kinds[next_index] is not TokenKind.PUNCTUATION
        if not (is_macro_style(self.peek()) or is_call_before_statement):
            raise ParseError
        return self._parse_macro_statement()

    def _parse_compound(self) -> Node:
        is_opened_by_macro = self.tokens.blocks[self.index].opening_effect is not None
        if is_opened_by_macro:
            return self._parse_fragment()
        if self.peek(1) in ("noexcept", "->"):
            return self._parse_compound_requirement()
        is_macro_value = self.enclosing_block.is_root and self.index == 0 and not self.has_statement_content()
        return self.parse_block(NodeKind.BRACED_LIST if is_macro_value else NodeKind.COMPOUND)

    def _parse_label(self) -> Node:
        first_index = self.index
        children = [self.parse_token(NodeKind.KEYWORD)]
        if children[0].text == "case":
            children.append(self.parse_expression())
        # GNU case ranges and Qt's `public slots:` have a second operand.
        if self.peek() != ":" and self.peek(1) == ":":
            children.append(self.parse_expression())
        if self.peek() != END_TOKEN:
            self.expect(":")
        return self.create_node(NodeKind.LABEL, first_index, children)

    def _parse_jump(self) -> Node:
        first_index, keyword = self.index, self.peek()
        self.index += 1
        operands = []
        if keyword == "goto" and self.is_identifier():
            operands.append(self.parse_token(NodeKind.KEYWORD))
        elif self.peek() not in _TERMINATORS:
            operands.append(self.parse_comma_expression())
        self._parse_terminator()
        return self.create_node(NodeKind.JUMP, first_index, operands, keyword)

    def _parse_control(self) -> Node:
        first_index, keyword = self.index, self.peek()
        children = self._parse_control_part()
        while keyword == "if" and self.peek() == "else":
            if self.peek(1) == "if":
                self.index += 1
            children += self._parse_control_part()
        if keyword == "do" and self.peek() == "while":
            children += self._parse_control_part()
        return self.create_node(NodeKind.CONTROL, first_index, children, keyword)

    def _parse_control_part(self) -> list[Node]:
        """Return the clauses and the substatement after the keyword at the current token."""
        has_clauses = self.peek() not in ("else", "do", "try")
        is_handler = self.peek() == "catch"
        self.index += 1
        children = []
        if has_clauses and (self.accept("constexpr") or self.peek() != "(") and self.is_identifier():
            children.append(self.parse_macro())
        if has_clauses and self.peek() == "(":
            children += [self.parse_parameters()] if is_handler else self._parse_clauses()
        while self.is_at_attribute():
            children.append(self.parse_attribute())
        if self.accept(";") or self.peek() in _TERMINATORS:
            return children
        while self._is_at_control_macro():
            children.append(self._parse_macro_statement())
        return [*children, self.attempt(self._parse_statement) or self._skip_until(";")]

    def _parse_clauses(self) -> list[Node]:
        closing_index = self.tokens.closing_indexes.get(self.index)
        if closing_index is None:
            raise ParseError
        self.index += 1
        clauses = []
        while self.index < closing_index:
            if self.accept(";"):
                continue
            first_index = self.index
            clause = self.attempt(self._parse_clause_declaration) or self.attempt(self.parse_comma_expression)
            if clause is None or (self.peek() != ";" and self.index != closing_index):
                self.index = closing_index
                clause = self.create_error(first_index)
            clauses.append(clause)
        self.index = closing_index + 1
        return clauses

    def _parse_clause_declaration(self) -> Node:
        first_index = self.index
        if self.is_identifier() and self.peek(1) in _EXPRESSION_FOLLOWERS:
            raise ParseError
        declaration = self.parse_declaration(DeclaratorContext.LOCAL)
        if self.accept(":"):
            return self.create_node(NodeKind.RANGE_CLAUSE, first_index, [declaration, self.parse_expression()])
        initializer = declaration.children[-1].find_child(NodeKind.INITIALIZER)
        is_assigned = initializer is not None and initializer.children[0].kind is not NodeKind.ARGUMENTS
        starts_with_keyword = self.texts[first_index] in SPECIFIER_KEYWORDS
        is_first_clause = self.texts[first_index - 1] == "(" and self.peek() == ";"
        if not (is_assigned or starts_with_keyword or is_first_clause):
            raise ParseError
        return declaration

    def _parse_namespace(self) -> Node:
        first_index = self.index
        text = "inline" if self.accept("inline") else ""
        self.expect("namespace")
        children = []
        while self.is_at_attribute():
            children.append(self.parse_attribute())
        if self.is_at_name():
            children.append(self.parse_name())
        if self.accept("="):
            children.append(self.parse_name())
            self._parse_terminator()
            return self.create_node(NodeKind.NAMESPACE_ALIAS, first_index, children)
        while self.is_at_attribute() or self.is_identifier():
            children.append(self.parse_attribute())
        children.append(self.parse_block(NodeKind.NAMESPACE_BODY))
        return self.create_node(NodeKind.NAMESPACE, first_index, children, text)

    def _parse_inline(self) -> Node:
        return self._parse_namespace() if self.peek(1) == "namespace" else self._parse_declaration_statement()

    def _parse_linkage(self) -> Node:
        """Return a statement that starts with `extern` or `export`."""
        first_index = self.index
        prefix_length = 2 if self.kinds[first_index + 1] is TokenKind.STRING else 1
        if self.peek(prefix_length) == BLOCK_TOKEN:
            self.index += prefix_length
            body = self.parse_block(NodeKind.NAMESPACE_BODY)
            return self.create_node(NodeKind.NAMESPACE, first_index, [body], "extern")
        if self.peek() == "export" or self.peek(1) == "template":
            self.index += 1
            return self._parse_statement()
        return self._parse_declaration_statement()

    def _parse_using(self) -> Node:
        first_index = self.index
        self.expect("using")
        if self.accept("namespace") or self.accept("enum"):
            kind, children = NodeKind.USING_DIRECTIVE, [self.parse_name()]
        else:
            self.accept("typename")
            kind, children = NodeKind.USING_DECLARATION, [self.parse_name()]
            while self.is_at_attribute() or self.is_identifier():
                children.append(self.parse_attribute())
            if self.accept("="):
                kind = NodeKind.ALIAS
                children.append(self.parse_type_id())
            while kind is NodeKind.USING_DECLARATION and self.accept(","):
                children.append(self.parse_name())
            self.accept("...")
        self._parse_terminator()
        return self.create_node(kind, first_index, children)

    def _parse_template(self) -> Node:
        first_index = self.index
        self.expect("template")
        children = [self.parse_template_parameters()] if self.peek() == "<" else []
        if self.accept("requires"):
            children.append(self.parse_constraint())
        is_keyword_next = self.peek() in _PARSERS_BY_KEYWORD
        declaration = None if is_keyword_next else self.attempt(self._parse_declaration_statement)
        if declaration or self.peek() != END_TOKEN:
            children.append(declaration or self._parse_statement())
        return self.create_node(NodeKind.TEMPLATE, first_index, children)

    def _parse_concept(self) -> Node:
        first_index = self.index
        self.expect("concept")
        children = [self.parse_simple_name(), self.parse_initializer()]
        self._parse_terminator()
        return self.create_node(NodeKind.CONCEPT, first_index, children)


_PARSERS_BY_KEYWORD: dict[str, Callable[[Parser], Node]] = {
    **dict.fromkeys(("if", "else", "for", "while", "do", "switch", "try", "catch"), Parser._parse_control),
    **dict.fromkeys(("return", "co_return", "break", "continue", "goto"), Parser._parse_jump),
    **dict.fromkeys(("case", "default", "public", "protected", "private"), Parser._parse_label),
    **dict.fromkeys(("extern", "export"), Parser._parse_linkage),
    BLOCK_TOKEN: Parser._parse_compound,
    "namespace": Parser._parse_namespace,
    "inline": Parser._parse_inline,
    "using": Parser._parse_using,
    "template": Parser._parse_template,
    "requires": Parser._parse_nested_requirement,
    "concept": Parser._parse_concept,
}
