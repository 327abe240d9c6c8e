"""Partial evaluation of the generator expressions in one CMake argument."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from codemods.base.limits import MAX_NESTING
from codemods.refactorings.flags.retirement.layout import Part
from codemods.refactorings.flags.retirement.model import RetiredNames, format_cmake_value

_DELIMITER = re.compile(rb"\$<|[>:,]")
_Result = bool | list[Part]


@dataclass
class _Text:
    """A range of text, and the outermost generator expressions in it."""

    start: int
    end: int = 0
    expressions: list["_Expression"] = field(default_factory=list)


@dataclass
class _Expression:
    """`$<NAME:PARAMETER,...>`. The name of a conditional expression is its condition."""

    start: int
    fields: list[_Text]
    """The name, then the parameters."""
    end: int = 0


def substitute_references(content: bytes, start: int, end: int, names: RetiredNames) -> list[Part]:
    """Return the argument text from `start` to `end` with each `${FLAG}` expanded, and its expressions simplified."""
    return _format_result(_Evaluator(content, names).evaluate_text(_parse_text(content, start, end)))


def _parse_text(content: bytes, start: int, end: int) -> _Text:
    """Return the parsed range. It is plain text if an expression continues in the next argument."""
    root = _Text(start, end)
    stack: list[_Expression] = []
    for delimiter in _DELIMITER.finditer(content, start, end):
        text = stack[-1].fields[-1] if stack else root
        if delimiter[0] == b"$<":
            stack.append(_Expression(delimiter.start(), [_Text(delimiter.end())]))
            text.expressions.append(stack[-1])
            if len(stack) > MAX_NESTING:
                break
        elif stack and delimiter[0] == b">":
            text.end = delimiter.start()
            stack.pop().end = delimiter.end()
        elif stack and delimiter[0] == (b":" if len(stack[-1].fields) == 1 else b","):
            text.end = delimiter.start()
            stack[-1].fields.append(_Text(delimiter.end()))
    return _Text(start, end) if stack else root


def _format_result(result: _Result) -> list[Part]:
    return [b"%d" % result] if isinstance(result, bool) else result


class _Evaluator:
    def __init__(self, content: bytes, names: RetiredNames) -> None:
        self._content = content
        self._names = names

    def evaluate_text(self, text: _Text) -> _Result:
        """Return the value of `text` if it is one constant boolean expression, or what remains of it."""
        parts: list[Part] = []
        offset = text.start
        for expression in text.expressions:
            result = self._evaluate_expression(expression)
            if (expression.start, expression.end) == (text.start, text.end):
                return result
            parts += *self._expand_references(offset, expression.start), *_format_result(result)
            offset = expression.end
        return parts + self._expand_references(offset, text.end)

    def _expand_references(self, start: int, end: int) -> list[Part]:
        parts: list[Part] = []
        for name in self._names.find_in_range(start, end):
            if self._content.endswith(b"${", 0, name.start) and self._content.startswith(b"}", name.end):
                parts += (start, name.start - len(b"${")), format_cmake_value(name.value)
                start = name.end + len(b"}")
        return [*parts, (start, end)] if start < end else parts

    def _evaluate_condition(self, text: _Text) -> _Result:
        """Return `evaluate_text`, or the value of the flag if `text` is `${FLAG}`."""
        for name in self._names.find_in_range(text.start, text.end):
            if self._content[text.start : text.end] == b"${%s}" % self._content[name.start : name.end]:
                return name.value
        return self.evaluate_text(text)

    def _evaluate_expression(self, expression: _Expression) -> _Result:
        if not self._names.find_in_range(expression.start, expression.end):
            return [(expression.start, expression.end)]
        name, *parameters = expression.fields
        keyword = self._content[name.start : name.end]
        if keyword in (b"AND", b"OR"):
            return self._evaluate_chain(expression, absorbing_value=keyword == b"OR")
        is_function = keyword in (b"BOOL", b"NOT", b"IF") and bool(parameters)
        condition = self._evaluate_condition(parameters[0] if is_function else name)
        if isinstance(condition, bool):
            match keyword, parameters:
                case b"BOOL", [_]:
                    return condition
                case b"NOT", [_]:
                    return not condition
                case b"IF", [_, true_text, false_text]:
                    return self.evaluate_text(true_text if condition else false_text)
                case _, [_, *_] if not is_function:
                    return self._join_fields(parameters) if condition else []
        return self._enclose(expression, self._join_fields(expression.fields))

    def _evaluate_chain(self, expression: _Expression, *, absorbing_value: bool) -> _Result:
        name, *parameters = expression.fields
        results = [self._evaluate_condition(parameter) for parameter in parameters]
        if any(result is absorbing_value for result in results):
            return absorbing_value
        operands = [result for result in results if not isinstance(result, bool)]
        if len(operands) <= 1:
            return operands[0] if operands else not absorbing_value
        parts: list[Part] = [(name.start, parameters[0].start), *operands[0]]
        for operand in operands[1:]:
            parts += b",", *operand
        return self._enclose(expression, parts)

    def _join_fields(self, fields: Sequence[_Text]) -> list[Part]:
        parts = _format_result(self.evaluate_text(fields[0]))
        for text in fields[1:]:
            parts += (text.start - 1, text.start), *_format_result(self.evaluate_text(text))
        return parts

    def _enclose(self, expression: _Expression, parts: list[Part]) -> list[Part]:
        return [(expression.start, expression.start + len(b"$<")), *parts, (expression.end - 1, expression.end)]
