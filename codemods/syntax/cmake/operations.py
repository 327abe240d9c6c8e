"""The commands that compute a string or a path from their arguments, reduced to an operator and its operands."""

import posixpath
import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from codemods.base.encoding import decode
from codemods.syntax.cmake.lexer import Token
from codemods.syntax.cmake.parser import Command


class Operator(Enum):
    CONCATENATE = auto()
    JOIN_PATH = auto()
    PARENT_PATH = auto()
    ABSOLUTE_PATH = auto()
    """Relative to the current source directory."""
    UPPER_CASE = auto()
    LOWER_CASE = auto()
    C_IDENTIFIER = auto()
    REPLACE = auto()
    FILE_NAME = auto()
    STEM = auto()
    REPLACE_FILE_NAME = auto()
    REPLACE_EXTENSION = auto()


class Operation(NamedTuple):
    output_variable: str
    operator: Operator
    operands: Sequence[Token | str]
    """A string is the name of a variable whose value is the operand."""


def _make_c_identifier(text: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", text)


def _replace_text(old: str, new: str, text: str) -> str:
    return text.replace(old, new) if old else text


def _get_file_name(path: str) -> str:
    # The value of PARENT_PATH ends with `/..`.
    return posixpath.basename(posixpath.normpath(path))


def _get_stem(path: str) -> str:
    return _get_file_name(path).partition(".")[0]


def _replace_file_name(path: str, name: str) -> str:
    return posixpath.join(posixpath.dirname(path), name)


def _replace_extension(path: str, extension: str = "") -> str:
    return _replace_file_name(path, f"{_get_stem(path)}.{extension.removeprefix('.')}".removesuffix("."))


TEXT_FUNCTIONS: dict[Operator, Callable[..., str]] = {
    Operator.CONCATENATE: lambda *texts: "".join(texts),
    Operator.UPPER_CASE: str.upper,
    Operator.LOWER_CASE: str.lower,
    Operator.C_IDENTIFIER: _make_c_identifier,
    Operator.REPLACE: _replace_text,
    Operator.FILE_NAME: _get_file_name,
    Operator.STEM: _get_stem,
    Operator.REPLACE_FILE_NAME: _replace_file_name,
    Operator.REPLACE_EXTENSION: _replace_extension,
}
"""The operators whose result depends only on the text of their operands."""

_UNARY_OPERATORS = {
    ("string", b"TOUPPER"): Operator.UPPER_CASE,
    ("string", b"TOLOWER"): Operator.LOWER_CASE,
    ("string", b"MAKE_C_IDENTIFIER"): Operator.C_IDENTIFIER,
    ("string", b"STRIP"): Operator.CONCATENATE,
    ("file", b"TO_CMAKE_PATH"): Operator.CONCATENATE,
    ("file", b"TO_NATIVE_PATH"): Operator.CONCATENATE,
    ("file", b"REAL_PATH"): Operator.ABSOLUTE_PATH,
}
"""By command and subcommand, whose arguments are the input and the output variable."""
_COMPONENT_OPERATORS = {
    **dict.fromkeys((b"ABSOLUTE", b"REALPATH"), Operator.ABSOLUTE_PATH),
    **dict.fromkeys((b"DIRECTORY", b"PATH", b"PARENT_PATH"), Operator.PARENT_PATH),
    **dict.fromkeys((b"NAME", b"FILENAME"), Operator.FILE_NAME),
    **dict.fromkeys((b"NAME_WE", b"STEM"), Operator.STEM),
}
_PATH_MODIFIERS = {
    (b"NORMAL_PATH", 0): Operator.CONCATENATE,
    (b"ABSOLUTE_PATH", 0): Operator.ABSOLUTE_PATH,
    (b"REMOVE_EXTENSION", 0): Operator.REPLACE_EXTENSION,
    (b"REPLACE_EXTENSION", 1): Operator.REPLACE_EXTENSION,
    (b"REPLACE_FILENAME", 1): Operator.REPLACE_FILE_NAME,
}
"""By the subcommand of `cmake_path` and the number of its inputs."""


def parse_operation(command: Command) -> Operation | None:
    """Return the operation of `command`, or None if it has none or its subcommand is not supported."""
    if command.name == "get_filename_component":
        return _parse_filename_component(command.arguments)
    if command.name not in ("string", "file", "cmake_path") or not command.arguments[1:]:
        return None
    subcommand, *arguments = command.arguments
    if command.name == "cmake_path":
        return _parse_path_operation(subcommand.text, arguments)
    match _UNARY_OPERATORS.get((command.name, subcommand.text)), arguments:
        case Operator() as operator, [operand, output]:
            return Operation(decode(output.value), operator, [operand])
    return _parse_string_operation(subcommand.text, arguments) if command.name == "string" else None


def _parse_filename_component(arguments: Sequence[Token]) -> Operation | None:
    match arguments:
        case [output, path, mode] if mode.text in _COMPONENT_OPERATORS:
            return Operation(decode(output.value), _COMPONENT_OPERATORS[mode.text], [path])
        case [output, path, _, Token(text=b"BASE_DIR"), base]:
            return Operation(decode(output.value), Operator.JOIN_PATH, [base, path])
    return None


def _parse_string_operation(subcommand: bytes, arguments: Sequence[Token]) -> Operation | None:
    variable = decode(arguments[0].value)
    match subcommand, arguments:
        case b"APPEND", [_, *inputs]:
            return Operation(variable, Operator.CONCATENATE, [variable, *inputs])
        case b"PREPEND", [_, *inputs]:
            return Operation(variable, Operator.CONCATENATE, [*inputs, variable])
        case b"CONCAT", [_, *inputs]:
            return Operation(variable, Operator.CONCATENATE, inputs)
        # A replacement of or by `;` changes the number of list elements.
        case b"REPLACE", [old, new, output, text] if b";" not in old.text + new.text:
            return Operation(decode(output.value), Operator.REPLACE, [old, new, text])
    return None


def _parse_path_operation(subcommand: bytes, arguments: Sequence[Token]) -> Operation | None:
    variable = output_variable = decode(arguments[0].value)
    inputs = [argument for argument in arguments[1:] if argument.text != b"NORMALIZE"]
    match inputs:
        case [*inputs, Token(text=b"OUTPUT_VARIABLE"), output]:
            output_variable = decode(output.value)
    match subcommand, inputs:
        case b"SET", [_]:
            return Operation(variable, Operator.CONCATENATE, inputs)
        case b"GET", [component, output] if component.text in _COMPONENT_OPERATORS:
            return Operation(decode(output.value), _COMPONENT_OPERATORS[component.text], [variable])
        case b"NATIVE_PATH", [output]:
            return Operation(decode(output.value), Operator.CONCATENATE, [variable])
        case b"ABSOLUTE_PATH", [Token(text=b"BASE_DIRECTORY"), base]:
            return Operation(output_variable, Operator.JOIN_PATH, [base, variable])
        case b"APPEND", _:
            return Operation(output_variable, Operator.JOIN_PATH, [variable, *inputs])
        case b"APPEND_STRING", _:
            return Operation(output_variable, Operator.CONCATENATE, [variable, *inputs])
    operator = _PATH_MODIFIERS.get((subcommand, len(inputs)))
    return Operation(output_variable, operator, [variable, *inputs]) if operator else None
