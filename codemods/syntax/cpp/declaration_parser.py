"""The grammar of declarators, and of the declarations, parameters and types that they form with specifiers."""

from abc import ABC
from enum import Enum, auto

from codemods.syntax.cpp.keywords import BUILTIN_TYPES
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.parser_base import ParseError
from codemods.syntax.cpp.specifier_parser import (
    POINTER_OPERATORS,
    SPECIFIER_KEYWORDS,
    VIRTUAL_SPECIFIERS,
    SpecifierParser,
)
from codemods.syntax.cpp.tokens import BLOCK_TOKEN, END_TOKEN, is_macro_style

_POINTER_QUALIFIERS = frozenset({"const", "volatile", "restrict", "__restrict", "__restrict__", "..."})
_FUNCTION_QUALIFIERS = VIRTUAL_SPECIFIERS | set("const volatile & && mutable constexpr static try noexcept".split())
_FUNCTION_FOLLOWERS = VIRTUAL_SPECIFIERS | {BLOCK_TOKEN, "const", "noexcept", "throw", "->", "try", "requires", "="}


class DeclaratorContext(Enum):
    TYPE_ID = auto()
    """It has no name."""
    PARAMETER = auto()
    """Its name is optional."""
    LOCAL = auto()
    """Parentheses after its name are an initializer, unless what follows them shows a function."""
    NON_LOCAL = auto()


class DeclarationParser(SpecifierParser, ABC):
    def parse_type_id(self) -> Node:
        """Return a type without a declared name."""
        first_index = self.index
        children = [self._parse_type_specifiers(), self._parse_declarator(DeclaratorContext.TYPE_ID)]
        return self.create_node(NodeKind.TYPE_ID, first_index, children)

    def parse_conversion_type(self) -> Node:
        """Return the type after `operator` or `new`, to which a following `(` does not belong."""
        first_index = self.index
        specifiers = []
        while self.peek() in BUILTIN_TYPES or self.peek() in ("const", "volatile", "typename", "struct", "class"):
            specifiers.append(self.parse_token(NodeKind.KEYWORD))
        if not any(specifier.text in BUILTIN_TYPES for specifier in specifiers):
            specifiers.append(self.parse_name())
        children = [self.create_node(NodeKind.SPECIFIERS, first_index, specifiers)]
        declarator_index = self.index
        operators = []
        while self.peek() in POINTER_OPERATORS or self.peek() == "const":
            operators.append(self.parse_token(NodeKind.KEYWORD if self.peek() == "const" else NodeKind.POINTER))
        children.append(self.create_node(NodeKind.DECLARATOR, declarator_index, operators))
        return self.create_node(NodeKind.TYPE_ID, first_index, children)

    def parse_parameter(self) -> Node:
        """Return a function parameter or a non-type template parameter, with its default argument."""
        if self.peek() == "...":
            return self.parse_token(NodeKind.KEYWORD)
        first_index = self.index
        self.accept("this")
        children = [self._parse_type_specifiers(), self._parse_declarator(DeclaratorContext.PARAMETER)]
        return self.create_node(NodeKind.PARAMETER, first_index, children)

    def parse_declaration(self, context: DeclaratorContext) -> Node:
        """Return specifiers and their declarators, without the final semicolon."""
        first_index = self.index
        specifiers = self.parse_specifiers()
        children = [specifiers]
        declares_class = specifiers.find_child(NodeKind.CLASS) or specifiers.find_child(NodeKind.ENUM)
        if not (declares_class or specifiers.has_keyword("friend")) or self.peek() not in (";", END_TOKEN):
            self._reject_call(specifiers, context)
            children.append(self._parse_declarator(context))
            if not specifiers.children and not self._is_special_member(children[-1]):
                raise ParseError
            while not has_body(children[-1]) and self.accept(","):
                children.append(self._parse_declarator(context))
        return self.create_node(NodeKind.DECLARATION, first_index, children)

    def _is_special_member(self, declarator: Node) -> bool:
        """Return whether `declarator` is a constructor, a destructor or a conversion function."""
        is_non_local = self.enclosing_block.grammar is not NodeKind.COMPOUND or has_body(declarator)
        is_function = declarator.find_child(NodeKind.PARAMETERS) is not None
        return is_non_local and is_function and declarator.children[0].kind is NodeKind.NAME

    def _reject_call(self, specifiers: Node, context: DeclaratorContext) -> None:
        """Fail for `f(*p)(x)`, `a && f(x)` and `archive & field` in a block, which are likelier to be expressions."""
        has_only_name = [specifier.kind for specifier in specifiers.children] == [NodeKind.NAME]
        if context is not DeclaratorContext.LOCAL or not has_only_name:
            return
        is_called = self.peek() == "(" and specifiers.end == self.tokens.spans[self.index][0]
        is_conjunction = self.peek() == "&&" and self.peek(2) not in ("=", ":")
        is_uninitialized_reference = self.peek() == "&" and self.peek(2) in (";", END_TOKEN)
        if is_called or is_conjunction or (is_uninitialized_reference and not self.enclosing_block.is_root):
            raise ParseError

    def _parse_type_specifiers(self) -> Node:
        specifiers = self.parse_specifiers()
        if not specifiers.children:
            raise ParseError
        return specifiers

    def _parse_declarator(self, context: DeclaratorContext) -> Node:
        first_index = self.index
        children = self._parse_declarator_prefix(context)
        has_name = bool(children) and children[-1].kind in (NodeKind.NAME, NodeKind.BINDINGS, NodeKind.DECLARATOR)
        if not has_name and context in (DeclaratorContext.LOCAL, DeclaratorContext.NON_LOCAL):
            is_unnamed_bit_field = self.peek() == ":" and self.enclosing_block.grammar is NodeKind.CLASS_BODY
            if not is_unnamed_bit_field:
                raise ParseError
        is_nested = has_name and children[-1].kind is NodeKind.DECLARATOR
        suffixes = self._parse_suffixes(DeclaratorContext.PARAMETER if is_nested else context, has_name)
        children += suffixes
        if context is not DeclaratorContext.TYPE_ID:
            nested_suffixes = children[-len(suffixes) - 1].children if is_nested else ()
            is_function = any(suffix.kind is NodeKind.PARAMETERS for suffix in (*suffixes, *nested_suffixes))
            children += self._parse_function_body() if is_function and self.peek() != "=" else self._parse_initializer()
        return self.create_node(NodeKind.DECLARATOR, first_index, children)

    def _parse_declarator_prefix(self, context: DeclaratorContext) -> list[Node]:
        """Return the pointer operators, and then the name or the parenthesized declarator if there is one."""
        children = []
        while operator := self._find_pointer_operator(context):
            children.append(operator)
        text = self.texts[self.index]
        if text == "(" and self._is_at_nested_declarator():
            children.append(self._parse_nested_declarator(context))
        elif context is DeclaratorContext.TYPE_ID:
            return children
        elif self.is_at_name() or text == "~":
            children.append(self.parse_name())
        elif text == "[" and "auto" in self.texts[max(0, self.index - 3) : self.index]:
            children.append(self.parse_list(NodeKind.BINDINGS, [self.parse_simple_name]))
        return children

    def _find_pointer_operator(self, context: DeclaratorContext) -> Node | None:
        text = self.texts[self.index]
        if text in POINTER_OPERATORS:
            return self.parse_token(NodeKind.POINTER)
        if text in _POINTER_QUALIFIERS:
            return self.parse_token(NodeKind.KEYWORD)
        if self.is_at_attribute():
            return self.parse_attribute()
        if not self.is_at_name():
            return None
        precedes_name = self.is_identifier(1) and not is_macro_style(self.peek(1))
        if is_macro_style(text) and (precedes_name or self.peek(1) in ("*", "operator")):
            return None if context is DeclaratorContext.TYPE_ID and precedes_name else self.parse_attribute()
        return self.attempt(self._parse_member_pointer) if self.peek(1) in ("::", "<") else None

    def _parse_member_pointer(self) -> Node:
        first_index = self.index
        class_name = self.parse_name()
        self.expect("::")
        self.expect("*")
        return self.create_node(NodeKind.POINTER, first_index, [class_name], "*")

    def _is_at_nested_declarator(self) -> bool:
        end_index = self.skip_group(self.index)
        is_single_name = end_index == self.index + 3 and self.is_identifier(1)
        if self.texts[end_index] not in ("(", "["):
            return is_single_name and self.texts[end_index] == "=" and self.peek(-1) in BUILTIN_TYPES
        has_calling_convention = is_macro_style(self.peek(1)) and self.peek(2) == "*"
        is_member_pointer = "::*" in "".join(self.texts[max(self.index, end_index - 5) : end_index])
        return self.peek(1) in POINTER_OPERATORS or is_single_name or has_calling_convention or is_member_pointer

    def _parse_nested_declarator(self, context: DeclaratorContext) -> Node:
        self.expect("(")
        is_abstract = context is DeclaratorContext.TYPE_ID
        declarator = self._parse_declarator(context if is_abstract else DeclaratorContext.PARAMETER)
        self.expect(")")
        return declarator

    def _parse_suffixes(self, context: DeclaratorContext, has_name: bool) -> list[Node]:
        suffixes = []
        may_be_old_style = self.is_c and context is DeclaratorContext.NON_LOCAL
        while True:
            text = self.texts[self.index]
            if self.is_at_attribute() or (has_name and self.is_identifier() and is_macro_style(text)):
                suffixes.append(self.parse_attribute())
            elif text == "[":
                suffixes.append(self.parse_arguments(NodeKind.ARRAY))
            elif text == "(" and may_be_old_style and (parameters := self.attempt(self._parse_old_style_parameters)):
                return [*suffixes, parameters]
            elif text == "(" and (parameters := self._find_parameters(context)):
                return [*suffixes, parameters, *self.parse_function_suffixes()]
            else:
                return suffixes

    def _parse_old_style_parameters(self) -> Node:
        """Return the parameters of a K&R definition, from the declarations between its identifier list and its body."""
        first_index = self.index
        self.expect("(")
        parameters = []
        while self.is_identifier() and self.peek(1) in (",", ")"):
            parameters.append(self.parse_token(NodeKind.KEYWORD))
            self.accept(",")
        self.expect(")")
        name_count = len(parameters)
        while self.peek() != BLOCK_TOKEN and len(parameters) < 2 * name_count:
            declaration = self.parse_declaration(DeclaratorContext.PARAMETER)
            declaration.kind = NodeKind.PARAMETER
            parameters.append(declaration)
            self.expect(";")
        if self.peek() != BLOCK_TOKEN or len(parameters) == name_count:
            raise ParseError
        return self.create_node(NodeKind.PARAMETERS, first_index, parameters)

    def _is_at_unambiguous_parameters(self) -> bool:
        """Return whether the parentheses at the current token cannot be an initializer."""
        first, second = self.peek(1), self.peek(2)
        starts_with_type = first in SPECIFIER_KEYWORDS and first != "typename" and second not in ("(", BLOCK_TOKEN)
        has_named_parameter = self.is_identifier(1) and self.is_identifier(2) and not is_macro_style(second)
        return first == ")" or starts_with_type or has_named_parameter

    def _find_parameters(self, context: DeclaratorContext) -> Node | None:
        """Return the parameters at the current `(`, or None if the parentheses are an initializer."""
        first_index = self.index
        is_function = self.texts[self.skip_group(first_index)] in _FUNCTION_FOLLOWERS
        if context is DeclaratorContext.LOCAL and not (is_function or self._is_at_unambiguous_parameters()):
            return None
        parameters = self.parse_parameters()
        is_in_class = context is DeclaratorContext.NON_LOCAL and self.enclosing_block.grammar is NodeKind.CLASS_BODY
        if is_function or is_in_class or not parameters.find_child(NodeKind.ERROR):
            return parameters
        self.index = first_index
        return None

    def parse_parameters(self) -> Node:
        """Return the parenthesized parameters of a function."""
        return self.parse_list(NodeKind.PARAMETERS, [self.parse_parameter])

    def parse_function_suffixes(self) -> list[Node]:
        """Return the qualifiers, the attributes, the trailing return type and the constraint after parameters."""
        suffixes: list[Node] = []
        while True:
            text = self.texts[self.index]
            if text in ("noexcept", "throw") and self.peek(1) == "(":
                suffixes += self.parse_token(NodeKind.KEYWORD), self.parse_arguments()
            elif text in _FUNCTION_QUALIFIERS:
                suffixes.append(self.parse_token(NodeKind.KEYWORD))
            elif self.is_at_attribute() or (self.is_identifier() and is_macro_style(text)):
                suffixes.append(self.parse_attribute())
            elif text == "(":
                # The preceding parentheses were those of a macro that produces the name.
                suffixes.append(self.parse_parameters())
            elif self.accept("->"):
                suffixes.append(self.parse_type_id())
            elif self.accept("requires"):
                suffixes.append(self.parse_constraint())
            else:
                return suffixes

    def _parse_function_body(self) -> list[Node]:
        children = []
        if self.accept(":"):
            while self.is_at_name():
                children.append(self._parse_member_initializer())
                self.accept(",")
        if self.peek() == BLOCK_TOKEN:
            children.append(self.parse_block(NodeKind.COMPOUND))
        return children

    def _parse_member_initializer(self) -> Node:
        first_index = self.index
        children = [self.parse_name()]
        if self.peek() == "(":
            children.append(self.parse_arguments())
        elif self.peek(1) != END_TOKEN or not is_macro_style(self.peek(-1)):
            children.append(self.parse_block(NodeKind.BRACED_LIST))
        self.accept("...")
        return self.create_node(NodeKind.MEMBER_INITIALIZER, first_index, children)

    def _parse_initializer(self) -> list[Node]:
        if self.peek() == ":" and self.enclosing_block.grammar is NodeKind.CLASS_BODY:
            first_index = self.index
            self.index += 1
            return [self.create_node(NodeKind.BIT_FIELD_WIDTH, first_index, [self.parse_expression()])]
        return [self.parse_initializer()] if self.peek() in ("=", "(", BLOCK_TOKEN) else []

    def parse_initializer(self) -> Node:
        """Return an initializer of any of the three forms."""
        first_index = self.index
        if not self.accept("="):
            value = self.parse_arguments() if self.peek() == "(" else self.parse_block(NodeKind.BRACED_LIST)
        elif self.peek() in ("default", "delete") and self.peek(1) in (";", "(", END_TOKEN):
            value = self.parse_token(NodeKind.KEYWORD)
        else:
            value = self.parse_expression()
        return self.create_node(NodeKind.INITIALIZER, first_index, [value])


def has_body(declarator: Node) -> bool:
    """Return whether `declarator` ends with a function body, or with its handlers."""
    return bool(declarator.children) and declarator.children[-1].kind in (NodeKind.COMPOUND, NodeKind.CONTROL)
