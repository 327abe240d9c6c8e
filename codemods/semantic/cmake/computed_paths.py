"""The paths that CMake commands receive through variables, and the literals from which they are computed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.semantic.cmake.calls import CallEvaluator, Function
from codemods.semantic.cmake.values import CMakeEvaluator, FragmentKind, Value, iter_leaf_fragments
from codemods.semantic.database import SemanticDatabase
from codemods.syntax.cmake.keywords import BUILTIN_COMMANDS
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.operations import parse_operation
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.source_file import SourceFile

# These commands compute or print values. A relative path in them has no base directory yet.
_NON_CONSUMING_COMMANDS = frozenset(
    {"set", "list", "string", "foreach", "message", "get_filename_component", "cmake_path", "cmake_parse_arguments"}
)
_TARGET_COMMAND_PREFIXES = ("add_library", "add_executable", "add_custom_target", "target_", "set_target_")


class ComputedArgument(NamedTuple):
    """One value of an argument that contains a variable."""

    command: Command
    offset: int
    """The offset of the argument, or that of the call if `command` is in the called function."""
    value: Value
    """As an absolute path."""
    may_be_source_path: bool
    """False for the name of a target or of an output."""
    preceding_text: bytes
    """The previous argument, which may be a keyword."""


_UsagesByOffset = dict[int, list[ComputedArgument]]


class ComputedPaths:
    def __init__(self, database: SemanticDatabase) -> None:
        self._database = database
        self._evaluator = database.get_model(CMakeEvaluator)
        self._usages_by_path: dict[str, _UsagesByOffset] = {}
        self._usages_by_call: dict[tuple[str, int], _UsagesByOffset] = {}

    def iter_arguments(self, source: SourceFile) -> Iterator[ComputedArgument]:
        """Yield the values of the arguments in `source` that contain a variable."""
        for command in parse_commands(source):
            yield from _iter_command_arguments(self._evaluator, source, command)

    def iter_call_arguments(self, source: SourceFile, call: Command) -> Iterator[ComputedArgument]:
        """Yield the values that depend on the arguments of `call`, in the function or macro that it calls."""
        function = self._functions.get(call.name) if call.name not in BUILTIN_COMMANDS else None
        if not function:
            return
        evaluator = CallEvaluator(self._database, function, source, call)
        call_values = self._evaluator.evaluate_arguments(source, call, call.arguments)
        call_fragments = {
            fragment
            for value in call_values
            for fragment in iter_leaf_fragments(value)
            if fragment.kind is FragmentKind.TEXT
        }
        for command in function.body:
            for argument in _iter_command_arguments(evaluator, function.source, command):
                if not call_fragments.isdisjoint(iter_leaf_fragments(argument.value)):
                    yield argument._replace(offset=call.start)

    def find_usages(self, source: SourceFile, command: Command, offset: int) -> list[ComputedArgument]:
        """Return the arguments whose value contains the text that starts at `offset` in `command`.

        They are in `source` if `command` assigns that text to a variable, and otherwise in the called function.
        """
        if command.name in ("set", "list", "foreach") or parse_operation(command):
            if source.path not in self._usages_by_path:
                self._usages_by_path[source.path] = _index_usages(source, self.iter_arguments(source))
            return self._usages_by_path[source.path].get(offset, [])
        key = source.path, command.start
        if key not in self._usages_by_call:
            self._usages_by_call[key] = _index_usages(source, self.iter_call_arguments(source, command))
        return self._usages_by_call[key].get(offset, [])

    @cached_property
    def _functions(self) -> dict[str, Function]:
        functions = {}
        for source in self._evaluator.find_files(rb"end(?:function|macro)|END(?:FUNCTION|MACRO)"):
            body: list[Command] = []
            for command in parse_commands(source):
                if command.name in ("function", "macro") and command.arguments:
                    body = []
                    functions[decode(command.arguments[0].value).lower()] = Function(source, command, body)
                elif command.name in ("endfunction", "endmacro"):
                    body = []
                else:
                    body.append(command)
        return functions


def _index_usages(source: SourceFile, arguments: Iterable[ComputedArgument]) -> _UsagesByOffset:
    """Return `arguments` by the offset of each text in `source` that they contain, after any leading slash."""
    usages = defaultdict(list)
    for argument in arguments:
        for fragment in iter_leaf_fragments(argument.value):
            if fragment.kind is FragmentKind.TEXT and fragment.path == source.path:
                usages[fragment.start + 1 if fragment.text.startswith("/") else fragment.start].append(argument)
    return usages


def _iter_command_arguments(
    evaluator: CMakeEvaluator, source: SourceFile, command: Command
) -> Iterator[ComputedArgument]:
    """Yield the values of each argument that passes a variable to `command`, if it consumes paths."""
    if command.name in _NON_CONSUMING_COMMANDS or parse_operation(command):
        return
    preceding_text = b""
    for argument in command.arguments:
        is_consumed = command.name not in ("if", "elseif") or preceding_text in (b"EXISTS", b"IS_DIRECTORY")
        # A directory of `add_subdirectory` must retain its list file, however it is written.
        if is_consumed and (b"${" in argument.text or command.name == "add_subdirectory"):
            may_be_source_path = _may_be_source_path(command, argument, preceding_text)
            for value in evaluator.evaluate_paths(source, command, [argument]):
                yield ComputedArgument(command, argument.start, value, may_be_source_path, preceding_text)
        preceding_text = argument.text


def _may_be_source_path(command: Command, argument: Token, preceding_text: bytes) -> bool:
    if argument is command.arguments[0]:
        return not command.name.startswith(_TARGET_COMMAND_PREFIXES)
    follows_output_keyword = preceding_text in (b"RENAME", b"DESTINATION", b"OUTPUT")
    return command.name not in ("configure_file", "add_subdirectory") and not follows_output_keyword
