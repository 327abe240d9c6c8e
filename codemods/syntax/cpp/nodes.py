"""The nodes of a C++ syntax tree. Each kind documents its `children` and its `text`."""

from collections.abc import Iterator, Sequence
from enum import auto
from typing import TYPE_CHECKING

from codemods.base.key_enum import KeyEnum
from codemods.syntax.cpp.blocks import Block

if TYPE_CHECKING:
    from codemods.syntax.cpp.syntax_tree import SyntaxTree


class NodeKind(KeyEnum):
    ERROR = auto()
    """Tokens that the parser skipped."""
    KEYWORD = auto()
    """A keyword, an ellipsis or a label, in `text`."""

    NAME = auto()
    """The components of a possibly qualified name. `text` is `::` if the name starts with that."""
    IDENTIFIER = auto()
    """A component, in `text`, with its TEMPLATE_ARGUMENTS if it has any."""
    DESTRUCTOR_NAME = auto()
    """Like IDENTIFIER. It starts after the `~`."""
    OPERATOR_NAME = auto()
    """`text` is like `operator[]`. A conversion function has its TYPE_ID."""
    DECLTYPE = auto()
    """A component, with its ARGUMENTS."""
    TEMPLATE_ARGUMENTS = auto()

    DECLARATION = auto()
    """SPECIFIERS, then each DECLARATOR."""
    PARAMETER = auto()
    """SPECIFIERS and one DECLARATOR. An init-capture has no specifier."""
    TYPE_ID = auto()
    """SPECIFIERS and one DECLARATOR without a name."""
    SPECIFIERS = auto()
    """Any of KEYWORD, ATTRIBUTE, NAME, CLASS and ENUM."""
    ATTRIBUTE = auto()
    """An attribute, which `text` names, or with no `text` the NAME or CALL of a macro in its position."""
    DECLARATOR = auto()
    """Each POINTER; a NAME, BINDINGS or a DECLARATOR; each suffix; an INITIALIZER, or a body and handlers."""
    POINTER = auto()
    """`*`, `&` or `&&`, in `text`. A pointer to a member has the NAME of the class."""
    BINDINGS = auto()
    PARAMETERS = auto()
    ARRAY = auto()
    INITIALIZER = auto()
    """An expression, ARGUMENTS or a BRACED_LIST."""
    BIT_FIELD_WIDTH = auto()
    CONSTRAINT = auto()
    """The operands of a requires-clause."""
    MEMBER_INITIALIZER = auto()
    """A NAME, then ARGUMENTS or a BRACED_LIST."""
    CLASS = auto()
    """Any of ATTRIBUTE, NAME, BASES and CLASS_BODY. `text` is the class key."""
    ENUM = auto()
    """Like CLASS, with an ENUM_BODY. `text` is `enum` or `enum class`."""
    BASES = auto()
    ENUMERATOR = auto()
    TEMPLATE = auto()
    """TEMPLATE_PARAMETERS, any constraint, then the declaration."""
    TEMPLATE_PARAMETERS = auto()
    TYPE_PARAMETER = auto()
    ALIAS = auto()
    """A NAME and a TYPE_ID."""
    CONCEPT = auto()
    NAMESPACE = auto()
    """Any of ATTRIBUTE and NAME, then a NAMESPACE_BODY. `text` is `inline`, `extern` for linkage, or empty."""
    NAMESPACE_ALIAS = auto()
    """The new NAME and the target NAME."""
    USING_DECLARATION = auto()
    USING_DIRECTIVE = auto()
    """The NAME of a namespace, or of an enumeration for `using enum`."""

    CONTROL = auto()
    """The clauses and substatements of the keyword in `text`. An `else if` chain is one node."""
    RANGE_CLAUSE = auto()
    """The DECLARATION and the range of a range-based `for`."""
    JUMP = auto()
    """`return` or the like, in `text`, with its operand."""
    LABEL = auto()
    EXPRESSION_STATEMENT = auto()
    MACRO_STATEMENT = auto()
    """A NAME or a CALL without a semicolon, and the FRAGMENT that follows it, if one does."""
    STATEMENTS = auto()
    """The statements that form one macro argument."""

    LITERAL = auto()
    CONCATENATION = auto()
    """Adjacent strings and macros."""
    UNARY = auto()
    POSTFIX = auto()
    BINARY = auto()
    CONDITIONAL = auto()
    CALL = auto()
    """The callee, the configuration of a CUDA kernel if there is one, and ARGUMENTS."""
    ARGUMENTS = auto()
    SUBSCRIPT = auto()
    MEMBER = auto()
    """The receiver and a NAME. `text` is `.` or `->`."""
    PARENTHESIZED = auto()
    CAST = auto()
    """A type and the operand. `text` is the keyword, if there is one."""
    NEW = auto()
    """Any placement ARGUMENTS, a TYPE_ID, and any initializer."""
    CONSTRUCTION = auto()
    """A type and a BRACED_LIST."""
    ASSOCIATION = auto()
    """The TYPE_ID, unless it is the default, and the value of an association of `_Generic`."""
    DESIGNATED = auto()
    """Each designator, a NAME or an ARRAY, then an INITIALIZER."""
    LAMBDA = auto()
    """CAPTURES, the suffixes of a function declarator, and a COMPOUND. Also a requires-expression."""
    CAPTURES = auto()

    NAMESPACE_BODY = auto()
    CLASS_BODY = auto()
    ENUM_BODY = auto()
    COMPOUND = auto()
    BRACED_LIST = auto()
    FRAGMENT = auto()
    """Code whose scope depends on its context: a file, a macro's body or expansion, or the block after a macro."""


class Node:
    __slots__ = ("children", "end", "kind", "parent", "start", "text")

    def __init__(self, kind: NodeKind, start: int, end: int, children: Sequence["Node"] = (), text: str = "") -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.children = children
        self.text = text
        self.parent: Node | None = None
        """For the root of a tree, the macro call or the includer's node, if there is one."""
        for child in children:
            child.parent = self

    def __repr__(self) -> str:
        return f"({' '.join(filter(None, (self.kind.name, self.text, *map(repr, self.children))))})"

    @property
    def parent_kind(self) -> NodeKind | None:
        """The kind of `parent`."""
        return self.parent.kind if self.parent else None

    @property
    def enclosing_block(self) -> "BlockNode":
        """The node itself if it is a block, and otherwise the nearest block that contains it."""
        node: Node | None = self
        while not isinstance(node, BlockNode):
            assert node
            node = node.parent
        return node

    def find_child(self, kind: NodeKind) -> "Node | None":
        """Return the first child of `kind`."""
        for child in self.children:
            if child.kind is kind:
                return child
        return None

    def find_receiving_call(self) -> "Node | None":
        """Return the CALL of which the node is a whole argument."""
        arguments = self.parent
        if arguments and arguments.kind is NodeKind.ARGUMENTS and arguments.parent_kind is NodeKind.CALL:
            return arguments.parent
        return None

    def has_keyword(self, keyword: str) -> bool:
        """Return whether a child is `keyword`."""
        return any(child.text == keyword and child.kind is NodeKind.KEYWORD for child in self.children)

    def iter_ancestors(self) -> Iterator["Node"]:
        """Yield the enclosing nodes, innermost first."""
        node = self.parent
        while node:
            yield node
            node = node.parent


class BlockNode(Node):
    """A block. It has no `children`: `tree` parses its statements or elements on demand."""

    __slots__ = ("block", "grammar", "tree")

    def __init__(self, kind: NodeKind, block: Block, tree: "SyntaxTree", grammar: NodeKind | None = None) -> None:
        super().__init__(kind, block.start, block.end)
        self.block = block
        self.tree = tree
        self.grammar = grammar or kind
        """The kind of block whose content this one has. It differs from `kind` for a FRAGMENT."""

    @property
    def is_root(self) -> bool:
        """Whether the node is the root of `tree`."""
        return self is self.tree.root
