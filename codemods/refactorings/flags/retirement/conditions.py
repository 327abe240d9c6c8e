"""Partial evaluation of a condition in which some flags have a known value."""

import operator
import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from codemods.base.edits import DeadCodeEdit, TextEdit
from codemods.refactorings.flags.retirement.layout import Part, iter_gap_edits
from codemods.refactorings.flags.retirement.model import RetiredName, RetiredNames
from codemods.syntax.boolean_expression import CMAKE, Chain, Condition, Expression, Group, Negation, Term

_COMPARISONS = {b"==": operator.eq, b"!=": operator.ne, b">": operator.gt}
_DECIDABLE_COMPARISON = re.compile(rb"\w+ (?:[=!]= [01]|> 0)")
_CMAKE_VALUES = {b"ON": True, b"OFF": False}
_ADJACENT_TOKENS = re.compile(rb'[\w"}][\w"$]')


class Simplification(NamedTuple):
    value: bool | None
    """None if the condition still depends on other names."""
    edits: Sequence[TextEdit] = ()
    undecided_names: Sequence[RetiredName] = ()
    """The flags that remain in the condition, because they are not used as truth values."""


class _Residual(NamedTuple):
    """An expression that is not constant."""

    parts: list[Part]
    operator: bytes = b""
    """The top-level AND or OR, if there is one."""
    is_primary: bool = True
    """Whether it needs no parentheses after a negation operator."""
    ungrouped_parts: list[Part] | None = None
    """The text inside the parentheses, if they enclose the whole expression."""
    undecided_names: tuple[RetiredName, ...] = ()


class _Operand(NamedTuple):
    """One or more consecutive operands of a chain."""

    first_index: int
    result: bool | _Residual


def simplify_condition(content: bytes, condition: Condition, names: RetiredNames) -> Simplification:
    """Return the value of `condition` in `content`, or the edits that remove `names` from it."""
    if not condition.is_well_formed:
        return Simplification(None, undecided_names=names.find_in_range(condition.start, condition.end))
    root = condition.root
    result = _Simplifier(content, condition, names).simplify(root)
    if isinstance(result, bool):
        return Simplification(result)
    parts = result.parts if isinstance(root, Group) else result.ungrouped_parts or result.parts
    edits = [_separate_tokens(content, edit) for edit in iter_gap_edits(root.start, root.end, parts)]
    return Simplification(None, edits, result.undecided_names)


def substitute_constants(content: bytes, condition: Condition, names: RetiredNames) -> Simplification:
    """Return the edits that replace each test of `names` by 0 or 1, so that every other operand is still evaluated."""
    simplifier = _Simplifier(content, condition, names)
    edits, undecided_names = [], []
    for name in names.find_in_range(condition.start, condition.end):
        term = condition.find_term_at(name.start)
        result = simplifier.simplify(term)
        if isinstance(result, bool):
            edits.append(DeadCodeEdit(term.start, term.end, b"%d" % result))
        else:
            undecided_names.append(name)
    return Simplification(None, edits, undecided_names)


def _separate_tokens(content: bytes, edit: TextEdit) -> TextEdit:
    """Return `edit`, with a space if it would join two tokens, as the deleted parenthesis of `NOT(A OR FLAG)` would."""
    neighbors = content[edit.start - 1 : edit.start] + (edit.replacement or content[edit.end : edit.end + 1])[:1]
    return DeadCodeEdit(edit.start, edit.end, b" " + edit.replacement) if _ADJACENT_TOKENS.match(neighbors) else edit


class _Simplifier:
    def __init__(self, content: bytes, condition: Condition, names: RetiredNames) -> None:
        self._content = content
        self._dialect = condition.dialect
        self._names = names

    def simplify(self, expression: Expression) -> bool | _Residual:
        """Return the value of `expression`, or what remains of it."""
        if isinstance(expression, Chain):
            return self._simplify_chain(expression)
        if isinstance(expression, Negation):
            return self._simplify_negation(expression)
        if isinstance(expression, Group):
            return self._simplify_group(expression, is_negated=False)
        return self._simplify_term(expression)

    def _simplify_negation(self, negation: Negation) -> bool | _Residual:
        operand = negation.operand
        result = (
            self._simplify_group(operand, is_negated=True) if isinstance(operand, Group) else self.simplify(operand)
        )
        if isinstance(result, bool):
            return result ^ (negation.operator_count % 2 == 1)
        parts = [(negation.start, operand.start), *result.parts]
        return _Residual(parts, is_primary=False, undecided_names=result.undecided_names)

    def _simplify_group(self, group: Group, *, is_negated: bool) -> bool | _Residual:
        inner = group.inner
        result = self.simplify(inner)
        if isinstance(result, bool):
            return result
        was_reduced = isinstance(inner, Chain) and not result.operator
        if was_reduced and (result.is_primary or not is_negated):
            return result
        parts = [(group.start, inner.start), *result.parts, (inner.end, group.end)]
        return _Residual(parts, ungrouped_parts=result.parts, undecided_names=result.undecided_names)

    def _simplify_chain(self, chain: Chain) -> bool | _Residual:
        operands = [_Operand(index, self.simplify(operand)) for index, operand in enumerate(chain.operands)]
        # Without a constant operand, the chain keeps its length and therefore its grouping.
        may_regroup = self._dialect is CMAKE and any(isinstance(operand.result, bool) for operand in operands)

        def combine(left: _Operand, right: _Operand) -> _Operand:
            return _Operand(left.first_index, self._combine(chain, left.result, right, may_regroup=may_regroup))

        if self._dialect is CMAKE:
            # CMake gives AND and OR the same precedence, and reduces adjacent pairs in repeated passes.
            while len(operands) > 1:
                operands = [reduce(combine, operands[index : index + 2]) for index in range(0, len(operands), 2)]
            return operands[0].result
        conjunctions = operands[:1]
        for operand, preceding_operator in zip(operands[1:], chain.operators, strict=True):
            if preceding_operator.text == self._dialect.and_operator:
                conjunctions[-1] = combine(conjunctions[-1], operand)
            else:
                conjunctions.append(operand)
        return reduce(combine, conjunctions).result

    def _combine(
        self, chain: Chain, left: bool | _Residual, right_operand: _Operand, *, may_regroup: bool
    ) -> bool | _Residual:
        """Return the result of the operator of `chain` that precedes `right_operand`."""
        index, right = right_operand
        operator_text = chain.operators[index - 1].text
        absorbing_value = operator_text == self._dialect.or_operator
        if isinstance(left, bool):
            return left if left is absorbing_value else right
        if isinstance(right, bool):
            return right if right is absorbing_value else left

        def get_parts(operand: _Residual) -> list[Part]:
            needs_parentheses = may_regroup and operand.operator not in (b"", operator_text)
            return [b"(", *operand.parts, b")"] if needs_parentheses else operand.parts

        separator = chain.operands[index - 1].end, chain.operands[index].start
        parts = [*get_parts(left), separator, *get_parts(right)]
        undecided_names = left.undecided_names + right.undecided_names
        return _Residual(parts, operator_text, is_primary=False, undecided_names=undecided_names)

    def _simplify_term(self, term: Term) -> bool | _Residual:
        names = self._names.find_in_range(term.start, term.end)
        if not names:
            return _Residual([(term.start, term.end)], is_primary=term.is_primary)
        if self._dialect is CMAKE:
            value = self._evaluate_cmake_term(term, names[0])
        else:
            value = _evaluate_preprocessor_term(term, names[0])
        if value is not None:
            return value
        return self._substitute_presence_tests(term, names)

    def _evaluate_cmake_term(self, term: Term, name: RetiredName) -> bool | None:
        text = self._content[name.start : name.end]
        references = (text, b"${%s}" % text, b'"${%s}"' % text, b"@%s@" % text, b'"@%s@"' % text)
        match term.tokens:
            case [operand] if operand.text in references:
                return name.value
            case [keyword, operand] if keyword.text == b"DEFINED" and operand.value in (text, b"CACHE{%s}" % text):
                # A build with either value defines the variable.
                return True
            case [left, keyword, right] if keyword.text in (b"STREQUAL", b"MATCHES") and left.text in references:
                if right.value in _CMAKE_VALUES:
                    return _CMAKE_VALUES[right.value] is name.value
        return None

    def _substitute_presence_tests(self, term: Term, names: Sequence[RetiredName]) -> _Residual:
        """Return `term`, an arithmetic expression, with 0 or 1 for each `defined(FLAG)`."""
        undecided_names = {name.start: name for name in names}
        parts: list[Part] = []
        offset = term.start
        for index, token in enumerate(term.tokens):
            operator_index = term.find_defined_operator(index)
            if token.start in undecided_names and operator_index is not None:
                value = undecided_names.pop(token.start).value
                parts += (offset, term.tokens[operator_index].start), b"%d" % value
                has_parentheses = operator_index == index - 2
                offset = term.tokens[index + 1].end if has_parentheses else token.end
        parts.append((offset, term.end))
        return _Residual(parts, is_primary=term.is_primary, undecided_names=tuple(undecided_names.values()))


def _evaluate_preprocessor_term(term: Term, name: RetiredName) -> bool | None:
    tokens = [token for token in term.tokens if token.text not in (b"(", b")")]
    is_presence_test = len(tokens) == 2 and tokens[0].text == b"defined"
    if is_presence_test or len(tokens) == 1:
        return name.value if tokens[-1].start == name.start else None
    if _DECIDABLE_COMPARISON.fullmatch(b" ".join(token.text for token in tokens)):
        return bool(_COMPARISONS[tokens[1].text](name.value, int(tokens[2].text)))
    return None
