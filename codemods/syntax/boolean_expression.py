"""A condition of the C preprocessor or of CMake, as a tree with source ranges."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from codemods.base.limits import MAX_NESTING
from codemods.syntax.cmake.lexer import Token, iter_tokens

_PREPROCESSOR_TOKEN = re.compile(rb"""/\*.*?\*/|\w+|&&|\|\||[!=<>]=|"[^"]*"|'[^']*'|[^\s\\]""", re.DOTALL)
_DEPTH_CHANGES = {b"(": 1, b")": -1}


def _iter_preprocessor_tokens(content: bytes, start: int, end: int) -> Iterator[Token]:
    for match in _PREPROCESSOR_TOKEN.finditer(content, start, end):
        if not match[0].startswith((b"/*", b"#")):
            yield Token(*match.span(), match[0])


class BooleanDialect(NamedTuple):
    not_operator: bytes
    and_operator: bytes
    or_operator: bytes
    operand_separator: bytes
    """The whitespace that is required between an operator and the following name."""
    iter_tokens: Callable[[bytes, int, int], Iterator[Token]]

    @property
    def negation_prefix(self) -> bytes:
        """The text that negates the primary expression that follows it."""
        return self.not_operator + self.operand_separator


PREPROCESSOR = BooleanDialect(b"!", b"&&", b"||", b"", _iter_preprocessor_tokens)
CMAKE = BooleanDialect(b"NOT", b"AND", b"OR", b" ", iter_tokens)


@dataclass(frozen=True, eq=False)
class Node:
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Term(Node):
    """A leaf: a name, a constant, a `defined` test, a comparison or an arithmetic expression."""

    tokens: Sequence[Token]
    is_primary: bool
    """Whether a negation operator before the term applies to all of it."""

    def find_defined_operator(self, index: int) -> int | None:
        """Return the index of the `defined` whose operand is `tokens[index]`, or None."""
        preceding = [token.text for token in self.tokens[max(0, index - 2) : index]]
        if preceding[-1:] == [b"defined"]:
            return index - 1
        return index - 2 if preceding == [b"defined", b"("] else None


@dataclass(frozen=True, eq=False)
class Group(Node):
    """An expression in parentheses."""

    inner: "Expression"


@dataclass(frozen=True, eq=False)
class Negation(Node):
    operator_count: int
    operand: Term | Group


@dataclass(frozen=True, eq=False)
class Chain(Node):
    """Operands joined by AND and OR, in source order.

    Precedence is not resolved, because the dialects differ: CMake groups a chain in pairs. Adding or removing an
    operand can therefore regroup a chain that is not uniform.
    """

    operands: Sequence[Term | Group | Negation]
    operators: Sequence[Token]

    @property
    def is_uniform(self) -> bool:
        """Whether all operators are the same."""
        return len({operator.text for operator in self.operators}) == 1


Expression = Term | Group | Negation | Chain


class OperandRole(Enum):
    """How a condition uses a name."""

    TRUTH = auto()
    MACRO_PRESENCE = auto()
    """The operand of the preprocessor's `defined`."""
    VARIABLE_PRESENCE = auto()
    """The operand of CMake's `DEFINED`."""
    VALUE = auto()
    """An operand of a comparison or of arithmetic."""
    UNPARSABLE = auto()


@dataclass(frozen=True, eq=False)
class Condition(Node):
    dialect: BooleanDialect
    tokens: Sequence[Token]
    root: Expression
    is_well_formed: bool
    """False if the condition is empty, unbalanced or nested too deeply. `root` is then one term."""

    def find_term_at(self, offset: int) -> Term:
        """Return the term that contains `offset`, or the nearest term if none does."""
        node = self.root
        while not isinstance(node, Term):
            if isinstance(node, Chain):
                node = next((operand for operand in node.operands if offset < operand.end), node.operands[-1])
            else:
                node = node.inner if isinstance(node, Group) else node.operand
        return node

    def classify_operand(self, offset: int) -> OperandRole:
        """Return the role of the name at `offset`."""
        if not self.is_well_formed:
            return OperandRole.UNPARSABLE
        term = self.find_term_at(offset)
        index = next((index for index, token in enumerate(term.tokens) if offset < token.end), 0)
        if self.dialect is PREPROCESSOR and term.find_defined_operator(index) is not None:
            return OperandRole.MACRO_PRESENCE
        if len(term.tokens) == 1:
            return OperandRole.TRUTH
        return OperandRole.VARIABLE_PRESENCE if term.tokens[0].text == b"DEFINED" else OperandRole.VALUE


def parse_condition(content: bytes, text_range: tuple[int, int], dialect: BooleanDialect) -> Condition:
    """Return the condition in `text_range` of `content`."""
    start, end = text_range
    tokens = tuple(dialect.iter_tokens(content, start, end))
    depths = _compute_depths(tokens)
    is_well_formed = bool(depths) and depths[-1] == 0 and min(depths) >= 0 and max(depths) <= MAX_NESTING
    root = _parse_expression(tokens, dialect) if is_well_formed else Term(start, end, tokens, is_primary=False)
    return Condition(start, end, dialect, tokens, root, is_well_formed)


def strip_negations(operand: Term | Group | Negation) -> tuple[bool, Term | Group]:
    """Return whether `operand` has an odd number of negation operators, and the expression after them."""
    if isinstance(operand, Negation):
        return operand.operator_count % 2 == 1, operand.operand
    return False, operand


def format_conjunction(conditions: Sequence[bytes], dialect: BooleanDialect) -> bytes:
    """Return `conditions` joined by AND, with parentheses where precedence requires them."""
    if len(conditions) == 1:
        return conditions[0]
    operands = []
    for text in conditions:
        tokens = tuple(dialect.iter_tokens(text, 0, len(text)))
        needs_parentheses = _find_top_level_indexes(tokens, dialect.or_operator, b"?")
        operands.append(b"(%s)" % text if needs_parentheses else text)
    return (b" %s " % dialect.and_operator).join(operands)


def _parse_expression(tokens: Sequence[Token], dialect: BooleanDialect) -> Expression:
    indexes = _find_top_level_indexes(tokens, dialect.and_operator, dialect.or_operator)
    operand_tokens = [tokens[start + 1 : end] for start, end in zip([-1, *indexes], [*indexes, None], strict=True)]
    is_ternary = dialect is PREPROCESSOR and _find_top_level_indexes(tokens, b"?")
    if not indexes or is_ternary or not all(operand_tokens):
        return _parse_operand(tokens, dialect)
    operands = [_parse_operand(operand, dialect) for operand in operand_tokens]
    return Chain(tokens[0].start, tokens[-1].end, operands, [tokens[index] for index in indexes])


def _parse_operand(tokens: Sequence[Token], dialect: BooleanDialect) -> Term | Group | Negation:
    start, end = tokens[0].start, tokens[-1].end
    negation_count = next((index for index, token in enumerate(tokens) if token.text != dialect.not_operator), 0)
    remaining = tokens[negation_count:]
    operand: Term | Group
    if _is_parenthesized(remaining):
        operand = Group(remaining[0].start, end, _parse_expression(remaining[1:-1], dialect))
    elif _is_primary_term(remaining, dialect):
        operand = Term(remaining[0].start, end, remaining, is_primary=True)
    else:
        return Term(start, end, tokens, is_primary=False)
    return Negation(start, end, negation_count, operand) if negation_count else operand


def _is_primary_term(tokens: Sequence[Token], dialect: BooleanDialect) -> bool:
    # CMake's NOT has a lower precedence than every comparison.
    if dialect is CMAKE or len(tokens) == 1:
        return True
    is_call = _is_parenthesized(tokens[1:])
    return is_call or (len(tokens) == 2 and tokens[0].text == b"defined")


def _is_parenthesized(tokens: Sequence[Token]) -> bool:
    if len(tokens) <= 2 or tokens[0].text != b"(" or tokens[-1].text != b")":
        return False
    return 0 not in _compute_depths(tokens)[:-1]


def _find_top_level_indexes(tokens: Sequence[Token], *texts: bytes) -> list[int]:
    return [index for index, depth in enumerate(_compute_depths(tokens)) if depth == 0 and tokens[index].text in texts]


def _compute_depths(tokens: Sequence[Token]) -> list[int]:
    """Return the parenthesis depth after each token."""
    return list(accumulate(_DEPTH_CHANGES.get(token.text, 0) for token in tokens))
