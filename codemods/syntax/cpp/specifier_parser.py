"""The grammar of the specifiers that start a declaration: keywords, attributes, type names and class heads."""

from abc import ABC

from codemods.syntax.cpp.keywords import BUILTIN_TYPES, CLASS_KEYS, DECLARATION_SPECIFIERS
from codemods.syntax.cpp.nodes import Node, NodeKind
from codemods.syntax.cpp.parser_base import ParseError, ParserBase
from codemods.syntax.cpp.tokens import BLOCK_TOKEN, TokenKind, is_macro_style

POINTER_OPERATORS = frozenset({"*", "&", "&&"})
VIRTUAL_SPECIFIERS = frozenset({"override", "final"})
SPECIFIER_KEYWORDS = BUILTIN_TYPES | DECLARATION_SPECIFIERS | CLASS_KEYS
_ATTRIBUTE_KEYWORDS = frozenset({"__attribute__", "__declspec", "alignas", "asm", "__asm__", "__asm"})
_C_SPECIFIER_OPERATORS = frozenset({"typeof", "typeof_unqual", "_Atomic", "_Alignas"})
_EXTENDED_TYPES = frozenset({"__int8", "__int16", "__int32", "__int64", "__int128", "_Complex"})
_BASE_KEYWORDS = frozenset({"public", "protected", "private", "virtual"})


class SpecifierParser(ParserBase, ABC):
    def is_at_attribute(self) -> bool:
        """Return whether a standard or a compiler-specific attribute starts at the current token."""
        text = self.texts[self.index]
        if text in _ATTRIBUTE_KEYWORDS:
            return self.peek(1) == "("
        return text == "[" and self.peek(1) == "["

    def parse_attribute(self) -> Node:
        """Return the attribute or the macro at the current token, with its arguments."""
        first_index, text = self.index, self.peek()
        if text == "[":
            self.index += 1
            arguments = self.parse_arguments()
            self.expect("]")
            return self.create_node(NodeKind.ATTRIBUTE, first_index, [arguments], "[[")
        if text in _ATTRIBUTE_KEYWORDS:
            self.index += 1
            return self.create_node(NodeKind.ATTRIBUTE, first_index, [self.parse_arguments()], text)
        return self.create_node(NodeKind.ATTRIBUTE, first_index, [self.parse_macro()])

    def parse_macro(self) -> Node:
        """Return the identifier at the current token as a NAME, or as a CALL if arguments follow."""
        first_index = self.index
        name = self.parse_simple_name()
        if self.peek() != "(":
            return name
        return self.create_node(NodeKind.CALL, first_index, [name, self.parse_arguments()])

    def parse_simple_name(self) -> Node:
        """Return the identifier at the current token as a NAME."""
        if not self.is_identifier():
            raise ParseError
        return self.create_node(NodeKind.NAME, self.index, [self.parse_token(NodeKind.IDENTIFIER)])

    def parse_specifiers(self) -> Node:
        """Return the specifiers at the current token, of which there may be none."""
        first_index = self.index
        children: list[Node] = []
        types: list[Node] = []
        while True:
            text = self.texts[self.index]
            if text in DECLARATION_SPECIFIERS:
                children += self._parse_specifier_keyword()
            elif self.is_at_attribute():
                children.append(self.parse_attribute())
            elif specifier := self._find_type_specifier(types):
                children.append(specifier)
                # A name after a type is a macro, unless two `#if` branches were joined. Then each is parsed alone.
                if types and specifier.kind is NodeKind.NAME and not may_be_macro(specifier):
                    self.has_errors = True
                types.append(specifier)
            else:
                return self.create_node(NodeKind.SPECIFIERS, first_index, children)

    def _parse_specifier_keyword(self) -> list[Node]:
        keyword = self.parse_token(NodeKind.KEYWORD)
        if keyword.text == "explicit" and self.peek() == "(":
            return [keyword, self.parse_arguments()]
        if keyword.text == "extern" and self.kinds[self.index] is TokenKind.STRING:
            return [keyword, self.parse_token(NodeKind.LITERAL)]
        return [keyword]

    def _find_type_specifier(self, types: list[Node]) -> Node | None:
        """Return the next specifier that may be the type, or None if the declarator starts. `types` precede it."""
        first_index, text = self.index, self.texts[self.index]
        if text in BUILTIN_TYPES or (types and text in _EXTENDED_TYPES):
            return self.parse_token(NodeKind.KEYWORD)
        if text in CLASS_KEYS:
            return self._parse_class()
        if not self.is_at_name() or text == "operator":
            return None
        if self.peek(1) == "(" and self._is_at_specifier_macro(has_type=bool(types)):
            return self.parse_attribute()
        name = self.parse_name()
        if not self._is_constructor_name(name) and (not types or self._precedes_declarator(name, types)):
            return name
        self.index = first_index
        return None

    def _is_at_specifier_macro(self, *, has_type: bool) -> bool:
        """Return whether the call at the current token is an attribute or a type, which a declarator follows."""
        if self.peek() in _C_SPECIFIER_OPERATORS:
            return not has_type
        if not is_macro_style(self.peek()) or self.peek() == self.get_class_name() or self.is_at_macro_qualifier():
            return False
        next_index = self.skip_macro(self.index)
        next_text = self.texts[next_index]
        if self.kinds[next_index] is TokenKind.IDENTIFIER:
            return next_text not in VIRTUAL_SPECIFIERS and not (has_type and is_macro_style(next_text))
        if has_type:
            return next_text in SPECIFIER_KEYWORDS and next_text not in ("const", "volatile")
        return next_text in SPECIFIER_KEYWORDS or next_text in (*POINTER_OPERATORS, "~", "::", "operator")

    def get_class_name(self) -> str:
        """Return the unqualified name of the class whose members are parsed, or the empty string."""
        if self.enclosing_block.grammar is not NodeKind.CLASS_BODY:
            return ""
        ancestors = self.enclosing_block.iter_ancestors()
        class_node = next((ancestor for ancestor in ancestors if ancestor.kind is NodeKind.CLASS), None)
        name = class_node.find_child(NodeKind.NAME) if class_node else None
        return name.children[-1].text if name else ""

    def _is_constructor_name(self, name: Node) -> bool:
        """Return whether `name`, which ends before the current token, names a function without a return type."""
        last = name.children[-1]
        if last.kind in (NodeKind.DESTRUCTOR_NAME, NodeKind.OPERATOR_NAME):
            return True
        if self.peek() != "(" or self.peek(1) in POINTER_OPERATORS:
            return False
        next_index = self.skip_group(self.index)
        is_deduction_guide = self.texts[next_index : next_index + 3] == ["->", last.text, "<"]
        if is_deduction_guide:
            return True
        # In a macro's body the class is unknown, but only a constructor has member initializers.
        has_initializers = self.texts[next_index] == ":" and self.enclosing_block.is_root
        class_name = name.children[-2].text if len(name.children) > 1 else self.get_class_name()
        return last.text == class_name or has_initializers or self.texts[self.index - 2] == "explicit"

    def _precedes_declarator(self, name: Node, types: list[Node]) -> bool:
        """Return whether `name` is a further specifier, because `types` or `name` itself are macros."""
        text = self.peek()
        if text in POINTER_OPERATORS or text in SPECIFIER_KEYWORDS or text == "operator":
            return True
        if text == "::":
            return self.peek(1) != "*"
        if not self.is_identifier() or text in VIRTUAL_SPECIFIERS:
            return False
        if not is_macro_style(text):
            return True
        # The next identifier is a calling convention, an attribute of `name`, or a declarator in capitals.
        next_index = self.skip_macro(self.index)
        next_text = self.texts[next_index]
        is_identifier_next = self.kinds[next_index] is TokenKind.IDENTIFIER and not is_macro_style(next_text)
        if is_identifier_next or next_text in POINTER_OPERATORS or next_text == "::":
            return True
        is_type_style = len(name.children) > 1 or name.children[0].text[:1].isupper()
        is_declarator_macro = next_text == "("  # `type NAME(a)(int b)`
        return (is_type_style or is_declarator_macro) and all(map(may_be_macro, types))

    def _parse_class(self) -> Node:
        first_index, key = self.index, self.peek()
        self.index += 1
        if key == "enum" and (self.accept("class") or self.accept("struct")):
            key = "enum class"
        is_enum = key.startswith("enum")
        children = []
        while self.is_at_attribute() or self._is_at_class_head_macro(key):
            children.append(self.parse_attribute())
        if self.is_at_name():
            children.append(self.parse_name())
        if self._is_final_specifier(self.index):
            children.append(self.parse_token(NodeKind.KEYWORD))
        if self.peek() == ":" and (bases := self.attempt(lambda: self._parse_bases(is_enum))):
            children.append(bases)
        if self.peek() == BLOCK_TOKEN:
            children.append(self.parse_block(NodeKind.ENUM_BODY if is_enum else NodeKind.CLASS_BODY))
        return self.create_node(NodeKind.ENUM if is_enum else NodeKind.CLASS, first_index, children, key)

    def _is_at_class_head_macro(self, key: str) -> bool:
        """Return whether the identifier at the current token precedes the name in a class head."""
        if not self.is_identifier():
            return False
        is_macro = is_macro_style(self.peek())
        next_index = self.skip_macro(self.index)
        if self.kinds[next_index] is not TokenKind.IDENTIFIER or self._is_final_specifier(next_index):
            return is_macro and next_index > self.index + 1 and self.texts[next_index] in (BLOCK_TOKEN, "[")
        follower = self.texts[next_index + 1]
        if follower == ";":
            return is_macro and (key == "class" or self.texts[next_index][0].isupper())
        continues_head = follower in (BLOCK_TOKEN, ":", "<", "::") or self.kinds[next_index + 1] is TokenKind.IDENTIFIER
        is_another_macro = follower == "(" and is_macro_style(self.texts[next_index])
        return (is_macro or key == "class") and (continues_head or is_another_macro)

    def _is_final_specifier(self, index: int) -> bool:
        text = self.texts[index]
        is_final = text == "final" or (is_macro_style(text) and "FINAL" in text)
        return is_final and self.texts[index + 1] in (":", BLOCK_TOKEN)

    def _parse_bases(self, is_enum: bool) -> Node:
        first_index = self.index
        bases = []
        while self.accept(",") or (self.index == first_index and self.accept(":")):
            while self.peek() in _BASE_KEYWORDS:
                self.index += 1
            if is_enum:
                bases.append(self.parse_specifiers())
            else:
                bases.append(self.parse_macro() if self.peek(1) == "(" and self.is_identifier() else self.parse_name())
            self.accept("...")
        if self.peek() != BLOCK_TOKEN and not (is_enum and self.peek() == ";"):
            raise ParseError
        return self.create_node(NodeKind.BASES, first_index, bases)


def may_be_macro(specifier: Node) -> bool:
    """Return whether `specifier` is a macro call, or one identifier in the style of a macro."""
    if specifier.kind is not NodeKind.NAME:
        return specifier.kind is NodeKind.ATTRIBUTE
    component = specifier.children[0]
    return len(specifier.children) == 1 and not component.children and is_macro_style(component.text)
