"""Format a condition with its flags inverted, without double negations or needless parentheses."""

from bisect import bisect_left
from collections.abc import Iterable

from codemods.base.edits import TextEdit, apply_edits_in_range
from codemods.base.enums import Language
from codemods.semantic.build_flags.usages import PRESENCE_DIRECTIVES
from codemods.syntax.boolean_expression import (
    CMAKE,
    PREPROCESSOR,
    Chain,
    Condition,
    Expression,
    Group,
    Negation,
    Term,
    format_conjunction,
    parse_condition,
    strip_negations,
)
from codemods.syntax.conditionals import Statement
from codemods.syntax.source_file import SourceFile


class ConditionFormatter:
    def __init__(self, source: SourceFile, renames: Iterable[TextEdit]) -> None:
        """Each of `renames` replaces one usage of an inverted flag in `source` with its new name."""
        self._content = source.content
        self._dialect = CMAKE if source.language is Language.CMAKE else PREPROCESSOR
        self._renames = sorted(renames)

    def find_renames(self, start: int, end: int) -> list[TextEdit]:
        """Return the renames that start in the range from `start` to `end`."""
        start_index = bisect_left(self._renames, start, key=lambda edit: edit.start)
        return self._renames[start_index : bisect_left(self._renames, end, key=lambda edit: edit.start)]

    def format_condition(self, condition: Condition, *, negate: bool = False) -> bytes:
        """Return the equivalent of `condition`, or of its negation, in terms of the new flags."""
        root = condition.root
        text = self._format_expression(root, negate=negate, is_outermost=True)
        return self._content[condition.start : root.start] + text + self._content[root.end : condition.end]

    def format_header_condition(self, header: Statement, *, negate: bool = False) -> bytes:
        """Return `format_condition` of the condition of `header`. That of `#ifdef NAME` is `defined(NAME)`."""
        if header.keyword not in PRESENCE_DIRECTIVES:
            condition = parse_condition(self._content, header.argument_range, self._dialect)
            return self.format_condition(condition, negate=negate)
        renames = self.find_renames(*header.argument_range)
        test = b"defined(%s)" % apply_edits_in_range(self._content, *header.argument_range, renames)
        is_negated = header.keyword.endswith("ndef") ^ negate ^ bool(renames)
        return b"!" + test if is_negated else test

    def format_conjunction(self, conditions: list[bytes]) -> bytes:
        """Return `conditions` joined by the AND operator of the file's language."""
        return format_conjunction(conditions, self._dialect)

    def _format_expression(self, expression: Expression, *, negate: bool, is_outermost: bool) -> bytes:
        if isinstance(expression, Chain):
            return self._format_chain(expression, negate=negate, is_outermost=is_outermost)
        return self._format_operand(expression, negate=negate, is_outermost=is_outermost)

    def _format_chain(self, chain: Chain, *, negate: bool, is_outermost: bool) -> bytes:
        dialect = self._dialect
        operands = [self._format_operand(operand, negate=False) for operand in chain.operands]
        operators = [operator.text for operator in chain.operators]
        if negate and chain.is_uniform and _prefers_de_morgan(operands):
            operands = [self._format_operand(operand, negate=True) for operand in chain.operands]
            dual_operator = dialect.or_operator if operators[0] == dialect.and_operator else dialect.and_operator
            operators = [dual_operator] * len(operators)
            negate = False
        parts = [operands[0]]
        for index, operator in enumerate(chain.operators):
            space_before = self._content[chain.operands[index].end : operator.start]
            space_after = self._content[operator.end : chain.operands[index + 1].start] or dialect.operand_separator
            parts += space_before, operators[index], space_after, operands[index + 1]
        text = b"".join(parts)
        if negate:
            return dialect.negation_prefix + b"(%s)" % text
        return text if is_outermost else b"(%s)" % text

    def _format_operand(self, operand: Term | Group | Negation, *, negate: bool, is_outermost: bool = False) -> bytes:
        renames = self.find_renames(operand.start, operand.end)
        if not negate and not renames:
            return self._content[operand.start : operand.end]
        has_negation, positive = strip_negations(operand)
        is_negated = has_negation ^ negate
        if isinstance(positive, Group):
            inner = positive.inner
            if isinstance(inner, Term) and not inner.is_primary and not is_negated:
                return b"(%s)" % self._format_arithmetic(inner)
            return self._format_expression(inner, negate=is_negated, is_outermost=is_outermost)
        if not positive.is_primary:
            text = self._format_arithmetic(positive)
            return self._dialect.negation_prefix + b"(%s)" % text if is_negated else text
        text = apply_edits_in_range(self._content, positive.start, positive.end, renames)
        return self._dialect.negation_prefix + text if is_negated ^ bool(renames) else text

    def _format_arithmetic(self, term: Term) -> bytes:
        """Return `term` with each `defined(FLAG)` negated, which is exact because its value is 0 or 1."""
        renames = {edit.start: edit for edit in self.find_renames(term.start, term.end)}
        edits = []
        for index, token in enumerate(term.tokens):
            operator_index = term.find_defined_operator(index)
            if token.start not in renames or operator_index is None:
                continue
            operator_start = term.tokens[operator_index].start
            if operator_index > 0 and term.tokens[operator_index - 1].text == b"!":
                edits.append(TextEdit(term.tokens[operator_index - 1].start, operator_start, b""))
            else:
                edits.append(TextEdit(operator_start, operator_start, b"!"))
            edits.append(renames[token.start])
        return apply_edits_in_range(self._content, term.start, term.end, edits)


def _prefers_de_morgan(operands: list[bytes]) -> bool:
    """Return whether negating each of `operands` reads better than negating their chain in parentheses."""
    is_negated = [operand.startswith((b"!", b"NOT(")) or operand.split()[0] == b"NOT" for operand in operands]
    return is_negated[0] or 2 * sum(is_negated) >= len(operands)
