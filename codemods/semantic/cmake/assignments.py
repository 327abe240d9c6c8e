"""The commands of a CMake file that assign variables, and the ranges in which their assignments are visible."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.syntax.cmake.operations import parse_operation
from codemods.syntax.cmake.parser import Command, parse_commands
from codemods.syntax.source_file import SourceFile, cache_per_file

_BLOCK_OPENERS = frozenset({"if", "elseif", "else", "foreach", "while", "function", "macro"})
_BLOCK_CLOSERS = frozenset({"elseif", "else", "endif", "endforeach", "endwhile", "endfunction", "endmacro"})
_SCOPE_OPENERS = frozenset({"function", "macro"})
_FIRST_ARGUMENT_WRITERS = frozenset({"set", "unset", "foreach", "get_filename_component", "find_path", "find_file"})
_ANY_ARGUMENT_WRITERS = frozenset({"string", "file", "math", "cmake_path", "aux_source_directory", *_SCOPE_OPENERS})


class Assignment(NamedTuple):
    command: Command
    block_end: int
    """The end offset of the innermost branch or loop. Before it, the command has certainly run."""
    scope_end: int
    """The offset from which the assignment is invisible."""


class FileAssignments(NamedTuple):
    by_variable: dict[str, list[Assignment]]
    includes: list[Assignment]
    """The `include` commands, which may assign any variable."""


@cache_per_file
def index_assignments(source: SourceFile) -> FileAssignments:
    """Return the assignments of `source`, in order. Outside any block, their ranges extend past the end of the file."""
    commands = parse_commands(source)
    file_end = len(source.content) + 1
    end_by_opener: dict[int, int] = {}
    open_blocks: list[Command] = []
    enclosing_blocks = []
    for command in commands:
        if command.name in _BLOCK_CLOSERS and open_blocks:
            end_by_opener[open_blocks.pop().start] = command.start
        if command.name in _BLOCK_OPENERS:
            open_blocks.append(command)
        enclosing_blocks.append(tuple(open_blocks))
    assignments = FileAssignments(defaultdict(list), [])
    for command, blocks in zip(commands, enclosing_blocks, strict=True):
        scopes = [block for block in blocks if block.name in _SCOPE_OPENERS]
        block_end = end_by_opener.get(blocks[-1].start, file_end) if blocks else file_end
        scope_end = end_by_opener.get(scopes[-1].start, file_end) if scopes else file_end
        assignment = Assignment(command, block_end, block_end if command.name == "foreach" else scope_end)
        if command.name == "include":
            assignments.includes.append(assignment)
        for name in _iter_assigned_variables(command):
            assignments.by_variable[name].append(assignment)
    return assignments


def is_cache_choice_list(command: Command) -> bool:
    """Return whether `command` is `set_property(CACHE <variable> PROPERTY STRINGS <choice>...)`."""
    if command.name != "set_property":
        return False
    texts = [argument.text for argument in command.arguments]
    return texts[:1] == [b"CACHE"] and texts[2:4] == [b"PROPERTY", b"STRINGS"]


def _iter_assigned_variables(command: Command) -> Iterator[str]:
    arguments = command.arguments
    if not arguments:
        return
    if operation := parse_operation(command):
        yield operation.output_variable
    elif is_cache_choice_list(command):
        yield decode(arguments[1].value)
    elif command.name in _FIRST_ARGUMENT_WRITERS and arguments[-1].text != b"PARENT_SCOPE":
        yield decode(arguments[0].value)
    elif command.name == "list" and len(arguments) > 1 and arguments[0].text in (b"APPEND", b"PREPEND", b"INSERT"):
        yield decode(arguments[1].value)
    elif command.name == "list" and len(arguments) > 1 and arguments[0].text == b"TRANSFORM":
        yield decode(arguments[-1 if arguments[-2].text == b"OUTPUT_VARIABLE" else 1].value)
    elif command.name == "project":
        yield "PROJECT_NAME"
        for prefix in ("PROJECT", decode(arguments[0].value)):
            yield from (f"{prefix}_SOURCE_DIR", f"{prefix}_BINARY_DIR")
    elif command.name in _ANY_ARGUMENT_WRITERS:
        yield from (decode(argument.text) for argument in arguments)
