"""Run a project's formatter on the edited files."""

import os
from collections.abc import Sequence

from codemods.base.enums import Language
from codemods.base.errors import CodemodsError
from codemods.syntax.source_file import detect_language
from codemods.transaction.processes import run_process, split_command

# These would corrupt, or reject, a file of another language.
_PROGRAMS_BY_LANGUAGE = {
    Language.CPP: ("clang-format", "uncrustify", "astyle"),
    Language.PYTHON: ("black", "ruff", "isort", "yapf", "autopep8"),
    Language.CMAKE: ("cmake-format", "gersemi"),
}
_FILES_PER_INVOCATION = 200


def run_formatter(command: str, root: str, paths: Sequence[str]) -> None:
    """Run `command` on those `paths` that are in its language. No shell sees the command or the paths.

    Signals are raised only while the formatter runs, and are deferred on return.
    """
    program, *arguments = split_command(command, "--formatter")
    path_arguments = [_format_path_argument(path) for path in _select_paths(program, arguments, paths)]
    for start in range(0, len(path_arguments), _FILES_PER_INVOCATION):
        command_line = [program, *arguments, *path_arguments[start : start + _FILES_PER_INVOCATION]]
        try:
            exit_code, output = run_process(command_line, root)
        except OSError as error:
            raise CodemodsError(f"--formatter: cannot run `{program}`: {error.strerror}.") from None
        if exit_code:
            raise CodemodsError(f"--formatter `{command}` exited with {exit_code}.\n{output}".rstrip())


def _select_paths(program: str, arguments: list[str], paths: Sequence[str]) -> Sequence[str]:
    runs_python_module = len(arguments) > 1 and arguments[0] == "-m"
    name = os.path.basename(arguments[1] if runs_python_module else program)
    for language, programs in _PROGRAMS_BY_LANGUAGE.items():
        if name.startswith(programs):
            return [path for path in paths if detect_language(path) == language and not path.endswith(".in")]
    return paths


def _format_path_argument(path: str) -> str:
    has_option_prefix = path.startswith(("-", "@"))
    return f"./{path}" if has_option_prefix else path
