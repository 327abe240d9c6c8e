"""The values of the variables in a function or a macro during one call."""

from collections.abc import Sequence
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.semantic.cmake.assignments import index_assignments
from codemods.semantic.cmake.values import SOURCE_ROOT, CMakeEvaluator, Value, format_value
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.declarations import split_parser_arguments
from codemods.syntax.cmake.parser import Command
from codemods.syntax.source_file import SourceFile


class Function(NamedTuple):
    source: SourceFile
    definition: Command
    body: list[Command]


class CallEvaluator(CMakeEvaluator):
    """Evaluates the body of `function` as `call` in `caller` runs it."""

    def __init__(self, database: SemanticDatabase, function: Function, caller: SourceFile, call: Command) -> None:
        super().__init__(database)
        self._outer_evaluator = database.get_model(CMakeEvaluator)
        self._function, self._caller, self._call = function, caller, call
        self._parameters = [decode(argument.value) for argument in function.definition.arguments[1:]]

    def make_absolute(self, value: Value, source: SourceFile, root: str = SOURCE_ROOT) -> Value:
        """Return `value` as an absolute path. The current directory is the caller's."""
        return self._outer_evaluator.make_absolute(value, self._caller, root)

    def _evaluate_uncached(self, name: str, source: SourceFile, offset: int) -> list[Value]:
        """Return the values that the body assigns before `offset`, and else those at the start of the call."""
        values: list[Value] = []
        for command, block_end, scope_end in reversed(index_assignments(source).by_variable.get(name, ())):
            if self._function.definition.end <= command.start and command.end <= offset < scope_end:
                assigned_values, is_replacement = self._evaluate_assignment(name, source, command)
                values += assigned_values
                if is_replacement and offset < block_end:
                    return values
        return values + self._evaluate_initial_value(name, offset)

    def _evaluate_initial_value(self, name: str, offset: int) -> list[Value]:
        if name in self._parameters:
            index = self._parameters.index(name)
            return self._evaluate_call_arguments(index, index + 1)
        if name == "ARGN":
            return self._evaluate_call_arguments(len(self._parameters))
        if name == "ARGV":
            return self._evaluate_call_arguments(0)
        if name.startswith("ARGV") and name[4:].isdecimal():
            return self._evaluate_call_arguments(int(name[4:]), int(name[4:]) + 1)
        for command in reversed(self._function.body):
            is_parser = command.name == "cmake_parse_arguments" and command.end <= offset
            if is_parser and (values := self._evaluate_parsed_argument(name, command)) is not None:
                return values
        return self._outer_evaluator.evaluate_variable(name, self._caller, self._call.start)

    def _evaluate_call_arguments(self, start: int, end: int | None = None) -> list[Value]:
        return self._outer_evaluator.evaluate_arguments(self._caller, self._call, self._call.arguments[start:end])

    def _evaluate_parsed_argument(self, name: str, parser: Command) -> list[Value] | None:
        """Return the values that the `cmake_parse_arguments` call `parser` assigns to `name`, or else None."""
        source = self._function.source
        prefix_argument, keyword_lists = split_parser_arguments(parser)
        prefixes = self.evaluate_arguments(source, parser, [prefix_argument]) if prefix_argument else []
        if not prefixes or not name.startswith(prefix := f"{format_value(prefixes[0])}_"):
            return None
        keyword_values = self.evaluate_arguments(source, parser, keyword_lists)
        keywords = set(map(format_value, keyword_values)) - {None}
        if name.removeprefix(prefix) not in keywords:
            return None
        return _select_keyword_values(self._evaluate_call_arguments(0), name.removeprefix(prefix), keywords)


def _select_keyword_values(arguments: Sequence[Value], keyword: str, keywords: set[str | None]) -> list[Value]:
    """Return the `arguments` between `keyword` and the next of `keywords`."""
    values = []
    current_keyword = None
    for argument in arguments:
        if (text := format_value(argument)) in keywords:
            current_keyword = text
        elif current_keyword == keyword:
            values.append(argument)
    return values
