"""A `compile_commands.json`, reduced to the arguments that cannot load code or write a file."""

import json
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

from codemods.base.errors import CodemodsError

DATABASE_FILE = "compile_commands.json"

# An allowlist: plugins, wrappers, module caches and configuration files have too many spellings to enumerate.
_OPTION_WITH_VALUE = re.compile(
    r"-[DIUFx]|-isystem|-iquote|-idirafter|-include|-imacros|-isysroot|--sysroot|-target|--gcc-toolchain"
)
_SELF_CONTAINED_OPTION = re.compile(
    r"(?:-[DIUFO]|-isystem|-iquote|-idirafter|--?std=|-stdlib=|--sysroot=|--target=|--gcc-toolchain=|--cuda-path=).+"
    r"|-x(?:c|c\+\+|cuda)|-nostdinc(?:\+\+)?|-ansi|-pthread|-m(?:32|64|arch=.+|(?:no-)?(?:avx|sse|ssse|fma|f16c|bmi).*)"
    r"|-f(?:no-)?(?:exceptions|rtti|openmp|pic|PIC|pie|PIE|char8_t|(?:un)?signed-char|ms-extensions|declspec)"
)
_FORWARDING_OPTION = re.compile(r"-X.+|-mllvm")


class CompileCommand(TypedDict):
    directory: str
    file: str
    arguments: list[str]


def find_clangd() -> Path:
    """Return the absolute path of the clangd on PATH. Raise `CodemodsError` if there is none."""
    program = shutil.which("clangd")
    if program is None:
        raise CodemodsError("--compile-commands needs clangd, which is not on PATH. Install it, or omit the option.")
    return Path(program).absolute()


def load_compile_commands(directory: Path) -> list[CompileCommand]:
    """Return the sanitized commands of the database in `directory`. Raise `CodemodsError` if it is unusable."""
    path = directory / DATABASE_FILE
    try:
        entries = json.loads(path.read_bytes())
        if not isinstance(entries, list) or not entries:
            raise ValueError("expected a non-empty array of compile commands")
        return [_parse_entry(entry, directory) for entry in entries]
    except OSError as error:
        raise CodemodsError(
            f"--compile-commands: cannot read {path}: {error.strerror}. Pass the directory that contains "
            f"{DATABASE_FILE}; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."
        ) from None
    except (ValueError, RecursionError) as error:
        raise CodemodsError(f"--compile-commands: {path} is not a compilation database: {error}.") from None


def _parse_entry(entry: Any, database_directory: Path) -> CompileCommand:
    match entry:
        case {"directory": str(directory), "file": str(file), "arguments": [_, *_] as values}:
            arguments = [str(value) for value in values]
        case {"directory": str(directory), "file": str(file), "command": str(command)}:
            arguments = shlex.split(command)
        case _:
            raise ValueError("each entry needs `directory`, `file`, and `arguments` or `command`")
    working_directory = database_directory / directory
    source_path = str(working_directory / file)
    # The second argument is the compiler if the first is a launcher, such as ccache.
    is_cpp_driver = any("++" in Path(argument).name for argument in arguments[:2] if not argument.startswith("-"))
    driver = "clang++" if is_cpp_driver else "clang"
    sanitized_arguments = [driver, *select_safe_options(arguments[1:]), "-w", source_path]
    return CompileCommand(directory=str(working_directory), file=source_path, arguments=sanitized_arguments)


def select_safe_options(arguments: Sequence[str]) -> list[str]:
    """Return the options in `arguments` that select the language, the target, macros and include directories."""
    options: list[str] = []
    remaining_arguments = iter(arguments)
    for argument in remaining_arguments:
        if _FORWARDING_OPTION.fullmatch(argument):
            next(remaining_arguments, None)
        elif _OPTION_WITH_VALUE.fullmatch(argument):
            value = next(remaining_arguments, "")
            # clangd expands a response file wherever `@FILE` is an argument.
            if value and not value.startswith(("@", "-")):
                options += argument, value
        elif _SELF_CONTAINED_OPTION.fullmatch(argument):
            options.append(argument)
    return options
