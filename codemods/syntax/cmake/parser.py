"""A CMake file as a list of commands with their arguments."""

from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from codemods.base.encoding import BOM
from codemods.syntax.cmake.lexer import Token, iter_tokens
from codemods.syntax.source_file import SourceFile, cache_per_file

VISIBILITY_KEYWORDS = (b"PRIVATE", b"PUBLIC", b"INTERFACE")


class Command(NamedTuple):
    start: int
    end: int
    name: str
    """In lower case."""
    arguments: tuple[Token, ...]
    """A nested parenthesis is a separate argument."""

    @property
    def argument_range(self) -> tuple[int, int]:
        """The byte range of all arguments, or the empty range before the closing parenthesis."""
        if not self.arguments:
            return self.end - 1, self.end - 1
        return self.arguments[0].start, self.arguments[-1].end

    def find_argument_index(self, offset: int) -> int:
        """Return the index of the argument that contains `offset`, or -1 for the command name."""
        return bisect_right(self.arguments, offset, key=lambda argument: argument.start) - 1

    def list_keyword_values(self, keyword: bytes) -> list[Token]:
        """Return each argument that directly follows the argument `keyword`."""
        return [argument for previous, argument in pairwise(self.arguments) if previous.text == keyword]


@cache_per_file
def parse_commands(source: SourceFile) -> list[Command]:
    """Return the commands of `source`, in order. An unterminated command is omitted."""
    commands = []
    name = Token(0, 0, b"")
    arguments: list[Token] = []
    depth = 0
    start = len(BOM) if source.content.startswith(BOM) else 0
    for token in iter_tokens(source.content, start, len(source.content)):
        if depth == 0 and token.text == b"(":
            depth, arguments = 1, []
        elif depth == 0:
            name = token
        elif depth == 1 and token.text == b")":
            depth = 0
            commands.append(Command(name.start, token.end, name.text.decode("latin-1").lower(), tuple(arguments)))
        else:
            arguments.append(token)
            if token.text == b"(":
                depth += 1
            elif token.text == b")":
                depth -= 1
    return commands


def find_command_at(source: SourceFile, offset: int) -> Command | None:
    """Return the command that contains `offset`, or None."""
    commands = parse_commands(source)
    index = bisect_right(commands, offset, key=lambda command: command.start) - 1
    return commands[index] if index >= 0 and offset < commands[index].end else None


def is_command_name(source: SourceFile, start: int, end: int) -> bool:
    """Return whether the CMake identifier at `start:end` defines, calls or tests for a command."""
    command = find_command_at(source, start)
    if command is None or command.start == start:
        return command is not None
    index = command.find_argument_index(start)
    if index < 0 or command.arguments[index].value_range != (start, end):
        return False
    if index == 0:
        return command.name in ("function", "macro", "endfunction", "endmacro")
    keyword = b"CALL" if command.name == "cmake_language" else b"COMMAND"
    return command.name in ("if", "elseif", "while", "cmake_language") and command.arguments[index - 1].text == keyword
